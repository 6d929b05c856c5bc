/* A ready-made embedding is held whole, checked, and stored as a fit would be. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "compute/embedding.h"
#include "dimscope/method/fit_options.h"
#include "import/arrays/batch.h"
#include "import/arrays/twins.h"
#include "store/earlier.h"

/* A negative loading within this share of the largest one is an optimiser's rounding noise. */
#define NOISE_SHARE 1e-3

typedef struct {
    double largest, least;
    size_t least_row, least_column, negatives;
} extremes;

static void take_row(const ds_array *array, size_t row, const double *values, float *out, extremes *seen)
{
    for (size_t column = 0; column < array->columns; column++) {
        double value = values[column];
        out[column] = value > 0 ? (float)fmin(value, FLT_MAX) : 0;

        seen->negatives += value < 0;
        seen->largest = fmax(seen->largest, value);
        if (value < seen->least) {
            seen->least = value;
            seen->least_row = row;
            seen->least_column = column;
        }
    }
}

static bool check_range(const ds_array *array, const extremes *seen, const ds_progress *progress,
                        ds_error *err)
{
    if (-seen->least > NOISE_SHARE * seen->largest)
        return ds_fail(err,
                       "%s has the negative loading %.4g at row %zu, column %zu (counted from 0); an "
                       "embedding has none, so if these are features, use `dimscope import features`",
                       array->name, seen->least, seen->least_row, seen->least_column);
    if (seen->largest == 0)
        return ds_fail(err, "the largest loading of %s is 0; an embedding of zeros has no dimensions",
                       array->name);
    if (seen->largest < FLT_MIN || seen->largest > FLT_MAX)
        return ds_fail(err, "the largest loading of %s is %g; scale it into the range of float32",
                       array->name, seen->largest);

    if (seen->negatives)
        ds_note(progress, "%s: %s slightly negative loading%s (down to %.2g) clamped to 0", array->name,
                ds_count_text(seen->negatives).text, ds_plural(seen->negatives), seen->least);
    return true;
}

static bool check_shape(const ds_array *array, bool is_paired, size_t images, ds_error *err)
{
    if (array->columns > DS_MAX_RANK)
        return ds_fail(err,
                       "%s has %s columns, past the limit of %s dimensions; if these are features, use "
                       "`dimscope import features`",
                       array->name, ds_count_text(array->columns).text, ds_count_text(DS_MAX_RANK).text);
    if (!is_paired && array->rows != images)
        return ds_fail(err, "%s has %zu rows, but there are %zu images", array->name, array->rows, images);
    return true;
}

float *ds_embedding_load(ds_array *array, const size_t *row_of_image, size_t images, ds_arena *arena,
                         const ds_progress *progress, ds_error *err)
{
    if (!check_shape(array, row_of_image != NULL, images, err))
        return NULL;
    float *w = ds_new(arena, float, images * array->columns, err);
    if (!w)
        return NULL;

    ds_arena scratch = {0};
    extremes seen = {0};
    const double *values = ds_array_load(array, &scratch, err);
    bool ok = values != NULL;
    for (size_t image = 0; ok && image < images; image++) {
        size_t row = row_of_image ? row_of_image[image] : image;
        ok = ds_check_finite(array, row, values + row * array->columns, err);
        if (ok)
            take_row(array, row, values + row * array->columns, w + image * array->columns, &seen);
    }
    ds_arena_free(&scratch);

    if (!ok || !check_range(array, &seen, progress, err))
        return NULL;
    return w;
}

static bool is_dead(const ds_fit_record *fit, const float *w, size_t dim)
{
    for (size_t row = 0; row < fit->rows; row++)
        if (w[row * fit->width + dim] != 0)
            return false;
    return true;
}

static void report_dead(const ds_batch *batch, const ds_staged *staged, const float *w)
{
    ds_buffer dead = {0};
    for (size_t dim = 0; dim < staged->fit.width; dim++)
        if (is_dead(&staged->fit, w, dim))
            ds_buffer_format(&dead, "%s%zu", dead.size ? ", " : "", dim);

    if (dead.size)
        ds_warn(batch->progress, "%s has dimensions that are all zero, and flagged as dead: %s", staged->name,
                dead.data);
    ds_buffer_free(&dead);
}

static bool find_stored_twin(ds_store *store, const ds_fit_record *fit, ds_arena *arena, const char **twin,
                             ds_error *err)
{
    ds_model_record *models = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_model_type, DS_KEY(0), 0, arena, &models, &count, err))
        return false;

    for (size_t i = 0; i < count && !*twin; i++) {
        if (models[i].id == fit->model)
            continue;
        ds_fit_record *other = NULL;
        bool found = ds_record_get(store, &ds_fit_type, DS_KEY(models[i].id, fit->rank), arena, &other, err);
        if (!found && err->kind != DS_DAMAGED)
            return false;
        if (found && other && other->w.hash == fit->w.hash)
            *twin = models[i].name;
    }
    return true;
}

/* Among this import's earlier models, and the store's others at that rank. W must have been staged. */
static bool report_twin(const ds_batch *batch, const ds_staged *staged, ds_arena *scratch, ds_error *err)
{
    const ds_fit_record *fit = &staged->fit;
    const char *twin = NULL;
    for (const ds_staged *other = batch->staged; other < staged; other++)
        if (other->fit.w.hash == fit->w.hash && other->fit.rank == fit->rank)
            twin = other->name;
    if (!twin && !find_stored_twin(batch->store, fit, scratch, &twin, err))
        return false;

    if (twin)
        ds_twins_warn(batch->progress, staged->name, twin, "the same embedding");
    return true;
}

