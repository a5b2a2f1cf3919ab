#include "pattern/pattern_mesh.h"

#include "pattern/outline_mesh.h"

enum { MAX_PATTERN_POINTS = 500000, MAX_OUTLINE_POINTS = 20000 };

static const double MAX_TURN = 40;       // degrees of a curve for each of its pieces
static const double LONGEST_PIECE = 1.3; // edge lengths, on the longer side of a seam
static const double TINY_EDGE = 0.25;    // likewise
static const double GATHER_RATIO = 1.4;  // a seam with sides less alike than this is a gather

typedef struct {
    int32_t *starts; // by edge: its first point of the outline; and then the count of those
    OutlineMesh mesh;
    int first_vertex;
} MeshedPanel;

typedef struct {
    const Pattern *pattern;
    double edge_length;
    const char *name;
    Report *report;
    Arena scratch;
    MeshedPanel *panels;
} Mesher;

// Such an edge would force a sliver. If several are together they make a shape, which must stay.
static bool is_lone_and_tiny(const Mesher *mesher, EdgeName name) {
    const Panel *panel = &mesher->pattern->panels[name.panel];
    bool is_so = panel->edge_count > 3;
    for (int k = 0; k < 5 && is_so; k++) {
        int offset = k <= 2 ? k : 2 - k;
        const PanelEdge *edge =
            &panel->edges[(name.edge + offset + panel->edge_count) % panel->edge_count];
        is_so = (curve_length(&edge->curve) < TINY_EDGE * mesher->edge_length) == (offset == 0);
    }
    return is_so;
}

// Both sides of a seam get the same count. With none, an edge shrinks to a point.
static double count_pieces(const Mesher *mesher, EdgeName name) {
    const Pattern *pattern = mesher->pattern;
    int seam = pattern_edge(pattern, name)->seam;
    double lengths[2];
    double least = 1;
    bool vanishes = true;
    for (int k = 0; k < 2; k++) {
        EdgeName side = seam < 0 ? name : pattern->seams[seam].sides[k];
        const Curve *curve = &pattern_edge(pattern, side)->curve;
        vanishes &= is_lone_and_tiny(mesher, side);
        lengths[k] = curve_length(curve) / mesher->edge_length;
        least = fmax(least, fmax(ceil(lengths[k] / LONGEST_PIECE),
                                 ceil(curve_turning(curve) / MAX_TURN - 1e-6)));
        least = fmax(least, pattern->panels[side.panel].edge_count < 3 ? 2 : 1);
    }
    return vanishes ? 0 : fmax(least, round(sqrt(lengths[0] * lengths[1])));
}

static bool refuse_size(const Mesher *mesher, const char *what, int limit) {
    return report_error(mesher->report, STATUS_BAD_INPUT,
                        "%s would be past the limit of %d points %s; check its units_in_meter, or "
                        "raise edge_length",
                        mesher->name, limit, what);
}

// Nothing is meshed until the whole is known to be within the limits.
static bool divide_edges(Mesher *mesher) {
    double points = 0;
    for (int i = 0; i < mesher->pattern->panel_count; i++) {
        const Panel *panel = &mesher->pattern->panels[i];
        int32_t *starts = mesher->panels[i].starts =
            ARENA_NEW(&mesher->scratch, int32_t, panel->edge_count + 1);
        if (!starts)
            return report_no_memory(mesher->report);
        for (int edge = 0; edge < panel->edge_count; edge++) {
            double end = starts[edge] + count_pieces(mesher, (EdgeName){i, edge});
            if (!(end <= MAX_OUTLINE_POINTS))
                return refuse_size(mesher, "round a panel", MAX_OUTLINE_POINTS);
            starts[edge + 1] = (int32_t)end;
        }
        Vec3 size = vec3_scale(bounds_size(panel_bounds(panel)), 1 / mesher->edge_length);
        points += size.x * size.y + starts[panel->edge_count];
    }
    return points <= MAX_PATTERN_POINTS || refuse_size(mesher, "in all", MAX_PATTERN_POINTS);
}

static int edge_at(const MeshedPanel *panel, int point) {
    int edge = 0;
    while (panel->starts[edge + 1] <= point)
        edge++;
    return edge;
}

static bool mesh_panel(Mesher *mesher, const Panel *panel, MeshedPanel *meshed) {
    const int32_t *starts = meshed->starts;
    Vec3 *outline = ARENA_NEW(&mesher->scratch, Vec3, starts[panel->edge_count]);
    for (int i = 0; outline && i < panel->edge_count; i++) {
        if (starts[i + 1] > starts[i])
            curve_divide(&panel->edges[i].curve, starts[i + 1] - starts[i], outline + starts[i]);
    }
    if (outline)
        meshed->mesh = outline_mesh_make(outline, starts[panel->edge_count], mesher->edge_length,
                                         &mesher->scratch);
    if (mesher->scratch.failed)
        return report_no_memory(mesher->report);
    const int *crossing = meshed->mesh.crossing;
    return crossing[0] < 0 ||
           report_error(mesher->report, STATUS_BAD_INPUT,
                        "%s, panel \"%.80s\": edge %d crosses or touches edge %d; an outline may "
                        "not meet itself",
                        mesher->name, panel->name, edge_at(meshed, crossing[0]),
                        edge_at(meshed, crossing[1]));
}

