// Sorts a shell's vertices and triangles into the bands that mesh_shell.h describes.
#include "base/buckets.h"
#include "mesh/topology.h"
#include "shell/mesh_shell.h"

#include <string.h>

enum { BAND_POINTS = 160 }; // at least; a band's triangles should fit in the first-level cache

// A breadth-first search.
typedef struct {
    const Mesh *mesh;
    Buckets corners; // by vertex
    bool *found;
    int32_t *queue;
    int count;
    int next_seed; // a corner
} Search;

static void visit(Search *search, int vertex) {
    if (!search->found[vertex])
        search->queue[search->count++] = vertex;
    search->found[vertex] = true;
}

// Queues the ring after this one, or else starts on another piece of the mesh.
static Range next_ring(Search *search, Range ring) {
    for (int i = ring.begin; i < ring.end; i++) {
        const int32_t *starts = &search->corners.starts[search->queue[i]];
        for (int k = starts[0]; k < starts[1]; k++) {
            visit(search, side_vertex(search->mesh, search->corners.items[k], 1));
            visit(search, side_vertex(search->mesh, search->corners.items[k], 2));
        }
    }
    while (search->count == ring.end && search->next_seed < 3 * search->mesh->triangle_count)
        visit(search, side_vertex(search->mesh, search->next_seed++, 0));
    return (Range){ring.end, search->count};
}

static void place_points(Cloth *cloth, Search *search) {
    const ClothDef *def = cloth->def;
    int32_t *bands = shell_of(cloth)->band_slots;
    int slot = 0;
    int rings = 0; // in the last band
    memset(cloth->slot_of, -1, (size_t)def->mesh.vertex_count * sizeof *cloth->slot_of);
    cloth->band_count = 1;
    for (Range ring = next_ring(search, (Range){0}); ring.end > ring.begin;
         ring = next_ring(search, ring), rings++) {
        if (rings >= 2 && slot - bands[cloth->band_count - 1] >= BAND_POINTS) {
            slot = bands[cloth->band_count++] = whole_vectors(slot);
            rings = 0;
        }
        for (int i = ring.begin; i < ring.end; i++)
            cloth->slot_of[search->queue[i]] = slot++;
    }
    cloth->slot_count = bands[cloth->band_count] = whole_vectors(slot);
    for (int i = 0; def->weld_map && i < def->mesh.vertex_count; i++) {
        if (def->weld_map[i] >= 0)
            cloth->slot_of[i] = cloth->slot_of[def->weld_map[i]];
    }
}

// `by_slot` has the elements under the last slot that each one reaches.
static BlockLayout place_elements(const Cloth *cloth, Buckets by_slot, Arena *arena) {
    int count = by_slot.starts[cloth->slot_count];
    BlockLayout layout = {ARENA_NEW(arena, int32_t, cloth->band_count + 1),
                          ARENA_NEW(arena, int32_t, count + MAX_LANES * cloth->band_count)};
    for (int band = 0; !arena->failed && band < cloth->band_count; band++) {
        Range slots = shell_band(shell_of(cloth), band);
        int first = by_slot.starts[slots.begin];
        int own = by_slot.starts[slots.end] - first;
        int32_t *columns = layout.elements + MAX_LANES * layout.band_blocks[band];
        layout.band_blocks[band + 1] = layout.band_blocks[band] + ceil_div(own, MAX_LANES);
        for (int i = 0; i < whole_vectors(own); i++)
            columns[i] = i < own ? by_slot.items[first + i] : -1;
    }
    return layout;
}

static int last_slot_of(const Cloth *cloth, const int32_t *vertices, int count) {
    int last = 0;
    for (int k = 0; k < count; k++)
        last = max_int(last, cloth->slot_of[vertices[k]]);
    return last;
}

// A greedy matching. Each triangle in turn takes the free neighbour whose tip comes first, so that
// few are left alone behind the sweep. Returns the count of pairs.
static int match_triangles(const Cloth *cloth, const int32_t *order, bool *taken,
                           int32_t *last_slots) {
    const ClothDef *def = cloth->def;
    int count = 0;
    for (int i = 0; i < def->mesh.triangle_count; i++) {
        int triangle = order[i];
        if (taken[triangle])
            continue;
        taken[triangle] = true;
        TrianglePair pair = {{3 * triangle, -1}};
        int first_tip = INT32_MAX;
        for (int side = 3 * triangle; side < 3 * triangle + 3; side++) {
            int twin = def->twin_edges[side];
            if (twin >= 0 && !taken[twin / 3] &&
                cloth->slot_of[side_vertex(&def->mesh, twin, 0)] < first_tip) {
                pair = (TrianglePair){{side, twin}};
                first_tip = cloth->slot_of[side_vertex(&def->mesh, twin, 0)];
            }
        }
        last_slots[count] = last_slot_of(cloth, def->mesh.triangles[triangle].corner, 3);
        if (pair.sides[1] >= 0) {
            taken[pair.sides[1] / 3] = true;
            last_slots[count] = max_int(last_slots[count], first_tip);
        }
        mesh_shell_of(cloth)->pairs[count++] = pair;
    }
    return count;
}

static bool place_triangles(Cloth *cloth, Arena *scratch, Arena *arena) {
    MeshShell *mesh = mesh_shell_of(cloth);
    int count = cloth->def->mesh.triangle_count;
    int32_t *last_slots = ARENA_NEW(scratch, int32_t, count);
    bool *taken = ARENA_NEW(scratch, bool, count);
    mesh->pairs = ARENA_NEW(arena, TrianglePair, count);
    for (int i = 0; last_slots && i < count; i++) {
        int32_t stencil[STENCIL];
        rest_element_stencil(cloth->def, i, stencil);
        last_slots[i] = last_slot_of(cloth, stencil, STENCIL);
    }
    Buckets triangles = buckets_make(last_slots, count, cloth->slot_count, scratch);
    if (scratch->failed || arena->failed)
        return false;
    int pair_count = match_triangles(cloth, triangles.items, taken, last_slots);
    Buckets pairs = buckets_make(last_slots, pair_count, cloth->slot_count, scratch);
    if (scratch->failed)
        return false;
    mesh->triangle_layout = place_elements(cloth, triangles, arena);
    mesh->pair_layout = place_elements(cloth, pairs, arena);
    return !arena->failed;
}

bool mesh_shell_lay_out(Cloth *cloth, Arena *arena) {
    const Mesh *mesh = &cloth->def->mesh;
    Arena scratch = {0};
    Search search = {.mesh = mesh,
                     .corners =
                         buckets_make((const int32_t *)mesh->triangles, 3 * mesh->triangle_count,
                                      mesh->vertex_count, &scratch),
                     .found = ARENA_NEW(&scratch, bool, mesh->vertex_count),
                     .queue = ARENA_NEW(&scratch, int32_t, mesh->vertex_count)};
    shell_of(cloth)->band_slots = ARENA_NEW(arena, int32_t, mesh->vertex_count / BAND_POINTS + 2);

    cloth->unit_mass = cloth->def->fabric.density;
    bool ok = !scratch.failed && !arena->failed;
    if (ok)
        place_points(cloth, &search);
    ok = ok && place_triangles(cloth, &scratch, arena);
    arena_free(&scratch);
    return ok;
}
