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
    app->study = &no_study;

    ds_arena_free(&app->cache);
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

/* A study that has no rank yet will take the job's. */
static bool is_at_other_rank(const ui_app *app, const ds_job_record *job)
{
    bool rank_is_settled = app->options.rank || app->study->rank_count;
    return rank_is_settled && job->rank && job->rank != app->study->rank;
}

static void announce(ui_app *app, const ds_job_record *job)
{
    size_t id = (size_t)job->id;
    const char *state = ds_job_state_name(job->state);

    if (job->state == DS_JOB_FAILED)
        ui_say(app, UI_ERROR, "job %zu %s: %s", id, state, job->activity);
    else if (job->state != DS_JOB_DONE)
        ui_say(app, job->state == DS_JOB_CANCELLED ? UI_PLAIN : UI_ERROR, "job %zu %s", id, state);
    else if (is_at_other_rank(app, job))
        ui_say(app, UI_ACCENT, "job %zu done; %s shows the study at its rank, %zu", id,
               ui_key(app, UI_RANK).text, (size_t)job->rank);
    else if (ds_job_has_form(job, &ds_compute_form))
        ui_say(app, UI_ACCENT, "job %zu done; %s on a model shows what a refit changed", id,
               ui_key(app, UI_CHANGES).text);
    else
        ui_say(app, UI_ACCENT, "job %zu done", id);
}

static bool looks_same(const ds_job_record *a, const ds_job_record *b)
{
    return a->id == b->id && a->state == b->state && a->fraction == b->fraction &&
           strcmp(a->activity, b->activity) == 0 && strcmp(a->log, b->log) == 0;
}

static bool are_known(const ui_app *app, const ds_job_record *jobs, size_t count)
{
    if (count != app->job_count)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!looks_same(&jobs[i], &app->jobs[i]))
            return false;
    }
    return true;
}

static bool has_just_ended(const ui_app *app, const ds_job_record *job)
{
    if (ds_job_is_active(job))
        return false;
    for (size_t i = 0; i < app->job_count; i++) {
        if (app->jobs[i].id == job->id)
            return ds_job_is_active(&app->jobs[i]);
    }
    return true;
}

static void unload_views_of_jobs(ui_app *app)
{
    for (size_t i = 0; i < app->depth; i++) {
        ui_view *view = app->views[i];
        if (view->shows_jobs || (view->origin && view->origin->shows_jobs))
            ui_view_unload(view);
    }
}

/* Returns whether they have changed. */
static bool poll_jobs(ui_app *app, bool announcing)
{
    ds_arena arena = {0};
    ds_job_record *jobs = NULL;
    size_t count = 0;
    ds_error ignored; /* the next snapshot reports it */
    if (!ds_jobs_list(app->store, &arena, &jobs, &count, &ignored) || are_known(app, jobs, count)) {
        ds_arena_free(&arena);
        return false;
    }

    for (size_t i = 0; announcing && i < count; i++) {
        if (has_just_ended(app, &jobs[i]))
            announce(app, &jobs[i]);
    }

    unload_views_of_jobs(app);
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

static bool open_store(ui_app *app, ds_error *err)
{
    app->progress = (ds_progress){.report = keep_going, .say = warn, .context = app, .to = 1};
    app->store = ds_store_open(app->options.store_path, DS_READ, &app->progress, err);
    if (!app->store)
        return false;

    poll_jobs(app, false);
    return true;
}

/* Never 0, since bars are drawn as shares of it. */
static double highest_universality(const ds_study *study)
{
    double highest = 0.01;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t k = 0; model->scores && k < model->scores->width; k++)
            highest = fmax(highest, model->scores->universality[k]);
    }
    return highest;
}

bool ui_reload(ui_app *app, size_t rank, ds_error *err)
{
    if (!app->store) {
        app->study = &no_study;
        if (!ds_store_exists(app->options.store_path))
            return true;
        if (!open_store(app, err))
            return false;
    }

    ds_study *next = ds_study_load(app->store, rank, err);
    if (!next)
        return false;
    if (next->rank == app->study->rank)
        ui_follow_refits(app, next);

    drop_study(app);
    app->study = next;
    app->options.rank = rank;
    app->most_universal = highest_universality(next);
    return true;
}

static bool is_behind(const ui_app *app)
{
    if (app->study == &no_study)
        return ds_store_exists(app->options.store_path);
    return ds_study_is_outdated(app->study);
}

bool ui_refresh(ui_app *app)
{
    bool jobs_changed = app->store && poll_jobs(app, true);

    /* What is being typed is about the dimension that the user saw, which a refit would renumber. */
    if (app->prompt.action || !is_behind(app))
        return jobs_changed;

    ds_error err;
    if (ui_reload(app, app->options.rank, &err))
        return true;

    bool is_news = strcmp(app->message, err.message) != 0;
    ui_say(app, UI_ERROR, "%s", err.message);
    return jobs_changed || is_news;
}
