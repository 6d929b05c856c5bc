/* A gallery of items that are texts: in columns, each after a bar as long as its loading. */
#include <math.h>

#include "base/small.h"
#include "tui/app.h"

enum { LEAST_BAR = 8, LONGEST_BAR = 24, BARS_IN_COLUMN = 3, GUTTER = 2, EIGHTHS = 8 };

/* Of the highest loading. */
static const double BOLD_SHARE = 2.0 / 3, FAINT_SHARE = 1.0 / 3;

typedef struct {
    double highest;          /* 0 if there are no loadings */
    int column, bar, number; /* widths */
} layout;

static const char *text_at(const ui_app *app, const ui_pane *pane, size_t cursor)
{
    const ds_images_record *items = app->study->images;
    double row = ds_get_number(pane->content.table, pane->content.rows.rows[cursor], "row");
    return row >= 0 && row < (double)items->count ? items->filenames[(size_t)row] : "";
}

static double loading_at(const ui_pane *pane, size_t cursor)
{
    return ds_get_number(pane->content.table, pane->content.rows.rows[cursor], "loading");
}

static int divide_up(int count, int parts)
{
    return (count + parts - 1) / parts;
}

/* As many columns as the texts need, but none so narrow that it cuts one. */
static layout lay_out(ui_app *app, ui_pane *pane, ds_cell_area area)
{
    ui_content *content = &pane->content;
    layout at = {0};
    int widest = 1;
    for (size_t i = 0; i < content->rows.count; i++) {
        widest = DS_MAX(widest, ui_width(app, text_at(app, pane, i)));

        double loading = loading_at(pane, i);
        if (isnan(loading))
            continue;
        at.highest = fmax(at.highest, loading);
        at.number = DS_MAX(at.number, ui_width(app, ds_loading_text(loading).text) + 1);
    }

    int fixed = widest + GUTTER;
    if (at.highest > 0)
        fixed += at.number + LEAST_BAR + 1;
    int needed = divide_up((int)content->rows.count, area.height);
    content->across = DS_MAX(DS_MIN((area.width + GUTTER) / fixed, needed), 1);
    content->page = (size_t)content->across * (size_t)area.height;

    at.column = (area.width + GUTTER) / content->across;
    if (at.highest > 0) {
        int longest = DS_MAX(DS_MIN(at.column / BARS_IN_COLUMN, LONGEST_BAR), LEAST_BAR);
        at.bar = DS_MIN(LEAST_BAR + DS_MAX(at.column - fixed, 0), longest);
    }
    return at;
}

static void draw_bar(ui_app *app, int x, int y, double cells)
{
    int eighths = (int)lround(cells * EIGHTHS);
    ui_fill(app, x, y, eighths / EIGHTHS, ui_symbol(app, U'█', '#'), UI_ACCENT);

    /* The narrower blocks follow the full one in Unicode, an eighth at a time. */
    int rest = eighths % EIGHTHS;
    if (rest)
        ui_fill(app, x + eighths / EIGHTHS, y, 1, ui_symbol(app, U'█' + EIGHTHS - rest, '-'), UI_ACCENT);
}

static ui_role weight_of(double share)
{
    if (share >= BOLD_SHARE)
        return UI_TITLE;
    return share < FAINT_SHARE ? UI_FAINT : UI_PLAIN;
}

static void draw_item(ui_app *app, const ui_pane *pane, const layout *at, size_t cursor, ds_cell_area cell,
                      bool is_current)
{
    int x = cell.x, end = cell.x + cell.width;
    double loading = loading_at(pane, cursor);
    ui_role role = UI_PLAIN;

    if (at->highest > 0 && loading >= 0 && at->number + at->bar < cell.width) {
        ui_put(app, x, cell.y, at->number - 1, ds_loading_text(loading).text, UI_PLAIN);
        draw_bar(app, x + at->number, cell.y, at->bar * loading / at->highest);
        x += at->number + at->bar + 1;
        role = weight_of(loading / at->highest);
    }
    ui_put(app, x, cell.y, end - x, text_at(app, pane, cursor), is_current ? UI_CURSOR : role);
}

static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    (void)err;
    if (area.height < 1)
        return true;

    layout at = lay_out(app, pane, area);
    const ui_content *content = &pane->content;
    size_t first = pane->place.cursor / content->page * content->page;
    pane->place.top = first;

    for (size_t i = first; i < DS_MIN(first + content->page, content->rows.count); i++) {
        int place = (int)(i - first);
        ds_cell_area cell = {area.x + place / area.height * at.column, area.y + place % area.height,
                             at.column - GUTTER, 1};
        draw_item(app, pane, &at, i, cell, focused && !content->bare && i == pane->place.cursor);
    }
    return true;
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app, (void)argument, (void)err;
    if (action == UI_LEFT || action == UI_RIGHT) {
        ui_pane_move(pane, action == UI_LEFT ? UI_UP : UI_DOWN, (size_t)DS_MAX(pane->body.height, 1));
        return UI_DONE;
    }
    return ui_pane_move(pane, action, 1) ? UI_DONE : UI_PASSED;
}

static void click(ui_pane *pane, int x, int y)
{
    const ds_cell_area *body = &pane->body;
    if (y < body->y || !pane->content.across)
        return;

    int column = (x - body->x) / ((body->width + GUTTER) / pane->content.across);
    if (column < pane->content.across)
        ui_pane_move_to(pane, pane->place.top + (size_t)(column * body->height + y - body->y));
}

const ui_pane_type ui_words_pane = {.draw = draw, .act = act, .click = click};
