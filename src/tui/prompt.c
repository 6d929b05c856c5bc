/* The prompt: its keys, its history and completion, and what Enter does with the line. */
#include <string.h>

#include "labels/labels.h"
#include "tui/app.h"

static void suggest_note(ui_app *app, ds_buffer *out)
{
    ds_error ignored;
    ds_address dim;
    if (!ui_need_address(app, true, &dim, &ignored))
        return;
    ds_label_list all;
    if (!ds_labels_load(app->study, &app->scratch, &all, &ignored))
        return;

    ds_label_list labels = ds_labels_of(&all, dim);
    const ds_label_record *own = ds_labels_by(&labels, app->settings.rater, DS_TRIAL_FIRST);
    if (own)
        ds_buffer_text(out, own->note);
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
    prompt->tabs = 0;
    prompt->recalled = 0;
    prompt->origin = place->cursor;
}

/* What the history's entry would put on this prompt, or NULL if it is another action's. */
static const char *recollection(const ui_prompt *prompt, size_t back)
{
    const char *entry = prompt->history[prompt->history_count - back];
    if (prompt->action == UI_PROMPT)
        return entry;

    const char *name = ui_actions[prompt->action].name;
    size_t length = strlen(name);
    if (!ds_text_starts(entry, name) || entry[length] != ' ')
        return NULL;
    return entry + length + 1;
}

static void recall_older(ui_prompt *prompt)
{
    if (!prompt->recalled)
        prompt->typed = prompt->line;

    for (size_t back = prompt->recalled + 1; back <= prompt->history_count; back++) {
        const char *text = recollection(prompt, back);
        if (text) {
            prompt->recalled = back;
            ui_line_set(&prompt->line, text);
            return;
        }
    }
}

/* After the newest entry comes what was being typed. */
static void recall_newer(ui_prompt *prompt)
{
    if (!prompt->recalled)
        return;

    size_t back = prompt->recalled - 1;
    while (back > 0 && !recollection(prompt, back))
        back--;

    prompt->recalled = back;
    ui_line_set(&prompt->line, back ? recollection(prompt, back) : prompt->typed.text);
}

static ui_line export_suggestion(const ui_app *app, size_t kind)
{
    ds_buffer text = {0};
    ui_export_suggestion(app, ds_choice_at(UI_EXPORT_KINDS, kind).text, &text);

    ui_line line;
    ui_line_set(&line, ds_buffer_string(&text));
    ds_buffer_free(&text);
    return line;
}

static bool is_export_kind(size_t kind)
{
    return *ds_choice_at(UI_EXPORT_KINDS, kind).text;
}

/* On the suggestion that `e` starts with, Tab goes on to the next kind. */
static bool cycle_export(ui_app *app)
{
    for (size_t kind = 0; is_export_kind(kind); kind++) {
        if (strcmp(export_suggestion(app, kind).text, app->prompt.line.text) == 0) {
            app->prompt.line = export_suggestion(app, is_export_kind(kind + 1) ? kind + 1 : 0);
            return true;
        }
    }
    return false;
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

    const char *word = offers.words[prompt->tabs % offers.count];
    prompt->tabs++;

    bool quoted = strpbrk(word, " ,()") && (prompt->action == UI_FILTER || prompt->action == UI_PROMPT);
    char text[UI_TEXT_MAX];
    snprintf(text, sizeof text, quoted ? "\"%s\"" : "%s", word);

    prompt->line = prompt->typed;
    prompt->recalled = 0;
    ui_line_replace(&prompt->line, offers.start, text, strlen(text));
}

static bool fail_unknown(const ui_app *app, const char *word, ds_error *err)
{
    return ds_fail_usage(err, "\"%s\" is neither an action nor a model; %s lists the actions", word,
                         ui_key(app, UI_HELP).text);
}

static bool open_address(ui_app *app, const char *word, ds_error *err)
{
    ds_address address;
    if (ds_address_parse(app->study, word, &address, err))
        return ui_open_subject(app, ui_subject_at(address), err);

    /* With a colon it was meant as an address, and the parser's own message says more. */
    if (strchr(word, ':'))
        return false;
    return fail_unknown(app, word, err);
}

/* A line that names no action may be an address. */
static bool perform_line(ui_app *app, char *line, ds_error *err)
{
    if (!*line)
        return true;

    const char *name = strsep(&line, " ");
    const char *argument = line ? line + strspn(line, " ") : NULL;
    ui_action action = strcmp(name, "q") == 0 ? UI_QUIT : ui_action_find(name);

    if (!action && !argument && app->store)
        return open_address(app, name, err);
    if (!action)
        return fail_unknown(app, name, err);
    if (argument && !ui_actions[action].argument)
        return ds_fail_usage(err, "%s takes nothing after it", name);
    return ui_perform(app, action, argument, err);
}

