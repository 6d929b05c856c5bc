#include "jobs/request.h"

#include <string.h>

#include "base/small.h"
#include "base/text.h"

ds_job_request ds_job_request_new(const ds_job_form *form, ds_arena *arena)
{
    return (ds_job_request){.form = form, .body = ds_small_alloc(arena, 1, form->size)};
}

void ds_job_request_show(ds_job_request *request, const char *word, ds_arena *arena)
{
    ds_append(arena, request->words, request->word_count, ds_copy_text(arena, word));
}

void ds_job_request_show_option(ds_job_request *request, const char *name, const char *value, ds_arena *arena)
{
    ds_job_request_show(request, ds_format(arena, "--%s", name), arena);
    if (value)
        ds_job_request_show(request, value, arena);
}

bool ds_read_count(const char *option, const char *text, size_t least, size_t most, size_t *value,
                   ds_error *err)
{
    uint64_t count = 0;
    if (ds_parse_count(text, &count) && count >= least && count <= most) {
        *value = count;
        return true;
    }

    if (most == SIZE_MAX)
        return ds_fail_usage(err, "--%s takes a whole number from %zu up, not '%s'", option, least, text);
    return ds_fail_usage(err, "--%s takes a whole number from %zu to %zu, not '%s'", option, least, most,
                         text);
}

void ds_code_optional_text(ds_codec *codec, const char **text)
{
    bool is_there = *text != NULL;

    ds_code_bool(codec, &is_there);
    if (is_there)
        ds_code_text(codec, text);
}

void ds_code_text_list(ds_codec *codec, const char *const **texts, size_t *count)
{
    ds_code_size(codec, count);
    ds_code_texts(codec, (const char ***)texts, *count);
}

/* All that follows the form's name. The body goes last, so that it can grow. */
static void code_request(ds_codec *codec, ds_job_request *request)
{
    ds_code_size(codec, &request->rank);
    ds_code_size(codec, &request->threads);
    ds_code_u64(codec, &request->memory);
    ds_code_size(codec, &request->word_count);
    ds_code_texts(codec, &request->words, request->word_count);

    request->form->code(codec, request->body);
}

bool ds_job_request_encode(const ds_job_request *request, ds_buffer *out, ds_error *err)
{
    ds_codec codec = {.out = out, .err = err};
    ds_job_request copy = *request;
    const char *name = request->form->name;

    ds_code_text(&codec, &name);
    code_request(&codec, &copy);
    return ds_buffer_check(out, err);
}

bool ds_job_request_decode(ds_job_request *request, const void *bytes, size_t size,
                           const ds_job_form *(*find)(const char *name), ds_arena *arena, ds_error *err)
{
    ds_codec codec = {.in = bytes, .left = size, .arena = arena, .err = err};
    const char *name = NULL;

    ds_code_text(&codec, &name);
    if (codec.failed)
        return false;

    const ds_job_form *form = find(name);
    if (!form)
        return ds_fail(err, "this version of dimscope has no job of the kind '%s'", name);

    *request = ds_job_request_new(form, arena);
    code_request(&codec, request);
    return !codec.failed;
}

bool ds_job_has_form(const ds_job_record *job, const ds_job_form *form)
{
    return !strcmp(job->kind, form->name);
}
