/* What the word being typed may become. */
#include <string.h>
#include <strings.h>

#include "tui/app.h"

enum { MOST_OFFERS = 200 };

typedef struct {
    ui_app *app;
    const char *argument; /* up to the word */
    const char *word;
    ui_offers offers;
} search;

static void offer(search *s, const char *word)
{
    ui_offers *offers = &s->offers;
    if (!*word || offers->count == MOST_OFFERS || strncasecmp(word, s->word, strlen(s->word)) != 0)
        return;
    for (size_t i = offers->count; i-- > 0;)
        if (strcmp(offers->words[i], word) == 0)
            return;
    ds_error ignored;
    if ((offers->words[offers->count] = ds_arena_text(&s->app->scratch, word, &ignored)))
        offers->count++;
}

static void offer_choices(search *s, const char *choices)
{
    for (size_t i = 0; choices && *ds_choice_at(choices, i).text; i++)
        offer(s, ds_choice_at(choices, i).text);
}

static void offer_models(search *s)
{
    for (size_t i = 0; i < s->app->study->model_count; i++)
        offer(s, s->app->study->models[i].name);
}

static void offer_columns(search *s, const ds_table *table)
{
    for (size_t i = 0; table && i < table->column_count; i++)
        offer(s, table->columns[i].name);
}

/* After "COLUMN = " the column's values, after a whole test the conjunctions, and otherwise the columns. */
static void offer_in_filter(search *s, const ds_table *table)
{
    static const char operators[] = "=!<>~";
    const char *end = s->argument + strlen(s->argument);
    bool compares = false;
    for (; end > s->argument && (end[-1] == ' ' || strchr(operators, end[-1])); end--)
        compares |= end[-1] != ' ';
    const char *start = end;
    while (start > s->argument && !strchr(" (=<>~", start[-1]))
        start--;
    char previous[256];
    snprintf(previous, sizeof previous, "%.*s", (int)(end - start), start);
    size_t column = table ? ds_table_find(table, previous) : DS_NONE;
    if (compares)
        for (size_t row = 0; column != DS_NONE && row < table->row_count; row++)
            offer(s, ds_table_text(table, row, column));
    else if (column != DS_NONE)
        offer_choices(s, "=|!=|<|<=|>|>=|~|in|is");
    else if (*previous && ds_choice_position("and|or|not", ui_lower_case(previous).text) == DS_NONE)
        offer_choices(s, strcasecmp(previous, "is") == 0 ? "missing|not" : "and|or");
    else
        offer_columns(s, table);
}

static void offer_in_setting(search *s)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(s->argument, " ="), s->argument);
    offer_choices(s, ui_setting_choices(*name ? name : NULL));
}

static void offer_ranks(search *s)
{
    for (size_t i = 0; i < s->app->study->rank_count; i++) {
        char number[32];
        snprintf(number, sizeof number, "%zu", s->app->study->ranks[i]);
        offer(s, number);
    }
}

static void offer_arguments(search *s, ui_action action)
{
    const ds_table *table = ui_focused(s->app)->content.table;
    const ds_labelling *categories = &s->app->study->images->categories;
    const char *kind = ui_actions[action].argument ? ui_actions[action].argument : "";
    if (action == UI_X_AXIS || action == UI_Y_AXIS)
        table = ui_top(s->app)->panes[0].content.table;
    if (action == UI_COLOR && ui_atlas_holder(ui_top(s->app)) == ui_top(s->app)) {
        size_t count = 0;
        const char **columns = ds_metadata_columns(s->app->study, &count, &s->app->scratch);
        for (size_t i = 0; columns && i < count; i++)
            offer(s, columns[i]);
    } else if (strstr(kind, "COLUMN")) {
        offer_columns(s, table);
    }
    if (action == UI_FIND || action == UI_SEARCH)
        for (size_t i = 0; i < categories->class_count; i++)
            offer(s, categories->classes[i]);
    if (strstr(kind, "MODEL") || action == UI_FIND || action == UI_SEARCH)
        offer_models(s);
    if (action == UI_FILTER)
        offer_in_filter(s, table);
    if (action == UI_SET)
        offer_in_setting(s);
    if (action == UI_RANK)
        offer_ranks(s);
    if (action == UI_ANALYZE)
        for (size_t i = 0; i < ds_analysis_count; i++)
            offer(s, ds_analyses[i]->name);
    if (!*s->argument)
        offer_choices(s, action == UI_LABEL    ? DS_LABEL_CLASSES
                         : action == UI_EXPORT ? UI_EXPORT_KINDS
                         : action == UI_LOG    ? UI_LOG_AXES
                                               : NULL);
}

ui_offers ui_complete(ui_app *app, ui_action action, const ui_line *line)
{
    size_t start = line->cursor;
    while (start > 0 && !strchr(" ,(=<>~", line->text[start - 1]))
        start--;
    start += start < line->cursor && line->text[start] == '-';
    char before[UI_TEXT_MAX], word[UI_TEXT_MAX];
    snprintf(before, sizeof before, "%.*s", (int)start, line->text);
    snprintf(word, sizeof word, "%.*s", (int)(line->cursor - start), line->text + start);
    ds_error ignored;
    search s = {app, before, word, {start, 0, ds_new(&app->scratch, const char *, MOST_OFFERS, &ignored)}};
    if (!s.offers.words)
        return s.offers;
    if (action == UI_PROMPT && !*before) {
        for (action = 1; action < UI_ACTION_COUNT; action++)
            offer(&s, ui_actions[action].name);
        return s.offers;
    }
    if (action == UI_PROMPT) {
        char *rest = before;
        action = ui_action_find(strsep(&rest, " "));
        s.argument = rest ? rest : "";
    }
    offer_arguments(&s, action);
    return s.offers;
}
