// Writes indented JSON to a stream, with numbers that read back exactly, which cJSON's do not.
// Check the stream for errors afterwards.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Set `file` and leave the rest at zero.
typedef struct {
    FILE *file;
    int depth;
    int flat_depth; // of the outermost container that is being written on one line, or 0
    bool has_items; // the open container has an item already
    bool after_key;
} JsonWriter;

// `bracket` is { or [ to open, and } or ] to close.
void json_open(JsonWriter *writer, char bracket);
void json_open_flat(JsonWriter *writer, char bracket); // on one line
void json_close(JsonWriter *writer, char bracket);

// Returns the writer, so that a member is one call: json_number(json_key(writer, "fps"), 90).
JsonWriter *json_key(JsonWriter *writer, const char *key);

void json_string(JsonWriter *writer, const char *text);
void json_number(JsonWriter *writer, double number);
void json_bool(JsonWriter *writer, bool value);
void json_raw(JsonWriter *writer, const char *json);

// Unlike the functions above, this keeps bytes that are not UTF-8, as a path needs if it is to
// work.
void json_byte_string(JsonWriter *writer, const char *bytes);
