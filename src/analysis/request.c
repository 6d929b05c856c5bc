#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "base/hash.h"

const char *ds_request_text(const ds_request *request, const char *option)
{
    for (size_t i = request->setting_count; i-- > 0;)
        if (strcmp(request->settings[i].name, option) == 0)
            return request->settings[i].value;

    const ds_option *declared = ds_option_find(request->analysis->options, option);
    return declared ? declared->fallback : NULL;
}

double ds_request_number(const ds_request *request, const char *option)
{
    const char *text = ds_request_text(request, option);
    double value;
    return text && ds_parse_number(text, &value) ? value : NAN;
}

const char **ds_request_list(const ds_request *request, const char *option, size_t *count, ds_arena *arena)
{
    const char *text = ds_request_text(request, option);
    char *rest = ds_copy_text(arena, text ? text : "");

    const char **items = ds_few(arena, const char *, strlen(rest));
    *count = 0;
    while (rest) {
        const char *item = strsep(&rest, ",");
        if (*item)
            items[(*count)++] = item + strspn(item, " ");
    }
    return items;
}

bool ds_request_is_as_published(const ds_request *request)
{
    return ds_request_text(request, "as-published") != NULL;
}

static bool check_option(const ds_request *request, const ds_option *option, ds_error *err)
{
    const char *text = ds_request_text(request, option->name);
    if (!text && option->required)
        return ds_fail_usage(err, "analyze %s needs --%s %s: %s", request->analysis->name, option->name,
                             option->value, option->help);
    if (!text || !option->value)
        return true;

    if (!*text)
        return ds_fail_usage(err, "--%s takes %s, not ''", option->name, option->value);
    return ds_option_check(option, text, err);
}

bool ds_request_check(const ds_request *request, ds_error *err)
{
    const ds_analysis *analysis = request->analysis;
    for (size_t i = 0; i < request->setting_count; i++)
        if (!ds_option_find(analysis->options, request->settings[i].name))
            return ds_fail_usage(err, "analyze %s has no option --%s; see `dimscope analyze %s --help`",
                                 analysis->name, request->settings[i].name, analysis->name);

    for (const ds_option *option = analysis->options; option->name; option++)
        if (!check_option(request, option, err))
            return false;
    return true;
}

ds_request ds_request_of(const ds_analysis *analysis, const ds_result_record *result)
{
    return (ds_request){analysis, result->where, result->setting_count, result->settings};
}

/* NULL unless it is given and differs from the default. */
static const char *departure(const ds_request *request, const ds_option *option)
{
    const char *text = ds_request_text(request, option->name);
    return text && option->fallback && strcmp(text, option->fallback) == 0 ? NULL : text;
}

const char **ds_request_words(const ds_request *request, ds_arena *arena, ds_error *err)
{
    const char **words = ds_new(arena, const char *, 2 * request->setting_count + 5, err);
    if (!words)
        return NULL;

    size_t count = 0;
    words[count++] = "analyze";
    words[count++] = request->analysis->name;

    for (const ds_option *option = request->analysis->options; option->name; option++) {
        const char *text = departure(request, option);
        if (!text)
            continue;
        words[count++] = ds_format(arena, "--%s", option->name);
        if (option->value)
            words[count++] = text;
    }

    if (request->where && *request->where) {
        words[count++] = "--where";
        words[count] = request->where;
    }
    return words;
}

ds_key ds_request_key(const ds_study *study, const ds_request *request)
{
    uint64_t hash = ds_hash_text(0, request->where ? request->where : "");
    for (const ds_option *option = request->analysis->options; option->name; option++) {
        const char *text = departure(request, option);
        if (text && !option->is_action)
            hash = ds_hash_text(ds_hash_text(hash, option->name), text);
    }
    return DS_KEY(ds_hash_text(0, request->analysis->name), study->rank, hash);
}
