#include <string.h>
#include <strings.h>

#include "labels/labels.h"
#include "tui/app.h"

static void suggest_note(ui_app *app, ds_buffer *out)
{
    ds_address dim;
    ds_label_list labels;
    ds_error ignored;
    if (!ui_need_address(app, true, &dim, &ignored) ||
        !ds_labels_load(app->study, &app->scratch, &labels, &ignored))
        return;
    labels = ds_labels_of(&labels, dim);
    const ds_label_record *own = ds_labels_by(&labels, app->settings.rater, DS_TRIAL_FIRST);
    ds_buffer_text(out, own ? own->note : "");
}

void ui_prompt_open(ui_app *app, ui_action action)
{
    ui_prompt *prompt = &app->prompt;
    const ui_place *place = &ui_focused(app)->place;
    ds_buffer start = {0};
    if (action == UI_FILTER)
        ds_buffer_text(&start, place->filter);
    else if (action == UI_NOTE)
        suggest_note(app, &start);
    else if (action == UI_EXPORT)
        ui_export_suggestion(app, NULL, &start);
    if (action == UI_NOTE || action == UI_LABEL || action == UI_PROMPT)
        ui_keep_shown_column(app);

    bool would_be_cut = action == UI_NOTE && start.size >= sizeof prompt->line.text;
    ui_line_set(&prompt->line, ds_buffer_string(&start));
    ds_buffer_free(&start);
    if (would_be_cut) {
        ui_say(app, UI_ERROR, "this note is too long to edit here; `dimscope label --note` replaces it");
        action = UI_NO_ACTION;
    }
    prompt->action = action;
    prompt->tabs = prompt->recalled = 0;
    prompt->origin = place->cursor;
}

/* What the history's entry would put on this prompt, or NULL if it is another action's. */
static const char *recollection(const ui_prompt *prompt, size_t back)
{
    const char *entry = prompt->history[prompt->history_count - back],
               *name = ui_actions[prompt->action].name;
    if (prompt->action == UI_PROMPT)
        return entry;
    return ds_text_starts(entry, name) && entry[strlen(name)] == ' ' ? entry + strlen(name) + 1 : NULL;
}

static void recall(ui_prompt *prompt, bool older)
{
    if (!prompt->recalled)
        prompt->typed = prompt->line;
    size_t back = prompt->recalled;
    do
        back += older ? 1 : -(size_t)(back > 0);
    while (back > 0 && back <= prompt->history_count && !recollection(prompt, back));
    if (back > prompt->history_count)
        return;
    prompt->recalled = back;
    ui_line_set(&prompt->line, back ? recollection(prompt, back) : prompt->typed.text);
}

/* On the suggestion that `e` starts with, Tab goes on to the next kind. */
static bool cycle_export(ui_app *app)
{
    ds_buffer text = {0};
    bool found = false;
    for (size_t i = 0; !found && *ds_choice_at(UI_EXPORT_KINDS, i).text; i++) {
        ds_buffer_clear(&text);
        ui_export_suggestion(app, ds_choice_at(UI_EXPORT_KINDS, i).text, &text);
        found = strcmp(ds_buffer_string(&text), app->prompt.line.text) == 0;
        if (!found)
            continue;
        ds_short_text next = ds_choice_at(UI_EXPORT_KINDS, i + 1);
        ds_buffer_clear(&text);
        ui_export_suggestion(app, *next.text ? next.text : ds_choice_at(UI_EXPORT_KINDS, 0).text, &text);
        ui_line_set(&app->prompt.line, ds_buffer_string(&text));
    }
    ds_buffer_free(&text);
    return found;
}

/* Each Tab in a row takes the next offer. */
static void complete(ui_app *app)
{
    ui_prompt *prompt = &app->prompt;
    if (prompt->action == UI_EXPORT && cycle_export(app))
        return;
    if (!prompt->tabs)
        prompt->typed = prompt->line;
    ui_offers offers = ui_complete(app, prompt->action, &prompt->typed);
    if (!offers.count)
        return;
    const char *word = offers.words[prompt->tabs++ % offers.count];
    bool quoted = strpbrk(word, " ,()") && (prompt->action == UI_FILTER || prompt->action == UI_PROMPT);
    char text[UI_TEXT_MAX];
    snprintf(text, sizeof text, quoted ? "\"%s\"" : "%s", word);
    prompt->line = prompt->typed;
    prompt->recalled = 0;
    ui_line_replace(&prompt->line, offers.start, text, strlen(text));
}

