#include "batch/variation.h"

#include "base/maths.h"
#include "scene/scene.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static size_t value_length(const char *text) {
    int depth = 0;
    bool quoted = false;
    const char *c = text;
    for (; *c && (*c != ',' || depth > 0 || quoted); c++) {
        if (quoted && *c == '\\' && c[1])
            c++;
        else if (*c == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
    }
    return (size_t)(c - text);
}

static const char *trimmed(const char *text, size_t length, Arena *arena) {
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (; length > 0 && *text == ' '; length--)
        text++;
    return arena_format(arena, "%.*s", (int)length, text);
}

static bool refuse(const Variation *variation, const char *expected, Report *report) {
    return report_error(report, STATUS_BAD_INPUT, "--%s: found \"%s\"; expected %s",
                        variation_option(variation), variation->text, expected);
}

// Passes over blanks, and then over the word if it is next.
static bool skip(const char **text, const char *word) {
    *text += strspn(*text, " ");
    bool found = strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

// Reads a number or a list of them, and returns how many; or 0.
static int read_bound(const char **text, double numbers[MAX_COMPONENTS]) {
    bool list = skip(text, "[");
    int count = 0;
    do {
        char *end = NULL;
        numbers[count] = strtod(*text, &end);
        if (end == *text || !isfinite(numbers[count++]))
            return 0;
        *text = end;
    } while (list && count < MAX_COMPONENTS && skip(text, ","));
    return !list || skip(text, "]") ? count : 0;
}

static bool parse_range(Variation *variation, const char *text, Report *report) {
    variation->logarithmic = skip(&text, "log:");
    variation->whole = scene_wants_integer(variation->path);
    variation->components = read_bound(&text, variation->low);
    if (variation->components == 0 || !skip(&text, ":") ||
        read_bound(&text, variation->high) != variation->components || *text)
        return refuse(variation, "PATH=LO:HI, PATH=log:LO:HI, or PATH=V1,V2,... with two or more",
                      report);
    for (int i = 0; i < variation->components; i++) {
        double low = variation->low[i];
        double high = variation->high[i];
        if (low > high || (variation->logarithmic && low <= 0))
            return refuse(variation, low > high ? "LO to be at most HI" : "LO above 0, for log",
                          report);
        if (variation->whole && (low != floor(low) || high != floor(high)))
            return refuse(variation, "whole numbers, for that key", report);
    }
    return true;
}

bool variation_parse(Variation *variation, const char *text, bool random, Arena *arena,
                     Report *report) {
    *variation = (Variation){.text = text, .random = random};
    const char *rest = strchr(text, '=');
    if (!rest)
        return refuse(variation,
                      random ? "PATH=LO:HI, such as cloth.ks=500:5000"
                             : "PATH=V1,V2,..., such as cloth.ks=500,5000",
                      report);
    variation->path = trimmed(text, (size_t)(rest - text), arena);
    variation->values = ARENA_NEW(arena, const char *, strlen(rest));
    while (*rest++ && !arena->failed) {
        size_t length = value_length(rest);
        if (strspn(rest, " ") >= length)
            return report_error(report, STATUS_BAD_INPUT, "--%s: \"%s\" has an empty value",
                                variation_option(variation), text);
        variation->values[variation->value_count++] = trimmed(rest, length, arena);
        rest += length;
    }
    if (arena->failed)
        return report_no_memory(report);
    return !random || variation->value_count > 1 ||
           parse_range(variation, variation->values[0], report);
}

static double number_at(const Variation *variation, int component, double share) {
    double low = variation->low[component];
    double high = variation->high[component] + variation->whole;
    double number =
        variation->logarithmic ? low * maths_pow(high / low, share) : low + (high - low) * share;
    return clamp(variation->whole ? floor(number) : number, low, variation->high[component]);
}

// Each key has a stream of its own, so that adding one changes no other's values.
static uint64_t stream_of(const char *path, uint64_t seed) {
    for (const char *c = path; *c; c++)
        seed = (uint64_t)(0x1p53 * maths_random(seed, (uint64_t)tolower((unsigned char)*c)));
    return seed;
}

const char *variation_draw(const Variation *variation, uint64_t seed, int sample, Phrase *room) {
    uint64_t stream = stream_of(variation->path, seed);
    uint64_t first = (uint64_t)sample * MAX_COMPONENTS;
    if (variation->components == 0)
        return variation->values[(int)(maths_random(stream, first) * variation->value_count)];
    *room = variation->components > 1 ? (Phrase){"["} : (Phrase){""};
    for (int i = 0; i < variation->components; i++)
        PHRASE_ADD(*room, "%s%.*g", i > 0 ? "," : "", variation->whole ? 15 : 9,
                   number_at(variation, i, maths_random(stream, first + (uint64_t)i)));
    PHRASE_ADD(*room, "%s", variation->components > 1 ? "]" : "");
    return room->text;
}
