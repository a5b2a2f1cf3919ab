#include "contact/contact.h"

#include "contact/untangle.h"

// Ticks between tests for intersections, while anything is known or suspected to cross.
enum { INTERSECTION_TEST_TICKS = 10 };

// With this many constraints for each point, cloth is stacked, and would tremble in longer steps.
enum { STACKED_CONSTRAINTS = 3, STACKED_TICKS = 10 };

// On a sphere or a capsule, a small tilt of a triangle moves its contact far. A plane that is kept
// for long then sustains a vibration. So if cloth has been settling for a while, and is still
// awake, a collision step lasts only as long as a wave takes to cross an edge.
static const double SETTLING_SPEED = 0.005; // m/s; few points of settling cloth are faster
static const double SETTLING_SECONDS = 1;
static const double WAVE_SPEED = 27; // m/s
static const double FEW_POINTS = 0.25;

// For the whole team. Only worker 0 gets the count, and the others may go on before the list is
// made.
static IntersectionCount search(Contact *contact, IntersectionArray *list, Isa isa,
                                const Worker *worker) {
    if (worker->index == 0)
        contact->broad_phase.has_lost_boxes = true;
    return find_intersections(&contact->surfaces.mesh, contact->surfaces.colliders, list, isa,
                              worker);
}

static IntersectionCount list_intersections(Contact *contact, Isa isa, const Worker *worker) {
    IntersectionArray *list = &contact->intersections.list;
    if (worker->index == 0) {
        list->count = 0;
        contact->needs_intersection_test = contact->has_unresolved_impacts = false;
    }
    IntersectionCount found = search(contact, list, isa, worker);
    if (worker->index == 0)
        intersections_mark_points(&contact->intersections, &contact->surfaces.mesh);
    return found;
}

