#include "base/utf8.h"

#include <string.h>

// Returns the length in bytes of the valid character that starts here, or 0. RFC 3629, section 4,
// has the ranges.
static size_t valid_length(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    size_t length = c[0] < 0x80   ? 1
                    : c[0] < 0xc2 ? 0
                    : c[0] < 0xe0 ? 2
                    : c[0] < 0xf0 ? 3
                    : c[0] < 0xf5 ? 4
                                  : 0;
    int low = c[0] == 0xe0 ? 0xa0 : c[0] == 0xf0 ? 0x90 : 0x80;
    int high = c[0] == 0xed ? 0x9f : c[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf) {
        if (c[i] < low || c[i] > high)
            return 0;
    }
    return length;
}

Utf8Character utf8_next(const char **text) {
    Utf8Character character = {""};
    size_t length = valid_length(*text);
    unsigned char byte = (unsigned char)**text;
    if (length > 0)
        memcpy(character.text, *text, length);
    else
        character = (Utf8Character){{(char)(0xc0 | byte >> 6), (char)(0x80 | (byte & 0x3f))}};
    *text += length > 0 ? length : 1;
    return character;
}

bool utf8_is_valid(const char *text) {
    while (*text && valid_length(text) > 0)
        text += valid_length(text);
    return !*text;
}

bool utf8_equal(const char *a, const char *b) {
    while (*a && *b) {
        if (strcmp(utf8_next(&a).text, utf8_next(&b).text) != 0)
            return false;
    }
    return *a == *b;
}
