/* Keeping up with a store that workers are changing. */
#include <math.h>
#include <string.h>

#include "jobs/kinds/compute.h"
#include "tui/app.h"

static const ds_images_record no_images = {.name = "", .root = ""};
static const ds_study no_study = {.images = &no_images};

static void drop_study(ui_app *app)
{
    ui_unload_all(app);
    if (app->study && app->study != &no_study)
        ds_study_free((ds_study *)app->study);
    ds_arena_free(&app->cache);
    app->study = &no_study;
    memset(app->figures, 0, sizeof app->figures);
}

void ui_close_study(ui_app *app)
{
    drop_study(app);
    ds_arena_free(&app->job_arena);
    ds_arena_free(&app->result_arena);
    ds_arena_free(&app->shown_arena);
    if (app->store)
        ds_store_close(app->store);
}

static void announce(ui_app *app, const ds_job_record *job)
{
    bool refitted = ds_job_has_form(job, &ds_compute_form);
    if (job->state != DS_JOB_DONE)
        ui_say(app, job->state == DS_JOB_CANCELLED ? UI_PLAIN : UI_ERROR, "job %zu %s%s%s", (size_t)job->id,
               ds_job_state_name(job->state), job->state == DS_JOB_FAILED ? ": " : "",
               job->state == DS_JOB_FAILED ? job->activity : "");
    else if (job->rank && job->rank != app->study->rank && (app->options.rank || app->study->rank_count))
        ui_say(app, UI_ACCENT, "job %zu done; %s shows the study at its rank, %zu", (size_t)job->id,
               ui_key(app, UI_RANK).text, (size_t)job->rank);
    else if (refitted)
        ui_say(app, UI_ACCENT, "job %zu done; %s on a model shows what a refit changed", (size_t)job->id,
               ui_key(app, UI_CHANGES).text);
    else
        ui_say(app, UI_ACCENT, "job %zu done", (size_t)job->id);
}

static bool looks_same(const ds_job_record *a, const ds_job_record *b)
{
    return a->id == b->id && a->state == b->state && a->fraction == b->fraction &&
           strcmp(a->activity, b->activity) == 0 && strcmp(a->log, b->log) == 0;
}

/* Returns whether they have changed. */
static bool poll_jobs(ui_app *app, bool announcing)
{
    ds_arena arena = {0};
    ds_job_record *jobs = NULL;
    size_t count = 0;
    ds_error ignored; /* the next snapshot reports it */
    bool changed = ds_jobs_list(app->store, &arena, &jobs, &count, &ignored);
    bool same = count == app->job_count;
    for (size_t i = 0; changed && same && i < count; i++)
        same = looks_same(&jobs[i], &app->jobs[i]);
    if (!changed || same) {
        ds_arena_free(&arena);
        return false;
    }
    for (size_t i = 0; announcing && i < count; i++) {
        bool known = false;
        for (size_t j = 0; j < app->job_count; j++)
            known |= app->jobs[j].id == jobs[i].id && !ds_job_is_active(&app->jobs[j]);
        if (!known && !ds_job_is_active(&jobs[i]))
            announce(app, &jobs[i]);
    }
    for (size_t i = 0; i < app->depth; i++)
        if (app->views[i]->shows_jobs || (app->views[i]->origin && app->views[i]->origin->shows_jobs))
            ui_view_unload(app->views[i]);
    ds_arena_free(&app->job_arena);
    app->job_arena = arena;
    app->jobs = jobs;
    app->job_count = count;
    return true;
}

static void warn(void *context, bool warning, const char *message)
{
    ui_say(context, warning ? UI_WARNING : UI_PLAIN, "%s", message);
}

static bool keep_going(void *context, double fraction, const char *activity)
{
    (void)context, (void)fraction, (void)activity;
    return true;
}

bool ui_reload(ui_app *app, size_t rank, ds_error *err)
{
    if (!app->store) {
        app->study = &no_study;
        if (!ds_store_exists(app->options.store_path))
            return true;
        app->progress = (ds_progress){.report = keep_going, .say = warn, .context = app, .to = 1};
        if (!(app->store = ds_store_open(app->options.store_path, DS_READ, &app->progress, err)))
            return false;
        poll_jobs(app, false);
    }
    ds_study *next = ds_study_load(app->store, rank, err);
    if (!next)
        return false;
    if (next->rank == app->study->rank)
        ui_follow_refits(app, next);
    drop_study(app);
    app->study = next;
    app->options.rank = rank;
    app->most_universal = 0.01;
    for (const ds_model *model = next->models; model < next->models + next->model_count; model++)
        for (size_t k = 0; model->scores && k < model->scores->width; k++)
            app->most_universal = fmax(app->most_universal, model->scores->universality[k]);
    return true;
}

bool ui_refresh(ui_app *app)
{
    bool changed = app->store && poll_jobs(app, true);
    /* What is being typed is about the dimension that the user saw, which a refit would renumber. */
    if (app->prompt.action)
        return changed;
    if (app->study == &no_study ? !ds_store_exists(app->options.store_path)
                                : !ds_study_is_outdated(app->study))
        return changed;
    ds_error err;
    if (ui_reload(app, app->options.rank, &err))
        return true;
    changed |= strcmp(app->message, err.message) != 0;
    ui_say(app, UI_ERROR, "%s", err.message);
    return changed;
}
