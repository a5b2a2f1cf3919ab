#include "mesh/surface.h"

#include "mesh/topology.h"
#include "mesh/triangulate.h"
#include "mesh/weld.h"

static const double FLAT_SINE = 1e-7; // of a triangle's corner

// A surface in the making.
typedef struct {
    Surface *surface;
    Triangle *cut; // places in the polygons' corners: of `filed`, and then of `joined`
    Arena scratch;
} Builder;

static Triangle sorted(Triangle triangle) {
    const int32_t *c = triangle.corner;
    int low = min_int(c[0], min_int(c[1], c[2]));
    int high = max_int(c[0], max_int(c[1], c[2]));
    return (Triangle){{low, c[0] + c[1] + c[2] - low - high, high}};
}

static bool is_flat(const Mesh *mesh, Triangle triangle) {
    Vec3 start = vec3_from(mesh->positions[triangle.corner[0]]);
    Vec3 a = vec3_sub(vec3_from(mesh->positions[triangle.corner[1]]), start);
    Vec3 b = vec3_sub(vec3_from(mesh->positions[triangle.corner[2]]), start);
    return vec3_length(vec3_cross(a, b)) <= FLAT_SINE * vec3_length(a) * vec3_length(b);
}

// A flat triangle with three distinct corners stays, as it may be all that holds a seam shut.
static bool join(Builder *builder) {
    Surface *surface = builder->surface;
    Mesh *joined = &surface->joined;
    int count = surface->filed.triangle_count;
    Triangle *keys = ARENA_NEW(&builder->scratch, Triangle, count);
    for (int i = 0; keys && i < count; i++) {
        for (int k = 0; k < 3; k++) {
            int vertex = surface->polygons.corners[builder->cut[i].corner[k]].vertex;
            surface->filed.triangles[i].corner[k] = vertex;
            joined->triangles[i].corner[k] = surface->same_as[vertex];
        }
        keys[i] = sorted(joined->triangles[i]);
    }
    const int32_t *firsts =
        keys ? topology_first_equal(keys, count, sizeof *keys, &builder->scratch) : NULL;
    for (int i = 0; firsts && i < count; i++) {
        bool collapsed =
            keys[i].corner[0] == keys[i].corner[1] || keys[i].corner[1] == keys[i].corner[2];
        surface->repairs.flat += is_flat(joined, keys[i]);
        surface->repairs.repeated += !collapsed && firsts[i] != i;
        if (!collapsed && firsts[i] == i) {
            builder->cut[joined->triangle_count] = builder->cut[i];
            joined->triangles[joined->triangle_count++] = joined->triangles[i];
        }
    }
    return firsts != NULL;
}

// A vertex whose faces have all collapsed is unused too.
static bool count_vertices(Builder *builder) {
    Surface *surface = builder->surface;
    bool *held = ARENA_NEW(&builder->scratch, bool, surface->joined.vertex_count);
    for (int side = 0; held && side < 3 * surface->joined.triangle_count; side++)
        held[side_vertex(&surface->joined, side, 0)] = true;
    for (int i = 0; held && i < surface->joined.vertex_count; i++) {
        if (surface->same_as[i] >= 0 && !held[surface->same_as[i]])
            surface->same_as[i] = -1;
        surface->repairs.unused += surface->same_as[i] < 0;
        surface->repairs.welded += surface->same_as[i] >= 0 && surface->same_as[i] != i;
    }
    return held != NULL;
}

static void flip(Triangle *triangle) {
    *triangle = (Triangle){{triangle->corner[0], triangle->corner[2], triangle->corner[1]}};
}

// Lists the triangles that can be reached from the first, and gives each a sense: 1 if it is wound
// as the first is, and -1 if not. Returns how many there are.
static int flood(const Mesh *mesh, const int32_t *links, int32_t *piece, int8_t *senses) {
    int count = 1;
    senses[piece[0]] = 1;
    for (int i = 0; i < count; i++) {
        for (int side = 3 * piece[i]; side < 3 * piece[i] + 3; side++) {
            int other = links[side];
            if (other < 0 || links[other] != side || senses[other / 3])
                continue;
            bool agree = side_vertex(mesh, side, 1) == side_vertex(mesh, other, 2);
            senses[other / 3] = (int8_t)(agree ? senses[piece[i]] : -senses[piece[i]]);
            piece[count++] = other / 3;
        }
    }
    return count;
}

