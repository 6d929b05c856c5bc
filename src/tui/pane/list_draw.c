#include <math.h>
#include <string.h>

#include "tui/app.h"

enum { GAP = 2, BAR_WIDTH = 7, SPREAD_WIDTH = 12, SAMPLED_ROWS = 64, NARROWEST_TEXT = 20 };

typedef struct {
    ui_app *app;
    ui_pane *pane;
    const ds_table *table;
    ds_cell_area area;
    bool focused;
    ds_buffer text;
} painter;

static bool has_bar(const ds_column *column)
{
    return column->type == DS_COLUMN_NUMBER &&
           ds_choice_position("universality|loading|cos2|progress|z", column->name) != DS_NONE;
}

/* A model's universality is drawn as the histogram of its dimensions'. */
static bool has_spread(const painter *p, const ds_column *column)
{
    return strcmp(column->name, "universality") == 0 && ds_table_find(p->table, "dim") == DS_NONE &&
           ds_table_find(p->table, "model") != DS_NONE && ds_table_find(p->table, "concept") == DS_NONE;
}

static int decoration_width(const painter *p, const ds_column *column)
{
    return has_spread(p, column) ? SPREAD_WIDTH + 1 : has_bar(column) ? BAR_WIDTH + 1 : 0;
}

static const char *cell_text(painter *p, size_t row, size_t column)
{
    ds_buffer_clear(&p->text);
    ds_table_show(&p->text, p->table, row, column);
    return ds_buffer_string(&p->text);
}

/* Formatting every cell would take longer than a frame may, so only the extremes and a sample are. */
static int measure(painter *p, size_t index)
{
    ui_content *content = &p->pane->content;
    const ds_table *table = p->table;
    const ds_column *column = &table->columns[index];
    size_t ends[2] = {0, 0}, count = table->row_count;
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < count; row++) {
        ds_cell cell = table->cells[index][row];
        double size = column->type == DS_COLUMN_TEXT ? (double)strlen(cell.text) : cell.number;
        if (size < least)
            least = size, ends[0] = row;
        if (size > most)
            most = size, ends[1] = row;
    }
    content->largest[index] = ds_choice_position("progress|cos2", column->name) != DS_NONE ? 1 : most;
    int width = 0;
    for (size_t i = 0; count && i < SAMPLED_ROWS + 2; i++) {
        const char *text = cell_text(p, i < 2 ? ends[i] : (i - 2) * count / SAMPLED_ROWS, index);
        int own = ds_cells_text_width(p->app->screen, text);
        width = DS_MAX(width, own);
    }
    return DS_MAX(width + decoration_width(p, column), ui_width(p->app, column->name) + 1);
}

static int width_of(painter *p, size_t position)
{
    ui_content *content = &p->pane->content;
    size_t column = content->shown.columns[position];
    if (!content->widths[column])
        content->widths[column] = measure(p, column);
    bool is_last = position + 1 == content->shown.count;
    bool is_wide = content->wide && strcmp(content->wide, p->table->columns[column].name) == 0;
    int most = DS_MAX(NARROWEST_TEXT, is_wide ? p->area.width * 4 / 5 : p->area.width / 3);
    return is_last ? content->widths[column] : DS_MIN(content->widths[column], most);
}

/* Text, and the column under the cursor, may be cut at the edge. */
static bool fits(painter *p, size_t position, int room)
{
    const ds_column_choice *shown = &p->pane->content.shown;
    return position < shown->count && (width_of(p, position) <= room || position == p->pane->place.column ||
                                       (p->table->columns[shown->columns[position]].type == DS_COLUMN_TEXT &&
                                        room >= NARROWEST_TEXT / 2));
}

/* The first column stays in place, and so does the second if it is `dim`. */
static size_t frozen_count(const painter *p)
{
    const ds_column_choice *shown = &p->pane->content.shown;
    return shown->count > 1 && strcmp(p->table->columns[shown->columns[1]].name, "dim") == 0 ? 2 : 1;
}

static void scroll_sideways(painter *p)
{
    ui_place *place = &p->pane->place;
    size_t frozen = frozen_count(p);
    place->left = DS_MAX(place->width == p->area.width ? DS_MIN(place->left, place->column) : 0, frozen);
    place->width = p->area.width;
    for (; place->left < place->column; place->left++) {
        int needed = 1 - GAP;
        for (size_t i = 0; i <= place->column; i++)
            needed += i < frozen || i >= place->left ? width_of(p, i) + GAP : 0;
        if (needed <= p->area.width)
            break;
    }
}

static void draw_spread(painter *p, size_t row, int x, int y, int room, ui_role role)
{
    const ds_study *study = p->app->study;
    const ds_model *model = ui_address(study, ui_subject_of_row(study, &p->pane->content, row)).model;
    if (!model || !model->scores)
        return;
    ds_buffer_clear(&p->text);
    ds_sparkline(&p->text, model->scores->universality, model->scores->width, 0, p->app->most_universal,
                 SPREAD_WIDTH, p->app->screen->style.charset);
    ui_put(p->app, x, y, room, ds_buffer_string(&p->text), role);
}

static void draw_bar(ui_app *app, int x, int y, int room, double fraction, ui_role role)
{
    int eighths = fraction > 0 ? (int)lround(fmin(fraction, 1) * BAR_WIDTH * 8) : 0;
    ds_glyph pen = ui_pen(app, role);
    for (int i = 0; i < room && eighths > 0; i++, eighths -= 8) {
        pen.code = ui_symbol(app, U'█' + 8 - (uint32_t)DS_MIN(eighths, 8), eighths >= 4 ? '#' : ' ');
        ds_cells_put(app->screen, x + i, y, pen);
    }
}

