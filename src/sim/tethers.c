// One pass of the strain limit carries a pin's hold only a few springs further, so a fine grid
// would stretch without bound at its pins. Tethers carry it to every point at once.
#include "sim/model.h"

// A tether's length over the distance at rest: 1.15 up to 50 points a side, where the limit pass
// does most of the work, and nearer the strain limit itself on finer grids, where it cannot.
static double tether_slack(const SpringGrid *grid) {
    return 1.1 + 0.05 * fmin(1, 50.0 / max_int(grid->columns, grid->rows));
}

// A point's nearest pins, nearest first, numbered from 1. Zero is none.
typedef struct {
    int32_t pin[TETHERS];
} NearPins;

// The distance across the flat cloth. Without shearing springs, cells fold flat and a point can
// get as far away as the path along the threads.
static double rest_distance(const SpringGrid *grid, GridPoint from, int pin) {
    GridPoint to = grid->pins[pin - 1];
    double u = (from.column - to.column) * grid->width / (grid->columns - 1);
    double v = (from.row - to.row) * grid->height / (grid->rows - 1);
    return grid->enabled[SPRING_SHEARING] ? sqrt(u * u + v * v) : fabs(u) + fabs(v);
}

static void offer_pin(const SpringGrid *grid, GridPoint point, NearPins *near, int pin) {
    for (int i = 0; i < TETHERS; i++) {
        if (near->pin[i] == pin)
            return;
    }
    for (int i = 0; i < TETHERS && pin; i++) {
        int held = near->pin[i];
        if (!held || rest_distance(grid, point, pin) < rest_distance(grid, point, held)) {
            near->pin[i] = pin;
            pin = held;
        }
    }
}

// Visits the grid from one corner, handing each point the pins of the two neighbours before it.
// Four sweeps find the nearest pins in time that does not depend on how many pins there are.
static void sweep(const SpringGrid *grid, NearPins *near, int column_step, int row_step) {
    for (int j = 0; j < grid->rows; j++) {
        for (int i = 0; i < grid->columns; i++) {
            GridPoint point = {column_step > 0 ? i : grid->columns - 1 - i,
                               row_step > 0 ? j : grid->rows - 1 - j};
            NearPins *own = &near[point.row * grid->columns + point.column];
            for (int k = 0; k < TETHERS; k++) {
                if (i > 0)
                    offer_pin(grid, point, own, own[-column_step].pin[k]);
                if (j > 0)
                    offer_pin(grid, point, own, own[-row_step * grid->columns].pin[k]);
            }
        }
    }
}

static void fill_tether(Model *model, const SimSpec *spec, const NearPins *near, int k) {
    const SpringGrid *grid = &spec->grid;
    Tether *tether = &model->tethers[k];
    for (int slot = 0; slot < model->lattice.slot_count; slot++)
        tether->reach[slot] = INFINITY;
    for (int i = 0; i < grid->columns * grid->rows; i++) {
        GridPoint point = {i % grid->columns, i / grid->columns};
        int slot = lattice_slot(&model->lattice, point.column, point.row);
        int pin = near[i].pin[k];
        if (!pin || model->mobility[slot] == 0)
            continue;
        Float3 anchor =
            model_start(model, spec, grid->pins[pin - 1].column, grid->pins[pin - 1].row);
        Float3 start = model_start(model, spec, point.column, point.row);
        // A vertical grid starts a little rough, which on a fine one adds to the distance.
        double distance = fmax(rest_distance(grid, point, pin),
                               vec3_distance(vec3_from(anchor), vec3_from(start)));
        field_set(tether->anchor, slot, anchor);
        tether->reach[slot] = (float)(tether_slack(grid) * distance);
    }
}

bool model_add_tethers(Model *model, const SimSpec *spec, Arena *arena) {
    const SpringGrid *grid = &spec->grid;
    if (grid->pin_count == 0 || !grid->enabled[SPRING_STRUCTURAL])
        return true;
    model->tether_count = min_int(TETHERS, grid->pin_count);
    for (int k = 0; k < model->tether_count; k++) {
        model->tethers[k] = (Tether){field_new(arena, model->lattice.slot_count),
                                     ARENA_NEW(arena, float, model->lattice.slot_count)};
    }
    Arena scratch = {0};
    NearPins *near = ARENA_NEW(&scratch, NearPins, grid->columns * grid->rows);
    bool ok = near && !arena->failed;
    if (ok) {
        for (int i = 0; i < grid->pin_count; i++)
            near[grid->pins[i].row * grid->columns + grid->pins[i].column].pin[0] = i + 1;
        for (int corner = 0; corner < 4; corner++)
            sweep(grid, near, corner & 1 ? -1 : 1, corner & 2 ? -1 : 1);
        for (int k = 0; k < model->tether_count; k++)
            fill_tether(model, spec, near, k);
    }
    arena_free(&scratch);
    return ok;
}
