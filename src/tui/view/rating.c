/* Rating mode: one grid at a time, with no name and no score. */
#include "labels/rating.h"

#include <string.h>

#include "study/tables.h"
#include "tui/view/form.h"

/* There is one repeat, and one catch grid, for so many grids. */
enum { GRIDS_PER_CHECK = 15 };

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
    const kept_dim *kept = (const kept_dim *)view->kept.data;
    size_t most = view->kept.size / sizeof *kept;
    ds_address *dims = ds_new(&view->arena, ds_address, most, err);
    if (!dims)
        return false;

    size_t count = 0;
    const ds_model *model = NULL;
    for (size_t i = 0; i < most; i++) {
        if (!model || model->record->id != kept[i].model)
            model = ds_study_find_id(app->study, kept[i].model);
        if (model && model->fit && model->fit->w.hash == kept[i].fit)
            dims[count++] = (ds_address){model, kept[i].dim};
    }

    ds_label_list labels;
    if (!ds_labels_load(app->study, &view->arena, &labels, err))
        return false;

    session *s = view->own;
    return ds_rating_plan_make(&labels, dims, count, &s->options, &view->arena, &s->plan, err);
}

static bool show_end(ui_app *app, ui_view *view, ds_error *err)
{
    const session *s = view->own;
    ds_buffer text = {0};
    ds_buffer_format(&text, "\n%s has rated all %zu grids. %s shows how well the raters agree.", s->rater,
                     s->plan.count, ui_key(app, UI_OPEN).text);
    return ui_show_text(view->panes, (ui_content){.name = "rating"}, &text, &view->arena, err);
}

static bool has_ended(const session *s)
{
    return s->position == s->plan.count;
}

static bool show_trial(ui_app *app, ui_view *view, ds_error *err)
{
    const session *s = view->own;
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

    const char *question = s->pending ? "how hard was that, from 1 (easy) to 7?" : "what do these share?";
    ui_pane_title(view->panes, "grid %zu of %zu · %s · %s", s->position + 1, s->plan.count, s->rater,
                  question);
    return true;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    if (!make_plan(app, view, err))
        return false;

    /* A new session resumes where the rater left off. */
    session *s = view->own;
    s->position = s->started ? DS_MIN(s->position, s->plan.count) : s->plan.next;
    s->started = true;

    if (has_ended(s))
        return show_end(app, view, err);
    return show_trial(app, view, err);
}

static void go_to(ui_view *view, size_t position)
{
    session *s = view->own;
    s->position = position;
    s->pending = UI_NO_ACTION;
    view->panes[0].place = (ui_place){.zoom = view->panes[0].place.zoom};
    ui_view_unload(view);
}

/* `difficulty` is 0 if it was not asked for. */
static ui_command label_command(const session *s, ui_action class, int difficulty)
{
    const ds_rating_trial *trial = &s->plan.trials[s->position];
    ui_command command = {0};
    ui_word(&command, "label");
    if (trial->kind == DS_TRIAL_CATCH) {
        command.subject = ui_dim_key("", trial->grid);
        ui_word(&command, "--catch=%u", (unsigned)trial->grid);
    } else {
        command.subject = ui_dim_key(trial->dim.model->name, trial->dim.dim);
        ui_address_word(&command, trial->dim);
    }

    ui_word(&command, "%s", ui_actions[class].name);
    ui_word(&command, "--rater=%s", s->rater);
    if (trial->kind == DS_TRIAL_REPEAT)
        ui_word(&command, "--repeat");
    if (difficulty)
        ui_word(&command, "--difficulty=%d", difficulty);
    return command;
}

static size_t next_unanswered(const session *s)
{
    size_t next = s->position + 1;
    while (next < s->plan.count && s->plan.trials[next].answer != DS_NO_CLASS)
        next++;
    return next;
}

static bool record(ui_app *app, ui_view *view, ui_action class, int difficulty, ds_error *err)
{
    const session *s = view->own;
    if (has_ended(s))
        return true;

    ui_command command = label_command(s, class, difficulty);
    if (!ui_start_writing(app, &command, "saved", err))
        return false;
    go_to(view, next_unanswered(s));
    return true;
}

static ui_reply take_difficulty(ui_app *app, ui_view *view, int key, ds_error *err)
{
    const session *s = view->own;
    int difficulty = key - '0';
    if (!s->pending || difficulty < 1 || difficulty > DS_HARDEST)
        return UI_PASSED;
    return record(app, view, s->pending, difficulty, err);
}

/* Takes back a class that waits for its difficulty, or else returns to the grid before. */
static void undo(ui_view *view)
{
    const session *s = view->own;
    if (s->pending || s->position == 0)
        go_to(view, s->position);
    else
        go_to(view, s->position - 1);
}

