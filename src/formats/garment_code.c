#include "formats/garment_code.h"

#include "base/short_string.h"
#include "formats/json.h"
#include "pattern/pattern_mesh.h"

#include <cJSON.h>
#include <strings.h>

static const double LARGEST_NUMBER = 1e9;
static const double SHORTEST_EDGE = 1e-6; // m; nearer points are one
static const double USUAL_UNITS = 100;    // in a metre

typedef struct {
    Pattern *pattern;
    double unit; // m
    bool has_absolute_curves, centres_panels;
    int edge_count;
    const char *name;
    ShortString place; // in the file, for messages
    Arena *arena;
    Report *report;
} Reader;

static bool refuse(const Reader *reader, const char *fault) {
    return report_error(reader->report, STATUS_BAD_INPUT, "%s%s: %s", reader->name,
                        reader->place.text, fault);
}

static bool refuse_count(const Reader *reader, int limit, const char *what) {
    return report_error(reader->report, STATUS_BAD_INPUT, "%s is past the limit of %d %s",
                        reader->name, limit, what);
}

static void name_edge(Reader *reader, const Panel *panel, int edge) {
    reader->place = (ShortString){""};
    STRING_APPEND(reader->place, ", panel \"%.80s\"", panel->name);
    if (edge >= 0)
        STRING_APPEND(reader->place, ", edge %d", edge);
}

// Python writes some flags as true or false, and others as 1 or 0.
static bool read_numbers(const Json *list, int count, Vec3 *numbers) {
    double values[3] = {0};
    const Json *item = cJSON_IsArray(list) && json_item_count(list) == count ? list->child : NULL;
    bool ok = item;
    for (int k = 0; item; item = item->next, k++) {
        values[k] = cJSON_IsBool(item) ? cJSON_IsTrue(item) : cJSON_GetNumberValue(item);
        ok &= fabs(values[k]) <= LARGEST_NUMBER;
    }
    *numbers = (Vec3){values[0], values[1], values[2]};
    return ok;
}

static bool is_index(double number, int count) {
    return number >= 0 && number < count && number == floor(number);
}

static bool read_controls(const Reader *reader, Curve *curve, const Json *first, int count) {
    Vec3 start = curve_start(curve);
    Vec3 along = vec3_sub(curve_end(curve), start);
    curve->points[count + 1] = curve_end(curve);
    curve->degree = count + 1;
    for (int k = 1; k <= count; k++, first = first->next) {
        Vec3 at;
        if (!read_numbers(first, 2, &at))
            return refuse(reader, "expected a control point such as [0.5, 0.2]");
        curve->points[k] = reader->has_absolute_curves
                               ? vec3_scale(at, reader->unit)
                               : vec3_mul_add(vec3_mul_add(start, along, at.x),
                                              (Vec3){-along.y, along.x, 0}, at.y);
    }
    return true;
}

static bool read_arc(const Reader *reader, Curve *curve, const Json *params) {
    Vec3 arc;
    if (!read_numbers(params, 3, &arc))
        return refuse(reader, "expected a circle's params: [radius, large_arc, right]");
    if (curve_make_arc(curve, arc.x * reader->unit, arc.y != 0, arc.z != 0))
        return true;
    ShortString fault = {""};
    STRING_APPEND(fault, "no arc of radius %g joins ends that are %g apart", arc.x,
                  curve_length(curve) / reader->unit);
    return refuse(reader, fault.text);
}

static bool read_curvature(const Reader *reader, Curve *curve, const Json *json) {
    if (!json || cJSON_IsNull(json))
        return true;
    if (cJSON_IsArray(json))
        return read_controls(reader, curve, json, 1);
    const char *type = json_member_string(json, "type");
    const Json *params = json_member(json, "params");
    if (strcasecmp(type, "circle") == 0)
        return read_arc(reader, curve, params);
    int count = strcasecmp(type, "quadratic") == 0 ? 1 : strcasecmp(type, "cubic") == 0 ? 2 : 0;
    if (count == 0)
        return refuse(reader, "expected a curvature whose type is quadratic, cubic or circle");
    if (!cJSON_IsArray(params) || json_item_count(params) != count)
        return refuse(reader, "a quadratic has one control point in its params, and a cubic two");
    return read_controls(reader, curve, params->child, count);
}

