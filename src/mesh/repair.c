#include "mesh/repair.h"

#include "base/disjoint_sets.h"
#include "mesh/topology.h"
#include "mesh/triangulate.h"
#include "mesh/weld.h"

#include <string.h>

static const double FLAT_SINE = 1e-7; // a triangle with a smaller sine at a corner has no area

// Working state for repair_mesh.
typedef struct {
    RepairedMesh *repaired;
    // Each triangle's indices into the polygons' corners: first for `original`, and later for
    // `welded`.
    Triangle *cut;
    Arena scratch;
} Builder;

static Triangle sorted(Triangle triangle) {
    const int32_t *c = triangle.corner;
    int low = min_int(c[0], min_int(c[1], c[2]));
    int high = max_int(c[0], max_int(c[1], c[2]));
    return (Triangle){{low, c[0] + c[1] + c[2] - low - high, high}};
}

static Triangle mapped(Triangle triangle, const int32_t *map) {
    return (Triangle){{map[triangle.corner[0]], map[triangle.corner[1]], map[triangle.corner[2]]}};
}

static bool is_flat(const Mesh *mesh, Triangle triangle) {
    Vec3 start = vec3_from(mesh->positions[triangle.corner[0]]);
    Vec3 a = vec3_sub(vec3_from(mesh->positions[triangle.corner[1]]), start);
    Vec3 b = vec3_sub(vec3_from(mesh->positions[triangle.corner[2]]), start);
    return vec3_length(vec3_cross(a, b)) <= FLAT_SINE * vec3_length(a) * vec3_length(b);
}

// Stitches may run through vertices that no face has. Those stay unused.
static bool sew(Builder *builder, Arena *arena) {
    RepairedMesh *repaired = builder->repaired;
    const Polygons *polygons = &repaired->polygons;
    int32_t *weld_map = repaired->weld_map;
    int count = polygons->vertex_count;
    int32_t *sets = sets_new(count, &builder->scratch);
    int32_t *firsts = ARENA_NEW(&builder->scratch, int32_t, count); // by root, counted from 1
    repaired->unsewn_map = ARENA_NEW(arena, int32_t, count);
    repaired->unsewn = ARENA_NEW(arena, Triangle, repaired->original.triangle_count);
    if (!sets || builder->scratch.failed || arena->failed)
        return false;
    memcpy(repaired->unsewn_map, weld_map, (size_t)count * sizeof *weld_map);
    for (int i = 0; i < count; i++)
        sets_join(sets, i, weld_map[i] < 0 ? i : weld_map[i]);
    for (int i = 0; i < polygons->stitch_count; i++)
        sets_join(sets, polygons->stitches[i].ends[0], polygons->stitches[i].ends[1]);
    for (int i = 0; i < count; i++) {
        int32_t *first = &firsts[sets_find(sets, i)];
        *first = *first == 0 && weld_map[i] >= 0 ? i + 1 : *first;
        weld_map[i] = weld_map[i] < 0 ? -1 : *first - 1;
    }
    return true;
}

// Builds the welded triangles, without the collapsed and repeated ones. A flat triangle with three
// distinct corners stays, as it may be all that holds a seam shut. So do two that only
// stitches make the same, as in the corner of a bag.
static bool join(Builder *builder) {
    RepairedMesh *repaired = builder->repaired;
    Mesh *welded = &repaired->welded;
    int count = repaired->original.triangle_count;
    Triangle *keys = ARENA_NEW(&builder->scratch, Triangle, count);
    for (int i = 0; keys && i < count; i++) {
        for (int k = 0; k < 3; k++) {
            int vertex = repaired->polygons.corners[builder->cut[i].corner[k]].vertex;
            repaired->original.triangles[i].corner[k] = vertex;
            welded->triangles[i].corner[k] = repaired->weld_map[vertex];
        }
        keys[i] =
            sorted(repaired->unsewn ? mapped(repaired->original.triangles[i], repaired->unsewn_map)
                                    : welded->triangles[i]);
    }
    const int32_t *firsts =
        keys ? topology_first_equal(keys, count, sizeof *keys, &builder->scratch) : NULL;
    const int32_t *starts = repaired->polygons.starts;
    for (int i = 0, polygon = 0; firsts && i < count; i++) {
        while (builder->cut[i].corner[0] >= starts[polygon + 1])
            polygon++;
        Triangle key = sorted(welded->triangles[i]);
        bool collapsed = key.corner[0] == key.corner[1] || key.corner[1] == key.corner[2];
        repaired->repairs.flat += is_flat(welded, key);
        repaired->repairs.repeated += !collapsed && firsts[i] != i;
        if (!collapsed && firsts[i] == i) {
            repaired->polygon_of[welded->triangle_count] = polygon;
            builder->cut[welded->triangle_count] = builder->cut[i];
            welded->triangles[welded->triangle_count++] = welded->triangles[i];
        }
    }
    return firsts != NULL;
}

