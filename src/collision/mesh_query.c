#include "collision/mesh_query.h"

#include "collision/distance.h"

enum { RAYS = 13, ENCLOSING_RAYS = 10 };

static const float BOX_SLACK = 1.001F; // more than single precision can hide

static float larger(float a, float b) { return a > b ? a : b; }
static float smaller(float a, float b) { return a < b ? a : b; }

static Triangle triangle_in(const BvhLeaf *leaf, int column) {
    return (Triangle){
        {leaf->corners[0][column], leaf->corners[1][column], leaf->corners[2][column]}};
}

typedef struct {
    const PosedMesh *mesh;
    Vec3 point;
    float low[3], high[3]; // floats on either side of the point
    MeshPoint *closest;    // with a squared distance, until the search ends
    float bound;           // boxes at a greater squared distance cannot hold a closer point
} ClosestSearch;

static float gap_along(const ClosestSearch *search, int axis, float low, float high) {
    return larger(larger(low - search->high[axis], search->low[axis] - high), 0);
}

static float squared_distance_to(const ClosestSearch *search, const Aabb *box) {
    float squared = 0;
    for (int k = 0; k < 3; k++)
        squared += gap_along(search, k, box->low[k], box->high[k]) *
                   gap_along(search, k, box->low[k], box->high[k]);
    return squared;
}

static void try_triangle(ClosestSearch *search, const BvhLeaf *leaf, int column) {
    Vec3 corners[3];
    pose_corners(&search->mesh->vertices, triangle_in(leaf, column), corners);
    Vec3 barycentric = closest_point_on_triangle(corners, search->point);
    Vec3 place = triangle_point(corners, barycentric);
    double squared = vec3_dot(vec3_sub(place, search->point), vec3_sub(place, search->point));
    MeshPoint *closest = search->closest;
    if (squared < closest->distance ||
        (squared == closest->distance && leaf->sources[column] < closest->triangle)) {
        *closest = (MeshPoint){leaf->sources[column], triangle_in(leaf, column), barycentric, place,
                               squared};
        search->bound = BOX_SLACK * (float)squared;
    }
}

// The triangle with the nearest box goes first, as it rules out most of the others.
static void search_leaf(ClosestSearch *search, const BvhLeaf *leaf) {
    float squared[MAX_LANES] = {0};
    for (int k = 0; k < 3; k++) {
        for (int column = 0; column < MAX_LANES; column++) {
            float gap = gap_along(search, k, leaf->low[k][column], leaf->high[k][column]);
            squared[column] += gap * gap;
        }
    }
    int nearest = 0;
    for (int column = 1; column < leaf->count; column++)
        nearest = squared[column] < squared[nearest] ? column : nearest;
    if (!(squared[nearest] <= search->bound))
        return;
    try_triangle(search, leaf, nearest);
    for (int column = 0; column < leaf->count; column++) {
        if (column != nearest && squared[column] <= search->bound)
            try_triangle(search, leaf, column);
    }
}

static void search_node(ClosestSearch *search, BvhNode node) {
    if (node.count == 1) {
        search_leaf(search, node.leaves);
        return;
    }
    const float squared[] = {squared_distance_to(search, bvh_child(node, 0).box),
                             squared_distance_to(search, bvh_child(node, 1).box)};
    int nearer = squared[1] < squared[0];
    if (squared[nearer] <= search->bound)
        search_node(search, bvh_child(node, nearer));
    if (squared[!nearer] <= search->bound)
        search_node(search, bvh_child(node, !nearer));
}

bool mesh_closest_point(const PosedMesh *mesh, Vec3 point, double reach, MeshPoint *closest) {
    *closest = (MeshPoint){.triangle = -1, .distance = reach * reach};
    ClosestSearch search = {mesh, point, .closest = closest,
                            .bound = BOX_SLACK * (float)(reach * reach)};
    const double coordinates[] = {point.x, point.y, point.z};
    for (int k = 0; k < 3; k++) {
        search.low[k] = (float)(coordinates[k] - 2e-7 * fabs(coordinates[k]));
        search.high[k] = (float)(coordinates[k] + 2e-7 * fabs(coordinates[k]));
    }
    search_node(&search, bvh_root(mesh->bvh));
    closest->distance = sqrt(closest->distance);
    return closest->triangle >= 0;
}

typedef struct {
    Vec3 start, direction;
    double origin[3], inverse[3]; // the same by axis, with 1/direction
} Ray;

// The slab test (Kay and Kajiya 1986). A box's sides along each axis are `stride` floats apart.
static bool ray_meets_box(const Ray *ray, const float *low, const float *high, int stride) {
    float enters = 0;
    float leaves = INFINITY;
    for (int k = 0; k < 3; k++) {
        float a = (float)((low[k * stride] - ray->origin[k]) * ray->inverse[k]);
        float b = (float)((high[k * stride] - ray->origin[k]) * ray->inverse[k]);
        enters = larger(enters, smaller(a, b));
        leaves = smaller(leaves, larger(a, b));
    }
    return enters <= BOX_SLACK * leaves;
}

static bool ray_meets_triangle(const Ray *ray, const PosedMesh *mesh, Triangle triangle) {
    Vec3 to[3];
    pose_corners(&mesh->vertices, triangle, to);
    for (int k = 0; k < 3; k++)
        to[k] = vec3_sub(to[k], ray->start);
    double volume = vec3_dot(vec3_cross(to[0], to[1]), to[2]);
    bool meets = true;
    for (int k = 0; k < 3; k++)
        meets &= vec3_dot(vec3_cross(to[k], to[(k + 1) % 3]), ray->direction) * volume > 0;
    return meets;
}

static int count_crossings(const Ray *ray, const PosedMesh *mesh, BvhNode node) {
    if (!ray_meets_box(ray, node.box->low, node.box->high, 1))
        return 0;
    if (node.count > 1)
        return count_crossings(ray, mesh, bvh_child(node, 0)) +
               count_crossings(ray, mesh, bvh_child(node, 1));
    const BvhLeaf *leaf = node.leaves;
    int count = 0;
    for (int column = 0; column < leaf->count; column++)
        count += ray_meets_box(ray, (const float *)leaf->low + column,
                               (const float *)leaf->high + column, MAX_LANES) &&
                 ray_meets_triangle(ray, mesh, triangle_in(leaf, column));
    return count;
}

// The rays are spread evenly on a spiral, and run along no axis or diagonal.
bool mesh_encloses(const PosedMesh *mesh, Vec3 point) {
    int escaped = 0;
    Vec3 around = {0.8, 0, 0.6};
    for (int i = 0; i < RAYS && escaped <= RAYS - ENCLOSING_RAYS; i++) {
        Vec3 way = {around.x, (i - 0.47 * RAYS) / (0.3 * RAYS), around.z};
        Ray ray = {point, way, {point.x, point.y, point.z}, {1 / way.x, 1 / way.y, 1 / way.z}};
        escaped += count_crossings(&ray, mesh, bvh_root(mesh->bvh)) % 2 == 0;
        around = (Vec3){-0.7374 * around.x - 0.6755 * around.z, 0,
                        0.6755 * around.x - 0.7374 * around.z}; // the golden angle
    }
    return escaped <= RAYS - ENCLOSING_RAYS;
}
