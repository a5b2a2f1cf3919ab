#include "mesh/subdivision.h"

#include "mesh/topology.h"

#include <string.h>

enum { RULE_FIXED, RULE_VERTEX, RULE_EDGE, RULE_BORDER };
enum { HEM_VERTICES = 3, HEM_TRIANGLES = 4 };

static const double CORNER_COSINE = 0.7; // a border that turns by more than this has a corner
static const float CREASE = 0.35F, FOLD = 0.65F; // flatness
static const float HEM_WIDTH = 1.5F;             // thicknesses, that a hem lies on the cloth

typedef struct {
    Subdivision *result;
    const RenderMesh *coarse;
    Mesh welded; // the coarse triangles, between the first vertices at their places
    const int32_t *firsts, *twins;
    int32_t *side_points; // by side of that mesh
    Edge *border;         // by vertex: its neighbours along a border, or itself
    int32_t *middles;     // by side: its fine vertex
    const int32_t *same_sides;
    int32_t *hem_of; // by fine vertex, from 1
} Builder;

// The vertex past an end of a border's edge. At a corner there is none, and it is that end.
static int32_t beyond(const Builder *builder, int32_t from, int32_t end) {
    const int32_t *next = builder->border[end].end;
    int32_t other = next[next[0] == from];
    const Float3 *at = builder->welded.positions;
    return float3_dot(float3_unit(float3_sub(at[end], at[from])),
                      float3_unit(float3_sub(at[other], at[end]))) > CORNER_COSINE
               ? other
               : end;
}

static void set_stencil(const Builder *builder, int point, int rule, const int32_t stencil[4]) {
    builder->result->rules[point] = (uint8_t)rule;
    memcpy(builder->result->stencils[point], stencil, 4 * sizeof *stencil);
}

static void add_points(const Builder *builder, const bool *is_fixed) {
    const Mesh *mesh = &builder->welded;
    const int32_t *source = builder->coarse->source;
    Subdivision *result = builder->result;
    for (int i = 0; i < mesh->vertex_count; i++) {
        builder->border[i] = (Edge){{i, i}};
        set_stencil(builder, i, is_fixed[source ? source[i] : i] ? RULE_FIXED : RULE_VERTEX,
                    (int32_t[]){i, i, i, i});
    }
    for (int side = 0; side < 3 * mesh->triangle_count; side++) {
        for (int k = 0; k < 2 && builder->twins[side] < 0; k++) {
            builder->border[side_vertex(mesh, side, 1 + k)].end[k] = side_vertex(mesh, side, 2 - k);
            result->rules[side_vertex(mesh, side, 1 + k)] = RULE_FIXED;
        }
    }
    result->point_count = mesh->vertex_count;
    for (int side = 0; side < 3 * mesh->triangle_count; side++) {
        int twin = builder->twins[side];
        int32_t a = side_vertex(mesh, side, 1);
        int32_t b = side_vertex(mesh, side, 2);
        int point = builder->side_points[side] =
            twin >= 0 && twin < side ? builder->side_points[twin] : result->point_count++;
        if (twin < 0)
            set_stencil(builder, point, RULE_BORDER,
                        (int32_t[]){a, b, beyond(builder, b, a), beyond(builder, a, b)});
        else if (twin > side)
            set_stencil(builder, point, RULE_EDGE,
                        (int32_t[]){a, b, side_vertex(mesh, side, 0), side_vertex(mesh, twin, 0)});
    }
}

static int32_t add_vertex(const Builder *builder, FineVertex vertex) {
    Mesh *fine = &builder->result->fine.mesh;
    Float2 a = builder->coarse->mesh.uvs[vertex.parents[0]];
    Float2 b = builder->coarse->mesh.uvs[vertex.parents[1]];
    fine->uvs[fine->vertex_count] = (Float2){(a.u + b.u) / 2, (a.v + b.v) / 2};
    builder->result->vertices[fine->vertex_count] = vertex;
    return fine->vertex_count++;
}

static void add_triangle(const Builder *builder, int32_t a, int32_t b, int32_t c) {
    Mesh *fine = &builder->result->fine.mesh;
    fine->triangles[fine->triangle_count++] = (Triangle){{a, b, c}};
}

