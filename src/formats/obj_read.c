// The text is read in two passes: one to count the items, and one to check and store them.
#include "formats/obj.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double LARGEST_NUMBER = 1e15;

// Each of these statements names the polygons up to the next of its kind.
static const char *const NAMING_WORDS[] = {"o", "g", "usemtl"};
enum {
    NAMING_GROUP = 1,
    NAMING_MATERIAL = 2,
    NAMING_KINDS = COUNT_OF(NAMING_WORDS),
    MAX_PARTS = 1 << 22
};

typedef struct {
    const char *at;
    int line;
    const char *word; // the word that was taken last
    int length;       // of that word
    const char *name;
    Report *report;

    const Polygons *whole; // the counts from the first pass; NULL during that pass
    Polygons read;         // counts so far
    int corner_count;
    int skipped; // bad UVs and faces, counted in the second pass
    int first_skipped_line;

    ModelPart *parts; // NULL during the first pass, as is `names`
    int part_count;
    char *names;
    size_t name_bytes;
    struct {
        int first, end;
    } open_parts[NAMING_KINDS]; // those of the last statement of each kind
} Reader;

// Returns the length of the line ending at this position, or 0.
static int line_end(const char *at) { return *at == '\r' ? 1 + (at[1] == '\n') : *at == '\n'; }

// Returns the length of a backslash and line ending at this position, which continue a line; or 0.
static int continuation(const char *at) {
    int blanks = *at == '\\' ? (int)strspn(at + 1, " \t") : 0;
    return *at == '\\' && line_end(at + 1 + blanks) ? 1 + blanks + line_end(at + 1 + blanks) : 0;
}

// Takes the next word. Returns false at the end of the statement.
static bool take_word(Reader *reader) {
    for (int skip = 1; skip > 0; reader->line += skip > 0) {
        reader->at += strspn(reader->at, " \t");
        skip = continuation(reader->at);
        reader->at += skip;
    }
    reader->word = reader->at;
    while (!strchr(" \t\r\n#", *reader->at) && !continuation(reader->at))
        reader->at++;
    reader->length = (int)(reader->at - reader->word);
    return reader->length > 0;
}

static bool refuse(const Reader *reader, const char *expected) {
    const char *quote = reader->length > 0 ? "\"" : "";
    return report_error(reader->report, STATUS_BAD_INPUT,
                        "%s, line %d: found %s%.*s%s; expected %s", reader->name, reader->line,
                        quote, *quote ? min_int(reader->length, 40) : 40,
                        *quote ? reader->word : "the end of the line", quote, expected);
}

static bool read_number(const Reader *reader, float *number) {
    char *end = NULL;
    double value = reader->length > 0 ? strtod(reader->word, &end) : NAN;
    bool ok = end == reader->at && fabs(value) <= LARGEST_NUMBER;
    *number = ok ? (float)value + 0.0F : 0; // never -0
    return ok;
}

static void note_skipped(Reader *reader) {
    if (reader->skipped++ == 0)
        reader->first_skipped_line = reader->line;
}

static bool read_vertex(Reader *reader) {
    int index = reader->read.vertex_count++;
    for (int i = 0; i < 3 && reader->whole; i++) {
        take_word(reader);
        if (!read_number(reader, (float *)&reader->whole->positions[index] + i))
            return refuse(reader, "a number up to 1e15, with a point for decimals");
    }
    return true;
}

// A UV's second number may be missing. A bad number counts as 0.
static bool read_uv(Reader *reader) {
    int index = reader->read.uv_count++;
    if (!reader->whole)
        return true;
    Float2 *uv = &reader->whole->uvs[index];
    take_word(reader);
    bool ok = read_number(reader, &uv->u);
    if ((take_word(reader) && !read_number(reader, &uv->v)) || !ok)
        note_skipped(reader);
    return true;
}

// Reads the index that `at` points to in a face's corner, and moves past it. Returns false if there
// is none.
static bool take_index(const Reader *reader, const char **at, long *number) {
    const char *start = *at;
    char *end = (char *)start;
    *number = start < reader->at ? strtol(start, &end, 10) : 0;
    *at = end;
    return end != start && (end == reader->at || *end == '/');
}

