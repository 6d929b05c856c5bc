/* Wrapped text that scrolls. */
#include <string.h>

#include "tui/app.h"

static int character_width(ui_app *app, const char *start, const char *end)
{
    if (*start >= ' ' && *start <= '~')
        return 1;

    char character[8] = "";
    memcpy(character, start, (size_t)(end - start));
    return ui_width(app, character);
}

/* The end of as much of the paragraph as fits: after a word if possible, and after at least one character. */
static const char *line_end(ui_app *app, const char *text, int room)
{
    const char *end = text;
    const char *after_word = NULL;
    int used = 0;

    while (*end && *end != '\n') {
        if (*end == ' ' && end > text && end[-1] != ' ')
            after_word = end;

        const char *next = end;
        ds_text_next(&next);
        used += character_width(app, end, next);
        if (used > room && end > text)
            return after_word ? after_word : end;
        end = next;
    }
    return end;
}

/* Steps over a paragraph's UI_LINE mark, if it has one. */
static ui_role take_role(const char **text, ui_role usual)
{
    static const ui_role marked[] = {[1] = UI_TITLE, [2] = UI_ACCENT, [3] = UI_WARNING};
    unsigned char mark = (unsigned char)**text;
    if (mark >= DS_COUNT(marked))
        return usual;

    (*text)++;
    return marked[mark];
}

size_t ui_draw_wrapped(ui_app *app, ds_cell_area area, const char *text, size_t skip, int role)
{
    size_t count = 0;
    while (*text) {
        ui_role paragraph_role = take_role(&text, (ui_role)role);
        do {
            const char *end = line_end(app, text, area.width);
            if (count >= skip && count - skip < (size_t)area.height) {
                char line[4 * UI_TEXT_MAX];
                snprintf(line, sizeof line, "%.*s", (int)(end - text), text);
                ui_put(app, area.x, area.y + (int)(count - skip), area.width, line, paragraph_role);
            }

            count++;
            text = end + strspn(end, " ");
        } while (*text && *text != '\n');

        if (*text == '\n')
            text++;
    }
    return count;
}

/* place.top counts lines from the start or, for a text that shows its end, from the end. */
static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    (void)focused, (void)err;
    ui_content *content = &pane->content;
    area.x++;
    area.width -= 2;

    content->page = (size_t)area.height;
    content->line_count =
        ui_draw_wrapped(app, (ds_cell_area){.width = area.width}, content->text, 0, UI_PLAIN);

    size_t hidden = content->line_count - DS_MIN(content->page, content->line_count);
    pane->place.top = DS_MIN(pane->place.top, hidden);
    size_t skip = content->from_end ? hidden - pane->place.top : pane->place.top;

    ui_draw_wrapped(app, area, content->text, skip, UI_PLAIN);
    if (skip < hidden)
        ui_fill(app, area.x + area.width, area.y + area.height - 1, 1, ui_symbol(app, U'▼', 'v'), UI_ACCENT);
    return true;
}

/* 0 for an action that does not scroll. */
static size_t lines_scrolled(const ui_content *content, ui_action action)
{
    switch (action) {
    case UI_UP:
    case UI_DOWN:
        return 1;
    case UI_PAGE_UP:
    case UI_PAGE_DOWN:
        return content->page;
    case UI_FIRST:
    case UI_LAST:
        return content->line_count;
    default:
        return 0;
    }
}

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app, (void)argument, (void)err;
    size_t step = lines_scrolled(&pane->content, action);
    if (!step)
        return UI_PASSED;

    bool goes_down = action == UI_DOWN || action == UI_PAGE_DOWN || action == UI_LAST;
    if (goes_down != pane->content.from_end)
        pane->place.top += step;
    else
        pane->place.top -= DS_MIN(step, pane->place.top);
    return UI_DONE;
}

const ui_pane_type ui_text_pane = {draw, act, NULL, NULL};
