#include <float.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "compute/embedding.h"
#include "dimscope/method/fit_options.h"
#include "import/arrays/batch.h"
#include "import/arrays/twins.h"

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
        out[column] = value > 0 ? (float)DS_MIN(value, FLT_MAX) : 0;
        seen->negatives += value < 0;
        seen->largest = value > seen->largest ? value : seen->largest;
        if (value < seen->least)
            *seen = (extremes){seen->largest, value, row, column, seen->negatives};
    }
}

static bool judge(const ds_array *array, const extremes *seen, const ds_progress *progress, ds_error *err)
{
    if (-seen->least > NOISE_SHARE * seen->largest)
        return ds_fail(err,
                       "%s has the negative loading %.4g at row %zu, column %zu (counted from 0); an "
                       "embedding has none, so if these are features, use `dimscope import features`",
                       array->name, seen->least, seen->least_row, seen->least_column);
    if (seen->largest < FLT_MIN || seen->largest > FLT_MAX)
        return ds_fail(err, "the largest loading of %s is %g; %s", array->name, seen->largest,
                       seen->largest ? "scale it into the range of float32"
                                     : "an embedding of zeros has no dimensions");
    if (seen->negatives)
        ds_note(progress, "%s: %s slightly negative loading%s (down to %.2g) clamped to 0", array->name,
                ds_count_text(seen->negatives).text, ds_plural(seen->negatives), seen->least);
    return true;
}

float *ds_embedding_load(ds_array *array, const size_t *row_of_image, size_t images, ds_arena *arena,
                         const ds_progress *progress, ds_error *err)
{
    if (array->columns > DS_MAX_RANK) {
        ds_error_set(err, DS_FAILURE,
                     "%s has %s columns, past the limit of %s dimensions; if these are features, use "
                     "`dimscope import features`",
                     array->name, ds_count_text(array->columns).text, ds_count_text(DS_MAX_RANK).text);
        return NULL;
    }
    ds_arena scratch = {0};
    extremes seen = {0};
    float *w = ds_new(arena, float, images * array->columns, err);
    const double *values = w ? ds_array_load(array, &scratch, err) : NULL;
    bool ok = values &&
              (row_of_image || array->rows == images ||
               ds_fail(err, "%s has %zu rows, but there are %zu images", array->name, array->rows, images));
    for (size_t image = 0; ok && image < images; image++) {
        size_t row = row_of_image ? row_of_image[image] : image;
        if ((ok = ds_check_finite(array, row, values + row * array->columns, err)))
            take_row(array, row, values + row * array->columns, w + image * array->columns, &seen);
    }
    ds_arena_free(&scratch);
    return ok && judge(array, &seen, progress, err) ? w : NULL;
}

static void report_dead(const ds_batch *batch, const ds_staged *staged, const float *w)
{
    const ds_fit_record *fit = &staged->fit;
    ds_buffer dead = {0};
    for (size_t dim = 0; dim < fit->width; dim++) {
        size_t row = 0;
        while (row < fit->rows && w[row * fit->width + dim] == 0)
            row++;
        if (row == fit->rows)
            ds_buffer_format(&dead, "%s%zu", dead.size ? ", " : "", dim);
    }
    if (dead.size)
        ds_warn(batch->progress, "%s has dimensions that are all zero, and flagged as dead: %s", staged->name,
                dead.data);
    ds_buffer_free(&dead);
}

/* Among this import's earlier models, and the store's others at that rank. W must have been staged. */
static bool report_twin(const ds_batch *batch, const ds_staged *staged, ds_arena *scratch, ds_error *err)
{
    const ds_fit_record *fit = &staged->fit;
    const char *twin = NULL;
    for (const ds_staged *other = batch->staged; other < staged; other++)
        twin = other->fit.w.hash == fit->w.hash && other->fit.rank == fit->rank ? other->name : twin;
    ds_model_record *models = NULL;
    size_t count = 0;
    bool ok = ds_record_list(batch->store, &ds_model_type, DS_KEY(0), 0, scratch, &models, &count, err);
    for (size_t i = 0; ok && !twin && i < count; i++) {
        ds_fit_record *other = NULL;
        ok = models[i].id == fit->model ||
             ds_record_get(batch->store, &ds_fit_type, DS_KEY(models[i].id, fit->rank), scratch, &other,
                           err) ||
             err->kind == DS_DAMAGED;
        twin = other && other->w.hash == fit->w.hash ? models[i].name : NULL;
    }
    if (twin)
        ds_twins_warn(batch->progress, staged->name, twin, "the same embedding");
    return ok;
}

/* `w` is NULL if it is known not to be the present one. */
static bool check_present(const ds_batch *batch, ds_staged *staged, const float *w, ds_error *err)
{
    ds_arena scratch = {0};
    const ds_fit_record *fit = &staged->fit;
    ds_fit_record *present = NULL;
    bool ok = batch->import->replace ||
              ds_record_get(batch->store, &ds_fit_type, fit->key, &scratch, &present, err);
    staged->unchanged = present && w && ds_embedding_equals(batch->store, present, w, fit->width);
    if (present && !staged->unchanged)
        ok = ds_fail(
            err,
            "the model %s already has another embedding at rank %zu; add --replace, or choose another --name",
            staged->name, (size_t)fit->rank);
    ds_arena_free(&scratch);
    return ok;
}

static bool stage(ds_batch *batch, ds_array *array, const ds_pairing *pairing, const ds_model_record *model,
                  ds_staged *staged, const ds_progress *progress, ds_error *err)
{
    size_t chosen = *(const size_t *)batch->context, rank = chosen ? chosen : array->columns;
    ds_arena scratch = {0};
    ds_settings_record settings;
    staged->fit = ds_embedding_imported(rank, pairing->paired, array->columns, staged->source);
    staged->fit.model = model ? model->id : 0;
    const float *w =
        ds_embedding_load(array, pairing->row_of_image, pairing->paired, &scratch, progress, err);
    bool ok =
        w &&
        (rank < pairing->paired ||
         ds_fail(err, "%s: the rank, %zu, must be less than the number of images, %zu", array->name, rank,
                 pairing->paired)) &&
        (!model || check_present(batch, staged, w, err)) && ds_settings_get(batch->store, &settings, err) &&
        (batch->import->dry_run || staged->unchanged ||
         (ds_embedding_stage(batch->store, batch->pairer.images, &staged->fit, w, NULL, &batch->arena, err) &&
          report_twin(batch, staged, &scratch, err)));
    if (ok)
        report_dead(batch, staged, w);
    ds_arena_free(&scratch);
    size_t usual = ok && settings.default_rank ? settings.default_rank : batch->staged->fit.rank;
    if (ok && !chosen && rank != usual)
        ds_note(batch->progress,
                "%s is at rank %zu, apart from the store's rank %zu; to match it with the models there, "
                "import it with --rank %zu",
                staged->name, rank, usual, usual);
    return ok;
}

static bool put(ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err)
{
    staged->fit.model = model;
    return check_present(batch, staged, NULL, err) && ds_embedding_publish(batch->store, &staged->fit, err);
}

bool ds_import_embeddings(ds_store *store, const ds_array_import *import, size_t rank,
                          const ds_progress *progress, ds_error *err)
{
    return ds_batch_run(&(ds_batch){.store = store,
                                    .import = import,
                                    .progress = progress,
                                    .stage = stage,
                                    .put = put,
                                    .context = &rank},
                        err);
}
