#include "compute/embedding.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "method/describe.h"
#include "method/pair.h"
#include "study/tables.h"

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

/* All that depends on the categories, and the hash of each column, which is at hand here. */
static bool describe_by_category(ds_store *store, const ds_images_record *images, ds_fit_record *fit,
                                 const float *w, ds_arena *scratch, ds_error *err)
{
    ds_classes classes = {images->categories.class_count, images->categories.of_row};
    size_t rows = fit->rows, width = fit->width;
    float *means = ds_new(scratch, float, classes.count *width, err);
    float *columns = ds_new(scratch, float, rows *width, err);
    double *eta2 = ds_new(scratch, double, width, err);
    ds_top_list *tops = ds_new(scratch, ds_top_list, width, err);
    if (!means || !columns || !eta2 || !tops ||
        (classes.count && !ds_describe_classes(w, rows, width, classes, means, eta2, err)))
        return false;
    enum { BLOCK = 64 }; /* rows at a time, so that the transposition stays in the cache */
    for (size_t first = 0; first < rows; first += BLOCK)
        for (size_t dim = 0; dim < width; dim++)
            for (size_t row = first; row < DS_MIN(first + BLOCK, rows); row++)
                columns[dim * rows + row] = w[row * width + dim];
    for (size_t dim = 0; dim < width; dim++) {
        const float *column = columns + dim * rows;
        ds_dim_summary *summary = &fit->dims[dim];
        summary->hash = ds_hash_bytes(0, column, rows * sizeof *column);
        summary->eta2 = classes.count ? eta2[dim] : NAN;
        summary->naming_count =
            classes.count
                ? ds_top_positions(means + dim, classes.count, width, DS_NAMING_COUNT, summary->naming)
                : ds_top_positions(column, rows, 1, DS_NAMING_COUNT, summary->naming);
        if (!ds_top_list_make(column, 1, images, true, &tops[dim], err))
            return false;
    }
    fit->category_hash = ds_images_category_hash(images);
    fit->profiles = (ds_blob){0};
    return ds_blob_write(store, tops, width * sizeof *tops, &fit->tops, err) &&
           (!classes.count ||
            ds_blob_write(store, means, classes.count * width * sizeof *means, &fit->profiles, err));
}

static bool describe_columns(ds_fit_record *fit, const float *w, const double *delta_r2, ds_arena *arena,
                             ds_arena *scratch, ds_error *err)
{
    ds_column_summary *summaries = ds_new(scratch, ds_column_summary, fit->width, err);
    if (!summaries || !(fit->dims = ds_new(arena, ds_dim_summary, fit->width, err)))
        return false;
    ds_describe_columns(w, fit->rows, fit->width, summaries);
    for (size_t dim = 0; dim < fit->width; dim++)
        fit->dims[dim] = (ds_dim_summary){
            .dead = summaries[dim].dead,
            .delta_r2 = delta_r2 ? delta_r2[dim] : NAN,
            .sparsity = summaries[dim].sparsity,
            .mean = summaries[dim].mean,
            .deviation = summaries[dim].deviation,
            .maximum = summaries[dim].maximum,
        };
    return true;
}

static bool trace_lineage(ds_store *store, ds_fit_record *fit, const float *w, ds_arena *arena,
                          ds_arena *scratch, ds_error *err)
{
    ds_fit_record *old = NULL;
    ds_scores_record *scores = NULL;
    if (!ds_record_get(store, &ds_fit_type, fit->key, scratch, &old, err) ||
        !ds_record_get(store, &ds_scores_type, fit->key, scratch, &scores, err))
        return false;
    if (!old)
        return true;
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
        .became = ds_new(arena, int32_t, old->width, err),
        .cos2 = ds_new(arena, double, old->width, err),
    };
    return previous->became && previous->cos2 &&
           ds_match_embeddings(fit->rows, old_w, old->width, w, fit->width, previous->became, previous->cos2,
                               err);
}

bool ds_embedding_stage(ds_store *store, const ds_images_record *images, ds_fit_record *fit, const float *w,
                        const double *delta_r2, ds_arena *arena, ds_error *err)
{
    ds_arena scratch = {0};
    bool ok = describe_columns(fit, w, delta_r2, arena, &scratch, err) &&
              describe_by_category(store, images, fit, w, &scratch, err) &&
              ds_blob_write(store, w, fit->rows * fit->width * sizeof *w, &fit->w, err);
    /* A damaged embedding must not stand in the way of its replacement. */
    if (ok && fit->model && !trace_lineage(store, fit, w, arena, &scratch, err)) {
        fit->previous = (ds_lineage){0};
        ok = err->kind == DS_DAMAGED;
    }
    ds_arena_free(&scratch);
    return ok;
}

bool ds_embedding_equals(ds_store *store, const ds_fit_record *fit, const float *w, size_t width)
{
    ds_arena scratch = {0};
    ds_error ignored;
    const void *stored = fit->width == width ? ds_fit_read(store, fit, 0, &scratch, &ignored) : NULL;
    bool equal = stored && memcmp(stored, w, fit->rows * width * sizeof *w) == 0;
    ds_arena_free(&scratch);
    return equal;
}

static bool record_origin(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    ds_origin_record origin = {.key = fit->key, .source = fit->source};
    return fit->imported ? ds_record_put(store, &ds_origin_type, &origin, err)
                         : ds_record_delete(store, &ds_origin_type, fit->key, 2, err);
}

static bool publish(ds_store *store, void *record, ds_error *err)
{
    const ds_fit_record *fit = record;
    ds_settings_record settings;
    if (!ds_model_require_id(store, fit->model, err) || !ds_record_put(store, &ds_fit_type, fit, err) ||
        !record_origin(store, fit, err) || !ds_record_delete(store, &ds_checkpoint_type, fit->key, 2, err) ||
        !ds_settings_get(store, &settings, err))
        return false;
    if (settings.default_rank)
        return true;
    settings.default_rank = fit->rank;
    return ds_record_put(store, &ds_settings_type, &settings, err);
}

bool ds_embedding_publish(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    return ds_store_write(store, publish, (void *)fit, err);
}

static bool put_unless_replaced(ds_store *store, void *record, ds_error *err)
{
    const ds_fit_record *fit = record;
    ds_arena scratch = {0};
    ds_fit_record *present = NULL;
    bool ok = ds_record_get(store, &ds_fit_type, fit->key, &scratch, &present, err) &&
              (!present || present->w.id != fit->w.id || ds_record_put(store, &ds_fit_type, fit, err));
    ds_arena_free(&scratch);
    return ok;
}

bool ds_embedding_update(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    return ds_store_write(store, put_unless_replaced, (void *)fit, err);
}

bool ds_embeddings_redescribe(ds_store *store, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    ds_images_record *images = NULL;
    ds_fit_record *fits = NULL;
    size_t count = 0;
    bool ok = ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &arena, &images, err) &&
              ds_record_list(store, &ds_fit_type, DS_KEY(0), 0, &arena, &fits, &count, err);
    for (size_t i = 0; ok && images && i < count; i++) {
        if (fits[i].category_hash == ds_images_category_hash(images))
            continue;
        ds_arena scratch = {0};
        const float *w = ds_fit_read(store, &fits[i], 0, &scratch, err);
        ok = w && describe_by_category(store, images, &fits[i], w, &scratch, err) &&
             ds_embedding_update(store, &fits[i], err) &&
             ds_progress_report(progress, (double)(i + 1) / (double)count, err, "describing dimensions");
        ds_arena_free(&scratch);
    }
    ds_arena_free(&arena);
    return ok;
}
