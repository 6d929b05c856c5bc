#include "tui/view/form.h"

#include <string.h>

/* Where things stand in a field's line. */
enum { POINTER_X = 1, NAME_X = 3, VALUE_X = 16 };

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
    ui_role chosen_role = current ? UI_CURSOR : UI_TITLE;
    for (size_t i = 0; *ds_choice_at(field->choices, i).text; i++) {
        ds_short_text choice = ds_choice_at(field->choices, i);
        bool chosen = strcmp(choice.text, field->line.text) == 0;

        char text[sizeof choice.text + 2];
        snprintf(text, sizeof text, chosen ? "[%s]" : " %s ", choice.text);
        x += ui_put(app, x, y, end - x, text, chosen ? chosen_role : UI_FAINT);
    }
}

static void draw_typed(ui_app *app, const ui_field *field, int x, int y, int end, bool current)
{
    if (!*field->line.text)
        ui_put(app, x, y, end - x, field->usual, UI_FAINT);

    int cursor = ui_put_line(app, x, y, end, &field->line, UI_TITLE);
    if (current && cursor < end)
        app->screen->glyphs[y * app->screen->width + cursor].attributes = DS_GLYPH_REVERSE;
}

static void draw_field(ui_app *app, const ui_field *field, ds_cell_area line, bool current)
{
    int x = DS_MIN(VALUE_X, line.width / 2);
    int end = line.x + line.width;

    if (current)
        ui_fill(app, POINTER_X, line.y, 1, ui_symbol(app, U'▸', '>'), UI_ACCENT);
    ui_put(app, NAME_X, line.y, x - NAME_X, field->name, UI_PLAIN);

    if (field->choices)
        draw_choices(app, field, x, line.y, end, current);
    else
        draw_typed(app, field, x + 1, line.y, end, current);
}

static void draw_estimate(ui_app *app, const ui_form *form, ds_cell_area area)
{
    ui_role role = form->outcome.ok ? UI_ACCENT : UI_ERROR;
    if (form->estimating)
        role = UI_FAINT;
    ui_draw_wrapped(app, area, form->outcome.pid ? form->outcome.text : "estimating...", 0, role);
}

static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    enum { LINES_BELOW = 4 };
    (void)pane, (void)focused, (void)err;
    const ui_form *form = ui_top(app)->own;

    if (area.height > (int)form->count + LINES_BELOW)
        ui_take_top(&area, 1);

    /* In a low window the fields scroll, and the current one is the last in sight. */
    size_t first = form->current - DS_MIN(form->current, (size_t)area.height - 1);
    for (size_t i = first; i < form->count && area.height; i++)
        draw_field(app, &form->fields[i], ui_take_top(&area, 1), i == form->current);

    ui_take_top(&area, 1);
    area.x += NAME_X;
    area.width -= NAME_X + 1;
    if (form->start_estimate)
        draw_estimate(app, form, area);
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
static void estimate(ui_app *app, ui_view *view)
{
    ui_form *form = view->own;
    if (!form->start_estimate || form->is_estimated || form->estimating)
        return;

    ds_error err;
    form->is_estimated = true;
    form->estimating = form->start_estimate(app, view, &err);

    /* A bad value in a field is shown where the estimate would be. */
    if (!form->estimating) {
        form->outcome = (ui_outcome){.pid = -1};
        snprintf(form->outcome.text, sizeof form->outcome.text, "%s", err.message);
    }
}

static bool finished(ui_app *app, ui_view *view, const ui_outcome *outcome)
{
    ui_form *form = view->own;
    if (outcome->pid != form->estimating)
        return false;

    form->estimating = 0;
    form->outcome = *outcome;
    estimate(app, view);
    return true;
}

static bool load(ui_app *app, ui_view *view, ds_error *err)
{
    const ui_form *form = view->own;
    ui_content content = {.type = &form_pane, .text = "", .name = form->title};
    if (!ui_pane_show(view->panes, content, err))
        return false;

    estimate(app, view);
    return true;
}

/* Left, right and Space go round; a letter takes the next choice that starts with it. */
static bool choose(ui_field *field, int key)
{
    size_t count = 1;
    while (*ds_choice_at(field->choices, count).text)
        count++;

    size_t now = ds_choice_position(field->choices, field->line.text);
    size_t step = key == UI_KEY_LEFT ? count - 1 : 1;
    bool takes_any = key == UI_KEY_LEFT || key == UI_KEY_RIGHT || key == ' ';
    for (size_t i = 1; i <= count; i++) {
        ds_short_text choice = ds_choice_at(field->choices, (now + i * step) % count);
        if (takes_any || key == *choice.text) {
            ui_line_set(&field->line, choice.text);
            return true;
        }
    }
    return false;
}

static bool edit(ui_field *field, int key)
{
    if (field->choices)
        return choose(field, key);
    return ui_line_edit(&field->line, key);
}

static bool submit(ui_app *app, ui_view *view, ds_error *err)
{
    ui_form *form = view->own;

    /* What this machine cannot do, a cluster may. */
    bool is_refused = form->start_estimate && !form->estimating && !form->outcome.ok;
    if (is_refused && strcmp(ui_form_value(form, "run"), "slurm") != 0)
        return ds_fail(err, "%s", form->outcome.text);

    /* What the form opens takes its place. */
    view->references++;
    ui_pop(app);
    if (!form->submit(app, view, err)) {
        ui_push(app, view);
        return false;
    }
    ui_view_release(view);
    return true;
}

/* Of the keys that a field has no use for, these keep their usual meaning. The others do nothing. */
static bool passes_through(int key)
{
    return key < ' ' || key == 'q' || key == 'Q' || key == '?' || key >= UI_KEY_F1;
}

static ui_reply type(ui_app *app, ui_view *view, int key, ds_error *err)
{
    if (key == UI_KEY_ENTER)
        return submit(app, view, err);

    ui_form *form = view->own;
    if (key == UI_KEY_DOWN || key == UI_KEY_TAB)
        form->current = (form->current + 1) % form->count;
    else if (key == UI_KEY_UP || key == UI_KEY_BACK_TAB)
        form->current = (form->current + form->count - 1) % form->count;
    else if (edit(&form->fields[form->current], key))
        form->is_estimated = false;
    else if (passes_through(key))
        return UI_PASSED;

    estimate(app, view);
    return UI_DONE;
}

ui_view *ui_form_new(ds_error *err)
{
    static const ui_hint hints[] = {
        {UI_OPEN, "start"}, {UI_DOWN, "next field"}, {UI_RIGHT, "next choice"}, {0}};
    static const ui_view_type form_view = {
        .own_size = sizeof(ui_form), .hints = hints, .load = load, .type = type, .finished = finished};
    return ui_view_new(&form_view, UI_NOTHING, err);
}
