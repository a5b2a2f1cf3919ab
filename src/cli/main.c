#include "cli/commands.h"
#include "clothsim.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static int dispatch(const Options *options) {
    static int (*const commands[COMMAND_COUNT])(const Options *) = {
        [COMMAND_RUN] = command_run,       [COMMAND_SWEEP] = command_sweep,
        [COMMAND_CHECK] = command_check,   [COMMAND_EXAMPLE] = command_example,
        [COMMAND_SCHEMA] = command_schema, [COMMAND_COMPARE] = command_compare,
    };
    if (options->help)
        options_print_help(options->command);
    else if (options->version)
        puts("clothsim-batch " CLOTHSIM_VERSION);
    else
        return commands[options->command](options);
    return STATUS_OK;
}

int main(int argc, char **argv) {
    // A closed pipe or a file size limit should be a failed write, with its message.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); // if our parent ignored it, ffmpeg's exit code would be lost
    team_ignore_binding();
    Report report = {0};
    Options options;
    int exit_code = options_parse(&options, argc, argv, &report) ? dispatch(&options)
                                                                 : show_report(&report, NULL);
    arena_free(&options.arena);
    if (exit_code == STATUS_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        report_error(&report, STATUS_OUTPUT_FAILED, "cannot write to stdout: %s", strerror(errno));
        return show_report(&report, NULL);
    }
    return exit_code;
}
