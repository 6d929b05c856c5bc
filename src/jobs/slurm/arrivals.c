/* Taking in the results that have arrived in the exchange folder. */
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "jobs/slurm/files.h"

/* Whether the model is still as it was when the task was frozen. */
static bool is_wanted(const ds_model *model, const ds_task_heading *heading)
{
    if (!model || !model->input || model->input->values.hash != heading->features)
        return false;
    if (!heading->fit)
        return true;

    uint64_t present_fit = model->fit ? model->fit->w.hash : 0;
    return present_fit == heading->replaces;
}

static bool publish_in(ds_study *study, const ds_sealed *result, const ds_progress *progress, ds_error *err)
{
    const ds_task_heading *heading = &result->heading;
    ds_model_work work = {
        .model = ds_study_find_id(study, heading->model),
        .kernel = heading->median == 0 && heading->kind != DS_SOURCE_SIMILARITIES,
        .fit = heading->fit,
        .options = heading->options,
    };
    if (!is_wanted(work.model, heading)) {
        ds_note(progress, "%s has changed since it was submitted, so its result is dropped", heading->name);
        return true;
    }

    ds_fitting fitting = {0};
    if (!ds_fitting_decode(&fitting, result->body, result->size, &study->arena, err))
        return false;
    if (ds_model_work_publish(study, &work, &fitting, progress, err))
        return true;
    return ds_model_is_gone(study->store, work.model);
}

static bool publish(ds_store *store, const ds_sealed *result, const ds_progress *progress, ds_error *err)
{
    ds_study *study = ds_study_load(store, result->heading.options.rank, err);
    if (!study)
        return false;

    bool ok = publish_in(study, result, progress, err);
    ds_study_free(study);
    return ok;
}

/* For a result that could not be opened, as `err` says. */
static bool pass_over(const char *folder, uint64_t task, const ds_progress *progress, ds_error *err)
{
    static const char DAMAGED[] = "its result was damaged";

    /* Another process may have taken it meanwhile. */
    if (err->kind != DS_DAMAGED)
        return !ds_task_has_result(folder, task);

    ds_warn(progress, "%s", err->message);
    unlink(ds_task_file(folder, task, "result").text);
    return ds_file_write(ds_task_file(folder, task, "error").text, DAMAGED, strlen(DAMAGED), err);
}

static bool take(ds_store *store, const char *folder, uint64_t task, const ds_progress *progress,
                 ds_error *err)
{
    ds_task_path path = ds_task_file(folder, task, "result");
    ds_sealed result;
    if (!ds_sealed_open(&result, path.text, err)) {
        ds_sealed_close(&result);
        return pass_over(folder, task, progress, err);
    }

    bool ok = publish(store, &result, progress, err);
    ds_sealed_close(&result);
    if (!ok)
        return false;

    ds_task_withdraw(folder, task, NULL);
    unlink(ds_task_file(folder, task, "checkpoint").text);
    unlink(path.text);
    return true;
}

/* Whether the name is TASK.result. */
static bool names_result(const char *name, uint64_t *task)
{
    char stem[32];
    size_t length = strcspn(name, ".");

    snprintf(stem, sizeof stem, "%.*s", (int)length, name);
    return !strcmp(name + length, ".result") && ds_parse_count(stem, task);
}

bool ds_slurm_take_in(ds_store *store, const ds_progress *progress, ds_error *err)
{
    char folder[PATH_MAX];
    if (!ds_exchange_find(store, folder, err))
        return false;

    DIR *listing = opendir(folder);
    if (!listing)
        return true;

    bool ok = true;
    for (struct dirent *entry = readdir(listing); ok && entry; entry = readdir(listing)) {
        uint64_t task = 0;
        if (names_result(entry->d_name, &task))
            ok = take(store, folder, task, progress, err);
    }

    closedir(listing);
    return ok;
}
