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

static void describe_study(const ui_app *app, ds_buffer *out, bool with_counts)
{
    const ds_study *study = app->study;
    const char *path = app->options.store_path;

    ds_buffer_text(out, *ds_path_name(path) ? ds_path_name(path) : path);
    if (app->store && ds_store_is_read_only(app->store))
        ds_buffer_text(out, " (read-only)");

    if (with_counts && study->images->count)
        ds_buffer_format(out, " · %zu model%s · %s %ss", study->model_count, ds_plural(study->model_count),
                         ds_count_text(study->images->count).text, ds_images_noun(study->images));
    if (study->rank_count)
        ds_buffer_format(out, " · rank %zu", study->rank);
}

/* The first job that is running or queued, or NULL. *waiting counts the others. */
static const ds_job_record *current_job(const ui_app *app, size_t *waiting)
{
    const ds_job_record *first = NULL;
    *waiting = 0;
    for (size_t i = 0; i < app->job_count; i++) {
        if (!ds_job_is_active(&app->jobs[i]))
            continue;
        if (first)
            (*waiting)++;
        else
            first = &app->jobs[i];
    }
    return first;
}

static void describe_progress(const ds_job_record *job, size_t waiting, ds_buffer *out)
{
    ds_buffer_format(out, " %.0f%%", 100 * job->fraction);
    if (!isnan(job->seconds_left))
        ds_buffer_format(out, " %s", ds_duration_text(job->seconds_left).text);
    if (waiting)
        ds_buffer_format(out, " +%zu", waiting);
}

/* From the right end of the header leftwards. Returns where the room that it leaves ends. */
static int draw_job(ui_app *app, int end)
{
    size_t waiting;
    const ds_job_record *job = current_job(app, &waiting);
    if (!job)
        return end;

    ds_buffer progress = {0};
    describe_progress(job, waiting, &progress);
    int width = ui_width(app, ds_buffer_string(&progress));
    end -= width;
    ui_put(app, end, 0, width, ds_buffer_string(&progress), UI_ACCENT);
    ds_buffer_free(&progress);

    const char *activity = *job->activity ? job->activity : ds_job_state_name(job->state);
    width = DS_MIN(ui_width(app, activity), DS_MAX(end / 2, 0));
    end -= width;
    ui_put(app, end, 0, width, activity, UI_PLAIN);

    end -= 2;
    ui_fill(app, end, 0, 1, ui_symbol(app, U'▶', '>'), UI_ACCENT);
    return end - 1;
}

static void draw_header(ui_app *app)
{
    int end = draw_job(app, app->screen->width - 1);

    const char *title = " dimscope  ";
    ds_buffer study = {0};
    describe_study(app, &study, true);
    if (ui_width(app, title) + ui_width(app, ds_buffer_string(&study)) > end) {
        title = " ";
        ds_buffer_clear(&study);
        describe_study(app, &study, false);
    }

    int x = ui_put(app, 0, 0, end, title, UI_TITLE);
    ui_put(app, x, 0, end - x, ds_buffer_string(&study), UI_PLAIN);
    ds_buffer_free(&study);
}

static int hint_width(ui_app *app, ui_hint hint)
{
    enum { SPACES = 3 }; /* before, between and after */
    return ui_width(app, ui_key(app, hint.action).text) + ui_width(app, hint.label) + SPACES;
}

static int draw_hint(ui_app *app, int x, int y, ui_hint hint, bool current)
{
    ui_role key_role = current ? UI_CURSOR : UI_ACCENT;
    ui_role label_role = current ? UI_CURSOR : UI_PLAIN;
    int width = hint_width(app, hint);

    ui_fill(app, x, y, width, ' ', label_role);
    int key_width = ui_put(app, x + 1, y, width, ui_key(app, hint.action).text, key_role);
    ui_put(app, x + key_width + 2, y, width, hint.label, label_role);
    return width;
}

ui_action ui_tab_at(ui_app *app, int x)
{
    if (app->screen->height < LINES_FOR_TABS)
        return UI_NO_ACTION;

    int end = 0;
    for (size_t i = 0; i < DS_COUNT(tabs); i++) {
        end += hint_width(app, tabs[i]);
        if (x < end)
            return tabs[i].action;
    }
    return UI_NO_ACTION;
}

