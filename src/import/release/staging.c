/* Reading a model's embeddings from a release, and writing them where they wait to be published. */
#include <math.h>

#include "base/small.h"
#include "base/text.h"
#include "compute/embedding.h"
#include "dimscope/method/fit_options.h"
#include "import/arrays/features.h"
#include "import/release/release.h"

/* An .npz within a zip could otherwise be opened only through a temporary file. */
static ds_source *source_in_memory(const ds_release *release, size_t file, ds_arena *arena, ds_error *err)
{
    ds_source *stored = ds_tree_source(release->layout.tree, file, err);
    if (!stored)
        return NULL;

    const uint64_t headers = 1 << 20;
    uint64_t limit = headers + release->listed_images * DS_MAX_RANK * sizeof(double);
    size_t size = 0;
    const void *bytes = ds_source_load(stored, limit, arena, &size, err);
    ds_source *source = bytes ? ds_source_of_bytes(ds_source_name(stored), bytes, size, err) : NULL;
    ds_source_close(stored);
    return source;
}

static bool check_shape(const ds_release *release, const ds_array *array, const ds_fit_record *fit,
                        ds_error *err)
{
    if (array->rows != release->listed_images)
        return ds_fail(err, "%s has %s rows, but the release lists %s images", array->name,
                       ds_count_text(array->rows).text, ds_count_text(release->listed_images).text);
    if (fit->width && array->columns != fit->width)
        return ds_fail(err, "%s has %zu columns, but the selected seed has %zu", array->name, array->columns,
                       fit->width);
    return true;
}

/* `fit` gets the width and source if it has none yet, and otherwise sets the width to expect. */
static float *load_embedding(ds_release *release, size_t file, ds_fit_record *fit, ds_arena *arena,
                             ds_error *err)
{
    ds_source *source = source_in_memory(release, file, arena, err);
    if (!source)
        return NULL;
    ds_array *array = ds_array_of_source(source, &(ds_array_options){.rows = release->listed_images}, err);
    if (!array)
        return NULL;

    float *w = NULL;
    if (check_shape(release, array, fit, err))
        w = ds_embedding_load(array, release->row_of_image, release->images->count, arena, release->progress,
                              err);
    if (!fit->width) {
        fit->width = array->columns;
        fit->source = ds_copy_text(&release->arena, array->name);
    }

    ds_array_close(array);
    return w;
}

static bool stage_other_seeds(ds_release *release, ds_release_model *model, ds_error *err)
{
    ds_fit_record *fit = &model->fit;
    fit->other_seed_count = model->seed_count - 1;
    if (fit->other_seed_count == 0)
        return true;

    ds_blob_writer *writer = ds_blob_begin(release->store, err);
    bool ok = writer != NULL;
    for (size_t i = 0; ok && i < model->seed_count; i++) {
        if (i == model->central)
            continue;
        ds_arena arena = {0};
        const float *w = load_embedding(release, model->seeds[i].file, fit, &arena, err);
        ok = w && ds_blob_append(writer, w, fit->rows * fit->width * sizeof *w, err);
        ds_arena_free(&arena);
    }
    return ds_blob_end(writer, ok, &fit->other_seeds, err);
}

static ds_fit_record describe_fit(const ds_release *release, ds_release_model *model)
{
    ds_fit_record fit = ds_embedding_imported(release->layout.rank, release->images->count, 0, "");
    fit.central_seed = model->seeds[model->central].seed;
    fit.alpha = model->measures.alpha;
    fit.stability = model->measures.stability;
    fit.explained_variance = model->measures.explained_variance;
    fit.curve = &model->measures;
    fit.curve_count = !isnan(fit.alpha) && !isnan(fit.explained_variance);
    return fit;
}

/* `old` is NULL, or the store's fit of this model. If it has all that the release has, nothing is written. */
static bool stage_central_seed(ds_release *release, ds_release_model *model, const ds_fit_record *old,
                               ds_arena *scratch, ds_error *err)
{
    ds_fit_record *fit = &model->fit;
    const float *w = load_embedding(release, model->seeds[model->central].file, fit, scratch, err);
    if (!w)
        return false;

    bool same = old && ds_embedding_equals(release->store, old, w, fit->width);
    if (old && !same && !release->request->replace)
        return ds_fail(err,
                       "the store has another embedding of %s at rank %zu; --replace takes the release's",
                       model->name, release->layout.rank);

    model->unchanged = same && old->other_seed_count + 1 >= model->seed_count;
    if (!model->unchanged)
        return ds_embedding_stage(release->store, release->images, fit, w, NULL, &release->arena, err);
    *fit = *old;
    return true;
}

bool ds_release_stage_model(ds_release *release, ds_release_model *model, ds_error *err)
{
    ds_model_record *known = NULL;
    if (!ds_model_find(release->store, model->name, &release->arena, &known, err))
        return false;
    model->is_new = !known;
    model->fit = describe_fit(release, model);
    model->fit.model = known ? known->id : 0;

    ds_fit_record *old = NULL;
    if (known && !ds_record_get(release->store, &ds_fit_type, model->fit.key, &release->arena, &old, err))
        return false;
    model->seen = old;

    ds_arena scratch = {0};
    bool ok = stage_central_seed(release, model, old, &scratch, err);
    ds_arena_free(&scratch);
    if (!ok || model->unchanged)
        return ok;
    return stage_other_seeds(release, model, err);
}
