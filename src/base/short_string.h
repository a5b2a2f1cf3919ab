// A few words of a message, passed by value. What does not fit is dropped.
#pragma once

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[200];
} ShortString;

#define STRING_APPEND(string, ...)                                                                 \
    snprintf((string).text + strlen((string).text), sizeof(string).text - strlen((string).text),   \
             __VA_ARGS__)

static inline const char *plural(long long count) { return count == 1 ? "" : "s"; }

// Joins names, which end at NULL, as "a, b or c".
static inline ShortString list_choices(const char *const *names) {
    ShortString list = {""};
    for (int i = 0; names[i]; i++)
        STRING_APPEND(list, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    return list;
}
