/* Pictures and texts as unit vectors in the space that an image-text model's towers share. Worker only. */
#ifndef DIMSCOPE_EXTRACT_EMBED_H
#define DIMSCOPE_EXTRACT_EMBED_H

#include "extract/feed.h"
#include "store/words.h"

typedef struct {
    const char *network;
    const ds_extract_request *options; /* its program, device, half and batch count */
    ds_pool *pool;
    size_t columns; /* 0 until a run has told; later runs must then agree */
} ds_embedder;

/* A row for each item, in `arena`. */
float *ds_embed_feed(ds_embedder *embedder, ds_feed *feed, const ds_progress *progress, ds_arena *arena,
                     ds_error *err);
/* Each in its ds_word_prompt. With `kinds` NULL, all are nouns. */
float *ds_embed_words(ds_embedder *embedder, const char **words, const uint32_t *kinds, size_t count,
                      const ds_progress *progress, ds_arena *arena, ds_error *err);
/* The row of one picture's file, or of one text, by the model that described a store. */
float *ds_embed_query(const ds_words_record *words, const char *query, bool is_picture, ds_pool *pool,
                      const ds_progress *progress, ds_arena *arena, ds_error *err);

/* False, and the row is left alone, if it has no direction. */
bool ds_make_unit_length(float *row, size_t columns);

#endif
