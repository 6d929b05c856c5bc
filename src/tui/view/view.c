/* The life of a view: loading, focus, previews, and what its cursor is on. */
#include <stdlib.h>
#include <string.h>

#include "export/files.h"
#include "tui/app.h"

ui_view *ui_view_new(const ui_view_type *type, ui_subject subject, ds_error *err)
{
    ui_view *view = calloc(1, sizeof *view + type->own_size);
    if (!view) {
        ds_error_set(err, DS_FAILURE, "out of memory");
        return NULL;
    }

    view->type = type;
    view->subject = subject;
    view->own = view + 1;
    view->references = 1;
    return view;
}

void ui_view_empty(ui_view *view)
{
    for (size_t i = 0; i < UI_MAX_PANES; i++)
        ui_pane_clear(&view->panes[i]);
    ds_arena_free(&view->arena);
    ds_arena_free(&view->preview);
    view->loaded = false;
}

void ui_view_unload(ui_view *view)
{
    for (; view; view = view->origin)
        ui_view_empty(view);
}

void ui_unload_all(ui_app *app)
{
    for (size_t i = 0; i < app->depth; i++)
        ui_view_unload(app->views[i]);
}

void ui_view_release(ui_view *view)
{
    while (view && --view->references == 0) {
        ui_view *origin = view->origin;
        ui_view_empty(view);
        for (size_t i = 0; i < UI_MAX_PANES; i++)
            ds_buffer_free(&view->panes[i].marks);
        ds_buffer_free(&view->only);
        ds_buffer_free(&view->kept);

        free(view);
        view = origin;
    }
}

void ui_view_unmark(ui_view *view)
{
    for (size_t i = 0; i < UI_MAX_PANES; i++)
        ds_buffer_clear(&view->panes[i].marks);
}

void ui_view_select_nothing(ui_view *view)
{
    ds_buffer_clear(&view->only);
    ui_keys_add(&view->only, 0); /* no row has this key; an empty set would mean all rows */
}

static bool can_focus(const ui_pane *pane)
{
    return pane->content.type && !pane->content.passive;
}

static void check_focus(ui_view *view)
{
    /* The first pane that will do, or else the first of all. */
    for (size_t i = 0; i < UI_MAX_PANES && !can_focus(&view->panes[view->focus]); i++)
        view->focus = i;
    if (!can_focus(&view->panes[view->focus]))
        view->focus = 0;

    const ui_content *focused = &view->panes[view->focus].content;
    if (focused->table && !focused->is_preview)
        view->lead = view->focus;
}

void ui_view_focus(ui_app *app, ui_view *view, size_t pane)
{
    view->focus = pane;
    check_focus(view);
    view->panes[view->focus].visited = ++app->visits;
}

/* Changes when the lead is another pane, or its cursor is on another row. */
static uint64_t lead_key(const ui_view *view)
{
    const ui_place *place = &view->panes[view->lead].place;
    return (place->placed ? place->key : 0) + view->lead;
}

bool ui_view_lags(const ui_view *view)
{
    return view->type->follow && !*view->failure.message && view->followed != lead_key(view);
}

static void clear_previews(ui_view *view)
{
    bool moved = view->followed != lead_key(view);
    for (ui_pane *pane = view->panes; pane < view->panes + UI_MAX_PANES; pane++) {
        if (!pane->content.is_preview)
            continue;

        /* The size of pictures is a taste; all else was about the last row. */
        if (moved)
            pane->place = (ui_place){.zoom = pane->content.type == &ui_gallery_pane ? pane->place.zoom : 0};
        ui_pane_clear(pane);
    }
    ds_arena_free(&view->preview);
}

void ui_view_follow(ui_app *app, ui_view *view)
{
    clear_previews(view);
    view->followed = lead_key(view);

    ds_error err;
    if (view->type->follow && !view->type->follow(app, view, &err))
        ui_say(app, UI_ERROR, "%s", err.message);
    check_focus(view);
}

static bool fill_panes(ui_app *app, ui_view *view, ds_error *err)
{
    if (app->study->images->count || view->type == &ui_help_view)
        return view->type->load(app, view, err);

    return ds_fail(err,
                   UI_LINE_TITLE
                   "There is no study in %s yet.\n\n"
                   "Import the pictures first, and then a feature file for each model:\n\n"
                   "  dimscope import images FOLDER\n"
                   "  dimscope import features FILE...\n"
                   "  dimscope compute\n\n"
                   "This screen follows as they arrive. `dimscope demo` opens a ready-made study, and "
                   "`dimscope -s STORE` another one.",
                   app->options.store_path);
}

