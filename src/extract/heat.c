#include "extract/heat.h"

#include "base/small.h"
#include "extract/cells.h"
#include "extract/recipe.h"
#include "format/array/convert.h"
#include "import/arrays/cell_files.h"
#include "study/extraction.h"
#include "study/heat.h"

typedef struct {
    ds_arena arena;
    ds_extract_request recipe;
    ds_feed feed;
    ds_cell_pass pass;
    ds_heat_cells cells;
    ds_heat_record record;
} heating;

static bool prepare(heating *work, const ds_model_record *model, const ds_extract_request *request,
                    ds_error *err)
{
    if (!ds_model_is_of_network(model))
        return ds_fail(err, "heat maps need a network that `dimscope extract` ran on the pictures");
    if (!ds_recipe_read(ds_model_metadata(model, DS_RECIPE_COLUMN), &work->recipe, &work->arena, err))
        return false;
    work->recipe.device = request->device;
    work->recipe.batch = request->batch;

    char interpreter[PATH_MAX];
    if (!ds_python_interpreter(interpreter, err))
        return ds_fail_in(err, "its heat maps are made in Python");

    work->pass.recipe = &work->recipe;
    work->pass.feed = &work->feed;
    return ds_feed_open(&work->feed, work->pass.store, request, err);
}

static bool run_pass(heating *work, const char *name, ds_error *err)
{
    if (!ds_cell_pass_run(&work->pass, &work->cells, &work->arena, err))
        return false;

    ds_note(work->pass.progress, "%s: %zu×%zu cells of each picture, for heat maps", name, work->cells.side,
            work->cells.side);
    return true;
}

static bool finish(heating *work, bool ok, const char *name, ds_error *err)
{
    if (!ok && err->kind != DS_CANCELLED)
        ds_error_locate(err, "%s", name);

    ds_feed_close(&work->feed);
    ds_arena_free(&work->arena);
    return ok;
}

bool ds_heat_check(ds_store *store, const ds_model_record *model, const ds_extract_request *request,
                   ds_error *err)
{
    heating work = {.pass.store = store};
    return finish(&work, prepare(&work, model, request, err), model->name, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    const ds_heat_record *record = context;
    if (!ds_model_require_id(store, record->model, err))
        return false;
    return ds_record_put(store, &ds_heat_type, record, err);
}

static bool make_in_store(heating *work, const ds_model_record *model, const ds_extract_request *request,
                          ds_error *err)
{
    ds_store *store = work->pass.store;
    ds_features_record *features = NULL;
    if (!ds_record_get(store, &ds_features_type, DS_KEY(model->id, DS_MAIN_SET), &work->arena, &features,
                       err))
        return false;
    if (!features)
        return ds_fail(err, "it has no features");
    work->pass.features = features;

    ds_heat_record *present = NULL;
    if (!ds_heat_get(store, features, &work->arena, &present, err))
        return false;
    if (present)
        return true;

    if (!prepare(work, model, request, err) || !run_pass(work, model->name, err))
        return false;
    if (!ds_heat_stage(store, &work->cells, features, &work->record, err))
        return false;
    return ds_store_write(store, publish, &work->record, err);
}

bool ds_heat_make(ds_store *store, const ds_model_record *model, const ds_extract_request *request,
                  ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    heating work = {.pass = {.store = store, .pool = pool, .progress = progress}};
    return finish(&work, make_in_store(&work, model, request, err), model->name, err);
}

static bool make_in_folder(heating *work, const char *name, const ds_model_record *model,
                           const ds_extract_request *request, ds_error *err)
{
    const char *features = ds_format(&work->arena, "%s/%s.npy", request->output, name);
    if (ds_cell_files_exist(features))
        return true;
    if (!ds_cell_files_check(features, err))
        return false;

    if (!prepare(work, model, request, err) || !run_pass(work, name, err))
        return false;
    return ds_cell_files_write(features, &work->cells, err);
}

bool ds_heat_make_in(ds_target *target, const char *name, ds_pool *pool, const ds_progress *progress,
                     ds_error *err)
{
    ds_namesake made;
    if (!ds_target_find(target, name, &made, err))
        return false;
    if (!made.model || !ds_model_is_of_network(made.model))
        return true;
    if (!target->request->output)
        return ds_heat_make(target->store, made.model, target->request, pool, progress, err);

    heating work = {.pass = {.store = target->store, .pool = pool, .progress = progress}};
    return finish(&work, make_in_folder(&work, name, made.model, target->request, err), name, err);
}
