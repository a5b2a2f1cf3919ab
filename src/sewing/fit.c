#include "sewing/fit.h"

#include "base/disjoint_sets.h"
#include "mesh/topology.h"
#include "sewing/placement.h"

// A piece has fallen if all but this fraction of it has sunk by a fraction of its body's height
// since it was welded, or by twice that since it was placed.
static const double LEAST_HELD = 0.05;
static const double MAX_FALL = 0.1;
static const double LEAST_FALL = 0.1; // m, however small the body is
static const double MAX_SLIP = 0.06;  // of that height, for the top of a garment

// A garment is too small if over this fraction of its edges are stretched further than this.
static const double MAX_TIGHT = 0.05;
static const double MAX_STRAIN = 0.2;
static const double MAX_TENSION = 100;    // N/m; knits may stretch further, up to this
static const double SHORTEST_EDGE = 0.05; // of the mean; shorter ones count as this long

// It fits badly if over this fraction of its edges are off by half of those limits.
static const double MAX_MISFIT = 0.25;

static const double MAX_BELOW_BODY = 0.3; // of its panels; a train may well start there

static double height_of(const Collider *body, Vec3 up) {
    Levels levels = placement_levels(body, up);
    return levels.high - levels.low;
}

bool fit_check_height(Sewing *sewing, const Garment *garment, Vec3 up) {
    const ClothDef *cloth = garment->cloth;
    const Mesh *mesh = &cloth->mesh;
    double limit = fmax(MAX_FALL * height_of(garment->body, up), LEAST_FALL);
    Arena scratch = {0};
    double *surplus = ARENA_NEW(&scratch, double, mesh->vertex_count); // of held corners, by piece
    int32_t *pieces = sets_new(mesh->vertex_count, &scratch);
    bool ok = !scratch.failed || report_no_memory(sewing->report);
    for (int side = 0; ok && side < 3 * mesh->triangle_count; side++)
        sets_join(pieces, side_vertex(mesh, side, 1), side_vertex(mesh, side, 2));
    for (int side = 0; ok && side < 3 * mesh->triangle_count; side++) {
        int i = side_vertex(mesh, side, 0);
        double fall = vec3_dot(vec3_from(float3_sub(mesh->positions[i], cloth->start[i])), up);
        Vec3 placed = garment_point(garment, side_vertex(&garment->panels, side, 0));
        double whole_fall = vec3_dot(vec3_sub(placed, vec3_from(cloth->start[i])), up);
        surplus[sets_find(pieces, i)] += (fall < limit && whole_fall < 2 * limit) - LEAST_HELD;
    }
    for (int i = 0; ok && i < mesh->vertex_count; i++) {
        ok = surplus[i] >= 0;
        if (!ok)
            sewing->fault = (GarmentFault){FAULT_FELL, garment, .amount = limit, .vertex = i};
    }
    arena_free(&scratch);
    return ok;
}

static Vec3 end_of(const ClothDef *cloth, int side, int which) {
    return vec3_from(cloth->start[side_vertex(&cloth->mesh, side, which)]);
}

static double strain_of(const Garment *garment, int side) {
    const ClothDef *cloth = garment->cloth;
    double rest = vec3_length(vec3_from(cloth_rest_side(cloth, side)));
    return (vec3_distance(end_of(cloth, side, 1), end_of(cloth, side, 2)) - rest) /
           fmax(rest, SHORTEST_EDGE * garment->edge);
}

static double strain_limit(const ClothDef *cloth, int side) {
    const double *stretch = cloth_fabric_at(cloth, side / 3)->stretch;
    return fmax(MAX_STRAIN, MAX_TENSION / fmin(stretch[0], stretch[1]));
}

bool fit_check_size(Sewing *sewing, const Garment *garment) {
    const ClothDef *cloth = garment->cloth;
    int sides = 3 * cloth->mesh.triangle_count;
    GarmentFault fault = {FAULT_TOO_TIGHT, .garment = garment};
    int tight = 0;
    for (int side = 0; side < sides; side++) {
        double strain = strain_of(garment, side);
        tight += strain > strain_limit(cloth, side);
        if (strain > fault.amount) {
            fault.amount = strain;
            fault.place = end_of(cloth, side, 1);
        }
    }
    if (tight > MAX_TIGHT * sides)
        sewing->fault = fault;
    return sewing->fault.kind == NO_FAULT;
}

// The mean of how far the supports are below where they were placed.
static double slip_of(const Garment *garment, const bool *supports, Vec3 up) {
    double sum = 0;
    int count = 0;
    for (int side = 0; side < 3 * garment->panels.triangle_count; side++) {
        int vertex = side_vertex(&garment->panels, side, 0);
        Vec3 drop = vec3_sub(garment_point(garment, vertex), end_of(garment->cloth, side, 0));
        sum += supports[vertex] ? vec3_dot(drop, up) : 0;
        count += supports[vertex];
    }
    return sum / max_int(count, 1);
}

bool fit_warn(const Garment *garment, Vec3 up, const char *name, Report *report) {
    Arena scratch = {0};
    const bool *supports = placement_find_supports(garment, up, &scratch);
    bool ok = !scratch.failed;
    double slip = ok ? slip_of(garment, supports, up) : 0;
    arena_free(&scratch);
    double lowest = placement_levels(garment->body, up).low;
    int sides = 3 * garment->panels.triangle_count;
    int below = 0;
    int misfit = 0;
    for (int side = 0; side < sides; side++) {
        below +=
            vec3_dot(garment_point(garment, side_vertex(&garment->panels, side, 0)), up) < lowest;
        double strain = strain_of(garment, side);
        misfit += strain < -MAX_STRAIN / 2 || strain > strain_limit(garment->cloth, side) / 2;
    }
    if (below > MAX_BELOW_BODY * sides && garment->body->shape == SHAPE_MESH)
        report_warning(report, "%s: %.0f%% of it starts below its body; was it made for another?",
                       name, 100.0 * below / sides);
    else if (slip > fmax(MAX_SLIP * height_of(garment->body, up), LEAST_FALL))
        report_warning(report, "%s: its top slid down by %.2g m; elastic or pins would hold it",
                       name, slip);
    if (misfit > MAX_MISFIT * sides)
        report_warning(report, "%s: %.0f%% of it is bunched or strained; it may be too small", name,
                       100.0 * misfit / sides);
    if (!garment->cloth->is_settled)
        report_warning(report, "%s is sewn, but had not come to rest by frame 0", name);
    return ok;
}
