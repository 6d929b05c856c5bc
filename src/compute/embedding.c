#include "compute/embedding.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "method/describe.h"
#include "method/pair.h"
#include "store/earlier.h"
#include "study/tables.h"

/* The parts of a key that name one fit. */
enum { MODEL_AND_RANK = 2 };

ds_fit_record ds_embedding_imported(size_t rank, size_t rows, size_t width, const char *source)
{
    return (ds_fit_record){
        .rank = rank,
        .made = ds_provenance_now(0, DS_FIT_METHOD, ""),
        .imported = true,
        .source = source,
        .rows = rows,
        .width = width,
        .alpha = NAN,
        .sigma = NAN,
        .stability = NAN,
        .explained_variance = NAN,
    };
}

static void transpose(const float *w, size_t rows, size_t width, float *columns)
{
    enum { ROWS_IN_CACHE = 64 };

    for (size_t first = 0; first < rows; first += ROWS_IN_CACHE) {
        size_t end = DS_MIN(first + ROWS_IN_CACHE, rows);

        for (size_t dim = 0; dim < width; dim++) {
            for (size_t row = first; row < end; row++)
                columns[dim * rows + row] = w[row * width + dim];
        }
    }
}

/* The hash of each column, its top rows, and the name that those give it. */
static bool describe_tops(ds_store *store, const ds_images_record *images, ds_fit_record *fit, const float *w,
                          ds_arena *scratch, ds_error *err)
{
    size_t rows = fit->rows, width = fit->width;
    float *columns = ds_new(scratch, float, (rows * width), err);
    if (!columns)
        return false;
    transpose(w, rows, width, columns);

    ds_top_list *tops = ds_few(scratch, ds_top_list, width);
    for (size_t dim = 0; dim < width; dim++) {
        const float *column = columns + dim * rows;
        ds_dim_summary *summary = &fit->dims[dim];

        summary->hash = ds_hash_bytes(0, column, rows * sizeof *column);
        summary->eta2 = NAN;
        if (images->categories.class_count == 0)
            summary->naming_count = ds_top_positions(column, rows, 1, DS_NAMING_COUNT, summary->naming);

        if (!ds_top_list_make(column, 1, images, true, &tops[dim], err))
            return false;
    }

    return ds_blob_write(store, tops, width * sizeof *tops, &fit->tops, err);
}

static bool describe_profiles(ds_store *store, ds_classes classes, ds_fit_record *fit, const float *w,
                              ds_arena *scratch, ds_error *err)
{
    size_t width = fit->width;
    double *eta2 = ds_few(scratch, double, width);
    float *means = ds_new(scratch, float, (classes.count * width), err);
    if (!means || !ds_describe_classes(w, fit->rows, width, classes, means, eta2, err))
        return false;

    for (size_t dim = 0; dim < width; dim++) {
        ds_dim_summary *summary = &fit->dims[dim];

        summary->eta2 = eta2[dim];
        summary->naming_count =
            ds_top_positions(means + dim, classes.count, width, DS_NAMING_COUNT, summary->naming);
    }

    return ds_blob_write(store, means, classes.count * width * sizeof *means, &fit->profiles, err);
}

/* All that depends on the categories. */
static bool describe_by_category(ds_store *store, const ds_images_record *images, ds_fit_record *fit,
                                 const float *w, ds_arena *scratch, ds_error *err)
{
    ds_classes classes = {images->categories.class_count, images->categories.of_row};

    fit->category_hash = ds_images_category_hash(images);
    fit->profiles = (ds_blob){0};
    if (!describe_tops(store, images, fit, w, scratch, err))
        return false;

    if (classes.count == 0)
        return true;
    return describe_profiles(store, classes, fit, w, scratch, err);
}

