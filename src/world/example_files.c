#include "world/example_files.h"

#include "scene/scene.h"

__asm__(".pushsection .rodata\nmannequin_start: .incbin \"scenes/mannequin.glb\"\n"
        "mannequin_end: .byte 0\n.popsection");
extern const char mannequin_start[] __attribute__((visibility("hidden")));
extern const char mannequin_end[] __attribute__((visibility("hidden")));

Bytes example_file(const char *path) {
    if (strcasecmp(path, EXAMPLE_PREFIX "mannequin.glb") != 0)
        return (Bytes){0};
    return (Bytes){(char *)mannequin_start, (uintptr_t)mannequin_end - (uintptr_t)mannequin_start};
}