static void remember(ui_prompt *prompt, const char *text)
{
    char entry[2 * UI_TEXT_MAX];
    snprintf(entry, sizeof entry, "%s %s", ui_actions[prompt->action].name, text);
    ui_history_add(prompt, prompt->action == UI_PROMPT ? text : entry);
}

/* After a mistake in what was typed, the prompt stays open for another try. */
static bool submit(ui_app *app, ds_error *err)
{
    ui_prompt *prompt = &app->prompt;
    ui_line line = prompt->line;
    char *text = ds_cell_trim(line.text);
    if (*text)
        remember(prompt, text);

    /* It is closed first, since the action may open it again. */
    ui_action action = prompt->action;
    prompt->action = UI_NO_ACTION;
    bool ok = action == UI_PROMPT ? perform_line(app, text, err) : ui_perform(app, action, text, err);

    if (!ok && err->kind == DS_USAGE && *text)
        prompt->action = action;
    return ok;
}

static bool closes(const ui_prompt *prompt, int key)
{
    if (key == UI_KEY_BACKSPACE)
        return prompt->action == UI_PROMPT && !*prompt->line.text;
    return key == UI_KEY_ESCAPE || key == UI_CONTROL('C') || key == UI_CONTROL('G');
}

/* The cursor follows the typing, and goes back if the search is given up. */
static void follow_search(ui_app *app)
{
    const ui_prompt *prompt = &app->prompt;
    ui_pane_move_to(ui_focused(app), prompt->origin);
    if (prompt->action && *prompt->line.text)
        ui_pane_search(ui_focused(app), prompt->line.text, prompt->origin, false);
}

bool ui_prompt_key(ui_app *app, int key, ds_error *err)
{
    ui_prompt *prompt = &app->prompt;
    if (key != UI_KEY_TAB)
        prompt->tabs = 0;
    if (key == UI_KEY_ENTER)
        return submit(app, err);

    bool searches_pane = prompt->action == UI_SEARCH && ui_top(app)->type != &ui_overview_view;
    if (closes(prompt, key))
        prompt->action = UI_NO_ACTION;
    else if (key == UI_KEY_TAB)
        complete(app);
    else if (key == UI_KEY_UP || key == UI_CONTROL('P'))
        recall_older(prompt);
    else if (key == UI_KEY_DOWN || key == UI_CONTROL('N'))
        recall_newer(prompt);
    else
        ui_line_edit(&prompt->line, key);

    if (searches_pane)
        follow_search(app);
    return true;
}

int ui_prompt_draw(ui_app *app, int y)
{
    const ui_prompt *prompt = &app->prompt;
    char lead[64];
    if (prompt->action == UI_PROMPT)
        snprintf(lead, sizeof lead, ":");
    else if (prompt->action == UI_SEARCH)
        snprintf(lead, sizeof lead, "/");
    else
        snprintf(lead, sizeof lead, "%s: ", ui_actions[prompt->action].name);

    int width = app->screen->width;
    int x = ui_put(app, 0, y, width / 2, lead, UI_ACCENT);
    return ui_put_line(app, x, y, width, &prompt->line, UI_PLAIN);
}

static const char *advice(ui_action action)
{
    if (action == UI_EXPORT)
        return "Tab: the next of " UI_EXPORT_KINDS " · options may follow the file";
    return ui_actions[action].help;
}

void ui_prompt_draw_offers(ui_app *app, int y)
{
    const ui_prompt *prompt = &app->prompt;
    int x = 1;
    int width = app->screen->width;

    ui_offers offers = ui_complete(app, prompt->action, prompt->tabs ? &prompt->typed : &prompt->line);
    if (!offers.count) {
        ui_put(app, x, y, width - x, advice(prompt->action), UI_FAINT);
        return;
    }

    /* They scroll, so that the one that Tab has taken comes second. */
    size_t taken = DS_NONE;
    size_t first = 0;
    if (prompt->tabs) {
        taken = (prompt->tabs - 1) % offers.count;
        first = DS_MAX(taken, 1) - 1;
    }

    x += ui_put(app, x, y, width - x, "Tab", UI_ACCENT) + 1;
    for (size_t i = first; i < offers.count && x < width; i++)
        x += ui_put(app, x, y, width - x, offers.words[i], i == taken ? UI_CURSOR : UI_PLAIN) + 2;
}
