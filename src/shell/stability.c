#include "shell/stability.h"

#include "shell/shell.h"

#include <stdlib.h>

static const double HEADROOM = 1.5;  // on a squared frequency
static const double MIN_AREA = 1e-3; // of the mean, for a vertex whose triangles have none

typedef struct RankedVertex {
    double frequency_squared, area;
} RankedVertex;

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

Stability stability_analyse(const ClothDef *def, Arena *arena) {
    const Mesh *mesh = &def->mesh;
    Stability stability = {.def = def,
                           .membrane = ARENA_NEW(arena, StiffnessBound, mesh->triangle_count),
                           .bending = ARENA_NEW(arena, StiffnessBound, mesh->triangle_count),
                           .areas = ARENA_NEW(arena, float, mesh->vertex_count),
                           .weights = ARENA_NEW(arena, float, mesh->vertex_count),
                           .clamped = shell_find_clamped_vertices(def, arena),
                           .sums = ARENA_NEW(arena, Stiffness, mesh->vertex_count),
                           .ranks = ARENA_NEW(arena, RankedVertex, mesh->vertex_count)};
    if (arena->failed)
        return stability;
    for (int i = 0; i < mesh->triangle_count; i++) {
        RestElement element = rest_element_make(def, stability.clamped, i);
        const Fabric *fabric = cloth_fabric_at(def, i);
        double weight = fabric->density / def->fabric.density;
        stability.membrane[i] = membrane_bound(&element, fabric);
        stability.bending[i] = bending_bound(&element);
        for (int k = 0; k < 3; k++)
            stability.areas[element.vertex[k]] += (float)(weight * element.corner_areas[k]);
        stability.total_area += weight * element.area;
        stability.surface_area += element.area;
    }
    float min = (float)fmax(MIN_AREA * stability.total_area / mesh->triangle_count, 1e-20);
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        int vertex = mesh->triangles[i / 3].corner[i % 3];
        stability.weights[vertex] = stability.areas[vertex] = fmaxf(stability.areas[vertex], min);
    }
    return stability;
}

void stability_sum(const Stability *stability, const StiffnessBound *bounds) {
    for (int i = 0; i < stability->def->mesh.vertex_count; i++)
        stability->sums[i] = (Stiffness){0};
    for (const StiffnessBound *bound = bounds; bound < bounds + stability->def->mesh.triangle_count;
         bound++) {
        for (int k = 0; k < STENCIL; k++) {
            stability->sums[bound->vertex[k]].weft += bound->scale * bound->at[k].weft;
            stability->sums[bound->vertex[k]].warp += bound->scale * bound->at[k].warp;
        }
    }
}

static int by_frequency(const void *first, const void *second) {
    const RankedVertex *a = first;
    const RankedVertex *b = second;
    double lead = a->frequency_squared != b->frequency_squared
                      ? a->frequency_squared - b->frequency_squared
                      : a->area - b->area;
    return (lead > 0) - (lead < 0);
}

double stability_frequency_squared(const Stability *stability, Stiffness stiffness, int vertex) {
    const Fabric *fabric = &stability->def->fabric;
    double max = shell_combined_stiffness(fabric, stiffness.weft, stiffness.warp);
    return max > 0 ? max / (fabric->density * stability->weights[vertex]) : 0;
}

Stiffness stability_well_shaped(const Fabric *fabric) {
    return (Stiffness){4 * (float)(fabric->stretch[0] + 2 * fabric->shear),
                       4 * (float)(fabric->stretch[1] + 2 * fabric->shear)};
}

double stability_usual_frequency(const Stability *stability, const StiffnessBound *bounds,
                                 double fraction) {
    int count = stability->def->mesh.vertex_count;
    RankedVertex *ranks = stability->ranks;
    double left = 0;
    stability_sum(stability, bounds);
    for (int i = 0; i < count; i++) {
        ranks[i] = (RankedVertex){stability_frequency_squared(stability, stability->sums[i], i),
                                  stability->areas[i]};
        left += fraction * ranks[i].area;
    }
    qsort(ranks, (size_t)count, sizeof *ranks, by_frequency);
    int usual = 0;
    for (; usual < count - 1 && left > ranks[usual].area; usual++)
        left -= ranks[usual].area;
    return sqrt(
        fmin(ranks[count - 1].frequency_squared, HEADROOM * ranks[usual].frequency_squared));
}
