/* Taking results in, once or for as long as an array runs. */
#include "jobs/slurm/files.h"

#include <dirent.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"

enum { LOOK_MICROSECONDS = 500000 };
/* Clusters ask that squeue be run rarely, so the pause grows with the wait. */
static const double LEAST_PAUSE = 1, LONGEST_PAUSE = 120, PAUSE_SHARE = 0.2;

static bool is_wanted(const ds_model *model, const ds_task_heading *heading)
{
    return model && model->features && model->features->values.hash == heading->features &&
           (!heading->fit || (model->fit ? model->fit->w.hash : 0) == heading->replaces);
}

static bool publish(ds_store *store, const ds_sealed *result, const ds_progress *progress, ds_error *err)
{
    const ds_task_heading *heading = &result->heading;
    ds_study *study = ds_study_load(store, heading->options.rank, err);
    if (!study)
        return false;
    ds_model_work work = {.model = ds_study_find_id(study, heading->model),
                          .kernel = heading->median == 0,
                          .fit = heading->fit,
                          .options = heading->options};
    ds_fitting fitting = {0};
    bool ok = true;
    if (is_wanted(work.model, heading))
        ok = ds_fitting_decode(&fitting, result->body, result->size, &study->arena, err) &&
             ds_model_work_publish(study, &work, &fitting, progress, err);
    else
        ds_note(progress, "%s has changed since it was submitted, so its result is dropped", heading->name);
    ds_study_free(study);
    return ok;
}

static bool take(ds_store *store, const char *folder, uint64_t task, const ds_progress *progress,
                 ds_error *err)
{
    static const char DAMAGED[] = "its result was damaged";
    ds_task_path path = ds_task_file(folder, task, "result");
    ds_sealed result;
    if (!ds_sealed_open(&result, path.text, err)) {
        ds_sealed_close(&result);
        /* Another process may have taken it meanwhile. */
        if (err->kind != DS_DAMAGED)
            return access(path.text, F_OK) != 0;
        ds_warn(progress, "%s", err->message);
        unlink(path.text);
        return ds_file_write(ds_task_file(folder, task, "error").text, DAMAGED, strlen(DAMAGED), err);
    }
    bool ok = publish(store, &result, progress, err);
    ds_sealed_close(&result);
    if (ok) {
        ds_task_withdraw(folder, task, NULL);
        unlink(ds_task_file(folder, task, "checkpoint").text);
        unlink(path.text);
    }
    return ok;
}

bool ds_slurm_take_in(ds_store *store, const ds_progress *progress, ds_error *err)
{
    char folder[PATH_MAX];
    if (!ds_exchange_find(store, folder, err))
        return false;
    DIR *listing = opendir(folder);
    bool ok = true;
    for (struct dirent *entry; ok && listing && (entry = readdir(listing));) {
        char stem[32];
        uint64_t task = 0;
        size_t length = strcspn(entry->d_name, ".");
        snprintf(stem, sizeof stem, "%.*s", (int)length, entry->d_name);
        if (!strcmp(entry->d_name + length, ".result") && ds_parse_count(stem, &task))
            ok = take(store, folder, task, progress, err);
    }
    if (listing)
        closedir(listing);
    return ok;
}

static size_t count_open(const char *folder, const ds_job_record *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->task_count; i++)
        count += ds_task_is_open(folder, job->tasks[i]);
    return count;
}

static void remove_logs(const char *folder, const ds_job_record *job)
{
    char name[64], path[PATH_MAX];
    ds_error ignored;
    for (size_t element = 0; element < job->task_count; element++) {
        snprintf(name, sizeof name, "%.*s_%zu.log", (int)strcspn(job->array, ";"), job->array, element);
        if (ds_path_join(path, folder, name, &ignored))
            unlink(path);
    }
}

static const char *give_up(const char *folder, const ds_job_record *job, const ds_slurm_status *status,
                           ds_arena *arena, ds_error *err)
{
    ds_buffer names = {0};
    for (size_t i = 0; i < job->task_count; i++)
        if (ds_task_is_open(folder, job->tasks[i])) {
            ds_buffer_text(&names, names.size ? ", " : "");
            ds_task_withdraw(folder, job->tasks[i], &names);
        }
    const char *text = ds_arena_format(arena, err,
                                       "Slurm job %s ended%s%s without a result for %.500s. A rerun does "
                                       "only what is missing. Logs are in %s; "
                                       "if there are none, the nodes cannot see it and need a --work-dir",
                                       job->array, *status->mishap ? " with " : "", status->mishap,
                                       ds_buffer_string(&names), folder);
    ds_buffer_free(&names);
    return text;
}

typedef struct {
    ds_slurm_status status;
    double started, asked;
    int ends; /* answers in a row that showed no task left */
    bool silent;
} watching;

/* A controller that does not answer says nothing about the tasks, so the wait goes on. */
static void ask_if_due(watching *watch, const char *array, const ds_progress *progress)
{
    double now = ds_clock(),
           pause = fmin(fmax(PAUSE_SHARE * (now - watch->started), LEAST_PAUSE), LONGEST_PAUSE);
    if (now - watch->asked < pause)
        return;
    ds_error err;
    bool answered = ds_slurm_ask(array, &watch->status, &err);
    if (!answered && !watch->silent)
        ds_warn(progress, "%s", err.message);
    watch->silent = !answered;
    watch->ends = answered && !watch->status.running && !watch->status.waiting ? watch->ends + 1 : 0;
    watch->asked = ds_clock();
}

bool ds_slurm_watch(ds_store *store, const ds_job_record *job, const char **shortfall, ds_arena *arena,
                    const ds_progress *progress, ds_error *err)
{
    char folder[PATH_MAX];
    if (!ds_exchange_find(store, folder, err))
        return false;
    *shortfall = NULL;
    for (watching watch = {.started = ds_clock(), .asked = -INFINITY};; usleep(LOOK_MICROSECONDS)) {
        /* Slurm is asked first, so that a result written just before its task's end is seen. */
        ask_if_due(&watch, job->array, progress);
        if (!ds_is_directory(folder))
            return ds_fail(err, "%s has gone, and Slurm job %s with it", folder, job->array);
        if (!ds_slurm_take_in(store, progress, err))
            return false;
        size_t open = count_open(folder, job), arrived = job->task_count - open;
        if (!open) {
            remove_logs(folder, job);
            return true;
        }
        if (!ds_progress_report(progress, (double)arrived / (double)job->task_count, err,
                                "Slurm job %s: %zu of %zu in, %zu running, %zu waiting", job->array, arrived,
                                job->task_count, watch.status.running, watch.status.waiting))
            return false;
        /* Twice, since a task may be about to be requeued, or its result slow to show on this host. */
        if (watch.ends >= 2)
            return (*shortfall = give_up(folder, job, &watch.status, arena, err));
    }
}