/* A line that names no action may be an address. */
static bool perform_line(ui_app *app, char *line, ds_error *err)
{
    const char *name = strsep(&line, " ");
    const char *argument = line ? line + strspn(line, " ") : NULL;
    ui_action action = strcmp(name, "q") == 0 ? UI_QUIT : ui_action_find(name);
    ds_address address;
    if (!action && !argument && app->store && ds_address_parse(app->study, name, &address, err))
        return ui_open_subject(app, ui_subject_at(address), err);
    if (!action && (argument || !app->store || !strchr(name, ':')))
        return ds_fail_usage(err, "\"%s\" is neither an action nor a model; %s lists the actions", name,
                             ui_key(app, UI_HELP).text);
    if (action && argument && !ui_actions[action].argument)
        return ds_fail_usage(err, "%s takes nothing after it", name);
    return action && ui_perform(app, action, argument, err);
}

/* After a mistake in what was typed, the prompt stays open for another try. */
static bool submit(ui_app *app, ds_error *err)
{
    ui_prompt *prompt = &app->prompt;
    ui_action action = prompt->action;
    ui_line line = prompt->line;
    char *text = ds_cell_trim(line.text), entry[2 * UI_TEXT_MAX];
    snprintf(entry, sizeof entry, "%s %s", ui_actions[action].name, text);
    if (*text)
        ui_history_add(prompt, action == UI_PROMPT ? text : entry);
    prompt->action = UI_NO_ACTION;
    if (action == UI_PROMPT ? !*text || perform_line(app, text, err) : ui_perform(app, action, text, err))
        return true;
    if (err->kind == DS_USAGE && *text)
        prompt->action = action;
    return false;
}

bool ui_prompt_key(ui_app *app, int key, ds_error *err)
{
    ui_prompt *prompt = &app->prompt;
    bool searching = prompt->action == UI_SEARCH && ui_top(app)->type != &ui_overview_view;
    if (key != UI_KEY_TAB)
        prompt->tabs = 0;
    if (key == UI_KEY_ENTER)
        return submit(app, err);
    if (key == UI_KEY_ESCAPE || key == UI_CONTROL('C') || key == UI_CONTROL('G') ||
        (key == UI_KEY_BACKSPACE && !*prompt->line.text && prompt->action == UI_PROMPT))
        prompt->action = UI_NO_ACTION;
    else if (key == UI_KEY_TAB)
        complete(app);
    else if (key == UI_KEY_UP || key == UI_KEY_DOWN || key == UI_CONTROL('P') || key == UI_CONTROL('N'))
        recall(prompt, key == UI_KEY_UP || key == UI_CONTROL('P'));
    else
        ui_line_edit(&prompt->line, key);
    if (searching) {
        ui_pane_move_to(ui_focused(app), prompt->origin);
        if (prompt->action && *prompt->line.text)
            ui_pane_search(ui_focused(app), prompt->line.text, prompt->origin, false);
    }
    return true;
}

int ui_prompt_draw(ui_app *app, int y)
{
    const ui_prompt *prompt = &app->prompt;
    int width = app->screen->width;
    char lead[64], before[UI_TEXT_MAX];
    if (prompt->action == UI_PROMPT || prompt->action == UI_SEARCH)
        snprintf(lead, sizeof lead, prompt->action == UI_PROMPT ? ":" : "/");
    else
        snprintf(lead, sizeof lead, "%s: ", ui_actions[prompt->action].name);
    int x = ui_put(app, 0, y, width / 2, lead, UI_ACCENT);
    snprintf(before, sizeof before, "%.*s", (int)prompt->line.cursor, prompt->line.text);
    const char *shown = before;
    while (*shown && x + ui_width(app, shown) >= width - 1)
        ds_text_next(&shown);
    ui_put(app, x, y, width - x, prompt->line.text + (shown - before), UI_PLAIN);
    return x + ui_width(app, shown);
}

void ui_prompt_draw_offers(ui_app *app, int y)
{
    const ui_prompt *prompt = &app->prompt;
    ui_offers offers = ui_complete(app, prompt->action, prompt->tabs ? &prompt->typed : &prompt->line);
    int x = 1, width = app->screen->width;
    if (!offers.count) {
        ui_put(app, x, y, width - x,
               prompt->action == UI_EXPORT ? "Tab: the next of " UI_EXPORT_KINDS
                                             " · options may follow the file"
                                           : ui_actions[prompt->action].help,
               UI_FAINT);
        return;
    }
    size_t current = prompt->tabs ? (prompt->tabs - 1) % offers.count : DS_NONE;
    x += ui_put(app, x, y, width - x, "Tab", UI_ACCENT) + 1;
    for (size_t i = prompt->tabs && current > 1 ? current - 1 : 0; i < offers.count && x < width; i++)
        x += ui_put(app, x, y, width - x, offers.words[i], i == current ? UI_CURSOR : UI_PLAIN) + 2;
}
