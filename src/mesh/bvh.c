#include "mesh/bvh.h"

#include <string.h>

enum { LEAF_TRIANGLES = 2, FREE_DEPTH = 32, MAX_DEPTH = 64, RAYS = 13, ENCLOSING_RAYS = 10 };

static Vec3 centre_of(const Bvh *bvh, int triangle) {
    Vec3 corners[3];
    bvh_corners(bvh, triangle, corners);
    return triangle_at(corners, (Vec3){1.0 / 3, 1.0 / 3, 1.0 / 3});
}

// Moves the triangles on one side of the middle of the longest axis to the front, and counts them.
static int partition(Bvh *bvh, int first, int count) {
    Bounds bounds = BOUNDS_EMPTY;
    for (int i = first; i < first + count; i++)
        bounds = bounds_with(bounds, centre_of(bvh, i));
    Vec3 size = bounds_size(bounds);
    Vec3 axis = size.x >= size.y && size.x >= size.z ? (Vec3){1, 0, 0}
                : size.y >= size.z                   ? (Vec3){0, 1, 0}
                                                     : (Vec3){0, 0, 1};
    int front = 0;
    for (int i = first; i < first + count; i++) {
        if (vec3_dot(vec3_sub(centre_of(bvh, i), bounds_centre(bounds)), axis) < 0) {
            Triangle moved = bvh->triangles[i];
            bvh->triangles[i] = bvh->triangles[first + front];
            bvh->triangles[first + front++] = moved;
        }
    }
    return front;
}

static void add_node(Bvh *bvh, int first, int count, int depth) {
    BvhNode *node = &bvh->nodes[bvh->node_count++];
    if (count <= LEAF_TRIANGLES) {
        *node = (BvhNode){.first = first, .count = count};
        return;
    }
    int front = depth < FREE_DEPTH ? partition(bvh, first, count) : 0;
    if (front == 0 || front == count)
        front = count / 2; // which bounds the depth
    add_node(bvh, first, front, depth + 1);
    node->first = bvh->node_count;
    add_node(bvh, first + front, count - front, depth + 1);
}

bool bvh_build(Bvh *bvh, const Mesh *mesh, Arena *arena) {
    *bvh = (Bvh){.nodes = ARENA_NEW(arena, BvhNode, 2 * mesh->triangle_count),
                 .triangles = ARENA_NEW(arena, Triangle, mesh->triangle_count),
                 .triangle_count = mesh->triangle_count,
                 .pose = {mesh->positions, mesh->positions, 0}};
    if (arena->failed)
        return false;
    memcpy(bvh->triangles, mesh->triangles, (size_t)mesh->triangle_count * sizeof(Triangle));
    add_node(bvh, 0, mesh->triangle_count, 0);
    bvh_refit(bvh, bvh->pose);
    return true;
}

void bvh_refit(Bvh *bvh, InterpolatedPose pose) {
    bvh->pose = pose;
    for (int i = bvh->node_count - 1; i >= 0; i--) {
        BvhNode *node = &bvh->nodes[i];
        Bounds bounds = BOUNDS_EMPTY;
        for (int k = 0; k < 3 * node->count; k++) {
            int vertex = bvh->triangles[node->first + k / 3].corner[k % 3];
            bounds = bounds_with(bounds_with(bounds, vec3_from(pose.from[vertex])),
                                 vec3_from(pose.to[vertex]));
        }
        for (int k = 0; k < 2 && node->count == 0; k++) {
            const BvhNode *child = k ? &bvh->nodes[node->first] : node + 1;
            bounds =
                bounds_with(bounds_with(bounds, vec3_from(child->low)), vec3_from(child->high));
        }
        node->low = float3_from(bounds.low);
        node->high = float3_from(bounds.high);
    }
}

// How far along from a to b the nearest place to a point is.
static double fraction_along(Vec3 a, Vec3 b, Vec3 point) {
    Vec3 span = vec3_sub(b, a);
    return clamp(vec3_dot(vec3_sub(point, a), span) / vec3_dot(span, span), 0, 1);
}

Vec3 triangle_nearest(const Vec3 corners[3], Vec3 point) {
    Vec3 side_1 = vec3_sub(corners[1], corners[0]);
    Vec3 side_2 = vec3_sub(corners[2], corners[0]);
    Vec3 offset = vec3_sub(point, corners[0]);
    Vec3 normal = vec3_cross(side_1, side_2);
    double scale = 1 / vec3_dot(normal, normal);
    double weights[3] = {0, vec3_dot(vec3_cross(offset, side_2), normal) * scale,
                         vec3_dot(vec3_cross(side_1, offset), normal) * scale};
    weights[0] = 1 - weights[1] - weights[2];
    double best[3] = {weights[0], weights[1], weights[2]};
    double min = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (weights[k] >= 0 && isfinite(scale)) // it is not beyond the side opposite this corner
            continue;
        int a = (k + 1) % 3;
        int b = (k + 2) % 3;
        double fraction = fraction_along(corners[a], corners[b], point);
        Vec3 apart = vec3_sub(vec3_mix(corners[a], corners[b], fraction), point);
        if (vec3_dot(apart, apart) < min) {
            min = vec3_dot(apart, apart);
            best[k] = 0;
            best[a] = 1 - fraction;
            best[b] = fraction;
        }
    }
    return (Vec3){best[0], best[1], best[2]};
}

