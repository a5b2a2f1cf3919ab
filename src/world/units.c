#include "world/units.h"

static const double USUAL_SMALLEST = 0.02; // m along a mesh's longest side
static const double USUAL_LARGEST = 4;
static const double TYPICAL = 0.9; // m, between a garment and a body
static const double DISPROPORTION = 30;

static double longest_side(Bounds bounds) {
    Vec3 size = bounds_size(bounds);
    return fmax(size.x, fmax(size.y, size.z));
}

static bool is_usual(double length) { return length >= USUAL_SMALLEST && length <= USUAL_LARGEST; }
static double ratio(double a, double b) { return a > b ? a / b : b / a; }

// The scale that brings a file's longest side nearest to a typical one.
static ShortString suggest_scale(double length) {
    static const struct {
        double scale;
        const char *reason;
    } scales[] = {{0.001, " for millimetres"},
                  {0.01, " for centimetres"},
                  {0.1, " for decimetres"},
                  {1, ""},
                  {10, ""},
                  {100, ""},
                  {1000, ""}};
    int best = 0;
    for (int i = 1; i < COUNT_OF(scales); i++)
        best =
            ratio(length * scales[i].scale, TYPICAL) < ratio(length * scales[best].scale, TYPICAL)
                ? i
                : best;
    ShortString text = {""};
    STRING_APPEND(text, "%g%s, which makes it %.3g m", scales[best].scale, scales[best].reason,
                  length * scales[best].scale);
    return text;
}

void units_check_mesh(const RepairedMesh *repaired, const MeshImport *import, const char *name,
                      Report *report) {
    Bounds bounds = mesh_bounds(&repaired->welded);
    Vec3 size = bounds_size(bounds);
    if (isnan(import->scale) && !is_usual(longest_side(bounds)))
        report_warning(report,
                       "%s is %.3g x %.3g x %.3g m, so it may be in other units; set %s.scale, "
                       "such as to %s, or to 1 if it is right",
                       name, size.x, size.y, size.z, import->key,
                       suggest_scale(longest_side(bounds)).text);
}

// Cloths come first, and then colliders. A plane has no size.
static double size_of(const World *world, int object) {
    const SimDef *physics = &world->physics;
    if (object < physics->cloth_count)
        return longest_side(mesh_bounds(&physics->cloths[object].mesh));
    const Collider *collider = &physics->colliders[object - physics->cloth_count];
    return collider->shape == SHAPE_PLANE ? 0 : longest_side(collider_extent(collider));
}

// A scale of exactly 1 says that the size is right.
static void check_proportion(const World *world, int object, double scale, ShortString path,
                             Report *report) {
    const SimDef *physics = &world->physics;
    double size = isnan(scale) || scale == 1 ? TYPICAL : size_of(world, object);
    double nearest = 0;
    for (int other = 0; !is_usual(size) && other < physics->cloth_count + physics->collider_count;
         other++) {
        double own = (other < physics->cloth_count) == (object < physics->cloth_count)
                         ? 0
                         : size_of(world, other);
        nearest =
            own > 0 && (nearest == 0 || ratio(own, size) < ratio(nearest, size)) ? own : nearest;
    }
    if (nearest > 0 && ratio(nearest, size) > DISPROPORTION)
        report_warning(report,
                       "%s.scale: %g makes it %.3g m across, beside a %s of %.3g m; check its "
                       "units, and try %s",
                       path.text, scale, size, object < physics->cloth_count ? "collider" : "cloth",
                       nearest, suggest_scale(size / scale).text);
}

void units_check_proportions(const World *world, Report *report) {
    const Scene *scene = &world->scene;
    for (int i = 0; i < scene->cloth.count; i++) {
        if (world->cloth_sources[i].file)
            check_proportion(world, i, scene_cloth(scene, i)->scale, scene_cloth_path(scene, i),
                             report);
    }
    for (int i = 0; i < world->scene_collider_count; i++) {
        const ColliderSource *source = &world->collider_sources[i];
        if (source->file)
            check_proportion(world, scene->cloth.count + i,
                             scene_collider(scene, source->shape, source->index)->scale,
                             scene_collider_path(scene, source->shape, source->index), report);
    }
}

// A cache may differ from its mesh by a pose, so only what no pose explains is named.
enum { COMPARED_TRIANGLES = 500 };
static const double SCALE_MISMATCH = 1.15; // ratio of edge lengths

// The misfit that a turn or a shift must remove to be named, as a fraction of the mesh's radius.
static const double TURN_MISMATCH = 0.35;
static const double PLACE_MISMATCH = 0.1;

// This stands in for all three limits where the cache has the mesh's very shape.
static const double COPY_MISMATCH = 0.02;

// One edge from each of some of a mesh's triangles, in one pose.
typedef struct {
    int count;
    Vec3 offsets[COMPARED_TRIANGLES]; // of the edges' starts, from their centre
    Vec3 centre;
    double radius;      // root mean square of the offsets
    double edge_length; // the sum
} Probe;