// Converts an OBJ index to one from 0, or to -1 if there is no such item. A negative index counts
// back from the items so far.
static int32_t resolve_index(long number, int so_far, int total) {
    return number == 0 || number > total || number < -so_far
               ? -1
               : (int32_t)(number < 0 ? so_far + number : number - 1);
}

static bool read_corner(const Reader *reader, PolygonCorner *corner, bool *has_bad_uv) {
    const char *at = reader->word;
    long number = 0;
    if (!take_index(reader, &at, &number))
        return refuse(reader, "a corner such as 7, 7/2, 7//3 or 7/2/3");
    *corner = (PolygonCorner){
        resolve_index(number, reader->read.vertex_count, reader->whole->vertex_count), -1};
    if (corner->vertex < 0)
        return report_error(reader->report, STATUS_BAD_INPUT,
                            "%s, line %d: there is no vertex %ld; the file has %d, counted from 1",
                            reader->name, reader->line, number,
                            number < 0 ? reader->read.vertex_count : reader->whole->vertex_count);
    if (++at < reader->at && *at != '/' && reader->whole->uv_count > 0) {
        if (take_index(reader, &at, &number))
            corner->uv = resolve_index(number, reader->read.uv_count, reader->whole->uv_count);
        *has_bad_uv |= corner->uv < 0;
    }
    return true;
}

// A face with fewer than three corners is skipped, and a face with one bad UV loses all its UVs.
static bool read_polygon(Reader *reader) {
    PolygonCorner corners[MAX_POLYGON_CORNERS];
    bool has_bad_uv = false;
    int count = 0;
    for (; take_word(reader); count++) {
        if (count == MAX_POLYGON_CORNERS)
            return refuse(reader, "at most 1024 corners; triangulate this face");
        if (reader->whole && !read_corner(reader, &corners[count], &has_bad_uv))
            return false;
    }
    if (count < 3 || has_bad_uv)
        note_skipped(reader);
    if (count < 3)
        return true;
    for (int i = 0; i < count && reader->whole; i++)
        reader->whole->corners[reader->corner_count + i] =
            (PolygonCorner){corners[i].vertex, has_bad_uv ? -1 : corners[i].uv};
    reader->corner_count += count;
    reader->read.count++;
    if (reader->whole)
        reader->whole->starts[reader->read.count] = reader->corner_count;
    return true;
}

// A bad index gives an end of -1, which is a fault only if the mesh is sewn.
static void read_line(Reader *reader) {
    Stitch stitch = {.seam = reader->line};
    for (int words = 0; take_word(reader); words++) {
        const char *at = reader->word;
        long number = 0;
        stitch.ends[0] = stitch.ends[1];
        stitch.ends[1] =
            reader->whole && take_index(reader, &at, &number)
                ? resolve_index(number, reader->read.vertex_count, reader->whole->vertex_count)
                : -1;
        if (words > 0 && reader->whole)
            reader->whole->stitches[reader->read.stitch_count] = stitch;
        reader->read.stitch_count += words > 0;
    }
}

static bool is_word(const Reader *reader, const char *word) {
    return (size_t)reader->length == strlen(word) &&
           strncasecmp(reader->word, word, strlen(word)) == 0;
}

static void add_part(Reader *reader, const char *name, size_t length, int kind) {
    if (reader->part_count == MAX_PARTS)
        return;
    if (reader->parts)
        reader->parts[reader->part_count] =
            (ModelPart){memcpy(reader->names + reader->name_bytes, name, length),
                        reader->read.count, 0, kind == NAMING_MATERIAL};
    reader->part_count++;
    reader->name_bytes += length + 1;
}

static void close_parts(Reader *reader, int kind) {
    for (int i = reader->open_parts[kind].first; reader->parts && i < reader->open_parts[kind].end;
         i++)
        reader->parts[i].end = reader->read.count;
}

