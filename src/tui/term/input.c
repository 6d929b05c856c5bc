/* Bytes from the terminal to events. */
#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tui/term/terminal.h"

enum { REPLY_MILLISECONDS = 200 };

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

/* Answers to the queries of detect.c. */
static ui_event take_reply(ui_terminal *terminal, char *tail)
{
    static const char kitty_0[] = ">1;4000;"; /* and then its minor version */
    char *last = tail + strlen(tail) - 1;
    if (ds_text_starts(tail, "6;") && *last == 't') {
        long height = strtol(tail + 2, &tail, 10), width = strtol(tail + 1, NULL, 10);
        if (width > 0 && width < 256 && height > 0 && height < 256) {
            terminal->cell_width = (int)width;
            terminal->cell_height = (int)height;
        }
    } else if (ds_text_starts(tail, kitty_0) && *last == 'c') {
        terminal->is_old_kitty = strtol(tail + strlen(kitty_0), NULL, 10) < UI_KITTY_PLACEHOLDERS;
        if (terminal->is_old_kitty) {
            ui_terminal_reset(terminal);
            return (ui_event){.kind = UI_EVENT_CHANGED};
        }
    } else if (*tail == '?' && *last == 'c') {
        *last = ';';
        terminal->has_sixel = strstr(tail, ";4;");
        if (terminal->has_sixel) {
            ui_terminal_reset(terminal);
            return (ui_event){.kind = UI_EVENT_CHANGED};
        }
    }
    return (ui_event){0};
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
    char tail[128] = "";
    timeout(REPLY_MILLISECONDS);
    for (size_t length = 0; length + 1 < sizeof tail && (next = getch()) >= ' ' && next < 127;) {
        tail[length++] = (char)next;
        if (next >= '@')
            break;
    }
    timeout(0);
    for (size_t i = 0; i < DS_COUNT(keys); i++)
        if (keys[i].tail && strcmp(keys[i].tail, tail) == 0)
            return key_event(keys[i].key);
    return *tail ? take_reply(terminal, tail) : (ui_event){0};
}

static ui_event read_mouse(void)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK || !(mouse.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED)))
        return (ui_event){0};
    return (ui_event){mouse.bstate & BUTTON1_PRESSED ? UI_EVENT_CLICK : UI_EVENT_WHEEL,
                      mouse.bstate & BUTTON4_PRESSED ? UI_KEY_UP : UI_KEY_DOWN, mouse.x, mouse.y};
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
    return code > 0 && code < 256 ? key_event(code) : (ui_event){0};
}

ui_event ui_terminal_wait(ui_terminal *terminal, double seconds)
{
    int code = getch();
    int news = code == ERR ? ui_signals_wait(seconds) : 0;
    if (news == SIGHUP)
        return (ui_event){.kind = UI_EVENT_GONE};
    if (news == SIGTSTP || news == SIGWINCH) {
        (news == SIGTSTP ? ui_terminal_suspend : ui_terminal_reset)(terminal);
        return (ui_event){.kind = UI_EVENT_CHANGED};
    }
    return translate(terminal, news == SIGIO ? getch() : code);
}
