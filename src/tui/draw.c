/* Text, rules and a view's panes. */
#include <string.h>

#include "base/small.h"
#include "tui/app.h"

static const char *printable(ui_app *app, const char *text)
{
    ds_buffer_clear(&app->printable);
    ds_text_printable(&app->printable, text);
    return ds_buffer_string(&app->printable);
}

ds_glyph ui_pen(const ui_app *app, ui_role role)
{
    ds_glyph pen = app->settings.pens[role];
    if (pen.fore >= UI_RGB)
        pen.fore = ds_ink_nearest((uint32_t)(pen.fore - UI_RGB), app->terminal.style.colors);
    return pen;
}

int ui_put(ui_app *app, int x, int y, int room, const char *text, ui_role role)
{
    if (room <= 0)
        return 0;
    return ds_cells_text(app->screen, x, y, room, printable(app, text), ui_pen(app, role));
}

int ui_width(ui_app *app, const char *text)
{
    return ds_cells_text_width(app->screen, printable(app, text));
}

int ui_put_line(ui_app *app, int x, int y, int end, const ui_line *line, ui_role role)
{
    char before_cursor[sizeof line->text];
    snprintf(before_cursor, sizeof before_cursor, "%.*s", (int)line->cursor, line->text);
    const char *shown = before_cursor;
    while (*shown && x + ui_width(app, shown) >= end - 1)
        ds_text_next(&shown);

    ui_put(app, x, y, end - x, line->text + (shown - before_cursor), role);
    return x + ui_width(app, shown);
}

void ui_fill(ui_app *app, int x, int y, int count, uint32_t code, ui_role role)
{
    ds_glyph pen = ui_pen(app, role);
    pen.code = code;
    for (int i = 0; i < count; i++)
        ds_cells_put(app->screen, x + i, y, pen);
}

uint32_t ui_symbol(const ui_app *app, uint32_t unicode, char ascii)
{
    return app->terminal.style.charset == DS_CHARSET_ASCII ? (uint32_t)ascii : unicode;
}

