/* One dimension: its scores, its top images, and its match in each other model. */
#include <math.h>

#include "labels/labels.h"
#include "meaning/explain.h"
#include "study/tables.h"
#include "tui/app.h"

enum { PICTURES, LIST, EVIDENCE, MATCHES, LOADINGS, PANE_COUNT };

typedef struct {
    bool wants_loadings;
} dimension_state;

static void add_universality(ds_buffer *out, const ds_study *study, double own)
{
    size_t above = 0, count = 0;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t k = 0; model->scores && k < model->scores->width; k++) {
            above += model->scores->universality[k] > own;
            count += !isnan(model->scores->universality[k]);
        }
    }

    bool high = 2 * above < count;
    ds_buffer_format(out, " · u %.3f (%s %.0f%%)", own, high ? "top" : "bottom",
                     ceil(100.0 * (double)(high ? above + 1 : count - above) / (double)count));
}

static void add_scores(ds_buffer *out, ds_address dim)
{
    const ds_scores_record *scores = dim.model->scores;
    const ds_dim_summary *summary = &dim.model->fit->dims[dim.dim];

    ds_estimate u = ds_universality_of(dim);
    if (!isnan(u.low))
        ds_buffer_format(out, "u %.2f to %.2f (95%%) · ", u.low, u.high);
    if (scores && !isnan(scores->raw_universality[dim.dim]))
        ds_buffer_format(out, "raw u %.3f", scores->raw_universality[dim.dim]);
    else
        ds_buffer_text(out, "no universality yet");

    ui_add_score(out, "η²", summary->eta2);
    ui_add_score(out, "ΔR²", summary->delta_r2);
    ui_add_score(out, "ceiling", scores ? scores->ceiling[dim.dim] : NAN);
    ui_add_score(out, "sparsity", summary->sparsity);
}

static bool add_labels(ui_app *app, ds_buffer *out, ds_address dim, ds_arena *arena, ds_error *err)
{
    ds_label_list labels;
    ds_offer *offers;
    size_t count;
    if (!ds_labels_load(app->study, arena, &labels, err) ||
        !ds_labels_offers(app->study, &labels, dim.model, arena, &offers, &count, err))
        return false;
    ds_verdict verdict = ds_labels_verdict(&labels, dim);
    const char *class = ds_label_class_name(verdict.class);
    if (*class || *verdict.note)
        ds_buffer_format(out, "\n" UI_LINE_ACCENT "%s%s%s", class, *class && *verdict.note ? " · " : "",
                         verdict.note);
    for (const ds_offer *offer = offers; offer < offers + count; offer++)
        if (offer->dim == dim.dim)
            ds_buffer_format(
                out, "\n" UI_LINE_WARNING "%s keeps the label from before the refit (cos² %.2f): %s %s",
                ui_key(app, UI_ACCEPT).text, offer->cos2, ds_label_class_name(offer->label->class),
                offer->label->note);
    return true;
}

static void add_title(ui_app *app, ds_buffer *out, ds_address dim, ds_arena *arena)
{
    ds_buffer_format(out, "%s%s:%zu", dim.model->state == DS_READY ? UI_LINE_TITLE : UI_LINE_WARNING,
                     dim.model->name, dim.dim);
    if (dim.model->state != DS_READY)
        ds_buffer_format(out, " (%s)", ds_state_name(dim.model->state));
    if (dim.model->scores && !isnan(dim.model->scores->universality[dim.dim]))
        add_universality(out, app->study, dim.model->scores->universality[dim.dim]);
    ds_buffer_format(out, " · %s\n", ds_explain_name(app->study, dim, arena));
}

static bool show_top_images(ui_app *app, ui_view *view, ds_address dim, ds_error *err)
{
    const char *cap = NULL;
    ui_content pictures = ui_grid_content(app, dim, &cap, &view->arena, err);
    ui_content list = pictures;
    list.type = &ui_list_pane;
    list.name = "list";
    list.columns = "position,filename,category,loading";

    if (!ui_pane_show(&view->panes[LIST], list, err))
        return false;
    ui_pane_title(&view->panes[LIST], "list%s", cap);
    bool are_texts = app->study->images->are_texts;
    if (!ui_has_pictures(app) && !are_texts)
        return true;

    if (are_texts)
        pictures.name = "words";
    if (!ui_pane_show(&view->panes[PICTURES], pictures, err))
        return false;
    ui_pane_title(&view->panes[PICTURES], "%s%s", pictures.name, cap);
    return true;
}

