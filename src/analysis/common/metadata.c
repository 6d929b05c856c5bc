#include <stdlib.h>
#include <string.h>

#include "analysis/common/metadata.h"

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
    for (size_t n = 1; ds_table_find(table, name) != DS_NONE; n++)
        name = n == 1 ? ds_run_text(run, "meta_%s", word) : ds_run_text(run, "meta%zu_%s", n, word);
    ds_table_add_column(table, &(ds_column){name, "from the metadata", type, 0});
    return name;
}

/* CNN and cnn are one group, as they are to --where. */
static int by_text(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

bool ds_run_groups(ds_run *run, const char *column, ds_groups *groups)
{
    *groups = (ds_groups){.names = ds_new(run->arena, const char *, run->model_count, run->err),
                          .of_model = ds_new(run->arena, size_t, run->model_count, run->err)};
    if (!groups->names || !groups->of_model)
        return false;
    size_t count = 0;
    for (size_t m = 0; column && m < run->model_count; m++)
        if ((groups->names[count] = ds_model_metadata(run->models[m]->record, column)))
            count++;
    qsort(groups->names, count, sizeof *groups->names, by_text);
    for (size_t i = 0; i < count; i++)
        if (!i || strcasecmp(groups->names[i], groups->names[groups->count - 1]) != 0)
            groups->names[groups->count++] = groups->names[i];
    for (size_t m = 0; m < run->model_count; m++) {
        const char *value = column ? ds_model_metadata(run->models[m]->record, column) : NULL;
        const char **found =
            value ? bsearch(&value, groups->names, groups->count, sizeof value, by_text) : NULL;
        groups->of_model[m] = found ? (size_t)(found - groups->names) : DS_NONE;
    }
    return true;
}
