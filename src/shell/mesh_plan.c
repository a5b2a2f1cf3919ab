// Chooses a mesh's rates. The smallest triangles must not set the substep of the whole cloth, so
// vertices that would need a shorter one are made heavier. That is mass scaling, which leaves the
// stiffness true. A sliver would need far too much mass, and is softened instead.
#include "shell/mesh_shell.h"
#include "shell/stability.h"

#include <string.h>

// Fractions of the whole cloth. The first is less than a fabric's stiffness is ever known to.
static const double MAX_ADDED_MASS = 0.06;
static const double MAX_SOFTENED_AREA = 0.05;

// At most this fraction of the vertices may double their mass. More are no mere detail, like a
// button, but a part that was meshed finely so that it would move truly.
static const double MAX_DOUBLED_VERTICES = 0.25;

// A vertex gains at most this many times the mass that a well-shaped one needs. Nor does it get
// heavier than the second many times its own mass, or a tiny detail would weigh the cloth down.
static const double MAX_MASS_RATIO = 3;
static const double MAX_MASS_FACTOR = 6;

// The fractions of the area whose bending must be stable in a substep, and while it is kept.
static const double STABLE_IN_A_SUBSTEP = 0.9;
static const double STABLE_WHILE_KEPT = 0.98;
static const double STABLE_IN_A_DRAFT = 0.75;

// The bound on bending's squared frequency is about twice the truth.
static const double KEPT_LIMIT = 2 * KEPT_BENDING_LIMIT;

enum { BISECTIONS = 24 };

// The area that a vertex must weigh as to be stable, and the most that it may, in m².
typedef struct {
    double needed, allowed;
} Weight;

// The sums must be the membrane's.
static Weight weight_for(const Stability *stability, int vertex, double substep) {
    double area = stability->areas[vertex];
    if (area == 0 || stability->clamped[vertex])
        return (Weight){area, area};
    Stiffness well_shaped = stability_well_shaped(&stability->def->fabric);
    double scale = area * substep * substep / MEMBRANE_LIMIT;
    double needed = scale * stability_frequency_squared(stability, stability->sums[vertex], vertex);
    double usual = scale * stability_frequency_squared(stability, well_shaped, vertex);
    return (Weight){fmax(needed, area),
                    fmin(area + MAX_MASS_RATIO * usual, MAX_MASS_FACTOR * area)};
}

static bool is_affordable(const Stability *stability, double substep) {
    double added = 0;
    double softened = 0;
    int doubled = 0;
    for (int i = 0; i < stability->def->mesh.vertex_count; i++) {
        Weight weight = weight_for(stability, i, substep);
        added += fmin(weight.needed, weight.allowed) - stability->areas[i];
        softened += weight.needed > weight.allowed ? stability->areas[i] : 0;
        doubled += weight.needed > 2 * stability->areas[i];
    }
    return added <= MAX_ADDED_MASS * stability->total_area &&
           doubled <= MAX_DOUBLED_VERTICES * stability->def->mesh.vertex_count &&
           softened <= MAX_SOFTENED_AREA * stability->total_area;
}

// Bisects the logarithm, between a picosecond and a second.
static double longest_affordable_substep(const Stability *stability) {
    double good = 1e-12;
    double bad = 1;
    stability_sum(stability, stability->membrane);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(good * bad);
        *(is_affordable(stability, middle) ? &good : &bad) = middle;
    }
    return good;
}

static void scale_masses(const Stability *stability, double substep) {
    stability_sum(stability, stability->membrane);
    for (int i = 0; i < stability->def->mesh.vertex_count; i++) {
        Weight weight = weight_for(stability, i, substep);
        stability->weights[i] = (float)fmin(weight.needed, weight.allowed);
    }
}

// First each triangle is held to the limit by itself, so that a sliver does not take its sound
// neighbours down with it; and then all those at a vertex are together.
static void soften(const Stability *stability, StiffnessBound *bounds, double limit) {
    for (int together = 0; together < 2; together++) {
        stability_sum(stability, bounds);
        for (StiffnessBound *bound = bounds; bound < bounds + stability->def->mesh.triangle_count;
             bound++) {
            double worst = limit;
            for (int k = 0; k < STENCIL; k++) {
                int vertex = bound->vertex[k];
                if (bound->at[k].weft + bound->at[k].warp > 0 && !stability->clamped[vertex])
                    worst =
                        fmax(worst, stability_frequency_squared(
                                        stability,
                                        together ? stability->sums[vertex] : bound->at[k], vertex));
            }
            bound->scale *= (float)(limit / worst);
        }
    }
}

static double stable_bending_interval(const Stability *stability, double limit, double fraction) {
    return sqrt(limit) / stability_usual_frequency(stability, stability->bending, fraction);
}

static double choose_rates(const Stability *stability, ClothDef *def, Timing timing) {
    const Mesh *mesh = &def->mesh;
    StableIntervals stable = {
        fmin(longest_affordable_substep(stability),
             stable_bending_interval(stability, BENDING_LIMIT, STABLE_IN_A_SUBSTEP)),
        0};
    double edge = sqrt(2 * stability->surface_area / mesh->triangle_count);
    double needed = shell_choose_rates(def, timing, stable, edge);
    if (!(needed <= MAX_SUBSTEPS))
        return needed;
    double substep = rates_substep_seconds(&def->rates);
    scale_masses(stability, substep);
    // The added mass slows the fastest bending too. This leaves the tick and the substep alone.
    stable.bending = stable_bending_interval(
        stability, KEPT_LIMIT, timing.is_draft ? STABLE_IN_A_DRAFT : STABLE_WHILE_KEPT);
    shell_choose_rates(def, timing, stable, edge);
    double bending = def->rates.bending_substeps * substep;
    soften(stability, stability->membrane, MEMBRANE_LIMIT / (substep * substep));
    soften(stability, stability->bending,
           (def->rates.bending_substeps > 1 ? KEPT_LIMIT : BENDING_LIMIT) / (bending * bending));
    memcpy(def->vertex_areas, stability->weights, (size_t)mesh->vertex_count * sizeof(float));
    for (int i = 0; i < mesh->triangle_count; i++)
        def->stiffness_scales[i] =
            (StiffnessScale){stability->membrane[i].scale, stability->bending[i].scale};
    return needed;
}

double mesh_shell_plan(ClothDef *def, Timing timing, Arena *arena) {
    def->vertex_areas = ARENA_NEW(arena, float, def->mesh.vertex_count);
    def->stiffness_scales = ARENA_NEW(arena, StiffnessScale, def->mesh.triangle_count);
    Arena scratch = {0};
    Stability stability = stability_analyse(def, &scratch);
    arena->failed |= scratch.failed;
    double needed = arena->failed ? 1 : choose_rates(&stability, def, timing);
    arena_free(&scratch);
    return needed;
}