static HemVertex *hem_at(const Builder *builder, int32_t vertex) {
    Subdivision *result = builder->result;
    if (builder->hem_of[vertex] == 0) {
        result->hems[result->hem_count] =
            (HemVertex){vertex, result->fine.mesh.vertex_count, {vertex, vertex}};
        builder->hem_of[vertex] = ++result->hem_count;
        for (int k = 0; k < HEM_VERTICES; k++)
            add_vertex(builder, result->vertices[vertex]);
    }
    return &result->hems[builder->hem_of[vertex] - 1];
}

// A hem runs from the front, round the border, to the back.
static void add_hem(const Builder *builder, int32_t from, int32_t to) {
    HemVertex *a = hem_at(builder, from);
    HemVertex *b = hem_at(builder, to);
    a->neighbours[1] = to;
    b->neighbours[0] = from;
    for (int k = 0; k < HEM_VERTICES - 1; k++) {
        add_triangle(builder, a->first + k, a->first + k + 1, b->first + k + 1);
        add_triangle(builder, a->first + k, b->first + k + 1, b->first + k);
    }
}

// `shift` takes a coarse vertex of its submesh to the fine one.
static void split_triangle(const Builder *builder, int triangle, int shift) {
    const Mesh *coarse = &builder->coarse->mesh;
    const int32_t *middles = builder->middles + 3 * triangle;
    for (int side = 3 * triangle; side < 3 * triangle + 3; side++)
        builder->middles[side] =
            builder->same_sides[side] < side
                ? builder->middles[builder->same_sides[side]]
                : add_vertex(builder, (FineVertex){{side_vertex(coarse, side, 1),
                                                    side_vertex(coarse, side, 2)},
                                                   builder->side_points[side]});
    add_triangle(builder, middles[0], middles[1], middles[2]);
    for (int k = 0; k < 3; k++) {
        int side = 3 * triangle + k;
        add_triangle(builder, side_vertex(coarse, side, 0) + shift, middles[(k + 2) % 3],
                     middles[(k + 1) % 3]);
        if (builder->twins[side] < 0) {
            add_hem(builder, side_vertex(coarse, side, 1) + shift, middles[k]);
            add_hem(builder, middles[k], side_vertex(coarse, side, 2) + shift);
        }
    }
}

static void add_submeshes(const Builder *builder, Triangle *own_triangles) {
    RenderMesh *fine = &builder->result->fine;
    for (int i = 0, triangle = 0; i < builder->coarse->submesh_count; i++) {
        const Submesh *coarse = &builder->coarse->submeshes[i];
        int first = fine->mesh.vertex_count;
        int first_triangle = fine->mesh.triangle_count;
        for (int k = coarse->first_vertex; k < coarse->first_vertex + coarse->vertex_count; k++)
            add_vertex(builder, (FineVertex){{k, k}, builder->firsts[k]});
        for (int k = 0; k < coarse->triangle_count; k++)
            split_triangle(builder, triangle++, first - coarse->first_vertex);
        for (int k = 3 * first_triangle; k < 3 * fine->mesh.triangle_count; k++)
            own_triangles[k / 3].corner[k % 3] = side_vertex(&fine->mesh, k, 0) - first;
        fine->submeshes[fine->submesh_count++] =
            (Submesh){coarse->material, first, fine->mesh.vertex_count - first,
                      fine->mesh.triangle_count - first_triangle, own_triangles + first_triangle};
    }
}

// Returns the count of sides on a border.
static int find_topology(Builder *builder, Arena *scratch) {
    const Mesh *coarse = &builder->coarse->mesh;
    int sides = 3 * coarse->triangle_count;
    int32_t *places = ARENA_NEW(scratch, int32_t, coarse->vertex_count);
    Edge *ends = ARENA_NEW(scratch, Edge, sides);
    builder->welded = *coarse;
    builder->welded.triangles = ARENA_NEW(scratch, Triangle, coarse->triangle_count);
    for (int i = 0; places && i < coarse->vertex_count; i++)
        places[i] = builder->coarse->source ? builder->coarse->source[i] : i;
    if (scratch->failed || !(builder->firsts = topology_first_equal(places, coarse->vertex_count,
                                                                    sizeof *places, scratch)))
        return 0;
    for (int side = 0; side < sides; side++) {
        int32_t a = side_vertex(coarse, side, 1);
        int32_t b = side_vertex(coarse, side, 2);
        ends[side] = (Edge){{min_int(a, b), max_int(a, b)}};
        builder->welded.triangles[side / 3].corner[side % 3] =
            builder->firsts[side_vertex(coarse, side, 0)];
    }
    builder->same_sides = topology_first_equal(ends, sides, sizeof *ends, scratch);
    builder->twins = topology_twin_edges(&builder->welded, scratch);
    int borders = 0;
    for (int side = 0; builder->twins && side < sides; side++)
        borders += builder->twins[side] < 0;
    return borders;
}

