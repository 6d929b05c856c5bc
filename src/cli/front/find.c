/* `find`: dimensions by what they mean. */
#include "base/small.h"
#include "cli/query.h"

/* The worker prints the result. */
static bool ask_model(ds_call *call, ds_query query, ds_error *err)
{
    const char **words = NULL;
    size_t count = 0;

    ds_append(&call->arena, words, count, "find-anew");
    for (const ds_given *given = call->given; given < call->given + call->given_count; given++)
        ds_append(&call->arena, words, count,
                  ds_format(&call->arena, "--%s=%s", given->option->name, given->value));
    ds_append(&call->arena, words, count, "--");
    ds_append(&call->arena, words, count, query.text);
    ds_append(&call->arena, words, count, NULL);

    return ds_run_command(call->store_path, words, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_query query;
    if (!ds_call_query(call, &query, err))
        return false;
    if (query.is_picture)
        return ask_model(call, query, err);

    const ds_study *study = call->study;
    const ds_table *found = ds_find_dims(study, query, &call->arena, err);
    if (!found)
        return false;

    bool is_new_word = study->words && ds_find_word(study, query.text) == DS_NONE;
    if (is_new_word && !found->row_count)
        return ask_model(call, query, err);
    return ds_call_print_found(call, query, found, err);
}

const ds_command ds_command_find = {
    .operands = "WORD...|PICTURE",
    .least = 1,
    .most = DS_NONE,
    .details = "Lists the dimensions that go with the words, the strongest first. Notes, categories, labels "
               "and looks, such as green or horizontal, are always searched. After `describe`, so is its "
               "vocabulary. For other words, and for a picture, the image-text model is run, which needs "
               "Python.\n\n"
               "  dimscope find bird\n"
               "  dimscope find musical instrument --where 'model = resnet18'\n"
               "  dimscope find photo.jpg",
    .options = ds_find_options,
    .run = run,
};
