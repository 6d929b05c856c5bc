/* The form that starts `compute`. The view keeps the ids of the chosen models, as a set of keys. */
#include <string.h>

#include "base/small.h"
#include "jobs/kinds/compute.h"
#include "tui/submit.h"
#include "tui/view/form.h"

static bool is(const ui_form *form, const char *name, const char *value)
{
    return strcmp(ui_form_value(form, name), value) == 0;
}

static bool is_left_as_usual(const ui_form *form, const char *name)
{
    return is(form, name, "") || is(form, name, "needed") || is(form, name, "same");
}

/* A model that has gone must not leave the request meaning all. */
static void name_models(ui_app *app, const ui_view *view, ds_job_request *request)
{
    ds_compute_job *job = request->body;
    const uint64_t *ids = (const uint64_t *)view->kept.data;
    size_t count = ui_keys_count(&view->kept);
    const char **names = ds_few(&app->scratch, const char *, count);

    for (size_t i = 0; i < count; i++) {
        const ds_model *model = ds_study_find_id(app->study, ids[i]);
        names[i] = model ? model->name : "(removed)";
        ds_job_request_show(request, names[i], &app->scratch);
    }

    job->compute.name_count = count;
    job->compute.names = names;
}

static bool read_rank(ui_app *app, const ui_form *form, ds_job_request *request, ds_error *err)
{
    request->rank = app->study->rank;
    if (!is(form, "rank", "") &&
        !ds_read_count("rank", ui_form_value(form, "rank"), 1, SIZE_MAX, &request->rank, err))
        return false;

    ds_job_request_show_option(request, "rank", ds_format(&app->scratch, "%zu", request->rank),
                               &app->scratch);
    return true;
}

static bool read_field(ui_app *app, const ui_form *form, const char *name, ds_job_request *request,
                       ds_error *err)
{
    if (is_left_as_usual(form, name))
        return true;

    ds_job_request_show_option(request, name, ui_form_value(form, name), &app->scratch);
    return ds_compute_job_set(request->body, name, ui_form_value(form, name), &app->scratch, err);
}

/* The request for this machine. */
static bool read_form(ui_app *app, const ui_view *view, ds_job_request *request, ds_error *err)
{
    static const char *const fields[] = {"stage", "alpha", "seeds", "solver"};
    const ui_form *form = view->own;

    *request = ds_compute_job_new(&app->scratch);
    ds_job_request_show(request, "compute", &app->scratch);
    if (is(form, "models", "these"))
        name_models(app, view, request);

    if (!read_rank(app, form, request, err))
        return false;
    for (size_t i = 0; i < DS_COUNT(fields); i++)
        if (!read_field(app, form, fields[i], request, err))
            return false;
    return ds_compute_job_check(request->body, err);
}

static bool read_place(ui_app *app, const ui_form *form, ds_job_request *request, ds_error *err)
{
    ds_compute_job *job = request->body;

    job->slurm.wanted = is(form, "run", "slurm");
    if (job->slurm.wanted)
        ds_job_request_show_option(request, "slurm", NULL, &app->scratch);
    else if (!is(form, "partition", ""))
        return ds_fail_usage(err, "a partition is for a run on Slurm");

    return read_field(app, form, "partition", request, err);
}

static pid_t start_estimate(ui_app *app, const ui_view *view, ds_error *err)
{
    ds_job_request request;
    if (!read_form(app, view, &request, err))
        return 0;

    return ui_submit(app, &request, DS_RUN_DRY, NULL, err);
}

static bool submit(ui_app *app, ui_view *view, ds_error *err)
{
    ds_job_request request;
    if (!read_form(app, view, &request, err))
        return false;
    if (!read_place(app, view->own, &request, err))
        return false;

    return ui_submit(app, &request, DS_RUN_DETACHED, "", err) != 0;
}

