/* Drawing a list: the widths of its columns, scrolling both ways, headings and cells. */
#include <math.h>
#include <string.h>

#include "tui/pane/decoration.h"

enum { GAP = 2, SAMPLED_ROWS = 64, NARROWEST_TEXT = 20 };

typedef struct {
    ui_app *app;
    ui_pane *pane;
    const ds_table *table;
    ds_cell_area area;
    bool focused;
    ds_buffer text;
} painter;

static const char *cell_text(painter *p, size_t row, size_t column)
{
    ds_buffer_clear(&p->text);
    ds_table_show(&p->text, p->table, row, column);
    return ds_buffer_string(&p->text);
}

static int cell_width(painter *p, size_t row, size_t column)
{
    return ds_cells_text_width(p->app->screen, cell_text(p, row, column));
}

/* Formatting every cell would take longer than a frame may, so only the extremes and a sample are. */
static int measure(painter *p, size_t index)
{
    const ds_table *table = p->table;
    const ds_column *column = &table->columns[index];
    size_t lowest = 0, highest = 0, count = table->row_count;
    double least = INFINITY, most = -INFINITY;

    for (size_t row = 0; row < count; row++) {
        ds_cell cell = table->cells[index][row];
        double size = column->type == DS_COLUMN_TEXT ? (double)strlen(cell.text) : cell.number;
        if (size < least) {
            least = size;
            lowest = row;
        }
        if (size > most) {
            most = size;
            highest = row;
        }
    }
    p->pane->content.largest[index] = most;

    if (!count)
        return 1;

    int low = cell_width(p, lowest, index), high = cell_width(p, highest, index);
    int width = DS_MAX(DS_MAX(low, high), 1);
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        int own = cell_width(p, i * count / SAMPLED_ROWS, index);
        width = DS_MAX(width, own);
    }
    return width;
}

/* With nothing cut. What follows a number depends on the pane's width, so it is not remembered. */
static int full_width(painter *p, size_t position)
{
    ui_content *content = &p->pane->content;
    size_t column = content->shown.columns[position];
    if (!content->widths[column])
        content->widths[column] = measure(p, column);

    int heading = ui_width(p->app, p->table->columns[column].name) + 1;
    int cells = content->widths[column] + ui_decoration_of(p->pane, column).width;
    return DS_MAX(cells, heading);
}

static int width_of(painter *p, size_t position)
{
    const ui_content *content = &p->pane->content;
    const ds_column *column = &p->table->columns[content->shown.columns[position]];
    int width = full_width(p, position);
    if (position + 1 == content->shown.count ||
        ui_decoration_of(p->pane, content->shown.columns[position]).width)
        return width;

    bool is_wide = content->wide && strcmp(content->wide, column->name) == 0;
    int most = is_wide ? p->area.width * 4 / 5 : p->area.width / 3;
    return DS_MIN(width, DS_MAX(most, NARROWEST_TEXT));
}

/* Text, and the column under the cursor, may be cut at the edge. */
static bool fits(painter *p, size_t position, int room)
{
    const ds_column_choice *shown = &p->pane->content.shown;
    if (position >= shown->count)
        return false;
    if (width_of(p, position) <= room || position == p->pane->place.column)
        return true;
    return p->table->columns[shown->columns[position]].type == DS_COLUMN_TEXT && room >= NARROWEST_TEXT / 2;
}

/* The first column stays in place, and so does the second if it is `dim`. */
static size_t frozen_count(const painter *p)
{
    const ds_column_choice *shown = &p->pane->content.shown;
    return shown->count > 1 && strcmp(p->table->columns[shown->columns[1]].name, "dim") == 0 ? 2 : 1;
}

/* Of the frozen columns, and of those from place.left up to the cursor. */
static int width_to_cursor(painter *p)
{
    const ui_place *place = &p->pane->place;
    int width = 1; /* the margin */
    for (size_t i = 0; i <= place->column; i++) {
        if (i < frozen_count(p) || i >= place->left)
            width += width_of(p, i) + GAP;
    }
    return width - GAP;
}

static void scroll_sideways(painter *p)
{
    /* After a change of width, it starts again from the left. */
    ui_place *place = &p->pane->place;
    if (place->width != p->area.width)
        place->left = 0;
    place->width = p->area.width;

    place->left = DS_MAX(DS_MIN(place->left, place->column), frozen_count(p));
    while (place->left < place->column && width_to_cursor(p) > p->area.width)
        place->left++;
}

static void draw_text_cell(painter *p, size_t row, size_t index, ds_cell_area cell, ui_role role)
{
    const char *text = cell_text(p, row, index);
    bool is_state = strcmp(p->table->columns[index].name, "state") == 0;

    if (role == UI_PLAIN && is_state &&
        ds_choice_position("stale|failed|interrupted|offered", text) != DS_NONE)
        role = UI_WARNING;
    else if (role == UI_PLAIN && p->pane->content.has_groups && ds_table_is_missing(p->table, row, 1))
        role = UI_ACCENT;
    ui_put(p->app, cell.x, cell.y, cell.width, text, role);
}

static void draw_cell(painter *p, size_t row, const ui_decoration *decoration, ds_cell_area cell, int room,
                      ui_role role)
{
    size_t index = decoration->column;
    if (p->table->columns[index].type == DS_COLUMN_TEXT) {
        cell.width = DS_MIN(cell.width, room);
        draw_text_cell(p, row, index, cell, role);
        return;
    }

    const char *text = cell_text(p, row, index);
    if (!*text)
        text = "-";

    int end = cell.width - decoration->width;
    int start = DS_MAX(end - ui_width(p->app, text), 0);
    ui_put(p->app, cell.x + start, cell.y, room - start, text, role);

    /* A mark may stand in the gap after the cell. */
    ds_cell_area rest = {cell.x + end, cell.y, room - end, 1};
    ui_draw_decoration(p->app, p->pane, row, decoration, rest, role);
}

