/* Progress and messages on stderr: a bar on a terminal, and a few plain lines elsewhere. */
#include "cli/frame.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"

enum { BAR_WIDTH = 20 };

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

/* The estimate counts as much as the first few percent, and the measured pace takes over from there. */
static double seconds_left(const ds_reporter *reporter, double fraction, double elapsed)
{
    double weight = reporter->estimate > 0 ? 0.03 : 0;
    if (weight == 0 && (fraction < 0.01 || elapsed < 1))
        return NAN;
    return (1 - fraction) * (elapsed + weight * reporter->estimate) / (fraction + weight);
}

static void show(ds_reporter *reporter, double fraction, double left, const char *activity)
{
    ds_buffer line = {0};
    for (int i = 0; reporter->terminal && i < BAR_WIDTH; i++)
        ds_buffer_text(&line, i + 0.5 < fraction * BAR_WIDTH ? "#" : ".");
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

static bool report(void *context, double fraction, const char *activity)
{
    ds_reporter *reporter = context;
    double now = ds_clock(), elapsed = now - reporter->started, since = now - reporter->last_shown;
    double left = seconds_left(reporter, fraction, elapsed);
    bool due = reporter->terminal ? elapsed > 0.3 && since > 0.1
                                  : since > 10 && fraction >= reporter->last_fraction + 0.1;
    if (due) {
        show(reporter, fraction, left, activity);
        reporter->last_shown = now;
        reporter->last_fraction = fraction;
    }
    if (reporter->on_report)
        reporter->on_report(reporter->listener, fraction, left, activity);
    return !caught;
}

static void say(void *context, bool warning, const char *message)
{
    ds_reporter *reporter = context;
    ds_buffer line = {0};
    ds_buffer_text(&line, warning ? "warning: " : "");
    ds_text_printable(&line, message);
    ds_reporter_clear(reporter);
    fprintf(stderr, "%s\n", ds_buffer_string(&line));
    if (reporter->on_line)
        reporter->on_line(reporter->listener, ds_buffer_string(&line));
    ds_buffer_free(&line);
}

void ds_reporter_expect(ds_reporter *reporter, double seconds)
{
    reporter->started = reporter->last_shown = ds_clock();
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