static bool read_edges(Reader *reader, Panel *panel, const Json *json, const Vec3 *vertices,
                       int vertex_count) {
    for (int i = 0; i < panel->edge_count; i++, json = json->next) {
        name_edge(reader, panel, i);
        Vec3 ends;
        if (!read_numbers(json_member(json, "endpoints"), 2, &ends) ||
            !is_index(ends.x, vertex_count) || !is_index(ends.y, vertex_count))
            return refuse(reader, "expected endpoints: two of the panel's vertices, from 0");
        PanelEdge *edge = &panel->edges[i];
        *edge = (PanelEdge){{1, .points = {vertices[(int)ends.x], vertices[(int)ends.y]}}, -1};
        if (curve_length(&edge->curve) < SHORTEST_EDGE)
            return refuse(reader, "its ends are at one place");
        if (!read_curvature(reader, &edge->curve, json_member(json, "curvature")))
            return false;
    }
    for (int i = 0; i < panel->edge_count; i++) {
        name_edge(reader, panel, i);
        if (vec3_distance(curve_end(&panel->edges[i].curve),
                          curve_start(&panel->edges[(i + 1) % panel->edge_count].curve)) >=
            SHORTEST_EDGE)
            return refuse(reader, "the outline is open: the next edge does not start at its end");
    }
    return true;
}

// A panel that is centred turns about its vertices' mean.
static bool read_placement(const Reader *reader, Panel *panel, const Json *json, Vec3 mean) {
    const Json *lists[] = {json_member(json, "rotation"), json_member(json, "translation")};
    Vec3 values[2] = {0};
    for (int k = 0; k < 2; k++) {
        if (lists[k] && !read_numbers(lists[k], 3, &values[k]))
            return refuse(reader, "expected three numbers in its rotation and its translation");
    }
    Transform *placement = &panel->placement;
    *placement = transform_from_euler(values[0], vec3_scale(values[1], reader->unit));
    if (reader->centres_panels)
        placement->origin =
            vec3_add(placement->origin, vec3_sub(mean, transform_vector(placement, mean)));
    return true;
}

static bool read_panel(Reader *reader, Panel *panel, const Json *json) {
    const Json *points = json_member(json, "vertices");
    const Json *edges = json_member(json, "edges");
    int count = json_item_count(points);
    *panel = (Panel){arena_format(reader->arena, "%s", json->string),
                     arena_format(reader->arena, "%s", json_member_string(json, "label")),
                     .edge_count = json_item_count(edges)};
    if ((reader->edge_count += max_int(count, panel->edge_count)) > MAX_PATTERN_EDGES)
        return refuse_count(reader, MAX_PATTERN_EDGES, "edges or vertices");
    panel->edges = ARENA_NEW(reader->arena, PanelEdge, panel->edge_count);
    Vec3 *vertices = ARENA_NEW(reader->arena, Vec3, count);
    if (reader->arena->failed)
        return report_no_memory(reader->report);
    name_edge(reader, panel, -1);
    if (!cJSON_IsArray(points) || !cJSON_IsArray(edges) || panel->edge_count < 2)
        return refuse(reader, "expected a list of vertices, and one of two or more edges");
    Vec3 mean = {0};
    const Json *point = points->child;
    for (int i = 0; i < count; i++, point = point->next) {
        if (!read_numbers(point, 2, &vertices[i])) {
            STRING_APPEND(reader->place, ", vertex %d", i);
            return refuse(reader, "expected two numbers, up to 1e9");
        }
        vertices[i] = vec3_scale(vertices[i], reader->unit);
        mean = vec3_mul_add(mean, vertices[i], 1.0 / count);
    }
    return read_placement(reader, panel, json, mean) &&
           read_edges(reader, panel, edges->child, vertices, count);
}

// Letter case counts only where it tells two panels apart. Returns -1 unless one has the name.
static int find_panel(const Pattern *pattern, const char *name) {
    int found = -1;
    int matches = 0;
    for (int i = 0; i < pattern->panel_count; i++) {
        if (strcmp(pattern->panels[i].name, name) == 0)
            return i;
        if (strcasecmp(pattern->panels[i].name, name) == 0 && matches++ == 0)
            found = i;
    }
    return matches == 1 ? found : -1;
}

static bool read_side(const Reader *reader, EdgeName *side, const Json *json, int seam) {
    const char *name = json_member_string(json, "panel");
    double edge = json_member_number(json, "edge");
    if (isnan(edge))
        return refuse(reader, "expected two edges, each like {\"panel\": \"front\", \"edge\": 0}");
    ShortString fault = {""};
    STRING_APPEND(fault, "panel \"%.80s\", edge %g: ", name, edge);
    side->panel = find_panel(reader->pattern, name);
    if (side->panel < 0) {
        STRING_APPEND(fault, "there is no such panel");
        return refuse(reader, fault.text);
    }
    const Panel *panel = &reader->pattern->panels[side->panel];
    if (!is_index(edge, panel->edge_count)) {
        STRING_APPEND(fault, "the panel has edges 0 to %d", panel->edge_count - 1);
        return refuse(reader, fault.text);
    }
    side->edge = (int)edge;
    int earlier = panel->edges[side->edge].seam;
    panel->edges[side->edge].seam = seam;
    STRING_APPEND(fault, "it is in stitch %d already, and may be in only one", earlier);
    return earlier < 0 || refuse(reader, fault.text);
}

