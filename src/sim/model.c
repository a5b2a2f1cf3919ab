#include "sim/model.h"

#include "base/maths.h"

// Damping, friction and the self-collision push are given for a step of this length.
static const double REFERENCE_SECONDS = 1.0 / 2700;
static const double CONTACT_PUSH = 1.0 / 30;

static const double BENDING_SHARE = 0.2;    // of the stiffness
static const double CONTACT_SPACING = 0.95; // neighbours at rest must not touch
static const double ESCAPE_SPEED = 2;     // m/s; cloth that starts inside a sphere is not shot out
static const double ORIGIN_GRID = 16;     // m; ordinary scenes keep the origin at zero
static const double ON_PLANE = 1e-6;      // m
static const double MIN_RETENTION = 1e-9; // it is divided by

// Of (frequency*dt)². Verlet diverges at 4, but above 1 the strain limit already sets springs
// buzzing.
static const double STABLE_LIMIT = 1;

static double point_mass(const SpringGrid *grid) {
    return grid->width * grid->height * grid->density / ((double)grid->columns * grid->rows);
}

double sim_substeps_needed(const SimSpec *spec) {
    const SpringGrid *grid = &spec->grid;
    bool sprung = grid->enabled[SPRING_STRUCTURAL] || grid->enabled[SPRING_SHEARING] ||
                  grid->enabled[SPRING_BENDING];
    double frequency_squared = sprung ? 12 * grid->stiffness / point_mass(grid) : 0;
    if (grid->self_collision)
        frequency_squared += 2 * CONTACT_PUSH / (REFERENCE_SECONDS * REFERENCE_SECONDS);
    return fmax(1, ceil(spec->step_seconds * sqrt(frequency_squared / STABLE_LIMIT)));
}

Float3 model_start(const Model *model, const SimSpec *spec, int column, int row) {
    Float3 position = spec->cloth->positions[row * spec->grid.columns + column];
    return float3_from(vec3_sub(vec3_from(position), model->origin));
}

static bool add_springs(Model *model, const SimSpec *spec, Arena *arena) {
    const Lattice *lattice = &model->lattice;
    double pull = spec->grid.stiffness / model->point_mass * model->substep_seconds *
                  model->substep_seconds / model->retention;
    for (int k = 0; k < DIRECTIONS; k++) {
        SpringDirection to = SPRING_DIRECTIONS[k];
        model->enabled[k] = spec->grid.enabled[to.kind];
        model->pull[k] = (float)(to.kind == SPRING_BENDING ? BENDING_SHARE * pull : pull);
        model->rest[k] = ARENA_NEW(arena, float, lattice->slot_count);
        if (!model->rest[k])
            return false;
        for (int row = 0; row < lattice->rows; row++) {
            for (int column = 0; column < lattice->columns; column++) {
                if (!lattice_has_spring(lattice, column, row, k))
                    continue;
                // Rounded as the kernels round it, so that cloth at rest feels no force at all.
                Float3 span =
                    float3_sub(model_start(model, spec, column + to.columns, row + to.rows),
                               model_start(model, spec, column, row));
                model->rest[k][lattice_slot(lattice, column, row)] = sqrtf(float3_dot(span, span));
            }
        }
    }
    return true;
}

static bool add_pins(Model *model, const SpringGrid *grid, Arena *arena) {
    const Lattice *lattice = &model->lattice;
    model->mobility = ARENA_NEW(arena, float, lattice->slot_count);
    if (!model->mobility)
        return false;
    for (int row = 0; row < grid->rows; row++) {
        for (int column = 0; column < grid->columns; column++)
            model->mobility[lattice_slot(lattice, column, row)] = 1;
    }
    for (int i = 0; i < grid->pin_count; i++)
        model->mobility[lattice_slot(lattice, grid->pins[i].column, grid->pins[i].row)] = 0;
    return true;
}

static double height_over(const Collider *plane, Float3 point) {
    return vec3_dot(vec3_sub(vec3_from(point), plane->point), plane->normal);
}