static void describe_columns(ds_fit_record *fit, const float *w, const double *delta_r2, ds_arena *arena,
                             ds_arena *scratch)
{
    ds_column_summary *summaries = ds_few(scratch, ds_column_summary, fit->width);
    ds_describe_columns(w, fit->rows, fit->width, summaries);

    fit->dims = ds_few(arena, ds_dim_summary, fit->width);
    for (size_t dim = 0; dim < fit->width; dim++) {
        fit->dims[dim] = (ds_dim_summary){
            .dead = summaries[dim].dead,
            .delta_r2 = delta_r2 ? delta_r2[dim] : NAN,
            .sparsity = summaries[dim].sparsity,
            .mean = summaries[dim].mean,
            .deviation = summaries[dim].deviation,
            .maximum = summaries[dim].maximum,
        };
    }
}

static bool trace_lineage(ds_store *store, ds_fit_record *fit, const float *w, ds_arena *arena,
                          ds_arena *scratch, ds_error *err)
{
    ds_fit_record *old = NULL;
    if (!ds_record_get(store, &ds_fit_type, fit->key, scratch, &old, err))
        return false;
    if (!old && !ds_earlier_fit_get(store, fit->model, fit->rank, scratch, &old, err))
        return false;
    if (!old)
        return true;

    ds_scores_record *scores = NULL;
    if (!ds_record_get(store, &ds_scores_type, fit->key, scratch, &scores, err))
        return false;

    const float *old_w = ds_fit_read(store, old, 0, scratch, err);
    if (!old_w)
        return false;

    ds_lineage *previous = &fit->previous;
    *previous = (ds_lineage){
        .hash = old->w.hash,
        .alpha = old->alpha,
        .stability = old->stability,
        .explained_variance = old->explained_variance,
        .universality = ds_scores_mean(scores),
        .width = old->width,
        .became = ds_few(arena, int32_t, old->width),
        .cos2 = ds_few(arena, double, old->width),
    };

    /* After an append, the two are compared on the rows that both have. */
    return ds_match_embeddings(old->rows, old_w, old->width, w, fit->width, previous->became, previous->cos2,
                               err);
}

static bool stage(ds_store *store, const ds_images_record *images, ds_fit_record *fit, const float *w,
                  ds_arena *arena, ds_arena *scratch, ds_error *err)
{
    if (!describe_by_category(store, images, fit, w, scratch, err))
        return false;
    if (!ds_blob_write(store, w, fit->rows * fit->width * sizeof *w, &fit->w, err))
        return false;
    if (!fit->model || trace_lineage(store, fit, w, arena, scratch, err))
        return true;

    /* A damaged embedding must not stand in the way of its replacement. */
    fit->previous = (ds_lineage){0};
    return err->kind == DS_DAMAGED;
}

