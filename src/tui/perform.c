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
    bool is_new = action == UI_SEARCH;
    if (!*app->search && is_new)
        return true;
    if (!*app->search)
        return ds_fail(err, "nothing has been searched for yet");

    ui_pane *pane = ui_focused(app);
    size_t from = pane->place.cursor;
    if (action == UI_NEXT)
        from++;
    if (action == UI_PREVIOUS)
        from += ui_pane_count(pane) - 1;

    /* From the overview, and where the pane has nothing, a new search is of the whole study. */
    size_t found = 0;
    if (!is_new || ui_top(app)->type != &ui_overview_view)
        found = ui_pane_search(pane, app->search, from, action == UI_PREVIOUS);
    if (!found && is_new && app->store)
        return find(app, app->search, err);
    if (!found)
        return ds_fail(err, "no row here has \"%s\"", app->search);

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

static void toggle_cap(ui_app *app, ui_action action)
{
    static const char *const said[] = {
        [DS_NO_CAP] = "by loading alone",
        [DS_FITTING_CAP] = "capped per category, unless that would hide the dimension",
        [DS_PAPER_CAP] = "capped per category, as in the paper",
    };

    app->uncapped = action == UI_CAP && !app->uncapped;
    app->paper_cap = action == UI_PAPER_CAP && !app->paper_cap;
    ui_unload_all(app);
    ui_say(app, UI_PLAIN, "top images: %s", said[ui_cap_rule(app)]);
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
        app->quitting = true;
        return UI_DONE;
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
    case UI_PAPER_CAP:
        toggle_cap(app, action);
        return UI_DONE;
    case UI_SET:
        return set(app, argument, err);
    case UI_REDRAW:
        ui_terminal_reset(&app->terminal);
        return UI_DONE;
    case UI_SUSPEND:
        ui_terminal_suspend(&app->terminal);
        return UI_DONE;
    default:
        return ui_is_motion(action) ? UI_DONE : UI_PASSED;
    }
}

static bool can_label(const ui_app *app, ui_action action, ds_error *err)
{
    if (!ui_need_writable(app, err))
        return false;

    const ui_view *view = ui_top(app);
    if (action == UI_LABEL && ui_keys_count(&view->panes[view->lead].marks))
        return true;

    ds_address unused;
    return ui_need_address(app, true, &unused, err);
}

/* Before the user is asked to type anything. */
static bool applies(const ui_app *app, ui_action action, ds_error *err)
{
    ui_view *view = ui_top(app);
    bool is_chart = ui_focused(app)->content.plot != NULL;
    bool is_table = ui_focused(app)->content.type == &ui_list_pane;
    ds_address unused;

    if (action == UI_LABEL || action == UI_NOTE)
        return can_label(app, action, err);
    if (action == UI_COMPARE || action == UI_PAIRS)
        return ui_need_address(app, false, &unused, err);

    if (action == UI_FILTER && !is_chart && !is_table)
        return ds_fail(err, "filters are for tables and charts");
    if (action == UI_SORT && !is_table)
        return ds_fail(err, "only a table can be sorted");

    bool regroups_atlas = action == UI_COLOR && ui_atlas_holder(view) == view;
    if ((action == UI_COLOR || action == UI_LOG) && !is_chart && !regroups_atlas)
        return ds_fail(err, "%s works in a chart", ui_actions[action].name);

    bool is_plot = view->type == &ui_plot_view && view->panes[0].content.plot;
    if ((action == UI_X_AXIS || action == UI_Y_AXIS) && !is_plot)
        return ds_fail(err, "axes are chosen in a plot; %s plots a table", ui_key(app, UI_PLOT_TABLE).text);
    return true;
}

static bool needs_argument(ui_action action)
{
    const char *usage = ui_actions[action].argument;
    return usage && *usage != '[';
}

static ui_reply act_on_study(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    if (!app->study->store)
        return ds_fail(err, "there is no store yet: import images first");
    if (action == UI_FIND)
        return find(app, argument, err);

    ui_reply reply = ui_navigate(app, action, argument, err);
    if (reply != UI_PASSED)
        return reply;
    return ui_work(app, action, argument, err);
}

bool ui_perform(ui_app *app, ui_action action, const char *argument, ds_error *err)
{
    ui_view *view = ui_top(app);
    ui_view_load(app, view);
    if (!ui_is_motion(action) && ui_view_lags(view))
        ui_view_follow(app, view);

    if (!applies(app, action, err))
        return false;
    if (action == UI_PROMPT || (needs_argument(action) && !argument)) {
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
    if (reply == UI_PASSED)
        reply = act_on_study(app, action, argument, err);

    if (reply == UI_PASSED)
        return ds_fail(err, "%s does nothing here", ui_actions[action].name);
    return reply != UI_FAILED;
}
