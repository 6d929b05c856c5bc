#include "cli/front/export.h"

#include <string.h>

#include "cli/frame.h"

enum { LEAST_TILE = 8, LARGEST_TILE = 2048 };

bool ds_call_montage_format(const ds_call *call, ds_montage_format *format, ds_error *err)
{
    *format = (ds_montage_format){.plain = ds_call_has(call, "plain"), .whole = ds_call_has(call, "whole")};
    return ds_call_count(call, "tile", LEAST_TILE, LARGEST_TILE, &format->tile, err) &&
           ds_call_count(call, "top", 1, DS_STORED_TOP, &format->top, err) &&
           ds_call_count(call, "across", 1, SIZE_MAX, &format->across, err);
}

static bool is_among(const char *name, const char *const *names)
{
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names && *names;
}

void ds_stamp_call(ds_stamp *stamp, const ds_call *call, const char *const *skipped)
{
    static const char *const implied[] = {"store", "rank", "output", NULL};
    for (const ds_given *given = call->given; given < call->given + call->given_count; given++) {
        const ds_option *option = given->option;
        if (!is_among(option->name, implied) && !is_among(option->name, skipped))
            ds_stamp_option(stamp, option->name, option->value ? given->value : NULL);
    }
}

void ds_warn_of_stale(const ds_call *call)
{
    ds_warn(call->progress, "this shows stale results; `dimscope compute` brings them up to date");
}

bool ds_is_figure_path(const char *path)
{
    return ds_text_ends(path, ".png") || ds_text_ends(path, ".svg");
}

void ds_call_wrote(const ds_call *call, const char *path)
{
    ds_buffer line = {0};
    ds_text_printable(&line, path);
    ds_reporter_clear(call->reporter);
    puts(ds_buffer_string(&line));
    fflush(stdout);
    ds_buffer_free(&line);
}
