// Long range attachments (Kim, Chentanez and Müller 2012).
//
// One pass of the strain limit carries a pin's hold only a few springs further, so a fine grid
// would stretch without bound at its pins. Tethers carry it to every point at once.
#include "springs/springs.h"

typedef struct {
    int column, row;
} GridPoint;

// A tether's length over the distance at rest: 1.15 up to 50 points a side, where the limit pass
// does most of the work, and nearer the strain limit itself on finer grids, where it cannot.
static double tether_slack(const SpringGrid *grid) {
    return 1.1 + 0.05 * fmin(1, 50.0 / max_int(grid->columns, grid->rows));
}

// A point's nearest pins, nearest first, as vertices numbered from 1. Zero is none.
typedef struct {
    int32_t pin[TETHERS];
} NearPins;

// The distance across the flat cloth. Without shearing springs, cells fold flat and a point can
// get as far away as the path along the threads.
static double rest_distance(const SpringGrid *grid, GridPoint from, int pin) {
    GridPoint to = {(pin - 1) % grid->columns, (pin - 1) / grid->columns};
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

static void fill_tether(Cloth *cloth, const NearPins *near, int k) {
    const SpringGrid *grid = &cloth->def->grid;
    Tether *tether = &springs_of(cloth)->tethers[k];
    for (int slot = 0; slot < cloth->slot_count; slot++)
        tether->reach[slot] = INFINITY;
    for (int i = 0; i < grid->columns * grid->rows; i++) {
        int slot = cloth->slot_of[i];
        int pin = near[i].pin[k];
        if (!pin || cloth->particles.is_dynamic[slot] == 0)
            continue;
        Float3 anchor = cloth_rest_position(cloth, pin - 1);
        // A vertical grid starts a little rough, which on a fine one adds to the distance.
        double distance =
            fmax(rest_distance(grid, (GridPoint){i % grid->columns, i / grid->columns}, pin),
                 vec3_distance(vec3_from(anchor), vec3_from(cloth_rest_position(cloth, i))));
        vec3_array_set(tether->anchor, slot, anchor);
        tether->reach[slot] = (float)(tether_slack(grid) * distance);
    }
}

bool springs_add_tethers(Cloth *cloth, Arena *arena) {
    const ClothDef *def = cloth->def;
    const SpringGrid *grid = &def->grid;
    Springs *springs = springs_of(cloth);
    if (def->pin_count == 0 || !grid->enabled[SPRING_STRUCTURAL])
        return true;
    springs->tether_count = min_int(TETHERS, def->pin_count);
    for (int k = 0; k < springs->tether_count; k++)
        springs->tethers[k] = (Tether){vec3_array_new(arena, cloth->slot_count),
                                       ARENA_NEW(arena, float, cloth->slot_count)};
    Arena scratch = {0};
    NearPins *near = ARENA_NEW(&scratch, NearPins, grid->columns * grid->rows);
    bool ok = near && !arena->failed;
    if (ok) {
        for (int i = 0; i < def->pin_count; i++)
            near[def->pins[i]].pin[0] = def->pins[i] + 1;
        for (int corner = 0; corner < 4; corner++)
            sweep(grid, near, corner & 1 ? -1 : 1, corner & 2 ? -1 : 1);
        for (int k = 0; k < springs->tether_count; k++)
            fill_tether(cloth, near, k);
    }
    arena_free(&scratch);
    return ok;
}
