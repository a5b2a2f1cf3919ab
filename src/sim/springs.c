#include "sim/schedule.h"

static const double CONTACT_PUSH = 1.0 / 30; // in a reference step
static const double BENDING_FRACTION = 0.2;  // of the stiffness
static const double CONTACT_SPACING = 0.95;  // neighbours at rest must not touch
static const double SPHERE_ESCAPE_SPEED =
    2; // m/s; cloth that starts inside a sphere is not shot out

// Of (frequency*dt)². Verlet diverges at 4, but above 1 the strain limit already sets springs
// buzzing.
static const double STABLE_LIMIT = 1;

static double point_mass(const SpringGrid *grid) {
    return grid->width * grid->height * grid->density / ((double)grid->columns * grid->rows);
}

double sim_pace_springs(ClothDef *cloth, double step_seconds) {
    const SpringGrid *grid = &cloth->grid;
    bool sprung = grid->enabled[SPRING_STRUCTURAL] || grid->enabled[SPRING_SHEARING] ||
                  grid->enabled[SPRING_BENDING];
    double frequency_squared = sprung ? 12 * grid->stiffness / point_mass(grid) : 0;
    if (grid->self_collision)
        frequency_squared += 2 * CONTACT_PUSH / (REFERENCE_SECONDS * REFERENCE_SECONDS);
    double substeps = fmax(1, ceil(step_seconds * sqrt(frequency_squared / STABLE_LIMIT)));
    if (substeps <= MAX_SUBSTEPS)
        cloth->pace = (Pace){.rounds = (int)substeps, .substeps = 1};
    return substeps;
}

void springs_lay_out(Body *body) {
    const SpringGrid *grid = &body->cloth->grid;
    Lattice lattice = body->springs.lattice = lattice_make(grid->columns, grid->rows);
    body->slot_count = lattice.slot_count;
    body->band_count = lattice.band_count;
    body->unit_mass = point_mass(grid);
    for (int i = 0; i < grid->columns * grid->rows; i++)
        body->slot_of[i] = lattice_slot(&lattice, i % grid->columns, i / grid->columns);
}

static bool add_springs(Body *body, Arena *arena) {
    const SpringGrid *grid = &body->cloth->grid;
    Springs *springs = &body->springs;
    double pull = grid->stiffness / body->unit_mass * body->substep_seconds *
                  body->substep_seconds / body->retention;
    for (int k = 0; k < DIRECTIONS; k++) {
        SpringDirection to = SPRING_DIRECTIONS[k];
        springs->enabled[k] = grid->enabled[to.kind];
        springs->pull[k] = (float)(to.kind == SPRING_BENDING ? BENDING_FRACTION * pull : pull);
        springs->rest[k] = ARENA_NEW(arena, float, body->slot_count);
        if (!springs->rest[k])
            return false;
        for (int i = 0; i < grid->columns * grid->rows; i++) {
            if (!lattice_has_spring(&springs->lattice, i % grid->columns, i / grid->columns, k))
                continue;
            // Rounded as the kernels round it, so that cloth at rest feels no force at all.
            Float3 span = float3_sub(body_start(body, i + to.rows * grid->columns + to.columns),
                                     body_start(body, i));
            springs->rest[k][body->slot_of[i]] = sqrtf(float3_dot(span, span));
        }
    }
    return true;
}

bool springs_build(Body *body, Arena *arena) {
    const SpringGrid *grid = &body->cloth->grid;
    Springs *springs = &body->springs;
    double references = body->substep_seconds / REFERENCE_SECONDS;
    double spacing = fmin(grid->width / (grid->columns - 1), grid->height / (grid->rows - 1));
    springs->escape_speed = (float)(SPHERE_ESCAPE_SPEED * body->substep_seconds);
    springs->contact_push = (float)(CONTACT_PUSH * references * references);
    springs->spacing = (float)spacing;
    if (grid->self_collision)
        springs->contact_distance =
            (float)fmin(2 * body->cloth->thickness, CONTACT_SPACING * spacing);
    return add_springs(body, arena) && springs_add_tethers(body, arena) &&
           contacts_init(&springs->contacts, body, arena);
}

void springs_take_substeps(Body *body, int count, double time, Isa isa, const Worker *worker) {
    const BandPass plain[] = {
        {ALL_BANDS, {STAGE(points_blow)}},
        {EVEN_BANDS, {STAGE(springs_pull)}},
        {ODD_BANDS, {STAGE(springs_pull)}},
        {ALL_BANDS, {STAGE(points_move), STAGE(points_collide)}},
        {EVEN_BANDS, {STAGE(springs_limit)}},
        {ODD_BANDS, {STAGE(springs_limit)}},
        {ALL_BANDS, {STAGE(points_touch), STAGE(points_confine)}},
    };
    // Pairs from anywhere in the cloth need all of it to have moved.
    const BandPass before_pairs[] = {
        plain[0],
        plain[1],
        plain[2],
        {ALL_BANDS, {STAGE(points_move), STAGE(contacts_track_drift)}},
        {EVEN_BANDS, {STAGE(contacts_push_neighbours)}},
        {ODD_BANDS, {STAGE(contacts_push_neighbours)}},
    };
    const BandPass after_pairs[] = {
        {ALL_BANDS, {STAGE(contacts_apply), STAGE(points_collide)}}, plain[4], plain[5], plain[6]};
    int skipped = body->air.drag == 0;
    int together = body->animated || body->springs.contact_distance > 0 ? 1 : count;
    for (int i = 0; i < count; i += together) {
        body_begin_round(body, time + i * body->substep_seconds, worker);
        if (body->springs.contact_distance == 0) {
            schedule_run(body, plain + skipped, COUNT_OF(plain) - skipped, together, worker);
            continue;
        }
        schedule_run(body, before_pairs + skipped, COUNT_OF(before_pairs) - skipped, 1, worker);
        contacts_push_pairs(body, isa, worker);
        team_barrier(worker);
        schedule_run(body, after_pairs, COUNT_OF(after_pairs), 1, worker);
    }
}
