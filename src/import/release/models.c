/* Choosing each model's embedding among those of a release. */
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/release/release.h"

static const char model_key[] = "model|feature_uid";

ds_release_model *ds_release_find(const ds_release *release, const char *name)
{
    for (size_t i = 0; i < release->model_count; i++) {
        ds_release_model *model = &release->models[i];
        if (strcmp(model->name, name) == 0 || ds_same_name(model->folder, name))
            return model;
    }
    return NULL;
}

static bool add_model(ds_release *release, const ds_release_embedding *first, ds_error *err)
{
    char *name = ds_copy_text(&release->arena, first->model);
    ds_text_to_name(name);
    const ds_release_model *other = ds_release_find(release, name);
    if (other)
        return ds_fail(err, "%s: the models %s and %s would both be named %s; rename one's folder",
                       ds_tree_name(release->layout.tree), other->folder, first->model, name);

    ds_release_model model = {.folder = first->model, .name = name, .seeds = first, .central = DS_NONE};
    model.measures = (ds_curve_point){NAN, NAN, NAN, NAN};
    ds_append(&release->arena, release->models, release->model_count, model);
    return true;
}

/* At first each model has all of its embeddings as `seeds`, and none as central. */
static bool list_models(ds_release *release, ds_error *err)
{
    const ds_release_embedding *embeddings = release->layout.embeddings;
    for (size_t i = 0; i < release->layout.embedding_count; i++) {
        bool starts_a_model = i == 0 || strcmp(embeddings[i - 1].model, embeddings[i].model) != 0;
        if (starts_a_model && !add_model(release, &embeddings[i], err))
            return false;
        release->models[release->model_count - 1].seed_count++;
    }
    return true;
}

/* Keeps the seeds of one bandwidth, if the model has that seed there. */
static bool narrow(ds_release_model *model, double alpha, size_t seed)
{
    size_t first = 0, count = 0, central = DS_NONE;
    for (size_t i = 0; i < model->seed_count; i++) {
        if (!ds_same_alpha(model->seeds[i].alpha, alpha))
            continue;
        if (!count)
            first = i;
        if (model->seeds[i].seed == seed)
            central = count;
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
    const struct {
        const char *headings;
        double *value;
    } measures[] = {{"sigma_mult|alpha", &point->alpha},
                    {"stability", &point->stability},
                    {"evar|explained_variance", &point->explained_variance},
                    {"harmonic", &point->harmonic}};

    for (size_t i = 0; i < DS_COUNT(measures); i++)
        if (!ds_sheet_number(sheet, row, ds_sheet_find(sheet, measures[i].headings), measures[i].value, err))
            return false;
    return true;
}

/* A model with a single embedding needs neither a bandwidth nor a seed. */
static bool select_seed(ds_release_model *model, size_t seed, ds_error *err)
{
    if (model->central != DS_NONE)
        return ds_fail(err, "%s has a second row; keep one", model->folder);

    double alpha = model->measures.alpha;
    if (model->seed_count == 1 && isnan(alpha))
        alpha = model->seeds->alpha;
    if (model->seed_count == 1 && seed == DS_NONE)
        seed = model->seeds->seed;
    if (seed == DS_NONE || narrow(model, alpha, seed))
        return true;

    if (isnan(alpha))
        return ds_fail(err, "%s has several embeddings, and no sigma_mult here to choose one", model->folder);
    return ds_fail(err, "it selects sigma_%g/seed_%zu of %s, which is not in the release", alpha, seed,
                   model->folder);
}

static bool select_by_row(ds_release_model *model, const ds_sheet *sheet, size_t row, ds_error *err)
{
    if (!read_measures(sheet, row, &model->measures, err))
        return false;

    size_t seed = 0, outside = 0;
    if (!ds_sheet_count(sheet, row, ds_sheet_find(sheet, "best_seed|seed"), &seed, err))
        return false;
    if (!ds_sheet_count(sheet, row, ds_sheet_find(sheet, "outside"), &outside, err))
        return false;
    model->outside = outside == 1;

    if (!select_seed(model, seed, err))
        return ds_sheet_fail_in(sheet, row, err);
    return true;
}

/* The options are shown as a command, so they are rebuilt from what was understood. */
static const char *read_match_options(const ds_sheet *sheet, ds_arena *arena)
{
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *null = ds_sheet_text(sheet, row, ds_sheet_find(sheet, "match_null"));
        const char *count = ds_sheet_text(sheet, row, ds_sheet_find(sheet, "match_permutations"));
        const char *seed = ds_sheet_text(sheet, row, ds_sheet_find(sheet, "match_seed"));
        if (ds_text_is_name(null) && ds_text_is_name(count) && ds_text_is_name(seed))
            return ds_format(arena, " --null %s --permutations %s --seed %s", null, count, seed);
    }
    return "";
}

static bool read_selection(ds_release *release, ds_error *err)
{
    const ds_sheet *sheet = ds_release_sheet(release, release->layout.selection, model_key, err);
    size_t key = 0, absent = 0;
    if (!sheet || !ds_sheet_require(sheet, model_key, &key, err))
        return false;

    for (size_t row = 0; row < sheet->row_count; row++) {
        ds_release_model *model = ds_release_find(release, ds_sheet_text(sheet, row, key));
        if (!model)
            absent++;
        else if (!select_by_row(model, sheet, row, err))
            return false;
    }
    if (absent)
        ds_warn(release->progress, "%s: %zu of its models have no embedding here", sheet->name, absent);

    release->match_options = read_match_options(sheet, &release->arena);
    return true;
}

bool ds_release_choose_models(ds_release *release, ds_error *err)
{
    release->match_options = "";
    if (!list_models(release, err))
        return false;
    if (release->layout.selection != DS_NONE && !read_selection(release, err))
        return false;

    for (size_t i = 0; i < release->model_count; i++) {
        ds_release_model *model = &release->models[i];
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
