#include "formats/json_writer.h"

#include "base/utf8.h"

#include <stdlib.h>

static void new_line(const JsonWriter *writer) {
    fprintf(writer->file, "\n%*s", 2 * writer->depth, "");
}

static void start_item(JsonWriter *writer) {
    if (!writer->after_key) {
        if (writer->has_items)
            fputs(writer->flat_depth ? ", " : ",", writer->file);
        if (writer->depth > 0 && !writer->flat_depth)
            new_line(writer);
    }
    writer->after_key = false;
    writer->has_items = true;
}

void json_open(JsonWriter *writer, char bracket) {
    start_item(writer);
    fputc(bracket, writer->file);
    writer->depth++;
    writer->has_items = false;
}

void json_open_flat(JsonWriter *writer, char bracket) {
    json_open(writer, bracket);
    if (!writer->flat_depth)
        writer->flat_depth = writer->depth;
}

void json_close(JsonWriter *writer, char bracket) {
    writer->depth--;
    if (writer->has_items && !writer->flat_depth)
        new_line(writer);
    if (writer->flat_depth > writer->depth)
        writer->flat_depth = 0;
    fputc(bracket, writer->file);
    writer->has_items = true;
    if (writer->depth == 0)
        fputc('\n', writer->file);
}

JsonWriter *json_key(JsonWriter *writer, const char *key) {
    json_string(writer, key);
    fputs(": ", writer->file);
    writer->after_key = true;
    return writer;
}

static void write_escaped(FILE *file, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(file, *c < ' ' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
}

void json_string(JsonWriter *writer, const char *text) {
    json_raw(writer, "\"");
    while (*text)
        write_escaped(writer->file, utf8_next(&text).text);
    fputc('"', writer->file);
}

void json_byte_string(JsonWriter *writer, const char *bytes) {
    json_raw(writer, "\"");
    write_escaped(writer->file, bytes);
    fputc('"', writer->file);
}

void json_number(JsonWriter *writer, double number) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    json_raw(writer, text);
}

void json_bool(JsonWriter *writer, bool value) { json_raw(writer, value ? "true" : "false"); }

void json_raw(JsonWriter *writer, const char *json) {
    start_item(writer);
    while (*json)
        fputs(utf8_next(&json).text, writer->file);
}
