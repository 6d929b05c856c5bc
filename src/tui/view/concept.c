/* One concept of the atlas: its consensus pictures, the dimensions that make it up, and who lacks it. */
#include "analysis/common/holders.h"
#include "base/small.h"
#include "export/files.h"
#include "study/tables.h"
#include "tui/app.h"

enum { CONSENSUS, MEMBERS, LACKING };

bool ui_is_concept_list(const ds_table *table)
{
    return ds_table_find(table, "concept") != DS_NONE &&
           (ds_table_find(table, "size") != DS_NONE || ds_table_find(table, "dim") == DS_NONE);
}

/* The rows about one concept, from one of the atlas's tables. Those all start with `concept`. */
static ds_table *rows_about(const ui_app *app, const ui_view *atlas, const char *name, size_t cluster,
                            ds_arena *arena, ds_error *err)
{
    const ds_table *table = ui_result_rows_around(app, atlas, name, (double)cluster, arena, err);
    if (!table)
        return NULL;

    size_t column;
    if (!ds_table_require(table, "concept", &column, err))
        return NULL;

    ds_selection rows = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        if (ds_table_number(table, row, column) == (double)cluster)
            ds_append(arena, rows.rows, rows.count, row);
    }
    return ds_table_part(table, &rows, NULL, arena, err);
}

bool ui_show_concept(const ui_app *app, ui_pane *pane, const ui_view *atlas, size_t cluster, bool is_preview,
                     ds_arena *arena, ds_error *err)
{
    const ds_table *top = rows_about(app, atlas, "top", cluster, arena, err);
    const ds_table *about = rows_about(app, atlas, "concepts", cluster, arena, err);
    ui_content content = {
        .type = &ui_gallery_pane, .table = top, .name = "consensus", .is_preview = is_preview};
    if (!about || !ui_pane_show(pane, content, err))
        return false;
    if (!about->row_count)
        return true;

    const char *name = ds_get_text(about, 0, "name");
    bool is_fleeting = ds_get_number(about, 0, "recurrence") < DS_RECURS_FROM;
    ui_pane_title(pane, "concept %zu %s%s", cluster, is_fleeting ? "(does not recur) " : "",
                  *name ? name : "unclear");
    return true;
}

static bool show_members(const ui_app *app, ui_view *view, const ds_result *atlas, ds_error *err)
{
    const ds_result_table *all = ds_result_find_table(atlas, "members", err);
    if (!all)
        return false;

    ui_content members = {
        .type = &ui_list_pane,
        .table = rows_about(app, view->origin, "members", view->subject.cluster, &view->arena, err),
        .name = "members",
        .source = ui_result_words(view->origin, "--table", "members", err),
        .whole = all->table,
        .stale_from = view->origin->panes[0].content.stale_from,
        .columns = "-concept,*"};
    if (!members.table || !ui_pane_show(&view->panes[MEMBERS], members, err))
        return false;

    ui_pane_title(&view->panes[MEMBERS], "its %zu dimensions", members.table->row_count);
    return true;
}

/* The map has a column for each model that the atlas was made from. */
static ds_selection lacking_models(const ds_study *study, const ds_table *map, ds_arena *arena)
{
    ds_selection rows = {ds_few(arena, size_t, study->model_count), 0};

    for (size_t i = 0; map->row_count && i < study->model_count; i++)
        if (ds_get_number(map, 0, ds_column_of_model(study, study->models[i].name, arena)) == 0)
            rows.rows[rows.count++] = i;
    return rows;
}

static bool show_lacking(ui_app *app, ui_view *view, ds_error *err)
{
    const ds_table *models = ds_models_table(app->study, &view->arena, err);
    const ds_table *map = rows_about(app, view->origin, "map", view->subject.cluster, &view->arena, err);
    if (!models || !map)
        return false;

    ds_selection rows = lacking_models(app->study, map, &view->arena);
    ui_content lacking = {.type = &ui_list_pane,
                          .table = ds_table_part(models, &rows, NULL, &view->arena, err),
                          .name = "lacking",
                          .source = ui_words(&view->arena, err, "models", NULL),
                          .whole = models,
                          .empty = "Every model has it, whole or in pieces.",
                          .columns = UI_MODEL_COLUMNS};
    if (!ui_pane_show(&view->panes[LACKING], lacking, err))
        return false;

    ui_pane_title(&view->panes[LACKING], "models that lack it: %zu", rows.count);
    return true;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    ui_view_load(app, view->origin);
    const ds_result *atlas = ui_result_of(view->origin);
    if (!atlas)
        return ds_fail(err, "The atlas that this came from has gone.");

    uint64_t *opened_from = view->own;
    if (*opened_from && *opened_from != app->result_hash)
        return ds_fail(err, "The atlas has been run again, and its concepts have other numbers.");
    *opened_from = app->result_hash;

    if (!ui_show_concept(app, &view->panes[CONSENSUS], view->origin, view->subject.cluster, false,
                         &view->arena, err))
        return false;
    if (!show_members(app, view, atlas, err))
        return false;
    return show_lacking(app, view, err);
}

static void layout(ui_view *view, ds_cell_area area)
{
    if (ui_is_roomy(area)) {
        view->panes[CONSENSUS].area = ui_take_left(&area, area.width * 3 / 5);
        ui_take_list(&view->panes[MEMBERS], &area);
        view->panes[LACKING].area = area;
    } else {
        view->panes[CONSENSUS].area = ui_take_top(&area, area.height * 2 / 3);
        ui_share(view->panes + MEMBERS, 2, area, 38);
    }
}

const ui_view_type ui_concept_view = {.own_size = sizeof(uint64_t),
                                      .hints =
                                          (const ui_hint[]){{UI_OPEN, "open"}, {UI_NEXT_PANE, "pane"}, {0}},
                                      .load = load,
                                      .layout = layout};
