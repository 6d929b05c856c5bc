#include <string.h>

#include "tui/prompt.h"

void ui_line_set(ui_line *line, const char *text)
{
    snprintf(line->text, sizeof line->text, "%s", text);
    line->cursor = strlen(line->text);
}

void ui_line_replace(ui_line *line, size_t from, const char *text, size_t length)
{
    size_t rest = strlen(line->text + line->cursor) + 1;
    if (from + length + rest > sizeof line->text)
        return;

    memmove(line->text + from + length, line->text + line->cursor, rest);
    memcpy(line->text + from, text, length);
    line->cursor = from + length;
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static size_t character_before(const ui_line *line)
{
    if (!line->cursor)
        return 0;

    size_t at = line->cursor - 1;
    while (at > 0 && continues_character(line->text[at]))
        at--;
    return at;
}

static size_t character_after(const ui_line *line)
{
    const char *next = line->text + line->cursor;
    ds_text_next(&next);
    return (size_t)(next - line->text);
}

static size_t word_before(const ui_line *line)
{
    size_t at = line->cursor;
    while (at > 0 && line->text[at - 1] == ' ')
        at--;
    while (at > 0 && line->text[at - 1] != ' ')
        at--;
    return at;
}

static void erase(ui_line *line, size_t from, size_t to)
{
    line->cursor = to;
    ui_line_replace(line, from, "", 0);
}

bool ui_line_edit(ui_line *line, int key)
{
    size_t cursor = line->cursor;
    if (key == UI_KEY_LEFT || key == UI_CONTROL('B'))
        line->cursor = character_before(line);
    else if (key == UI_KEY_RIGHT || key == UI_CONTROL('F'))
        line->cursor = character_after(line);
    else if (key == UI_KEY_HOME || key == UI_CONTROL('A'))
        line->cursor = 0;
    else if (key == UI_KEY_END || key == UI_CONTROL('E'))
        line->cursor = strlen(line->text);
    else if (key == UI_KEY_DELETE || key == UI_CONTROL('D'))
        erase(line, cursor, character_after(line));
    else if (key == UI_KEY_BACKSPACE)
        erase(line, character_before(line), cursor);
    else if (key == UI_CONTROL('W'))
        erase(line, word_before(line), cursor);
    else if (key == UI_CONTROL('U'))
        erase(line, 0, cursor);
    else if (key == UI_CONTROL('K'))
        erase(line, cursor, strlen(line->text));
    else if (key >= ' ' && key < UI_KEY_UP)
        ui_line_replace(line, cursor, &(char){(char)key}, 1);
    else
        return false;
    return true;
}
