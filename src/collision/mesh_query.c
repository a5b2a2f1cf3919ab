#include "collision/mesh_query.h"

enum { RAYS = 13, ENCLOSING_RAYS = 10 };

static const float BOX_SLACK = 1.001F; // more than single precision can hide

static float larger(float a, float b) { return a > b ? a : b; }
static float smaller(float a, float b) { return a < b ? a : b; }

bool mesh_closest_point(const PosedMesh *mesh, Vec3 point, double reach, MeshPoint *closest) {
    mesh_closest_points_scalar(mesh, &(ClosestQuery){point, reach}, 1, closest);
    return closest->triangle >= 0;
}

typedef struct {
    Vec3 start, direction;
    double origin[3], inverse[3]; // the same by axis, with 1/direction
    float reach;                  // in lengths of the direction
    const Vec3 *skipped;          // as for mesh_first_hit
} Ray;

// The slab test (Kay and Kajiya 1986). A box's sides along each axis are `stride` floats apart.
static bool ray_meets_box(const Ray *ray, const float *low, const float *high, int stride) {
    float enters = 0;
    float leaves = ray->reach;
    for (int k = 0; k < 3; k++) {
        float a = (float)((low[k * stride] - ray->origin[k]) * ray->inverse[k]);
        float b = (float)((high[k * stride] - ray->origin[k]) * ray->inverse[k]);
        enters = larger(enters, smaller(a, b));
        leaves = smaller(leaves, larger(a, b));
    }
    return enters <= BOX_SLACK * leaves;
}

// Returns the lengths of its direction after which the ray meets a triangle; infinite if it misses.
static double ray_distance(const Ray *ray, const PosedMesh *mesh, Triangle triangle) {
    Vec3 to[3];
    pose_corners(&mesh->vertices, triangle, to);
    for (int k = 0; k < 6 && ray->skipped; k++) {
        Vec3 apart = vec3_sub(to[k / 2], ray->skipped[k % 2]);
        if (vec3_dot(apart, apart) == 0)
            return INFINITY;
    }
    for (int k = 0; k < 3; k++)
        to[k] = vec3_sub(to[k], ray->start);
    double volume = vec3_dot(vec3_cross(to[0], to[1]), to[2]);
    bool meets = true;
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        double part = vec3_dot(vec3_cross(to[k], to[(k + 1) % 3]), ray->direction);
        meets &= part * volume > 0;
        sum += part;
    }
    return meets ? volume / sum : INFINITY;
}

static Ray ray_from(Vec3 point, Vec3 way, float reach) {
    return (Ray){point, way, {point.x, point.y, point.z}, {1 / way.x, 1 / way.y, 1 / way.z},
                 reach, NULL};
}

// Returns how many triangles the ray meets within its reach, and lowers `nearest` to the first.
static int count_crossings(const Ray *ray, const PosedMesh *mesh, BvhNode node, double *nearest) {
    if (!ray_meets_box(ray, node.box->low, node.box->high, 1))
        return 0;
    if (node.count > 1)
        return count_crossings(ray, mesh, bvh_child(node, 0), nearest) +
               count_crossings(ray, mesh, bvh_child(node, 1), nearest);
    const BvhLeaf *leaf = node.leaves;
    int count = 0;
    for (int column = 0; column < leaf->count; column++) {
        if (!ray_meets_box(ray, (const float *)leaf->low + column,
                           (const float *)leaf->high + column, MAX_LANES))
            continue;
        double distance = ray_distance(ray, mesh, leaf_triangle(leaf, column));
        count += distance < ray->reach;
        *nearest = distance < *nearest ? distance : *nearest;
    }
    return count;
}

// The rays are spread evenly on a spiral, and run along no axis or diagonal.
bool mesh_encloses(const PosedMesh *mesh, Vec3 point) {
    int escaped = 0;
    Vec3 around = {0.8, 0, 0.6};
    for (int i = 0; i < RAYS && escaped <= RAYS - ENCLOSING_RAYS; i++) {
        Vec3 way = {around.x, (i - 0.47 * RAYS) / (0.3 * RAYS), around.z};
        Ray ray = ray_from(point, way, INFINITY);
        escaped += count_crossings(&ray, mesh, bvh_root(mesh->bvh), &(double){0}) % 2 == 0;
        around = (Vec3){-0.7374 * around.x - 0.6755 * around.z, 0,
                        0.6755 * around.x - 0.7374 * around.z}; // the golden angle
    }
    return escaped <= RAYS - ENCLOSING_RAYS;
}

// A line through an edge would meet neither triangle, so the line is nudged off a mesh's plane of
// symmetry.
double mesh_first_hit(const PosedMesh *mesh, Vec3 from, Vec3 to, const Vec3 *skipped) {
    Vec3 nudged = vec3_add(from, (Vec3){1.1e-7, 1.3e-7, 1.7e-7});
    Ray ray = ray_from(nudged, vec3_sub(to, nudged), 1);
    ray.skipped = skipped;
    double nearest = 1;
    count_crossings(&ray, mesh, bvh_root(mesh->bvh), &nearest);
    return nearest;
}
