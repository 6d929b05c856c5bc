#include "cli/request.h"

#include <string.h>

/* Adds an analysis's option to the list or, if another analysis has it too, adds the analysis to its help. */
static ds_option *add_option(ds_option *options, size_t *count, const ds_option *option, const char *analysis,
                             ds_arena *arena)
{
    size_t i = 0;
    while (i < *count && strcmp(options[i].name, option->name) != 0)
        i++;
    if (i == *count)
        ds_append(arena, options, *count, (ds_option){option->name, option->value, "for"});

    if (option->value && strcmp(options[i].value, option->value) != 0)
        options[i].value = "VALUE";
    options[i].help = ds_format(arena, "%s %s", options[i].help, analysis);
    return options;
}

static bool is_common(const ds_option *option)
{
    for (size_t i = 0; i < ds_analysis_count; i++)
        if (!ds_option_find(ds_analyses[i]->options, option->name))
            return false;
    return true;
}

static ds_option *gather(ds_arena *arena)
{
    ds_option *options = NULL;
    size_t count = 0;
    for (size_t i = 0; i < ds_analysis_count; i++) {
        for (const ds_option *option = ds_analyses[i]->options; option->name; option++) {
            if (!is_common(option))
                options = add_option(options, &count, option, ds_analyses[i]->name, arena);
            else if (i == 0)
                ds_append(arena, options, count, *option);
        }
    }

    ds_append(arena, options, count, (ds_option){0});
    return options;
}

const ds_option *ds_analysis_options(ds_arena *arena, ds_error *err)
{
    (void)err;
    return gather(arena);
}

const ds_option *ds_unlisted_analysis_options(ds_arena *arena, ds_error *err)
{
    (void)err;
    ds_option *options = gather(arena);
    for (ds_option *option = options; option->name; option++)
        option->help = NULL;
    return options;
}

bool ds_call_is_analysis_option(const ds_call *call, const char *name)
{
    for (const ds_option *own = call->command->options; own->name; own++)
        if (!strcmp(own->name, name))
            return false;
    for (size_t i = 0; i < ds_analysis_count; i++)
        if (ds_option_find(ds_analyses[i]->options, name))
            return true;
    return false;
}

bool ds_call_request(ds_call *call, const char *name, ds_request *request, ds_error *err)
{
    *request = (ds_request){ds_analysis_find(name, err), ds_call_text(call, "where"), 0, NULL};
    if (!request->analysis)
        return false;

    /* The option of another analysis is taken too, so that the check can refuse it by name. */
    for (const ds_option *option = gather(&call->arena); option->name; option++) {
        const char *value = ds_call_text(call, option->name);
        bool is_own = ds_option_find(request->analysis->options, option->name);
        if (value && (is_own || ds_call_is_analysis_option(call, option->name)))
            ds_append(&call->arena, request->settings, request->setting_count,
                      (ds_setting){option->name, value});
    }
    return ds_request_check(request, err);
}

bool ds_call_read_allowance(const ds_call *call, ds_job_request *request, ds_error *err)
{
    if (!ds_call_count(call, "threads", 1, DS_MOST_THREADS, &request->threads, err))
        return false;
    return ds_call_size(call, "memory", &request->memory, err);
}
