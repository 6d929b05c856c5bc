/* The terminal. Only this folder knows ncurses: the rest of the explorer draws into ds_cells. */
#ifndef DIMSCOPE_TUI_TERM_TERMINAL_H
#define DIMSCOPE_TUI_TERM_TERMINAL_H

#include "tui/settings.h"

/* A glyph attribute: a picture lies over this blank, which must not be redrawn while it stays. */
enum { UI_GLYPH_COVERED = 1 << 8 };
/* Placeholders came with kitty 0.28. */
enum { UI_KITTY_PLACEHOLDERS = 28 };

typedef struct {
    int width, height;
    ds_cell_style style;
    ui_images images;
    ds_color_depth picture_colors;
    bool in_tmux;
    bool is_old_kitty;           /* it has pictures, but no placeholders */
    int cell_width, cell_height; /* in pixels; 0 if unknown */
    unsigned wipes;              /* rises whenever the screen loses its pictures */

    /* Private. */
    const ui_settings *settings;
    void *screen;
    bool asked, has_sixel;
} ui_terminal;

typedef enum {
    UI_EVENT_NONE, /* the time is up, or a child has ended */
    UI_EVENT_KEY,
    UI_EVENT_CLICK,
    UI_EVENT_WHEEL,   /* `key` is up or down */
    UI_EVENT_CHANGED, /* its size, or what it can show */
    UI_EVENT_GONE,    /* a hang-up, or a signal to end */
} ui_event_kind;

typedef struct {
    ui_event_kind kind;
    int key, x, y;
} ui_event;

/* The settings must outlive the terminal. */
bool ui_terminal_start(ui_terminal *terminal, const ui_settings *settings, ds_error *err);
void ui_terminal_stop(ui_terminal *terminal);
/* After a change of settings or size: the next frame is drawn from scratch. */
void ui_terminal_reset(ui_terminal *terminal);
/* Stops the process group, and returns when it is continued. */
void ui_terminal_suspend(ui_terminal *terminal);

ui_event ui_terminal_wait(ui_terminal *terminal, double seconds);

/* Sends what has changed, or with `wipe` everything, and then `pictures`. The cursor shows at that column of
 * the last line, unless it is negative. */
void ui_terminal_show(const ds_cells *screen, int cursor, bool wipe, const ds_buffer *pictures);
void ui_terminal_send(const char *bytes, size_t size);
/* Offers the text to the clipboard (OSC 52), which a terminal may ignore. */
void ui_terminal_copy(const char *text);

/* For this folder. */
/* Switches to a UTF-8 locale if the character set that is wanted needs one. */
ds_charset ui_choose_charset(int wanted);
void ui_terminal_detect(ui_terminal *terminal, int color_count);
void ui_signals_catch(const char *farewell);
void ui_signals_release(void);
/* Waits for input. Returns SIGHUP if the terminal has gone or the process should end, SIGWINCH or SIGTSTP if
 * one came, SIGIO if there is input, and otherwise 0. */
int ui_signals_wait(double seconds);
void ui_signals_stop_group(void);

#endif
