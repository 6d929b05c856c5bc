/* Progress and messages on stderr: a bar on a terminal, and a few plain lines elsewhere. */
#include "cli/frame.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "jobs/allowance.h"

enum { BAR_WIDTH = 20 };
static const double SECONDS_BEFORE_BAR = 0.3, SECONDS_BETWEEN_BARS = 0.1;
static const double SECONDS_BETWEEN_LINES = 10, SHARE_BETWEEN_LINES = 0.1;

static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
    caught = number;
}

void ds_catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND}, before;

    for (size_t i = 0; i < DS_COUNT(numbers); i++)
        /* nohup ignores SIGHUP, and that should hold. */
        if (!sigaction(numbers[i], NULL, &before) && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

int ds_caught_signal(void)
{
    return caught;
}

void ds_reporter_clear(ds_reporter *reporter)
{
    if (reporter->bar_shown)
        fputs("\r\033[K", stderr);
    reporter->bar_shown = false;
}

static void add_bar(ds_buffer *line, double fraction)
{
    for (int i = 0; i < BAR_WIDTH; i++) {
        bool is_done = i + 0.5 < fraction * BAR_WIDTH;
        ds_buffer_text(line, is_done ? "#" : ".");
    }
}

static void show(ds_reporter *reporter, double fraction, double left, const char *activity)
{
    ds_buffer line = {0};
    if (reporter->terminal)
        add_bar(&line, fraction);
    ds_buffer_format(&line, " %3.0f%%  ", floor(100 * fraction));
    if (isfinite(left))
        ds_buffer_format(&line, "%s left  ", ds_duration_text(left).text);
    ds_text_printable(&line, activity);

    if (reporter->terminal) {
        /* With wrapping off, a long line is cut and the next one replaces it. */
        fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", ds_buffer_string(&line));
        reporter->bar_shown = true;
    } else {
        fprintf(stderr, "%s\n", ds_buffer_string(&line));
    }
    ds_buffer_free(&line);
}

/* Quick work shows no bar, and a log gets ten lines at most. */
static bool is_due(const ds_reporter *reporter, double fraction, double now)
{
    double since = now - reporter->last_shown;

    if (reporter->terminal)
        return now - reporter->started > SECONDS_BEFORE_BAR && since > SECONDS_BETWEEN_BARS;
    return since > SECONDS_BETWEEN_LINES && fraction >= reporter->last_fraction + SHARE_BETWEEN_LINES;
}

static bool report(void *context, double fraction, const char *activity)
{
    ds_reporter *reporter = context;
    double now = ds_clock();

    if (is_due(reporter, fraction, now)) {
        double left = ds_seconds_left(fraction, now - reporter->started, reporter->estimate);
        show(reporter, fraction, left, activity);
        reporter->last_shown = now;
        reporter->last_fraction = fraction;
    }
    return !caught;
}

static void say(void *context, bool warning, const char *message)
{
    ds_buffer line = {0};
    if (warning)
        ds_buffer_text(&line, "warning: ");
    ds_text_printable(&line, message);

    ds_reporter_clear(context);
    fprintf(stderr, "%s\n", ds_buffer_string(&line));
    ds_buffer_free(&line);
}

void ds_reporter_expect(ds_reporter *reporter, double seconds)
{
    reporter->started = ds_clock();
    reporter->last_shown = reporter->started;
    reporter->last_fraction = 0;
    reporter->estimate = seconds;
}

void ds_reporter_start(ds_reporter *reporter)
{
    const char *term = getenv("TERM");
    *reporter = (ds_reporter){
        .progress = {.report = report, .say = say, .context = reporter, .to = 1},
        .terminal = isatty(STDERR_FILENO) && term && strcmp(term, "dumb") != 0,
    };
    ds_reporter_expect(reporter, 0);
}
