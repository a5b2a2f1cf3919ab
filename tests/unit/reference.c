#include "reference.h"

typedef struct {
    int a, b;
    double rest, stiffness;
} Spring;

typedef struct {
    const SimDef *spec;
    const ClothDef *own;
    double dt;
    double q; // dt in units of 1/2700 s
    int count;
    Vec3 *start, *x, *previous, *scratch;
    bool *pinned;
    Spring *springs;
    int spring_count;
} Reference;

static void join(Reference *cloth, int i, int j, int di, int dj, SpringKind kind) {
    const SpringGrid *grid = &cloth->own->grid;
    if (!grid->enabled[kind] || i + di < 0 || i + di >= grid->columns || j + dj < 0)
        return;
    int a = j * grid->columns + i;
    int b = (j + dj) * grid->columns + i + di;
    cloth->springs[cloth->spring_count++] =
        (Spring){a, b, vec3_distance(cloth->x[a], cloth->x[b]),
                 grid->stiffness * (kind == SPRING_BENDING ? 0.2 : 1)};
}

static void integrate(Reference *cloth) {
    const SpringGrid *grid = &cloth->own->grid;
    double mass = grid->width * grid->height * grid->density / cloth->count;
    Vec3 *force = cloth->scratch;
    for (int i = 0; i < cloth->count; i++)
        force[i] = vec3_scale(cloth->spec->gravity, mass);
    for (const Spring *s = cloth->springs; s < cloth->springs + cloth->spring_count; s++) {
        Vec3 span = vec3_sub(cloth->x[s->b], cloth->x[s->a]);
        Vec3 pull = vec3_scale(vec3_unit(span), s->stiffness * (vec3_length(span) - s->rest));
        force[s->a] = vec3_add(force[s->a], pull);
        force[s->b] = vec3_sub(force[s->b], pull);
    }
    double kept = pow(1 - cloth->own->damping / 100, cloth->q);
    for (int i = 0; i < cloth->count; i++) {
        Vec3 next = vec3_mul_add(cloth->x[i], vec3_sub(cloth->x[i], cloth->previous[i]), kept);
        cloth->previous[i] = cloth->x[i];
        if (!cloth->pinned[i])
            cloth->x[i] = vec3_mul_add(next, force[i], cloth->dt * cloth->dt / mass);
    }
}

static void collide_with_itself(Reference *cloth) {
    const SpringGrid *grid = &cloth->own->grid;
    double spacing = fmin(grid->width / (grid->columns - 1), grid->height / (grid->rows - 1));
    double reach = fmin(2 * cloth->own->thickness, 0.95 * spacing);
    for (int i = 0; i < cloth->count; i++) {
        Vec3 sum = {0};
        int pushes = 0;
        for (int j = 0; j < cloth->count; j++) {
            Vec3 away = vec3_sub(cloth->x[i], cloth->x[j]);
            if (j != i && vec3_dot(away, away) < reach * reach) {
                sum = vec3_mul_add(sum, vec3_unit(away), reach - vec3_length(away));
                pushes++;
            }
        }
        cloth->scratch[i] = vec3_scale(sum, pushes ? cloth->q * cloth->q / 30 / pushes : 0);
    }
    for (int i = 0; i < cloth->count; i++) {
        if (!cloth->pinned[i])
            cloth->x[i] = vec3_add(cloth->x[i], cloth->scratch[i]);
    }
}

// Planes face the cloth here. With `friction` off, only they act.
static void collide(Reference *cloth, const Collider *collider, bool friction) {
    bool plane = collider->shape == SHAPE_PLANE;
    for (int i = 0; i < cloth->count && (plane || friction); i++) {
        Vec3 offset = vec3_sub(cloth->x[i], collider->core.frame.origin);
        double depth = plane ? 1e-4 - vec3_dot(offset, collider->core.frame.y)
                             : collider->radius - vec3_length(offset);
        if (depth <= 0 || cloth->pinned[i])
            continue;
        Vec3 target =
            vec3_mul_add(cloth->x[i], plane ? collider->core.frame.y : vec3_unit(offset), depth);
        cloth->x[i] =
            friction ? vec3_mix(cloth->previous[i], target, pow(1 - collider->friction, cloth->q))
                     : target;
    }
}