static void add_panel(Polygons *polygons, const Panel *panel, const MeshedPanel *meshed) {
    for (int i = 0; i < meshed->mesh.point_count; i++) {
        int vertex = meshed->first_vertex + i;
        Vec3 flat = panel_laid_out(panel, meshed->mesh.points[i]);
        polygons->positions[vertex] =
            float3_from(transform_point(&panel->placement, meshed->mesh.points[i]));
        polygons->uvs[vertex] = (Float2){(float)flat.x, (float)flat.y};
        polygons->weld_groups[vertex] = vertex; // only stitches join panels
    }
    for (int i = 0; i < meshed->mesh.triangle_count; i++) {
        for (int k = 0; k < 3; k++) {
            int vertex = meshed->first_vertex +
                         meshed->mesh.triangles[i].corner[panel->is_turned ? 2 - k : k];
            polygons->corners[3 * polygons->count + k] = (PolygonCorner){vertex, vertex};
        }
        polygons->count++;
        polygons->starts[polygons->count] = 3 * polygons->count;
    }
}

static int pieces_of(const Mesher *mesher, EdgeName name) {
    const int32_t *starts = mesher->panels[name.panel].starts;
    return starts[name.edge + 1] - starts[name.edge];
}

static int32_t vertex_along(const Mesher *mesher, EdgeName name, int place) {
    const MeshedPanel *panel = &mesher->panels[name.panel];
    int count = panel->starts[mesher->pattern->panels[name.panel].edge_count];
    return panel->first_vertex + (panel->starts[name.edge] + place) % count;
}

static void add_stitches(Polygons *polygons, const Mesher *mesher, int index) {
    const Seam *seam = &mesher->pattern->seams[index];
    int pieces = pieces_of(mesher, seam->sides[0]);
    double ratio = curve_length(&pattern_edge(mesher->pattern, seam->sides[0])->curve) /
                   curve_length(&pattern_edge(mesher->pattern, seam->sides[1])->curve);
    for (int i = 0; i <= pieces; i++)
        polygons->stitches[polygons->stitch_count++] =
            (Stitch){{vertex_along(mesher, seam->sides[0], i),
                      vertex_along(mesher, seam->sides[1], seam->starts_meet ? i : pieces - i)},
                     index,
                     fmax(ratio, 1 / ratio) > GATHER_RATIO};
}

static bool assemble(Polygons *polygons, int *firsts, Mesher *mesher, Arena *arena) {
    const Pattern *pattern = mesher->pattern;
    int vertices = 0;
    int triangles = 0;
    int stitches = 0;
    for (int i = 0; i < pattern->panel_count; i++) {
        mesher->panels[i].first_vertex = vertices;
        vertices += mesher->panels[i].mesh.point_count;
        firsts[i] = triangles;
        firsts[i + 1] = triangles += mesher->panels[i].mesh.triangle_count;
    }
    for (int i = 0; i < pattern->seam_count; i++)
        stitches += pieces_of(mesher, pattern->seams[i].sides[0]) + 1;
    *polygons = (Polygons){.vertex_count = vertices,
                           .uv_count = vertices,
                           .positions = ARENA_NEW(arena, Float3, vertices),
                           .uvs = ARENA_NEW(arena, Float2, vertices),
                           .starts = ARENA_NEW(arena, int32_t, triangles + 1),
                           .corners = ARENA_NEW(arena, PolygonCorner, 3 * triangles),
                           .weld_groups = ARENA_NEW(arena, int32_t, vertices),
                           .stitches = ARENA_NEW(arena, Stitch, stitches)};
    if (arena->failed)
        return report_no_memory(mesher->report);
    for (int i = 0; i < pattern->panel_count; i++)
        add_panel(polygons, &pattern->panels[i], &mesher->panels[i]);
    for (int i = 0; i < pattern->seam_count; i++)
        add_stitches(polygons, mesher, i);
    return true;
}

bool pattern_mesh_make(Polygons *polygons, int *firsts, const Pattern *pattern, double edge_length,
                       const char *name, Arena *arena, Report *report) {
    Mesher mesher = {pattern, edge_length, name, .report = report};
    mesher.panels = ARENA_NEW(&mesher.scratch, MeshedPanel, pattern->panel_count);
    if (!mesher.panels)
        return report_no_memory(report);
    bool ok = divide_edges(&mesher);
    for (int i = 0; ok && i < pattern->panel_count; i++)
        ok = mesh_panel(&mesher, &pattern->panels[i], &mesher.panels[i]);
    ok = ok && assemble(polygons, firsts, &mesher, arena);
    arena_free(&mesher.scratch);
    return ok;
}
