// Chooses fabric's substep from a bound on each point's highest frequency. The few triangles that
// would need a much shorter one are softened instead.
#include "shell/shell.h"

#include <stdlib.h>

// Limits on (frequency*time)². The membrane's is for a substep: Verlet diverges at 4, and damping
// adds to the stiffness. Bending's is for a collision step.
static const double MEMBRANE_LIMIT = 3.9 / ((1 + VISCOELASTIC_RATIO) * (1 + 2 * RAYLEIGH_BETA));
static const double BENDING_LIMIT = 0.8;

// Tension along one yarn stiffens the cloth along the other, by up to this fraction of its own
// stiffness. Where shear is so weak that the yarns can close up, the two stiffnesses add in full.
static const double CROSS_FRACTION = 0.25;
static const double WEAK_SHEAR = 0.02; // of the lesser stretch

// The substep is stable for this fraction of the cloth's area, with this safety margin.
static const double USUAL_FRACTION = 0.9;
static const double HEADROOM = 1.5;

// It is also stable for finely meshed parts such as a strap, which softening would turn to rubber.
// Those are all but this many, and this fraction, of the smallest points, taken as well shaped.
static const int FEW_POINTS = 12;
static const double FEW_FRACTION = 0.01;

static const double MIN_AREA = 1e-3; // of the mean, for a point whose triangles have none

// N/m, along the weft and the warp. Bending uses only the first.
typedef struct {
    float weft, warp;
} Stiffness;

// Each triangle's stiffness is at most that of these springs, from its vertices to the ground.
typedef struct {
    int32_t vertex[STENCIL];
    Stiffness at[STENCIL];
    float scale;
} StiffnessBound;

typedef struct {
    double frequency_squared, area;
} Point;

typedef struct {
    const ClothDef *def;
    StiffnessBound *membrane, *bending; // by triangle
    Stiffness *sums;                    // by vertex
    Point *points;
} StabilityAnalysis;

static StiffnessBound empty_bound(const RestElement *element) {
    StiffnessBound bound = {.scale = 1};
    for (int k = 0; k < STENCIL; k++)
        bound.vertex[k] = element->vertex[k];
    return bound;
}

// The bound follows from the Cauchy-Schwarz inequality on each strain.
static StiffnessBound membrane_bound(const RestElement *element, const Fabric *fabric) {
    StiffnessBound bound = empty_bound(element);
    double weft = fabs(element->weft[0]) + fabs(element->weft[1]) + fabs(element->weft[2]);
    double warp = fabs(element->warp[0]) + fabs(element->warp[1]) + fabs(element->warp[2]);
    for (int k = 0; k < 3; k++) {
        double u = element->area * fabs(element->weft[k]);
        double v = element->area * fabs(element->warp[k]);
        bound.at[k] =
            (Stiffness){(float)(fabric->stretch[0] * u * weft + fabric->shear * v * (weft + warp)),
                        (float)(fabric->stretch[1] * v * warp + fabric->shear * u * (weft + warp))};
    }
    return bound;
}

// The bound follows from Gershgorin's theorem.
static StiffnessBound bending_bound(const RestElement *element) {
    StiffnessBound bound = empty_bound(element);
    for (int from = 0; from < STENCIL; from++) {
        double moments[3] = {0};
        for (int i = 0; i < 9; i++)
            moments[i / 3] += element->hinges[i / 3][i % 3] * element->angle_gradients[i % 3][from];
        for (int to = 0; to < STENCIL; to++)
            bound.at[from].weft += (float)fabs(moments[0] * element->angle_gradients[0][to] +
                                               moments[1] * element->angle_gradients[1][to] +
                                               moments[2] * element->angle_gradients[2][to]);
    }
    return bound;
}

static double frequency_squared(const StabilityAnalysis *analysis, Stiffness stiffness,
                                int vertex) {
    const Fabric *fabric = &analysis->def->fabric;
    double fraction = fabric->shear < WEAK_SHEAR * fmin(fabric->stretch[0], fabric->stretch[1])
                          ? 1
                          : CROSS_FRACTION;
    double max =
        fmaxf(stiffness.weft, stiffness.warp) + fraction * fminf(stiffness.weft, stiffness.warp);
    return max > 0 ? max / (analysis->def->fabric.density * analysis->def->vertex_areas[vertex])
                   : 0;
}

static void sum_bounds(const StabilityAnalysis *analysis, const StiffnessBound *bounds) {
    for (int i = 0; i < analysis->def->mesh.vertex_count; i++)
        analysis->sums[i] = (Stiffness){0};
    for (const StiffnessBound *bound = bounds; bound < bounds + analysis->def->mesh.triangle_count;
         bound++) {
        for (int k = 0; k < STENCIL; k++) {
            analysis->sums[bound->vertex[k]].weft += bound->scale * bound->at[k].weft;
            analysis->sums[bound->vertex[k]].warp += bound->scale * bound->at[k].warp;
        }
    }
}

static int by_frequency(const void *first, const void *second) {
    const Point *a = first;
    const Point *b = second;
    double lead = a->frequency_squared != b->frequency_squared
                      ? a->frequency_squared - b->frequency_squared
                      : a->area - b->area;
    return (lead > 0) - (lead < 0);
}

