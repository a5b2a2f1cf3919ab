#include "world/example_files.h"

#include "scene/scene.h"

// Each row has a symbol, and a path in scenes/.
#define FILE_TABLE(ROW)                                                                            \
    ROW(mannequin, "mannequin.glb")                                                                \
    ROW(t_shirt, "patterns/t_shirt.json")                                                          \
    ROW(dress, "patterns/dress.json")                                                              \
    ROW(pillow, "patterns/pillow.json")

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"scenes/" path "\"\n" #name           \
            "_end: .byte 0\n.popsection");                                                         \
    extern const char name##_start[] __attribute__((visibility("hidden")));                        \
    extern const char name##_end[] __attribute__((visibility("hidden")));
FILE_TABLE(EMBED)

#define LIST(name, path) {EXAMPLE_PREFIX path, name##_start, name##_end},
static const struct { const char *path, *start, *end; } FILES[] = {FILE_TABLE(LIST)};

Bytes example_file(const char *path) {
    for (int i = 0; i < COUNT_OF(FILES); i++) {
        if (strcasecmp(path, FILES[i].path) == 0)
            return (Bytes){(char *)FILES[i].start,
                           (uintptr_t)FILES[i].end - (uintptr_t)FILES[i].start};
    }
    return (Bytes){0};
}
