/* The actions, with the keys that they have now. */
#include "tui/app.h"

enum { KEYS, ACTION, DOES };

static void add_action(ds_table *table, const ui_bindings *bindings, ui_action action)
{
    const char *group = ui_action_group(action);
    if (group) {
        ds_table_add_row(table);
        ds_table_put_text(table, group);
    }

    ds_buffer keys = {0};
    ui_keys_for(&keys, bindings, action);
    ds_table_add_row(table);
    ds_table_put_text(table, ds_buffer_string(&keys));
    ds_table_put_text(table, ui_actions[action].name);
    ds_table_put_text(table, ui_actions[action].help);
    ds_buffer_free(&keys);
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    static const ds_column columns[] = {
        [KEYS] = {"keys", "as they are bound now", DS_COLUMN_TEXT, 0},
        [ACTION] = {"action", "its name at the prompt and in the settings file", DS_COLUMN_TEXT, 0},
        [DOES] = {"does", "what it does", DS_COLUMN_TEXT, 0},
    };

    ds_table *table = ds_table_new(&view->arena, columns, DS_COUNT(columns), err);
    if (!table)
        return false;
    for (ui_action action = UI_NO_ACTION + 1; action < UI_ACTION_COUNT; action++)
        add_action(table, &app->settings.bindings, action);
    if (!ds_table_check(table, err))
        return false;

    ui_content content = {.type = &ui_list_pane,
                          .table = table,
                          .name = "keys",
                          .columns = "keys,does,action",
                          .wide = "does",
                          .has_groups = true};
    return ui_pane_show(view->panes, content, err);
}

/* Enter does the action, on the screen that help was opened from. */
static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    size_t row = ui_pane_row(view->panes);
    if (action != UI_OPEN || argument || row == DS_NONE)
        return UI_PASSED;

    ui_action chosen = ui_action_find(ds_table_text(view->panes[0].content.table, row, ACTION));
    if (!chosen || app->depth == 1)
        return UI_DONE;

    ui_pop(app);
    return ui_perform(app, chosen, NULL, err);
}

const ui_view_type ui_help_view = {
    .hints = (const ui_hint[]){{UI_OPEN, "do it"}, {UI_SEARCH, "search"}, {UI_PAGE_DOWN, "more"}, {0}},
    .own_hints_only = true,
    .load = load,
    .act = act,
};
