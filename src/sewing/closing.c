#include "sewing/closing.h"

#include "sewing/placement.h"
#include "sewing/seam_order.h"
#include "sewing/welding.h"

// All stitches close in about this long, so that the panels move in together.
static const double CLOSING_SECONDS = 0.4;
static const double SLOWEST = 0.3; // m/s

// A stitch's stiffness as a fraction of the fabric's, and the edges that it stretches by at most.
// Their product is the strain that stitches can put on the cloth.
static const double STIFFNESS = 0.3;
static const double MAX_LEAD = 0.8;
static const double STITCH_MARGIN = 0.8; // the fabric is softened by this once it is planned

// Edges that a stitch may be longer than the gap between layers, to count as closed. Once nothing
// moves any more, one that is open by an edge or by so many metres is welded all the same.
static const double CLOSED = 0.3;
static const double NEARLY_CLOSED = 0.02;

// A phase has stalled if the sum of the gaps has not fallen by this fraction in so many rounds.
static const double PROGRESS = 0.02;
enum { PATIENCE = 12, HANGING_ROUNDS = 40, MAX_ROUNDS = 400 };

// While it hangs, a cuff is tugged by the weight of so many metres of cloth, to draw out any tuck.
static const double CUFF_TUG = 1;

// Metres around a tangle that are opened after the first try, and more after each of the others.
static const double UNPICKED = 0.08;
enum { MAX_TRIES = 4 };

// Each phase runs until its stitches are closed or stall.
typedef enum {
    PHASE_GATHERS, // first, so that a wide skirt is inside the arms when its sides close
    PHASE_ORDERED, // the supports keep their height, and lift the other panels to them
    PHASE_HANGING, // weight draws out any crumples, which would cross once they were welded
    PHASE_ALL,     // nothing is held back
    PHASE_COUNT
} Phase;

typedef struct {
    Sewing *sewing;
    Garment *garment;
    Arena arena;
    SimDef def;
    Sim *sim;
    SeamOrder order;
    SewingForces *forces; // the cloth's
    Vec3 gravity, up;
    double layer_gap; // m
    float *take_ups;  // by stitch, while it pulls
    int support_count, tug_count;
    int widest; // the stitch with the widest gap, in the last round
} Closing;

static Vec3 end_of(const Closing *closing, int stitch, int end) {
    return vec3_from(
        cloth_position(closing->sim->cloths[0], closing->garment->stitches[stitch].ends[end]));
}

static double gap_of(const Closing *closing, int stitch) {
    return vec3_distance(end_of(closing, stitch, 0), end_of(closing, stitch, 1));
}

static bool is_within(const Closing *closing, int stitch, double edges) {
    return gap_of(closing, stitch) <= closing->layer_gap + edges * closing->garment->edge;
}

// Planes are left out, as patterns often start with their hems below the floor.
static void list_obstacles(Closing *closing, const Garment *first, const SimDef *still) {
    const Garment *garment = closing->garment;
    Collider *next =
        ARENA_NEW(&closing->arena, Collider, still->collider_count + (garment - first));
    closing->def.colliders = next;
    int meshes = 0;
    for (int i = 0; next && i < still->collider_count; i++) {
        if (still->colliders[i].shape != SHAPE_PLANE && meets_collider(garment->cloth->meets, i)) {
            *next = still->colliders[i];
            meshes += next->shape == SHAPE_MESH;
            next++->friction = 0;
        }
    }
    for (const Garment *under = first; next && under < garment; under++) {
        if (!under->body || !garment->body || meshes++ >= MAX_MESH_COLLIDERS)
            continue;
        *next = (Collider){SHAPE_MESH,
                           .core = {cloth_start_mesh(under->cloth), .frame = TRANSFORM_IDENTITY}};
        bvh_build_for_mesh(&next->bvh, &next->core.mesh, &closing->arena);
        next++;
    }
    closing->def.collider_count = (int)(next - closing->def.colliders);
}

static void describe_panels(Closing *closing, ClothDef *cloth) {
    const Garment *garment = closing->garment;
    *cloth = garment_softened(garment);
    cloth->mesh = garment->panels;
    cloth->mesh.positions = placement_clear(garment, &closing->def, &closing->arena);
    cloth->weld_map = garment->weld_map;
    cloth->twin_edges = garment->twin_edges;
    cloth->rest_factors = NULL;
    cloth->meets = NULL;
    if (!closing->arena.failed)
        cloth->model->plan(cloth, SEWING_TIMING, &closing->arena);
    for (int k = 0; k < 2; k++)
        cloth->fabric.stretch[k] *= STITCH_MARGIN;
    closing->def.cloths = cloth;
    closing->def.cloth_count = 1;
}

