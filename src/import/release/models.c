/* Choosing each model's embedding among those of a release, and staging it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "compute/embedding.h"
#include "dimscope/method/fit_options.h"
#include "import/arrays/features.h"
#include "import/release/release.h"

static const char model_key[] = "model|feature_uid";

ds_release_model *ds_release_find(const ds_release *release, const char *name)
{
    for (ds_release_model *model = release->models; model < release->models + release->model_count; model++) {
        if (strcmp(model->folder, name) == 0 || strcmp(model->name, name) == 0)
            return model;
    }
    return NULL;
}

/* At first each model has all of its embeddings as `seeds`, and none as central. */
static bool list_models(ds_release *release, ds_error *err)
{
    const ds_release_layout *layout = &release->layout;
    release->models = ds_new(&release->arena, ds_release_model, layout->embedding_count, err);
    for (size_t i = 0; release->models && i < layout->embedding_count; i++) {
        const ds_release_embedding *e = &layout->embeddings[i];
        if (i == 0 || strcmp(e[-1].model, e->model) != 0) {
            char *name = ds_arena_text(&release->arena, e->model, err);
            if (!name)
                return false;
            ds_text_to_name(name);
            const ds_release_model *other = ds_release_find(release, name);
            if (other)
                return ds_fail(err, "%s: the models %s and %s would both be named %s; rename one's folder",
                               ds_tree_name(layout->tree), other->folder, e->model, name);
            release->models[release->model_count++] = (ds_release_model){.folder = e->model,
                                                                         .name = name,
                                                                         .seeds = e,
                                                                         .central = DS_NONE,
                                                                         .measures = {NAN, NAN, NAN, NAN}};
        }
        release->models[release->model_count - 1].seed_count++;
    }
    return release->models != NULL;
}

/* Keeps the seeds of one bandwidth, if the model has that seed there. */
static bool narrow(ds_release_model *model, double alpha, size_t seed)
{
    size_t first = 0, count = 0, central = DS_NONE;
    for (size_t i = 0; i < model->seed_count; i++) {
        if (!ds_same_alpha(model->seeds[i].alpha, alpha))
            continue;
        first = count ? first : i;
        central = model->seeds[i].seed == seed ? count : central;
        count++;
    }
    if (central == DS_NONE)
        return false;
    model->seeds += first;
    model->seed_count = count;
    model->central = central;
    return true;
}

static bool read_measures(const ds_sheet *sheet, size_t row, ds_curve_point *point, ds_error *err)
{
    return ds_sheet_number(sheet, row, ds_sheet_find(sheet, "sigma_mult|alpha"), &point->alpha, err) &&
           ds_sheet_number(sheet, row, ds_sheet_find(sheet, "stability"), &point->stability, err) &&
           ds_sheet_number(sheet, row, ds_sheet_find(sheet, "evar|explained_variance"),
                           &point->explained_variance, err) &&
           ds_sheet_number(sheet, row, ds_sheet_find(sheet, "harmonic"), &point->harmonic, err);
}

static bool select_by_row(ds_release_model *model, const ds_sheet *sheet, size_t row, ds_error *err)
{
    size_t seed = 0, outside = 0;
    if (!read_measures(sheet, row, &model->measures, err) ||
        !ds_sheet_count(sheet, row, ds_sheet_find(sheet, "best_seed|seed"), &seed, err) ||
        !ds_sheet_count(sheet, row, ds_sheet_find(sheet, "outside"), &outside, err))
        return false;
    model->outside = outside == 1;
    if (model->central != DS_NONE)
        return ds_fail(err, "%s has a second row; keep one", model->folder) ||
               ds_sheet_fail_in(sheet, row, err);
    double alpha =
        isnan(model->measures.alpha) && model->seed_count == 1 ? model->seeds->alpha : model->measures.alpha;
    if (seed == DS_NONE && model->seed_count == 1)
        seed = model->seeds->seed;
    if (seed == DS_NONE || narrow(model, alpha, seed))
        return true;
    if (isnan(alpha))
        return ds_fail(err, "%s has several embeddings, and no sigma_mult here to choose one",
                       model->folder) ||
               ds_sheet_fail_in(sheet, row, err);
    return ds_fail(err, "it selects sigma_%g/seed_%zu of %s, which is not in the release", alpha, seed,
                   model->folder) ||
           ds_sheet_fail_in(sheet, row, err);
}