static void draw_cell(painter *p, size_t row, size_t index, ds_cell_area cell, int room, ui_role role)
{
    const ds_column *column = &p->table->columns[index];
    const char *text = cell_text(p, row, index);
    if (column->type == DS_COLUMN_TEXT) {
        bool alarming = role == UI_PLAIN && strcmp(column->name, "state") == 0 &&
                        ds_choice_position("stale|failed|interrupted|offered", text) != DS_NONE;
        if (role == UI_PLAIN && p->pane->content.has_groups && ds_table_is_missing(p->table, row, 1))
            role = UI_ACCENT;
        ui_put(p->app, cell.x, cell.y, DS_MIN(cell.width, room), text, alarming ? UI_WARNING : role);
        return;
    }
    int end = cell.width - decoration_width(p, column), width = ui_width(p->app, *text ? text : "-");
    int start = DS_MAX(end - width, 0);
    ui_put(p->app, cell.x + start, cell.y, room - start, *text ? text : "-", role);
    /* In reverse video a bar would show its complement. */
    int x = cell.x + end + 1, left = room - end - 1;
    if (role == UI_CURSOR)
        ui_fill(p->app, x, cell.y, DS_MIN(left, cell.width - end - 1), ' ', UI_PLAIN);
    if (has_spread(p, column))
        draw_spread(p, row, x, cell.y, left, UI_BAR);
    else if (has_bar(column))
        draw_bar(p->app, x, cell.y, left,
                 ds_table_number(p->table, row, index) / p->pane->content.largest[index], UI_BAR);
}

static void draw_heading(painter *p, size_t position, int x, int width, int room)
{
    const ui_pane *pane = p->pane;
    const ds_column *column = &p->table->columns[pane->content.shown.columns[position]];
    const char *sort = *pane->place.sort ? pane->place.sort : pane->content.sort ? pane->content.sort : "";
    bool falling = *sort == '-';
    size_t length = strcspn(sort + falling, ",");
    bool sorted = length == strlen(column->name) && strncmp(sort + falling, column->name, length) == 0;
    int needed = ui_width(p->app, column->name) + sorted;
    int start = column->type == DS_COLUMN_TEXT || decoration_width(p, column) ? 0 : DS_MAX(width - needed, 0);
    ui_role role = p->focused && position == pane->place.column ? UI_CURSOR : UI_TITLE;
    room = DS_MIN(room, width);
    start += ui_put(p->app, x + start, p->area.y, room - start - sorted, column->name, role);
    if (sorted && start < room)
        ui_fill(p->app, x + start, p->area.y, 1,
                falling ? ui_symbol(p->app, U'▼', 'v') : ui_symbol(p->app, U'▲', '^'), role);
}

static ui_role role_of(const painter *p, size_t cursor)
{
    const ui_pane *pane = p->pane;
    if (cursor == pane->place.cursor && p->focused)
        return UI_CURSOR;
    return ui_keys_have(&pane->marks, pane->content.keys[pane->content.rows.rows[cursor]]) ? UI_MARKED
                                                                                           : UI_PLAIN;
}

static void draw_margin(painter *p, size_t cursor, int y)
{
    const ui_pane *pane = p->pane;
    ui_role role = role_of(p, cursor);
    ui_fill(p->app, p->area.x, y, p->area.width, ' ', role == UI_CURSOR ? role : UI_PLAIN);
    if (ui_keys_have(&pane->marks, pane->content.keys[pane->content.rows.rows[cursor]]))
        ui_fill(p->app, p->area.x, y, 1, '*', role);
    else if (cursor == pane->place.cursor)
        ui_fill(p->app, p->area.x, y, 1, ui_symbol(p->app, U'▸', '>'), role);
}

bool ui_list_draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    ui_content *content = &pane->content;
    ui_place *place = &pane->place;
    painter p = {app, pane, content->table, area, focused, {0}};
    size_t page = content->page = (size_t)DS_MAX(area.height - 1, 1), count = content->rows.count;
    place->top = DS_MIN(DS_MIN(place->top, place->cursor), count - DS_MIN(page, count));
    place->top = DS_MAX(place->top, place->cursor - DS_MIN(page - 1, place->cursor));
    size_t lines = DS_MIN((size_t)area.height - 1, count - place->top);
    for (size_t line = 0; line < lines; line++)
        draw_margin(&p, place->top + line, area.y + 1 + (int)line);
    scroll_sideways(&p);
    int x = area.x + 1, end = area.x + area.width;
    size_t position = 0, frozen = frozen_count(&p);
    for (; position < content->shown.count; position = position + 1 == frozen ? place->left : position + 1) {
        size_t column = content->shown.columns[position];
        int width = width_of(&p, position);
        size_t next = position + 1 == frozen ? place->left : position + 1;
        /* Text that was cut short gets the room that the next column cannot use. */
        if (width < content->widths[column] && !fits(&p, next, end - x - width - GAP))
            width = DS_MAX(width, DS_MIN(content->widths[column], end - x));
        if (position > 0 && !fits(&p, position, end - x))
            break;
        draw_heading(&p, position, x, width, end - x);
        for (size_t line = 0; line < lines; line++)
            draw_cell(&p, content->rows.rows[place->top + line], column,
                      (ds_cell_area){x, area.y + 1 + (int)line, width, 1}, end - x,
                      role_of(&p, place->top + line));
        x += width + GAP;
    }
    if (place->left > frozen)
        ui_fill(app, area.x, area.y, 1, '<', UI_ACCENT);
    if (position < content->shown.count)
        ui_fill(app, end - 1, area.y, 1, '>', UI_ACCENT);
    bool ok = ds_buffer_check(&p.text, err);
    ds_buffer_free(&p.text);
    return ok;
}
