#include "cli/request.h"

#include <string.h>

static ds_option *gather(ds_arena *arena, ds_error *err)
{
    ds_option *options = NULL;
    size_t count = 0;
    for (const ds_analysis *analysis = ds_analyses; analysis < ds_analyses + ds_analysis_count; analysis++) {
        for (const ds_option *option = analysis->options; option && option->name; option++) {
            size_t i = 0;
            while (i < count && strcmp(options[i].name, option->name) != 0)
                i++;
            if (i == count) {
                if (!(options = ds_arena_grow(arena, options, count, sizeof *options, err)))
                    return NULL;
                options[count++] = (ds_option){option->name, option->value, NULL, 0};
            } else if (option->value && strcmp(options[i].value, option->value) != 0) {
                options[i].value = "VALUE";
            }
            const char *help = options[i].help;
            if (!(options[i].help =
                      ds_arena_format(arena, err, "%s %s", help ? help : "for", analysis->name)))
                return NULL;
        }
    }
    if ((options = ds_arena_grow(arena, options, count, sizeof *options, err)))
        options[count] = (ds_option){0};
    return options;
}

const ds_option *ds_analysis_options(ds_arena *arena, ds_error *err)
{
    return gather(arena, err);
}

const ds_option *ds_unlisted_analysis_options(ds_arena *arena, ds_error *err)
{
    ds_option *options = gather(arena, err);
    for (ds_option *option = options; option && option->name; option++)
        option->help = NULL;
    return options;
}

bool ds_call_is_analysis_option(const ds_call *call, const char *name)
{
    for (const ds_option *own = call->command->options; own->name; own++)
        if (!strcmp(own->name, name))
            return false;
    for (size_t i = 0; i < ds_analysis_count; i++)
        if (ds_option_find(ds_analyses[i].options, name))
            return true;
    return false;
}

bool ds_call_request(ds_call *call, const char *name, ds_request *request, ds_error *err)
{
    *request = (ds_request){ds_analysis_find(name, err), ds_call_text(call, "where"), 0, NULL};
    const ds_option *options = request->analysis ? gather(&call->arena, err) : NULL;
    if (!options || !(request->settings = ds_new(&call->arena, ds_setting, call->given_count, err)))
        return false;
    for (const ds_option *option = options; option->name; option++)
        if (ds_call_has(call, option->name) && (ds_option_find(request->analysis->options, option->name) ||
                                                ds_call_is_analysis_option(call, option->name)))
            request->settings[request->setting_count++] =
                (ds_setting){option->name, ds_call_text(call, option->name)};
    return ds_request_check(request, err);
}
