#include "dimscope/base/progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/small.h"

static double share_of_whole(const ds_progress *progress, double fraction)
{
    return progress->from + (progress->to - progress->from) * fmin(fmax(fraction, 0), 1);
}

ds_progress ds_progress_part(const ds_progress *whole, double from, double to)
{
    if (!whole)
        return (ds_progress){0};
    ds_progress part = *whole;
    part.from = share_of_whole(whole, from);
    part.to = share_of_whole(whole, to);
    return part;
}

bool ds_progress_report(const ds_progress *progress, double fraction, ds_error *err, const char *format, ...)
{
    if (!ds_check_reserve(err))
        return false;
    if (!progress || !progress->report)
        return true;

    char activity[256] = "";
    if (progress->subject)
        snprintf(activity, sizeof activity / 2, "%s ", progress->subject);
    size_t used = strlen(activity);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(activity + used, sizeof activity - used, format, arguments);
    va_end(arguments);
    if (progress->report(progress->context, share_of_whole(progress, fraction), activity))
        return true;
    ds_error_set(err, DS_CANCELLED, "cancelled");
    return false;
}

__attribute__((format(printf, 3, 0))) static void say(const ds_progress *progress, bool warning,
                                                      const char *format, va_list arguments)
{
    if (!progress || !progress->say)
        return;
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    progress->say(progress->context, warning, message);
}

void ds_note(const ds_progress *progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(progress, false, format, arguments);
    va_end(arguments);
}

void ds_warn(const ds_progress *progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(progress, true, format, arguments);
    va_end(arguments);
}
