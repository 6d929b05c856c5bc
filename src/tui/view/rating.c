/* Rating mode: one grid at a time, with no name and no score. */
#include "labels/rating.h"

#include <string.h>

#include "study/tables.h"
#include "tui/view/form.h"

/* view->kept holds these. A dimension whose fit has been replaced drops out. */
typedef struct {
    uint64_t model, fit, dim;
} kept_dim;

typedef struct {
    char rater[128];
    ds_rating_options options;
    bool asks_difficulty, started;
    size_t position;
    ui_action pending; /* a class that waits for its difficulty */
    ds_rating_plan plan;
} session;

static bool make_plan(ui_app *app, ui_view *view, ds_error *err)
{
    session *s = view->own;
    const kept_dim *kept = (const kept_dim *)view->kept.data;
    size_t count = 0, most = view->kept.size / sizeof *kept;
    ds_address *dims = ds_new(&view->arena, ds_address, most, err);
    const ds_model *model = NULL;
    for (size_t i = 0; dims && i < most; i++) {
        if (!model || model->record->id != kept[i].model)
            model = ds_study_find_id(app->study, kept[i].model);
        if (model && model->fit && model->fit->w.hash == kept[i].fit)
            dims[count++] = (ds_address){model, kept[i].dim};
    }
    ds_label_list labels;
    return dims && ds_labels_load(app->study, &view->arena, &labels, err) &&
           ds_rating_plan_make(&labels, dims, count, &s->options, &view->arena, &s->plan, err);
}

static bool show_end(ui_app *app, ui_view *view, ds_error *err)
{
    const session *s = view->own;
    ds_buffer text = {0};
    ds_buffer_format(&text, "\n%s has rated all %zu grids. %s shows how well the raters agree.", s->rater,
                     s->plan.count, ui_key(app, UI_OPEN).text);
    return ui_show_text(view->panes, (ui_content){.name = "rating"}, &text, &view->arena, err);
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    session *s = view->own;
    if (!make_plan(app, view, err))
        return false;
    s->position = s->started ? DS_MIN(s->position, s->plan.count) : s->plan.next;
    s->started = true;
    if (s->position == s->plan.count)
        return show_end(app, view, err);
    const ds_rating_trial *trial = &s->plan.trials[s->position];
    ds_top_list top;
    if (trial->kind == DS_TRIAL_CATCH)
        ds_catch_grid(app->study, trial->grid, &top);
    else if (!ds_study_top(app->study, trial->dim, true, &top, err))
        return false;
    ui_content content = {.type = &ui_gallery_pane,
                          .table = ui_image_rows(top.rows, top.count, &view->arena, err),
                          .bare = true};
    if (!ui_pane_show(view->panes, content, err))
        return false;
    ui_pane_title(view->panes, "grid %zu of %zu · %s · %s", s->position + 1, s->plan.count, s->rater,
                  s->pending ? "how hard was that, from 1 (easy) to 7?" : "what do these share?");
    return true;
}

static void go_to(ui_view *view, size_t position)
{
    session *s = view->own;
    s->position = position;
    s->pending = UI_NO_ACTION;
    view->panes[0].place = (ui_place){.zoom = view->panes[0].place.zoom};
    ui_view_unload(view);
}

static bool record(ui_app *app, ui_view *view, ui_action class, int difficulty, ds_error *err)
{
    session *s = view->own;
    if (s->position == s->plan.count)
        return true;
    const ds_rating_trial *trial = &s->plan.trials[s->position];
    ui_command command = {.subject = trial->kind == DS_TRIAL_CATCH
                                         ? ui_dim_key("", trial->grid)
                                         : ui_dim_key(trial->dim.model->name, trial->dim.dim)};
    ui_word(&command, "label");
    if (trial->kind == DS_TRIAL_CATCH)
        ui_word(&command, "--catch=%u", (unsigned)trial->grid);
    else
        ui_address_word(&command, trial->dim);
    ui_word(&command, "%s", ui_actions[class].name);
    ui_word(&command, "--rater=%s", s->rater);
    if (trial->kind == DS_TRIAL_REPEAT)
        ui_word(&command, "--repeat");
    if (difficulty)
        ui_word(&command, "--difficulty=%d", difficulty);
    if (!ui_start_writing(app, &command, "saved", err))
        return false;
    size_t next = s->position + 1;
    while (next < s->plan.count && s->plan.trials[next].answer != DS_NO_CLASS)
        next++;
    go_to(view, next);
    return true;
}

static ui_reply take_difficulty(ui_app *app, ui_view *view, int key, ds_error *err)
{
    const session *s = view->own;
    return s->pending && key >= '1' && key <= '0' + DS_HARDEST ? record(app, view, s->pending, key - '0', err)
                                                               : UI_PASSED;
}

