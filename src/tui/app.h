/* The state of one explorer, and what its parts offer each other. */
#ifndef DIMSCOPE_TUI_APP_H
#define DIMSCOPE_TUI_APP_H

#include "export/figures.h"
#include "labels/edit.h"
#include "tui/explorer.h"
#include "tui/prompt.h"
#include "tui/term/pictures.h"
#include "tui/view/view.h"

enum { UI_MAX_VIEWS = 64, UI_CACHED_FIGURES = 2 };

struct ui_app {
    ds_explorer_options options;
    ui_settings settings;
    ui_terminal terminal;
    ui_pictures pictures;
    ui_children children;
    ui_prompt prompt;

    ds_store *store; /* NULL until there is one; the study is then an empty stand-in */
    const ds_study *study;
    ds_progress progress;
    ds_arena cache;                       /* lives as long as the study */
    ds_figure figures[UI_CACHED_FIGURES]; /* of the whole study, once asked for */
    ds_shown_column shown;                /* the dimension that a prompt is, or last was, about */
    ds_arena shown_arena;
    ds_arena result_arena;
    uint64_t result_hash; /* of the last result that was read */
    ds_result result;
    double most_universal;
    ds_arena job_arena;
    ds_job_record *jobs; /* fresher than the study's */
    size_t job_count;

    ui_view *views[UI_MAX_VIEWS]; /* the way back; never empty */
    size_t depth;
    unsigned visits;
    bool uncapped, paper_cap; /* with neither, grids have the fitting cap */
    bool quitting;
    char search[256];
    char message[2 * UI_TEXT_MAX];
    ui_role message_role;

    ds_arena scratch; /* lives until the next frame is drawn */
    ds_cells *screen;
    ds_buffer printable;
};

/* app.c */
ui_view *ui_top(const ui_app *app);
ui_pane *ui_focused(const ui_app *app);
/* Stays until the next key. */
void ui_say(ui_app *app, ui_role role, const char *format, ...) DS_PRINTF(3);
bool ui_has_pictures(const ui_app *app);

/* refresh.c */
/* Takes a new snapshot, opening the store if it has appeared. Rank 0 is the store's default. */
bool ui_reload(ui_app *app, size_t rank, ds_error *err);
/* Looks for new results and for progress. Returns whether the screen may have changed. */
bool ui_refresh(ui_app *app);
void ui_close_study(ui_app *app);

/* refit.c */
/* Before `next` replaces the study: moves views, cursors and marks on to what their dimensions became. */
void ui_follow_refits(ui_app *app, const ds_study *next);

/* navigate.c */
/* Takes the view over; NULL fails and leaves err alone. */
bool ui_push(ui_app *app, ui_view *view);
bool ui_open(ui_app *app, const ui_view_type *type, ui_subject subject, ds_error *err);
void ui_pop(ui_app *app);
bool ui_open_tab(ui_app *app, ui_action tab, ds_error *err);
bool ui_open_subject(ui_app *app, ui_subject subject, ds_error *err);
ui_reply ui_navigate(ui_app *app, ui_action action, const char *argument, ds_error *err);

/* perform.c */
/* With no argument for an action that needs one, opens the prompt. */
bool ui_perform(ui_app *app, ui_action action, const char *argument, ds_error *err);
/* Where the previews and pictures are not to keep up with every key. */
bool ui_is_motion(ui_action action);

/* work.c */
/* A command of the program's, being put together. Start with {0}. */
typedef struct {
    ds_buffer words;  /* each ends with a zero byte */
    uint64_t subject; /* 0, or a key of what it changes, if a later change must not overtake it */
} ui_command;
void ui_word(ui_command *command, const char *format, ...) DS_PRINTF(2);
void ui_add_words(ui_command *command, const char *const *words);
void ui_address_word(ui_command *command, ds_address address);
/* Starts it on this store, and frees it. `done` is said on success; "" says the command's own last line, and
 * NULL leaves the outcome to a view. Returns its process id, or 0. */
pid_t ui_start(ui_app *app, ui_command *command, const char *done, ds_error *err);
/* The same, at the rank on screen, for a command that writes the store. */
pid_t ui_start_writing(ui_app *app, ui_command *command, const char *done, ds_error *err);
bool ui_need_writable(const ui_app *app, ds_error *err);
/* The dimension, or the model, that the user means. */
bool ui_need_address(const ui_app *app, bool need_dim, ds_address *address, ds_error *err);
ui_reply ui_work(ui_app *app, ui_action action, const char *argument, ds_error *err);

/* label.c */
/* As a prompt opens: keeps the dimension under the cursor, which a refit may replace during the typing. */
void ui_keep_shown_column(ui_app *app);
/* The start of a class's name will do, and the marked dimensions come before the one under the cursor. */
bool ui_label(ui_app *app, const char *text, ds_error *err);
bool ui_note(ui_app *app, const char *text, ds_error *err);
bool ui_accept_offers(ui_app *app, ds_error *err);

/* heat.c */
/* Has them computed for the model under the cursor, if it lacks them. */
bool ui_toggle_heat(ui_app *app, ds_error *err);

/* export.c */
#define UI_EXPORT_KINDS "grid|sheet|matches|chart|table"
/* What `e` offers: the kind that suits the focus, or the one given, and a file that does not exist. */
void ui_export_suggestion(const ui_app *app, const char *word, ds_buffer *out);
bool ui_export(ui_app *app, const char *argument, ds_error *err);

/* frame.c */
/* Draws everything into app->screen. Returns the column of the prompt's cursor, or -1. */
int ui_draw(ui_app *app);
/* The numbered view whose tab is at that column, or UI_NO_ACTION. */
ui_action ui_tab_at(ui_app *app, int x);

/* draw.c */
ds_glyph ui_pen(const ui_app *app, ui_role role);
/* Users' text, made printable and cut to fit. Returns the cells used. */
int ui_put(ui_app *app, int x, int y, int room, const char *text, ui_role role);
int ui_width(ui_app *app, const char *text);
/* A long line loses its start, so that the cursor stays in sight. Returns the cursor's column. */
int ui_put_line(ui_app *app, int x, int y, int end, const ui_line *line, ui_role role);
void ui_fill(ui_app *app, int x, int y, int count, uint32_t code, ui_role role);
uint32_t ui_symbol(const ui_app *app, uint32_t unicode, char ascii);
bool ui_area_has(ds_cell_area area, int x, int y);
void ui_draw_view(ui_app *app, ui_view *view, ds_cell_area area);
/* Whether the pane has an area, and it is its turn there. */
bool ui_pane_is_shown(const ui_view *view, size_t pane);

#endif