/* The current tab is the one that the user came through. */
static void draw_tabs(ui_app *app)
{
    ui_action current = UI_NO_ACTION;
    for (size_t i = 0; i < app->depth; i++) {
        if (app->views[i]->type->tab)
            current = app->views[i]->type->tab;
    }

    int x = 0;
    for (size_t i = 0; i < DS_COUNT(tabs); i++)
        x += draw_hint(app, x, 1, tabs[i], tabs[i].action == current);
}

/* NULL for a pane that has none. */
static const ui_hint *pane_hints(const ui_content *content)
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

    if (content->type == &ui_list_pane)
        return list;
    if (content->type == &ui_chart_pane)
        return chart;
    if (content->type == &ui_gallery_pane && !content->bare)
        return gallery;
    return NULL;
}

typedef struct {
    size_t count;
    ui_hint hints[UI_ACTION_COUNT];
} hint_list;

/* An action keeps the first label that it was given. `hints` may be NULL. */
static void add_hints(hint_list *list, const ui_hint *hints)
{
    for (; hints && hints->action; hints++) {
        bool is_listed = false;
        for (size_t i = 0; i < list->count; i++)
            is_listed |= list->hints[i].action == hints->action;
        if (!is_listed)
            list->hints[list->count++] = *hints;
    }
}

static ui_hint way_out(const ui_app *app)
{
    /* In a form, q would be typed. */
    const ui_view_type *type = ui_top(app)->type;
    if (type->type && type->scope == UI_SCOPE_ANY)
        return (ui_hint){UI_ESCAPE, "cancel"};
    return (ui_hint){UI_BACK, app->depth > 1 ? "back" : "quit"};
}

/* As many as fit, and always the way out. */
static void draw_keys(ui_app *app, int y)
{
    const ui_view *view = ui_top(app);
    hint_list list = {0};
    add_hints(&list, view->type->hints);
    if (!view->type->own_hints_only)
        add_hints(&list, pane_hints(&view->panes[view->focus].content));

    ui_hint help = {UI_HELP, "help"};
    ui_hint back = way_out(app);
    int room = app->screen->width - hint_width(app, help) - hint_width(app, back);

    int x = 0;
    for (size_t i = 0; i < list.count && x + hint_width(app, list.hints[i]) <= room; i++)
        x += draw_hint(app, x, y, list.hints[i], false);
    x += draw_hint(app, x, y, help, false);
    draw_hint(app, x, y, back, false);
}

/* A long message grows upwards, over the view. */
static void draw_message(ui_app *app, int y)
{
    ds_cell_area area = {1, y, app->screen->width - 2, 0};
    int lines = (int)ui_draw_wrapped(app, area, app->message, 0, UI_PLAIN);
    area.height = DS_MIN(DS_MIN(lines, MOST_MESSAGE_LINES), y + 1);
    area.y -= area.height - 1;

    ui_pictures_keep_above(&app->pictures, area.y);
    for (int line = area.y; line <= y; line++)
        ui_fill(app, 0, line, app->screen->width, ' ', UI_PLAIN);
    ui_draw_wrapped(app, area, app->message, 0, (int)app->message_role);
}

static void draw_description(ui_app *app, int y)
{
    const ui_pane *pane = ui_focused(app);
    if (!pane->content.type || !pane->content.type->describe)
        return;

    ds_buffer text = {0};
    pane->content.type->describe(app, pane, &text);
    ui_put(app, 1, y, app->screen->width - 2, ds_buffer_string(&text), UI_PLAIN);
    ds_buffer_free(&text);
}

static void draw_status(ui_app *app, int y)
{
    if (*app->message)
        draw_message(app, y);
    else if (app->prompt.action)
        ui_prompt_draw_offers(app, y);
    else
        draw_description(app, y);
}

int ui_draw(ui_app *app)
{
    /* A low window does without the tabs and the status line. */
    int height = app->screen->height;
    bool is_full = height >= LINES_FOR_TABS;
    int margin = is_full ? 2 : 1;
    app->pictures.count = 0;

    draw_header(app);
    if (is_full)
        draw_tabs(app);

    ds_cell_area body = {0, margin, app->screen->width, height - 2 * margin};
    if (body.height > 0)
        ui_draw_view(app, ui_top(app), body);

    int last = height - 1;
    if (is_full)
        draw_status(app, last - 1);
    if (app->prompt.action)
        return ui_prompt_draw(app, last);
    if (!is_full && *app->message)
        draw_message(app, last);
    else
        draw_keys(app, last);
    return -1;
}