Subdivision subdivision_make(const RenderMesh *coarse, const bool *is_fixed, bool tangents,
                             Arena *arena) {
    Arena scratch = {0};
    Subdivision result = {0};
    Builder builder = {&result, .coarse = coarse};
    int borders = find_topology(&builder, &scratch);
    int sides = 3 * coarse->mesh.triangle_count;
    int points = coarse->mesh.vertex_count + sides; // at most, as are the next two
    int vertices = points + 3 * HEM_VERTICES * borders;
    int triangles = 4 * coarse->mesh.triangle_count + 2 * HEM_TRIANGLES * borders;
    result = (Subdivision){{{.uvs = ARENA_NEW(arena, Float2, vertices),
                             .triangles = ARENA_NEW(arena, Triangle, triangles)},
                            .submeshes = ARENA_NEW(arena, Submesh, coarse->submesh_count)},
                           ARENA_NEW(arena, FineVertex, vertices),
                           ARENA_NEW(arena, HemVertex, 3 * borders),
                           .stencils = arena_alloc(arena, (size_t)points, sizeof *result.stencils),
                           .rules = ARENA_NEW(arena, uint8_t, points),
                           .flat = ARENA_NEW(arena, Float3, points),
                           .offsets = ARENA_NEW(arena, Float3, points),
                           .flatness = ARENA_NEW(arena, float, coarse->mesh.vertex_count)};
    Triangle *own_triangles = ARENA_NEW(arena, Triangle, triangles);
    builder.side_points = ARENA_NEW(&scratch, int32_t, sides);
    builder.middles = ARENA_NEW(&scratch, int32_t, sides);
    builder.border = ARENA_NEW(&scratch, Edge, coarse->mesh.vertex_count);
    builder.hem_of = ARENA_NEW(&scratch, int32_t, vertices);
    arena->failed |= scratch.failed || !builder.twins || !builder.same_sides;
    if (!arena->failed) {
        add_points(&builder, is_fixed);
        add_submeshes(&builder, own_triangles);
        result.fine.mesh.positions = ARENA_NEW(arena, Float3, result.fine.mesh.vertex_count);
        mesh_add_directions(&result.fine.mesh, tangents, arena);
    }
    arena_free(&scratch);
    return result;
}

static Float3 mean_of(const Float3 *values, const int32_t *two) {
    return float3_scale(float3_add(values[two[0]], values[two[1]]), 0.5F);
}

// Sums each vertex's neighbours in `sums`, less itself, and counts them in the x of `counts`.
static void sum_neighbours(const Subdivision *subdivision, int vertices, const Float3 *values,
                           Float3 *sums, Float3 *counts) {
    memset(sums, 0, (size_t)vertices * sizeof *sums);
    memset(counts, 0, (size_t)vertices * sizeof *counts);
    for (int point = vertices; point < subdivision->point_count; point++) {
        const int32_t *ends = subdivision->stencils[point];
        for (int k = 0; k < 2; k++) {
            sums[ends[k]] =
                float3_add(sums[ends[k]], float3_sub(values[ends[1 - k]], values[ends[k]]));
            counts[ends[k]].x++;
        }
    }
}