/* One that was imported before an append gives way unasked only to one that starts with it. */
static bool compare_with_earlier(const ds_batch *batch, const ds_staged *staged, const float *w,
                                 ds_arena *scratch, ds_error *err)
{
    const ds_fit_record *fit = &staged->fit;
    ds_fit_record *earlier = NULL;
    ds_key key = ds_earlier_fit_key(fit->model, fit->rank, true);
    if (!ds_record_get(batch->store, &ds_earlier_fit_type, key, scratch, &earlier, err))
        return false;

    if (!earlier || ds_embedding_equals(batch->store, earlier, w, fit->width))
        return true;
    return ds_fail(err,
                   "the model %s has another embedding of the earlier images at rank %zu; add --replace, or "
                   "choose another --name",
                   staged->name, (size_t)fit->rank);
}

/* Sets staged->unchanged, and fails if the model has another embedding that may not be replaced. */
static bool compare_with_present(const ds_batch *batch, ds_staged *staged, const float *w, ds_arena *scratch,
                                 ds_error *err)
{
    const ds_fit_record *fit = &staged->fit;
    if (!staged->before.model || batch->import->replace)
        return true;

    ds_fit_record *present = NULL;
    if (!ds_record_get(batch->store, &ds_fit_type, fit->key, scratch, &present, err))
        return false;
    if (!present)
        return compare_with_earlier(batch, staged, w, scratch, err);

    staged->unchanged = ds_embedding_equals(batch->store, present, w, fit->width);
    if (staged->unchanged)
        return true;
    return ds_fail(
        err,
        "the model %s already has another embedding at rank %zu; add --replace, or choose another --name",
        staged->name, (size_t)fit->rank);
}

static void offer_to_order_check(const ds_batch *batch, const ds_fit_record *fit, const float *w)
{
    double values[DS_MAX_RANK];
    for (size_t image = 0; image < fit->rows; image++) {
        ds_dtype_to_double(DS_FLOAT32, w + image * fit->width, fit->width, values);
        ds_order_check_offer(batch->order_check, image, values, fit->width);
    }
}

static bool stage_values(ds_batch *batch, ds_array *array, const ds_pairing *pairing, ds_staged *staged,
                         ds_arena *scratch, ds_error *err)
{
    ds_fit_record *fit = &staged->fit;
    const float *w =
        ds_embedding_load(array, pairing->row_of_image, fit->rows, scratch, batch->progress, err);
    if (!w)
        return false;
    if (fit->rank >= fit->rows)
        return ds_fail(err, "%s: the rank, %zu, must be less than the number of images, %zu", array->name,
                       (size_t)fit->rank, fit->rows);
    if (!compare_with_present(batch, staged, w, scratch, err))
        return false;

    offer_to_order_check(batch, fit, w);
    report_dead(batch, staged, w);
    if (batch->import->dry_run || staged->unchanged)
        return true;

    if (!ds_embedding_stage(batch->store, batch->pairer.images, fit, w, NULL, &batch->arena, err))
        return false;
    return report_twin(batch, staged, scratch, err);
}

static bool note_lone_rank(const ds_batch *batch, const ds_staged *staged, ds_error *err)
{
    ds_settings_record settings;
    if (!ds_settings_get(batch->store, &settings, err))
        return false;

    size_t usual = settings.default_rank ? settings.default_rank : batch->staged[0].fit.rank;
    if (staged->fit.rank != usual)
        ds_note(batch->progress,
                "%s is at rank %zu, apart from the store's rank %zu; to match it with the models there, "
                "import it "
                "with --rank %zu",
                staged->name, (size_t)staged->fit.rank, usual, usual);
    return true;
}

static bool stage(ds_batch *batch, ds_array *array, const ds_pairing *pairing, ds_staged *staged,
                  const ds_progress *progress, ds_error *err)
{
    (void)progress;
    size_t chosen_rank = *(const size_t *)batch->context;
    size_t rank = chosen_rank ? chosen_rank : array->columns;
    staged->fit = ds_embedding_imported(rank, pairing->paired, array->columns, staged->source);
    staged->fit.model = staged->before.model ? staged->before.model->id : 0;
    staged->fit.pairing = staged->pairing;

    ds_arena scratch = {0};
    bool ok = stage_values(batch, array, pairing, staged, &scratch, err);
    ds_arena_free(&scratch);
    if (!ok)
        return false;
    return chosen_rank || note_lone_rank(batch, staged, err);
}

/* The same numbers with names clear the doubt about their order. */
static bool note_names(const ds_batch *batch, const ds_staged *staged, ds_error *err)
{
    ds_arena scratch = {0};
    ds_fit_record *present = NULL;
    bool ok = ds_record_get(batch->store, &ds_fit_type, staged->fit.key, &scratch, &present, err);
    if (ok && present && present->pairing == DS_PAIRED_BY_POSITION) {
        present->pairing = DS_PAIRED_BY_NAME;
        ok = ds_record_put(batch->store, &ds_fit_type, present, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

static bool put(ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err)
{
    staged->fit.model = model;
    if (!ds_batch_require_unchanged(batch, staged, staged->fit.key, err))
        return false;

    if (!staged->unchanged)
        return ds_embedding_publish(batch->store, &staged->fit, err);
    return staged->pairing != DS_PAIRED_BY_NAME || note_names(batch, staged, err);
}

bool ds_import_embeddings(ds_store *store, const ds_array_import *import, size_t rank,
                          const ds_progress *progress, ds_error *err)
{
    ds_batch batch = {.store = store,
                      .import = import,
                      .progress = progress,
                      .type = &ds_fit_type,
                      .stage = stage,
                      .put = put,
                      .context = &rank};
    return ds_batch_run(&batch, err);
}
