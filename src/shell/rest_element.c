#include "shell/rest_element.h"

#include "base/maths.h"
#include "mesh/topology.h"

static const double THINNEST = 1e-4;  // a triangle's height over its longest side
static const double SMALLEST = 1e-14; // m²
// Where the sine between the normal and the warp is less than this, the level warp serves.
static const double LEVEL_SINE = 0.25;

void rest_element_stencil(const ClothDef *def, int triangle, int32_t vertex[STENCIL]) {
    for (int k = 0; k < 3; k++) {
        int side = 3 * triangle + k;
        vertex[k] = side_vertex(&def->mesh, side, 0);
        vertex[3 + k] =
            side_vertex(&def->mesh, def->twin_edges[side] < 0 ? side : def->twin_edges[side], 0);
    }
}

static double usable_area(Vec3 a, Vec3 b, Vec3 c) {
    double area = vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) / 2;
    double longest = fmax(vec3_distance(a, b), fmax(vec3_distance(b, c), vec3_distance(c, a)));
    return area > fmax(THINNEST * longest * longest / 2, SMALLEST) ? area : 0;
}

// Mixed Voronoi areas (Meyer and others 2003), which give a grid's points equal masses however its
// cells are cut. An obtuse corner takes half.
static void divide_area(RestElement *element, const Vec3 *at) {
    double dots[3];
    for (int k = 0; k < 3; k++)
        dots[k] = vec3_dot(vec3_sub(at[(k + 1) % 3], at[k]), vec3_sub(at[(k + 2) % 3], at[k]));
    bool obtuse = fmin(dots[0], fmin(dots[1], dots[2])) < 0;
    for (int k = 0; k < 3; k++) {
        double a = dots[(k + 1) % 3];
        double b = dots[(k + 2) % 3];
        element->corner_areas[k] =
            obtuse ? element->area * (dots[k] < 0 ? 0.5 : 0.25)
                   : ((dots[k] + a) * b + (dots[k] + b) * a) / (16 * element->area);
    }
}

static void set_yarn_directions(RestElement *element, const Vec3 *at, const Fabric *fabric) {
    Vec3 twice_area = vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0]));
    Vec3 normal = vec3_unit(twice_area);
    Vec3 warp = vec3_reject(fabric->warp, normal);
    warp =
        vec3_unit(vec3_length(warp) > LEVEL_SINE ? warp : vec3_reject(fabric->level_warp, normal));
    for (int k = 0; k < 3; k++) {
        Vec3 gradient = vec3_scale(vec3_cross(normal, vec3_sub(at[(k + 2) % 3], at[(k + 1) % 3])),
                                   1 / vec3_length(twice_area));
        element->weft[k] = vec3_dot(gradient, vec3_cross(warp, normal));
        element->warp[k] = vec3_dot(gradient, warp);
    }
}

// Adds how the angle at an edge changes as the triangle on one side of it tilts.
static void add_angle_gradients(RestElement *element, const Vec3 *at, int edge, int tip,
                                double area) {
    int a = (edge + 1) % 3;
    int b = (edge + 2) % 3;
    Vec3 span = vec3_sub(at[b], at[a]);
    double fraction = vec3_dot(vec3_sub(at[tip], at[a]), span) / vec3_dot(span, span);
    double slope = vec3_length(span) / (2 * area);
    element->angle_gradients[edge][tip] += slope;
    element->angle_gradients[edge][a] -= (1 - fraction) * slope;
    element->angle_gradients[edge][b] -= fraction * slope;
}

// A free edge takes whatever angle costs least.
static void free_edge(double hinges[3][3], int edge) {
    double row[3] = {hinges[edge][0], hinges[edge][1], hinges[edge][2]};
    for (int i = 0; i < 9; i++) {
        bool own = i / 3 == edge || i % 3 == edge;
        if (own || row[edge] > 0)
            hinges[i / 3][i % 3] =
                own ? 0 : hinges[i / 3][i % 3] - row[i / 3] * row[i % 3] / row[edge];
    }
}

// The triangle-averaged shape operator (Grinspun and others 2006).
//
// The angle at each edge, over the distance across it, is a curvature at right angles to that edge.
// The three add up to the triangle's curvature tensor, whose squared size times bend/2 is the
// energy of each square metre. Unlike hinges that act alone, this is right whichever way the edges
// run.
static void set_bending_stiffness(RestElement *element, const Vec3 *at, const bool *clamped,
                                  double bend) {
    Vec3 along[3];
    double curvature[3]; // per radian
    for (int k = 0; k < 3; k++) {
        int a = (k + 1) % 3;
        int b = (k + 2) % 3;
        const int32_t *vertex = element->vertex;
        double adjacent = vertex[3 + k] == vertex[k] ? 0 : usable_area(at[a], at[b], at[3 + k]);
        bool rigid = clamped[vertex[a]] && clamped[vertex[b]] && clamped[vertex[3 + k]];
        element->adjacent_areas[k] = adjacent;
        along[k] = vec3_unit(vec3_sub(at[b], at[a]));
        curvature[k] = vec3_distance(at[a], at[b]) / (element->area + (rigid ? 0 : adjacent));
        if (adjacent > 0) {
            add_angle_gradients(element, at, k, k, element->area);
            add_angle_gradients(element, at, k, 3 + k, adjacent);
        }
    }
    for (int i = 0; i < 9; i++) {
        double cosine = vec3_dot(along[i / 3], along[i % 3]);
        element->hinges[i / 3][i % 3] =
            bend * element->area * curvature[i / 3] * curvature[i % 3] * cosine * cosine;
    }
    for (int k = 0; k < 3; k++) {
        if (element->adjacent_areas[k] == 0)
            free_edge(element->hinges, k);
    }
}

