/* What the word being typed may become. */
#include <string.h>
#include <strings.h>

#include "base/small.h"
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

    /* From the end, since equal values of a column tend to be neighbours. */
    for (size_t i = offers->count; i-- > 0;) {
        if (strcmp(offers->words[i], word) == 0)
            return;
    }
    ds_append(&s->app->scratch, offers->words, offers->count, ds_copy_text(&s->app->scratch, word));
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

/* Copies the last word of a filter that is no operator. Returns whether an operator follows it. */
static bool last_operand(const char *filter, char *word, size_t size)
{
    const char *end = filter + strlen(filter);
    bool has_operator = false;
    for (; end > filter && strchr(" =!<>~", end[-1]); end--)
        has_operator |= end[-1] != ' ';

    const char *start = end;
    while (start > filter && !strchr(" (=<>~", start[-1]))
        start--;
    snprintf(word, size, "%.*s", (int)(end - start), start);
    return has_operator;
}

static void offer_values(search *s, const ds_table *table, size_t column)
{
    for (size_t row = 0; column != DS_NONE && row < table->row_count; row++)
        offer(s, ds_table_text(table, row, column));
}

/* After "COLUMN = " the column's values, after a whole test the conjunctions, and otherwise the columns. */
static void offer_in_filter(search *s, const ds_table *table)
{
    char previous[256];
    bool compares = last_operand(s->argument, previous, sizeof previous);
    size_t column = table ? ds_table_find(table, previous) : DS_NONE;
    bool starts_test =
        !*previous || ds_choice_position("and|or|not", ui_lower_case(previous).text) != DS_NONE;

    if (compares)
        offer_values(s, table, column);
    else if (column != DS_NONE)
        offer_choices(s, "=|!=|<|<=|>|>=|~|in|is");
    else if (starts_test)
        offer_columns(s, table);
    else if (strcasecmp(previous, "is") == 0)
        offer_choices(s, "missing|not");
    else
        offer_choices(s, "and|or");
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

static void offer_categories(search *s)
{
    const ds_labelling *categories = &s->app->study->images->categories;
    for (size_t i = 0; i < categories->class_count; i++)
        offer(s, categories->classes[i]);
}

static void offer_analyses(search *s)
{
    for (size_t i = 0; i < ds_analysis_count; i++)
        offer(s, ds_analyses[i]->name);
}

/* An atlas is regrouped by what is known of the models, and any other chart coloured by its own columns. */
static void offer_colors(search *s)
{
    ui_app *app = s->app;
    if (ui_atlas_holder(ui_top(app)) != ui_top(app)) {
        offer_columns(s, ui_focused(app)->content.table);
        return;
    }

    size_t count = 0;
    const char **columns = ds_metadata_columns(app->study, &count, &app->scratch);
    for (size_t i = 0; columns && i < count; i++)
        offer(s, columns[i]);
}

static void offer_as_first_word(search *s, const char *choices)
{
    if (!*s->argument)
        offer_choices(s, choices);
}

/* By what actions.def calls its argument. */
static void offer_by_usage(search *s, const char *usage)
{
    if (!usage)
        return;
    if (strstr(usage, "COLUMN"))
        offer_columns(s, ui_focused(s->app)->content.table);
    if (strstr(usage, "MODEL"))
        offer_models(s);
}

static void offer_arguments(search *s, ui_action action)
{
    switch (action) {
    case UI_X_AXIS:
    case UI_Y_AXIS:
        offer_columns(s, ui_top(s->app)->panes[0].content.table);
        break;
    case UI_COLOR:
        offer_colors(s);
        break;
    case UI_FIND:
    case UI_SEARCH:
        offer_categories(s);
        offer_models(s);
        break;
    case UI_FILTER:
        offer_in_filter(s, ui_focused(s->app)->content.table);
        break;
    case UI_SET:
        offer_in_setting(s);
        break;
    case UI_RANK:
        offer_ranks(s);
        break;
    case UI_ANALYZE:
        offer_analyses(s);
        break;
    case UI_LABEL:
        offer_as_first_word(s, DS_LABEL_CLASSES);
        break;
    case UI_EXPORT:
        offer_as_first_word(s, UI_EXPORT_KINDS);
        break;
    case UI_LOG:
        offer_as_first_word(s, UI_LOG_AXES);
        break;
    default:
        offer_by_usage(s, ui_actions[action].argument);
    }
}

static void offer_actions(search *s)
{
    for (ui_action action = UI_NO_ACTION + 1; action < UI_ACTION_COUNT; action++)
        offer(s, ui_actions[action].name);
}

/* The minus of a descending sort is no part of the word. */
static size_t word_start(const ui_line *line)
{
    size_t start = line->cursor;
    while (start > 0 && !strchr(" ,(=<>~", line->text[start - 1]))
        start--;
    if (start < line->cursor && line->text[start] == '-')
        start++;
    return start;
}

ui_offers ui_complete(ui_app *app, ui_action action, const ui_line *line)
{
    size_t start = word_start(line);
    char before[UI_TEXT_MAX], word[UI_TEXT_MAX];
    snprintf(before, sizeof before, "%.*s", (int)start, line->text);
    snprintf(word, sizeof word, "%.*s", (int)(line->cursor - start), line->text + start);
    search s = {app, before, word, {.start = start}};

    if (action != UI_PROMPT) {
        offer_arguments(&s, action);
    } else if (!*before) {
        offer_actions(&s);
    } else {
        char *rest = before;
        ui_action named = ui_action_find(strsep(&rest, " "));
        s.argument = rest ? rest : "";
        offer_arguments(&s, named);
    }
    return s.offers;
}
