/* From tables about layers to numbers about networks. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/groupings.h"

const char **ds_run_distinct(ds_run *run, const ds_table *table, const char *column, size_t *count)
{
    const char **texts = ds_new(run->arena, const char *, table->row_count, run->err);
    *count = 0;
    for (size_t row = 0, c = ds_table_find(table, column); texts && row < table->row_count; row++) {
        size_t known = 0;
        while (known < *count && strcmp(texts[known], ds_table_text(table, row, c)) != 0)
            known++;
        if (known == *count)
            texts[(*count)++] = ds_table_text(table, row, c);
    }
    return texts;
}

double *ds_run_per_model(ds_run *run, const ds_table *table, const char *column, const char *key,
                         const char *value)
{
    ds_moments *sums = ds_new(run->arena, ds_moments, run->model_count, run->err);
    double *means = sums ? ds_new(run->arena, double, run->model_count, run->err) : NULL;
    size_t numbers = ds_table_find(table, column), keys = key ? ds_table_find(table, key) : DS_NONE;
    size_t kinds = ds_table_find(table, "kind");
    for (size_t row = 0; means && row < table->row_count; row++) {
        /* A recording may have the name of a model. */
        bool wanted = (!key || !strcmp(ds_table_text(table, row, keys), value)) &&
                      strcmp(ds_table_text(table, row, kinds), "recording") != 0;
        size_t m = wanted ? ds_run_find_model(run, ds_table_text(table, row, 0)) : DS_NONE;
        if (m != DS_NONE)
            ds_moments_add(&sums[m], ds_table_number(table, row, numbers));
    }
    for (size_t m = 0; means && m < run->model_count; m++)
        means[m] = ds_moments_mean(sums[m]);
    return means;
}

double ds_model_depth(const ds_model *model)
{
    const char *text = model ? ds_model_metadata(model->record, "depth") : NULL;
    double depth;
    return text && ds_parse_number(text, &depth) ? depth : NAN;
}

double *ds_run_layer_means(ds_run *run, const double *per_model)
{
    size_t count = run->model_count, last = (size_t)ds_request_number(run->request, "last");
    double *depths = per_model ? ds_new(run->arena, double, 2 * count, run->err) : NULL;
    if (!depths)
        return NULL;
    double *late = depths + count;
    for (size_t m = 0; m < count; m++)
        depths[m] = isnan(per_model[m]) ? NAN : ds_model_depth(run->models[m]);
    for (size_t m = 0; m < count; m++) {
        size_t deeper = 0;
        for (size_t o = 0; o < count; o++)
            deeper += run->network_of[o] == run->network_of[m] && depths[o] > depths[m];
        late[m] = deeper < last ? per_model[m] : NAN;
    }
    return ds_run_network_means(run, late);
}

const char *ds_run_network_name(const ds_run *run, size_t network)
{
    size_t m = 0;
    while (run->network_of[m] != network)
        m++;
    return run->models[m]->network;
}

bool ds_run_narrowed(const ds_run *run, bool (*keeps)(const ds_model *model), ds_run *narrow)
{
    *narrow = (ds_run){.study = run->study,
                       .request = run->request,
                       .resources = run->resources,
                       .arena = run->arena,
                       .err = run->err,
                       .models = ds_new(run->arena, const ds_model *, run->model_count, run->err)};
    for (size_t m = 0; narrow->models && m < run->model_count; m++)
        if (keeps(run->models[m]))
            narrow->models[narrow->model_count++] = run->models[m];
    return narrow->models != NULL;
}
