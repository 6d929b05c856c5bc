/* Lists of dimensions: a model's or all, the labelled ones, and those that respond to a category or an image.
 */
#include <math.h>

#include "labels/labels.h"
#include "study/tables.h"
#include "tui/app.h"

static const ui_hint hints[] = {{UI_OPEN, "open"}, {UI_MATCHES, "matches"}, {UI_EXPORT, "export"}, {0}};

static void add_standing(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    ds_estimate u = ds_universality_of((ds_address){model, DS_NONE});
    if (isnan(u.value))
        return;

    ui_add_score(out, "U", u.value);
    if (!isnan(u.low))
        ds_buffer_format(out, " (%.2f to %.2f)", u.low, u.high);

    size_t place = 1, scored = 0;
    for (const ds_model *other = study->models; other < study->models + study->model_count; other++) {
        place += other->universality > u.value;
        scored += !isnan(other->universality);
    }
    ds_buffer_format(out, ", place %zu of %zu", place, scored);
}

static void add_fit(ds_buffer *out, const ds_model *model)
{
    if (model->fit->alpha > 0)
        ds_buffer_format(out, " · α %.2f", model->fit->alpha);
    ui_add_score(out, "stability", model->fit->stability);

    size_t fleeting = 0;
    for (size_t k = 0; k < model->fit->width; k++)
        fleeting += ds_dim_is_fleeting((ds_address){model, k});
    if (fleeting)
        ds_buffer_format(out, " · ? marks %zu not found again at other seeds", fleeting);
}

static bool load_dimensions(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address address = {NULL, DS_NONE};
    if (view->subject.model && !ui_view_address(app, view, false, &address, err))
        return false;

    const ds_model *model = address.model;
    if (!ui_pane_show(view->panes, ui_dims_content(app, model, &view->arena, err), err))
        return false;
    if (!model)
        return true;

    ds_buffer text = {0};
    if (model->state == DS_READY)
        ds_buffer_text(&text, model->name);
    else
        ds_buffer_format(&text, UI_LINE_WARNING "%s (%s)", model->name, ds_state_name(model->state));

    add_standing(&text, app->study, model);
    if (model->fit)
        add_fit(&text, model);
    return ui_show_heading(view, &text, err);
}

const ui_view_type ui_dimensions_view = {
    .tab = UI_DIMENSIONS, .hints = hints, .load = load_dimensions, .follow = ui_follow_row};

static bool load_labels(ui_app *app, ui_view *view, ds_error *err)
{
    ui_content content = {.type = &ui_list_pane,
                          .table = ds_labels_table(app->study, NULL, &view->arena, err),
                          .name = "labels",
                          .columns = "model,dim,label,state,rater,note,*"};
    content.empty =
        ds_arena_format(&view->arena, err, "No labels yet. On a dimension, %s labels it and %s adds a note.",
                        ui_key(app, UI_LABEL).text, ui_key(app, UI_NOTE).text);
    return ui_pane_show(view->panes, content, err);
}

const ui_view_type ui_labels_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_ACCEPT, "keep offer"}, {UI_RATE, "rate"}, {0}},
    .load = load_labels,
    .follow = ui_follow_row,
};

enum { RESPONSES, PREVIEW, SUBJECT };

static bool is_in_study(const ds_study *study, ui_subject subject)
{
    if (subject.image != DS_NONE)
        return subject.image < study->images->count;
    return subject.category < study->images->categories.class_count;
}

static bool show_responses(const ds_study *study, ui_view *view, ds_error *err)
{
    ui_subject subject = view->subject;
    ds_arena *arena = &view->arena;
    ui_content content = {.type = &ui_list_pane,
                          .name = "responses",
                          .empty = "Nothing is fitted at this rank yet, or the fits are stale.",
                          .columns = "model,dim,z,name,universality,loading",
                          .sort = "-z"};

    const char *called = "it";
    if (subject.image != DS_NONE) {
        content.table = ds_image_dims_table(study, subject.image, SIZE_MAX, arena, err);
        content.source = ui_words(arena, err, "image", ds_format(arena, "%zu", subject.image), NULL);
    } else {
        called = study->images->categories.classes[subject.category];
        content.table = ds_category_dims_table(study, subject.category, SIZE_MAX, arena, err);
        content.source = ui_words(arena, err, "category", called, NULL);
    }

    if (!ui_pane_show(&view->panes[RESPONSES], content, err))
        return false;
    ui_pane_title(&view->panes[RESPONSES], "dimensions that respond to %s", called);
    return true;
}

/* The dimensions on which the view's image or category stands out, beside its pictures. */
static bool load_responses(ui_app *app, ui_view *view, ds_error *err)
{
    if (!is_in_study(app->study, view->subject))
        return ds_fail(err, "The images have changed, and this has gone.");
    if (!show_responses(app->study, view, err))
        return false;

    /* These pictures stay, whatever is under the cursor. */
    ui_pane *pictures = &view->panes[SUBJECT];
    if (!ui_show_preview(app, pictures, view->subject, &view->arena, err))
        return false;
    pictures->content.is_preview = false;
    pictures->content.passive = view->subject.image != DS_NONE;
    return true;
}

static bool follow_response(ui_app *app, ui_view *view, ds_error *err)
{
    return ui_show_preview(app, &view->panes[PREVIEW], ui_pane_subject(app, &view->panes[RESPONSES]),
                           &view->preview, err);
}

/* A square picture takes about twice as many columns as lines. */
static void lay_out_responses(ui_view *view, ds_cell_area area)
{
    ui_pane *panes = view->panes;
    if (ui_is_roomy(area)) {
        panes[SUBJECT].area = ui_take_left(&area, DS_MIN(2 * area.height - 4, area.width * 2 / 5));
        ui_take_list(&panes[RESPONSES], &area);
        ui_take_turns(&panes[PREVIEW], 1, area);
    } else if (view->subject.image != DS_NONE) {
        ds_cell_area top = ui_take_top(&area, area.height * 3 / 5);
        panes[SUBJECT].area = ui_take_left(&top, DS_MIN(2 * top.height + 4, top.width / 2));
        panes[PREVIEW].area = top;
        panes[RESPONSES].area = area;
    } else {
        ui_take_list(&panes[RESPONSES], &area);
        ui_take_turns(&panes[PREVIEW], 2, area);
    }
}

const ui_view_type ui_responses_view = {
    .hints = hints, .load = load_responses, .follow = follow_response, .layout = lay_out_responses};
