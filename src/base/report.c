#include "base/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_LINE = 1024,
    MAX_WARNINGS = 20, // keeps room for errors
};

#define NO_MEMORY "out of memory; use fewer points, pixels or threads"

static const char OVERFLOW_LINE[] = "(more messages are not shown)\n";

static void append_line(Report *report, const char *prefix, const char *format, va_list arguments) {
    size_t room = sizeof report->text - report->length;
    char *end = report->text + report->length;
    if (room < MAX_LINE + 2 * sizeof OVERFLOW_LINE) {
        snprintf(end, room, "%s", OVERFLOW_LINE);
        return;
    }
    char line[MAX_LINE];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *c = line; *c; c++)
        *c = report_plain(*c);
    report->length += (size_t)snprintf(end, room, "%s%s\n", prefix, line);
}

bool report_error(Report *report, Status status, const char *format, ...) {
    if (report->errors++ == 0)
        report->status = status;
    va_list arguments;
    va_start(arguments, format);
    append_line(report, "error: ", format, arguments);
    va_end(arguments);
    return false;
}

bool report_no_memory(Report *report) {
    return !report_lacks_memory(report) &&
           report_error(report, STATUS_SIMULATION_FAILED, NO_MEMORY);
}

bool report_lacks_memory(const Report *report) {
    return strstr(report->text, "error: " NO_MEMORY) != NULL;
}

void report_warning(Report *report, const char *format, ...) {
    if (++report->warnings > MAX_WARNINGS) {
        if (report->warnings == MAX_WARNINGS + 1)
            report_detail(report, "(more warnings are not shown)");
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    append_line(report, "warning: ", format, arguments);
    va_end(arguments);
}

void report_note(Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_line(report, "note: ", format, arguments);
    va_end(arguments);
}

void report_detail(Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_line(report, "    ", format, arguments);
    va_end(arguments);
}

void report_clear(Report *report) {
    report->status = STATUS_OK;
    report->errors = report->warnings = 0;
    report->length = 0;
    report->text[0] = '\0';
}

void report_append(Report *report, const Report *other) {
    if (report->errors == 0)
        report->status = other->status;
    report->errors += other->errors;
    report->warnings += other->warnings;
    if (report->length + other->length + sizeof OVERFLOW_LINE < sizeof report->text) {
        memcpy(report->text + report->length, other->text, other->length + 1);
        report->length += other->length;
    } else {
        snprintf(report->text + report->length, sizeof report->text - report->length, "%s",
                 OVERFLOW_LINE);
    }
}

bool report_strictly(Report *report, Status status) {
    return report_error(report, status, "--strict makes warnings errors");
}