static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    (void)argument;
    session *s = view->own;
    if (action == UI_OPEN && s->position == s->plan.count)
        return ui_perform(app, UI_ANALYZE, "agreement", err);
    if (action == UI_UNDO) {
        go_to(view, s->position - (s->position > 0 && !s->pending));
        return UI_DONE;
    }
    if (action < UI_SEMANTIC || action > UI_NEITHER)
        return UI_PASSED;
    if (!s->asks_difficulty)
        return record(app, view, action, 0, err);
    s->pending = action;
    ui_view_unload(view);
    return UI_DONE;
}

static const ui_view_type rating_view = {
    .scope = UI_SCOPE_RATING,
    .own_size = sizeof(session),
    .hints = (const ui_hint[]){{UI_SEMANTIC, "semantic"},
                               {UI_VISUAL, "visual"},
                               {UI_BOTH, "both"},
                               {UI_NEITHER, "neither"},
                               {UI_UNDO, "undo"},
                               {UI_PAGE_DOWN, "more"},
                               {0}},
    .load = load,
    .act = act,
    .type = take_difficulty,
};

static void keep_dim(ds_buffer *kept, const ds_model *model, size_t dim)
{
    ds_buffer_add(kept, &(kept_dim){model->record->id, model->fit->w.hash, dim}, sizeof(kept_dim));
}

static bool start(ui_app *app, ui_view *form_view, ds_error *err)
{
    const double checks_per_grid = 1.0 / 15;
    const ui_form *form = form_view->own;
    const char *rater = ui_form_value(form, "rater"), *seed = ui_form_value(form, "seed");
    session made = {.asks_difficulty = strcmp(ui_form_value(form, "difficulty"), "yes") == 0};
    if (*seed && !ds_parse_count(seed, &made.options.seed))
        return ds_fail_usage(err, "the seed is a whole number, not \"%s\"", seed);
    made.options.repeats = strcmp(ui_form_value(form, "repeats"), "yes") == 0 ? checks_per_grid : 0;
    made.options.catches = strcmp(ui_form_value(form, "catch grids"), "yes") == 0 ? checks_per_grid : 0;
    snprintf(made.rater, sizeof made.rater, "%s", *rater ? rater : app->settings.rater);
    ui_view *view = ui_view_new(&rating_view, UI_NOTHING, err);
    if (!view)
        return false;
    session *s = view->own;
    *s = made;
    s->options.rater = s->rater;
    ds_buffer_add(&view->kept, form_view->kept.data, form_view->kept.size);
    return ui_push(app, view);
}

/* The marked dimensions, else those that the list shows, else all. A model stands for all of its own. */
static bool choose_dims(ui_app *app, ds_buffer *kept, ds_error *err)
{
    ds_address *chosen;
    size_t count;
    if (!ui_view_marked(app, ui_top(app), ui_top(app)->type != &ui_labels_view, &chosen, &count,
                        &app->scratch, err))
        return false;
    for (size_t i = 0; i < (count ? count : app->study->model_count); i++) {
        ds_address address = count ? chosen[i] : (ds_address){&app->study->models[i], DS_NONE};
        for (size_t dim = 0; address.model->fit && dim < address.model->fit->width; dim++)
            if (address.dim == dim || address.dim == DS_NONE)
                keep_dim(kept, address.model, dim);
    }
    return ds_buffer_check(kept, err) && (kept->size || ds_fail(err, "there are no dimensions to rate yet"));
}

bool ui_open_rating(ui_app *app, ds_error *err)
{
    if (!ui_has_pictures(app) && !app->study->images->are_texts)
        return ds_fail(err, "rating needs pictures: `dimscope import images FOLDER` attaches them");
    ui_view *view = ui_need_writable(app, err) ? ui_form_new(err) : NULL;
    if (!view || !choose_dims(app, &view->kept, err)) {
        ui_view_release(view);
        return false;
    }
    ui_form *form = view->own;
    form->submit = start;
    snprintf(form->title, sizeof form->title, "rate %s dimensions, with their names and scores hidden",
             ds_count_text(view->kept.size / sizeof(kept_dim)).text);
    ui_field *rater =
        ui_form_add(form, "rater", NULL, NULL, "each rater's answers are kept apart, and resumed");
    snprintf(rater->usual, sizeof rater->usual, "%s", app->settings.rater);
    snprintf(ui_form_add(form, "seed", NULL, NULL, "with the rater, it decides the order")->usual, 2, "0");
    ui_form_add(form, "difficulty", "no|yes", NULL, "after each answer, ask how hard it was, from 1 to 7");
    ui_form_add(form, "repeats", "no|yes", NULL, "show one grid in 15 twice, to measure consistency");
    ui_form_add(form, "catch grids", "no|yes", NULL,
                "mix in one random grid per 15, which should get `neither`");
    return ui_push(app, view);
}
