/* Decodes pictures on all threads, a batch at a time, and appends their thumbnails in the rows' order. */
#include "import/images/private.h"

#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/picture.h"
#include "study/originals.h"

enum { BATCH = 64, MOST_WARNINGS = 10 };

typedef struct {
    ds_buffer bytes;
    uint64_t hash; /* of the original */
    bool made, failed, damaged;
    ds_error err;
} thumbnail;

typedef struct {
    ds_image_importer *importer;
    ds_images_record *images;
    const ds_images_record *old; /* may be NULL */
    bool root_has_changed;
    ds_originals *originals;
    ds_blob_writer *writer;
    thumbnail *batch;
    size_t batch_size;
    size_t first; /* the batch's first row */
    size_t made, troubled;
    uint64_t end;
} maker;

static bool read_picture(const maker *m, size_t row, thumbnail *t, ds_arena *arena)
{
    size_t size = 0;
    const void *file = ds_originals_load(m->originals, row, arena, &size, &t->err);
    if (!file)
        return false;

    t->hash = ds_original_hash(file, size);
    if (!ds_picture_thumbnail(file, size, &t->bytes, &t->damaged, &t->err))
        return ds_fail_in(&t->err, "%s", m->images->paths[row]);
    return true;
}

static void make_one(void *context, size_t index, size_t thread)
{
    (void)thread;
    const maker *m = context;
    size_t row = m->first + index;
    thumbnail *t = &m->batch[index];
    ds_buffer_clear(&t->bytes);
    t->made = t->failed = t->damaged = false;
    if (!*m->images->paths[row])
        return;

    ds_arena arena = {0};
    t->made = read_picture(m, row, t, &arena);
    t->failed = !t->made;
    ds_arena_free(&arena);
}

static bool append(maker *m, size_t row, const void *bytes, size_t size, ds_error *err)
{
    m->end += size;
    m->images->thumbnail_ends[row] = m->end;
    if (!size)
        return true;
    return ds_blob_append(m->writer, bytes, size, err);
}

/* The row stays tied to its earlier original, where a path can say so. */
static bool keep_old(maker *m, size_t row, ds_arena *scratch, ds_error *err)
{
    const ds_images_record *old = m->old;
    if (!old)
        return append(m, row, NULL, 0, err);

    const char *path = old->paths[row];
    if (m->root_has_changed && *path && *path != '/')
        path = ds_arena_format(&m->importer->arena, err, "%s/%s", old->root, path);
    if (!path)
        return false;
    if (ds_images_has_thumbnail(old, row) || !*m->images->paths[row])
        m->images->paths[row] = path;
    m->images->picture_hashes[row] = ds_images_picture_hash(old, row);

    void *bytes = NULL;
    size_t size = 0;
    if (!ds_thumbnail_read(m->importer->store, old, row, scratch, &bytes, &size, err))
        return false;
    return append(m, row, bytes, size, err);
}

/* *same stays true for a row that had no picture. */
static bool compare_with_old(const maker *m, size_t row, const thumbnail *t, ds_arena *scratch, bool *same,
                             ds_error *err)
{
    uint64_t hash = ds_images_picture_hash(m->old, row);
    if (hash)
        *same = hash == t->hash;
    if (hash || !ds_images_has_thumbnail(m->old, row))
        return true;

    void *bytes = NULL;
    size_t size = 0;
    if (!ds_thumbnail_read(m->importer->store, m->old, row, scratch, &bytes, &size, err))
        return false;
    return ds_thumbnails_compare(bytes, size, t->bytes.data, t->bytes.size, same, err);
}

