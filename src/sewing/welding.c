#include "sewing/welding.h"

#include "mesh/topology.h"

#include <string.h>

enum { TRIAL_ROUNDS = 20, MAX_TANGLES = 256 };

void welding_join(const Garment *garment, const Cloth *panels, int32_t *counts) {
    const ClothDef *sewn = garment->cloth;
    Float3 *positions = sewn->mesh.positions;
    memset(counts, 0, (size_t)sewn->mesh.vertex_count * sizeof *counts);
    for (int side = 0; side < 3 * sewn->mesh.triangle_count; side++) {
        int vertex = side_vertex(&sewn->mesh, side, 0);
        Float3 corner = cloth_position(panels, side_vertex(&garment->panels, side, 0));
        positions[vertex] = float3_from(
            vec3_mix(vec3_from(positions[vertex]), vec3_from(corner), 1.0 / ++counts[vertex]));
    }
    for (int i = 0; i < sewn->mesh.vertex_count; i++)
        positions[i] = positions[sewn->weld_map[i] < 0 ? i : sewn->weld_map[i]];
}

static void list_tangles(const Contact *contact, Places *tangles) {
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    const IntersectionArray *list = &contact->intersections.list;
    for (int i = 0; i < list->count && tangles->count < MAX_TANGLES; i++) {
        Intersection crossing = list->items[i];
        if (crossing.other >= 0 && !primitive_object(mesh, crossing.primitive)->collider &&
            !primitive_object(mesh, crossing.other)->collider)
            ARRAY_PUSH(tangles, vec3_of(mesh->end[primitive_corner(mesh, crossing.primitive, 0)]));
    }
}

bool welding_find_tangles(const Sewing *sewing, Garment *garment, const SimDef *obstacles,
                          Places *tangles) {
    Sewing trial = {sewing->exec, sewing->hook, sewing->context, .report = sewing->report};
    Arena scratch = {0};
    ClothDef cloth = garment_softened(garment);
    cloth.meets = NULL;
    cloth.rest_factors = NULL;
    cloth.model->plan(&cloth, SEWING_TIMING, &scratch);
    SimDef def = *obstacles;
    def.cloths = &cloth;
    Sim *sim = rounds_begin(&trial, &def, &scratch);
    bool ok = sim;
    for (int i = 0; ok && i < TRIAL_ROUNDS && sim_count_crossings(sim, sewing->exec) > 0; i++)
        ok = rounds_take(&trial, sim, &garment);
    tangles->count = 0;
    if (ok && sim_count_crossings(sim, sewing->exec) > 0)
        list_tangles(sim->islands.items->contact, tangles);
    sim_destroy(sim);
    arena_free(&scratch);
    return ok && (!tangles->failed || report_no_memory(sewing->report));
}
