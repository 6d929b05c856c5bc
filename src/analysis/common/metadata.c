#include "analysis/common/metadata.h"

#include <stdlib.h>
#include <string.h>

const char **ds_run_chosen_metadata(ds_run *run, bool comparisons, size_t *count)
{
    if (ds_request_text(run->request, "by"))
        return ds_request_list(run->request, "by", count, run->arena);

    size_t all;
    const char **columns = ds_metadata_columns(run->study, &all, run->arena);
    const char **chosen = ds_few(run->arena, const char *, all);

    *count = 0;
    for (size_t c = 0; c < all; c++)
        if (ds_is_comparison_column(columns[c]) == comparisons)
            chosen[(*count)++] = columns[c];
    return chosen;
}

const char *ds_run_metadata_column(ds_run *run, ds_table *table, const char *column, ds_column_type type)
{
    char *word = ds_copy_text(run->arena, column);
    ds_text_to_name(word);

    const char *name = word;
    if (ds_table_find(table, name) != DS_NONE)
        name = ds_run_text(run, "meta_%s", word);
    for (size_t n = 2; ds_table_find(table, name) != DS_NONE; n++)
        name = ds_run_text(run, "meta%zu_%s", n, word);

    ds_table_add_column(table, &(ds_column){name, "from the metadata", type, 0});
    return name;
}

const char *ds_run_corrected_p(ds_run *run, const char *name, double p)
{
    ds_run_measure(run, ds_run_text(run, "%s_p_corrected", name), p, "p times the number of columns tested");
    return ds_run_text(run, "corrected %s", ds_shown_p(p).text);
}

/* CNN and cnn are one group, as they are to --where. */
static int by_text(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *value_of(const ds_run *run, size_t m, const char *column)
{
    return column ? ds_model_metadata(run->models[m]->record, column) : NULL;
}

static void list_names(const ds_run *run, const char *column, ds_groups *groups)
{
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const char *value = value_of(run, m, column);
        if (value)
            groups->names[count++] = value;
    }
    qsort((void *)groups->names, count, sizeof *groups->names, by_text);

    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcasecmp(groups->names[i], groups->names[groups->count - 1]) != 0)
            groups->names[groups->count++] = groups->names[i];
}

static size_t find_group(const ds_groups *groups, const char *value)
{
    if (!value)
        return DS_NONE;

    const char **found = (const char **)bsearch((const void *)&value, (const void *)groups->names,
                                                groups->count, sizeof value, by_text);
    return (size_t)(found - groups->names);
}

bool ds_run_groups(ds_run *run, const char *column, ds_groups *groups)
{
    *groups = (ds_groups){.names = ds_new(run->arena, const char *, run->model_count, run->err),
                          .of_model = ds_new(run->arena, size_t, run->model_count, run->err)};
    if (!groups->names || !groups->of_model)
        return false;

    list_names(run, column, groups);
    for (size_t m = 0; m < run->model_count; m++)
        groups->of_model[m] = find_group(groups, value_of(run, m, column));
    return true;
}
