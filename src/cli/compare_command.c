// The compare command.
#include "cli/commands.h"
#include "compare/html_report.h"
#include "compare/junit.h"
#include "compare/summary.h"
#include "compare/update.h"
#include "store/atomic_file.h"
#include "store/seal.h"

#include <unistd.h>

enum { EXIT_DIFFERENT = 1, MAX_PRINTED = 5 };

static void print_line(const char *subject, const char *joint, const char *text) {
    const char *parts[] = {subject, joint, text};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        for (const char *c = parts[i]; *c; c++)
            putchar(report_plain(*c));
    }
    putchar('\n');
}

static void print_findings(const Comparison *comparison) {
    const RunReader *sides[] = {&comparison->golden, &comparison->actual};
    for (int i = 0; i < COUNT_OF(sides); i++) {
        if (*sides[i]->fault.text)
            print_line(sides[i]->path, " ", sides[i]->fault.text);
    }
    if (run_reader_next_frame(sides[0], -1) < 0 || run_reader_next_frame(sides[1], -1) < 0)
        return;
    for (int i = 0, printed = 0; i < comparison->frame_count && printed < MAX_PRINTED; i++) {
        const Verdict *verdict = &comparison->verdicts[i];
        if (verdict->outcome != FRAME_MATCHES) {
            print_line(summary_frame_name(comparison, verdict).text, ": ",
                       summary_describe_frame(comparison, verdict).text);
            printed++;
        }
    }
    if (comparison->failed_count > MAX_PRINTED)
        puts("...");
    for (int i = 0; i < comparison->note_count; i++)
        print_line("note", ": ", comparison->notes[i].text);
    puts(summary_headline(comparison).text);
}

typedef bool DocumentWriter(FILE *file, const Comparison *comparison);

static bool publish(const char *path, DocumentWriter *write, const Comparison *comparison,
                    bool force, Report *report) {
    Folder folder = {.descriptor = -1};
    AtomicFile file = {0};
    bool ok = file_check_replaceable(path, force, report) &&
              folder_open_parent(&folder, path, report) &&
              atomic_file_open(&file, &folder, path_name(path), report) &&
              (write(file.stream, comparison) || report_no_memory(report)) &&
              atomic_file_commit(&file, report);
    atomic_file_discard(&file);
    folder_close(&folder);
    return ok;
}

// Returns the path of the HTML report; or NULL if none is wanted, or memory ran out.
static const char *page_path(const Options *options, Arena *arena) {
    return options->report ? arena_format(arena, "%s%sindex.html", options->report,
                                          path_separator(options->report))
                           : NULL;
}

static bool tell(Comparison *comparison, const Options *options, Report *report) {
    bool force = options->run.force;
    if (!options->quiet || !(options->update || compare_succeeds(comparison)))
        print_findings(comparison);
    fflush(stdout);
    if (options->junit && !publish(options->junit, junit_write, comparison, force, report))
        return false;
    if (!options->report)
        return true;
    const char *page = page_path(options, &comparison->arena);
    if (!page)
        return report_no_memory(report);
    bool ok = publish(page, html_report_write, comparison, force, report);
    if (ok && !options->quiet)
        print_line("The report is", " ", page);
    return ok;
}

// Removes an earlier report, which must not stand for a comparison that could not be made.
static void remove_stale(const char *path) {
    if (path && access(path, F_OK) == 0 && file_check_replaceable(path, false, &(Report){0}))
        unlink(path);
}

int command_compare(const Options *options) {
    if (options->operand_count != 2)
        return refuse_usage("compare takes GOLDEN and ACTUAL; see clothsim-batch compare --help");
    if (options->hashes_only && !options->update)
        return refuse_usage("--hashes-only goes with --update");
    CompareOptions what = {.golden = options->operands[0],
                           .actual = options->operands[1],
                           .golden_may_be_missing = options->update,
                           .allowance = options->allowance,
                           .threads = options->run.exec.threads};
    Comparison comparison;
    Report report = {0};
    bool ok = compare_runs(&comparison, &what, &report);
    if (!ok) {
        remove_stale(options->junit);
        remove_stale(page_path(options, &comparison.arena));
    }
    ok = ok && tell(&comparison, options, &report);
    if (ok && options->update &&
        update_golden(&comparison, options->hashes_only, options->run.force, what.threads,
                      &report) &&
        !options->quiet)
        print_line("Updated", " ", what.golden);
    bool differs = ok && !options->update && !compare_succeeds(&comparison);
    compare_free(&comparison);
    int exit_code = show_report(&report, NULL);
    return differs ? EXIT_DIFFERENT : exit_code;
}