static double frequency_of_fine_parts(const StabilityAnalysis *analysis) {
    const Fabric *fabric = &analysis->def->fabric;
    int count = analysis->def->mesh.vertex_count;
    Stiffness plain = {4 * (float)(fabric->stretch[0] + 2 * fabric->shear),
                       4 * (float)(fabric->stretch[1] + 2 * fabric->shear)};
    sum_bounds(analysis, analysis->membrane);
    for (int i = 0; i < count; i++) {
        double actual = frequency_squared(analysis, analysis->sums[i], i);
        analysis->points[i] =
            (Point){actual > 0 ? fmin(actual, frequency_squared(analysis, plain, i)) : 0, 0};
    }
    qsort(analysis->points, (size_t)count, sizeof(Point), by_frequency);
    return sqrt(analysis->points[max_int(0, count - 1 - FEW_POINTS - (int)(FEW_FRACTION * count))]
                    .frequency_squared);
}

static double frequency_to_suit(const StabilityAnalysis *analysis, const StiffnessBound *bounds) {
    int count = analysis->def->mesh.vertex_count;
    Point *points = analysis->points;
    double left = 0;
    sum_bounds(analysis, bounds);
    for (int i = 0; i < count; i++) {
        points[i] = (Point){frequency_squared(analysis, analysis->sums[i], i),
                            analysis->def->vertex_areas[i]};
        left += USUAL_FRACTION * points[i].area;
    }
    qsort(points, (size_t)count, sizeof *points, by_frequency);
    int usual = 0;
    for (; usual < count - 1 && left > points[usual].area; usual++)
        left -= points[usual].area;
    return sqrt(
        fmin(points[count - 1].frequency_squared, HEADROOM * points[usual].frequency_squared));
}

// First each triangle is held to the limit by itself, so that a sliver does not take its sound
// neighbours down with it; and then all those at a point are together.
static void soften(const StabilityAnalysis *analysis, StiffnessBound *bounds, double limit) {
    for (int together = 0; together < 2; together++) {
        sum_bounds(analysis, bounds);
        for (StiffnessBound *bound = bounds; bound < bounds + analysis->def->mesh.triangle_count;
             bound++) {
            double worst = limit;
            for (int k = 0; k < STENCIL; k++) {
                int vertex = bound->vertex[k];
                if (bound->at[k].weft + bound->at[k].warp > 0)
                    worst = fmax(worst,
                                 frequency_squared(analysis,
                                                   together ? analysis->sums[vertex] : bound->at[k],
                                                   vertex));
            }
            bound->scale *= (float)(limit / worst);
        }
    }
}

static void compute_stiffness_bounds(const StabilityAnalysis *analysis, const bool *clamped) {
    const ClothDef *def = analysis->def;
    float *areas = def->vertex_areas;
    double total = 0;
    for (int i = 0; i < def->mesh.triangle_count; i++) {
        RestElement element = rest_element_make(def, clamped, i);
        analysis->membrane[i] = membrane_bound(&element, &def->fabric);
        analysis->bending[i] = bending_bound(&element);
        for (int k = 0; k < 3; k++)
            areas[element.vertex[k]] += (float)element.corner_areas[k];
        total += element.area;
    }
    float min = (float)fmax(MIN_AREA * total / def->mesh.triangle_count, 1e-20);
    for (int i = 0; i < 3 * def->mesh.triangle_count; i++) {
        int vertex = def->mesh.triangles[i / 3].corner[i % 3];
        areas[vertex] = fmaxf(areas[vertex], min);
    }
}

static double choose_substepping(const StabilityAnalysis *analysis, ClothDef *def,
                                 double step_seconds) {
    double frequency =
        fmax(frequency_to_suit(analysis, analysis->membrane), frequency_of_fine_parts(analysis));
    double needed = fmax(1, ceil(step_seconds * frequency / sqrt(MEMBRANE_LIMIT)));
    double collision_steps = fmax(
        ceil(step_seconds * frequency_to_suit(analysis, analysis->bending) / sqrt(BENDING_LIMIT)),
        fmax(ceil(needed / MAX_SUBSTEPS_PER_COLLISION_STEP),
             ceil(step_seconds / REFERENCE_SECONDS - 1e-9)));
    double substeps = collision_steps * ceil(needed / collision_steps);
    if (!(substeps <= MAX_SUBSTEPS))
        return substeps;
    def->substepping = (Substepping){(int)collision_steps, (int)(substeps / collision_steps)};
    soften(analysis, analysis->membrane,
           MEMBRANE_LIMIT * substeps * substeps / (step_seconds * step_seconds));
    soften(analysis, analysis->bending,
           BENDING_LIMIT * collision_steps * collision_steps / (step_seconds * step_seconds));
    for (int i = 0; i < analysis->def->mesh.triangle_count; i++)
        def->stiffness_scales[i] =
            (StiffnessScale){analysis->membrane[i].scale, analysis->bending[i].scale};
    return substeps;
}

double shell_plan(ClothDef *def, double step_seconds, Arena *arena) {
    const Mesh *mesh = &def->mesh;
    def->vertex_areas = ARENA_NEW(arena, float, mesh->vertex_count);
    def->stiffness_scales = ARENA_NEW(arena, StiffnessScale, mesh->triangle_count);
    Arena scratch = {0};
    StabilityAnalysis analysis = {def, ARENA_NEW(&scratch, StiffnessBound, mesh->triangle_count),
                                  ARENA_NEW(&scratch, StiffnessBound, mesh->triangle_count),
                                  ARENA_NEW(&scratch, Stiffness, mesh->vertex_count),
                                  ARENA_NEW(&scratch, Point, mesh->vertex_count)};
    const bool *clamped = find_clamped_vertices(def, &scratch);
    double substeps = 1;
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        compute_stiffness_bounds(&analysis, clamped);
        substeps = choose_substepping(&analysis, def, step_seconds);
    }
    arena_free(&scratch);
    return substeps;
}