// A name may have spaces. Those of a group may also separate several groups.
static void read_name(Reader *reader, int kind) {
    close_parts(reader, kind);
    reader->open_parts[kind].first = reader->part_count;
    const char *start = NULL;
    const char *end = NULL;
    int words = 0;
    for (; take_word(reader); words++, end = reader->at) {
        start = start ? start : reader->word;
        if (kind == NAMING_GROUP)
            add_part(reader, reader->word, (size_t)reader->length, kind);
    }
    if (start && (kind != NAMING_GROUP || words > 1))
        add_part(reader, start, (size_t)(end - start), kind);
    reader->open_parts[kind].end = reader->part_count;
}

static bool read_statement(Reader *reader) {
    if (is_word(reader, "v"))
        return read_vertex(reader);
    if (is_word(reader, "vt"))
        return read_uv(reader);
    if (is_word(reader, "f"))
        return read_polygon(reader);
    if (is_word(reader, "l"))
        read_line(reader);
    for (int kind = 0; kind < NAMING_KINDS; kind++) {
        if (is_word(reader, NAMING_WORDS[kind]))
            read_name(reader, kind);
    }
    return true;
}

static bool read_statements(Reader *reader) {
    for (reader->line = 1; *reader->at; reader->line++) {
        take_word(reader);
        if (!read_statement(reader))
            return false;
        while (take_word(reader))
            continue;
        reader->at += strcspn(reader->at, "\r\n"); // a comment
        reader->at += line_end(reader->at);
        if (reader->read.vertex_count > MAX_MODEL_VERTICES ||
            reader->read.uv_count > 3 * MAX_MODEL_TRIANGLES ||
            reader->corner_count - 2 * reader->read.count > MAX_MODEL_TRIANGLES)
            return report_error(reader->report, STATUS_BAD_INPUT,
                                "%s is past the limit of %d vertices and %d triangles; simplify it",
                                reader->name, MAX_MODEL_VERTICES, MAX_MODEL_TRIANGLES);
    }
    for (int kind = 0; kind < NAMING_KINDS; kind++)
        close_parts(reader, kind);
    return true;
}

static bool read_twice(Reader start, Model *model, Arena *arena) {
    Reader counter = start;
    if (!read_statements(&counter))
        return false;
    start.parts = ARENA_NEW(arena, ModelPart, counter.part_count);
    start.names = ARENA_NEW(arena, char, counter.name_bytes);
    *model = (Model){counter.read, start.parts, .part_count = counter.part_count};
    Polygons *polygons = &model->polygons;
    polygons->positions = ARENA_NEW(arena, Float3, polygons->vertex_count);
    polygons->uvs = ARENA_NEW(arena, Float2, polygons->uv_count);
    polygons->starts = ARENA_NEW(arena, int32_t, polygons->count + 1);
    polygons->corners = ARENA_NEW(arena, PolygonCorner, counter.corner_count);
    polygons->stitches = ARENA_NEW(arena, Stitch, polygons->stitch_count);
    if (arena->failed)
        return report_no_memory(start.report);
    start.whole = polygons;
    if (!read_statements(&start))
        return false;
    if (start.skipped > 0)
        report_warning(start.report,
                       "%s, line %d: skipped a bad UV, or a face with under 3 corners; %d line%s "
                       "of the file %s such a fault",
                       start.name, start.first_skipped_line, start.skipped,
                       start.skipped == 1 ? "" : "s", start.skipped == 1 ? "has" : "have");
    return polygons->count > 0 || report_error(start.report, STATUS_BAD_INPUT,
                                               "%s has no faces; is it an OBJ file?", start.name);
}

bool obj_parse(Model *model, Bytes text, const char *name, Arena *arena, Report *report) {
    if (memchr(text.data, '\0', text.size))
        return report_error(report, STATUS_BAD_INPUT,
                            "%s is UTF-16 or not text at all; export it as OBJ, in UTF-8", name);
    return read_twice((Reader){.at = text_after_mark(text.data), .name = name, .report = report},
                      model, arena);
}
