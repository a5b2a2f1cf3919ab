// The framing of a saved state: each section is a head, and then that many bytes.
#pragma once

#include "base/file.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    char tag[4];
    int32_t cloth;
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

static inline void section_append_value(Bytes *state, const char *tag, int cloth, const void *value,
                                        size_t size) {
    char *content = section_append(state, tag, cloth, size);
    if (content)
        memcpy(content, value, size);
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

// The same, for a section that must have this size. If it is not there, `value` is left alone.
static inline bool section_take_value(Bytes *rest, const char *tag, int cloth, void *value,
                                      size_t size) {
    Bytes after = *rest;
    Bytes section = section_take(&after, tag, cloth);
    if (!section.data || section.size != size)
        return false;
    memcpy(value, section.data, size);
    *rest = after;
    return true;
}

// Whether two intervals of one scene could have this ratio, in any two versions.
static inline bool is_plausible_ratio(double ratio) { return ratio >= 1e-4 && ratio <= 1e4; }