static void limit_strain(Reference *cloth) {
    for (const Spring *s = cloth->springs; s < cloth->springs + cloth->spring_count; s++) {
        Vec3 span = vec3_sub(cloth->x[s->b], cloth->x[s->a]);
        double excess = vec3_length(span) - 1.1 * s->rest;
        int free_ends = !cloth->pinned[s->a] + !cloth->pinned[s->b];
        if (excess > 0 && !cloth->pinned[s->a])
            cloth->x[s->a] = vec3_mul_add(cloth->x[s->a], vec3_unit(span), excess / free_ends);
        if (excess > 0 && !cloth->pinned[s->b])
            cloth->x[s->b] = vec3_mul_add(cloth->x[s->b], vec3_unit(span), -excess / free_ends);
    }
}

// For up to two pins, and up to 50 points a side.
static void pull_tethers(Reference *cloth) {
    for (int k = 0; k < cloth->own->pin_count; k++) {
        Vec3 pin = cloth->start[cloth->own->pins[k]];
        for (int i = 0; i < cloth->count; i++) {
            double reach = 1.15 * vec3_distance(cloth->start[i], pin);
            if (vec3_distance(cloth->x[i], pin) > reach)
                cloth->x[i] = vec3_mul_add(pin, vec3_unit(vec3_sub(cloth->x[i], pin)), reach);
        }
    }
}

static void substep(Reference *cloth) {
    const SimDef *spec = cloth->spec;
    integrate(cloth);
    if (cloth->own->grid.self_collision)
        collide_with_itself(cloth);
    for (int i = 0; i < spec->collider_count; i++)
        collide(cloth, &spec->colliders[i], true);
    limit_strain(cloth);
    if (cloth->own->grid.enabled[SPRING_STRUCTURAL] && cloth->own->grid.enabled[SPRING_SHEARING])
        pull_tethers(cloth);
    for (int i = 0; i < spec->collider_count; i++)
        collide(cloth, &spec->colliders[i], false);
}

Vec3 *reference_simulate(const SimDef *spec, int steps, int substeps, Arena *arena) {
    const SpringGrid *grid = &spec->cloths->grid;
    int count = grid->columns * grid->rows;
    Reference cloth = {
        .spec = spec,
        .own = spec->cloths,
        .dt = spec->timing.step_seconds / substeps,
        .q = spec->timing.step_seconds / substeps * 2700,
        .count = count,
        .start = ARENA_NEW(arena, Vec3, count),
        .x = ARENA_NEW(arena, Vec3, count),
        .previous = ARENA_NEW(arena, Vec3, count),
        .scratch = ARENA_NEW(arena, Vec3, count),
        .pinned = ARENA_NEW(arena, bool, count),
        .springs = ARENA_NEW(arena, Spring, 6 * count),
    };
    for (int i = 0; i < count; i++)
        cloth.start[i] = cloth.x[i] = cloth.previous[i] = vec3_from(cloth.own->mesh.positions[i]);
    for (int i = 0; i < cloth.own->pin_count; i++)
        cloth.pinned[cloth.own->pins[i]] = true;
    for (int j = 0; j < grid->rows; j++) {
        for (int i = 0; i < grid->columns; i++) {
            join(&cloth, i, j, -1, 0, SPRING_STRUCTURAL);
            join(&cloth, i, j, 0, -1, SPRING_STRUCTURAL);
            join(&cloth, i, j, -1, -1, SPRING_SHEARING);
            join(&cloth, i, j, 1, -1, SPRING_SHEARING);
            join(&cloth, i, j, -2, 0, SPRING_BENDING);
            join(&cloth, i, j, 0, -2, SPRING_BENDING);
        }
    }
    for (int i = 0; i < steps * substeps; i++)
        substep(&cloth);
    return cloth.x;
}
