/* The main loop. */
#include "tui/app.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/machine.h"

/* Seconds. Previews and pictures wait for a pause in scrolling, which is longer than a held key's repeat; a
 * look at the store waits for a pause in typing. */
static const double scroll_pause = 0.045, typing_pause = 0.15, refresh_interval = 0.4;

ui_view *ui_top(const ui_app *app)
{
    return app->views[app->depth - 1];
}

ui_pane *ui_focused(const ui_app *app)
{
    return &ui_top(app)->panes[ui_top(app)->focus];
}

void ui_say(ui_app *app, ui_role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->message, sizeof app->message, format, arguments);
    va_end(arguments);
    app->message_role = role;
}

bool ui_has_pictures(const ui_app *app)
{
    return app->terminal.images != UI_IMAGES_NONE && app->study->images->thumbnails.size > 0;
}

/* A click on the row that has the cursor already opens it. */
static bool click_pane(ui_app *app, size_t index, ui_event event, ds_error *err)
{
    ui_view *view = ui_top(app);
    ui_pane *pane = &view->panes[index];
    bool was_focused = view->focus == index;
    size_t cursor = pane->place.cursor;
    ui_view_focus(app, view, index);

    if (event.kind == UI_EVENT_WHEEL)
        return ui_perform(app, event.key == UI_KEY_UP ? UI_UP : UI_DOWN, NULL, err);
    if (!pane->content.type->click || event.y < pane->body.y)
        return true;

    pane->content.type->click(pane, event.x, event.y);
    if (was_focused && cursor == pane->place.cursor)
        return ui_perform(app, UI_OPEN, NULL, err);
    return true;
}

static bool click(ui_app *app, ui_event event, ds_error *err)
{
    enum { TAB_LINE = 1 };
    if (event.kind == UI_EVENT_CLICK && event.y == TAB_LINE && ui_tab_at(app, event.x))
        return ui_perform(app, ui_tab_at(app, event.x), NULL, err);

    const ui_view *view = ui_top(app);
    for (size_t i = 0; i < UI_MAX_PANES; i++) {
        const ui_pane *pane = &view->panes[i];
        if (ui_pane_is_shown(view, i) && !pane->content.passive && ui_area_has(pane->area, event.x, event.y))
            return click_pane(app, i, event, err);
    }
    return true;
}

/* A key goes to the prompt, else to a view that takes typing, else to the action that it is bound to. */
static bool press(ui_app *app, int key, bool *scrolls, ds_error *err)
{
    if (app->prompt.action) {
        *scrolls = app->prompt.action == UI_SEARCH && key != UI_KEY_ENTER;
        return ui_prompt_key(app, key, err);
    }

    ui_view *view = ui_top(app);
    if (view->type->type && !*view->failure.message) {
        ui_reply reply = view->type->type(app, view, key, err);
        if (reply != UI_PASSED)
            return reply != UI_FAILED;
    }

    ui_action action = ui_bound_action(&app->settings.bindings, view->type->scope, key);
    *scrolls = ui_is_motion(action);
    if (!action)
        return true;
    return ui_perform(app, action, NULL, err);
}

/* Returns whether the user is scrolling. */
static bool handle(ui_app *app, ui_event event)
{
    ds_error err;
    bool scrolls = event.kind == UI_EVENT_WHEEL;
    bool ok = true;
    *app->message = 0;

    if (event.kind == UI_EVENT_KEY)
        ok = press(app, event.key, &scrolls, &err);
    else if (!app->prompt.action)
        ok = click(app, event, &err);

    if (!ok)
        ui_say(app, UI_ERROR, "%s", err.message);
    return scrolls;
}

static void report_outcome(ui_app *app, const ui_outcome *outcome)
{
    for (size_t i = app->depth; i-- > 0;) {
        ui_view *view = app->views[i];
        if (view->type->finished && view->type->finished(app, view, outcome))
            return;
    }
    if (outcome->silent || !*outcome->text)
        return;

    ui_role role = outcome->warned ? UI_WARNING : UI_PLAIN;
    ui_say(app, outcome->ok ? role : UI_ERROR, "%s", outcome->text);
}

/* Returns whether any child has ended. */
static bool reap(ui_app *app)
{
    bool any = false;
    ui_outcome outcome;
    while (ui_child_reap(&app->children, &outcome)) {
        report_outcome(app, &outcome);
        any = true;
    }
    return any;
}

/* Every key is followed by a drawing, since the next may depend on the layout. */
static bool draw(ui_app *app, bool settled, int *cursor, ds_error *err)
{
    ds_arena_free(&app->scratch);
    app->screen =
        ds_cells_new(app->terminal.width, app->terminal.height, app->terminal.style, &app->scratch, err);
    if (!app->screen)
        return false;

    ui_view_load(app, ui_top(app));
    if (settled && ui_view_lags(ui_top(app)))
        ui_view_follow(app, ui_top(app));
    *cursor = ui_draw(app);
    return true;
}

