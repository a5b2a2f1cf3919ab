// Users' text, such as a file name, may be in Latin-1, but the records that we write are UTF-8.
// These functions take any byte that is not part of a valid UTF-8 character as Latin-1.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// One character, as UTF-8.
typedef struct {
    char text[5];
} Utf8Character;

// Returns the next character and moves past it. The text must not be at its end.
Utf8Character utf8_next(const char **text);

bool utf8_is_valid(const char *text);

// Whether two texts have the same characters.
bool utf8_equal(const char *a, const char *b);
