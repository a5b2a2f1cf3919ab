// Chooses fabric's substep from a bound on each point's highest frequency. The few triangles that
// would need a much shorter one are softened instead.
#include "sim/element.h"
#include "sim/shell.h"

#include <stdlib.h>

enum { MAX_IN_ROUND = 8 }; // substeps

// Of (frequency*time)²: for the membrane in a substep, where Verlet diverges at 4 and damping adds
// to the stiffness; and for bending in a round.
static const double MEMBRANE_LIMIT = 3.9 / ((1 + SHELL_LOSS) * (1 + 2 * SHELL_LEAD));
static const double BENDING_LIMIT = 0.8;

// Tension along one thread stiffens the cloth along the other, by up to this share of its own
// stiffness.
// Where shear is so weak that the threads can close up, the two stiffnesses add in full.
static const double CROSS_FRACTION = 0.25;
static const double WEAK_SHEAR = 0.02; // of the lesser stretch

// The pace suits this share of the cloth's area, with this much to spare.
static const double USUAL_FRACTION = 0.9;
static const double HEADROOM = 1.5;

// It also suits finely meshed parts, such as a strap, which would turn to rubber: all but this many
// of the smallest points, and this share of them, as if their triangles were well shaped.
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
    float firmness;
} Demand;

typedef struct {
    double frequency_squared, area;
} Point;

typedef struct {
    const ClothDef *cloth;
    Demand *membrane, *bending; // by triangle
    Stiffness *sums;            // by vertex
    Point *points;
} Audit;

static Demand demand_of(const Element *element) {
    Demand demand = {.firmness = 1};
    for (int k = 0; k < STENCIL; k++)
        demand.vertex[k] = element->vertex[k];
    return demand;
}

// By the Cauchy-Schwarz inequality on each strain.
static Demand membrane_demand(const Element *element, const Fabric *fabric) {
    Demand demand = demand_of(element);
    double weft = fabs(element->weft[0]) + fabs(element->weft[1]) + fabs(element->weft[2]);
    double warp = fabs(element->warp[0]) + fabs(element->warp[1]) + fabs(element->warp[2]);
    for (int k = 0; k < 3; k++) {
        double u = element->area * fabs(element->weft[k]);
        double v = element->area * fabs(element->warp[k]);
        demand.at[k] =
            (Stiffness){(float)(fabric->stretch[0] * u * weft + fabric->shear * v * (weft + warp)),
                        (float)(fabric->stretch[1] * v * warp + fabric->shear * u * (weft + warp))};
    }
    return demand;
}

// By Gershgorin's theorem.
static Demand bending_demand(const Element *element) {
    Demand demand = demand_of(element);
    for (int from = 0; from < STENCIL; from++) {
        double moments[3] = {0};
        for (int i = 0; i < 9; i++)
            moments[i / 3] += element->hinges[i / 3][i % 3] * element->slopes[i % 3][from];
        for (int to = 0; to < STENCIL; to++)
            demand.at[from].weft += (float)fabs(moments[0] * element->slopes[0][to] +
                                                moments[1] * element->slopes[1][to] +
                                                moments[2] * element->slopes[2][to]);
    }
    return demand;
}

static double frequency_squared(const Audit *audit, Stiffness stiffness, int vertex) {
    const Fabric *fabric = &audit->cloth->fabric;
    double fraction = fabric->shear < WEAK_SHEAR * fmin(fabric->stretch[0], fabric->stretch[1])
                          ? 1
                          : CROSS_FRACTION;
    double max =
        fmaxf(stiffness.weft, stiffness.warp) + fraction * fminf(stiffness.weft, stiffness.warp);
    return max > 0 ? max / (audit->cloth->fabric.density * audit->cloth->pace.areas[vertex]) : 0;
}

