/* Lists of dimensions: a model's or all, the labelled ones, and those that respond to a category or an image.
 */
#include "labels/labels.h"
#include "study/tables.h"
#include "tui/app.h"

static const ui_hint hints[] = {{UI_OPEN, "open"}, {UI_MATCHES, "matches"}, {UI_EXPORT, "export"}, {0}};

static bool load_dimensions(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address address = {NULL, DS_NONE};
    if ((view->subject.model && !ui_view_address(app, view, false, &address, err)) ||
        !ui_pane_show(view->panes, ui_dims_content(app, address.model, &view->arena, err), err))
        return false;
    const ds_model *model = address.model;
    if (!model)
        return true;
    size_t place = 1, scored = 0;
    for (const ds_model *other = app->study->models; other < app->study->models + app->study->model_count;
         other++) {
        place += other->universality > model->universality;
        scored += other->universality >= 0;
    }
    ds_buffer text = {0};
    ds_buffer_format(&text, "%s%s", model->state == DS_READY ? "" : UI_LINE_WARNING, model->name);
    if (model->state != DS_READY)
        ds_buffer_format(&text, " (%s)", ds_state_name(model->state));
    ui_add_score(&text, "U", model->universality);
    if (model->universality >= 0)
        ds_buffer_format(&text, ", place %zu of %zu", place, scored);
    if (model->fit && model->fit->alpha > 0)
        ds_buffer_format(&text, " · α %.2f", model->fit->alpha);
    if (model->fit)
        ui_add_score(&text, "stability", model->fit->stability);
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

/* The dimensions on which the view's image or category stands out, beside its pictures. */
static bool load_responses(ui_app *app, ui_view *view, ds_error *err)
{
    const ds_study *study = app->study;
    ui_subject subject = view->subject;
    bool is_image = subject.image != DS_NONE;
    if (is_image ? subject.image >= study->images->count
                 : subject.category >= study->images->categories.class_count)
        return ds_fail(err, "The images have changed, and this has gone.");
    char row[32];
    snprintf(row, sizeof row, "%zu", subject.image);
    const char *operand = is_image ? row : study->images->categories.classes[subject.category];
    ui_content content = {
        .type = &ui_list_pane,
        .table = is_image ? ds_image_dims_table(study, subject.image, SIZE_MAX, &view->arena, err)
                          : ds_category_dims_table(study, subject.category, SIZE_MAX, &view->arena, err),
        .name = "responses",
        .source = ui_words(&view->arena, err, is_image ? "image" : "category", operand, NULL),
        .empty = "Nothing is fitted at this rank yet, or the fits are stale.",
        .columns = "model,dim,z,name,universality,loading",
        .sort = "-z"};
    if (!ui_pane_show(&view->panes[RESPONSES], content, err) ||
        !ui_show_preview(app, &view->panes[SUBJECT], subject, &view->arena, err))
        return false;
    view->panes[SUBJECT].content.is_preview = false;
    view->panes[SUBJECT].content.passive = is_image;
    ui_pane_title(&view->panes[RESPONSES], "dimensions that respond to %s", is_image ? "it" : operand);
    return true;
}

static bool follow_response(ui_app *app, ui_view *view, ds_error *err)
{
    return ui_show_preview(app, &view->panes[PREVIEW], ui_pane_subject(app, &view->panes[RESPONSES]),
                           &view->preview, err);
}

static void lay_out_responses(ui_view *view, ds_cell_area area)
{
    bool is_image = view->subject.image != DS_NONE, roomy = ui_is_roomy(area);
    if (roomy) {
        view->panes[SUBJECT].area = ui_take_left(&area, DS_MIN(2 * area.height - 4, area.width * 2 / 5));
    } else if (is_image) {
        ds_cell_area top = ui_take_top(&area, area.height * 3 / 5);
        view->panes[SUBJECT].area = ui_take_left(&top, DS_MIN(2 * top.height + 4, top.width / 2));
        view->panes[PREVIEW].area = top;
        view->panes[RESPONSES].area = area;
        return;
    }
    ui_take_list(&view->panes[RESPONSES], &area);
    ui_take_turns(&view->panes[PREVIEW], roomy ? 1 : 2, area);
}

const ui_view_type ui_responses_view = {
    .hints = hints, .load = load_responses, .follow = follow_response, .layout = lay_out_responses};