// A vertex whose faces have all collapsed is unused too.
static bool count_vertices(Builder *builder) {
    RepairedMesh *repaired = builder->repaired;
    bool *held = ARENA_NEW(&builder->scratch, bool, repaired->welded.vertex_count);
    for (int side = 0; held && side < 3 * repaired->welded.triangle_count; side++)
        held[side_vertex(&repaired->welded, side, 0)] = true;
    for (int i = 0; held && i < repaired->welded.vertex_count; i++) {
        if (repaired->weld_map[i] >= 0 && !held[repaired->weld_map[i]])
            repaired->weld_map[i] = -1;
        repaired->repairs.unused += repaired->weld_map[i] < 0;
        repaired->repairs.welded += repaired->weld_map[i] >= 0 && repaired->weld_map[i] != i;
    }
    return held != NULL;
}

static void flip(Triangle *triangle) {
    *triangle = (Triangle){{triangle->corner[0], triangle->corner[2], triangle->corner[1]}};
}

// Flood fill: lists the triangles that are connected to the first, and gives each a sense, which is
// 1 if it is wound as the first is and -1 if not. Returns how many there are.
static int flood_fill(const Mesh *mesh, const int32_t *twin_edges, int32_t *piece, int8_t *senses) {
    int count = 1;
    senses[piece[0]] = 1;
    for (int i = 0; i < count; i++) {
        for (int side = 3 * piece[i]; side < 3 * piece[i] + 3; side++) {
            int other = twin_edges[side];
            if (other < 0 || twin_edges[other] != side || senses[other / 3])
                continue;
            bool agree = side_vertex(mesh, side, 1) == side_vertex(mesh, other, 2);
            senses[other / 3] = (int8_t)(agree ? senses[piece[i]] : -senses[piece[i]]);
            piece[count++] = other / 3;
        }
    }
    return count;
}

// Makes the winding consistent. In each connected piece, the majority of the triangles decides.
static bool orient_consistently(Builder *builder) {
    Mesh *mesh = &builder->repaired->welded;
    const int32_t *twin_edges = topology_twin_edges(mesh, &builder->scratch);
    int32_t *piece = ARENA_NEW(&builder->scratch, int32_t, mesh->triangle_count);
    int8_t *senses = ARENA_NEW(&builder->scratch, int8_t, mesh->triangle_count);
    for (int first = 0; !builder->scratch.failed && first < mesh->triangle_count; first++) {
        piece[0] = first;
        int count = senses[first] ? 0 : flood_fill(mesh, twin_edges, piece, senses);
        builder->repaired->repairs.pieces += count > 0;
        int majority = 0;
        for (int i = 0; i < count; i++)
            majority += senses[piece[i]];
        for (int i = 0; i < count; i++) {
            if ((senses[piece[i]] < 0) == (majority >= 0)) {
                flip(&mesh->triangles[piece[i]]);
                flip(&builder->cut[piece[i]]);
                builder->repaired->repairs.flipped++;
            }
        }
    }
    return !builder->scratch.failed;
}

// The directions in which a projected image's u and v rise.
typedef struct {
    Vec3 right, down;
} Projection;

// Where the file has no UVs, an image is projected along the mesh's thinnest axis. Unless that is
// the vertical, the image stands upright, and is unmirrored from the front.
static Projection choose_projection(const Mesh *mesh, Vec3 up) {
    Vec3 size = bounds_size(mesh_bounds(mesh));
    Projection plain = size.z <= size.x && size.z <= size.y ? (Projection){{1, 0, 0}, {0, -1, 0}}
                       : size.y <= size.x                   ? (Projection){{1, 0, 0}, {0, 0, 1}}
                                                            : (Projection){{0, 0, 1}, {0, -1, 0}};
    Vec3 facing = vec3_cross(plain.down, plain.right);
    double rise_right = vec3_dot(plain.right, up);
    double rise_down = vec3_dot(plain.down, up);
    if (fabs(vec3_dot(facing, up)) >= fmax(fabs(rise_right), fabs(rise_down)))
        return plain;
    double front = 0;
    double area = 0;
    for (int i = 0; i < mesh->triangle_count; i++) {
        front += vec3_dot(mesh_area_vector(mesh, i), facing);
        area += vec3_length(mesh_area_vector(mesh, i));
    }
    Vec3 down = fabs(rise_right) > fabs(rise_down)
                    ? vec3_scale(plain.right, rise_right > 0 ? -1 : 1)
                    : vec3_scale(plain.down, rise_down > 0 ? -1 : 1);
    return (Projection){vec3_cross(vec3_scale(facing, front < -0.1 * area ? -1 : 1), down), down};
}

// Returns a position's fraction of the way across the bounds, along a direction that is one of the
// axes or its opposite.
static float projected(Bounds bounds, Vec3 direction, Float3 position) {
    double extent = vec3_dot(bounds_size(bounds), direction);
    double fraction = fabs(vec3_dot(vec3_sub(vec3_from(position), bounds.low), direction)) /
                      fmax(fabs(extent), 1e-30);
    return (float)(extent < 0 ? 1 - fraction : fraction);
}