static double squared_distance_to(const BvhNode *node, Vec3 point) {
    Vec3 apart =
        vec3_sub(vec3_min(vec3_max(point, vec3_from(node->low)), vec3_from(node->high)), point);
    return vec3_dot(apart, apart);
}

// `nearest` has a squared distance here. Ties go to the first triangle.
static void search_leaf(const Bvh *bvh, const BvhNode *leaf, Vec3 point, Nearest *nearest) {
    for (int i = leaf->first; i < leaf->first + leaf->count; i++) {
        Vec3 corners[3];
        bvh_corners(bvh, i, corners);
        Vec3 weights = triangle_nearest(corners, point);
        Vec3 place = triangle_at(corners, weights);
        double squared = vec3_dot(vec3_sub(place, point), vec3_sub(place, point));
        if (squared < nearest->distance || (squared == nearest->distance && i < nearest->triangle))
            *nearest = (Nearest){i, weights, place, squared};
    }
}

bool bvh_nearest(const Bvh *bvh, Vec3 point, double reach, Nearest *nearest) {
    *nearest = (Nearest){.triangle = -1, .distance = reach * reach};
    struct {
        int node;
        double squared;
    } stack[MAX_DEPTH], *top = stack;
    top->node = 0;
    top++->squared = squared_distance_to(bvh->nodes, point);
    while (top > stack) {
        top--;
        const BvhNode *node = &bvh->nodes[top->node];
        if (!(top->squared <= 1.0001 * nearest->distance)) // more than rounding can hide
            continue;
        if (node->count > 0) {
            search_leaf(bvh, node, point, nearest);
            continue;
        }
        const int children[2] = {top->node + 1, node->first};
        const double squared[2] = {squared_distance_to(node + 1, point),
                                   squared_distance_to(&bvh->nodes[node->first], point)};
        for (int k = 0; k < 2; k++, top++) {
            int which = k ^ (squared[0] < squared[1]); // the nearer one goes on top
            top->node = children[which];
            top->squared = squared[which];
        }
    }
    nearest->distance = sqrt(nearest->distance);
    return nearest->triangle >= 0;
}

static bool ray_meets_box(const BvhNode *node, Vec3 start, Vec3 direction) {
    Vec3 a = vec3_sub(vec3_from(node->low), start);
    Vec3 b = vec3_sub(vec3_from(node->high), start);
    a = (Vec3){a.x / direction.x, a.y / direction.y, a.z / direction.z};
    b = (Vec3){b.x / direction.x, b.y / direction.y, b.z / direction.z};
    Vec3 in = vec3_min(a, b);
    Vec3 out = vec3_max(a, b);
    return fmax(fmax(in.x, in.y), fmax(in.z, 0)) <= 1.0001 * fmin(fmin(out.x, out.y), out.z);
}

static bool ray_meets_triangle(const Bvh *bvh, int triangle, Vec3 start, Vec3 direction) {
    Vec3 to[3];
    bvh_corners(bvh, triangle, to);
    for (int k = 0; k < 3; k++)
        to[k] = vec3_sub(to[k], start);
    double volume = vec3_dot(vec3_cross(to[0], to[1]), to[2]);
    bool meets = true;
    for (int k = 0; k < 3; k++)
        meets &= vec3_dot(vec3_cross(to[k], to[(k + 1) % 3]), direction) * volume > 0;
    return meets;
}

static int count_crossings(const Bvh *bvh, const BvhNode *node, Vec3 start, Vec3 direction) {
    if (!ray_meets_box(node, start, direction))
        return 0;
    if (node->count == 0)
        return count_crossings(bvh, node + 1, start, direction) +
               count_crossings(bvh, &bvh->nodes[node->first], start, direction);
    int count = 0;
    for (int i = node->first; i < node->first + node->count; i++)
        count += ray_meets_triangle(bvh, i, start, direction);
    return count;
}

// Rays go out in directions that are spread evenly, and along no axis or diagonal.
bool bvh_encloses(const Bvh *bvh, Vec3 point) {
    int escaped = 0;
    Vec3 around = {0.8, 0, 0.6};
    for (int i = 0; i < RAYS && escaped <= RAYS - ENCLOSING_RAYS; i++) {
        Vec3 direction = {around.x, (i - 0.47 * RAYS) / (0.3 * RAYS), around.z};
        escaped += count_crossings(bvh, bvh->nodes, point, direction) % 2 == 0;
        around = (Vec3){-0.7374 * around.x - 0.6755 * around.z, 0,
                        0.6755 * around.x - 0.7374 * around.z}; // the golden angle
    }
    return escaped <= RAYS - ENCLOSING_RAYS;
}
