/* The form that starts `compute`. The view keeps the ids of the chosen models, as a set of keys. */
#include <string.h>

#include "tui/view/form.h"

static bool is(const ui_form *form, const char *name, const char *value)
{
    return strcmp(ui_form_value(form, name), value) == 0;
}

static void make_command(const ui_app *app, const ui_view *view, ui_command *command)
{
    static const char *const options[] = {"stage", "rank", "alpha", "seeds", "solver"};
    const ui_form *form = view->own;
    ui_word(command, "compute");
    if (is(form, "rank", ""))
        ui_word(command, "--rank=%zu", app->study->rank);
    for (size_t i = 0; i < DS_COUNT(options); i++)
        if (!is(form, options[i], "") && !is(form, options[i], "needed") && !is(form, options[i], "same"))
            ui_word(command, "--%s=%s", options[i], ui_form_value(form, options[i]));
}

/* Last, as a name may start with a dash. A model that has gone must not leave the command meaning all. */
static void add_models(const ui_app *app, const ui_view *view, ui_command *command)
{
    if (!is(view->own, "models", "these"))
        return;
    ui_word(command, "--");
    const uint64_t *ids = (const uint64_t *)view->kept.data;
    for (size_t i = 0; i < ui_keys_count(&view->kept); i++) {
        const ds_model *model = ds_study_find_id(app->study, ids[i]);
        ui_word(command, "%s", model ? model->name : "(removed)");
    }
}

static void estimate(const ui_app *app, const ui_view *view, ui_command *command)
{
    make_command(app, view, command);
    ui_word(command, "--dry-run");
    add_models(app, view, command);
}

static bool submit(ui_app *app, ui_view *view, ds_error *err)
{
    ui_command command = {0};
    make_command(app, view, &command);
    ui_word(&command, is(view->own, "run", "slurm") ? "--slurm" : "--background");
    if (!is(view->own, "partition", ""))
        ui_word(&command, "--partition=%s", ui_form_value(view->own, "partition"));
    add_models(app, view, &command);
    return ui_start(app, &command, "", err);
}

/* The marked models, else the one under the cursor; the overview is about them all. */
static bool choose_models(ui_app *app, ui_key_set *ids, const ds_model **last, ds_error *err)
{
    const ui_view *view = ui_top(app);
    ds_address *marked, current = ui_address(app->study, ui_view_subject(app, view));
    size_t count = 0;
    if (view->type == &ui_overview_view)
        return true;
    if (!ui_view_marked(app, view, false, &marked, &count, &app->scratch, err))
        return false;
    if (!count)
        marked = &current, count = current.model != NULL;
    for (size_t i = 0; i < count; i++) {
        *last = marked[i].model;
        if (!ui_keys_have(ids, marked[i].model->record->id))
            ui_keys_toggle(ids, marked[i].model->record->id);
    }
    return true;
}

static void add_recipe(ui_form *form, const ds_model *only)
{
    ui_field *alpha =
        ui_form_add(form, "alpha", NULL, NULL, "bandwidths to try, such as 0.4,0.5; `grid` is the paper's");
    ui_field *seeds = ui_form_add(form, "seeds", NULL, NULL, "fits at each bandwidth");
    ui_form_add(form, "solver", "same|fast|bsum", NULL, "bsum is the paper's own, and far slower");
    const ds_fit_recipe *recipe = only && only->fit && !only->fit->imported ? &only->fit->recipe : NULL;
    ds_buffer text = {0};
    for (size_t i = 0; recipe && i < recipe->alpha_count; i++)
        ds_buffer_format(&text, "%s%g", i ? "," : "", recipe->alphas[i]);
    snprintf(alpha->usual, sizeof alpha->usual, "%s", !recipe ? "as before" : text.size ? text.data : "grid");
    ds_buffer_free(&text);
    snprintf(seeds->usual, sizeof seeds->usual, "as before");
    if (recipe)
        snprintf(seeds->usual, sizeof seeds->usual, "%zu", recipe->seeds);
}

bool ui_open_recompute(ui_app *app, ds_error *err)
{
    ui_view *view = ui_need_writable(app, err) ? ui_form_new(err) : NULL;
    const ds_model *model = NULL;
    if (!view || !choose_models(app, &view->kept, &model, err)) {
        ui_view_release(view);
        return false;
    }
    ui_form *form = view->own;
    size_t count = ui_keys_count(&view->kept);
    snprintf(form->title, sizeof form->title, "recompute %s", model ? model->name : "all models");
    if (count > 1)
        snprintf(form->title, sizeof form->title, "recompute %zu marked models", count);
    const char *stage = !model || model->state != DS_READY ? NULL : model->features ? "symnmf" : "match";
    ui_form_add(form, "stage", "needed|kernel|symnmf|match", stage,
                "run this stage again and all after it, or only what is missing or stale");
    ui_field *rank = ui_form_add(form, "rank", NULL, NULL, "dimensions per model; other ranks are kept");
    snprintf(rank->usual, sizeof rank->usual, "%zu", app->study->rank);
    add_recipe(form, count == 1 ? model : NULL);
    if (model)
        ui_form_add(form, "models", "these|all", NULL, "those in the title, or every model");
    ui_form_add(form, "run", "here|slurm", NULL, "in the background on this machine, or on a Slurm cluster");
    ui_form_add(form, "partition", NULL, NULL, "Slurm's partition, if it is not the cluster's default");
    form->submit = submit;
    form->estimate = estimate;
    return ui_push(app, view);
}
