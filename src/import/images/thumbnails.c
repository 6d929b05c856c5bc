/* Decodes pictures on all threads, a batch at a time, and appends their thumbnails in the rows' order. */
#include "import/images/private.h"

#include "base/text.h"
#include "format/picture.h"
#include "study/originals.h"

enum { BATCH = 64, MOST_WARNINGS = 10 };

typedef struct {
    ds_buffer bytes;
    bool failed, damaged;
    ds_error err;
} thumbnail;

typedef struct {
    ds_store *store;
    ds_images_record *images;
    const ds_images_record *old;
    const ds_progress *progress;
    ds_originals *originals;
    ds_blob_writer *writer;
    thumbnail *batch;
    size_t first; /* the batch's first row */
    size_t made, troubled;
    uint64_t end;
} maker;

static void make_one(void *context, size_t index, size_t thread)
{
    (void)thread;
    maker *m = context;
    thumbnail *t = &m->batch[index];
    const char *path = m->images->paths[m->first + index];
    ds_buffer_clear(&t->bytes);
    t->failed = t->damaged = false;
    if (!*path)
        return;
    ds_arena arena = {0};
    size_t size = 0;
    void *file = ds_originals_load(m->originals, m->first + index, &arena, &size, &t->err);
    t->failed = !file || !(ds_picture_thumbnail(file, size, &t->bytes, &t->damaged, &t->err) ||
                           ds_fail_in(&t->err, "%s", path));
    ds_arena_free(&arena);
}

static bool append(maker *m, const void *bytes, size_t size, ds_error *err)
{
    m->end += size;
    return !size || ds_blob_append(m->writer, bytes, size, err);
}

static bool keep_old(maker *m, size_t row, ds_error *err)
{
    ds_arena arena = {0};
    void *bytes = NULL;
    size_t size = 0;
    bool ok = !m->old || (ds_thumbnail_read(m->store, m->old, row, &arena, &bytes, &size, err) &&
                          append(m, bytes, size, err));
    ds_arena_free(&arena);
    return ok;
}

static bool take(maker *m, size_t row, ds_error *err)
{
    const thumbnail *t = &m->batch[row - m->first];
    bool shown = (t->failed || t->damaged) && m->troubled++ < MOST_WARNINGS;
    if (shown && t->failed)
        ds_warn(m->progress, "%s (it keeps its row, with a placeholder)", t->err.message);
    else if (shown)
        ds_warn(m->progress, "%s is cut off or damaged (it keeps its row, with what could be read)",
                m->images->paths[row]);
    bool made = !t->failed && t->bytes.size;
    m->made += made;
    bool ok = made ? append(m, t->bytes.data, t->bytes.size, err) : keep_old(m, row, err);
    m->images->thumbnail_ends[row] = m->end;
    return ok;
}

static bool make_all(maker *m, ds_pool *pool, size_t batch_size, ds_error *err)
{
    size_t count = m->images->count;
    for (; m->first < count; m->first += batch_size) {
        size_t size = DS_MIN(batch_size, count - m->first);
        if (!ds_progress_report(m->progress, (double)m->first / (double)count, err, "reading pictures"))
            return false;
        ds_pool_run(pool, size, make_one, m);
        for (size_t i = 0; i < size; i++)
            if (!take(m, m->first + i, err))
                return false;
    }
    if (m->troubled > MOST_WARNINGS)
        ds_warn(m->progress, "%s more pictures are damaged or unreadable",
                ds_count_text(m->troubled - MOST_WARNINGS).text);
    return m->made ||
           ds_fail(err,
                   "none of the pictures in %s can be read; to go on without pictures, import a table "
                   "of their names from another folder",
                   m->images->root);
}

bool ds_thumbnails_stage(ds_store *store, ds_images_record *images, const ds_images_record *old,
                         ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    size_t batch_size = BATCH * ds_pool_threads(pool);
    maker m = {.store = store, .images = images, .old = old, .progress = progress};
    bool ok = (images->thumbnail_ends = ds_new(arena, uint64_t, images->count, err)) &&
              (m.batch = ds_new(arena, thumbnail, batch_size, err)) &&
              (m.originals = ds_originals_open(images, NULL, err)) &&
              (m.writer = ds_blob_begin(store, err)) && make_all(&m, pool, batch_size, err);
    for (size_t i = 0; m.batch && i < batch_size; i++)
        ds_buffer_free(&m.batch[i].bytes);
    ds_originals_close(m.originals);
    return ds_blob_end(m.writer, ok, &images->thumbnails, err);
}
