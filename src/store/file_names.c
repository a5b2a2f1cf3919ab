#include "store/file_names.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FileName frame_file_name(FrameFile kind, int frame) {
    const char *stem = kind == FILE_PICTURE ? "frame"
                       : kind == FILE_OBJ   ? "cloth"
                                            : PASS_NAMES[kind];

    FileName name;
    snprintf(name.text, sizeof name.text, "%s_%05d.%s", stem, frame,
             frame_file_is_png(kind) ? "png"
             : kind == FILE_OBJ      ? "obj"
                                     : "npy");
    return name;
}

int frame_file_number(FrameFile kind, const char *name) {
    long frame = strtol(name + strcspn(name, "0123456789"), NULL, 10);
    return frame < INT_MAX && strcmp(name, frame_file_name(kind, (int)frame).text) == 0 ? (int)frame
                                                                                        : -1;
}

bool has_frame_file(Outputs outputs, FrameFile kind) {
    return kind == FILE_PICTURE ? outputs.pictures
           : kind == FILE_OBJ   ? (outputs.exports & EXPORT_OBJ) != 0
                                : has_pass(outputs.passes, (PassKind)kind);
}

bool outputs_grow(Outputs outputs, const char *name) {
    return (outputs.exports & EXPORT_NPY && strcmp(name, POSITIONS_NAME) == 0) ||
           (outputs.exports & EXPORT_PC2 && strcmp(name, CACHE_NAME) == 0);
}

bool outputs_are_final(Outputs outputs, int frames, const char *name) {
    if (strcmp(name, TRIANGLES_NAME) == 0)
        return outputs.exports & EXPORT_NPY;
    if (strcmp(name, REST_NAME) == 0 || strcmp(name, SCRIPT_NAME) == 0)
        return outputs.exports & EXPORT_PC2;
    int frame = -1;
    for (FrameFile kind = 0; kind < FRAME_FILES && frame < 0; kind++)
        frame = has_frame_file(outputs, kind) ? frame_file_number(kind, name) : -1;
    return frame >= 0 && frame < frames;
}

bool outputs_have(Outputs outputs, int frames, const char *name) {
    return strcmp(name, MANIFEST_NAME) == 0 || strcmp(name, FRAME_LOG_NAME) == 0 ||
           strcmp(name, CHECKPOINT_NAME) == 0 ||
           (outputs.passes && strcmp(name, CAMERAS_NAME) == 0) || outputs_grow(outputs, name) ||
           outputs_are_final(outputs, frames, name);
}

bool is_output_name(const char *name) {
    return outputs_have((Outputs){.pictures = true, .exports = ~0U, .passes = ~0U}, INT_MAX, name);
}
