#include "tui/view/form.h"

#include <string.h>

ui_field *ui_form_add(ui_form *form, const char *name, const char *choices, const char *value,
                      const char *help)
{
    ui_field *field = &form->fields[form->count++];
    *field = (ui_field){.name = name, .help = help, .choices = choices};
    if (value)
        ui_line_set(&field->line, value);
    else if (choices)
        ui_line_set(&field->line, ds_choice_at(choices, 0).text);
    return field;
}

const char *ui_form_value(const ui_form *form, const char *name)
{
    for (const ui_field *field = form->fields; field < form->fields + form->count; field++)
        if (strcmp(field->name, name) == 0)
            return field->line.text + strspn(field->line.text, " ");
    return "";
}

static void draw_choices(ui_app *app, const ui_field *field, int x, int y, int end, bool current)
{
    for (size_t i = 0; *ds_choice_at(field->choices, i).text; i++) {
        ds_short_text choice = ds_choice_at(field->choices, i);
        bool chosen = strcmp(choice.text, field->line.text) == 0;
        char text[sizeof choice.text + 2];
        snprintf(text, sizeof text, chosen ? "[%s]" : " %s ", choice.text);
        x += ui_put(app, x, y, end - x, text, !chosen ? UI_FAINT : current ? UI_CURSOR : UI_TITLE);
    }
}

static void draw_typed(ui_app *app, const ui_field *field, int x, int y, int end, bool current)
{
    char before[UI_TEXT_MAX];
    snprintf(before, sizeof before, "%.*s", (int)field->line.cursor, field->line.text);
    const char *shown = before;
    while (*shown && x + ui_width(app, shown) >= end - 1)
        ds_text_next(&shown);
    ui_put(app, x, y, end - x, *field->line.text ? field->line.text + (shown - before) : field->usual,
           *field->line.text ? UI_TITLE : UI_FAINT);
    x += ui_width(app, shown);
    if (current && x < end)
        app->screen->glyphs[y * app->screen->width + x].attributes = DS_GLYPH_REVERSE;
}

static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    enum { NAME_COLUMNS = 16 };
    (void)pane, (void)focused, (void)err;
    const ui_form *form = ui_top(app)->own;
    int end = area.x + area.width;
    ui_take_top(&area, area.height > (int)form->count + 4);
    for (size_t i = form->current - DS_MIN(form->current, (size_t)area.height - 1);
         i < form->count && area.height; i++) {
        const ui_field *field = &form->fields[i];
        int y = ui_take_top(&area, 1).y, x = DS_MIN(NAME_COLUMNS, area.width / 2);
        if (i == form->current)
            ui_fill(app, 1, y, 1, ui_symbol(app, U'▸', '>'), UI_ACCENT);
        ui_put(app, 3, y, x - 3, field->name, UI_PLAIN);
        if (field->choices)
            draw_choices(app, field, x, y, end, i == form->current);
        else
            draw_typed(app, field, x + 1, y, end, i == form->current);
    }
    ui_take_top(&area, 1);
    area.x += 3, area.width -= 4;
    if (form->start_estimate)
        ui_draw_wrapped(app, area, form->outcome.pid ? form->outcome.text : "estimating...", 0,
                        form->estimating   ? UI_FAINT
                        : form->outcome.ok ? UI_ACCENT
                                           : UI_ERROR);
    else if (form->analysis)
        ui_draw_wrapped(app, area, form->analysis->details, 0, UI_PLAIN);
    return true;
}

static ui_reply ignore(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app, (void)pane, (void)action, (void)argument, (void)err;
    return UI_PASSED;
}

static void describe(const ui_app *app, const ui_pane *pane, ds_buffer *out)
{
    (void)pane;
    const ui_form *form = ui_top(app)->own;
    ds_buffer_text(out, form->fields[form->current].help);
}

static const ui_pane_type form_pane = {draw, ignore, describe, NULL};

/* One command at a time: typing faster than they end only makes the next one later. */
static bool estimate(ui_app *app, ui_view *view, ds_error *err)
{
    ui_form *form = view->own;
    if (!form->start_estimate || form->is_estimated || form->estimating)
        return true;

    form->is_estimated = true;
    form->estimating = form->start_estimate(app, view, err);

    /* A bad value in a field is shown where the estimate would be. */
    if (!form->estimating) {
        form->outcome = (ui_outcome){.pid = -1};
        snprintf(form->outcome.text, sizeof form->outcome.text, "%s", err->message);
    }
    return true;
}

static bool finished(ui_app *app, ui_view *view, const ui_outcome *outcome)
{
    ui_form *form = view->own;
    if (outcome->pid != form->estimating)
        return false;
    form->estimating = 0;
    form->outcome = *outcome;
    ds_error err;
    if (!estimate(app, view, &err))
        ui_say(app, UI_ERROR, "%s", err.message);
    return true;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_form *form = view->own;
    return ui_pane_show(view->panes, (ui_content){.type = &form_pane, .text = "", .name = form->title},
                        err) &&
           estimate(app, view, err);
}

/* Left, right and Space go round; a letter takes the next choice that starts with it. */
static bool choose(ui_field *field, int key)
{
    size_t now = ds_choice_position(field->choices, field->line.text);
    size_t count = 1;
    while (*ds_choice_at(field->choices, count).text)
        count++;
    for (size_t step = 1; step <= count; step++) {
        ds_short_text choice =
            ds_choice_at(field->choices, (now + (key == UI_KEY_LEFT ? count - step : step)) % count);
        if (key == UI_KEY_LEFT || key == UI_KEY_RIGHT || key == ' ' || key == *choice.text) {
            ui_line_set(&field->line, choice.text);
            return true;
        }
    }
    return false;
}

static bool submit(ui_app *app, ui_view *view, ds_error *err)
{
    ui_form *form = view->own;
    /* What this machine cannot do, a cluster may. */
    if (form->start_estimate && !form->estimating && !form->outcome.ok &&
        strcmp(ui_form_value(form, "run"), "slurm") != 0)
        return ds_fail(err, "%s", form->outcome.text);
    view->references++;
    ui_pop(app);
    if (!form->submit(app, view, err)) {
        ui_push(app, view);
        return false;
    }
    ui_view_release(view);
    return true;
}

static ui_reply type(ui_app *app, ui_view *view, int key, ds_error *err)
{
    ui_form *form = view->own;
    ui_field *field = &form->fields[form->current];
    if (key == UI_KEY_ENTER)
        return submit(app, view, err);
    if (key == UI_KEY_DOWN || key == UI_KEY_TAB)
        form->current = (form->current + 1) % form->count;
    else if (key == UI_KEY_UP || key == UI_KEY_BACK_TAB)
        form->current = (form->current + form->count - 1) % form->count;
    else if (field->choices ? choose(field, key) : ui_line_edit(&field->line, key))
        form->is_estimated = false;
    else if (key < ' ' || key == 'q' || key == 'Q' || key == '?' || key >= UI_KEY_F1)
        return UI_PASSED;
    return estimate(app, view, err);
}

ui_view *ui_form_new(ds_error *err)
{
    static const ui_hint hints[] = {
        {UI_OPEN, "start"}, {UI_DOWN, "next field"}, {UI_RIGHT, "next choice"}, {0}};
    static const ui_view_type form_view = {
        .own_size = sizeof(ui_form), .hints = hints, .load = load, .type = type, .finished = finished};
    return ui_view_new(&form_view, UI_NOTHING, err);
}
