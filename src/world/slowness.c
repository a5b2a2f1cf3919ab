#include "world/slowness.h"

enum { MANY_SUBSTEPS = 30 };
static const double MANY_POINT_SUBSTEPS = 1e10; // some minutes of one core

static double shortest_edge(const Mesh *mesh) {
    double shortest = INFINITY;
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        const int32_t *corner = mesh->triangles[i / 3].corner;
        shortest = fmin(shortest, vec3_distance(vec3_from(mesh->positions[corner[i % 3]]),
                                                vec3_from(mesh->positions[corner[(i + 1) % 3]])));
    }
    return shortest;
}

ShortString world_explain_slowness(const World *world, int64_t steps) {
    const SimDef *physics = &world->physics;
    double point_substeps = (double)world->cloth.vertex_count * world->substeps * (double)steps;
    ShortString text = {""};
    if (world->substeps < MANY_SUBSTEPS) {
        if (point_substeps >= MANY_POINT_SUBSTEPS)
            STRING_APPEND(text,
                          "this run is slow: it takes %.3g steps of %d points, with %d substep%s "
                          "each; fewer points or seconds would help",
                          (double)steps, world->cloth.vertex_count, world->substeps,
                          plural(world->substeps));
        return text;
    }
    int finest = 0;
    while (rates_substeps_per_step(&physics->cloths[finest].rates) < world->substeps)
        finest++;
    double edge = shortest_edge(&physics->cloths[finest].mesh);
    STRING_APPEND(text,
                  "this run is slow: %.16s needs %d substeps a step, as it is stiff for edges as "
                  "short as %.2g mm; use fewer points, check its size, or %s",
                  scene_cloth_path(&world->scene, finest).text, world->substeps, 1000 * edge,
                  scene_cloth(&world->scene, finest)->fabric ? "lower fabric.stretch" : "lower ks");
    return text;
}
