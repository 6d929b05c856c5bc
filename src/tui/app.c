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

static bool click(ui_app *app, ui_event event, ds_error *err)
{
    ui_view *view = ui_top(app);
    if (event.kind == UI_EVENT_CLICK && event.y == 1 && ui_tab_at(app, event.x))
        return ui_perform(app, ui_tab_at(app, event.x), NULL, err);
    for (size_t i = 0; i < UI_MAX_PANES; i++) {
        ui_pane *pane = &view->panes[i];
        if (!ui_pane_is_shown(view, i) || pane->content.passive || !ui_area_has(pane->area, event.x, event.y))
            continue;
        bool was_focused = view->focus == i;
        size_t cursor = pane->place.cursor;
        ui_view_focus(app, view, i);
        if (event.kind == UI_EVENT_WHEEL)
            return ui_perform(app, event.key == UI_KEY_UP ? UI_UP : UI_DOWN, NULL, err);
        if (!pane->content.type->click || event.y < pane->body.y)
            return true;
        pane->content.type->click(pane, event.x, event.y);
        return !was_focused || cursor != pane->place.cursor || ui_perform(app, UI_OPEN, NULL, err);
    }
    return true;
}

/* Returns whether the user is scrolling. */
static bool handle(ui_app *app, ui_event event)
{
    ui_view *view = ui_top(app);
    ds_error err;
    bool scrolling = event.kind == UI_EVENT_WHEEL;
    ui_reply reply = UI_PASSED;
    *app->message = 0;
    if (event.kind != UI_EVENT_KEY) {
        reply = app->prompt.action || click(app, event, &err);
    } else if (app->prompt.action) {
        scrolling = app->prompt.action == UI_SEARCH && event.key != UI_KEY_ENTER;
        reply = ui_prompt_key(app, event.key, &err);
    } else if (view->type->type && !*view->failure.message) {
        reply = view->type->type(app, view, event.key, &err);
    }
    if (reply == UI_PASSED) {
        ui_action action = ui_bound_action(&app->settings.bindings, view->type->scope, event.key);
        scrolling = ui_is_motion(action);
        reply = !action || ui_perform(app, action, NULL, &err);
    }
    if (reply == UI_FAILED)
        ui_say(app, UI_ERROR, "%s", err.message);
    return scrolling;
}

static bool reap(ui_app *app)
{
    bool any = false;
    for (ui_outcome outcome; ui_child_reap(&app->children, &outcome); any = true) {
        bool taken = false;
        for (size_t i = app->depth; i-- > 0 && !taken;)
            taken =
                app->views[i]->type->finished && app->views[i]->type->finished(app, app->views[i], &outcome);
        if (!taken && !outcome.silent && *outcome.text)
            ui_say(app, !outcome.ok ? UI_ERROR : outcome.warned ? UI_WARNING : UI_PLAIN, "%s", outcome.text);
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

static bool run(ui_app *app, ds_error *err)
{
    double settles = 0, refreshes = ds_clock() + refresh_interval;
    for (bool changed = true, unsent = true; !app->quitting;) {
        int cursor = -1;
        bool settled = ds_clock() >= settles;
        changed |= settled && (ui_view_lags(ui_top(app)) || app->pictures.waiting);
        if ((changed || unsent) && !draw(app, settled, &cursor, err))
            return false;
        unsent |= changed;
        /* With keys waiting, the frame would be outdated before it arrived. */
        ui_event event = ui_terminal_wait(&app->terminal, 0);
        if (!event.kind) {
            ds_error failure;
            changed = unsent && !ui_pictures_show(&app->pictures, &app->terminal, app->study, app->screen,
                                                  cursor, settled, &failure);
            unsent = false;
            if (changed)
                ui_say(app, UI_ERROR, "%s", failure.message);
            double until = changed ? 0 : settled ? refreshes : settles;
            event = ui_terminal_wait(&app->terminal, fmax(until - ds_clock(), 0));
        } else {
            changed = false;
        }
        if (event.kind == UI_EVENT_GONE)
            break;
        if (event.kind && event.kind != UI_EVENT_CHANGED) {
            settles = handle(app, event) ? ds_clock() + scroll_pause : 0;
            refreshes = fmax(refreshes, ds_clock() + typing_pause);
        } else if (event.kind) {
            settles = ds_clock() + scroll_pause;
        }
        bool reaped = reap(app);
        changed |= event.kind || reaped;
        if (!event.kind && (reaped || ds_clock() >= refreshes)) {
            changed |= ui_refresh(app);
            refreshes = ds_clock() + refresh_interval;
        }
    }
    return true;
}

static bool prepare(ui_app *app, ds_error *err)
{
    const ds_explorer_options *options = &app->options;
    const char *const given[][2] = {{"charset", options->charset},
                                    {"images", options->images},
                                    {"colors", options->colors},
                                    {"mouse", options->mouse}};
    ui_settings_reset(&app->settings);
    if (!ui_settings_read(&app->settings, err))
        ui_say(app, UI_ERROR, "%s", err->message);
    for (size_t i = 0; i < DS_COUNT(given); i++)
        if (given[i][1] && !ui_settings_set(&app->settings, given[i][0], given[i][1], err))
            return false;
    if (!ui_reload(app, options->rank, err) || !ui_open_tab(app, UI_OVERVIEW, err))
        return false;
    ui_history_read(&app->prompt);
    ds_address address;
    return !options->address || (ds_address_parse(app->study, options->address, &address, err) &&
                                 ui_open_subject(app, ui_subject_at(address), err));
}

bool ds_explore(const ds_explorer_options *options, ds_error *err)
{
    ui_app *app = calloc(1, sizeof *app);
    if (!app)
        return ds_fail(err, "out of memory");
    app->options = *options;
    bool ok = prepare(app, err) && ui_terminal_start(&app->terminal, &app->settings, err);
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