typedef struct {
    double settles, refreshes; /* when previews may catch up, and when to look at the store */
    bool changed;              /* since the last drawing */
    bool unsent;               /* the terminal lacks the last drawing */
} loop_state;

/* Sends the frame, and waits for an event or for the next thing that is due. */
static ui_event send_and_wait(ui_app *app, loop_state *loop, int cursor, bool settled)
{
    double until = settled ? loop->refreshes : loop->settles;

    ds_error failure;
    if (loop->unsent && !ui_pictures_show(&app->pictures, &app->terminal, app->study, app->screen, cursor,
                                          settled, &failure)) {
        ui_say(app, UI_ERROR, "%s", failure.message);
        loop->changed = true;
        until = 0;
    }
    loop->unsent = false;

    return ui_terminal_wait(&app->terminal, fmax(until - ds_clock(), 0));
}

static void take_event(ui_app *app, loop_state *loop, ui_event event)
{
    if (event.kind == UI_EVENT_CHANGED) {
        loop->settles = ds_clock() + scroll_pause;
    } else if (event.kind) {
        bool scrolls = handle(app, event);
        loop->settles = scrolls ? ds_clock() + scroll_pause : 0;
        loop->refreshes = fmax(loop->refreshes, ds_clock() + typing_pause);
    }

    bool reaped = reap(app);
    if (event.kind || reaped)
        loop->changed = true;

    if (!event.kind && (reaped || ds_clock() >= loop->refreshes)) {
        loop->changed |= ui_refresh(app);
        loop->refreshes = ds_clock() + refresh_interval;
    }
}

static bool run(ui_app *app, ds_error *err)
{
    loop_state loop = {.refreshes = ds_clock() + refresh_interval, .changed = true};
    while (!app->quitting) {
        bool settled = ds_clock() >= loop.settles;
        bool catches_up = settled && (ui_view_lags(ui_top(app)) || app->pictures.waiting);
        if (loop.changed || catches_up)
            loop.unsent = true;
        loop.changed = false;

        int cursor = -1;
        if (loop.unsent && !draw(app, settled, &cursor, err))
            return false;

        /* With keys waiting, the frame would be outdated before it arrived. */
        ui_event event = ui_terminal_wait(&app->terminal, 0);
        if (!event.kind)
            event = send_and_wait(app, &loop, cursor, settled);
        if (event.kind == UI_EVENT_GONE)
            break;

        take_event(app, &loop, event);
    }
    return true;
}

static bool read_settings(ui_app *app, ds_error *err)
{
    ui_settings_reset(&app->settings);
    if (!ui_settings_read(&app->settings, err))
        ui_say(app, UI_ERROR, "%s", err->message);

    const ds_explorer_options *options = &app->options;
    const struct {
        const char *name, *value;
    } given[] = {
        {"charset", options->charset},
        {"images", options->images},
        {"colors", options->colors},
        {"mouse", options->mouse},
    };
    for (size_t i = 0; i < DS_COUNT(given); i++) {
        if (given[i].value && !ui_settings_set(&app->settings, given[i].name, given[i].value, err))
            return false;
    }
    return true;
}

static bool prepare(ui_app *app, ds_error *err)
{
    if (!read_settings(app, err))
        return false;
    if (!ui_reload(app, app->options.rank, err))
        return false;
    if (!ui_open_tab(app, UI_OVERVIEW, err))
        return false;
    ui_history_read(&app->prompt);

    if (!app->options.address)
        return true;
    ds_address address;
    if (!ds_address_parse(app->study, app->options.address, &address, err))
        return false;
    return ui_open_subject(app, ui_subject_at(address), err);
}

bool ds_explore(const ds_explorer_options *options, ds_error *err)
{
    ui_app *app = calloc(1, sizeof *app);
    if (!app)
        return ds_fail(err, "out of memory");
    app->options = *options;

    bool ok = prepare(app, err);
    if (ok)
        ok = ui_terminal_start(&app->terminal, &app->settings, err);
    if (ok) {
        ok = run(app, err);
        ui_pictures_withdraw(&app->pictures, &app->terminal);
        ui_terminal_stop(&app->terminal);
    }

    while (app->depth)
        ui_view_release(app->views[--app->depth]);
    ui_children_release(&app->children);
    ui_close_study(app);
    ds_arena_free(&app->scratch);
    ds_buffer_free(&app->printable);
    free(app);
    return ok;
}
