#include "sewing/rounds.h"

#include "sim/internal.h"

#include <string.h>

Sim *rounds_begin(Sewing *sewing, const SimDef *def, const Arena *arena) {
    Sim *sim = arena->failed ? NULL : sim_create(def);
    if (!sim)
        report_no_memory(sewing->report);
    return sim;
}

static bool record(Sewing *sewing, Sim *sim, Garment *const *garments) {
    for (int i = 0; i < sim->def->cloth_count; i++) {
        for (int k = 0; garments[i]->shown && k < sim->def->cloths[i].mesh.vertex_count; k++)
            garments[i]->shown[k] = cloth_position(sim->cloths[i], k);
    }
    ARRAY_PUSH(&sewing->stats, sim_measure(sim, sewing->exec));
    if (sewing->stats.failed || sewing->poses.count > INT32_MAX / 2 - sewing->vertex_count ||
        !ARRAY_RESERVE(&sewing->poses, sewing->vertex_count))
        return report_no_memory(sewing->report);
    memcpy(sewing->poses.items + sewing->poses.count, sewing->pose,
           (size_t)sewing->vertex_count * sizeof(Float3));
    sewing->poses.count += sewing->vertex_count;
    return true;
}

bool rounds_take(Sewing *sewing, Sim *sim, Garment *const *garments) {
    if (sewing->rounds++ == 0 && sewing->pose && !record(sewing, sim, garments))
        return false;
    return (!sewing->hook || sewing->hook(sewing->context)) &&
           sim_advance(sim, SEWING_TIMING.steps_per_frame, sewing->exec, sewing->report) &&
           (!sewing->pose || record(sewing, sim, garments));
}
