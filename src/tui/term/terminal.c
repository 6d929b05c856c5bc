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
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return; /* the next wait sees the hang-up */

        bytes += sent;
        size -= (size_t)sent;
    }
}

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value ? value : "";
}

static void read_size(ui_terminal *terminal)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        resize_term(size.ws_row, size.ws_col);

        /* Many terminals leave the pixels at 0. */
        if (size.ws_xpixel >= size.ws_col && size.ws_ypixel >= size.ws_row) {
            terminal->cell_width = size.ws_xpixel / size.ws_col;
            terminal->cell_height = size.ws_ypixel / size.ws_row;
        }
    }

    terminal->width = COLS;
    terminal->height = LINES;
}

static bool has_floating_pictures(const ui_terminal *terminal)
{
    return terminal->images == UI_IMAGES_SIXEL || terminal->images == UI_IMAGES_ITERM ||
           terminal->is_old_kitty;
}

void ui_terminal_reset(ui_terminal *terminal)
{
    read_size(terminal);
    ui_terminal_detect(terminal, has_colors() ? COLORS : 0);
    mousemask(terminal->settings->mouse ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);

    /* Scrolling a list costs a line rather than a page, but it would drag along pictures that float. */
    idlok(stdscr, !has_floating_pictures(terminal));

    clearok(curscr, true);
    terminal->wipes++;
}

/* Asked beforehand, since a newterm that fails leaks. */
static bool is_known_terminal(void)
{
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    return del_curterm(cur_term) == OK;
}

static void set_modes(void)
{
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_MILLISECONDS);

    idcok(stdscr, false); /* it would shift the cells under a picture */
    typeahead(-1);
    if (start_color() == OK)
        use_default_colors();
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

    static const char no_colors_no_mouse[] = "\033[m\033[?1006;1000l";
    snprintf(farewell, sizeof farewell, "%s%s%s%s%s", frame_end, no_colors_no_mouse, capability("rmkx"),
             capability("cnorm"), capability("rmcup"));

    /* Until it has once been resumed, ncurses makes a write of every move of the cursor. */
    endwin();
    doupdate();

    set_modes();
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

/* Pair 0 has the terminal's own colours. */
static int pair_of(ds_ink fore, ds_ink back)
{
    if (fore == DS_NO_INK && back == DS_NO_INK)
        return 0;

    int pair = alloc_pair(fore, back);
    return pair == ERR ? 0 : pair;
}

static attr_t attributes_of(ds_glyph glyph)
{
    attr_t attributes = 0;
    if (glyph.attributes & DS_GLYPH_BOLD)
        attributes |= A_BOLD;
    if (glyph.attributes & DS_GLYPH_DIM)
        attributes |= A_DIM;
    if (glyph.attributes & DS_GLYPH_REVERSE)
        attributes |= A_REVERSE;
    if (glyph.attributes & UI_GLYPH_COVERED)
        attributes |= A_PROTECT;
    return attributes;
}

static cchar_t cell_of(ds_glyph glyph, bool colored)
{
    int pair = colored ? pair_of(glyph.fore, glyph.back) : 0;

    cchar_t cell;
    setcchar(&cell, (wchar_t[]){(wchar_t)glyph.code, 0}, attributes_of(glyph), 0, &pair);
    return cell;
}

static bool same_glyph(ds_glyph a, ds_glyph b)
{
    return a.code == b.code && a.fore == b.fore && a.back == b.back && a.attributes == b.attributes;
}

/* In runs, which cost ncurses far less than single characters do. */
static void put_line(const ds_glyph *glyphs, int width, int y, bool colored)
{
    enum { LONGEST_RUN = 128 };
    cchar_t run[LONGEST_RUN];

    for (int x = 0; x < width;) {
        int count = 0;
        for (; count < LONGEST_RUN && x + count < width && glyphs[x + count].code; count++) {
            const ds_glyph *glyph = &glyphs[x + count];
            bool repeats = count > 0 && same_glyph(glyph[0], glyph[-1]);
            run[count] = repeats ? run[count - 1] : cell_of(*glyph, colored);
        }

        if (count > 0)
            mvadd_wchnstr(y, x, run, count);
        x += count > 0 ? count : 1; /* the second half of a wide character has no code */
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
