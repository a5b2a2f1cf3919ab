// The framing of a saved state: each section is a head, and then that many bytes.
#pragma once

#include "base/file.h"

#include <stdint.h>
#include <string.h>

enum { ALL_CLOTHS = -1 };

typedef struct {
    char tag[4];
    int32_t cloth; // or ALL_CLOTHS
    uint64_t size;
} SectionHead;

// Starts a section at the end of `state`, and returns where its content goes. While the state's
// data are NULL, this only counts bytes, and returns NULL.
static inline char *section_append(Bytes *state, const char *tag, int cloth, size_t size) {
    SectionHead head = {.cloth = cloth, .size = size};
    memcpy(head.tag, tag, sizeof head.tag);
    char *content = state->data ? mempcpy(state->data + state->size, &head, sizeof head) : NULL;
    state->size += sizeof head + size;
    return content;
}

static inline void section_append_substep(Bytes *state, int cloth, double seconds) {
    char *content = section_append(state, "SUBS", cloth, sizeof seconds);
    if (content)
        memcpy(content, &seconds, sizeof seconds);
}

// Takes the first section off `rest`, if it has this tag and cloth. Otherwise the data are NULL.
static inline Bytes section_take(Bytes *rest, const char *tag, int cloth) {
    SectionHead head;
    if (rest->size < sizeof head)
        return (Bytes){0};
    memcpy(&head, rest->data, sizeof head);
    if (memcmp(head.tag, tag, sizeof head.tag) != 0 || head.cloth != cloth ||
        head.size > rest->size - sizeof head)
        return (Bytes){0};
    Bytes content = {rest->data + sizeof head, head.size};
    *rest = (Bytes){content.data + content.size, rest->size - sizeof head - content.size};
    return content;
}