static bool read_seam(Reader *reader, int index, const Json *json) {
    Seam *seam = &reader->pattern->seams[index];
    reader->place = (ShortString){""};
    STRING_APPEND(reader->place, ", stitch %d", index);
    const Json *item = cJSON_IsArray(json) ? json->child : NULL;
    for (int k = 0; k < 2; k++, item = json_next_item(item)) {
        if (!read_side(reader, &seam->sides[k], item, index))
            return false;
    }
    seam->starts_meet = cJSON_IsString(item) && strcasecmp(item->valuestring, "right_wrong") == 0;
    reader->pattern->has_directions |= seam->starts_meet;
    return !item || (seam->starts_meet && !item->next) ||
           refuse(reader, "only \"right_wrong\" may follow its two edges");
}

static bool read_properties(Reader *reader, const Json *json) {
    double units = json_member(json, "units_in_meter") ? json_member_number(json, "units_in_meter")
                                                       : USUAL_UNITS;
    reader->unit = 1 / units;
    reader->has_absolute_curves =
        strcasecmp(json_member_string(json, "curvature_coords"), "absolute") == 0;
    reader->centres_panels = json_member_is_true(json, "normalize_panel_translation");
    reader->pattern->has_directions = json_member_is_true(json, "normalized_edge_loops");
    return (units >= 1e-3 && units <= LARGEST_NUMBER) ||
           refuse(reader, "expected a number from 0.001 to 1e9 in properties.units_in_meter");
}

static bool read_pattern(Reader *reader, const Json *root) {
    Pattern *pattern = reader->pattern;
    const Json *panels = json_member(json_member(root, "pattern"), "panels");
    const Json *seams = json_member(json_member(root, "pattern"), "stitches");
    if (!cJSON_IsObject(panels) || !panels->child)
        return refuse(reader, "it has no pattern.panels; is it a GarmentCode specification?");
    if (seams && !cJSON_IsArray(seams))
        return refuse(reader, "expected a list in pattern.stitches");
    if (json_item_count(panels) > MAX_PANELS)
        return refuse_count(reader, MAX_PANELS, "panels");
    if (json_item_count(seams) > MAX_PATTERN_EDGES / 2)
        return refuse_count(reader, MAX_PATTERN_EDGES / 2, "stitches");
    pattern->panels = ARENA_NEW(reader->arena, Panel, json_item_count(panels));
    pattern->seams = ARENA_NEW(reader->arena, Seam, json_item_count(seams));
    bool ok = !reader->arena->failed && read_properties(reader, json_member(root, "properties"));
    for (const Json *panel = panels->child; ok && panel; panel = panel->next) {
        int same = find_panel(pattern, panel->string);
        ok = read_panel(reader, &pattern->panels[pattern->panel_count++], panel);
        if (ok && same >= 0 && strcmp(pattern->panels[same].name, panel->string) == 0) {
            name_edge(reader, &pattern->panels[same], -1);
            ok = refuse(reader, "two panels have this name");
        }
    }
    for (const Json *seam = json_first_item(seams); ok && seam; seam = seam->next)
        ok = read_seam(reader, pattern->seam_count++, seam);
    return reader->arena->failed ? report_no_memory(reader->report) : ok;
}

static bool make_model(Model *model, Reader *reader, double edge_length) {
    Pattern *pattern = reader->pattern;
    int firsts[MAX_PANELS + 1];
    pattern_arrange(pattern);
    *model = (Model){.parts = ARENA_NEW(reader->arena, ModelPart, 2 * pattern->panel_count),
                     .part_count = pattern->panel_count,
                     .pattern = pattern};
    if (!model->parts)
        return report_no_memory(reader->report);
    if (!pattern_mesh_make(&model->polygons, firsts, pattern, edge_length, reader->name,
                           reader->arena, reader->report))
        return false;
    for (int i = 0; i < pattern->panel_count; i++) {
        const Panel *panel = &pattern->panels[i];
        model->parts[i] = (ModelPart){panel->name, firsts[i], firsts[i + 1], false};
        if (*panel->label)
            model->parts[model->part_count++] =
                (ModelPart){panel->label, firsts[i], firsts[i + 1], false};
    }
    return true;
}

bool garment_code_parse(Model *model, Bytes text, double edge_length, const char *name,
                        Arena *arena, Report *report) {
    Reader reader = {ARENA_NEW(arena, Pattern, 1), .name = name, .arena = arena, .report = report};
    if (!reader.pattern)
        return report_no_memory(report);
    Json *root = json_parse(text, name, report);
    bool ok = root && read_pattern(&reader, root);
    json_free(root);
    return ok && make_model(model, &reader, edge_length);
}
