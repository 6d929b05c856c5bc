/* The items that networks are shown: a store's originals, the pictures in a folder or zip, or texts. */
#ifndef DIMSCOPE_EXTRACT_FEED_H
#define DIMSCOPE_EXTRACT_FEED_H

#include "extract/extract.h"
#include "format/picture.h"
#include "study/originals.h"

/* Start with {0}, and do not move it. With only `count`, `names` and `texts`, it feeds any list of texts. */
typedef struct {
    ds_arena arena;
    size_t count;
    const char **names; /* as a row list has them */
    ds_images_record *images;

    const char **texts;      /* NULL for pictures */
    const char *text_column; /* where they are from */

    ds_originals *originals;
    bool *warned;
    const size_t *rows; /* NULL, or each item's row of `images`; DS_NONE for the file that `names` gives */
} ds_feed;

bool ds_feed_open(ds_feed *feed, ds_store *store, const ds_extract_request *request, ds_error *err);
/* Feeds those rows instead, and then those files, which must be pictures. A feed of files needs no opening.
 */
bool ds_feed_choose(ds_feed *feed, const size_t *rows, size_t row_count, const char *const *files,
                    size_t file_count, ds_error *err);
/* Also after a failure to open. */
void ds_feed_close(ds_feed *feed);

/* Whether its rows stand for pictures, attached or not, even if it feeds their labels. */
bool ds_feed_is_of_pictures(const ds_feed *feed);
/* A hash of all the texts, or of the files of an evenly spaced sample of the pictures. */
uint64_t ds_feed_fingerprint(const ds_feed *feed);

typedef bool ds_picture_taker(void *context, const ds_picture *picture, ds_error *err);

/* Hands over pictures first..first+count-1 in order, upright and opaque; squashed to `side` unless that is 0.
 * One that cannot be decoded is plain grey, with a warning. */
bool ds_feed_read(ds_feed *feed, size_t first, size_t count, size_t side, ds_pool *pool,
                  ds_picture_taker *take, void *context, const ds_progress *progress, ds_error *err);

#endif
