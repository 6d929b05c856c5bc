/* The last line, while an action's argument, or a whole action, is being typed. */
#ifndef DIMSCOPE_TUI_PROMPT_H
#define DIMSCOPE_TUI_PROMPT_H

#include "tui/pane/pane.h"

/* A line of UTF-8 with a cursor, which is a byte offset. */
typedef struct {
    char text[UI_TEXT_MAX];
    size_t cursor;
} ui_line;

enum { UI_HISTORY_MAX = 200 };

typedef struct {
    ui_action action; /* UI_NO_ACTION while it is closed */
    ui_line line;
    ui_line typed;   /* as it was before Tab or the history changed it */
    size_t tabs;     /* in a row */
    size_t recalled; /* how far back in the history; 0 is what was typed */
    size_t origin;   /* the pane's cursor when a search began */
    size_t history_count;
    char history[UI_HISTORY_MAX][UI_TEXT_MAX]; /* oldest first, each as `:` would take it */
} ui_prompt;

/* line.c */
void ui_line_set(ui_line *line, const char *text);
/* Replaces the bytes from `from` up to the cursor, if the result fits. */
void ui_line_replace(ui_line *line, size_t from, const char *text, size_t length);
/* Typing, and the editing keys of a shell. Returns whether the key was one of them. */
bool ui_line_edit(ui_line *line, int key);

/* prompt.c */
void ui_prompt_open(ui_app *app, ui_action action);
bool ui_prompt_key(ui_app *app, int key, ds_error *err);
/* Returns the column of the cursor. */
int ui_prompt_draw(ui_app *app, int y);
void ui_prompt_draw_offers(ui_app *app, int y);

/* history.c. The history is a convenience, so a file that cannot be read or written is no failure. */
void ui_history_read(ui_prompt *prompt);
void ui_history_add(ui_prompt *prompt, const char *entry);

/* complete.c */
typedef struct {
    size_t start; /* of the word that they would replace */
    size_t count;
    const char **words; /* in app->scratch */
} ui_offers;
ui_offers ui_complete(ui_app *app, ui_action action, const ui_line *line);

#endif
