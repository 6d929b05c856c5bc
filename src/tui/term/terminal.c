#include "tui/term/terminal.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "render/base64.h"

enum { ESCAPE_MILLISECONDS = 50 };

/* Terminals that know these show a frame whole; the others ignore them. */
static const char frame_start[] = "\033[?2026h", frame_end[] = "\033[?2026l";

/* What gives the shell its screen back after a crash, when ncurses can no longer be trusted. */
static char farewell[256];

void ui_terminal_send(const char *bytes, size_t size)
{
    while (size) {
        ssize_t sent = write(STDOUT_FILENO, bytes, size);
        if (sent < 0 && errno != EINTR)
            return; /* the next wait sees the hang-up */
        bytes += DS_MAX(sent, 0);
        size -= (size_t)DS_MAX(sent, 0);
    }
}

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value ? value : "";
}

void ui_terminal_reset(ui_terminal *terminal)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        resize_term(size.ws_row, size.ws_col);
        if (size.ws_xpixel >= size.ws_col && size.ws_ypixel >= size.ws_row) {
            terminal->cell_width = size.ws_xpixel / size.ws_col;
            terminal->cell_height = size.ws_ypixel / size.ws_row;
        }
    }
    terminal->width = COLS;
    terminal->height = LINES;
    ui_terminal_detect(terminal, has_colors() ? COLORS : 0);
    /* Scrolling a list costs a line rather than a page, but it would drag along pictures that float. */
    idlok(stdscr, terminal->images != UI_IMAGES_SIXEL && terminal->images != UI_IMAGES_ITERM &&
                      !terminal->is_old_kitty);
    mousemask(terminal->settings->mouse ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
    clearok(curscr, true);
    terminal->wipes++;
}

/* Asked beforehand, since a newterm that fails leaks. */
static bool is_known_terminal(void)
{
    int status;
    return setupterm(NULL, STDOUT_FILENO, &status) == OK && del_curterm(cur_term) == OK;
}

bool ui_terminal_start(ui_terminal *terminal, const ui_settings *settings, ds_error *err)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return ds_fail(err, "the explorer needs a terminal (over SSH, use ssh -t); "
                            "for scripts there is `dimscope list`");
    *terminal = (ui_terminal){.settings = settings};
    setlocale(LC_CTYPE, "");
    ui_choose_charset(settings->charset); /* ncurses reads the locale as it starts */
    /* Before ncurses, which then leaves these signals alone. */
    ui_signals_catch(farewell);
    terminal->screen = newterm(is_known_terminal() ? NULL : "xterm-256color", stdout, stdin);
    if (!terminal->screen || !*capability("cup")) {
        ui_terminal_stop(terminal);
        return ds_fail(err, "this terminal cannot move its cursor; set TERM to one that can, such as xterm");
    }
    snprintf(farewell, sizeof farewell, "%s\033[m\033[?1006;1000l%s%s%s", frame_end, capability("rmkx"),
             capability("cnorm"), capability("rmcup"));
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    idcok(stdscr, false); /* it would shift the cells under a picture */
    typeahead(-1);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);
    if (start_color() == OK)
        use_default_colors();
    ui_terminal_reset(terminal);
    return true;
}

void ui_terminal_stop(ui_terminal *terminal)
{
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    terminal->screen = NULL;
    ui_signals_release();
}

void ui_terminal_suspend(ui_terminal *terminal)
{
    endwin();
    ui_signals_stop_group();
    doupdate();
    ui_terminal_reset(terminal);
}

static void put_line(const ds_glyph *glyphs, int width, int y, bool colored)
{
    ds_ink fore = DS_NO_INK, back = DS_NO_INK;
    int pair = 0;
    for (int x = 0; x < width; x++) {
        ds_glyph glyph = glyphs[x];
        if (!glyph.code)
            continue;
        if (colored && (glyph.fore != fore || glyph.back != back)) {
            fore = glyph.fore;
            back = glyph.back;
            pair = fore == DS_NO_INK && back == DS_NO_INK ? 0 : alloc_pair(fore, back);
            pair = DS_MAX(pair, 0);
        }
        attr_t attributes = (glyph.attributes & DS_GLYPH_BOLD ? A_BOLD : 0) |
                            (glyph.attributes & DS_GLYPH_DIM ? A_DIM : 0) |
                            (glyph.attributes & DS_GLYPH_REVERSE ? A_REVERSE : 0) |
                            (glyph.attributes & UI_GLYPH_COVERED ? A_PROTECT : 0);
        cchar_t cell;
        setcchar(&cell, (wchar_t[]){(wchar_t)glyph.code, 0}, attributes, 0, &pair);
        mvadd_wch(y, x, &cell);
    }
}

void ui_terminal_show(const ds_cells *screen, int cursor, bool wipe, const ds_buffer *pictures)
{
    ui_terminal_send(frame_start, strlen(frame_start));
    for (int y = 0; y < screen->height; y++)
        put_line(screen->glyphs + (size_t)y * screen->width, screen->width, y,
                 screen->style.colors != DS_COLORS_NONE);
    if (wipe)
        clearok(curscr, true);
    move(screen->height - 1, DS_MAX(cursor, 0));
    curs_set(cursor >= 0);
    refresh();
    ui_terminal_send(pictures->data, pictures->size);
    ui_terminal_send(frame_end, strlen(frame_end));
}

void ui_terminal_copy(const char *text)
{
    ds_buffer out = {0};
    ds_buffer_text(&out, "\033]52;c;");
    ds_add_base64(&out, text, strlen(text));
    ds_buffer_text(&out, "\a");
    if (!out.failed)
        ui_terminal_send(out.data, out.size);
    ds_buffer_free(&out);
}