/* The options are shown as a command, so they are rebuilt from what was understood. */
static bool read_match_options(ds_release *release, const ds_sheet *sheet, ds_error *err)
{
    size_t null = ds_sheet_find(sheet, "match_null"), count = ds_sheet_find(sheet, "match_permutations");
    size_t seed = ds_sheet_find(sheet, "match_seed");
    for (size_t row = 0; row < sheet->row_count && !*release->match_options; row++) {
        const char *words[] = {ds_sheet_text(sheet, row, null), ds_sheet_text(sheet, row, count),
                               ds_sheet_text(sheet, row, seed)};
        if (ds_text_is_name(words[0]) && ds_text_is_name(words[1]) && ds_text_is_name(words[2]))
            release->match_options = ds_arena_format(
                &release->arena, err, " --null %s --permutations %s --seed %s", words[0], words[1], words[2]);
        if (!release->match_options)
            return false;
    }
    return true;
}

static bool read_selection(ds_release *release, ds_error *err)
{
    const ds_sheet *sheet = ds_release_sheet(release, release->layout.selection, model_key, err);
    size_t key = 0, absent = 0;
    if (!sheet || !ds_sheet_require(sheet, model_key, &key, err))
        return false;
    for (size_t row = 0; row < sheet->row_count; row++) {
        ds_release_model *model = ds_release_find(release, ds_sheet_text(sheet, row, key));
        absent += !model;
        if (model && !select_by_row(model, sheet, row, err))
            return false;
    }
    if (absent)
        ds_warn(release->progress, "%s: %zu of its models have no embedding here", sheet->name, absent);
    return read_match_options(release, sheet, err);
}

bool ds_release_choose_models(ds_release *release, ds_error *err)
{
    release->match_options = "";
    if (!list_models(release, err) || (release->layout.selection != DS_NONE && !read_selection(release, err)))
        return false;
    for (ds_release_model *model = release->models; model < release->models + release->model_count; model++) {
        if (model->central == DS_NONE && model->seed_count > 1)
            return ds_fail(err,
                           "%s: %s has %zu embeddings; give its sigma_mult and best_seed in "
                           "%smeta/%s/bandwidth_selection_rank_%zu.csv",
                           ds_tree_name(release->layout.tree), model->folder, model->seed_count,
                           release->layout.root, release->layout.dataset, release->layout.rank);
        if (model->central == DS_NONE)
            model->central = 0;
        model->measures.alpha = model->seeds->alpha;
    }
    return true;
}

/* An .npz within a zip could otherwise be opened only through a temporary file. */
static ds_source *source_in_memory(const ds_release *release, size_t file, ds_arena *arena, ds_error *err)
{
    const uint64_t headers = 1 << 20, limit = headers + release->listed_images * DS_MAX_RANK * sizeof(double);
    size_t size = 0;
    ds_source *stored = ds_tree_source(release->layout.tree, file, err);
    const void *bytes = stored ? ds_source_load(stored, limit, arena, &size, err) : NULL;
    ds_source *source = bytes ? ds_source_of_bytes(ds_source_name(stored), bytes, size, err) : NULL;
    ds_source_close(stored);
    return source;
}

/* `fit` gets the width and source if it has none yet, and otherwise sets the width to expect. */
static float *load_embedding(ds_release *release, size_t file, ds_fit_record *fit, ds_arena *arena,
                             ds_error *err)
{
    ds_source *source = source_in_memory(release, file, arena, err);
    ds_array *array =
        source ? ds_array_of_source(source, &(ds_array_options){.rows = release->listed_images}, err) : NULL;
    if (!array)
        return NULL;
    float *w = NULL;
    if (array->rows != release->listed_images)
        ds_error_set(err, DS_FAILURE, "%s has %s rows, but the release lists %s images", array->name,
                     ds_count_text(array->rows).text, ds_count_text(release->listed_images).text);
    else if (fit->width && array->columns != fit->width)
        ds_error_set(err, DS_FAILURE, "%s has %zu columns, but the selected seed has %zu", array->name,
                     array->columns, fit->width);
    else if (fit->width || (fit->source = ds_arena_text(&release->arena, array->name, err)))
        w = ds_embedding_load(array, release->row_of_image, release->images->count, arena, release->progress,
                              err);
    fit->width = array->columns;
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
    if (model->unchanged)
        *fit = *old;
    return model->unchanged ||
           ds_embedding_stage(release->store, release->images, fit, w, NULL, &release->arena, err);
}

bool ds_release_stage_model(ds_release *release, ds_release_model *model, ds_error *err)
{
    ds_model_record *known = NULL;
    ds_fit_record *old = NULL;
    if (!ds_model_find(release->store, model->name, &release->arena, &known, err))
        return false;
    model->is_new = !known;
    model->fit = describe_fit(release, model);
    model->fit.model = known ? known->id : 0;
    ds_arena scratch = {0};
    bool ok =
        (!known || ds_record_get(release->store, &ds_fit_type, model->fit.key, &release->arena, &old, err)) &&
        stage_central_seed(release, model, old, &scratch, err);
    ds_arena_free(&scratch);
    return ok && (model->unchanged || stage_other_seeds(release, model, err));
}
