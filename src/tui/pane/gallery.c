/* The pictures of a table's `row` column, a page at a time. */
#include <math.h>

#include "base/small.h"
#include "tui/app.h"

/* Lines to a picture. Blocks need more of them than pixels do. */
enum { LEAST_BLOCK_LINES = 5, LEAST_PIXEL_LINES = 4, SMALLEST_LINES = 2, CAPTION_WIDTH = 15 };

static size_t image_at(const ui_app *app, const ui_pane *pane, size_t cursor)
{
    const ds_table *table = pane->content.table;
    double image = ds_table_number(table, pane->content.rows.rows[cursor], ds_table_find(table, "row"));
    return image >= 0 && image < (double)app->study->images->count ? (size_t)image : DS_NONE;
}

static int tile_width(int height)
{
    return height ? 2 * height : CAPTION_WIDTH;
}

static size_t capacity(ds_cell_area area, int height)
{
    return (size_t)((area.width + 1) / (tile_width(height) + 1)) *
           (size_t)(area.height / DS_MAX(height + 1, 1));
}

/* The largest size at which all fit, unless that is too small to make out. 0 leaves only the captions. */
static int choose_height(const ui_app *app, const ui_pane *pane, ds_cell_area area)
{
    const double zoom_factor = 1.3;
    int most = DS_MIN(area.height - 1, area.width / 2);
    if (!ui_has_pictures(app) || most < SMALLEST_LINES)
        return 0;

    /* The least size grows by a line if that leaves room for as many rows. */
    int legible = app->terminal.images == UI_IMAGES_BLOCKS ? LEAST_BLOCK_LINES : LEAST_PIXEL_LINES;
    int rows = DS_MAX(area.height / (legible + 1), 1);
    int least = DS_MIN(area.height / rows - 1, legible + 1);

    int height = most;
    while (height > least && capacity(area, height) < pane->content.rows.count)
        height--;

    for (int step = 0; step < pane->place.zoom; step++)
        height = (int)ceil(height * zoom_factor);
    for (int step = 0; step > pane->place.zoom; step--)
        height = (int)(height / zoom_factor);
    return DS_MIN(DS_MAX(height, SMALLEST_LINES), most);
}

/* The loading comes first, so that it is never cut off. */
static const char *caption(ui_app *app, const ui_pane *pane, size_t cursor, size_t image)
{
    const ds_images_record *images = app->study->images;
    const char *category = ds_labelling_class(&images->categories, image);
    const char *name = category ? category : images->filenames[image];

    double loading = ds_get_number(pane->content.table, pane->content.rows.rows[cursor], "loading");
    if (isnan(loading))
        return name;

    const char *text = ds_format(&app->scratch, "%s %s", ds_loading_text(loading).text, name);
    return ds_text_starts(text, "0.") ? text + 1 : text;
}

static void draw_caption(ui_app *app, ds_cell_area tile, const char *text, ui_role role)
{
    int y = tile.y + tile.height;
    int margin = tile.height ? DS_MAX(tile.width - ui_width(app, text), 0) / 2 : 0;

    ui_fill(app, tile.x, y, tile.width, ' ', role);
    ui_put(app, tile.x + margin, y, tile.width - margin, text, role);
}

static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    ui_content *content = &pane->content;
    content->shows_words = app->study->images->are_texts;
    if (content->shows_words)
        return ui_words_pane.draw(app, pane, area, focused, err);

    int height = choose_height(app, pane, area);
    int width = DS_MIN(tile_width(height), area.width);

    content->tile_height = height;
    content->across = DS_MAX((area.width + 1) / (width + 1), 1);
    content->page = DS_MIN(DS_MAX(capacity(area, height), 1), UI_MAX_TILES / 2);
    size_t first = pane->place.cursor / content->page * content->page;
    pane->place.top = first;

    for (size_t i = first; i < DS_MIN(first + content->page, content->rows.count); i++) {
        size_t image = image_at(app, pane, i);
        if (image == DS_NONE)
            continue;

        int x = area.x + (int)(i - first) % content->across * (width + 1);
        int y = area.y + (int)(i - first) / content->across * (height + 1);
        ds_cell_area tile = {x, y, width, height};
        ui_pictures_want(&app->pictures, (ui_tile){image, tile, content->top_model, content->top_dim});

        bool is_current = focused && i == pane->place.cursor;
        if (!content->bare)
            draw_caption(app, tile, caption(app, pane, i, image), is_current ? UI_CURSOR : UI_PLAIN);
    }
    return true;
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    if (app->study->images->are_texts)
        return ui_words_pane.act(app, pane, action, argument, err);

    ui_place *place = &pane->place;
    if (action == UI_ZOOM_IN || action == UI_ZOOM_OUT) {
        int step = action == UI_ZOOM_IN ? 1 : -1;
        place->zoom += step;
        if (choose_height(app, pane, pane->body) == pane->content.tile_height)
            place->zoom -= step;
    } else if (action == UI_ZOOM_RESET) {
        place->zoom = 0;
    } else if (action == UI_LEFT || action == UI_RIGHT) {
        ui_pane_move(pane, action == UI_LEFT ? UI_UP : UI_DOWN, 1);
    } else if (!ui_pane_move(pane, action, (size_t)DS_MAX(pane->content.across, 1))) {
        return UI_PASSED;
    }
    return UI_DONE;
}

static void describe(const ui_app *app, const ui_pane *pane, ds_buffer *out)
{
    size_t row = ui_pane_row(pane);
    if (row == DS_NONE || pane->content.bare)
        return;
    size_t image = image_at(app, pane, pane->place.cursor);
    if (image == DS_NONE)
        return;

    double loading = ds_get_number(pane->content.table, row, "loading");
    const char *category = ds_labelling_class(&app->study->images->categories, image);

    ds_buffer_text(out, app->study->images->filenames[image]);
    if (category)
        ds_buffer_format(out, " · %s", category);
    if (!isnan(loading))
        ds_buffer_format(out, " · loading %.3f", loading);
}

static void click(ui_pane *pane, int x, int y)
{
    if (pane->content.shows_words) {
        ui_words_pane.click(pane, x, y);
        return;
    }

    int height = pane->content.tile_height;
    int column = (x - pane->body.x) / (tile_width(height) + 1);
    int index = (y - pane->body.y) / (height + 1) * pane->content.across + column;
    if (y >= pane->body.y && column < pane->content.across && (size_t)index < pane->content.page)
        ui_pane_move_to(pane, pane->place.top + (size_t)index);
}

const ui_pane_type ui_gallery_pane = {draw, act, describe, click};
