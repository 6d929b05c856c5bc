/* A view is a screenful of panes, and a small struct of callbacks that fill and place them. Its places
 * outlast its data, which is loaded again whenever it is needed. */
#ifndef DIMSCOPE_TUI_VIEW_VIEW_H
#define DIMSCOPE_TUI_VIEW_VIEW_H

#include "analysis/analysis.h"
#include "study/grid.h"
#include "tui/child.h"
#include "tui/pane/pane.h"

typedef struct ui_view ui_view;

typedef struct {
    ui_action action; /* UI_NO_ACTION ends a list */
    const char *label;
} ui_hint;

/* All but `load` may be NULL. */
typedef struct {
    ui_action tab; /* the action that opens it, if it is one of the numbered views */
    ui_scope scope;
    size_t own_size; /* of view->own, which starts as zeros */
    const ui_hint *hints;
    bool own_hints_only; /* without those of the focused pane */
    /* Fills panes, from view->arena. */
    bool (*load)(ui_app *app, ui_view *view, ds_error *err);
    /* Fills the previews of what is under the cursor of view->lead, from view->preview. */
    bool (*follow)(ui_app *app, ui_view *view, ds_error *err);
    /* Sets the panes' areas; panes that are given the same one take turns. By default the first pane has the
     * top or the left, and the others share the rest. */
    void (*layout)(ui_view *view, ds_cell_area area);
    /* After the layout: fills a costly pane that `load` has put off, if it has come into sight. */
    void (*reveal)(ui_app *app, ui_view *view);
    /* Comes before the focused pane and the actions that work everywhere. */
    ui_reply (*act)(ui_app *app, ui_view *view, ui_action action, const char *argument, ds_error *err);
    /* For a view that takes typing: comes before the bindings. */
    ui_reply (*type)(ui_app *app, ui_view *view, int key, ds_error *err);
    /* A child has ended. Returns whether it was the view's own business. */
    bool (*finished)(ui_app *app, ui_view *view, const ui_outcome *outcome);
} ui_view_type;

/* The last pane is for a few lines of text above the others. */
enum { UI_MAX_PANES = 24, UI_HEADING = UI_MAX_PANES - 1 };

struct ui_view {
    const ui_view_type *type;
    ui_subject subject;
    char words[256]; /* what was searched for, or what was selected */
    void *own;
    ds_buffer kept; /* for state of any size */

    /* A view of another's table: that of its pane `origin_pane`, or only the rows with these keys. */
    ui_view *origin;
    size_t origin_pane;
    ui_key_set only;
    unsigned references;

    ui_pane panes[UI_MAX_PANES];
    size_t focus;
    size_t lead; /* the last focused pane that has rows and is no preview */
    bool enlarged, loaded;
    bool shows_jobs; /* it is loaded again whenever one makes progress */
    uint64_t followed;
    ds_error failure; /* why it has nothing to show */
    ds_arena arena, preview;
};

#define TAB(symbol, type, title) extern const ui_view_type type;
#define VIEW(symbol, type, about) extern const ui_view_type type;
#include "tui/actions.def"
/* Those that other views lead to. */
extern const ui_view_type ui_dimension_view, ui_responses_view, ui_compare_view, ui_rows_view,
    ui_columns_view, ui_find_view, ui_result_view, ui_concept_view, ui_help_view;

/* view.c */
ui_view *ui_view_new(const ui_view_type *type, ui_subject subject, ds_error *err);
void ui_view_release(ui_view *view);
void ui_view_unmark(ui_view *view);
void ui_view_select_nothing(ui_view *view);
/* A failure is kept in the view, which then shows it. */
void ui_view_load(ui_app *app, ui_view *view);
/* Drops the view's data; ui_view_unload also drops that of the views that it is derived from. */
void ui_view_empty(ui_view *view);
void ui_view_unload(ui_view *view);
void ui_unload_all(ui_app *app);
bool ui_view_lags(const ui_view *view);
void ui_view_follow(ui_app *app, ui_view *view);
void ui_view_focus(ui_app *app, ui_view *view, size_t pane);
/* What a row is about. With the column cursor on other_model or the like, that is the other of a pair. */
ui_subject ui_pane_subject_at(const ui_app *app, const ui_pane *pane, size_t row);
/* What is under the cursor of a pane; nothing for a bar of many rows. */
ui_subject ui_pane_subject(const ui_app *app, const ui_pane *pane);
/* The most particular thing that the user may mean: under the focus, under the lead, or the view's own. */
ui_subject ui_view_subject(const ui_app *app, const ui_view *view);
/* Those of the lead's marked rows, in `arena`. With `or_all`, and no marks, those of all its rows. */
bool ui_view_marked(const ui_app *app, const ui_view *view, bool or_all, ds_address **marked, size_t *count,
                    ds_arena *arena, ds_error *err);
/* Makes `view` show the table of the parent's focused pane. */
void ui_view_derive(ui_view *view, ui_view *parent);
/* The table, keys, name and source of what it was derived from. */
bool ui_view_inherit(ui_app *app, ui_view *view, ui_content *content, ds_error *err);

