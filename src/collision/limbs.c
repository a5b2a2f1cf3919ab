#include "collision/limbs.h"

#include "collision/mesh_query.h"

// A limb is a joint that, with its children, has at most this fraction of the skin's area. An arm
// has about a tenth, and a whole leg about twice that.
static const double LIMB_AREA = 0.14;

// Fractions of a limb's length, between which it begins to give way. Nearer its root, an overlap is
// a fold of the skin, which the cloth rides in.
static const double FAR_END[2] = {0.1, 0.4};

// A vertex begins to give way at this many times its clearance.
static const double ONSET = 2;

// A limb has sunk once it is inside by this fraction of the trunk's diagonal. A clip is searched
// for that at this interval, or a longer one.
static const double SUNKEN = 0.04;
static const double LOOK_SECONDS = 0.05;
enum { MOST_LOOKS = 1000 };

typedef struct {
    const Rig *rig;
    const Mesh *mesh;
    int32_t *roots;  // by node: the root of its limb, or -1
    double *lengths; // by root: m to its farthest vertex
    Affine *nodes;
} LimbFinder;

static int heaviest_node(const Rig *rig, int vertex) {
    return rig->bones[rig_heaviest(rig, vertex).bone].node;
}

static int root_of(const LimbFinder *finder, int vertex) {
    return finder->roots[heaviest_node(finder->rig, vertex)];
}

// `areas` is scratch, by node, and starts as zeros. A limb is measured against its own skeleton,
// whatever else the file holds.
static void find_roots(const LimbFinder *finder, double *areas) {
    const Rig *rig = finder->rig;
    for (int i = 0; i < finder->mesh->triangle_count; i++) {
        int node = heaviest_node(rig, finder->mesh->triangles[i].corner[0]);
        areas[node] +=
            rig->nodes[node].is_joint ? vec3_length(mesh_area_vector(finder->mesh, i)) : 0;
    }
    for (int i = rig->node_count - 1; i >= 0; i--) {
        int parent = rig->nodes[rig->order[i]].parent;
        if (parent >= 0)
            areas[parent] += areas[rig->order[i]];
    }
    for (int i = 0; i < rig->node_count; i++) {
        int node = rig->order[i];
        int parent = rig->nodes[node].parent;
        int top = node;
        for (int above = parent; above >= 0; above = rig->nodes[above].parent)
            top = rig->nodes[above].is_joint ? above : top;
        bool is_root = rig->nodes[node].is_joint && areas[node] <= LIMB_AREA * areas[top];
        finder->roots[node] = parent >= 0 && finder->roots[parent] >= 0 ? finder->roots[parent]
                              : is_root                                 ? node
                                                                        : -1;
    }
}

static double distance_from_root(const LimbFinder *finder, int vertex) {
    return vec3_distance(vec3_from(finder->mesh->positions[vertex]),
                         finder->nodes[root_of(finder, vertex)].origin);
}

static void find_trunk(Limbs *limbs, const LimbFinder *finder, Arena *arena) {
    Mesh *trunk = &limbs->trunk;
    *trunk = *finder->mesh;
    trunk->triangles = ARENA_NEW(arena, Triangle, trunk->triangle_count);
    trunk->triangle_count = 0;
    for (int i = 0; trunk->triangles && i < finder->mesh->triangle_count; i++) {
        Triangle triangle = finder->mesh->triangles[i];
        if (root_of(finder, triangle.corner[0]) < 0 &&
            finder->rig->nodes[heaviest_node(finder->rig, triangle.corner[0])].is_joint)
            trunk->triangles[trunk->triangle_count++] = triangle;
    }
    if (trunk->triangle_count > 0)
        bvh_build_for_mesh(&limbs->bvh, trunk, arena);
}

