#include "formats/mtl.h"

#include "base/array.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    MAX_MTL_BYTES = 16 << 20,
    MAX_IMAGE_BYTES = 1 << 30,
    MAX_MATERIALS = 4096,
    MAX_LIBRARIES = 64
};

static const char BLANKS[] = " \t";

typedef struct {
    const char *name;
    ModelMaterial material;
    bool has_roughness; // from Pr, which outranks Ns
} Entry;

typedef struct {
    const char *path;
    ModelImage *image;
} Picture;

typedef struct {
    const char *name; // for messages
    Arena *arena;
    Report *report;
    void (*visit)(void *context, const char *path); // if this is set, no image is read
    void *context;
    Array(Entry) entries;
    Array(Picture) pictures;
    int libraries;
} Reader;

// Calls `read` with the first word of each line, and with the rest of it, trimmed. With `only`,
// other lines are passed over.
typedef void ReadLine(Reader *reader, const char *word, char *rest, const char *path);
static void for_each_line(Reader *reader, const char *text, const char *only, ReadLine *read,
                          const char *path) {
    for (text = text_after_mark(text);
         *(text += strspn(text, " \t\r\n")) && !reader->arena->failed;) {
        int length = (int)strcspn(text, "\r\n");
        char *line = *text != '#' && (!only || strncasecmp(text, only, strlen(only)) == 0)
                         ? arena_format(reader->arena, "%.*s", length, text)
                         : NULL;
        text += length;
        while (line && strchr(BLANKS, line[length - 1]))
            line[--length] = '\0';
        const char *word = strsep(&line, BLANKS);
        if (word && line)
            read(reader, word, line + strspn(line, BLANKS), path);
    }
}

// Looks for a file in any letter case. Returns NULL if the folder has none.
static const char *find_in(const char *folder, int length, const char *name, Arena *arena) {
    const char *parent = arena_format(arena, "%.*s.", length, folder);
    DIR *listing = parent ? opendir(parent) : NULL;
    const char *found = NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strcasecmp(entry->d_name, name) == 0 &&
            (!found || strcmp(entry->d_name, found + length) < 0))
            found = arena_format(arena, "%.*s%s", length, folder, entry->d_name);
    }
    if (listing)
        closedir(listing);
    return found;
}

static int folder_length(const char *path) {
    return strrchr(path, '/') ? (int)(strrchr(path, '/') + 1 - path) : 0;
}

// Files from Windows have backslashes and loose letter case, and often the path on their author's
// disk. Then a file of that name beside the one that names it is meant.
static const char *resolve(const char *owner, char *named, Arena *arena) {
    for (char *c = named; *c; c++)
        *c = (char)(*c == '\\' ? '/' : *c);
    size_t length = strlen(named);
    if (length > 2 && *named == '"' && named[length - 1] == '"')
        named++ [length - 1] = '\0';
    const char *path =
        arena_format(arena, "%.*s%s", *named == '/' ? 0 : folder_length(owner), owner, named);
    if (!path || access(path, F_OK) == 0)
        return path;
    const char *name = path + folder_length(path);
    const char *found = find_in(path, folder_length(path), name, arena);
    found = found ? found : find_in(owner, folder_length(owner), name, arena);
    return found ? found : path;
}

// Reads up to `most` numbers, and moves past them. Returns how many there were.
static int take_numbers(char **text, double *numbers, int most) {
    int count = 0;
    for (char *end = NULL; count < most; *text = end + strspn(end, BLANKS)) {
        double number = strtod(*text, &end);
        if (end == *text || !strchr(BLANKS, *end) || !isfinite(number))
            break;
        numbers[count++] = number;
    }
    return count;
}