static void sum_demands(const Audit *audit, const Demand *demands) {
    for (int i = 0; i < audit->cloth->mesh.vertex_count; i++)
        audit->sums[i] = (Stiffness){0};
    for (const Demand *demand = demands; demand < demands + audit->cloth->mesh.triangle_count;
         demand++) {
        for (int k = 0; k < STENCIL; k++) {
            audit->sums[demand->vertex[k]].weft += demand->firmness * demand->at[k].weft;
            audit->sums[demand->vertex[k]].warp += demand->firmness * demand->at[k].warp;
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

static double frequency_of_fine_parts(const Audit *audit) {
    const Fabric *fabric = &audit->cloth->fabric;
    int count = audit->cloth->mesh.vertex_count;
    Stiffness plain = {4 * (float)(fabric->stretch[0] + 2 * fabric->shear),
                       4 * (float)(fabric->stretch[1] + 2 * fabric->shear)};
    sum_demands(audit, audit->membrane);
    for (int i = 0; i < count; i++) {
        double actual = frequency_squared(audit, audit->sums[i], i);
        audit->points[i] =
            (Point){actual > 0 ? fmin(actual, frequency_squared(audit, plain, i)) : 0, 0};
    }
    qsort(audit->points, (size_t)count, sizeof(Point), by_frequency);
    return sqrt(audit->points[max_int(0, count - 1 - FEW_POINTS - (int)(FEW_FRACTION * count))]
                    .frequency_squared);
}

static double frequency_to_suit(const Audit *audit, const Demand *demands) {
    int count = audit->cloth->mesh.vertex_count;
    Point *points = audit->points;
    double left = 0;
    sum_demands(audit, demands);
    for (int i = 0; i < count; i++) {
        points[i] =
            (Point){frequency_squared(audit, audit->sums[i], i), audit->cloth->pace.areas[i]};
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
static void soften(const Audit *audit, Demand *demands, double limit) {
    for (int together = 0; together < 2; together++) {
        sum_demands(audit, demands);
        for (Demand *demand = demands; demand < demands + audit->cloth->mesh.triangle_count;
             demand++) {
            double worst = limit;
            for (int k = 0; k < STENCIL; k++) {
                int vertex = demand->vertex[k];
                if (demand->at[k].weft + demand->at[k].warp > 0)
                    worst = fmax(
                        worst, frequency_squared(
                                   audit, together ? audit->sums[vertex] : demand->at[k], vertex));
            }
            demand->firmness *= (float)(limit / worst);
        }
    }
}

static void take_survey(const Audit *audit, const bool *clamped) {
    const ClothDef *cloth = audit->cloth;
    float *areas = cloth->pace.areas;
    double total = 0;
    for (int i = 0; i < cloth->mesh.triangle_count; i++) {
        Element element = element_make(cloth, clamped, i);
        audit->membrane[i] = membrane_demand(&element, &cloth->fabric);
        audit->bending[i] = bending_demand(&element);
        for (int k = 0; k < 3; k++)
            areas[element.vertex[k]] += (float)element.corner_areas[k];
        total += element.area;
    }
    float min = (float)fmax(MIN_AREA * total / cloth->mesh.triangle_count, 1e-20);
    for (int i = 0; i < 3 * cloth->mesh.triangle_count; i++) {
        int vertex = cloth->mesh.triangles[i / 3].corner[i % 3];
        areas[vertex] = fmaxf(areas[vertex], min);
    }
}

static double choose_pace(const Audit *audit, Pace *pace, double step_seconds) {
    double frequency =
        fmax(frequency_to_suit(audit, audit->membrane), frequency_of_fine_parts(audit));
    double needed = fmax(1, ceil(step_seconds * frequency / sqrt(MEMBRANE_LIMIT)));
    double rounds =
        fmax(ceil(step_seconds * frequency_to_suit(audit, audit->bending) / sqrt(BENDING_LIMIT)),
             fmax(ceil(needed / MAX_IN_ROUND), ceil(step_seconds / REFERENCE_SECONDS - 1e-9)));
    double substeps = rounds * ceil(needed / rounds);
    if (!(substeps <= MAX_SUBSTEPS))
        return substeps;
    pace->rounds = (int)rounds;
    pace->substeps = (int)(substeps / rounds);
    soften(audit, audit->membrane,
           MEMBRANE_LIMIT * substeps * substeps / (step_seconds * step_seconds));
    soften(audit, audit->bending, BENDING_LIMIT * rounds * rounds / (step_seconds * step_seconds));
    for (int i = 0; i < audit->cloth->mesh.triangle_count; i++)
        pace->firmness[i] = (Firmness){audit->membrane[i].firmness, audit->bending[i].firmness};
    return substeps;
}

double sim_pace_fabric(ClothDef *cloth, double step_seconds, Arena *arena) {
    const Mesh *mesh = &cloth->mesh;
    cloth->pace = (Pace){.areas = ARENA_NEW(arena, float, mesh->vertex_count),
                         .firmness = ARENA_NEW(arena, Firmness, mesh->triangle_count)};
    Arena scratch = {0};
    Audit audit = {cloth, ARENA_NEW(&scratch, Demand, mesh->triangle_count),
                   ARENA_NEW(&scratch, Demand, mesh->triangle_count),
                   ARENA_NEW(&scratch, Stiffness, mesh->vertex_count),
                   ARENA_NEW(&scratch, Point, mesh->vertex_count)};
    const bool *clamped = element_find_clamped(cloth, &scratch);
    double substeps = 1;
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        take_survey(&audit, clamped);
        substeps = choose_pace(&audit, &cloth->pace, step_seconds);
    }
    arena_free(&scratch);
    return substeps;
}

int sim_share_pace(ClothDef *cloths, int count, double step_seconds) {
    int needed = 0;
    int rounds = (int)fmin(ceil(step_seconds / REFERENCE_SECONDS - 1e-9), MAX_SUBSTEPS);
    for (const ClothDef *cloth = cloths; cloth < cloths + count; cloth++) {
        needed =
            max_int(needed, cloth->whole_surface ? cloth->pace.rounds * cloth->pace.substeps : 0);
        rounds = max_int(rounds, cloth->whole_surface && cloth->is_fabric ? cloth->pace.rounds : 1);
    }
    rounds = max_int(rounds, ceil_div(needed, MAX_IN_ROUND));
    int substeps = (int)ceil((double)needed / rounds);
    for (ClothDef *cloth = cloths; cloth < cloths + count; cloth++) {
        if (cloth->whole_surface) {
            cloth->pace.rounds = cloth->is_fabric ? rounds : rounds * substeps;
            cloth->pace.substeps = cloth->is_fabric ? substeps : 1;
        }
    }
    return needed > 0 ? rounds : 0;
}