static bool take_new(maker *m, size_t row, const thumbnail *t, ds_arena *scratch, ds_error *err)
{
    bool same = true;
    if (m->old && !compare_with_old(m, row, t, scratch, &same, err))
        return false;
    if (!same && !m->importer->request->replace)
        return ds_fail(err,
                       "%s is not the picture that the store has under that name; --replace takes the new "
                       "pictures, or give them a store of their own with -s",
                       m->images->paths[row]);
    if (!same)
        m->importer->replaced++;

    m->made++;
    m->images->picture_hashes[row] = t->hash;
    return append(m, row, t->bytes.data, t->bytes.size, err);
}

static void warn_of_trouble(maker *m, size_t row, const thumbnail *t)
{
    m->troubled++;
    if (m->troubled > MOST_WARNINGS)
        return;

    const ds_progress *progress = m->importer->progress;
    if (t->damaged)
        ds_warn(progress, "%s is cut off or damaged (it keeps its row, with what could be read)",
                m->images->paths[row]);
    else if (m->old && ds_images_has_thumbnail(m->old, row))
        ds_warn(progress, "%s (its row keeps the earlier picture)", t->err.message);
    else
        ds_warn(progress, "%s (it keeps its row, with a placeholder)", t->err.message);
}

static bool take(maker *m, size_t row, ds_error *err)
{
    const thumbnail *t = &m->batch[row - m->first];
    if (t->failed || t->damaged)
        warn_of_trouble(m, row, t);

    ds_arena scratch = {0};
    bool ok = t->made ? take_new(m, row, t, &scratch, err) : keep_old(m, row, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool make_all(maker *m, ds_pool *pool, ds_error *err)
{
    const ds_progress *progress = m->importer->progress;
    size_t count = m->images->count;
    for (; m->first < count; m->first += m->batch_size) {
        if (!ds_progress_report(progress, (double)m->first / (double)count, err, "reading pictures"))
            return false;

        size_t size = DS_MIN(m->batch_size, count - m->first);
        ds_pool_run(pool, size, make_one, m);
        for (size_t i = 0; i < size; i++)
            if (!take(m, m->first + i, err))
                return false;
    }

    if (m->troubled > MOST_WARNINGS)
        ds_warn(progress, "%s more pictures are damaged or unreadable",
                ds_count_text(m->troubled - MOST_WARNINGS).text);
    if (!m->made)
        return ds_fail(err,
                       "none of the pictures in %s can be read; to go on without pictures, import a table "
                       "of their names from another folder",
                       m->images->root);
    return true;
}

static bool write_thumbnails(maker *m, ds_pool *pool, ds_error *err)
{
    m->writer = ds_blob_begin(m->importer->store, err);
    if (!m->writer)
        return false;

    bool ok = make_all(m, pool, err);
    for (size_t i = 0; i < m->batch_size; i++)
        ds_buffer_free(&m->batch[i].bytes);
    return ds_blob_end(m->writer, ok, &m->images->thumbnails, err);
}

bool ds_thumbnails_stage(ds_image_importer *importer, ds_pool *pool, ds_error *err)
{
    ds_images_record *images = &importer->images;
    const ds_images_record *old = importer->old;
    maker m = {.importer = importer, .images = images, .old = old};
    m.root_has_changed = old && strcmp(old->root, images->root) != 0 && ds_is_directory(old->root);
    m.batch_size = BATCH * ds_pool_threads(pool);

    m.batch = ds_new(&importer->arena, thumbnail, m.batch_size, err);
    images->thumbnail_ends = ds_new(&importer->arena, uint64_t, images->count, err);
    images->picture_hashes = ds_new(&importer->arena, uint64_t, images->count, err);
    if (!m.batch || !images->thumbnail_ends || !images->picture_hashes)
        return false;

    /* Without thumbnails and hashes, there is nothing that the files must match. */
    ds_images_record files = {
        .count = images->count, .filenames = images->filenames, .root = images->root, .paths = images->paths};
    m.originals = ds_originals_of(NULL, &files, NULL, err);
    if (!m.originals)
        return false;

    bool ok = write_thumbnails(&m, pool, err);
    ds_originals_close(m.originals);
    return ok;
}
