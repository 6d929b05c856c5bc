/* The lines around a view: header, tabs, status and keys. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "tui/app.h"

enum { LINES_FOR_TABS = 10, MOST_MESSAGE_LINES = 6 };

static const ui_hint tabs[] = {
#define TAB(symbol, type, title) {UI_##symbol, title},
#include "tui/actions.def"
};

static void describe_jobs(ui_app *app, ds_buffer *figures, const char **activity)
{
    const ds_job_record *first = NULL;
    size_t waiting = 0;
    for (size_t i = 0; i < app->job_count; i++) {
        if (ds_job_is_active(&app->jobs[i]) && first)
            waiting++;
        else if (ds_job_is_active(&app->jobs[i]))
            first = &app->jobs[i];
    }
    if (!first)
        return;
    *activity = *first->activity ? first->activity : ds_job_state_name(first->state);
    ds_buffer_format(figures, " %.0f%%", 100 * first->fraction);
    if (!isnan(first->seconds_left))
        ds_buffer_format(figures, " %s", ds_duration_text(first->seconds_left).text);
    if (waiting)
        ds_buffer_format(figures, " +%zu", waiting);
}

static void describe_study(const ui_app *app, ds_buffer *out, bool with_counts)
{
    const ds_study *study = app->study;
    const char *path = app->options.store_path;
    ds_buffer_text(out, *ds_path_name(path) ? ds_path_name(path) : path);
    if (app->store && ds_store_is_read_only(app->store))
        ds_buffer_text(out, " (read-only)");
    if (with_counts && study->images->count)
        ds_buffer_format(out, " · %zu model%s · %s images", study->model_count, ds_plural(study->model_count),
                         ds_count_text(study->images->count).text);
    if (study->rank_count)
        ds_buffer_format(out, " · rank %zu", study->rank);
}

static void draw_header(ui_app *app)
{
    int end = app->screen->width - 1;
    ds_buffer text = {0};
    const char *activity = NULL;
    describe_jobs(app, &text, &activity);
    if (activity) {
        int width = ui_width(app, ds_buffer_string(&text));
        ui_put(app, end -= width, 0, width, ds_buffer_string(&text), UI_ACCENT);
        width = ui_width(app, activity);
        width = DS_MIN(width, end / 2);
        ui_put(app, end -= DS_MAX(width, 0), 0, width, activity, UI_PLAIN);
        ui_fill(app, end -= 2, 0, 1, ui_symbol(app, U'▶', '>'), UI_ACCENT);
        end--;
    }
    const char *title = " dimscope  ";
    ds_buffer_clear(&text);
    describe_study(app, &text, true);
    if (ui_width(app, title) + ui_width(app, ds_buffer_string(&text)) > end) {
        title = " ";
        ds_buffer_clear(&text);
        describe_study(app, &text, false);
    }
    int x = ui_put(app, 0, 0, end, title, UI_TITLE);
    ui_put(app, x, 0, end - x, ds_buffer_string(&text), UI_PLAIN);
    ds_buffer_free(&text);
}

static int hint_width(ui_app *app, ui_hint hint)
{
    return ui_width(app, ui_key(app, hint.action).text) + ui_width(app, hint.label) + 3;
}

static int draw_hint(ui_app *app, int x, int y, ui_hint hint, bool current)
{
    int width = hint_width(app, hint), at = x + 1;
    ui_fill(app, x, y, width, ' ', current ? UI_CURSOR : UI_PLAIN);
    at += ui_put(app, at, y, width, ui_key(app, hint.action).text, current ? UI_CURSOR : UI_ACCENT);
    ui_put(app, at + 1, y, width, hint.label, current ? UI_CURSOR : UI_PLAIN);
    return width;
}

ui_action ui_tab_at(ui_app *app, int x)
{
    for (size_t i = 0; i < DS_COUNT(tabs) && app->screen->height >= LINES_FOR_TABS; i++)
        if ((x -= hint_width(app, tabs[i])) < 0)
            return tabs[i].action;
    return UI_NO_ACTION;
}

/* The current tab is the one that the user came through. */
static void draw_tabs(ui_app *app)
{
    ui_action current = UI_NO_ACTION;
    for (size_t i = app->depth; i-- > 0 && !current;)
        current = app->views[i]->type->tab;
    for (int i = 0, x = 0; i < (int)DS_COUNT(tabs); i++)
        x += draw_hint(app, x, 1, tabs[i], tabs[i].action == current);
}

