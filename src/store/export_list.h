// The list of geometry exports, which `--export` chooses from.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define POSITIONS_NAME "positions.npy"
#define TRIANGLES_NAME "triangles.npy"
#define PANELS_NAME "panels.npy"
#define CACHE_NAME "cloth.pc2"
#define REST_NAME "rest.obj"
#define GLB_NAME "scene.glb"
#define SCRIPT_NAME "import_blender.py"

enum { MAX_FIXED_FILES = 2 };

// The files of one export, by which a run knows what to keep, check and remove. Any may be NULL.
typedef struct {
    const char *fixed[MAX_FIXED_FILES]; // written once, at the start of a run
    const char *growing;                // gains data with each frame, and is hidden until the end
    const char *stem, *ending;          // of a file for each frame, such as cloth_00007.obj
} ExportFiles;

// A row for each export: its constant, its name, its Exporter in export/, and its ExportFiles.
#define EXPORT_TABLE(ROW)                                                                          \
    ROW(EXPORT_NPY, "npy", NPY_EXPORTER, .fixed = {TRIANGLES_NAME, PANELS_NAME},                   \
        .growing = POSITIONS_NAME)                                                                 \
    ROW(EXPORT_OBJ, "obj", OBJ_EXPORTER, .stem = "cloth", .ending = "obj")                         \
    ROW(EXPORT_PC2, "pc2", PC2_EXPORTER, .fixed = {REST_NAME, SCRIPT_NAME}, .growing = CACHE_NAME) \
    ROW(EXPORT_GLB, "glb", GLB_EXPORTER, .growing = GLB_NAME)

#define EXPORT_CONSTANT(constant, ...) constant,
typedef enum { EXPORT_TABLE(EXPORT_CONSTANT) EXPORT_COUNT } ExportKind;

// Indexed by ExportKind, and ended by NULL.
#define EXPORT_NAME(constant, name, ...) name,
static const char *const EXPORT_NAMES[] = {EXPORT_TABLE(EXPORT_NAME) NULL};

#define EXPORT_FILES_OF(constant, name, exporter, ...) {__VA_ARGS__},
static const ExportFiles EXPORT_FILES[EXPORT_COUNT] = {EXPORT_TABLE(EXPORT_FILES_OF)};

// A set of exports has bit k set for ExportKind k.
static inline bool has_export(unsigned set, ExportKind kind) { return set >> kind & 1; }
