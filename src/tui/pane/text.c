/* Wrapped text that scrolls. */
#include <string.h>

#include "tui/app.h"

/* The end of as much of the paragraph as fits: after a word if possible, and after at least one character. */
static const char *line_end(ui_app *app, const char *text, int room)
{
    const char *end = text, *after_word = NULL;
    for (int used = 0; *end && *end != '\n';) {
        const char *next = end;
        ds_text_next(&next);
        char character[8] = "";
        memcpy(character, end, (size_t)(next - end));
        if (*end == ' ' && end > text && end[-1] != ' ')
            after_word = end;
        used += *end >= ' ' && *end < 127 ? 1 : ui_width(app, character);
        if (used > room && end > text)
            return after_word ? after_word : end;
        end = next;
    }
    return end;
}

size_t ui_draw_wrapped(ui_app *app, ds_cell_area area, const char *text, size_t skip, int role)
{
    static const ui_role marked[] = {UI_PLAIN, UI_TITLE, UI_ACCENT, UI_WARNING};
    size_t count = 0;
    while (*text) {
        unsigned char mark = (unsigned char)*text < DS_COUNT(marked) ? (unsigned char)*text++ : 0;
        do {
            const char *end = line_end(app, text, area.width);
            if (count >= skip && count - skip < (size_t)area.height) {
                char line[4 * UI_TEXT_MAX];
                snprintf(line, sizeof line, "%.*s", (int)(end - text), text);
                ui_put(app, area.x, area.y + (int)(count - skip), area.width, line,
                       mark ? marked[mark] : (ui_role)role);
            }
            count++;
            text = end + strspn(end, " ");
        } while (*text && *text != '\n');
        text += *text == '\n';
    }
    return count;
}

/* place.top counts lines from the start or, for a text that shows its end, from the end. */
static bool draw(ui_app *app, ui_pane *pane, ds_cell_area area, bool focused, ds_error *err)
{
    (void)focused, (void)err;
    ui_content *content = &pane->content;
    area.x++, area.width -= 2;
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

static ui_reply act(ui_app *app, ui_pane *pane, ui_action action, const char *argument, ds_error *err)
{
    (void)app, (void)argument, (void)err;
    bool onward = action == UI_DOWN || action == UI_PAGE_DOWN || action == UI_LAST;
    if (!onward && action != UI_UP && action != UI_PAGE_UP && action != UI_FIRST)
        return UI_PASSED;
    size_t step = action == UI_UP || action == UI_DOWN      ? 1
                  : action == UI_FIRST || action == UI_LAST ? pane->content.line_count
                                                            : pane->content.page;
    if (onward != pane->content.from_end)
        pane->place.top += step;
    else
        pane->place.top -= DS_MIN(step, pane->place.top);
    return UI_DONE;
}

const ui_pane_type ui_text_pane = {draw, act, NULL, NULL};