static void add_springs(Closing *closing, StitchSpring *springs) {
    const Garment *garment = closing->garment;
    Cloth *cloth = closing->sim->cloths[0];
    const Fabric *fabric = &cloth->def->fabric;
    double dt = cloth->substep_seconds;
    for (int i = 0; i < garment->stitch_count; i++) {
        const int32_t *ends = garment->stitches[i].ends;
        int32_t a = cloth->slot_of[ends[0]];
        int32_t b = cloth->slot_of[ends[1]];
        double pull = STIFFNESS * fmax(fabric->stretch[0], fabric->stretch[1]) * dt * dt /
                      cloth->unit_mass *
                      (1 / cloth->particles.mass[a] + 1 / cloth->particles.mass[b]);
        springs[i] = (StitchSpring){{a, b},
                                    .length = (float)gap_of(closing, i),
                                    .pull = (float)fmin(pull, MAX_SEWING_PULL)};
    }
    closing->forces = &cloth->sewing;
    cloth->sewing =
        (SewingForces){springs, garment->stitch_count, (float)closing->layer_gap,
                       (float)(MAX_LEAD * garment->edge), .up = float3_from(closing->up)};
}

static void add_supports(Closing *closing, const bool *is_held, Support *supports) {
    const Cloth *cloth = closing->sim->cloths[0];
    closing->forces->supports = supports;
    for (int i = 0; i < cloth->def->mesh.vertex_count; i++) {
        if (is_held[i])
            supports[closing->support_count++] = (Support){
                cloth->slot_of[i], float3_dot(cloth_rest_position(cloth, i), closing->forces->up)};
    }
}

static void add_tugs(Closing *closing, const Vec3 *cuffs, Tug *tugs) {
    const Cloth *cloth = closing->sim->cloths[0];
    double dv = vec3_length(closing->gravity) * CUFF_TUG / (closing->garment->edge / 2) *
                cloth->substep_seconds * cloth->substep_seconds;
    closing->forces->tugs = tugs;
    for (int i = 0; i < cloth->def->mesh.vertex_count; i++) {
        if (vec3_length(cuffs[i]) > 0)
            tugs[closing->tug_count++] =
                (Tug){cloth->slot_of[i], float3_from(vec3_scale(cuffs[i], dv))};
    }
}

static void begin_phase(const Closing *closing, Phase phase) {
    double dt = closing->sim->cloths[0]->substep_seconds;
    for (int i = 0; i < closing->garment->stitch_count; i++)
        closing->take_ups[i] = (float)(fmax(gap_of(closing, i) / CLOSING_SECONDS, SLOWEST) * dt);
    closing->forces->support_count = phase == PHASE_ALL ? 0 : closing->support_count;
    bool hangs = phase == PHASE_HANGING && closing->garment->body;
    closing->forces->tug_count = hangs ? closing->tug_count : 0;
    cloth_set_weight(closing->sim->cloths[0], hangs ? closing->gravity : (Vec3){0},
                     hangs ? SETTLING_DAMPING : closing->def.cloths->damping);
}

// Chooses the stitches that pull in the next round. Returns the sum of the gaps of those in this
// phase, or 0 if all of them are closed.
static double steer(Closing *closing, Phase phase) {
    const Garment *garment = closing->garment;
    const SeamOrder *order = &closing->order;
    for (int i = 0; i < garment->stitch_count; i++)
        order->is_blocked[i] =
            (phase == PHASE_ORDERED || phase == PHASE_HANGING) &&
            placement_is_blocked(&closing->def, end_of(closing, i, 0), end_of(closing, i, 1));
    seam_order_update(order);
    double sum = 0;
    closing->widest = -1;
    for (int i = 0; i < garment->stitch_count; i++) {
        bool is_due = phase != PHASE_GATHERS || garment->stitches[i].is_gather;
        closing->forces->springs[i].take_up = !order->may_pull[i] ? -1
                                              : is_due            ? closing->take_ups[i]
                                                                  : 0;
        if (!is_due || is_within(closing, i, CLOSED))
            continue;
        sum += gap_of(closing, i);
        if (closing->widest < 0 || gap_of(closing, i) > gap_of(closing, closing->widest))
            closing->widest = i;
    }
    return sum;
}

static bool run_phase(Closing *closing, Phase phase) {
    begin_phase(closing, phase);
    int fewest = phase == PHASE_HANGING && closing->garment->body ? HANGING_ROUNDS : 0;
    double least = INFINITY;
    for (int round = 0, stalled = 0; round < MAX_ROUNDS; round++) {
        double sum = steer(closing, phase);
        stalled = sum < (1 - PROGRESS) * least ? 0 : stalled + 1;
        least = stalled == 0 ? sum : least;
        if ((sum == 0 || stalled >= PATIENCE) && round >= fewest)
            break;
        if (!rounds_take(closing->sewing, closing->sim, &closing->garment))
            return false;
    }
    return true;
}