static bool describe_sides(Builder *builder, Vec3 up) {
    RepairedMesh *repaired = builder->repaired;
    const Polygons *polygons = &repaired->polygons;
    Bounds bounds = mesh_bounds(&repaired->welded);
    Projection projection = choose_projection(&repaired->welded, up);
    bool *crowded = ARENA_NEW(&builder->scratch, bool, 3 * repaired->welded.triangle_count);
    for (int side = 0; crowded && side < 3 * repaired->welded.triangle_count; side++) {
        PolygonCorner corner = polygons->corners[builder->cut[side / 3].corner[side % 3]];
        repaired->uvs[side] =
            corner.uv < 0
                ? (Float2){projected(bounds, projection.right, polygons->positions[corner.vertex]),
                           projected(bounds, projection.down, polygons->positions[corner.vertex])}
                : (Float2){polygons->uvs[corner.uv].u, 1 - polygons->uvs[corner.uv].v};
        if (repaired->unsewn)
            repaired->unsewn[side / 3].corner[side % 3] = repaired->unsewn_map[corner.vertex];
        int other = repaired->twin_edges[side];
        if (other >= 0 && repaired->twin_edges[other] != side && !crowded[other]) {
            crowded[other] = true;
            repaired->repairs.non_manifold++;
        }
    }
    return crowded != NULL;
}

bool repair_mesh(RepairedMesh *repaired, const Polygons *polygons, bool joins_seams, Vec3 up,
                 Arena *arena) {
    Builder builder = {.repaired = repaired};
    int count = 0;
    builder.cut = triangulate(polygons, &builder.scratch, &count);
    Mesh shared = {.vertex_count = polygons->vertex_count, .positions = polygons->positions};
    *repaired = (RepairedMesh){.polygons = *polygons,
                               .up = up,
                               .original = shared,
                               .welded = shared,
                               .weld_map = ARENA_NEW(arena, int32_t, polygons->vertex_count),
                               .uvs = ARENA_NEW(arena, Float2, 3 * count),
                               .polygon_of = ARENA_NEW(arena, int32_t, count)};
    repaired->original.triangle_count = count;
    repaired->original.triangles = ARENA_NEW(arena, Triangle, count);
    repaired->welded.triangles = ARENA_NEW(arena, Triangle, count);
    bool ok = builder.cut && !arena->failed &&
              weld_vertices(polygons, joins_seams, repaired->weld_map) &&
              (!polygons->is_sewn || sew(&builder, arena)) && join(&builder) &&
              count_vertices(&builder) && orient_consistently(&builder) &&
              (repaired->twin_edges = topology_twin_edges(&repaired->welded, arena)) != NULL &&
              describe_sides(&builder, up);
    arena_free(&builder.scratch);
    arena->failed |= !ok;
    return ok;
}

static void renumber_corners(Mesh *mesh, const int32_t *numbers, int vertex_count) {
    mesh->vertex_count = vertex_count;
    for (int i = 0; i < 3 * mesh->triangle_count; i++)
        mesh->triangles[i / 3].corner[i % 3] = numbers[mesh->triangles[i / 3].corner[i % 3]];
}

static void renumber(RepairedMesh *repaired, const int32_t *numbers, int vertex_count) {
    Polygons *polygons = &repaired->polygons;
    polygons->vertex_count = vertex_count;
    polygons->stitch_count = repaired->repairs.welded = 0;
    for (int i = 0; i < polygons->starts[polygons->count]; i++)
        polygons->corners[i].vertex = numbers[polygons->corners[i].vertex];
    renumber_corners(&repaired->original, numbers, vertex_count);
    renumber_corners(&repaired->welded, numbers, vertex_count);
}

bool repair_merge_vertices(RepairedMesh *repaired) {
    Polygons *polygons = &repaired->polygons;
    Arena scratch = {0};
    int32_t *members = ARENA_NEW(&scratch, int32_t, polygons->vertex_count);
    int32_t *numbers = ARENA_NEW(&scratch, int32_t, polygons->vertex_count);
    bool ok = !scratch.failed;
    int count = 0;
    for (int i = 0; ok && i < polygons->vertex_count; i++) {
        int first = repaired->weld_map[i];
        int own = numbers[i] = first < 0 || first == i ? count++ : numbers[first];
        repaired->weld_map[own] = first < 0 ? -1 : own;
        Vec3 mean = vec3_from(polygons->positions[members[own] > 0 ? own : i]);
        polygons->positions[own] =
            float3_from(vec3_mix(mean, vec3_from(polygons->positions[i]), 1.0 / ++members[own]));
    }
    if (ok)
        renumber(repaired, numbers, count);
    arena_free(&scratch);
    return ok;
}
