/* An action goes to the view, then to the focused pane, then to what works everywhere. */
#include <string.h>

#include "tui/app.h"

bool ui_is_motion(ui_action action)
{
    return (action >= UI_UP && action <= UI_LAST) || action == UI_NEXT || action == UI_PREVIOUS ||
           action == UI_MARK;
}

static void next_pane(ui_app *app, size_t step)
{
    ui_view *view = ui_top(app);
    size_t index = view->focus;
    do
        index = (index + step) % UI_MAX_PANES;
    while (index != view->focus && (!view->panes[index].content.type || view->panes[index].content.passive));
    ui_view_focus(app, view, index);
}

static bool find(ui_app *app, const char *words, ds_error *err)
{
    if (!*words)
        return true;
    ui_view *view = ui_view_new(&ui_find_view, UI_NOTHING, err);
    if (view)
        snprintf(view->words, sizeof view->words, "%s", words);
    return ui_push(app, view);
}

static bool search(ui_app *app, ui_action action, ds_error *err)
{
    ui_pane *pane = ui_focused(app);
    size_t count = ui_pane_count(pane), cursor = pane->place.cursor;
    if (!*app->search)
        return action == UI_SEARCH || ds_fail(err, "nothing has been searched for yet");
    size_t from = cursor + (action == UI_NEXT ? 1 : action == UI_PREVIOUS ? count - 1 : 0);
    bool here = action != UI_SEARCH || ui_top(app)->type != &ui_overview_view;
    size_t found = here ? ui_pane_search(pane, app->search, from, action == UI_PREVIOUS) : 0;
    if (!found)
        return action == UI_SEARCH && app->store ? find(app, app->search, err)
                                                 : ds_fail(err, "no row here has \"%s\"", app->search);
    ui_say(app, UI_PLAIN, "\"%s\" is in %s row%s · %s next · %s finds it in the whole study", app->search,
           ds_count_text(found).text, ds_plural(found), ui_key(app, UI_NEXT).text, ui_key(app, UI_FIND).text);
    return true;
}

static bool set(ui_app *app, const char *argument, ds_error *err)
{
    char name[64];
    size_t length = strcspn(argument, " =");
    snprintf(name, sizeof name, "%.*s", (int)length, argument);
    argument += length;
    if (!ui_settings_set(&app->settings, name, argument + strspn(argument, " ="), err))
        return false;
    ui_terminal_reset(&app->terminal);
    ui_unload_all(app);
    return true;
}

static bool open_columns(ui_app *app, ds_error *err)
{
    if (ui_focused(app)->content.type != &ui_list_pane || ui_top(app)->type == &ui_columns_view)
        return ds_fail(err, "columns are chosen in a table");
    ui_view *view = ui_view_new(&ui_columns_view, UI_NOTHING, err);
    if (view) {
        view->origin = ui_top(app);
        view->origin_pane = view->origin->focus;
        view->origin->references++;
    }
    return ui_push(app, view);
}

/* These need no store. */
static ui_reply act_anywhere(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    switch (action) {
    case UI_BACK:
    case UI_ESCAPE:
        if (action == UI_ESCAPE && ui_top(app)->enlarged) {
            ui_top(app)->enlarged = false;
            return UI_DONE;
        }
        app->quitting = action == UI_BACK && app->depth == 1;
        ui_pop(app);
        return UI_DONE;
    case UI_QUIT:
        return app->quitting = true;
    case UI_NEXT_PANE:
    case UI_PREVIOUS_PANE:
        next_pane(app, action == UI_NEXT_PANE ? 1 : UI_MAX_PANES - 1);
        return UI_DONE;
    case UI_ENLARGE:
        ui_top(app)->enlarged ^= true;
        return UI_DONE;
    case UI_HELP:
        return ui_top(app)->type == &ui_help_view || ui_open(app, &ui_help_view, UI_NOTHING, err);
    case UI_SEARCH:
        snprintf(app->search, sizeof app->search, "%s", argument);
        return search(app, action, err);
    case UI_NEXT:
    case UI_PREVIOUS:
        return search(app, action, err);
    case UI_COLUMNS:
        return open_columns(app, err);
    case UI_CAP:
        app->uncapped ^= true;
        ui_unload_all(app);
        ui_say(app, UI_PLAIN,
               app->uncapped ? "top images: by loading alone" : "top images: capped per category");
        return UI_DONE;
    case UI_SET:
        return set(app, argument, err);
    case UI_REDRAW:
    case UI_SUSPEND:
        (action == UI_REDRAW ? ui_terminal_reset : ui_terminal_suspend)(&app->terminal);
        return UI_DONE;
    default:
        return ui_is_motion(action) ? UI_DONE : UI_PASSED;
    }
}

/* Before the user is asked to type anything. */
static bool applies(const ui_app *app, ui_action action, ds_error *err)
{
    const ui_content *content = &ui_focused(app)->content;
    const ui_view_type *type = ui_top(app)->type;
    ds_address unused;
    switch (action) {
    case UI_LABEL:
    case UI_NOTE:
        return ui_need_writable(app, err) &&
               ((action == UI_LABEL && ui_keys_count(&ui_top(app)->panes[ui_top(app)->lead].marks)) ||
                ui_need_address(app, true, &unused, err));
    case UI_COMPARE:
        return ui_need_address(app, false, &unused, err);
    case UI_FILTER:
        return content->plot || content->type == &ui_list_pane ||
               ds_fail(err, "filters are for tables and charts");
    case UI_SORT:
        return content->type == &ui_list_pane || ds_fail(err, "only a table can be sorted");
    case UI_COLOR:
    case UI_LOG:
        return content->plot || (action == UI_COLOR && ui_atlas_holder(ui_top(app)) == ui_top(app)) ||
               ds_fail(err, "%s works in a chart", ui_actions[action].name);
    case UI_X_AXIS:
    case UI_Y_AXIS:
        return (type == &ui_plot_view && ui_top(app)->panes[0].content.plot) ||
               ds_fail(err, "axes are chosen in a plot; %s plots a table", ui_key(app, UI_PLOT_TABLE).text);
    default:
        return true;
    }
}

bool ui_perform(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    ui_view *view = ui_top(app);
    const char *wanted = ui_actions[action].argument;
    ui_view_load(app, view);
    if (!ui_is_motion(action) && ui_view_lags(view))
        ui_view_follow(app, view);
    if (!applies(app, action, err))
        return false;
    if (action == UI_PROMPT || (wanted && *wanted != '[' && !argument)) {
        ui_prompt_open(app, action);
        return true;
    }
    ui_pane *pane = ui_focused(app);
    ui_reply reply = UI_PASSED;
    if (view->type->act && !*view->failure.message)
        reply = view->type->act(app, view, action, argument, err);
    if (reply == UI_PASSED && pane->content.type)
        reply = pane->content.type->act(app, pane, action, argument, err);
    if (reply == UI_PASSED)
        reply = act_anywhere(app, action, argument, err);
    if (reply == UI_PASSED && !app->study->store)
        return ds_fail(err, "there is no store yet: import images first");
    if (reply == UI_PASSED)
        reply = action == UI_FIND ? find(app, argument, err) : ui_navigate(app, action, argument, err);
    if (reply == UI_PASSED)
        reply = ui_work(app, action, argument, err);
    return reply == UI_PASSED ? ds_fail(err, "%s does nothing here", ui_actions[action].name) : reply;
}