/* The marked models, else the one under the cursor; the overview is about them all. */
static bool choose_models(ui_app *app, ui_key_set *ids, const ds_model **last, ds_error *err)
{
    const ui_view *view = ui_top(app);
    if (view->type == &ui_overview_view)
        return true;

    ds_address *marked = NULL;
    size_t count = 0;
    if (!ui_view_marked(app, view, false, &marked, &count, &app->scratch, err))
        return false;

    ds_address current = ui_address(app->study, ui_view_subject(app, view));
    if (!count && current.model) {
        marked = &current;
        count = 1;
    }

    for (size_t i = 0; i < count; i++) {
        *last = marked[i].model;
        if (!ui_keys_have(ids, marked[i].model->record->id))
            ui_keys_toggle(ids, marked[i].model->record->id);
    }
    return true;
}

static void show_alphas(ui_field *field, const ds_fit_recipe *recipe)
{
    ds_buffer text = {0};

    for (size_t i = 0; i < recipe->alpha_count; i++)
        ds_buffer_format(&text, "%s%g", i ? "," : "", recipe->alphas[i]);
    if (!recipe->alpha_count)
        ds_buffer_text(&text, "grid");

    snprintf(field->usual, sizeof field->usual, "%s", ds_buffer_string(&text));
    ds_buffer_free(&text);
}

static void add_recipe(ui_form *form, const ds_model *only)
{
    ui_field *alpha =
        ui_form_add(form, "alpha", NULL, NULL, "bandwidths to try, such as 0.4,0.5; `grid` is the paper's");
    ui_field *seeds = ui_form_add(form, "seeds", NULL, NULL, "fits at each bandwidth");
    ui_form_add(form, "solver", "same|fast|bsum", NULL, "bsum is the paper's own, and far slower");

    if (only && only->fit && !only->fit->imported) {
        show_alphas(alpha, &only->fit->recipe);
        snprintf(seeds->usual, sizeof seeds->usual, "%zu", only->fit->recipe.seeds);
    } else {
        snprintf(alpha->usual, sizeof alpha->usual, "as before");
        snprintf(seeds->usual, sizeof seeds->usual, "as before");
    }
}

static void set_title(ui_form *form, const ds_model *model, size_t count)
{
    if (count > 1)
        snprintf(form->title, sizeof form->title, "recompute %zu marked models", count);
    else if (model)
        snprintf(form->title, sizeof form->title, "recompute %s", model->name);
    else
        snprintf(form->title, sizeof form->title, "recompute all models");
}

static bool has_imported(const ds_study *study, const ui_key_set *ids)
{
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (model->fit && model->fit->imported && ui_keys_have(ids, model->record->id))
            return true;
    }
    return false;
}

/* A model that lacks nothing is here to be made again, but an imported embedding goes only if the user says.
 */
static const char *likely_stage(const ui_app *app, const ui_view *view, const ds_model *model)
{
    if (!model || model->state != DS_READY)
        return "needed";
    if (!model->input || has_imported(app->study, &view->kept))
        return "match";
    return "symnmf";
}

bool ui_open_recompute(ui_app *app, ds_error *err)
{
    if (!ui_need_writable(app, err))
        return false;

    ui_view *view = ui_form_new(err);
    const ds_model *model = NULL;
    if (!view || !choose_models(app, &view->kept, &model, err)) {
        ui_view_release(view);
        return false;
    }

    ui_form *form = view->own;
    size_t count = ui_keys_count(&view->kept);
    set_title(form, model, count);

    ui_form_add(form, "stage", "needed|" DS_STAGE_CHOICES, likely_stage(app, view, model),
                "run this stage again and all after it, or only what is missing or stale");
    ui_field *rank = ui_form_add(form, "rank", NULL, NULL, "dimensions per model; other ranks are kept");
    snprintf(rank->usual, sizeof rank->usual, "%zu", app->study->rank);
    add_recipe(form, count == 1 ? model : NULL);

    if (model)
        ui_form_add(form, "models", "these|all", NULL, "those in the title, or every model");
    ui_form_add(form, "run", "here|slurm", NULL, "in the background on this machine, or on a Slurm cluster");
    ui_form_add(form, "partition", NULL, NULL, "Slurm's partition, if it is not the cluster's default");

    form->submit = submit;
    form->start_estimate = start_estimate;
    return ui_push(app, view);
}
