/* The actions, with the keys that they have now. */
#include "tui/app.h"

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    static const ds_column columns[] = {
        {"keys", "as they are bound now", DS_COLUMN_TEXT, 0},
        {"action", "its name at the prompt and in the settings file", DS_COLUMN_TEXT, 0},
        {"does", "what it does", DS_COLUMN_TEXT, 0},
    };
    ds_table *table = ds_table_new(&view->arena, columns, DS_COUNT(columns), err);
    ds_buffer text = {0};
    for (ui_action action = 1; table && action < UI_ACTION_COUNT; action++) {
        ds_buffer_clear(&text);
        if (ui_action_group(action)) {
            ds_table_add_row(table);
            ds_table_put_text(table, ui_action_group(action));
        }
        ui_keys_for(&text, &app->settings.bindings, action);
        ds_table_add_row(table);
        ds_table_put_text(table, ds_buffer_string(&text));
        ds_table_put_text(table, ui_actions[action].name);
        ds_table_put_text(table, ui_actions[action].help);
    }
    ds_buffer_free(&text);
    ui_content content = {.type = &ui_list_pane,
                          .table = table,
                          .name = "keys",
                          .columns = "keys,does,action",
                          .wide = "does",
                          .has_groups = true};
    return table && ds_table_check(table, err) && ui_pane_show(view->panes, content, err);
}

/* Enter does the action, on the screen that help was opened from. */
static ui_reply act(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err)
{
    size_t row = ui_pane_row(view->panes);
    if (action != UI_OPEN || argument || row == DS_NONE)
        return UI_PASSED;
    ui_action chosen = ui_action_find(ds_table_text(view->panes[0].content.table, row, 1));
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