static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    (void)argument;
    session *s = view->own;
    if (action == UI_OPEN && has_ended(s))
        return ui_perform(app, UI_ANALYZE, "agreement", err);
    if (action == UI_UNDO) {
        undo(view);
        return UI_DONE;
    }

    bool is_class = action >= UI_SEMANTIC && action <= UI_NEITHER;
    if (!is_class)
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

/* An address without a dimension stands for all of its model's. */
static void keep_dims(ds_buffer *kept, ds_address address)
{
    const ds_fit_record *fit = address.model->fit;
    for (size_t dim = 0; fit && dim < fit->width; dim++) {
        kept_dim one = {address.model->record->id, fit->w.hash, dim};
        if (address.dim == dim || address.dim == DS_NONE)
            ds_buffer_add(kept, &one, sizeof one);
    }
}

static bool is_yes(const ui_form *form, const char *field)
{
    return strcmp(ui_form_value(form, field), "yes") == 0;
}

static bool read_form(const ui_app *app, const ui_form *form, session *s, ds_error *err)
{
    const char *seed = ui_form_value(form, "seed");
    if (*seed && !ds_parse_count(seed, &s->options.seed))
        return ds_fail_usage(err, "the seed is a whole number, not \"%s\"", seed);

    const char *rater = ui_form_value(form, "rater");
    snprintf(s->rater, sizeof s->rater, "%s", *rater ? rater : app->settings.rater);
    s->options.rater = s->rater;

    s->asks_difficulty = is_yes(form, "difficulty");
    if (is_yes(form, "repeats"))
        s->options.repeats = 1.0 / GRIDS_PER_CHECK;
    if (is_yes(form, "catch grids"))
        s->options.catches = 1.0 / GRIDS_PER_CHECK;
    return true;
}

static bool start(ui_app *app, ui_view *form_view, ds_error *err)
{
    ui_view *view = ui_view_new(&rating_view, UI_NOTHING, err);
    if (!view)
        return false;
    if (!read_form(app, form_view->own, view->own, err)) {
        ui_view_release(view);
        return false;
    }

    ds_buffer_add(&view->kept, form_view->kept.data, form_view->kept.size);
    return ui_push(app, view);
}

/* The marked dimensions, else those that the list shows, else all. */
static bool choose_dims(ui_app *app, ds_buffer *kept, ds_error *err)
{
    const ui_view *view = ui_top(app);
    bool takes_whole_list = view->type != &ui_labels_view;
    ds_address *chosen;
    size_t count;
    if (!ui_view_marked(app, view, takes_whole_list, &chosen, &count, &app->scratch, err))
        return false;

    for (size_t i = 0; i < count; i++)
        keep_dims(kept, chosen[i]);
    if (!count) {
        for (size_t i = 0; i < app->study->model_count; i++)
            keep_dims(kept, (ds_address){&app->study->models[i], DS_NONE});
    }

    if (!ds_buffer_check(kept, err))
        return false;
    if (!kept->size)
        return ds_fail(err, "there are no dimensions to rate yet");
    return true;
}

static void add_fields(const ui_app *app, ui_form *form)
{
    ui_field *rater =
        ui_form_add(form, "rater", NULL, NULL, "each rater's answers are kept apart, and resumed");
    snprintf(rater->usual, sizeof rater->usual, "%s", app->settings.rater);
    ui_field *seed = ui_form_add(form, "seed", NULL, NULL, "with the rater, it decides the order");
    snprintf(seed->usual, sizeof seed->usual, "0");

    ui_form_add(form, "difficulty", "no|yes", NULL, "after each answer, ask how hard it was, from 1 to 7");
    ui_form_add(form, "repeats", "no|yes", NULL, "show one grid in 15 twice, to measure consistency");
    ui_form_add(form, "catch grids", "no|yes", NULL,
                "mix in one random grid per 15, which should get `neither`");
}

bool ui_open_rating(ui_app *app, ds_error *err)
{
    const ds_images_record *images = app->study->images;
    if (!images->are_texts && !images->thumbnails.size)
        return ds_fail(err, "rating needs pictures: `dimscope import images FOLDER` attaches them");
    if (!images->are_texts && !ui_has_pictures(app))
        return ds_fail(err, "pictures are turned off: `:set images blocks` shows them for rating");
    if (!ui_need_writable(app, err))
        return false;

    ui_view *view = ui_form_new(err);
    if (!view)
        return false;
    if (!choose_dims(app, &view->kept, err)) {
        ui_view_release(view);
        return false;
    }

    ui_form *form = view->own;
    form->submit = start;
    snprintf(form->title, sizeof form->title, "rate %s dimensions, with their names and scores hidden",
             ds_count_text(view->kept.size / sizeof(kept_dim)).text);
    add_fields(app, form);
    return ui_push(app, view);
}