// Sets `flat` and `offsets` from any values by coarse vertex.
static void apply_rules(const Subdivision *subdivision, int vertices, const Float3 *values) {
    Float3 *offsets = subdivision->offsets;
    sum_neighbours(subdivision, vertices, values, offsets, subdivision->flat);
    for (int point = 0; point < subdivision->point_count; point++) {
        const int32_t *stencil = subdivision->stencils[point];
        Float3 flat = mean_of(values, stencil);
        Float3 across = float3_sub(mean_of(values, stencil + 2), flat);
        int rule = subdivision->rules[point];
        offsets[point] =
            rule == RULE_VERTEX
                ? float3_scale(offsets[point], 0.375F / fmaxf(subdivision->flat[point].x, 1))
            : rule == RULE_EDGE ? float3_scale(across, 0.25F)
            : rule == RULE_BORDER && stencil[2] != stencil[0] && stencil[3] != stencil[1]
                ? float3_scale(across, -0.125F)
                : (Float3){0};
        subdivision->flat[point] = flat;
    }
}

// The normals are subdivided as the positions are, which hides the coarse triangles better than
// those of the fine ones would.
// Smoothing would push the two sides of a sharp crease through each other, so it fades out there.
static void spare_creases(const Subdivision *subdivision, const Mesh *coarse) {
    float *flatness = subdivision->flatness;
    for (int i = 0; i < coarse->vertex_count; i++)
        flatness[i] = 1;
    for (int i = 0; i < coarse->triangle_count; i++) {
        Float3 normal = float3_unit(float3_from(mesh_area_vector(coarse, i)));
        for (const int32_t *at = coarse->triangles[i].corner; at < coarse->triangles[i].corner + 3;
             at++)
            flatness[*at] = fminf(flatness[*at], float3_dot(normal, coarse->normals[*at]));
    }
    for (int point = 0; point < subdivision->point_count; point++) {
        const int32_t *ends = subdivision->stencils[point];
        float least = fminf(flatness[ends[0]], flatness[ends[1]]);
        subdivision->offsets[point] = float3_scale(
            subdivision->offsets[point], (float)clamp((least - CREASE) / (FOLD - CREASE), 0, 1));
    }
}

void subdivision_smooth(Subdivision *subdivision, const Mesh *coarse) {
    Mesh *fine = &subdivision->fine.mesh;
    apply_rules(subdivision, coarse->vertex_count, coarse->normals);
    for (int i = 0; i < fine->vertex_count; i++) {
        const FineVertex *vertex = &subdivision->vertices[i];
        Float3 own = mean_of(coarse->normals, vertex->parents);
        bool is_alike = float3_dot(own, subdivision->flat[vertex->point]) > 0;
        fine->normals[i] =
            float3_unit(is_alike ? float3_add(own, subdivision->offsets[vertex->point]) : own);
        if (fine->tangents) {
            fine->tangents[i] = mean_of(coarse->tangents, vertex->parents);
            fine->bitangents[i] = mean_of(coarse->bitangents, vertex->parents);
        }
    }
    apply_rules(subdivision, coarse->vertex_count, coarse->positions);
    for (int point = 0; point < subdivision->point_count; point++) {
        Float3 normal = float3_unit(mean_of(coarse->normals, subdivision->stencils[point]));
        Float3 *offset = &subdivision->offsets[point];
        if (subdivision->rules[point] != RULE_BORDER)
            *offset = float3_scale(normal, float3_dot(*offset, normal));
    }
    spare_creases(subdivision, coarse);
}

void subdivision_place(const Subdivision *subdivision, float hem) {
    const Mesh *fine = &subdivision->fine.mesh;
    Float3 *at = fine->positions;
    for (int i = 0; i < fine->vertex_count; i++) {
        int point = subdivision->vertices[i].point;
        at[i] = float3_add(subdivision->flat[point], subdivision->offsets[point]);
    }
    for (const HemVertex *own = subdivision->hems; own < subdivision->hems + subdivision->hem_count;
         own++) {
        Float3 normal = fine->normals[own->vertex];
        Float3 outward = float3_unit(
            float3_cross(float3_sub(at[own->neighbours[1]], at[own->neighbours[0]]), normal));
        for (int k = 0; k < HEM_VERTICES; k++) {
            Float3 rise = float3_scale(normal, (float)(1 - k));
            fine->normals[own->first + k] = k == 1 ? outward : rise;
            at[own->first + k] = float3_add(
                at[own->vertex],
                float3_scale(float3_add(rise, float3_scale(outward, k == 1 ? 0.5F : -HEM_WIDTH)),
                             hem / 2));
        }
    }
}