// A triangle with no height may be all that holds a seam shut. Given a little, it acts as a stitch.
static void give_height(Vec3 at[3]) {
    int tip = 0;
    for (int k = 1; k < 3; k++) {
        if (vec3_distance(at[(k + 1) % 3], at[(k + 2) % 3]) >
            vec3_distance(at[(tip + 1) % 3], at[(tip + 2) % 3]))
            tip = k;
    }
    Vec3 base = vec3_sub(at[(tip + 2) % 3], at[(tip + 1) % 3]);
    at[tip] = vec3_mul_add(at[tip], vec3_perpendicular(vec3_unit(base)),
                           3 * THINNEST * vec3_length(base));
}

// Gives a triangle the shorter edges that elastic asks for, in its own plane.
static void shrink(Vec3 at[3], const int32_t *vertex, const ClothDef *def) {
    double lengths[3]; // opposite each corner
    double scales[3];
    int tip = 0; // opposite the edge that shrinks most, which keeps its direction
    for (int k = 0; k < 3; k++) {
        scales[k] = cloth_rest_factor(def, vertex[(k + 1) % 3], vertex[(k + 2) % 3]);
        lengths[k] = scales[k] * vec3_distance(at[(k + 1) % 3], at[(k + 2) % 3]);
        tip = scales[k] < scales[tip] ? k : tip;
    }
    if (scales[tip] == 1)
        return;
    int a = (tip + 1) % 3;
    int b = (tip + 2) % 3;
    Vec3 along = vec3_unit(vec3_sub(at[b], at[a]));
    Vec3 up = vec3_reject(vec3_sub(at[tip], at[a]), along);
    double base = lengths[tip];
    double foot = (base * base + lengths[b] * lengths[b] - lengths[a] * lengths[a]) / (2 * base);
    // An obtuse triangle may be unable to close on its new edges.
    double least = scales[tip] * vec3_length(up) / 2;
    foot = clamp(foot, -lengths[b], lengths[b]);
    double height = sqrt(fmax(lengths[b] * lengths[b] - foot * foot, least * least));
    at[b] = vec3_mul_add(at[a], along, base);
    at[tip] = vec3_mul_add(vec3_mul_add(at[a], along, foot), vec3_unit(up), height);
}

// Where the neighbour beyond a side has its tip. Across a seam, it is unfolded into the plane of
// the triangle, whose corners are `at`.
static Vec3 tip_beyond(const ClothDef *def, int side, const Vec3 *at) {
    int twin = def->twin_edges[side] < 0 ? side : def->twin_edges[side];
    bool is_reversed = side_vertex(&def->mesh, twin, 1) != side_vertex(&def->mesh, side, 1);
    Vec3 tip = vec3_from(cloth_rest_corner(def, twin / 3, twin));
    Vec3 from = vec3_from(cloth_rest_corner(def, twin / 3, twin + 1 + is_reversed));
    Vec3 to = vec3_from(cloth_rest_corner(def, twin / 3, twin + 2 - is_reversed));
    Vec3 start = at[(side + 1) % 3];
    Vec3 end = at[(side + 2) % 3];
    if (vec3_distance(from, start) + vec3_distance(to, end) == 0)
        return tip;
    Vec3 along = vec3_unit(vec3_sub(to, from));
    double fraction = vec3_dot(vec3_sub(tip, from), along) / fmax(vec3_distance(from, to), 1e-30);
    Vec3 outward = vec3_reject(vec3_sub(start, at[side % 3]), vec3_unit(vec3_sub(end, start)));
    return vec3_mul_add(vec3_mix(start, end, fraction), vec3_unit(outward),
                        vec3_length(vec3_reject(vec3_sub(tip, from), along)));
}

// As mesh_bending.simd.c measures them.
static void set_angles(RestElement *element, const Vec3 *at) {
    Vec3 normal = vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0]));
    for (int k = 0; k < 3; k++) {
        Vec3 edge = vec3_sub(at[(k + 2) % 3], at[(k + 1) % 3]);
        Vec3 to_tip = vec3_sub(at[3 + k], at[(k + 1) % 3]);
        element->angles[k] =
            RADIANS_PER_DEGREE * maths_atan2(vec3_length(edge) * vec3_dot(normal, to_tip),
                                             vec3_dot(normal, vec3_cross(to_tip, edge)));
    }
}

RestElement rest_element_make(const ClothDef *def, const bool *clamped, int triangle) {
    RestElement element = {0};
    rest_element_stencil(def, triangle, element.vertex);
    Vec3 at[STENCIL];
    for (int k = 0; k < STENCIL; k++)
        at[k] = k < 3 ? vec3_from(cloth_rest_corner(def, triangle, k))
                      : tip_beyond(def, 3 * triangle + k - 3, at);
    if (def->rest_corners)
        set_angles(&element, at);
    bool flat = usable_area(at[0], at[1], at[2]) == 0;
    if (flat)
        give_height(at);
    element.area = usable_area(at[0], at[1], at[2]);
    if (element.area == 0)
        return element;
    divide_area(&element, at);
    Vec3 relaxed[3] = {at[0], at[1], at[2]};
    if (def->rest_factors)
        shrink(relaxed, element.vertex, def);
    set_yarn_directions(&element, relaxed, cloth_fabric_at(def, triangle));
    if (!flat &&
        !(clamped[element.vertex[0]] && clamped[element.vertex[1]] && clamped[element.vertex[2]]))
        set_bending_stiffness(&element, at, clamped, cloth_fabric_at(def, triangle)->bend);
    return element;
}
