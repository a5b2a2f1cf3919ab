// A few words of a message, passed by value. What does not fit is dropped.
#pragma once

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[200];
} Phrase;

#define PHRASE_ADD(phrase, ...)                                                                    \
    snprintf((phrase).text + strlen((phrase).text), sizeof(phrase).text - strlen((phrase).text),   \
             __VA_ARGS__)

static inline const char *plural(long long count) { return count == 1 ? "" : "s"; }
