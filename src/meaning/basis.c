#include "meaning/basis.h"

#include <math.h>

#include "base/hash.h"
#include "base/small.h"
#include "meaning/look.h"
#include "store/meaning.h"

/* No blob unless the store has one of that kind, made from the same inputs by the same method. */
static ds_blob stored_basis(ds_store *store, ds_basis_kind kind, uint64_t inputs, uint32_t method)
{
    ds_arena scratch = {0};
    ds_error ignored;
    ds_basis_record *record = NULL;
    ds_blob values = {0};

    ds_record_get(store, &ds_basis_type, DS_KEY(kind), &scratch, &record, &ignored);
    if (record && record->made.inputs == inputs && record->made.method == method)
        values = record->values;

    ds_arena_free(&scratch);
    return values;
}

static bool put_basis(ds_store *store, ds_basis_kind kind, ds_provenance made, const float *values,
                      size_t count, ds_error *err)
{
    ds_basis_record record = {.kind = kind, .made = made};

    if (!ds_blob_write(store, values, count * sizeof *values, &record.values, err))
        return false;
    return ds_record_put(store, &ds_basis_type, &record, err);
}

/* Thumbnails that follow each other, read at once. */
typedef struct {
    const uint64_t *ends;
    size_t first, count;
    const char *bytes;
    float *measures;  /* of all images */
    ds_error *errors; /* one for each thread, with no message while all is well */
} thumbnails;

static uint64_t start_of(const thumbnails *batch, size_t row)
{
    return row ? batch->ends[row - 1] : 0;
}

static void measure_thumbnail(void *context, size_t index, size_t thread)
{
    const thumbnails *batch = context;
    size_t row = batch->first + index;
    size_t size = batch->ends[row] - start_of(batch, row);
    float *measures = batch->measures + row * DS_LOOK_MEASURES;

    for (size_t i = 0; i < DS_LOOK_MEASURES; i++)
        measures[i] = NAN;
    if (size == 0)
        return;

    const char *bytes = batch->bytes + (start_of(batch, row) - start_of(batch, batch->first));
    ds_arena scratch = {0};
    ds_picture picture;
    if (ds_picture_decode(bytes, size, DS_THUMBNAIL_SIDE / 2, &scratch, &picture, &batch->errors[thread]))
        ds_look_of(&picture, measures);
    ds_arena_free(&scratch);
}

static bool measure_batch(ds_store *store, const ds_blob *blob, thumbnails *batch, ds_pool *pool,
                          ds_arena *scratch, ds_error *err)
{
    uint64_t start = start_of(batch, batch->first);
    size_t size = start_of(batch, batch->first + batch->count) - start;
    char *bytes = ds_new(scratch, char, size, err);
    if (!bytes || !ds_blob_read(store, blob, start, size, bytes, err))
        return false;

    size_t threads = ds_pool_threads(pool);
    batch->bytes = bytes;
    batch->errors = ds_few(scratch, ds_error, threads);
    ds_pool_run(pool, batch->count, measure_thumbnail, batch);

    for (size_t i = 0; i < threads; i++) {
        if (*batch->errors[i].message)
            return ds_fail(err, "a thumbnail: %s", batch->errors[i].message);
    }
    return true;
}

static bool measure_all(ds_store *store, const ds_images_record *images, float *measures, ds_pool *pool,
                        const ds_progress *progress, ds_error *err)
{
    enum { PICTURES_AT_ONCE = 256 };
    thumbnails batch = {.ends = images->thumbnail_ends};
    batch.measures = measures;

    for (; batch.first < images->count; batch.first += batch.count) {
        double done = (double)batch.first / (double)images->count;
        if (!ds_progress_report(progress, done, err, "measuring the look of the pictures"))
            return false;

        ds_arena scratch = {0};
        batch.count = DS_MIN((size_t)PICTURES_AT_ONCE, images->count - batch.first);
        bool ok = measure_batch(store, &images->thumbnails, &batch, pool, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

float *ds_look_basis(ds_store *store, const ds_images_record *images, ds_pool *pool, ds_arena *arena,
                     const ds_progress *progress, ds_error *err)
{
    size_t count = images->count * DS_LOOK_MEASURES;
    float *measures = ds_new(arena, float, count, err);
    if (!measures)
        return NULL;

    uint64_t inputs = ds_hash_bytes(images->thumbnails.hash, images->thumbnail_ends,
                                    images->count * sizeof *images->thumbnail_ends);
    ds_blob stored = stored_basis(store, DS_LOOK_BASIS, inputs, DS_LOOK_METHOD);
    if (stored.id)
        return ds_blob_read(store, &stored, 0, count * sizeof *measures, measures, err) ? measures : NULL;

    if (!measure_all(store, images, measures, pool, progress, err))
        return NULL;

    ds_provenance made = ds_provenance_now(inputs, DS_LOOK_METHOD, "");
    return put_basis(store, DS_LOOK_BASIS, made, measures, count, err) ? measures : NULL;
}

static size_t word_basis_count(size_t columns)
{
    return (2 + columns) * columns;
}

static uint64_t word_basis_inputs(const ds_words_record *words)
{
    uint64_t hash = ds_hash_number(words->items.hash, words->vocabulary.hash);
    return ds_hash_number(hash, words->made.inputs);
}

static ds_blob stored_word_basis(ds_store *store, const ds_words_record *words)
{
    return stored_basis(store, DS_WORD_BASIS, word_basis_inputs(words), DS_MEANING_METHOD);
}

bool ds_word_basis_new(size_t columns, ds_arena *arena, ds_word_basis *basis, ds_error *err)
{
    float *values = ds_new(arena, float, word_basis_count(columns), err);
    if (!values)
        return false;

    *basis = (ds_word_basis){columns, values, values + columns, values + 2 * columns};
    return true;
}

bool ds_word_basis_exists(ds_store *store, const ds_words_record *words)
{
    return stored_word_basis(store, words).id != 0;
}

bool ds_word_basis_put(ds_store *store, const ds_words_record *words, const ds_word_basis *basis,
                       ds_error *err)
{
    if (ds_word_basis_exists(store, words))
        return true;

    ds_provenance made = ds_provenance_now(word_basis_inputs(words), DS_MEANING_METHOD, "");
    return put_basis(store, DS_WORD_BASIS, made, basis->mean_word, word_basis_count(basis->columns), err);
}

bool ds_word_basis_get(ds_store *store, const ds_words_record *words, ds_arena *arena, ds_word_basis *basis,
                       ds_error *err)
{
    ds_blob stored = stored_word_basis(store, words);
    if (!stored.id)
        return ds_fail(err, "no dimension is named with the study's words yet; run `dimscope compute`");
    if (!ds_word_basis_new(words->columns, arena, basis, err))
        return false;

    size_t size = word_basis_count(words->columns) * sizeof(float);
    return ds_blob_read(store, &stored, 0, size, basis->mean_word, err);
}
