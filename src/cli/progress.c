#include "cli/progress.h"

#include "base/arena.h"
#include "base/cpu.h"
#include "base/signals.h"
#include "base/vec.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double BAR_INTERVAL = 0.1; // s
static const double LOG_INTERVAL = 3;
static const char BAR[] = "########################";
static const char CLEAR_LINE[] = "\r\033[K";

static atomic_int caught_signal; // a handler can reach nothing but a global

static void note_signal(int number) {
    if (atomic_exchange(&caught_signal, number) == SIGINT && number == SIGINT)
        _exit(128 + SIGINT);
}

int progress_signal(void) { return caught_signal; }

Progress progress_start(const char *unit, int64_t total, bool quiet) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (int i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        struct sigaction before;
        bool under_nohup = STOP_SIGNALS[i] == SIGHUP && sigaction(SIGHUP, NULL, &before) == 0 &&
                           before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(STOP_SIGNALS[i], &action, NULL);
    }
    const char *term = getenv("TERM");
    bool terminal = isatty(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0);
    double now = cpu_wall_time();
    return (Progress){unit,     total, -1,  quiet,
                      terminal, false, now, now + (terminal ? 0 : LOG_INTERVAL)};
}

// The bar must fit the terminal, as one that wrapped would leave a trail of lines.
static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void show(Progress *progress, int64_t done, double elapsed) {
    double fraction = (double)done / (double)progress->total;
    double rate = (double)(done - progress->first) / elapsed;
    int64_t left = (int64_t)fmin((double)(progress->total - done) / rate + 0.5, 1e9);
    char figures[128];
    int length = snprintf(figures, sizeof figures,
                          "%3d%%  %" PRId64 "/%" PRId64 " %s  %.*f %s/s  %" PRId64 ":%02d left",
                          (int)(100 * fraction), done, progress->total, progress->unit,
                          rate < 100 ? 1 : 0, rate, progress->unit, left / 60, (int)(left % 60));
    if (!progress->terminal) {
        fprintf(stderr, "%s\n", figures);
        return;
    }
    int room = terminal_width() - 1;
    int width = clamp_int(room - length - 3, 0, sizeof BAR - 1);
    fprintf(stderr, "%s[%-*.*s] %.*s", CLEAR_LINE, width, (int)(fraction * width), BAR,
            max_int(0, room - width - 3), figures);
    progress->bar_shown = true;
}

bool progress_watch(void *context, int64_t done) {
    Progress *progress = context;
    double now = cpu_wall_time();
    if (progress->first < 0)
        progress->first = done;
    if (!progress->quiet && done > progress->first && now >= progress->next_update) {
        progress->next_update = now + (progress->terminal ? BAR_INTERVAL : LOG_INTERVAL);
        show(progress, done, now - progress->started);
    }
    return caught_signal == 0;
}

void progress_hide(Progress *progress) {
    if (progress->bar_shown)
        fputs(CLEAR_LINE, stderr);
    progress->bar_shown = false;
}

double progress_end(Progress *progress) {
    progress_hide(progress);
    return cpu_wall_time() - progress->started;
}
