// Closest points on a mesh. A packet of points, one in each lane, goes through the BVH together
// (Wald and others 2001).
//
// Single precision only bounds each distance from both sides. The few triangles that those bounds
// leave are measured in double precision, so a point's result does not depend on its packet.
#include "collision/mesh_query.h"
#include "collision/distance.h"
#include "collision/distance_lanes.h"

enum { MAX_FINALISTS = 64 };

// Of the largest coordinate; more than single precision can hide.
static const double ROUNDING = 4e-6;

// A triangle that may be the closest for some lane.
typedef struct {
    const BvhLeaf *leaf;
    int column;
    Floats least; // m; a lower bound on its distance
} Finalist;

typedef struct {
    const PosedMesh *mesh;
    const ClosestQuery *queries;
    MeshPoint *closest; // with squared distances, until the search ends
    Floats3 points;
    Floats slack;   // m, for rounding
    Floats bound;   // m; nothing further off can be the closest
    unsigned lanes; // a bit for each query
    int finalist_count;
    Finalist *finalists;
} Search;

static void try_triangle(const PosedMesh *mesh, const Finalist *finalist, Vec3 point,
                         MeshPoint *closest) {
    Triangle triangle = leaf_triangle(finalist->leaf, finalist->column);
    int source = finalist->leaf->sources[finalist->column];
    Vec3 corners[3];
    pose_corners(&mesh->vertices, triangle, corners);
    Vec3 barycentric = closest_point_on_triangle(corners, point);
    Vec3 place = triangle_point(corners, barycentric);
    double squared = vec3_dot(vec3_sub(place, point), vec3_sub(place, point));
    if (squared < closest->distance || (squared == closest->distance && source < closest->triangle))
        *closest = (MeshPoint){source, triangle, barycentric, place, squared};
}

// The lanes in which a value is not over its bound.
LANES_INLINE unsigned within(const Search *search, Floats value, Floats bound) {
    return search->lanes & ~mask_bits(less(bound, value));
}

static void try_finalists(Search *search) {
    for (int i = 0; i < search->finalist_count; i++) {
        const Finalist *finalist = &search->finalists[i];
        for (unsigned left = within(search, finalist->least, search->bound); left;
             left &= left - 1) {
            int lane = __builtin_ctz(left);
            try_triangle(search->mesh, finalist, search->queries[lane].point,
                         &search->closest[lane]);
        }
    }
    search->finalist_count = 0;
}

static void bound_triangle(Search *search, const BvhLeaf *leaf, int column) {
    PairPoints pair = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        Vec3 corner = interpolated_point(&search->mesh->vertices, leaf->corners[k][column]);
        pair.at[k + 1] = sub3(splat3(float3_from(corner)), search->points);
    }
    ClosestPoints closest = closest_points_lanes(PAIR_VERTEX_TRIANGLE, &pair);
    search->bound = minimum(closest.distance + search->slack, search->bound);
    search->finalists[search->finalist_count++] = (Finalist){
        leaf, column,
        separation_along_axis(PAIR_VERTEX_TRIANGLE, &pair, closest.span) / closest.distance};
    if (search->finalist_count == MAX_FINALISTS)
        try_finalists(search);
}

// A box's sides along each axis are `stride` floats apart.
LANES_INLINE Floats squared_distance_to(Floats3 points, const float *low, const float *high,
                                        int stride) {
    Floats3 nearest =
        minimum3(maximum3(points, splat3((Float3){low[0], low[stride], low[2 * stride]})),
                 splat3((Float3){high[0], high[stride], high[2 * stride]}));
    return dot3(sub3(nearest, points), sub3(nearest, points));
}

LANES_INLINE unsigned in_reach(const Search *search, Floats squared_distance) {
    return within(search, squared_distance, search->bound * search->bound);
}

static void search_leaf(Search *search, const BvhLeaf *leaf) {
    Floats squared[MAX_LANES];
    unsigned columns = 0;
    for (int column = 0; column < leaf->count; column++) {
        squared[column] = squared_distance_to(search->points, (const float *)leaf->low + column,
                                              (const float *)leaf->high + column, MAX_LANES);
        columns |= (unsigned)(in_reach(search, squared[column]) != 0) << column;
    }
    for (; columns; columns &= columns - 1) {
        if (in_reach(search, squared[__builtin_ctz(columns)]))
            bound_triangle(search, leaf, __builtin_ctz(columns));
    }
}

// The child that is nearer to most of the packet goes first, as it may rule out the other.
static void search_node(Search *search, BvhNode node) {
    if (node.count == 1) {
        search_leaf(search, node.leaves);
        return;
    }
    Floats squared[2];
    for (int k = 0; k < 2; k++) {
        const Aabb *box = bvh_child(node, k).box;
        squared[k] = squared_distance_to(search->points, box->low, box->high, 1);
    }
    int nearer = 2 * count_bits(within(search, squared[0], squared[1])) < count_bits(search->lanes);
    if (in_reach(search, squared[nearer]))
        search_node(search, bvh_child(node, nearer));
    if (in_reach(search, squared[!nearer]))
        search_node(search, bvh_child(node, !nearer));
}

static double size_of(Vec3 a) { return fabs(a.x) + fabs(a.y) + fabs(a.z); }

static void search_packet(const PosedMesh *mesh, const ClosestQuery *queries, int count,
                          MeshPoint *closest) {
    Bounds bounds = bvh_bounds(mesh->bvh);
    double size = size_of(bounds.low) + size_of(bounds.high);
    float points[3][LANES] = {0};
    float slack[LANES] = {0};
    float reach[LANES] = {0};
    for (int i = 0; i < count; i++) {
        closest[i] = (MeshPoint){.triangle = -1, .distance = queries[i].reach * queries[i].reach};
        points[0][i] = (float)queries[i].point.x;
        points[1][i] = (float)queries[i].point.y;
        points[2][i] = (float)queries[i].point.z;
        slack[i] = (float)(ROUNDING * (size + size_of(queries[i].point)));
        reach[i] = (float)queries[i].reach;
    }
    Finalist finalists[MAX_FINALISTS];
    Search search = {mesh,
                     queries,
                     closest,
                     {load(points[0]), load(points[1]), load(points[2])},
                     load(slack),
                     load(reach) + load(slack),
                     first_lanes(count),
                     0,
                     finalists};
    search_node(&search, bvh_root(mesh->bvh));
    try_finalists(&search);
    for (int i = 0; i < count; i++)
        closest[i].distance = sqrt(closest[i].distance);
}

void KERNEL(mesh_closest_points)(const PosedMesh *mesh, const ClosestQuery *queries, int count,
                                 MeshPoint *closest) {
    for (int first = 0; first < count; first += LANES)
        search_packet(mesh, queries + first, min_int(count - first, LANES), closest + first);
}