/* layout.c */
ds_cell_area ui_take_top(ds_cell_area *area, int lines);
/* Leaves a column between for a rule. */
ds_cell_area ui_take_left(ds_cell_area *area, int columns);
/* Side by side if each can have `least` columns; otherwise the last ones take turns. */
void ui_share(ui_pane *panes, size_t count, ds_cell_area area, int least);
void ui_take_turns(ui_pane *panes, size_t count, ds_cell_area area);
/* Gives a list the top of the area, and no more than it needs. */
void ui_take_list(ui_pane *pane, ds_cell_area *area);
bool ui_is_roomy(ds_cell_area area);
void ui_lay_out(ui_app *app, ui_view *view, ds_cell_area area);

/* parts.c: what several views are made of. */
#define UI_MODEL_COLUMNS                                                                                     \
    "model,state,universality,alpha,stability,explained_variance,-rank,-sigma,-median_distance,-fit,*"
/* Copies of the words up to NULL, ending with NULL. */
const char *const *ui_words(ds_arena *arena, ds_error *err, ...) __attribute__((sentinel));
/* `first`, and then the address if there is one. */
const char *const *ui_words_about(const char *first, ds_address of, ds_arena *arena, ds_error *err);
/* These two free the buffer. An empty heading is none. */
bool ui_show_text(ui_pane *pane, ui_content content, ds_buffer *text, ds_arena *arena, ds_error *err);
bool ui_show_heading(ui_view *view, ds_buffer *text, ds_error *err);
/* One of ds_builtin_figures. */
bool ui_show_figure(ui_app *app, ui_pane *pane, const char *name, ds_address of, bool is_preview,
                    ds_arena *arena, ds_error *err);
ds_cap_rule ui_cap_rule(const ui_app *app);
/* A gallery of a dimension's top images. *cap is "", or states their cap as the end of a title. */
ui_content ui_grid_content(const ui_app *app, ds_address dim, const char **cap, ds_arena *arena,
                           ds_error *err);
/* An image, a dimension's top images, a model's histogram or a category's images; otherwise nothing. */
bool ui_show_preview(ui_app *app, ui_pane *pane, ui_subject subject, ds_arena *arena, ds_error *err);
/* A `follow` that previews the lead's row in the second pane. */
bool ui_follow_row(ui_app *app, ui_view *view, ds_error *err);
/* A table whose one column, `row`, has these images. */
ds_table *ui_image_rows(const uint32_t *images, size_t count, ds_arena *arena, ds_error *err);
/* A list of one model's dimensions or, for NULL, of all. */
ui_content ui_dims_content(ui_app *app, const ds_model *model, ds_arena *arena, ds_error *err);
/* The view's model, and with `need_dim` its dimension, or why they are not there. */
bool ui_view_address(const ui_app *app, const ui_view *view, bool need_dim, ds_address *address,
                     ds_error *err);
/* Appends " · name value", unless the value is missing. */
void ui_add_score(ds_buffer *out, const char *name, double value);
/* The key of an action, for use in a sentence. */
ds_short_text ui_key(const ui_app *app, ui_action action);

/* matches.c: how each other model holds a dimension, the fullest first. */
ui_content ui_matches_content(const ui_app *app, ds_address dim, ds_arena *arena, ds_error *err);

/* The views that start from more than a subject. */
bool ui_open_recompute(ui_app *app, ds_error *err);
bool ui_open_rating(ui_app *app, ds_error *err);
bool ui_open_plot_of(ui_app *app, ds_error *err);
/* Shows the result. With `again`, or if there is none and no job is at it, has it computed. */
bool ui_open_result(ui_app *app, const ds_request *request, bool again, ds_error *err);
/* The same, but by way of the form if a required option is lacking. */
bool ui_open_analysis(ui_app *app, const ds_request *request, ds_error *err);
bool ui_open_analysis_form(ui_app *app, const ds_request *request, ds_error *err);
/* The state of a request, what it lacks, and its findings. */
void ui_describe_standing(const ui_app *app, const ds_analysis_status *status, ds_buffer *out);
/* The view of a result, or of the atlas, that this view is or is derived from; otherwise NULL. */
ui_view *ui_result_holder(ui_view *view);
ui_view *ui_atlas_holder(ui_view *view);
/* What a loaded result view shows, or NULL. */
const ds_result *ui_result_of(const ui_view *view);
/* The rows of one of its tables that start with `value`, among others. A hidden table is read only this way.
 */
const ds_table *ui_result_rows_around(const ui_app *app, const ui_view *view, const char *name, double value,
                                      ds_arena *arena, ds_error *err);
/* The analysis and its options, and then one more, in the result view's arena. */
const char *const *ui_result_words(ui_view *view, const char *option, const char *value, ds_error *err);
/* For a row that sums up others in an analysis's result, opens those. Passes in any other view. */
ui_reply ui_open_behind(ui_app *app, const ds_table *table, size_t row, ds_error *err);
bool ui_is_cluster_list(const ds_table *table);
/* Whether each row is a whole concept, rather than one of its members. */
bool ui_is_concept_list(const ds_table *table);
/* A concept's consensus top images. */
bool ui_show_concept(const ui_app *app, ui_pane *pane, const ui_view *atlas, size_t cluster, bool is_preview,
                     ds_arena *arena, ds_error *err);

#endif
