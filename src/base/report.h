// Errors and warnings, collected as text for the caller to show.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The values are the program's exit codes.
typedef enum {
    STATUS_OK = 0,
    STATUS_BAD_INPUT = 2,
    STATUS_OUTPUT_FAILED = 3,
    STATUS_SIMULATION_FAILED = 4,
} Status;

// A report starts as all zeros. Its size is fixed, so that it can still report a lack of memory.
typedef struct {
    Status status; // of the first error
    int errors;
    int warnings;
    size_t length;
    char text[32768]; // lines that start with "error: ", "warning: " or "note: "
} Report;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// These return false, so that a failing function can end with `return report_error(...)`.
PRINTF_LIKE(3) bool report_error(Report *report, Status status, const char *format, ...);
bool report_no_memory(Report *report);

// Adds the error that follows a warning under --strict.
bool report_strictly(Report *report, Status status);

// Whether the report has the error of report_no_memory, which is added at most once.
bool report_lacks_memory(const Report *report);

PRINTF_LIKE(2) void report_warning(Report *report, const char *format, ...);

// Adds a line that is neither an error nor a warning.
PRINTF_LIKE(2) void report_note(Report *report, const char *format, ...);

// Adds an indented line under the last message.
PRINTF_LIKE(2) void report_detail(Report *report, const char *format, ...);

// Replaces a control character. Messages quote users' text, which must not steer a terminal or
// forge a line.
static inline char report_plain(char c) {
    return (unsigned char)c < ' ' || c == '\x7f' ? (char)' ' : c;
}

void report_clear(Report *report);

// Adds another report's messages.
void report_append(Report *report, const Report *other);