/* The arrow of the column that the list is first sorted by, and 0 for any other. */
static uint32_t sort_arrow(const painter *p, const char *name)
{
    const char *sort = *p->pane->place.sort ? p->pane->place.sort : p->pane->content.sort;
    if (!sort)
        return 0;

    bool falling = *sort == '-';
    if (falling)
        sort++;
    size_t length = strcspn(sort, ",");
    if (length != strlen(name) || strncmp(sort, name, length) != 0)
        return 0;
    return falling ? ui_symbol(p->app, U'▼', 'v') : ui_symbol(p->app, U'▲', '^');
}

static void draw_heading(painter *p, size_t position, int x, int width, int room)
{
    const ui_pane *pane = p->pane;
    size_t index = pane->content.shown.columns[position];
    const ds_column *column = &p->table->columns[index];
    uint32_t arrow = sort_arrow(p, column->name);
    int arrow_width = arrow ? 1 : 0;

    /* Over bare numbers it stands to the right, as they do. */
    int start = 0;
    if (column->type != DS_COLUMN_TEXT && !ui_decoration_of(pane, index).width)
        start = DS_MAX(width - ui_width(p->app, column->name) - arrow_width, 0);

    ui_role role = p->focused && position == pane->place.column ? UI_CURSOR : UI_TITLE;
    room = DS_MIN(room, width);
    start += ui_put(p->app, x + start, p->area.y, room - start - arrow_width, column->name, role);
    if (arrow && start < room)
        ui_fill(p->app, x + start, p->area.y, 1, arrow, role);
}

static bool is_marked(const ui_pane *pane, size_t cursor)
{
    return ui_keys_have(&pane->marks, ui_row_key(&pane->content, pane->content.rows.rows[cursor]));
}

static ui_role role_of(const painter *p, size_t cursor)
{
    if (cursor == p->pane->place.cursor && p->focused)
        return UI_CURSOR;
    return is_marked(p->pane, cursor) ? UI_MARKED : UI_PLAIN;
}

static void draw_margin(painter *p, size_t cursor, int y)
{
    const ui_pane *pane = p->pane;
    ui_role role = role_of(p, cursor);
    ui_fill(p->app, p->area.x, y, p->area.width, ' ', role == UI_CURSOR ? role : UI_PLAIN);

    if (is_marked(pane, cursor))
        ui_fill(p->app, p->area.x, y, 1, '*', role);
    else if (cursor == pane->place.cursor)
        ui_fill(p->app, p->area.x, y, 1, ui_symbol(p->app, U'▸', '>'), role);
}

/* Keeps the cursor on the page, and returns how many rows are shown. */
static size_t scroll_down(painter *p)
{
    ui_content *content = &p->pane->content;
    ui_place *place = &p->pane->place;
    size_t page = (size_t)DS_MAX(p->area.height - 1, 1), count = content->rows.count;

    content->page = page;
    place->top = DS_MIN(DS_MIN(place->top, place->cursor), count - DS_MIN(page, count));
    place->top = DS_MAX(place->top, place->cursor - DS_MIN(page - 1, place->cursor));
    return DS_MIN((size_t)p->area.height - 1, count - place->top);
}

static void draw_column(painter *p, size_t position, size_t lines, int x, int width)
{
    const ui_content *content = &p->pane->content;
    int room = p->area.x + p->area.width - x;
    draw_heading(p, position, x, width, room);

    ui_decoration decoration = ui_decoration_of(p->pane, content->shown.columns[position]);
    for (size_t line = 0; line < lines; line++) {
        size_t cursor = p->pane->place.top + line;
        ds_cell_area cell = {x, p->area.y + 1 + (int)line, width, 1};
        draw_cell(p, content->rows.rows[cursor], &decoration, cell, room, role_of(p, cursor));
    }
}

/* Returns whether the last one had room. */
static bool draw_columns(painter *p, size_t lines)
{
    const ui_content *content = &p->pane->content;
    int x = p->area.x + 1, end = p->area.x + p->area.width;

    for (size_t position = 0; position < content->shown.count;) {
        size_t next = position + 1 == frozen_count(p) ? p->pane->place.left : position + 1;
        int width = width_of(p, position);
        int wanted = full_width(p, position);

        /* Text that was cut short gets the room that the next column cannot use. */
        if (width < wanted && !fits(p, next, end - x - width - GAP))
            width = DS_MAX(width, DS_MIN(wanted, end - x));
        if (position > 0 && !fits(p, position, end - x))
            return false;

        draw_column(p, position, lines, x, width);
        x += width + GAP;
        position = next;
    }
    return true;
}

bool ui_list_draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    painter p = {app, pane, pane->content.table, area, focused, {0}};
    size_t lines = scroll_down(&p);
    for (size_t line = 0; line < lines; line++)
        draw_margin(&p, pane->place.top + line, area.y + 1 + (int)line);

    scroll_sideways(&p);
    if (!draw_columns(&p, lines))
        ui_fill(app, area.x + area.width - 1, area.y, 1, '>', UI_ACCENT);
    if (pane->place.left > frozen_count(&p))
        ui_fill(app, area.x, area.y, 1, '<', UI_ACCENT);

    bool ok = ds_buffer_check(&p.text, err);
    ds_buffer_free(&p.text);
    return ok;
}
