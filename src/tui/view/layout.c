/* Dividing the screen among panes. */
#include "tui/app.h"

/* A cramped window shows one pane only, and a roomy one puts panes side by side. */
enum { CRAMPED_LINES = 10, CRAMPED_COLUMNS = 40, ROOMY_LINES = 30, ROOMY_COLUMNS = 130 };
enum { PREVIEW_COLUMNS = 38, WIDEST_LIST = 120 };

ds_cell_area ui_take_top(ds_cell_area *area, int lines)
{
    ds_cell_area top = {area->x, area->y, area->width, DS_MAX(DS_MIN(lines, area->height), 0)};
    area->y += top.height;
    area->height -= top.height;
    return top;
}

ds_cell_area ui_take_left(ds_cell_area *area, int columns)
{
    ds_cell_area left = {area->x, area->y, DS_MIN(columns, area->width), area->height};
    area->x += left.width + 1;
    area->width = DS_MAX(area->width - left.width - 1, 0);
    return left;
}

static int count_used(const ui_pane *panes, size_t count)
{
    int used = 0;
    for (size_t i = 0; i < count; i++)
        used += panes[i].content.type != NULL;
    return used;
}

void ui_share(ui_pane *panes, size_t count, ds_cell_area area, int least)
{
    int places = DS_MIN(count_used(panes, count), (area.width + 1) / (least + 1));
    for (ui_pane *pane = panes; pane < panes + count; pane++) {
        if (!pane->content.type)
            continue;
        pane->area = places > 1 ? ui_take_left(&area, (area.width + 1) / places - 1) : area;
        places--;
    }
}

void ui_take_turns(ui_pane *panes, size_t count, ds_cell_area area)
{
    ui_share(panes, count, area, area.width);
}

void ui_take_list(ui_pane *pane, ds_cell_area *area)
{
    enum { TITLE_AND_HEADINGS = 2, LEAST_ROWS = 3, LOW_AREA = 24, SPARED_LINES = 3 };
    size_t rows = pane->content.table ? pane->content.table->row_count : 0;
    size_t needed = DS_MAX(rows, LEAST_ROWS) + TITLE_AND_HEADINGS;

    /* Pictures and text below it can do with fewer lines; a chart cannot. */
    int most = area->height / 2;
    if (area->height < LOW_AREA && pane[1].content.type != &ui_chart_pane)
        most += SPARED_LINES;

    pane->area = ui_take_top(area, (int)DS_MIN(needed, (size_t)most));
}

bool ui_is_roomy(ds_cell_area area)
{
    return area.width >= ROOMY_COLUMNS && area.height >= ROOMY_LINES;
}

/* A list and its previews. Pictures get the right side of a large window, and charts the bottom. */
static void lay_out_usually(ui_view *view, ds_cell_area area)
{
    ui_pane *previews = view->panes + 1;
    int count = count_used(previews, UI_HEADING - 1);

    if (!count) {
        view->panes[0].area = area;
    } else if (count == 1 && previews->content.type == &ui_gallery_pane && ui_is_roomy(area)) {
        view->panes[0].area = ui_take_left(&area, DS_MIN(area.width / 2, WIDEST_LIST));
        previews->area = area;
    } else {
        ui_take_list(view->panes, &area);
        ui_share(previews, UI_HEADING - 1, area, PREVIEW_COLUMNS);
    }
}

void ui_lay_out(ui_app *app, ui_view *view, ds_cell_area area)
{
    for (size_t i = 0; i < UI_MAX_PANES; i++)
        view->panes[i].area = (ds_cell_area){0};

    if (view->enlarged || area.height < CRAMPED_LINES || area.width < CRAMPED_COLUMNS) {
        view->panes[view->focus].area = area;
        return;
    }

    ui_pane *heading = &view->panes[UI_HEADING];
    if (heading->content.type) {
        ds_cell_area for_counting = {.width = area.width - 2};
        int lines = (int)ui_draw_wrapped(app, for_counting, heading->content.text, 0, UI_PLAIN);
        heading->area = ui_take_top(&area, DS_MIN(lines, area.height / 4));
    }

    if (view->type->layout)
        view->type->layout(view, area);
    else
        lay_out_usually(view, area);
}
