/* How each other model holds one dimension: whole, in pieces, mixed with others, or not at all. */
#include <string.h>

#include "study/names.h"
#include "study/tables.h"
#include "tui/app.h"

enum { LIST, ITSELF, FIRST_HOLDER, MOST_HOLDERS = 8 };

ui_content ui_matches_content(const ui_app *app, ds_address dim, ds_arena *arena, ds_error *err)
{
    ui_content content = {
        .type = &ui_list_pane,
        .table = ds_matches_table(app->study, dim, arena, err),
        .name = "matches",
        .source = ui_words_about("matches", dim, arena, err),
        .empty = "No matches yet: they need a second fitted model.",
        .columns = "model,dim,presence,relation,pieces,cos2,adjusted,name,-top_categories,-recurrence,*",
        .sort = "-presence,-cos2"};

    const ds_table *table = content.table;
    if (table && table->row_count && ds_table_is_missing(table, 0, ds_table_find(table, "presence")))
        content.sort = "-cos2";
    return content;
}

static bool has_relation(const ds_table *matches, size_t row, ds_relation_kind relation)
{
    return strcmp(ds_get_text(matches, row, "relation"), ds_relation_name(relation)) == 0;
}

static void name_lacking(ds_buffer *out, const ds_table *matches, ds_selection lacking)
{
    enum { NAMED = 4 };

    for (size_t i = 0; i < DS_MIN(lacking.count, NAMED); i++)
        ds_buffer_format(out, "%s %s %.2f", i ? "," : ":", ds_get_text(matches, lacking.rows[i], "model"),
                         ds_get_number(matches, lacking.rows[i], "presence"));
    if (lacking.count > NAMED)
        ds_buffer_format(out, " and %zu more", lacking.count - NAMED);
}

static bool describe_holders(ds_buffer *out, const ds_table *matches, ds_arena *arena, ds_error *err)
{
    size_t counts[DS_ABSENT + 1] = {0};
    for (size_t row = 0; row < matches->row_count; row++)
        for (ds_relation_kind relation = DS_RELATION_UNKNOWN; relation <= DS_ABSENT; relation++)
            counts[relation] += has_relation(matches, row, relation);

    size_t known = matches->row_count - counts[DS_RELATION_UNKNOWN];
    if (!known) {
        if (matches->row_count)
            ds_buffer_text(out,
                           "Which models lack it is unknown: that takes a new `dimscope compute`, and more "
                           "images than dimensions.");
        return true;
    }

    ds_selection lacking;
    if (!ds_select(&lacking, matches, "relation = absent", "presence", arena, err))
        return false;

    ds_buffer_format(out, "Absent from %zu of %zu other model%s", lacking.count, known, ds_plural(known));
    name_lacking(out, matches, lacking);
    ds_buffer_format(out, ". The same in %zu, split in %zu, mixed in %zu.", counts[DS_SAME], counts[DS_SPLIT],
                     counts[DS_MIXED]);
    return true;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    ds_address dim;
    if (!ui_view_address(app, view, true, &dim, err))
        return false;

    ui_pane *list = &view->panes[LIST];
    if (!ui_pane_show(list, ui_matches_content(app, dim, &view->arena, err), err))
        return false;
    ui_pane_title(list, "matches of %s:%zu", dim.model->name, dim.dim);

    ds_buffer text = {0};
    if (!describe_holders(&text, list->content.table, &view->arena, err))
        return false;
    return ui_show_heading(view, &text, err);
}

static bool show_pieces(ui_app *app, ui_view *view, const ds_model *other, ds_holding holding, ds_error *err)
{
    for (size_t i = 0; i < DS_MIN(holding.piece_count, MOST_HOLDERS); i++) {
        ds_address piece = {other, holding.pieces[i]};
        ui_pane *pane = &view->panes[FIRST_HOLDER + i];
        if (!ui_show_preview(app, pane, ui_subject_at(piece), &view->preview, err))
            return false;

        pane->content.name = ds_format(&view->preview, "piece %zu", piece.dim);
        ui_pane_title(pane, "piece %zu: %s", piece.dim, ds_dim_title(app->study, piece, &view->preview));
    }
    return true;
}

static bool follow(ui_app *app, ui_view *view, ds_error *err)
{
    if (!ui_show_preview(app, &view->panes[ITSELF], view->subject, &view->preview, err))
        return false;

    ds_address match = ui_address(app->study, ui_pane_subject(app, &view->panes[LIST]));
    if (!match.model)
        return true;

    ds_holding holding;
    ds_address dim = ui_address(app->study, view->subject);
    if (!ds_study_holding(app->study, dim, match.model, &view->preview, &holding, err))
        return false;
    if (holding.relation == DS_SPLIT)
        return show_pieces(app, view, match.model, holding, err);

    ui_pane *pane = &view->panes[FIRST_HOLDER];
    if (match.dim != DS_NONE && !ui_show_preview(app, pane++, ui_subject_at(match), &view->preview, err))
        return false;

    /* The one-to-one match may have given the column that holds it to another. */
    if (holding.relation != DS_SAME || holding.pieces[0] == match.dim)
        return true;
    ds_address holder = {match.model, holding.pieces[0]};
    return ui_show_preview(app, pane, ui_subject_at(holder), &view->preview, err);
}

static void layout(ui_view *view, ds_cell_area area)
{
    enum { LEAST_COLUMNS = 19 };

    if (!view->panes[ITSELF].content.type) {
        view->panes[LIST].area = area;
        return;
    }
    ui_take_list(&view->panes[LIST], &area);
    ui_share(view->panes + ITSELF, 1 + MOST_HOLDERS, area, LEAST_COLUMNS);
}

const ui_view_type ui_matches_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "open"}, {UI_SORT_UP, "weakest first"}, {UI_EXPORT, "export"}, {0}},
    .load = load,
    .follow = follow,
    .layout = layout,
};