static size_t gather_hints(const ui_view *view, ui_hint *hints)
{
    static const ui_hint list[] = {{UI_SEARCH, "search"},   {UI_FILTER, "filter"}, {UI_SORT_DOWN, "sort"},
                                   {UI_NEXT_PANE, "pane"},  {UI_MARK, "mark"},     {UI_COLUMNS, "columns"},
                                   {UI_PLOT_TABLE, "plot"}, {UI_COPY, "copy"},     {0}};
    static const ui_hint chart[] = {{UI_ZOOM_IN, "zoom"},
                                    {UI_MARK, "region"},
                                    {UI_NEXT_PANE, "pane"},
                                    {UI_COLOR, "colour"},
                                    {UI_ENLARGE, "enlarge"},
                                    {UI_FILTER, "filter"},
                                    {0}};
    static const ui_hint gallery[] = {
        {UI_NEXT_PANE, "pane"}, {UI_ZOOM_IN, "larger"}, {UI_ENLARGE, "enlarge"}, {0}};
    const ui_content *content = &view->panes[view->focus].content;
    const ui_hint *own = content->type == &ui_list_pane                        ? list
                         : content->type == &ui_chart_pane                     ? chart
                         : content->type == &ui_gallery_pane && !content->bare ? gallery
                                                                               : NULL;
    size_t count = 0;
    for (const ui_hint *hint = view->type->hints; hint && hint->action; hint++)
        hints[count++] = *hint;
    for (size_t given = count; own && own->action && !view->type->own_hints_only; own++) {
        size_t same = 0;
        while (same < given && hints[same].action != own->action)
            same++;
        if (same == given)
            hints[count++] = *own;
    }
    return count;
}

/* As many as fit, and always the way out. */
static void draw_keys(ui_app *app, int y)
{
    ui_hint hints[2 * UI_ACTION_COUNT], help = {UI_HELP, "help"};
    ui_hint back = {UI_BACK, app->depth > 1 ? "back" : "quit"};
    if (ui_top(app)->type->type && ui_top(app)->type->scope == UI_SCOPE_ANY)
        back = (ui_hint){UI_ESCAPE, "cancel"};
    size_t count = gather_hints(ui_top(app), hints);
    int x = 0, room = app->screen->width - hint_width(app, help) - hint_width(app, back);
    for (size_t i = 0; i < count && x + hint_width(app, hints[i]) <= room; i++)
        x += draw_hint(app, x, y, hints[i], false);
    x += draw_hint(app, x, y, help, false);
    draw_hint(app, x, y, back, false);
}

/* A long message grows upwards, over the view. */
static void draw_status(ui_app *app, int y)
{
    ds_cell_area area = {1, y, app->screen->width - 2, 0};
    if (*app->message) {
        int lines = (int)ui_draw_wrapped(app, area, app->message, 0, UI_PLAIN);
        area.height = DS_MIN(DS_MIN(lines, MOST_MESSAGE_LINES), y + 1);
        area.y -= area.height - 1;
        ui_pictures_keep_above(&app->pictures, area.y);
        for (int line = area.y; line <= y; line++)
            ui_fill(app, 0, line, app->screen->width, ' ', UI_PLAIN);
        ui_draw_wrapped(app, area, app->message, 0, (int)app->message_role);
    } else if (app->prompt.action) {
        ui_prompt_draw_offers(app, y);
    } else {
        const ui_pane *pane = ui_focused(app);
        ds_buffer text = {0};
        if (pane->content.type && pane->content.type->describe)
            pane->content.type->describe(app, pane, &text);
        ui_put(app, area.x, y, area.width, ds_buffer_string(&text), UI_PLAIN);
        ds_buffer_free(&text);
    }
}

int ui_draw(ui_app *app)
{
    ds_cell_area area = {0, 0, app->screen->width, app->screen->height};
    int last = area.height - 1;
    bool roomy = area.height >= LINES_FOR_TABS;
    app->pictures.count = 0;
    draw_header(app);
    if (roomy)
        draw_tabs(app);
    ui_take_top(&area, 1 + roomy);
    area.height -= 1 + roomy;
    if (area.height > 0)
        ui_draw_view(app, ui_top(app), area);
    if (roomy)
        draw_status(app, last - 1);
    if (app->prompt.action)
        return ui_prompt_draw(app, last);
    if (!roomy && *app->message)
        draw_status(app, last);
    else
        draw_keys(app, last);
    return -1;
}
