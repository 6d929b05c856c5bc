/* A view is made of panes: lists, charts, galleries and texts. Each kind draws itself and moves its own
 * cursor, so scrolling, search, filters, sorting, marks and zooming are written once. */
#ifndef DIMSCOPE_TUI_PANE_PANE_H
#define DIMSCOPE_TUI_PANE_PANE_H

#include "render/cell_chart.h"
#include "table/write.h"
#include "tui/action.h"
#include "tui/subject.h"

typedef struct ui_app ui_app;
typedef struct ui_pane ui_pane;

/* The first two are false and true, so that a handler can return ds_fail() or another function's result. */
typedef enum { UI_FAILED, UI_DONE, UI_PASSED } ui_reply;

typedef struct {
    bool (*draw)(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err);
    ui_reply (*act)(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err);
    /* These two may be NULL. A click is in screen cells. */
    void (*describe)(const ui_app *app, const ui_pane *pane, ds_buffer *out);
    void (*click)(ui_pane *pane, int x, int y);
} ui_pane_type;

extern const ui_pane_type ui_list_pane, ui_chart_pane, ui_gallery_pane, ui_text_pane;
/* Not for views: a gallery hands its work to this one in a study of texts. */
extern const ui_pane_type ui_words_pane;

#define UI_LOG_AXES "x|y|xy|none"

enum { UI_TEXT_MAX = 1024, UI_ZOOM_MAX = 12 };

/* What the user has done to a pane. It outlasts the content, so that going back finds the same place. */
typedef struct {
    bool placed;
    uint64_t key;       /* of the row under the cursor, once placed */
    size_t cursor, top; /* among the rows shown, a chart's marks or a text's lines */
    size_t column, left;
    int width; /* that `left` was chosen for */
    char filter[UI_TEXT_MAX], sort[256], columns[UI_TEXT_MAX], color[256], log[8];
    bool selecting; /* a region, from the mark `anchor` to the cursor */
    size_t anchor;
    int zoom;
    ds_extent ranges[UI_ZOOM_MAX]; /* of a chart, at each level of zoom */
} ui_place;

/* What a view puts in a pane. It is dropped when the view is long covered or the study changes. */
struct ui_content {
    const ui_pane_type *type; /* NULL for a pane that is not in use */
    const ds_table *table;
    const char *name;           /* short: for tabs and file names */
    const char *empty;          /* said when there are no rows */
    const char *columns, *sort; /* a list's defaults. Unknown columns are skipped, and * is all the rest */
    const char *wide;           /* a column of text that may push the later ones off the screen */
    const char *const *figure;  /* the words after `export figure` that make the chart, ending with NULL */
    const char *const *source;  /* those after `export table` that name the table */
    const ds_table *whole;      /* what they name, if `table` is only a part of it */
    uint64_t stale_from;        /* when the table was computed, if it is stale; else 0 */
    uint64_t top_model;         /* 0, or a gallery has the top images of this model's dimension */
    size_t top_dim;
    ds_chart chart;
    const char *text;       /* a line may start with one of the UI_LINE marks */
    bool has_groups;        /* a row with nothing in the second column is a title */
    bool from_end;          /* a text shows its last lines */
    bool bare;              /* a gallery has no captions */
    bool is_preview;        /* it shows what is under another pane's cursor */
    bool passive;           /* it is never focused */
    const uint64_t *keys;   /* ui_row_keys, unless the view has its own */
    bool keyed_by_position; /* it needs none, as a row has the same place in every snapshot */

    /* Made by ui_pane_show. */
    ds_selection rows;
    ds_column_choice shown;
    int *widths;
    double *largest;
    const ds_plot *plot;
    const char *where; /* the chart's own, and the user's filter */
    /* Made by drawing. */
    ds_chart_frame frame;
    bool shows_words;
    int tile_height, across;
    size_t page, line_count;
};

#define UI_LINE_TITLE "\001"
#define UI_LINE_ACCENT "\002"
#define UI_LINE_WARNING "\003"

struct ui_pane {
    ui_place place;
    ui_key_set marks;
    unsigned visited;  /* when it was last focused: of panes with one area, the latest is shown */
    ds_cell_area area; /* with its title line; set by the view's layout */
    ds_cell_area body;
    char title[256];
    ui_content content;
    ds_arena arena;
};

/* Fails, leaving err alone, if a pane that needs a table is given NULL. */
bool ui_pane_show(ui_pane *pane, ui_content content, ds_error *err);
void ui_pane_title(ui_pane *pane, const char *format, ...) DS_PRINTF(2);
void ui_pane_clear(ui_pane *pane);
/* Applies the place's filter, order, columns and ranges, and finds the cursor's row again. */
bool ui_pane_arrange(ui_pane *pane, ds_error *err);
/* Arranges after a change to the place; if that fails, goes back to `before`. */
bool ui_pane_change(ui_pane *pane, const ui_place *before, ds_error *err);

/* What finds a row of the table again in a later snapshot; never 0. */
uint64_t ui_row_key(const ui_content *content, size_t row);
/* The rows of the table that have these keys, rising. */
bool ui_rows_of_keys(const ui_content *content, const ui_key_set *keys, ds_selection *rows, ds_arena *arena,
                     ds_error *err);
/* How many places the cursor can be in. */
size_t ui_pane_count(const ui_pane *pane);
/* The table's row under the cursor, or DS_NONE. */
size_t ui_pane_row(const ui_pane *pane);
void ui_pane_move_to(ui_pane *pane, size_t cursor);
/* Up, down, by pages and to the ends; `step` is how far up and down go. Returns whether it was such. */
bool ui_pane_move(ui_pane *pane, ui_action action, size_t step);
/* To the next row that has the words, going round from `from`. Returns how many rows have them. */
size_t ui_pane_search(ui_pane *pane, const char *words, size_t from, bool backwards);

/* choice.c */
/* The marked rows or, with no marks, all that pass the filter. */
bool ui_pane_chosen(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err);
/* Also those that the filter hides. Fails if there are marks, but none of their rows is left. */
bool ui_pane_marked(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err);
/* Appends a filter that takes just these rows from the pane's source. Returns false if there is none. */
bool ui_pane_spell_choice(const ui_pane *pane, ds_selection rows, ds_buffer *filter, ds_arena *arena);

bool ui_list_arrange(ui_pane *pane, ds_error *err);
bool ui_list_draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err);
/* The table's column under the column cursor, or NULL. */
const ds_column *ui_list_column(const ui_pane *pane);

bool ui_chart_arrange(ui_pane *pane, ds_error *err);
/* The chart as the user has filtered, coloured and zoomed it. */
ds_chart ui_chart_shown(const ui_pane *pane);
/* The rows of the region or, without one, under the cursor. */
bool ui_chart_rows(const ui_pane *pane, ds_selection *rows, ds_arena *arena, ds_error *err);

/* Draws text wrapped at spaces, less its first `skip` lines, and returns how many lines it has in all. An
 * area of no height only counts them. */
size_t ui_draw_wrapped(ui_app *app, ds_cell_area area, const char *text, size_t skip, int role);

#endif
