/* Text, rules and a view's panes. */
#include <string.h>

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
    return room > 0 ? ds_cells_text(app->screen, x, y, room, printable(app, text), ui_pen(app, role)) : 0;
}

int ui_width(ui_app *app, const char *text)
{
    return ds_cells_text_width(app->screen, printable(app, text));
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

bool ui_pane_is_shown(const ui_view *view, size_t index)
{
    const ui_pane *pane = &view->panes[index];
    if (!pane->content.type || pane->area.width < 1 || pane->area.height < 1)
        return false;
    for (size_t i = 0; i < UI_MAX_PANES && index != view->focus; i++) {
        const ui_pane *other = &view->panes[i];
        if (i != index && shares_area(pane, other) &&
            (i == view->focus || other->visited + (i < index) > pane->visited))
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

/* The pane's title and filter, the names of those that take turns with it, and where its cursor is. */
static void draw_title(ui_app *app, const ui_view *view, const ui_pane *pane, bool focused)
{
    enum { ROOM_FOR_COUNT = 4 };
    int x = pane->area.x, y = pane->area.y, end = x + pane->area.width;
    ui_fill(app, x++, y, pane->area.width, ui_symbol(app, focused ? U'━' : U'─', focused ? '=' : '-'),
            focused ? UI_ACCENT : UI_FAINT);
    ds_buffer text = {0};
    describe_place(pane, &text);
    int width = ui_width(app, ds_buffer_string(&text));
    if (2 * width < pane->area.width)
        ui_put(app, end -= width + 1, y, width, ds_buffer_string(&text), UI_PLAIN);
    ds_buffer_clear(&text);
    ds_buffer_format(&text, " %s%s%s ", pane->title, *pane->place.filter ? " where " : "",
                     pane->place.filter);
    x += ui_put(app, x, y, end - x, ds_buffer_string(&text), focused ? UI_ACCENT : UI_TITLE);
    size_t unnamed = 0;
    for (size_t i = 1; i < UI_MAX_PANES; i++) {
        const ui_pane *other = &view->panes[((size_t)(pane - view->panes) + i) % UI_MAX_PANES];
        if (!shares_area(pane, other) || !other->content.name)
            continue;
        ds_buffer_clear(&text);
        ds_buffer_format(&text, "[%s]", other->content.name);
        if (unnamed || ui_width(app, ds_buffer_string(&text)) + ROOM_FOR_COUNT >= end - x)
            unnamed++;
        else
            x += ui_put(app, x, y, end - x, ds_buffer_string(&text), UI_PLAIN) + 1;
    }
    ds_buffer_clear(&text);
    ds_buffer_format(&text, "[+%zu]", unnamed);
    if (unnamed && end - x > ROOM_FOR_COUNT)
        ui_put(app, x, y, end - x, ds_buffer_string(&text), UI_PLAIN);
    ds_buffer_free(&text);
}

static void draw_notice(ui_app *app, ds_cell_area area, const char *text, ui_role role)
{
    int margin = area.height > 2;
    ui_draw_wrapped(app, (ds_cell_area){area.x + 1, area.y + margin, area.width - 2, area.height - margin},
                    text, 0, (int)role);
}

static void draw_pane(ui_app *app, ui_view *view, ui_pane *pane)
{
    const ui_content *content = &pane->content;
    bool focused = pane == &view->panes[view->focus];
    pane->body = pane->area;
    for (int y = 0; pane->area.x > 0 && y < pane->area.height; y++)
        ui_fill(app, pane->area.x - 1, pane->area.y + y, 1, y ? ui_symbol(app, U'│', '|') : ' ', UI_FAINT);
    if (*pane->title && pane->area.height > 2) {
        draw_title(app, view, pane, focused);
        ui_take_top(&pane->body, 1);
    }
    ds_error err;
    if (content->table && !ui_pane_count(pane))
        draw_notice(app, pane->body,
                    *pane->place.filter ? "Nothing passes the filter."
                    : content->empty    ? content->empty
                                        : "Nothing to show.",
                    UI_PLAIN);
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
    for (size_t i = 0; i < UI_MAX_PANES; i++)
        if (ui_pane_is_shown(view, i))
            draw_pane(app, view, &view->panes[i]);
}