// Returns the point's height above the trunk, and the way out. Rays are slow, so they are asked
// only about a point that is behind the nearest triangle.
static double height_above(const PosedMesh *trunk, int winding, Vec3 point, MeshPoint nearest,
                           Vec3 *outwards) {
    Vec3 at[3];
    pose_corners(&trunk->vertices, nearest.corners, at);
    Vec3 normal = vec3_scale(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])), winding);
    Vec3 away = vec3_sub(point, nearest.point);
    double side = vec3_dot(away, normal) < 0 && mesh_encloses(trunk, point) ? -1 : 1;
    *outwards = vec3_unit(nearest.distance > 1e-7 ? vec3_scale(away, side) : normal);
    return side * nearest.distance;
}

// No vertex moves in the bind pose, so what is near the trunk there may stay as near.
static void list_vertices(Limbs *limbs, const LimbFinder *finder, double clearance) {
    const Mesh *mesh = finder->mesh;
    PosedMesh trunk = {&limbs->bvh, still_pose(mesh->positions)};
    for (int i = 0; i < mesh->vertex_count; i++) {
        int root = root_of(finder, i);
        if (root >= 0)
            finder->lengths[root] = fmax(finder->lengths[root], distance_from_root(finder, i));
    }
    for (int i = 0; i < mesh->vertex_count; i++) {
        int root = root_of(finder, i);
        if (root < 0 || distance_from_root(finder, i) <= FAR_END[0] * finder->lengths[root])
            continue;
        double along = distance_from_root(finder, i) / finder->lengths[root];
        Vec3 point = vec3_from(mesh->positions[i]);
        MeshPoint nearest;
        double height = mesh_closest_point(&trunk, point, INFINITY, &nearest)
                            ? height_above(&trunk, limbs->winding, point, nearest, &(Vec3){0})
                            : 0;
        if (height > 0)
            limbs->vertices[limbs->count++] =
                (LimbVertex){i, root, (float)fmin(clearance, height / ONSET),
                             (float)fmin((along - FAR_END[0]) / (FAR_END[1] - FAR_END[0]), 1)};
    }
}

Limbs limbs_find(const Rig *rig, const Mesh *mesh, int winding, double clearance, Arena *arena) {
    Arena scratch = {0};
    LimbFinder finder = {rig, mesh, ARENA_NEW(&scratch, int32_t, rig->node_count),
                         ARENA_NEW(&scratch, double, rig->node_count),
                         ARENA_NEW(&scratch, Affine, rig->node_count)};
    double *areas = ARENA_NEW(&scratch, double, rig->node_count);
    Limbs limbs = {.vertices = ARENA_NEW(arena, LimbVertex, mesh->vertex_count),
                   .winding = winding < 0 ? -1 : 1};
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        rig_pose_nodes(rig, rig->bind_values, &rig->placement, finder.nodes);
        find_roots(&finder, areas);
        find_trunk(&limbs, &finder, arena);
    }
    if (!arena->failed && limbs.trunk.triangle_count > 0)
        list_vertices(&limbs, &finder, clearance);
    arena_free(&scratch);
    return limbs;
}

typedef struct {
    const Limbs *limbs;
    Bvh bvh;
    Float4 *points;
    // These list the limbs' vertices that are near the trunk's box.
    const LimbVertex **near;
    ClosestQuery *queries;
    MeshPoint *nearest;
    double *depths; // m, by root: the most that the limb has been inside the trunk
} Flattener;

// Heights under the onset are squeezed smoothly into the range above the clearance. They keep their
// order, so the limb is never turned inside out.
static double lift_for(double height, double clearance) {
    double range = (ONSET - 1) * clearance;
    return height < ONSET * clearance
               ? clearance + range * range / (clearance + 2 * range - height) - height
               : 0;
}