static bool close_seams(Closing *closing, Phase first) {
    for (Phase phase = first; phase < PHASE_COUNT; phase++) {
        if (!run_phase(closing, phase))
            return false;
    }
    int widest = closing->widest;
    if (widest < 0 || is_within(closing, widest, fmax(1, NEARLY_CLOSED / closing->garment->edge)))
        return true;
    closing->sewing->fault = (GarmentFault){
        FAULT_OPEN_SEAM, closing->garment, closing->garment->stitches[widest].seam,
        gap_of(closing, widest),
        .place = vec3_mix(end_of(closing, widest, 0), end_of(closing, widest, 1), 0.5)};
    return false;
}

// Lets the cloth hang for a while, with the stitches loose within so many metres of a tangle.
static bool unpick(Closing *closing, const Places *tangles, double reach) {
    begin_phase(closing, PHASE_HANGING);
    for (int i = 0; i < closing->garment->stitch_count; i++) {
        for (int k = 0; k < tangles->count; k++) {
            if (vec3_distance(end_of(closing, i, 0), tangles->items[k]) < reach)
                closing->forces->springs[i].take_up = -1;
        }
    }
    bool ok = true;
    for (int round = 0; ok && round < HANGING_ROUNDS; round++)
        ok = rounds_take(closing->sewing, closing->sim, &closing->garment);
    return ok;
}

// The fault that a tangle is, unless it works free as the garment settles.
static GarmentFault describe_tangle(const Closing *closing, Vec3 place) {
    const Garment *garment = closing->garment;
    int nearest = 0;
    for (int i = 1; i < garment->stitch_count; i++) {
        if (vec3_distance(end_of(closing, i, 0), place) <
            vec3_distance(end_of(closing, nearest, 0), place))
            nearest = i;
    }
    return (GarmentFault){FAULT_TANGLED, garment, garment->stitches[nearest].seam, .place = place};
}

// A seam that closed over a fold or a twist is opened and sewn again. If it then stays open, the
// weld from before stands.
static bool close_and_weld(Closing *closing, int32_t *counts) {
    Places tangles = {0};
    bool ok = close_seams(closing, PHASE_GATHERS);
    for (int tries = 1; ok; tries++) {
        welding_join(closing->garment, closing->sim->cloths[0], counts);
        if (tries == MAX_TRIES)
            break;
        ok = welding_find_tangles(closing->sewing, closing->garment, &closing->def, &tangles);
        closing->garment->tangle.kind = NO_FAULT;
        if (tangles.count == 0 || closing->garment->stitch_count == 0)
            break;
        closing->garment->tangle = describe_tangle(closing, tangles.items[0]);
        ok = ok && unpick(closing, &tangles, tries * UNPICKED) &&
             close_seams(closing, PHASE_HANGING);
    }
    if (tangles.count > 0 && closing->sewing->fault.kind == FAULT_OPEN_SEAM) {
        closing->sewing->fault.kind = NO_FAULT;
        ok = true;
    }
    ARRAY_FREE(&tangles);
    return ok;
}

bool closing_run(Sewing *sewing, Garment *garment, const Garment *first, const SimDef *still) {
    Closing closing = {sewing,
                       garment,
                       .def = {.timing = SEWING_TIMING},
                       .gravity = still->gravity,
                       .up = vec3_unit(vec3_scale(still->gravity, -1)),
                       .layer_gap = 2 * fmin(garment->cloth->thickness, 0.4 * garment->edge)};
    Arena *arena = &closing.arena;
    ClothDef panels;
    list_obstacles(&closing, first, still);
    describe_panels(&closing, &panels);
    closing.order = seam_order_make(garment, closing.up, arena);
    const bool *is_held = placement_find_supports(garment, closing.up, arena);
    Support *supports = ARENA_NEW(arena, Support, garment->panels.vertex_count);
    const Vec3 *cuffs = placement_find_cuffs(garment, closing.up, arena);
    Tug *tugs = ARENA_NEW(arena, Tug, garment->panels.vertex_count);
    closing.take_ups = ARENA_NEW(arena, float, garment->stitch_count);
    StitchSpring *springs = ARENA_NEW(arena, StitchSpring, garment->stitch_count);
    int32_t *counts = ARENA_NEW(arena, int32_t, garment->cloth->mesh.vertex_count);
    bool ok = (closing.sim = rounds_begin(sewing, &closing.def, arena));
    if (ok) {
        add_springs(&closing, springs);
        add_supports(&closing, is_held, supports);
        add_tugs(&closing, cuffs, tugs);
    }
    ok = ok && close_and_weld(&closing, counts);
    sim_destroy(closing.sim);
    arena_free(arena);
    return ok;
}
