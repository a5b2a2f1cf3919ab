// The files that runs and sweeps write, and their names.
#pragma once

#include "render/aov.h"

#define MANIFEST_NAME "run.json"
#define FRAME_LOG_NAME "frames.csv"
#define CHECKPOINT_NAME "checkpoint.bin"
#define POSITIONS_NAME "positions.npy"
#define TRIANGLES_NAME "triangles.npy"
#define CACHE_NAME "cloth.pc2"
#define REST_NAME "rest.obj"
#define SCRIPT_NAME "import_blender.py"
#define CAMERAS_NAME "camera.json"
#define LEDGER_NAME ".clothsim-ledger"

// Of a sweep.
#define SWEEP_MANIFEST_NAME "sweep.json"
#define INDEX_NAME "index.csv"
#define SWEEP_LEDGER_NAME ".clothsim-sweep-ledger"

typedef enum { EXPORT_NPY = 1, EXPORT_OBJ = 2, EXPORT_PC2 = 4 } Export;

// Name k is that of bit k.
static const char *const EXPORT_NAMES[] = {"npy", "obj", "pc2"};

typedef struct {
    bool pictures;
    unsigned exports; // of Export
    unsigned passes;  // a set of them
} Outputs;

// Files of which each frame has its own. The first are those of the passes, by their PassKind.
typedef enum { FILE_PICTURE = PASS_COUNT, FILE_OBJ, FRAME_FILES } FrameFile;

typedef struct {
    char text[32];
} FileName;

FileName frame_file_name(FrameFile kind, int frame);
static inline FileName picture_name(int frame) { return frame_file_name(FILE_PICTURE, frame); }

// The frame whose file of this kind has the name, or -1.
int frame_file_number(FrameFile kind, const char *name);

static inline bool frame_file_is_png(FrameFile kind) {
    return kind == FILE_PICTURE || (PassKind)kind == PASS_MASK;
}

bool has_frame_file(Outputs outputs, FrameFile kind);

// Whether a run with this many frames has such a file.
bool outputs_have(Outputs outputs, int frames, const char *name);

// Whether it has one that stays a draft until the run ends.
bool outputs_grow(Outputs outputs, const char *name);

// Whether it has one that it never writes again, even when it is resumed.
bool outputs_are_final(Outputs outputs, int frames, const char *name);

// Whether any run could have a file of this name.
bool is_output_name(const char *name);
