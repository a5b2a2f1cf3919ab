#include "springs/lattice.h"

// Slots of a colour in a band: enough to hide the latency of a sweep, and few enough for the
// first-level cache.
enum { BAND_LENGTH = 128 };

const SpringDirection SPRING_DIRECTIONS[DIRECTIONS] = {
    {-1, 0, SPRING_STRUCTURAL}, {0, -1, SPRING_STRUCTURAL}, {-1, -1, SPRING_SHEARING},
    {1, -1, SPRING_SHEARING},   {-2, 0, SPRING_BENDING},    {0, -2, SPRING_BENDING},
};

Lattice lattice_make(int columns, int rows) {
    Lattice lattice = {.columns = columns, .rows = rows, .stride = columns};
    while (lattice.stride % COLOURS != 5)
        lattice.stride++;
    lattice.margin = whole_vectors(ceil_div(2 * lattice.stride, COLOURS));
    lattice.length = whole_vectors(ceil_div(rows * lattice.stride, COLOURS));
    lattice.slot_count = COLOURS * (lattice.margin + lattice.length) + lattice.margin;
    lattice.band_count = max_int(1, lattice.length / max_int(BAND_LENGTH, lattice.margin));
    for (int column = 0; column < COLOURS; column++) {
        // Any seven points in a row have all the colours; these are far from the grid's start.
        int row = 3;
        int colour = (row * lattice.stride + column) % COLOURS;
        for (int k = 0; k < 2; k++)
            lattice.ahead[colour][k] = lattice_slot(&lattice, column + 1 - k, row + k) -
                                       lattice_slot(&lattice, column, row);
        for (int k = 0; k < DIRECTIONS; k++) {
            SpringDirection to = SPRING_DIRECTIONS[k];
            lattice.partner[colour][k] =
                lattice_slot(&lattice, column + to.columns, row + to.rows) -
                lattice_slot(&lattice, column, row);
        }
    }
    return lattice;
}

bool lattice_has_spring(const Lattice *lattice, int column, int row, int direction) {
    int other_column = column + SPRING_DIRECTIONS[direction].columns;
    return other_column >= 0 && other_column < lattice->columns &&
           row + SPRING_DIRECTIONS[direction].rows >= 0;
}