// Moves past the options before an image's name.
static void read_options(char **text, ModelMaterial *material, bool is_color) {
    while (**text == '-') {
        const char *option = strsep(text, BLANKS);
        double numbers[3] = {1, 1, 1};
        *text = *text ? *text + strspn(*text, BLANKS) : strchr(option, '\0');
        if (take_numbers(text, numbers, 3) == 0) { // its value is a word, such as "on"
            *text += strcspn(*text, BLANKS);
            *text += strspn(*text, BLANKS);
        }
        if (strcasecmp(option, "-s") == 0 && is_color)
            material->uv_scale =
                (Float2){(float)clamp(numbers[0], -1e4, 1e4), (float)clamp(numbers[1], -1e4, 1e4)};
        if (strcasecmp(option, "-bm") == 0)
            material->normal_strength = clamp(numbers[0], 0, 100);
    }
}

static const ModelImage *read_image(Reader *reader, char *text, const char *owner,
                                    ModelMaterial *material, bool is_color) {
    read_options(&text, material, is_color);
    const char *path = *text ? resolve(owner, text, reader->arena) : NULL;
    if (path && reader->visit)
        reader->visit(reader->context, path);
    for (int i = 0; path && i < reader->pictures.count; i++) {
        if (strcmp(reader->pictures.items[i].path, path) == 0)
            return reader->pictures.items[i].image;
    }
    ModelImage *image = path && !reader->visit ? ARENA_NEW(reader->arena, ModelImage, 1) : NULL;
    if (!image)
        return NULL;
    image->name = arena_format(reader->arena, "%s: its texture \"%s\"", reader->name, path);
    image->error = file_read(path, MAX_IMAGE_BYTES, reader->arena, &image->file);
    if (reader->pictures.count < MAX_MATERIALS)
        ARRAY_PUSH(&reader->pictures, (Picture){path, image});
    return image;
}

// The numbers mean what they do to Blender's importer.
static void read_numbers(Entry *entry, const char *word, char *rest) {
    ModelMaterial *material = &entry->material;
    double numbers[3];
    int count = take_numbers(&rest, numbers, 3);
    if (count == 0)
        return;
    double first = clamp(numbers[0], 0, 1);
    Vec3 color = count < 3 ? (Vec3){first, first, first}
                           : (Vec3){first, clamp(numbers[1], 0, 1), clamp(numbers[2], 0, 1)};
    if (strcasecmp(word, "Kd") == 0 && !material->image)
        material->color = color;
    else if (strcasecmp(word, "Ks") == 0)
        material->specular = 2 * (color.x + color.y + color.z) / 3;
    else if (strcasecmp(word, "Ns") == 0 && !entry->has_roughness)
        material->roughness = 1 - sqrt(clamp(numbers[0] / 1000, 0, 1));
    else if (strcasecmp(word, "Pr") == 0)
        material->roughness = first;
    else if (strcasecmp(word, "Pm") == 0)
        material->metallic = first;
    else if (strcasecmp(word, "Ps") == 0)
        material->sheen = color;
    else if (strcasecmp(word, "d") == 0)
        material->opacity = first;
    entry->has_roughness |= strcasecmp(word, "Pr") == 0;
}

static void read_statement(Reader *reader, const char *word, char *rest, const char *path) {
    if (strcasecmp(word, "newmtl") == 0 && reader->entries.count == MAX_MATERIALS)
        report_error(reader->report, STATUS_BAD_INPUT,
                     "%s: \"%s\" is past the limit of %d materials", reader->name, path,
                     MAX_MATERIALS);
    if (strcasecmp(word, "newmtl") == 0)
        ARRAY_PUSH(&reader->entries, (Entry){rest, .material = model_material_default()});
    if (reader->entries.count == 0 || reader->entries.count > MAX_MATERIALS)
        return;
    Entry *entry = &reader->entries.items[reader->entries.count - 1];
    ModelMaterial *material = &entry->material;
    if (strcasecmp(word, "map_Kd") == 0)
        material->image = read_image(reader, rest, path, material, true);
    else if (strcasecmp(word, "map_d") == 0)
        material->alpha_image = read_image(reader, rest, path, material, false);
    else if (strcasecmp(word, "norm") == 0 || strcasecmp(word, "map_Bump") == 0 ||
             strcasecmp(word, "bump") == 0)
        material->normal_image = read_image(reader, rest, path, material, false);
    else
        read_numbers(entry, word, rest);
    if (material->image && !material->image->error)
        material->color = (Vec3){1, 1, 1};
}