static ui_content evidence_content(ui_app *app, ui_view *view, ds_address dim, ds_error *err)
{
    return (ui_content){.type = &ui_list_pane,
                        .table = ds_explanation_table(app->study, dim, &view->arena, err),
                        .name = "evidence",
                        .source = ui_words_about("evidence", dim, &view->arena, err),
                        .empty = "No evidence: it takes labels, pictures or words, and `dimscope compute`.",
                        .columns = "source,strength,term",
                        .wide = "term"};
}

/* They take a pass over the whole embedding, so until they are first in sight they are only a tab. */
static bool show_loadings(ui_app *app, ui_view *view, ds_address dim, ds_error *err)
{
    const dimension_state *state = view->own;
    ui_pane *pane = &view->panes[LOADINGS];

    if (!state->wants_loadings)
        return ui_pane_show(pane, (ui_content){.type = &ui_text_pane, .name = "loadings", .text = ""}, err);
    return ui_show_figure(app, pane, "loadings", dim, false, &view->arena, err);
}

static void reveal(ui_app *app, ui_view *view)
{
    dimension_state *state = view->own;
    if (state->wants_loadings || !ui_pane_is_shown(view, LOADINGS))
        return;
    state->wants_loadings = true;

    ds_error err;
    if (!show_loadings(app, view, ui_address(app->study, view->subject), &err))
        ui_say(app, UI_ERROR, "%s", err.message);
    else if (view->focus == LOADINGS)
        ui_view_focus(app, view, LOADINGS);
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address dim;
    if (!ui_view_address(app, view, true, &dim, err))
        return false;

    if (!show_top_images(app, view, dim, err))
        return false;
    if (!ui_pane_show(&view->panes[EVIDENCE], evidence_content(app, view, dim, err), err))
        return false;
    if (!ui_pane_show(&view->panes[MATCHES], ui_matches_content(app, dim, &view->arena, err), err))
        return false;
    if (!show_loadings(app, view, dim, err))
        return false;

    ds_buffer text = {0};
    add_title(app, &text, dim, &view->arena);
    add_scores(&text, dim);
    if (!add_labels(app, &text, dim, &view->arena, err)) {
        ds_buffer_free(&text);
        return false;
    }
    return ui_show_heading(view, &text, err);
}

/* The pictures and their list keep one cursor between them. */
static void share_cursor(ui_view *view)
{
    if (view->focus != PICTURES && view->focus != LIST)
        return;
    ui_pane *other = &view->panes[view->focus == LIST ? PICTURES : LIST];
    for (size_t i = 0; i < other->content.rows.count; i++)
        if (other->content.rows.rows[i] == ui_pane_row(&view->panes[view->focus]))
            ui_pane_move_to(other, i);
}

static void layout(ui_view *view, ds_cell_area area)
{
    enum { SIDE_COLUMNS = 84, SHORT_LINES = 30 };
    share_cursor(view);
    if (ui_is_roomy(area)) {
        bool has_pictures = view->panes[PICTURES].content.type;
        view->panes[has_pictures ? PICTURES : LIST].area =
            ui_take_left(&area, area.width - DS_MIN(area.width / 2, SIDE_COLUMNS));
        if (has_pictures)
            view->panes[LIST].area = ui_take_top(&area, area.height / 5);
        view->panes[EVIDENCE].area = ui_take_top(&area, area.height * 2 / 5);
        ui_take_list(&view->panes[MATCHES], &area);
        view->panes[LOADINGS].area = area;
    } else if (area.height >= SHORT_LINES && view->panes[PICTURES].content.type) {
        view->panes[PICTURES].area = ui_take_top(&area, area.height * 3 / 5);
        ui_take_turns(view->panes + LIST, PANE_COUNT - LIST, area);
    } else {
        ui_take_turns(view->panes, PANE_COUNT, area);
    }
}

const ui_view_type ui_dimension_view = {
    .own_size = sizeof(dimension_state),
    .hints = (const ui_hint[]){{UI_OPEN, "open"},
                               {UI_NEXT_PANE, "pane"},
                               {UI_MATCHES, "matches"},
                               {UI_LABEL, "label"},
                               {UI_EXPORT, "export"},
                               {UI_NOTE, "note"},
                               {0}},
    .load = load,
    .layout = layout,
    .reveal = reveal,
};
