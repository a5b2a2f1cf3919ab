// Where a grid's points lie in memory, so that springs can be solved a vector at a time.
//
// Rows are padded to a stride that is 5 modulo 7, and the point numbered n in that padded grid gets
// the colour n mod 7. A point's six backward springs reach 1, 2, stride - 1, stride, stride + 1
// and 2*stride points back, which modulo 7 is 1, 2, 4, 5, 6 and 3. So a point and its six partners
// all differ in colour, and no two points of one colour share a partner.
//
// Each colour is stored as one contiguous run of slots. The partners of consecutive slots are then
// consecutive too, and a vector can update both ends of its springs with no gather and no conflict
// between lanes, whatever its width.
//
//   slots:  | margin | colour 0: band 0, band 1 ... | margin | colour 1: band 0, band 1 ... | ...
//
// A band is the same stretch of each colour: a few whole rows of cloth. Its springs reach no
// further back than the band before, so all even bands can run at once, and then all odd ones.
// Bands depend on the grid alone, which is why the thread count cannot change a result.
#pragma once

#include "base/team.h"
#include "cloth/cloth_def.h"
#include "cloth/particles.h"

enum { COLOURS = 7, DIRECTIONS = 6 };

// From a point to the partner of one of its springs.
typedef struct {
    int columns, rows;
    SpringKind kind;
} SpringDirection;

// The two directions of each kind are next to each other.
extern const SpringDirection SPRING_DIRECTIONS[DIRECTIONS];

typedef struct {
    int columns, rows;
    int stride;     // points from one padded row to the next
    int margin;     // empty slots around each colour, for springs that reach off the grid
    int length;     // slots of a colour; a multiple of MAX_LANES
    int slot_count; // with all margins and padding
    int band_count;
    int partner[COLOURS][DIRECTIONS]; // added to a slot, gives the slot at its spring's other end
    int ahead[COLOURS][2];            // likewise for the next point of its row, and of its column
} Lattice;

Lattice lattice_make(int columns, int rows);

// The slots of one colour in one band. Both ends are multiples of MAX_LANES.
static inline Range lattice_run(const Lattice *lattice, int band, int colour) {
    int first = colour * (lattice->margin + lattice->length) + lattice->margin;
    int vectors = lattice->length / MAX_LANES;
    return (Range){first + MAX_LANES * (vectors * band / lattice->band_count),
                   first + MAX_LANES * (vectors * (band + 1) / lattice->band_count)};
}

// Whether the grid has the partner of (column, row) in that direction.
bool lattice_has_spring(const Lattice *lattice, int column, int row, int direction);

static inline int lattice_slot(const Lattice *lattice, int column, int row) {
    int number = row * lattice->stride + column;
    return number % COLOURS * (lattice->margin + lattice->length) + lattice->margin +
           number / COLOURS;
}