void ui_view_load(ui_app *app, ui_view *view)
{
    if (view->loaded)
        return;

    if (fill_panes(app, view, &view->failure)) {
        *view->failure.message = 0;
        if (!view->panes[view->lead].content.table)
            check_focus(view);
        ui_view_follow(app, view);
    } else {
        ui_view_unload(view);
    }
    view->loaded = true;
}

ui_subject ui_pane_subject_at(const ui_app *app, const ui_pane *pane, size_t row)
{
    const ds_column *column = ui_list_column(pane);
    if (column && ds_text_starts(column->name, "other_")) {
        ui_subject other = ui_other_of_row(app->study, &pane->content, row);
        if (other.model)
            return other;
    }
    return ui_subject_of_row(app->study, &pane->content, row);
}

ui_subject ui_pane_subject(const ui_app *app, const ui_pane *pane)
{
    size_t row = ui_pane_row(pane);
    const ds_plot *plot = pane->content.plot;
    if (row == DS_NONE || (plot && plot->marks[pane->place.cursor].rows.count > 1))
        return UI_NOTHING;
    return ui_pane_subject_at(app, pane, row);
}

ui_subject ui_view_subject(const ui_app *app, const ui_view *view)
{
    const ui_pane *focused = &view->panes[view->focus];
    ui_subject subject = ui_pane_subject(app, focused);
    if (subject.model)
        return subject;

    /* An image, say, belongs to the dimension whose grid it is in. */
    ui_subject holder = view->subject;
    if (focused->content.is_preview)
        holder = ui_pane_subject(app, &view->panes[view->lead]);
    subject.model = holder.model;
    subject.dim = holder.dim;
    return subject;
}

bool ui_view_marked(const ui_app *app, const ui_view *view, bool or_all, ds_address **marked, size_t *count,
                    ds_arena *arena, ds_error *err)
{
    const ui_pane *pane = &view->panes[view->lead];
    *count = 0;

    ds_selection rows = pane->content.rows;
    bool takes_all = or_all && !ui_keys_count(&pane->marks);
    if (!takes_all && !ui_pane_marked(pane, &rows, arena, err))
        return false;

    *marked = ds_new(arena, ds_address, rows.count, err);
    if (!*marked)
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        ds_address address = ui_address(app->study, ui_pane_subject_at(app, pane, rows.rows[i]));
        if (address.model)
            (*marked)[(*count)++] = address;
    }
    return true;
}

static bool is_on_derived_table(const ui_view *view)
{
    bool may_derive = view->type == &ui_rows_view || view->type == &ui_plot_view;
    return may_derive && view->origin && view->focus == 0;
}

void ui_view_derive(ui_view *view, ui_view *parent)
{
    if (is_on_derived_table(parent)) {
        /* Straight to the view that has the table, so that no chain builds up. */
        view->origin = parent->origin;
        view->origin_pane = parent->origin_pane;
        if (parent->only.size)
            ds_buffer_add(&view->only, parent->only.data, parent->only.size);
    } else {
        view->origin = parent;
        view->origin_pane = parent->focus;
    }
    view->origin->references++;
}

static bool keep_only(ui_view *view, ui_content *content, ds_error *err)
{
    ds_selection rows;
    if (!ui_rows_of_keys(content, &view->only, &rows, &view->arena, err))
        return false;

    uint64_t *keys = ds_new(&view->arena, uint64_t, rows.count, err);
    if (!keys)
        return false;
    for (size_t i = 0; i < rows.count; i++)
        keys[i] = ui_row_key(content, rows.rows[i]);

    content->whole = content->table;
    content->keys = keys;
    content->keyed_by_position = false;
    content->table = ds_table_part(content->whole, &rows, NULL, &view->arena, err);
    return content->table != NULL;
}

bool ui_view_inherit(ui_app *app, ui_view *view, ui_content *content, ds_error *err)
{
    ui_view_load(app, view->origin);
    const ui_content *from = &view->origin->panes[view->origin_pane].content;
    if (!from->table)
        return ds_fail(err, "the table that this came from has gone");

    *content = (ui_content){.table = from->table,
                            .keys = from->keys,
                            .keyed_by_position = from->keyed_by_position,
                            .name = from->name,
                            .source = from->source,
                            .stale_from = from->stale_from,
                            .columns = from->columns,
                            .sort = from->sort};
    if (!view->only.size)
        return true;
    return keep_only(view, content, err);
}