static bool flatten(void *context, Float3 *positions) {
    const Flattener *flattener = context;
    const Limbs *limbs = flattener->limbs;
    for (int i = 0; i < limbs->trunk.vertex_count; i++)
        flattener->points[i] = float4_from(positions[i]);
    bvh_refit(&flattener->bvh, flattener->points, flattener->points, 0, isa_best());
    PosedMesh trunk = {&flattener->bvh, still_pose(positions)};
    Bounds bounds = bvh_bounds(&flattener->bvh);
    int count = 0;
    for (const LimbVertex *own = limbs->vertices; own < limbs->vertices + limbs->count; own++) {
        Vec3 point = vec3_from(positions[own->vertex]);
        flattener->near[count] = own;
        flattener->queries[count] = (ClosestQuery){point, INFINITY};
        count +=
            bounds_overlap(bounds, bounds_grown((Bounds){point, point}, ONSET * own->clearance));
    }
    ISA_PICK(mesh_closest_points, isa_best())
    (&trunk, flattener->queries, count, flattener->nearest);
    bool presses = false;
    for (int i = 0; i < count; i++) {
        const LimbVertex *own = flattener->near[i];
        Vec3 *point = &flattener->queries[i].point;
        Vec3 outwards;
        if (flattener->nearest[i].triangle < 0)
            continue;
        double height =
            height_above(&trunk, limbs->winding, *point, flattener->nearest[i], &outwards);
        *point = vec3_mul_add(*point, outwards, own->weight * lift_for(height, own->clearance));
        if (flattener->depths && own->weight == 1)
            flattener->depths[own->root] = fmax(flattener->depths[own->root], -height);
        presses |= own->weight == 1 && height < own->clearance;
    }
    for (int i = 0; i < count; i++)
        positions[flattener->near[i]->vertex] = float3_from(flattener->queries[i].point);
    return presses;
}

static Flattener *add_flattener(const Limbs *limbs, PoseBuffer *buffer, Arena *arena) {
    Flattener *flattener = buffer && limbs->count > 0 ? ARENA_NEW(arena, Flattener, 1) : NULL;
    if (!flattener)
        return NULL;
    *flattener = (Flattener){limbs, .points = ARENA_NEW(arena, Float4, limbs->trunk.vertex_count),
                             .near = ARENA_NEW(arena, const LimbVertex *, limbs->count),
                             .queries = ARENA_NEW(arena, ClosestQuery, limbs->count),
                             .nearest = ARENA_NEW(arena, MeshPoint, limbs->count)};
    bvh_copy(&flattener->bvh, &limbs->bvh, arena);
    pose_buffer_set_filter(buffer, flatten, flattener);
    return flattener;
}

void limbs_filter_samples(const Limbs *limbs, PoseBuffer *buffer, Arena *arena) {
    add_flattener(limbs, buffer, arena);
}

bool limbs_mark_sunken(const Limbs *limbs, const Deformation *deformation, bool *vertices,
                       Arena *scratch) {
    if (limbs->count == 0)
        return false;
    // The looks are the samples of a slower deformation, which the frame rate has no part in.
    Deformation looks = {.rig = deformation->rig, .clip = deformation->clip, .speed = 1};
    double seconds = looks.clip ? looks.clip->end : 0;
    looks.sample_seconds = fmax(LOOK_SECONDS, seconds / MOST_LOOKS);
    looks.last_sample = ceil(seconds / looks.sample_seconds);
    PoseBuffer *buffer = pose_buffer_new(&looks, scratch);
    Flattener *flattener = add_flattener(limbs, buffer, scratch);
    double *depths = ARENA_NEW(scratch, double, looks.rig->node_count);
    if (!flattener || scratch->failed)
        return false;
    flattener->depths = depths;
    for (int look = 0; look <= looks.last_sample; look++)
        deformation_at(&looks, buffer, look * looks.sample_seconds);
    double limit = SUNKEN * vec3_length(bounds_size(mesh_bounds(&limbs->trunk)));
    bool any = false;
    for (const LimbVertex *own = limbs->vertices; own < limbs->vertices + limbs->count; own++)
        any |= vertices[own->vertex] = own->weight == 1 && depths[own->root] > limit;
    return any;
}