bool ui_area_has(ds_cell_area area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

static bool shares_area(const ui_pane *a, const ui_pane *b)
{
    return a->content.type && b->content.type && memcmp(&a->area, &b->area, sizeof a->area) == 0;
}

/* Of two panes in one area: the focused one, else the one visited last, else the first. */
static bool covers(const ui_view *view, size_t upper, size_t lower)
{
    if (upper == view->focus || lower == view->focus)
        return upper == view->focus;
    if (view->panes[upper].visited != view->panes[lower].visited)
        return view->panes[upper].visited > view->panes[lower].visited;
    return upper < lower;
}

bool ui_pane_is_shown(const ui_view *view, size_t index)
{
    const ui_pane *pane = &view->panes[index];
    if (!pane->content.type || pane->area.width < 1 || pane->area.height < 1)
        return false;

    for (size_t i = 0; i < UI_MAX_PANES; i++) {
        if (i != index && shares_area(pane, &view->panes[i]) && covers(view, i, index))
            return false;
    }
    return true;
}

static void describe_place(const ui_pane *pane, ds_buffer *out)
{
    const ui_content *content = &pane->content;
    if (ui_keys_count(&pane->marks))
        ds_buffer_format(out, " %zu marked", ui_keys_count(&pane->marks));
    if (content->plot && pane->place.zoom)
        ds_buffer_text(out, " zoomed");

    if (content->rows.count > 1 && !content->bare) {
        ds_buffer_format(out, " %s/%s", ds_count_text(pane->place.cursor + 1).text,
                         ds_count_text(content->rows.count).text);
        if (content->rows.count < content->table->row_count)
            ds_buffer_format(out, " of %s", ds_count_text(content->table->row_count).text);
    }

    if (out->size)
        ds_buffer_text(out, " ");
}

/* At the right of the title line, if it leaves half of that. Returns where the room that it leaves ends. */
static int draw_place(ui_app *app, const ui_pane *pane)
{
    ds_buffer text = {0};
    describe_place(pane, &text);

    int end = pane->area.x + pane->area.width;
    int width = ui_width(app, ds_buffer_string(&text));
    if (2 * width < pane->area.width) {
        end -= width + 1;
        ui_put(app, end, pane->area.y, width, ds_buffer_string(&text), UI_PLAIN);
    }
    ds_buffer_free(&text);
    return end;
}

/* The panes that take turns with this one, in the order that Tab visits them, and then how many more. */
static void draw_turns(ui_app *app, const ui_view *view, const ui_pane *pane, int x, int end)
{
    enum { ROOM_FOR_COUNT = 4 };
    int y = pane->area.y;
    size_t index = (size_t)(pane - view->panes);

    size_t unnamed = 0;
    for (size_t i = 1; i < UI_MAX_PANES; i++) {
        const ui_pane *other = &view->panes[(index + i) % UI_MAX_PANES];
        if (!shares_area(pane, other) || !other->content.name)
            continue;

        const char *tab = ds_format(&app->scratch, "[%s]", other->content.name);
        if (unnamed || ui_width(app, tab) + ROOM_FOR_COUNT >= end - x)
            unnamed++;
        else
            x += ui_put(app, x, y, end - x, tab, UI_PLAIN) + 1;
    }

    if (unnamed && end - x > ROOM_FOR_COUNT)
        ui_put(app, x, y, end - x, ds_format(&app->scratch, "[+%zu]", unnamed), UI_PLAIN);
}

static void draw_title(ui_app *app, const ui_view *view, const ui_pane *pane, bool focused)
{
    ds_cell_area area = pane->area;
    if (focused)
        ui_fill(app, area.x, area.y, area.width, ui_symbol(app, U'━', '='), UI_ACCENT);
    else
        ui_fill(app, area.x, area.y, area.width, ui_symbol(app, U'─', '-'), UI_FAINT);

    int x = area.x + 1;
    int end = draw_place(app, pane);

    const char *filter = pane->place.filter;
    const char *title = ds_format(&app->scratch, " %s%s%s ", pane->title, *filter ? " where " : "", filter);
    x += ui_put(app, x, area.y, end - x, title, focused ? UI_ACCENT : UI_TITLE);
    draw_turns(app, view, pane, x, end);
}

static void draw_notice(ui_app *app, ds_cell_area area, const char *text, ui_role role)
{
    int margin = area.height > 2;
    ui_draw_wrapped(app, (ds_cell_area){area.x + 1, area.y + margin, area.width - 2, area.height - margin},
                    text, 0, (int)role);
}

static void draw_left_rule(ui_app *app, ds_cell_area area)
{
    ui_fill(app, area.x - 1, area.y, 1, ' ', UI_FAINT);
    for (int y = area.y + 1; y < area.y + area.height; y++)
        ui_fill(app, area.x - 1, y, 1, ui_symbol(app, U'│', '|'), UI_FAINT);
}

static const char *why_empty(const ui_pane *pane)
{
    if (*pane->place.filter)
        return "Nothing passes the filter.";
    return pane->content.empty ? pane->content.empty : "Nothing to show.";
}

static void draw_pane(ui_app *app, ui_view *view, ui_pane *pane)
{
    const ui_content *content = &pane->content;
    bool focused = pane == &view->panes[view->focus];
    if (pane->area.x > 0)
        draw_left_rule(app, pane->area);

    pane->body = pane->area;
    if (*pane->title && pane->area.height > 2) {
        draw_title(app, view, pane, focused);
        ui_take_top(&pane->body, 1);
    }

    ds_error err;
    if (content->table && !ui_pane_count(pane))
        draw_notice(app, pane->body, why_empty(pane), UI_PLAIN);
    else if (!content->type->draw(app, pane, pane->body, focused, &err))
        draw_notice(app, pane->body, err.message, UI_ERROR);
}

void ui_draw_view(ui_app *app, ui_view *view, ds_cell_area area)
{
    if (*view->failure.message) {
        draw_notice(app, area, view->failure.message, UI_PLAIN);
        return;
    }

    ui_lay_out(app, view, area);
    if (view->type->reveal)
        view->type->reveal(app, view);

    for (size_t i = 0; i < UI_MAX_PANES; i++)
        if (ui_pane_is_shown(view, i))
            draw_pane(app, view, &view->panes[i]);
}