bool contact_build(Contact *contact, Cloth **cloths, int count, const ColliderSet *colliders,
                   Arena *arena) {
    const CollisionMesh *mesh = &contact->surfaces.mesh;
    if (!surfaces_build(&contact->surfaces, cloths, count, colliders, arena) ||
        !broad_phase_init(&contact->broad_phase, mesh, arena))
        return false;
    int tasks = contact->broad_phase.task_count;
    contact->intersections.flags = ARENA_NEW(arena, uint8_t, mesh->point_count);
    contact->intersections.normals = ARENA_NEW(arena, Float4, mesh->point_count);
    contact->contour_gradients = ARENA_NEW(arena, Float4, mesh->point_count);
    contact->max_ticks = contact->surfaces.collision_ticks;
    pinches_init(&contact->pinches, &contact->surfaces, arena);
    return contact_solver_init(&contact->solver, tasks, mesh->point_count, arena) &&
           impact_zones_init(&contact->zones, tasks, mesh->point_count, arena);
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

static int update_broad_phase(Contact *contact, bool is_guess, Isa isa, const Worker *worker) {
    const Surfaces *surfaces = &contact->surfaces;
    return broad_phase_update(&contact->broad_phase, &surfaces->mesh,
                              (TickSpan){surfaces->step.first_tick, surfaces->step.ticks}, is_guess,
                              isa, worker);
}

void contact_begin_step(Contact *contact, CollisionStep step, const Worker *worker) {
    if (worker->index == 0) {
        contact->surfaces.step = step;
        pinches_begin_step(&contact->pinches, &contact->surfaces);
    }
    team_barrier(worker);
}

int contact_find_candidates(Contact *contact, Isa isa, const Worker *worker) {
    if (worker->index == 0 && contact->intersections.list.count > 0)
        intersections_find_normals(&contact->intersections, &contact->surfaces.mesh);
    return update_broad_phase(contact, true, isa, worker);
}

int contact_find_constraints(Contact *contact, Isa isa, const Worker *worker) {
    ContactSolver *solver = &contact->solver;
    int count = 0;
    for (int i = worker->index; i < solver->list_count; i += worker->count) {
        if (i < contact->broad_phase.task_count)
            constraints_find(&solver->lists[i], &contact->broad_phase.tasks[i], &contact->surfaces,
                             &contact->intersections, isa);
        else
            untangle_find_constraints(&solver->lists[i], &contact->intersections.list,
                                      &contact->surfaces, contact->contour_gradients);
        count += solver->lists[i].constraints.count;
    }
    count = team_sum(worker, count);
    if (worker->index == 0)
        contact->constraint_count = count;
    bool has_trapped =
        contact->pinches.colliders &&
        team_sum(worker, worker->index == 0 && pinches_find(&contact->pinches, &contact->surfaces,
                                                            solver->lists, solver->list_count - 1));
    return has_trapped ? CONTACT_MUST_REPEAT : count;
}

static void note_penetration(Contact *contact, PenetrationEvent event) {
    if (contact->penetration.step == 0)
        contact->penetration = event;
}

static int find_impacts(Contact *contact, Isa isa, const Worker *worker) {
    int count = 0;
    update_broad_phase(contact, false, isa, worker);
    for (int i = worker->index; i < contact->broad_phase.task_count; i += worker->count) {
        ImpactArray *on_pairs = &contact->zones.lists[i];
        ImpactArray *on_planes = impact_zones_on_planes(&contact->zones, i);
        if (impacts_find(on_pairs, on_planes, &contact->broad_phase.tasks[i], &contact->surfaces,
                         &contact->intersections, isa))
            contact->needs_intersection_test = true;
        count += on_pairs->count + on_planes->count;
    }
    return team_sum(worker, count);
}

static bool lies_on_a_radius(const ContactSolver *solver) {
    bool any = false;
    for (int i = 0; i < solver->list_count; i++)
        any |= solver->lists[i].has_radius;
    return any;
}

static bool is_settling(const Surfaces *surfaces) {
    const CollisionMesh *mesh = &surfaces->mesh;
    float limit = (float)(SETTLING_SPEED * surfaces->step.ticks * surfaces->tick_seconds);
    int awake = 0;
    int fast = 0;
    for (const CollisionObject *cloth = mesh->objects; cloth < mesh->objects + mesh->cloth_count;
         cloth++) {
        for (int i = 0; i < cloth->point_count && !cloth->is_still; i++) {
            Float4 move = surfaces_displacement(surfaces, cloth->first_point + i);
            awake += surfaces->inv_mass[cloth->first_point + i] > 0;
            fast += float4_dot(move, move) > limit * limit;
        }
    }
    return fast < FEW_POINTS * awake;
}

// Impacts show that the constraints no longer hold for a whole collision step, and mending them is
// rough on the cloth. So the step halves when they take several passes, and otherwise grows back by
// a tick. It is also halved while a hand presses on a body, which would jam the folds between them.
static void adapt_step(Contact *contact) {
    const Surfaces *surfaces = &contact->surfaces;
    if (contact->zones.pass >= 2)
        contact->max_ticks = max_int(surfaces->step.ticks / 2, 1);
    else if (contact->zones.pass == 0)
        contact->max_ticks = min_int(contact->max_ticks + 1, surfaces->collision_ticks);
    if (contact->constraint_count > STACKED_CONSTRAINTS * surfaces->mesh.point_count)
        contact->max_ticks = min_int(contact->max_ticks, STACKED_TICKS);
    for (int i = surfaces->mesh.cloth_count; i < surfaces->mesh.object_count; i++) {
        if (surfaces->mesh.objects[i].end_vertices.is_flagged)
            contact->max_ticks =
                min_int(contact->max_ticks, ceil_div(surfaces->collision_ticks, 2));
    }
    int patience = (int)(SETTLING_SECONDS / fmax(surfaces->tick_seconds, 1e-9));
    bool settles = lies_on_a_radius(&contact->solver) && is_settling(surfaces);
    contact->settling_ticks = clamp_int(
        contact->settling_ticks + (settles ? 1 : -1) * surfaces->step.ticks, 0, 2 * patience);
    if (settles && contact->settling_ticks > patience)
        contact->max_ticks = (int)clamp(
            surfaces->mesh.spacing / (WAVE_SPEED * surfaces->tick_seconds), 1, contact->max_ticks);
}

// A cloth that would have crossed keeps its gap from now on, or it would rest on CCD alone.
static void open_gaps(Contact *contact) {
    const Surfaces *surfaces = &contact->surfaces;
    for (int task = 0; task < contact->broad_phase.task_count; task++) {
        const ImpactArray *list = &contact->zones.lists[task];
        for (int i = 0; i < 4 * list->count; i++) {
            int object = surfaces->mesh.point_objects[list->items[i / 4].points[i % 4]];
            if (object < surfaces->mesh.cloth_count && !surfaces->cloths[object]->keeps_gap)
                surfaces->cloths[object]->keeps_gap = contact->is_stale = true;
        }
    }
}

// Worker 0's part of a pass. Returns whether another pass is needed.
static bool resolve_pass(Contact *contact, int impacts, int64_t step) {
    ImpactZones *zones = &contact->zones;
    if (impacts > 0)
        open_gaps(contact);
    if (impacts > 0 && impact_zones_resolve(zones, &contact->surfaces) &&
        !impact_zones_ran_out_of_memory(zones))
        return true;
    Vec3 place;
    if (impacts > 0 && impact_zones_find_crossing(zones, &contact->surfaces, &place))
        note_penetration(contact, (PenetrationEvent){step, place, .forced = true});
    contact->has_unresolved_impacts |= impacts > 0;
    adapt_step(contact);
    impact_zones_finish(zones, &contact->surfaces);
    return false;
}

int contact_resolve_impacts(Contact *contact, int64_t step, Isa isa, const Worker *worker) {
    int total = 0;
    int impacts;
    if (worker->index == 0)
        flypaper_yield(&contact->surfaces);
    surfaces_read_positions(&contact->surfaces, isa, worker);
    do {
        impacts = find_impacts(contact, isa, worker);
        total += impacts;
    } while (team_sum(worker, worker->index == 0 && resolve_pass(contact, impacts, step)));
    return total;
}

bool contact_track_intersections(Contact *contact, int64_t step, Isa isa, const Worker *worker) {
    int64_t first_tick = contact->surfaces.step.first_tick;
    bool is_time = first_tick % INTERSECTION_TEST_TICKS + contact->surfaces.step.ticks >=
                   INTERSECTION_TEST_TICKS;
    bool forced = contact->has_unresolved_impacts;
    bool had_any = contact->intersections.list.count > 0;
    const Pinches *pinches = &contact->pinches;
    if (!forced && !pinches->has_traps &&
        !(is_time && (had_any || contact->needs_intersection_test)))
        return false;
    team_barrier(worker); // all have read the flags before they are cleared
    IntersectionCount found = list_intersections(contact, isa, worker);
    // What the first test finds unforced was touching at the start, which has its own warning.
    // Nor does cloth that colliders only squeeze flat need one.
    if (worker->index == 0 && pinches->deep_point >= 0)
        note_penetration(
            contact,
            (PenetrationEvent){step, vec3_of(contact->surfaces.mesh.end[pinches->deep_point]),
                               .forced = true});
    else if (found.count > 0 && !had_any && !pinches->has_traps &&
             (forced || first_tick >= INTERSECTION_TEST_TICKS))
        note_penetration(contact, (PenetrationEvent){step, found.place, forced});
    team_barrier(worker);
    return true;
}

IntersectionCount contact_count_intersections(Contact *contact, Isa isa, const Worker *worker) {
    return search(contact, NULL, isa, worker);
}

void contact_resume(Contact *contact, double time, bool has_intersections) {
    surfaces_pose(&contact->surfaces, time);
    if (has_intersections)
        intersections_mark_points(&contact->intersections, &contact->surfaces.mesh);
    else
        list_intersections(contact, isa_best(), &(Worker){.count = 1});
}
