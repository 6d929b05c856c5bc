/* A model's embeddings in a subset. An imported one is cut; a computed one only guides its refit. */
#include "import/subset/private.h"

#include <string.h>

#include "compute/embedding.h"
#include "store/earlier.h"

/* What was measured of all its rows does not hold for some. */
static ds_fit_record describe_part(const ds_fit_record *whole, size_t rows)
{
    ds_fit_record part = *whole;
    if (rows < whole->rows)
        part = ds_embedding_imported(whole->rank, rows, whole->width, whole->source);

    part.made.inputs = 0;
    part.pairing = whole->pairing;
    part.other_seed_count = whole->other_seed_count;
    part.other_seeds = whole->other_seeds;
    part.previous = (ds_lineage){0};
    part.model = 0; /* staging looks for no predecessor */
    return part;
}

static bool take_imported_fit(const ds_subset_model *work, const ds_fit_record *whole, ds_arena *scratch,
                              ds_error *err)
{
    ds_subset *subset = work->subset;
    float *w = ds_fit_read(subset->from, whole, 0, scratch, err);
    if (!w)
        return false;
    for (size_t i = 0; i < subset->count; i++)
        memmove(w + i * whole->width, w + subset->rows[i] * whole->width, whole->width * sizeof *w);

    ds_fit_record fit = describe_part(whole, subset->count);
    if (!ds_subset_cut_blob(subset, &fit.other_seeds, fit.other_seed_count, whole->rows, subset->rows,
                            subset->count, err))
        return false;
    if (!ds_embedding_stage(subset->to, &subset->images, &fit, w, NULL, &subset->arena, err))
        return false;

    fit.key = DS_KEY(work->id, whole->rank);
    ds_origin_record origin = {.key = fit.key, .source = fit.source};
    if (!ds_subset_stage(subset, &ds_origin_type, &origin, err))
        return false;
    return ds_subset_stage(subset, &ds_fit_type, &fit, err);
}

/* The refit takes its options from it, and says what became of its dimensions. */
static bool take_as_earlier(const ds_subset_model *work, const ds_fit_record *whole, size_t rows,
                            ds_error *err)
{
    ds_subset *subset = work->subset;
    ds_fit_record fit = whole->imported ? describe_part(whole, rows) : *whole;
    fit.model = work->id;
    fit.rows = rows;
    fit.dims = whole->dims;
    fit.w = whole->w;
    fit = ds_fit_as_earlier(&fit);

    if (!ds_subset_cut_blob(subset, &fit.other_seeds, fit.other_seed_count, whole->rows, subset->rows, rows,
                            err))
        return false;
    if (!ds_subset_cut_blob(subset, &fit.w, 1, whole->rows, subset->rows, rows, err))
        return false;
    return ds_subset_stage(subset, &ds_earlier_fit_type, &fit, err);
}

static bool take_fit(const ds_subset_model *work, const ds_fit_record *fit, ds_error *err)
{
    ds_subset *subset = work->subset;
    size_t rows = ds_subset_count_within(subset, fit->rows);
    if (!rows)
        return true;
    if (!fit->imported || rows < subset->count)
        return take_as_earlier(work, fit, rows, err);

    if (fit->rank >= rows) {
        ds_warn(subset->progress, "left out the embedding of %s at rank %zu, which needs more images",
                work->model->name, (size_t)fit->rank);
        return true;
    }

    ds_arena scratch = {0};
    bool ok = take_imported_fit(work, fit, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool take_fits(const ds_subset_model *work, const ds_record_type *type, ds_error *err)
{
    ds_subset *subset = work->subset;
    ds_fit_record *fits = NULL;
    size_t count = 0;
    if (!ds_record_list(subset->from, type, work->model->record->key, 1, &subset->arena, &fits, &count, err))
        return false;

    for (size_t i = 0; i < count; i++)
        if (!take_fit(work, &fits[i], err))
            return false;
    return true;
}

bool ds_subset_take_fits(const ds_subset_model *work, ds_error *err)
{
    if (!take_fits(work, &ds_earlier_fit_type, err))
        return false;
    return take_fits(work, &ds_fit_type, err);
}