static Probe probe_pose(const Mesh *mesh, const Float3 *positions) {
    Probe probe = {.count = min_int(mesh->triangle_count, COMPARED_TRIANGLES)};
    for (int i = 0; i < probe.count; i++) {
        const int32_t *corner =
            mesh->triangles[(int64_t)i * mesh->triangle_count / probe.count].corner;
        probe.offsets[i] = vec3_from(positions[corner[i % 3]]);
        probe.centre = vec3_mul_add(probe.centre, probe.offsets[i], 1.0 / probe.count);
        probe.edge_length +=
            vec3_distance(probe.offsets[i], vec3_from(positions[corner[(i + 1) % 3]]));
    }
    for (int i = 0; i < probe.count; i++) {
        probe.offsets[i] = vec3_sub(probe.offsets[i], probe.centre);
        probe.radius += vec3_dot(probe.offsets[i], probe.offsets[i]) / probe.count;
    }
    probe.radius = sqrt(probe.radius);
    return probe;
}

// The root mean square distance between the shapes, once the second is scaled and turned.
static double misfit(const Probe *mesh, const Probe *sample, double scale, Vec3 degrees) {
    Transform turn = transform_from_euler(degrees, (Vec3){0});
    double sum = 0;
    for (int i = 0; i < mesh->count; i++) {
        Vec3 apart =
            vec3_mul_add(mesh->offsets[i], transform_vector(&turn, sample->offsets[i]), -scale);
        sum += vec3_dot(apart, apart);
    }
    return sqrt(sum / mesh->count);
}

// The mesh may have been exported at any frame, so it is compared with the sample most like it.
static Probe probe_nearest_sample(const VertexCache *cache, const Mesh *mesh, const Probe *rest) {
    const Float3 *nearest = cache->poses;
    double min = INFINITY;
    for (int i = 0; i < cache->sample_count; i++) {
        const Float3 *pose = cache->poses + (ptrdiff_t)i * cache->point_count;
        Probe sample = probe_pose(mesh, pose);
        double distance =
            misfit(rest, &sample, 1, (Vec3){0}) + vec3_distance(rest->centre, sample.centre);
        nearest = distance < min ? pose : nearest;
        min = fmin(min, distance);
    }
    return probe_pose(mesh, nearest);
}

// Finds the turn by right angles that fits best. The simplest wins a tie.
static Vec3 find_turn(const Probe *mesh, const Probe *sample, double scale) {
    static const double angles[] = {0, -90, 90, 180};
    Vec3 best = {0};
    for (int i = 1; i < 64; i++) {
        Vec3 degrees = {angles[i % 4], angles[i / 4 % 4], angles[i / 16]};
        best = misfit(mesh, sample, scale, degrees) <
                       misfit(mesh, sample, scale, best) - 1e-6 * mesh->radius
                   ? degrees
                   : best;
    }
    return best;
}

// Whether the sample is the mesh's own shape, only scaled, turned, mirrored or moved.
static bool is_copy(const Probe *mesh, const Probe *sample, double scale) {
    double worst = 0;
    for (int i = 0; i < mesh->count; i++) {
        int other = (i + mesh->count / 3 + 1) % mesh->count;
        worst =
            fmax(worst, fabs(vec3_distance(mesh->offsets[i], mesh->offsets[other]) -
                             scale * vec3_distance(sample->offsets[i], sample->offsets[other])));
    }
    return worst < COPY_MISMATCH * mesh->radius / 4;
}

static bool never_moves(const VertexCache *cache) {
    size_t bytes = (size_t)(cache->sample_count - 1) * (size_t)cache->point_count * sizeof(Float3);
    return bytes > 0 &&
           memcmp((const char *)cache->poses, cache->poses + cache->point_count, bytes) == 0;
}

void units_check_cache(const VertexCache *cache, const RepairedMesh *repaired, const char *name,
                       Report *report) {
    Probe mesh = probe_pose(&repaired->welded, repaired->welded.positions);
    Probe sample = probe_nearest_sample(cache, &repaired->welded, &mesh);
    double scale = mesh.edge_length / fmax(sample.edge_length, 1e-30);
    Vec3 turn = find_turn(&mesh, &sample, scale);
    double left = misfit(&mesh, &sample, scale, turn);
    double shift = vec3_distance(mesh.centre, sample.centre);
    ShortString faults = {""};
    bool copied = is_copy(&mesh, &sample, scale);
    if (ratio(scale, 1) > (copied ? 1 + COPY_MISMATCH : SCALE_MISMATCH))
        STRING_APPEND(faults, "; its scale is %.3g times the mesh's", 1 / scale);
    if (misfit(&mesh, &sample, scale, (Vec3){0}) >
        (copied ? COPY_MISMATCH * mesh.radius : left + TURN_MISMATCH * mesh.radius))
        STRING_APPEND(faults,
                      "; its axes are turned or mirrored from the mesh's, as when one has z up");
    if (shift > (copied ? COPY_MISMATCH * mesh.radius
                        : clamp(2 * left, PLACE_MISMATCH * mesh.radius, mesh.radius)))
        STRING_APPEND(faults, "; its place is %.3g m from the mesh's", shift);
    if (never_moves(cache))
        STRING_APPEND(faults, "; it never moves, as when the motion is the object's own");
    if (!*faults.text)
        return;
    report_warning(report, "%s does not fit its mesh%s", name, faults.text);
    report_detail(
        report,
        "The cloth meets the cache. Export both in world space, with the same axes and units.");
}
