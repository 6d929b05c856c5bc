#include "extract/projected.h"

#include <string.h>
#include <unistd.h>

#include "compute/project.h"
#include "extract/pass.h"
#include "extract/recipe.h"
#include "extract/runner.h"
#include "study/extraction.h"

typedef struct {
    const ds_study *study;
    const ds_model *model;
    ds_pool *pool;
    const ds_progress *progress;
    ds_arena arena;
    ds_extract_request recipe;
    ds_feed feed;
    size_t witnesses; /* 1 if the store's first picture is fed first, to show that the network is the same */
    size_t columns;
    const float *rows;
} projecting;

static bool read_recipe(projecting *work, ds_error *err)
{
    const ds_model *model = work->model;
    const char *recipe = ds_model_metadata(model->record, DS_RECIPE_COLUMN);
    if (model->input && !model->features)
        return ds_fail(err, "it is a matrix of pairs, which says nothing of new pictures");
    if (!recipe || !model->features || ds_model_metadata(model->record, DS_TEXT_COLUMN))
        return ds_fail(err,
                       "`dimscope extract` did not make it from pictures, so give the new ones' features");
    return ds_recipe_read(recipe, &work->recipe, &work->arena, err);
}

static bool open_feed(projecting *work, const char *const *files, size_t count, ds_error *err)
{
    const ds_model *model = work->model;
    for (size_t i = 0; i < count; i++)
        if (access(files[i], R_OK))
            return ds_fail_errno(err, "cannot read %s", files[i]);

    bool is_reached =
        ds_feed_open(&work->feed, work->study->store, &work->recipe, err) && work->feed.originals;
    work->witnesses = is_reached ? 1 : 0;
    work->feed.texts = NULL;

    bool is_as_extracted =
        !strcmp(model->features->source, ds_model_metadata(model->record, DS_RECIPE_COLUMN)) &&
        ds_extraction_age_of(model->record) == DS_EXTRACTION_CURRENT;
    if (!is_reached && !is_as_extracted)
        return ds_fail(err,
                       "without the store's pictures, nothing shows that its features are the network's; "
                       "give the new ones' features, from `dimscope extract --images`");

    const size_t first_image = 0;
    return ds_feed_choose(&work->feed, &first_image, work->witnesses, files, count, err);
}

static bool run_network(projecting *work, ds_error *err)
{
    const ds_extract_request *recipe = &work->recipe;
    if (!strcmp(recipe->networks[0], DS_PIXELS_NETWORK)) {
        work->rows = ds_pixels_collect(&work->feed, recipe, work->pool, work->progress, &work->columns,
                                       &work->arena, err);
        return work->rows != NULL;
    }

    ds_tap tap = {.layer = recipe->layers[0]};
    ds_runner runner = {
        .options = recipe,
        .network = recipe->networks[0],
        .weights = recipe->weight_count ? recipe->weights[0] : NULL,
        .tap_count = 1,
        .taps = &tap,
        .feed = &work->feed,
        .pool = work->pool,
        .progress = work->progress,
    };
    if (ds_runner_start(&runner, err))
        work->rows = ds_runner_collect(&runner, &work->arena, err);
    work->columns = tap.columns;

    ds_runner_stop(&runner);
    return work->rows != NULL;
}

static bool make_features(projecting *work, const char *const *files, size_t count, ds_error *err)
{
    if (!read_recipe(work, err) || !open_feed(work, files, count, err) || !run_network(work, err))
        return false;
    if (!work->witnesses)
        return true;
    return ds_recipe_check_row(work->study->store, work->model->features, 0, work->rows, work->columns, err);
}

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    (void)err;
    const projecting *work = context;
    const float *rows = work->rows + (work->witnesses + first) * work->columns;
    for (size_t i = 0; i < count * work->columns; i++)
        out[i] = rows[i];
    return true;
}

bool ds_project_picture_files(ds_new_pictures *pictures, const char *const *files, size_t count,
                              ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    if (!ds_study_need_fit(pictures->study, pictures->model, err))
        return false;

    projecting work = {
        .study = pictures->study, .model = pictures->model, .pool = pool, .progress = progress};
    pictures->count = count;
    pictures->names = (ds_names){.items = files, .count = count};
    pictures->loadings = NULL;

    if (make_features(&work, files, count, err)) {
        ds_feature_source source = {count, work.columns, read_rows, &work};
        pictures->loadings = ds_model_project(work.study, work.model, &source, work.recipe.networks[0], pool,
                                              progress, arena, err);
    } else if (err->kind != DS_CANCELLED) {
        ds_error_locate(err, "%s", work.model->name);
    }

    ds_feed_close(&work.feed);
    ds_arena_free(&work.arena);
    return pictures->loadings != NULL;
}