// In each piece, the majority decides.
static bool wind_alike(Builder *builder) {
    Mesh *mesh = &builder->surface->joined;
    const int32_t *links = topology_link_sides(mesh, &builder->scratch);
    int32_t *piece = ARENA_NEW(&builder->scratch, int32_t, mesh->triangle_count);
    int8_t *senses = ARENA_NEW(&builder->scratch, int8_t, mesh->triangle_count);
    for (int first = 0; !builder->scratch.failed && first < mesh->triangle_count; first++) {
        piece[0] = first;
        int count = senses[first] ? 0 : flood(mesh, links, piece, senses);
        builder->surface->repairs.pieces += count > 0;
        int lead = 0;
        for (int i = 0; i < count; i++)
            lead += senses[piece[i]];
        for (int i = 0; i < count; i++) {
            if ((senses[piece[i]] < 0) == (lead >= 0)) {
                flip(&mesh->triangles[piece[i]]);
                flip(&builder->cut[piece[i]]);
                builder->surface->repairs.flipped++;
            }
        }
    }
    return !builder->scratch.failed;
}

// Where the file has no UVs, an image is projected along the surface's thinnest axis.
static Float2 projected_uv(Bounds bounds, Float3 position) {
    Vec3 size = bounds_size(bounds);
    Vec3 at = vec3_sub(vec3_from(position), bounds.low);
    if (size.z <= size.x && size.z <= size.y)
        return (Float2){(float)(at.x / fmax(size.x, 1e-30)),
                        (float)(1 - at.y / fmax(size.y, 1e-30))};
    return size.y <= size.x ? (Float2){(float)(at.x / fmax(size.x, 1e-30)), (float)(at.z / size.z)}
                            : (Float2){(float)(at.z / size.z), (float)(1 - at.y / size.y)};
}

static bool describe_sides(Builder *builder) {
    Surface *surface = builder->surface;
    const Polygons *polygons = &surface->polygons;
    Bounds bounds = mesh_bounds(&surface->joined);
    bool *crowded = ARENA_NEW(&builder->scratch, bool, 3 * surface->joined.triangle_count);
    for (int side = 0; crowded && side < 3 * surface->joined.triangle_count; side++) {
        PolygonCorner corner = polygons->corners[builder->cut[side / 3].corner[side % 3]];
        surface->uvs[side] =
            corner.uv < 0 ? projected_uv(bounds, polygons->positions[corner.vertex])
                          : (Float2){polygons->uvs[corner.uv].u, 1 - polygons->uvs[corner.uv].v};
        int other = surface->links[side];
        if (other >= 0 && surface->links[other] != side && !crowded[other]) {
            crowded[other] = true;
            surface->repairs.non_manifold++;
        }
    }
    return crowded != NULL;
}

bool surface_build(Surface *surface, const Polygons *polygons, bool joins_seams, Arena *arena) {
    Builder builder = {.surface = surface};
    int count = 0;
    builder.cut = triangulate(polygons, &builder.scratch, &count);
    Mesh shared = {.vertex_count = polygons->vertex_count, .positions = polygons->positions};
    *surface = (Surface){.polygons = *polygons,
                         .filed = shared,
                         .joined = shared,
                         .same_as = ARENA_NEW(arena, int32_t, polygons->vertex_count),
                         .uvs = ARENA_NEW(arena, Float2, 3 * count)};
    surface->filed.triangle_count = count;
    surface->filed.triangles = ARENA_NEW(arena, Triangle, count);
    surface->joined.triangles = ARENA_NEW(arena, Triangle, count);
    bool ok = builder.cut && !arena->failed &&
              weld_vertices(polygons, joins_seams, surface->same_as) && join(&builder) &&
              count_vertices(&builder) && wind_alike(&builder) &&
              (surface->links = topology_link_sides(&surface->joined, arena)) != NULL &&
              describe_sides(&builder);
    arena_free(&builder.scratch);
    arena->failed |= !ok;
    return ok;
}