// Returns 0 or an errno value.
static int read_library(Reader *reader, const char *path) {
    Bytes text = {0};
    int error = path ? file_read(path, MAX_MTL_BYTES, reader->arena, &text) : ENOMEM;
    if (!error && reader->visit)
        reader->visit(reader->context, path);
    if (!error)
        for_each_line(reader, text.data, NULL, read_statement, path);
    return error;
}

// The line is one name with spaces in it, or else several.
static void read_libraries(Reader *reader, const char *word, char *rest, const char *owner) {
    if (strcasecmp(word, "mtllib") != 0 || reader->libraries++ >= MAX_LIBRARIES)
        return;
    const char *path = resolve(owner, rest, reader->arena);
    int error = read_library(reader, path);
    bool is_list = error && (strcasestr(rest, ".mtl ") || strcasestr(rest, ".mtl\t"));
    for (char *name; is_list && (name = strsep(&rest, BLANKS));) {
        if (*name)
            read_libraries(reader, word, name, owner);
    }
    if (error && !is_list && !reader->arena->failed)
        report_warning(reader->report,
                       "%s: its materials \"%s\" cannot be read, and are left out: %s",
                       reader->name, path, strerror(error));
}

// Letter case counts only where it tells two materials apart.
static int find_entry(const Reader *reader, const char *name) {
    int found = reader->entries.count;
    for (int i = 0; i < reader->entries.count; i++) {
        if (strcmp(reader->entries.items[i].name, name) == 0)
            return i;
        found = strcasecmp(reader->entries.items[i].name, name) == 0 ? i : found;
    }
    return found;
}

static void assign(Model *model, const Reader *reader) {
    int count = model->material_count = reader->entries.count;
    model->materials = ARENA_NEW(reader->arena, ModelMaterial, count);
    model->polygon_materials = ARENA_NEW(reader->arena, int32_t, model->polygons.count);
    if (reader->arena->failed)
        return;
    for (int i = 0; i < count; i++) {
        ModelMaterial *material = &model->materials[i];
        *material = reader->entries.items[i].material;
        material->alpha_mode =
            material->opacity < 1 || material->alpha_image ? ALPHA_BLEND : ALPHA_OPAQUE;
    }
    for (int i = 0; i < model->polygons.count; i++)
        model->polygon_materials[i] = count;
    for (const ModelPart *part = model->parts; part < model->parts + model->part_count; part++) {
        int index =
            part->is_material && part->end > part->first ? find_entry(reader, part->name) : 0;
        for (int i = part->first; part->is_material && i < part->end; i++)
            model->polygon_materials[i] = index;
    }
}

static void finish(Reader *reader) {
    reader->arena->failed |= reader->entries.failed || reader->pictures.failed;
    ARRAY_FREE(&reader->entries);
    ARRAY_FREE(&reader->pictures);
}

bool mtl_read(Model *model, Bytes obj_text, const char *path, const char *name, Arena *arena,
              Report *report) {
    Reader reader = {name, arena, .report = report};
    for_each_line(&reader, obj_text.data, "mtllib", read_libraries, path);
    if (reader.entries.count > 0 && reader.entries.count <= MAX_MATERIALS)
        assign(model, &reader);
    finish(&reader);
    return !arena->failed || report_no_memory(report);
}

void mtl_visit_files(const char *path, void (*visit)(void *context, const char *path),
                     void *context, Arena *arena) {
    Arena scratch = {0};
    Bytes text = {0};
    Reader reader = {"", arena, &(Report){0}, visit, .context = context};
    int error = file_read(path, MAX_MODEL_BYTES, &scratch, &text);
    if (!error)
        for_each_line(&reader, text.data, "mtllib", read_libraries, path);
    arena->failed |= error == ENOMEM;
    finish(&reader);
    arena_free(&scratch);
}