bool ds_embedding_stage(ds_store *store, const ds_images_record *images, ds_fit_record *fit, const float *w,
                        const double *delta_r2, ds_arena *arena, ds_error *err)
{
    ds_arena scratch = {0};

    describe_columns(fit, w, delta_r2, arena, &scratch);
    bool ok = stage(store, images, fit, w, arena, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

bool ds_embedding_equals(ds_store *store, const ds_fit_record *fit, const float *w, size_t width)
{
    if (fit->width != width)
        return false;

    ds_arena scratch = {0};
    ds_error ignored;
    const void *stored = ds_fit_read(store, fit, 0, &scratch, &ignored);
    bool equal = stored && memcmp(stored, w, fit->rows * width * sizeof *w) == 0;

    ds_arena_free(&scratch);
    return equal;
}

static bool record_origin(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    if (!fit->imported)
        return ds_record_delete(store, &ds_origin_type, fit->key, MODEL_AND_RANK, err);

    ds_origin_record origin = {.key = fit->key, .source = fit->source};
    return ds_record_put(store, &ds_origin_type, &origin, err);
}

static bool offer_default_rank(ds_store *store, uint64_t rank, ds_error *err)
{
    ds_settings_record settings;
    if (!ds_settings_get(store, &settings, err))
        return false;
    if (settings.default_rank)
        return true;

    settings.default_rank = rank;
    return ds_record_put(store, &ds_settings_type, &settings, err);
}

static bool publish(ds_store *store, void *record, ds_error *err)
{
    const ds_fit_record *fit = record;

    if (!ds_model_require_id(store, fit->model, err))
        return false;
    if (!ds_record_put(store, &ds_fit_type, fit, err))
        return false;
    if (!record_origin(store, fit, err) || !ds_earlier_fits_retire(store, fit, err))
        return false;
    if (!ds_record_delete(store, &ds_checkpoint_type, fit->key, MODEL_AND_RANK, err))
        return false;

    return offer_default_rank(store, fit->rank, err);
}

bool ds_embedding_publish(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    return ds_store_write(store, publish, (void *)fit, err);
}

/* Some fields of a stored fit. The others may have been changed by another command meanwhile. */
typedef struct {
    const ds_fit_record *changed;
    void (*copy)(ds_fit_record *to, const ds_fit_record *from);
} amendment;

static bool amend(ds_store *store, void *context, ds_error *err)
{
    const amendment *work = context;
    ds_arena scratch = {0};
    ds_fit_record *present = NULL;

    bool ok = ds_record_get(store, &ds_fit_type, work->changed->key, &scratch, &present, err);
    if (present && present->w.id == work->changed->w.id) {
        work->copy(present, work->changed);
        ok = ds_record_put(store, &ds_fit_type, present, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

static void copy_measures(ds_fit_record *to, const ds_fit_record *from)
{
    to->made = from->made;
    to->sigma = from->sigma;

    for (size_t dim = 0; dim < to->width; dim++)
        to->dims[dim].delta_r2 = from->dims[dim].delta_r2;
}

bool ds_embedding_update(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    return ds_store_write(store, amend, &(amendment){fit, copy_measures}, err);
}

static void copy_description(ds_fit_record *to, const ds_fit_record *from)
{
    to->category_hash = from->category_hash;
    to->tops = from->tops;
    to->profiles = from->profiles;

    for (size_t dim = 0; dim < to->width; dim++) {
        double delta_r2 = to->dims[dim].delta_r2;
        to->dims[dim] = from->dims[dim];
        to->dims[dim].delta_r2 = delta_r2;
    }
}

/* A description with categories that have been replaced since must not undo a newer one. */
static bool put_description(ds_store *store, void *record, ds_error *err)
{
    const ds_fit_record *fit = record;
    ds_arena scratch = {0};
    ds_images_record *images = NULL;

    bool ok = ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &scratch, &images, err);
    if (images && ds_images_category_hash(images) == fit->category_hash)
        ok = amend(store, &(amendment){fit, copy_description}, err);

    ds_arena_free(&scratch);
    return ok;
}

static bool redescribe(ds_store *store, const ds_images_record *images, ds_fit_record *fit, ds_error *err)
{
    ds_arena scratch = {0};
    const float *w = ds_fit_read(store, fit, 0, &scratch, err);
    bool described = w && describe_by_category(store, images, fit, w, &scratch, err);
    ds_arena_free(&scratch);

    if (!described)
        return false;
    return ds_store_write(store, put_description, fit, err);
}

static bool redescribe_all(ds_store *store, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_images_record *images = NULL;
    if (!ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), arena, &images, err))
        return false;
    if (!images)
        return true;

    ds_fit_record *fits = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_fit_type, DS_KEY(0), 0, arena, &fits, &count, err))
        return false;

    uint64_t category_hash = ds_images_category_hash(images);
    for (size_t i = 0; i < count; i++) {
        if (fits[i].category_hash == category_hash)
            continue;

        if (!redescribe(store, images, &fits[i], err))
            return false;
        if (!ds_progress_report(progress, (double)(i + 1) / (double)count, err, "describing dimensions"))
            return false;
    }
    return true;
}

bool ds_embeddings_redescribe(ds_store *store, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = redescribe_all(store, progress, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
