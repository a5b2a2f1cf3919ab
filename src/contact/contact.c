#include "contact/contact.h"

#include "contact/untangle.h"

enum {
    INTERSECTION_TEST_STEPS = 8
}; // between tests, while anything is known or suspected to cross

bool contact_build(Contact *contact, Cloth **cloths, int count, const Particles *store,
                   const ColliderSet *colliders, Arena *arena) {
    *contact = (Contact){0};
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    if (!surfaces_build(&contact->surfaces, cloths, count, store, colliders, arena) ||
        !broad_phase_init(&contact->broad_phase, mesh, arena))
        return false;
    int tasks = contact->broad_phase.task_count;
    contact->intersections.flags = ARENA_NEW(arena, uint8_t, mesh->point_count);
    contact->contour_gradients = ARENA_NEW(arena, Float4, mesh->point_count);
    if (!contact_solver_init(&contact->solver, tasks, mesh->point_count, arena) ||
        !impact_zones_init(&contact->zones, tasks, mesh->point_count, arena))
        return false;
    contact_find_intersections(contact, isa_best());
    return !contact_ran_out_of_memory(contact);
}

void contact_free(Contact *contact) {
    broad_phase_free(&contact->broad_phase);
    contact_solver_free(&contact->solver);
    impact_zones_free(&contact->zones);
    ARRAY_FREE(&contact->intersections.list);
}

bool contact_ran_out_of_memory(const Contact *contact) {
    return broad_phase_ran_out_of_memory(&contact->broad_phase) ||
           contact_solver_ran_out_of_memory(&contact->solver) ||
           impact_zones_ran_out_of_memory(&contact->zones) || contact->intersections.list.failed;
}

int contact_find_candidates(Contact *contact, double end_time, Isa isa, const Worker *worker) {
    if (worker->index == 0) {
        surfaces_predict(&contact->surfaces, end_time);
        broad_phase_advance(&contact->broad_phase);
    }
    broad_phase_update(&contact->broad_phase, &contact->surfaces.mesh, isa, worker);
    return contact->broad_phase.is_stale;
}

int contact_find_constraints(Contact *contact, Isa isa, const Worker *worker) {
    ContactSolver *solver = &contact->solver;
    for (int i = worker->index; i < contact->broad_phase.task_count; i += worker->count)
        constraints_find(&solver->lists[i], &contact->broad_phase.tasks[i], &contact->surfaces,
                         &contact->intersections, isa);
    team_barrier(worker);
    int count = 0;
    if (worker->index == 0) {
        untangle_find_constraints(contact_solver_untangling(solver), &contact->intersections.list,
                                  &contact->surfaces, contact->contour_gradients);
        count = contact_solver_prepare(solver, &contact->surfaces);
        contact_solver_warm_start(solver, &contact->surfaces);
    }
    team_barrier(worker);
    return count;
}

static void note_penetration(Contact *contact, PenetrationEvent event) {
    if (contact->penetration.step == 0)
        contact->penetration = event;
}

// Worker 0's part of a pass. Returns how many impacts there were.
static int resolve_pass(Contact *contact, int64_t step) {
    ImpactZones *zones = &contact->zones;
    impacts_find_on_planes(impact_zones_on_planes(zones), &contact->surfaces);
    int count = impact_zones_count_impacts(zones);
    contact->needs_another_pass =
        impact_zones_resolve(zones, &contact->surfaces) && !impact_zones_ran_out_of_memory(zones);
    if (contact->needs_another_pass)
        return count;
    Vec3 place;
    if (impact_zones_find_crossing(zones, &contact->surfaces, &place))
        note_penetration(contact, (PenetrationEvent){step, place, .forced = true});
    contact->has_unresolved_impacts |= count > 0;
    if (impact_zones_on_planes(zones)->count > 0)
        broad_phase_invalidate(&contact->broad_phase);
    impact_zones_finish(zones, &contact->surfaces);
    return count;
}

int contact_resolve_impacts(Contact *contact, int64_t step, Isa isa, const Worker *worker) {
    int count = 0;
    if (worker->index == 0)
        surfaces_read_positions(&contact->surfaces);
    do {
        broad_phase_update(&contact->broad_phase, &contact->surfaces.mesh, isa, worker);
        for (int i = worker->index; i < contact->broad_phase.task_count; i += worker->count) {
            if (impacts_find(&contact->zones.lists[i], &contact->broad_phase.tasks[i],
                             &contact->surfaces, &contact->intersections, isa))
                contact->needs_intersection_test = true;
        }
        team_barrier(worker);
        if (worker->index == 0)
            count += resolve_pass(contact, step);
        team_barrier(worker);
    } while (contact->needs_another_pass);
    return count;
}

IntersectionCount contact_find_intersections(Contact *contact, Isa isa) {
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    contact->intersections.list.count = 0;
    IntersectionCount found =
        find_intersections(mesh, contact->surfaces.colliders, &contact->intersections.list, isa);
    intersections_mark_points(&contact->intersections, mesh);
    contact->needs_intersection_test = contact->has_unresolved_impacts = false;
    return found;
}

bool contact_track_intersections(Contact *contact, int64_t step, Isa isa) {
    bool forced = contact->has_unresolved_impacts;
    bool had_any = contact->intersections.list.count > 0;
    if (!forced &&
        !(step % INTERSECTION_TEST_STEPS == 0 && (had_any || contact->needs_intersection_test)))
        return false;
    IntersectionCount found = contact_find_intersections(contact, isa);
    // What the first test finds unforced was touching at the start, which has its own warning.
    if (found.count > 0 && !had_any && (forced || step > INTERSECTION_TEST_STEPS))
        note_penetration(contact, (PenetrationEvent){step, found.place, forced});
    return true;
}

void contact_resume(Contact *contact, double time) {
    collision_mesh_advance(&contact->surfaces.mesh, time);
    surfaces_read_positions(&contact->surfaces);
    broad_phase_invalidate(&contact->broad_phase);
    intersections_mark_points(&contact->intersections, &contact->surfaces.mesh);
    contact->has_unresolved_impacts = false;
    contact->penetration = (PenetrationEvent){0};
}
