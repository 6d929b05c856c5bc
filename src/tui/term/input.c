/* Bytes from the terminal to events. */
#include <curses.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tui/term/terminal.h"

enum { REPLY_MILLISECONDS = 200, LARGEST_CELL = 255 };

static const struct {
    int code;
    const char *tail; /* of the sequence, for a terminal that sends other ones than its terminfo entry has */
    int key;
} keys[] = {
    {KEY_UP, "A", UI_KEY_UP},
    {KEY_DOWN, "B", UI_KEY_DOWN},
    {KEY_RIGHT, "C", UI_KEY_RIGHT},
    {KEY_LEFT, "D", UI_KEY_LEFT},
    {KEY_HOME, "H", UI_KEY_HOME},
    {KEY_END, "F", UI_KEY_END},
    {KEY_HOME, "1~", UI_KEY_HOME},
    {KEY_END, "4~", UI_KEY_END},
    {KEY_PPAGE, "5~", UI_KEY_PAGE_UP},
    {KEY_NPAGE, "6~", UI_KEY_PAGE_DOWN},
    {KEY_DC, "3~", UI_KEY_DELETE},
    {KEY_BTAB, "Z", UI_KEY_BACK_TAB},
    {KEY_ENTER, "M", UI_KEY_ENTER},
    {'\n', NULL, UI_KEY_ENTER},
    {KEY_BACKSPACE, NULL, UI_KEY_BACKSPACE},
    {'\b', NULL, UI_KEY_BACKSPACE},
};

static ui_event key_event(int key)
{
    return (ui_event){.kind = UI_EVENT_KEY, .key = key};
}

/* "HEIGHT;WIDTH", in pixels. */
static void take_cell_size(ui_terminal *terminal, const char *text)
{
    char *end;
    long height = strtol(text, &end, 10);
    long width = strtol(end + 1, NULL, 10);
    if (width > 0 && width <= LARGEST_CELL && height > 0 && height <= LARGEST_CELL) {
        terminal->cell_width = (int)width;
        terminal->cell_height = (int)height;
    }
}

static ui_event reconsider(ui_terminal *terminal)
{
    ui_terminal_reset(terminal);
    return (ui_event){.kind = UI_EVENT_CHANGED};
}

/* Answers to the queries of detect.c. */
static ui_event take_reply(ui_terminal *terminal, const char *tail)
{
    static const char cell_size[] = "6;";
    static const char kitty_0[] = ">1;4000;"; /* and then its minor version */
    char last = tail[strlen(tail) - 1];

    if (ds_text_starts(tail, cell_size) && last == 't') {
        take_cell_size(terminal, tail + strlen(cell_size));
    } else if (ds_text_starts(tail, kitty_0) && last == 'c') {
        terminal->is_old_kitty = strtol(tail + strlen(kitty_0), NULL, 10) < UI_KITTY_PLACEHOLDERS;
        if (terminal->is_old_kitty)
            return reconsider(terminal);
    } else if (*tail == '?' && last == 'c') {
        /* A list of the terminal's abilities, in which 4 is sixel. */
        terminal->has_sixel = strstr(tail, ";4;") || strstr(tail, ";4c");
        if (terminal->has_sixel)
            return reconsider(terminal);
    }
    return (ui_event){0};
}

/* Parameters, and then one character from '@' up (ECMA-48, 5.4). */
static void read_tail(char *tail, size_t size)
{
    size_t length = 0;
    timeout(REPLY_MILLISECONDS);
    while (length + 1 < size) {
        int next = getch();
        if (next < ' ' || next > '~')
            break;
        tail[length++] = (char)next;
        if (next >= '@')
            break;
    }

    timeout(0);
    tail[length] = 0;
}

/* After an Esc that ncurses could not place. A sequence is read to its end, lest it be taken for keys. */
static ui_event read_sequence(ui_terminal *terminal)
{
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return key_event(UI_KEY_ESCAPE);
    }

    char tail[128];
    read_tail(tail, sizeof tail);
    if (!*tail)
        return (ui_event){0};

    for (size_t i = 0; i < DS_COUNT(keys); i++) {
        if (keys[i].tail && strcmp(keys[i].tail, tail) == 0)
            return key_event(keys[i].key);
    }
    return take_reply(terminal, tail);
}

/* Buttons 4 and 5 are the wheel. */
static ui_event read_mouse(void)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (ui_event){0};

    if (mouse.bstate & BUTTON1_PRESSED)
        return (ui_event){.kind = UI_EVENT_CLICK, .x = mouse.x, .y = mouse.y};
    if (mouse.bstate & BUTTON4_PRESSED)
        return (ui_event){UI_EVENT_WHEEL, UI_KEY_UP, mouse.x, mouse.y};
    if (mouse.bstate & BUTTON5_PRESSED)
        return (ui_event){UI_EVENT_WHEEL, UI_KEY_DOWN, mouse.x, mouse.y};
    return (ui_event){0};
}

static ui_event translate(ui_terminal *terminal, int code)
{
    if (code == UI_KEY_ESCAPE)
        return read_sequence(terminal);
    if (code == KEY_MOUSE)
        return read_mouse();
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return key_event(UI_KEY_F1 + code - KEY_F(1));

    for (size_t i = 0; i < DS_COUNT(keys); i++)
        if (keys[i].code == code)
            return key_event(keys[i].key);
    return code > 0 && code <= UCHAR_MAX ? key_event(code) : (ui_event){0};
}

ui_event ui_terminal_wait(ui_terminal *terminal, double seconds)
{
    /* ncurses may hold bytes that it has read already, which a wait would not see. */
    int code = getch();
    if (code != ERR)
        return translate(terminal, code);

    switch (ui_signals_wait(seconds)) {
    case SIGHUP:
        return (ui_event){.kind = UI_EVENT_GONE};
    case SIGTSTP:
        ui_terminal_suspend(terminal);
        return (ui_event){.kind = UI_EVENT_CHANGED};
    case SIGWINCH:
        return reconsider(terminal);
    case SIGIO:
        return translate(terminal, getch());
    default:
        return (ui_event){0};
    }
}
