// The files of scenes/, built into the program.
#include "cli/commands.h"

#include <strings.h>

#define EXAMPLE_TABLE(ROW)                                                                         \
    ROW(pinned2, "a sheet that swings down from two corners")                                      \
    ROW(pinned4, "a sheet that sags between four corners")                                         \
    ROW(sphere, "a sheet that drapes over a ball")                                                 \
    ROW(plane, "a sheet that lands on the floor")                                                  \
    ROW(selfCollision, "an upright sheet that folds up on the floor")                              \
    ROW(flag, "a cotton flag in gusty wind")                                                       \
    ROW(tablecloth, "a cloth that settles on a table")                                             \
    ROW(curtain, "a wool curtain that is drawn aside")                                             \
    ROW(wring, "a strip that is wrung through three turns")                                        \
    ROW(pile, "five sheets that land on one another")                                              \
    ROW(walk, "a mannequin that walks in a cape and a skirt")                                      \
    ROW(t_shirt, "a T-shirt that is sewn on the mannequin")                                        \
    ROW(dress, "a gathered dress that is sewn, and then walks")                                    \
    ROW(pillow, "a pillow that is sewn, filled and dropped")

#define EMBED(name, about)                                                                         \
    __asm__(".pushsection .rodata\nexample_" #name ": .incbin \"scenes/" #name                     \
            ".json\"\n.byte 0\n.popsection");                                                      \
    extern const char example_##name[] __attribute__((visibility("hidden")));
EXAMPLE_TABLE(EMBED)

#define LIST(name, about) {#name, about, example_##name},
static const struct { const char *name, *about, *json; } EXAMPLES[] = {EXAMPLE_TABLE(LIST)};

static void list_examples(FILE *file) {
    for (int i = 0; i < COUNT_OF(EXAMPLES); i++)
        fprintf(file, "%-15s%s\n", EXAMPLES[i].name, EXAMPLES[i].about);
}

int command_example(const Options *options) {
    if (options->operand_count == 0) {
        list_examples(stdout);
        return STATUS_OK;
    }
    for (int i = 0; i < COUNT_OF(EXAMPLES) && options->operand_count == 1; i++) {
        if (strcasecmp(options->operands[0], EXAMPLES[i].name) == 0) {
            fputs(EXAMPLES[i].json, stdout);
            return STATUS_OK;
        }
    }
    int exit_code = refuse_usage("example takes one of these names:");
    list_examples(stderr);
    return exit_code;
}