// A point that starts on the plane takes the side of most of the cloth. If all of it does, it
// lies on top.
static void mark_sides(const Model *model, const SimSpec *spec, const Collider *plane,
                       int32_t *sides, int32_t side_bit) {
    const Mesh *cloth = spec->cloth;
    int lead = 0;
    for (int i = 0; i < cloth->vertex_count; i++) {
        double height = height_over(plane, cloth->positions[i]);
        lead += (height > ON_PLANE) - (height < -ON_PLANE);
    }
    bool mostly_behind = lead != 0 ? lead < 0 : vec3_dot(plane->normal, spec->gravity) > 0;
    for (int i = 0; i < cloth->vertex_count; i++) {
        double height = height_over(plane, cloth->positions[i]);
        if (fabs(height) > ON_PLANE ? height < 0 : mostly_behind)
            sides[lattice_slot(&model->lattice, i % spec->grid.columns, i / spec->grid.columns)] |=
                side_bit;
    }
}

static bool add_obstacles(Model *model, const SimSpec *spec, Arena *arena) {
    model->obstacles = ARENA_NEW(arena, Obstacle, spec->collider_count);
    if (!model->obstacles)
        return false;
    int32_t *sides = NULL;
    for (int i = 0; i < spec->collider_count; i++) {
        const Collider *collider = &spec->colliders[i];
        Obstacle *obstacle = &model->obstacles[model->obstacle_count++];
        Vec3 point = vec3_sub(collider->point, model->origin);
        if (collider->shape == COLLIDER_PLANE) {
            int bit = model->plane_count++ % PLANES_PER_WORD;
            if (bit == 0)
                sides = ARENA_NEW(arena, int32_t, model->lattice.slot_count);
            if (!sides)
                return false;
            obstacle->sides = sides;
            obstacle->side_bit = (int32_t)(1U << bit);
            mark_sides(model, spec, collider, sides, obstacle->side_bit);
            // The plane's nearest point to the origin gives the most precise heights.
            point = vec3_scale(collider->normal, vec3_dot(point, collider->normal));
        }
        obstacle->shape = collider->shape;
        obstacle->point = float3_from(point);
        obstacle->normal = float3_from(collider->normal);
        obstacle->radius = (float)collider->radius;
        obstacle->slip =
            (float)maths_pow(1 - collider->friction, model->substep_seconds / REFERENCE_SECONDS);
    }
    return true;
}

static Vec3 origin_near(Float3 point) {
    Vec3 cells = vec3_scale(vec3_from(point), 1 / ORIGIN_GRID);
    // Adding zero turns -0 into +0, which then does the same for every position.
    return vec3_scale((Vec3){round(cells.x) + 0.0, round(cells.y) + 0.0, round(cells.z) + 0.0},
                      ORIGIN_GRID);
}

bool model_build(Model *model, const SimSpec *spec, Arena *arena) {
    const SpringGrid *grid = &spec->grid;
    int substeps = (int)sim_substeps_needed(spec);
    double dt = spec->step_seconds / substeps;
    double references = dt / REFERENCE_SECONDS;
    double spacing = fmin(grid->width / (grid->columns - 1), grid->height / (grid->rows - 1));
    *model = (Model){
        .lattice = lattice_make(grid->columns, grid->rows),
        .substeps = substeps,
        .pinned = grid->pin_count > 0,
        .substep_seconds = dt,
        .point_mass = point_mass(grid),
        .origin = origin_near(spec->cloth->positions[0]),
        .retention = (float)fmax(maths_pow(1 - grid->damping / 100, references), MIN_RETENTION),
        .fall = float3_from(vec3_scale(spec->gravity, dt * dt)),
        .escape_speed = (float)(ESCAPE_SPEED * dt),
        .contact_push = (float)(CONTACT_PUSH * references * references),
        .spacing = (float)spacing,
    };
    if (grid->self_collision)
        model->contact_distance = (float)fmin(2 * grid->thickness, CONTACT_SPACING * spacing);
    return add_springs(model, spec, arena) && add_pins(model, grid, arena) &&
           add_obstacles(model, spec, arena) && model_add_tethers(model, spec, arena);
}
