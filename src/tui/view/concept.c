/* One concept of the atlas: its consensus pictures, the dimensions that make it up, and who lacks it. */
#include "export/files.h"
#include "study/tables.h"
#include "tui/app.h"

enum { CONSENSUS, MEMBERS, LACKING };

bool ui_is_concept_list(const ds_table *table)
{
    return ds_table_find(table, "concept") != DS_NONE &&
           (ds_table_find(table, "size") != DS_NONE || ds_table_find(table, "dim") == DS_NONE);
}

/* The rows about one concept, from one of the atlas's tables. */
static ds_table *rows_about(const ds_result *atlas, const char *name, size_t cluster, ds_arena *arena,
                            ds_error *err)
{
    const ds_result_table *found = ds_result_find_table(atlas, name, err);
    if (!found)
        return NULL;
    char test[64];
    snprintf(test, sizeof test, "concept = %zu", cluster);
    return ds_table_query(found->table, test, NULL, NULL, arena, err);
}

bool ui_show_concept(ui_pane *pane, const ds_result *atlas, size_t cluster, bool is_preview, ds_arena *arena,
                     ds_error *err)
{
    const ds_table *top = rows_about(atlas, "top", cluster, arena, err);
    ui_content content = {
        .type = &ui_gallery_pane, .table = top, .name = "consensus", .is_preview = is_preview};
    if (!top || !ui_pane_show(pane, content, err))
        return false;
    ui_pane_title(pane, "concept %zu %s", cluster,
                  top->row_count ? ds_table_text(top, 0, ds_table_find(top, "name")) : "");
    return true;
}

/* The map has a column for each model that the atlas was made from. */
static ds_table *lacking_models(const ui_app *app, const ds_table *models, const ds_table *map,
                                ds_arena *arena, ds_error *err)
{
    ds_selection rows = {ds_new(arena, size_t, models->row_count, err), 0};
    for (size_t i = 0; rows.rows && map->row_count && i < models->row_count; i++)
        if (ds_table_number(map, 0, ds_table_find(map, app->study->models[i].name)) == 0)
            rows.rows[rows.count++] = i;
    return rows.rows ? ds_table_part(models, &rows, NULL, arena, err) : NULL;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    ui_view_load(app, view->origin);
    const ds_result *atlas = ui_result_of(view->origin);
    size_t cluster = view->subject.cluster;
    if (!atlas)
        return ds_fail(err, "The atlas that this came from has gone.");
    uint64_t *opened_from = view->own;
    if (*opened_from && *opened_from != app->result_hash)
        return ds_fail(err, "The atlas has been run again, and its concepts have other numbers.");
    *opened_from = app->result_hash;
    const ds_table *models = ds_models_table(app->study, &view->arena, err);
    const ds_result_table *all_members = ds_result_find_table(atlas, "members", err);
    const ds_table *map = rows_about(atlas, "map", cluster, &view->arena, err);
    if (!models || !all_members || !map)
        return false;
    ui_content members = {.type = &ui_list_pane,
                          .table = rows_about(atlas, "members", cluster, &view->arena, err),
                          .name = "members",
                          .source = ui_result_words(view->origin, "--table", "members", err),
                          .whole = all_members->table,
                          .stale_from = view->origin->panes[0].content.stale_from,
                          .columns = "-concept,*"};
    ui_content lacking = {.type = &ui_list_pane,
                          .table = lacking_models(app, models, map, &view->arena, err),
                          .name = "lacking",
                          .source = ui_words(&view->arena, err, "models", NULL),
                          .whole = models,
                          .empty = "Every model has it.",
                          .columns = UI_MODEL_COLUMNS};
    if (!members.table || !lacking.table ||
        !ui_show_concept(&view->panes[CONSENSUS], atlas, cluster, false, &view->arena, err) ||
        !ui_pane_show(&view->panes[MEMBERS], members, err) ||
        !ui_pane_show(&view->panes[LACKING], lacking, err))
        return false;
    ui_pane_title(&view->panes[MEMBERS], "its %zu dimensions", members.table->row_count);
    ui_pane_title(&view->panes[LACKING], "models that lack it: %zu", lacking.table->row_count);
    return true;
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
