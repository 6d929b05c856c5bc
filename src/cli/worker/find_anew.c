/* The part of `find` that runs the image-text model: for a picture, or for words outside the vocabulary. */
#include "cli/query.h"
#include "extract/embed.h"

static bool run(ds_call *call, ds_error *err)
{
    ds_query query;
    if (!ds_call_query(call, &query, err))
        return false;

    const ds_words_record *words = call->study->words;
    if (!words)
        return ds_fail(err, "finding by a picture needs an image-text model; run `dimscope describe` first");

    ds_pool *pool = ds_call_pool(call, err);
    if (!pool)
        return false;

    query.features =
        ds_embed_query(words, query.text, query.is_picture, pool, call->progress, &call->arena, err);
    if (!query.features)
        return false;
    return ds_call_print_found(call, query, ds_find_dims(call->study, query, &call->arena, err), err);
}

const ds_command ds_command_find_anew = {
    .operands = "WORDS|PICTURE", .least = 1, .most = 1, .options = ds_find_options, .run = run};
