/* The list of analyses. */
#include <string.h>

#include "analysis/analysis.h"

const ds_analysis *const ds_analyses[] = {
#define ANALYSIS(name) &ds_analysis_##name,
#include "analysis/analyses.def"
#undef ANALYSIS
};
const size_t ds_analysis_count = DS_COUNT(ds_analyses);

const char *ds_question_text(ds_question question)
{
    static const char *const TEXTS[] = {
        [DS_QUESTION_SHARED] = "What do these models share?",
        [DS_QUESTION_MEANING] = "What is this dimension?",
        [DS_QUESTION_STANDING] = "Where does my model stand?",
        [DS_QUESTION_ROBUST] = "Is that robust?",
        [DS_QUESTION_BRAINS] = "Does it predict brains and behaviour?",
    };
    return TEXTS[question];
}

const ds_analysis *ds_analysis_find(const char *name, ds_error *err)
{
    for (size_t i = 0; i < ds_analysis_count; i++)
        if (strcmp(ds_analyses[i]->name, name) == 0)
            return ds_analyses[i];

    ds_buffer names = {0};
    for (size_t i = 0; i < ds_analysis_count; i++)
        ds_buffer_format(&names, "%s%s", i ? ", " : "", ds_analyses[i]->name);
    ds_error_set(err, DS_USAGE, "no analysis is named '%s'; there are: %s", name, ds_buffer_string(&names));
    ds_buffer_free(&names);
    return NULL;
}

double ds_get_number(const ds_table *table, size_t row, const char *column)
{
    return ds_table_number(table, row, ds_table_find(table, column));
}

const char *ds_get_text(const ds_table *table, size_t row, const char *column)
{
    return ds_table_text(table, row, ds_table_find(table, column));
}

/* What it lacks or, failing that, the options that it requires. */
static const char *describe_needs(const ds_analysis_status *status, ds_arena *arena)
{
    if (status->lack && status->remedy)
        return ds_format(arena, "%s: %s", status->lack, status->remedy);
    if (status->lack)
        return status->lack;

    const char *needs = "";
    for (const ds_option *option = status->request.analysis->options; option->name; option++)
        if (option->required && !ds_request_text(&status->request, option->name))
            needs = ds_format(arena, "%s%s--%s %s", needs, *needs ? " " : "", option->name, option->value);
    return needs;
}

ds_table *ds_analyses_table(const ds_analysis_status *statuses, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"analysis", "its name, for `dimscope analyze`", DS_COLUMN_TEXT, 0},
        {"group", "its subject in the papers", DS_COLUMN_TEXT, 0},
        {"state", "of its newest result: missing, running, stale or ready", DS_COLUMN_TEXT, 0},
        {"needs", "what it still needs, and the command that supplies it", DS_COLUMN_TEXT, 0},
        {"summary", "what it shows", DS_COLUMN_TEXT, 0},
        {"question", "what it helps to answer", DS_COLUMN_TEXT, 0},
        {"main", "1 for those that most studies need", DS_COLUMN_INTEGER, 0},
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < ds_analysis_count; i++) {
        const ds_analysis *analysis = ds_analyses[i];
        ds_table_add_row(table);
        ds_table_put_text(table, analysis->name);
        ds_table_put_text(table, analysis->group);
        ds_table_put_text(table, ds_state_name(statuses[i].state));
        ds_table_put_text(table, describe_needs(&statuses[i], arena));
        ds_table_put_text(table, analysis->summary);
        ds_table_put_text(table, ds_question_text(analysis->question));
        ds_table_put_number(table, analysis->is_main);
    }
    return ds_table_check(table, err) ? table : NULL;
}
