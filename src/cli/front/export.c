#include "cli/front/export.h"

#include "base/small.h"
#include "cli/frame.h"

enum { LEAST_TILE = 8, LARGEST_TILE = 2048 };

static void list_file(void *context, const char *path)
{
    const ds_call *call = context;
    ds_buffer line = {0};
    ds_text_printable(&line, path);

    ds_reporter_clear(call->reporter);
    puts(ds_buffer_string(&line));
    fflush(stdout);
    ds_buffer_free(&line);
}

const ds_export *ds_call_export(ds_call *call)
{
    ds_export *export = ds_one(&call->arena, ds_export);
    *export = (ds_export){call->study, &call->arena, call->progress, list_file, call};
    return export;
}

bool ds_call_montage_format(const ds_call *call, ds_montage_format *format, ds_error *err)
{
    *format = (ds_montage_format){.plain = ds_call_has(call, "plain"), .whole = ds_call_has(call, "whole")};
    if (!ds_call_count(call, "tile", LEAST_TILE, LARGEST_TILE, &format->tile, err))
        return false;
    if (!ds_call_count(call, "top", 1, DS_STORED_TOP, &format->top, err))
        return false;
    return ds_call_count(call, "across", 1, SIZE_MAX, &format->across, err);
}

void ds_stamp_call(ds_stamp *stamp, const ds_call *call)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const ds_given *given = &call->given[i];
        if (ds_choice_position("store|rank|output", given->option->name) == DS_NONE)
            ds_stamp_given(stamp, given->option, given->value);
    }
}
