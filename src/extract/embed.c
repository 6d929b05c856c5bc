#include "extract/embed.h"

#include <math.h>
#include <string.h>

#include "extract/runner.h"
#include "extract/vocabulary.h"

bool ds_make_unit_length(float *row, size_t columns)
{
    double squares = 0;
    for (size_t i = 0; i < columns; i++)
        squares += (double)row[i] * row[i];
    if (!isfinite(squares) || squares == 0)
        return false;

    double length = sqrt(squares);
    for (size_t i = 0; i < columns; i++)
        row[i] = (float)(row[i] / length);
    return true;
}

static float *run(ds_runner *runner, ds_embedder *embedder, ds_arena *arena, ds_error *err)
{
    if (!ds_runner_start(runner, err))
        return NULL;

    size_t columns = runner->taps->columns;
    if (embedder->columns && columns != embedder->columns) {
        ds_error_set(err, DS_FAILURE,
                     "it gives %zu features, where it gave %zu before; run `dimscope describe --replace`",
                     columns, embedder->columns);
        return NULL;
    }
    embedder->columns = columns;

    float *rows = ds_runner_collect(runner, arena, err);
    for (size_t item = 0; rows && item < runner->feed->count; item++) {
        if (!ds_make_unit_length(rows + item * columns, columns)) {
            ds_error_set(err, DS_FAILURE, "it gives only zeros for %s", runner->feed->names[item]);
            return NULL;
        }
    }
    return rows;
}

float *ds_embed_feed(ds_embedder *embedder, ds_feed *feed, const ds_progress *progress, ds_arena *arena,
                     ds_error *err)
{
    ds_runner runner = {
        .options = embedder->options,
        .network = embedder->network,
        .joint = true,
        .tap_count = 1,
        .taps = &(ds_tap){.layer = DS_DEFAULT_LAYER},
        .feed = feed,
        .pool = embedder->pool,
        .progress = progress,
    };
    float *rows = run(&runner, embedder, arena, err);
    ds_runner_stop(&runner);

    if (!rows && err->kind != DS_CANCELLED)
        ds_error_locate(err, "%s", embedder->network);
    return rows;
}

float *ds_embed_words(ds_embedder *embedder, const char **words, const uint32_t *kinds, size_t count,
                      const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_feed feed = {.count = count, .names = words, .texts = ds_new(arena, const char *, count, err)};
    if (!feed.texts)
        return NULL;

    for (size_t i = 0; i < count; i++) {
        feed.texts[i] = ds_word_prompt(words[i], kinds ? kinds[i] : DS_NOUN, arena, err);
        if (!feed.texts[i])
            return NULL;
    }
    return ds_embed_feed(embedder, &feed, progress, arena, err);
}

float *ds_embed_query(const ds_words_record *words, const char *query, bool is_picture, ds_pool *pool,
                      const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_extract_request options = {.program = ds_extract_program(arena), .batch = 1};
    ds_embedder embedder = {words->network, &options, pool, words->columns};
    if (!is_picture)
        return ds_embed_words(&embedder, &query, NULL, 1, progress, arena, err);

    ds_feed feed = {0};
    float *row = NULL;
    if (ds_feed_choose(&feed, NULL, 0, &query, 1, err))
        row = ds_embed_feed(&embedder, &feed, progress, arena, err);
    ds_feed_close(&feed);
    return row;
}
