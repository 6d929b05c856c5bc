/* From tables about layers to numbers about networks. */
#include <math.h>
#include <string.h>

#include "analysis/common/across.h"
#include "analysis/common/groupings.h"

const char **ds_run_distinct(ds_run *run, const ds_table *table, const char *column, size_t *count)
{
    const char **texts = ds_few(run->arena, const char *, table->row_count);
    size_t c = ds_table_find(table, column);
    *count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = ds_table_text(table, row, c);
        size_t known = 0;
        while (known < *count && strcmp(texts[known], text) != 0)
            known++;
        if (known == *count)
            texts[(*count)++] = text;
    }
    return texts;
}

double *ds_run_per_model(ds_run *run, const ds_table *table, const char *column, const char *key,
                         const char *value)
{
    ds_moments *sums = ds_few(run->arena, ds_moments, run->model_count);
    size_t numbers = ds_table_find(table, column);
    size_t keys = key ? ds_table_find(table, key) : DS_NONE;
    size_t kinds = ds_table_find(table, "kind");
    for (size_t row = 0; row < table->row_count; row++) {
        if (key && strcmp(ds_table_text(table, row, keys), value) != 0)
            continue;
        /* A recording may have the name of a model. */
        if (strcmp(ds_table_text(table, row, kinds), "recording") == 0)
            continue;

        size_t m = ds_run_find_model(run, ds_table_text(table, row, 0));
        if (m != DS_NONE)
            ds_moments_add(&sums[m], ds_table_number(table, row, numbers));
    }

    double *means = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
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
    size_t count = run->model_count;
    double *depths = ds_few(run->arena, double, count);
    for (size_t m = 0; m < count; m++)
        depths[m] = isnan(per_model[m]) ? NAN : ds_model_depth(run->models[m]);

    size_t last = (size_t)ds_request_number(run->request, "last");
    double *late = ds_few(run->arena, double, count);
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

ds_run ds_run_narrowed(const ds_run *run, bool (*keeps)(const ds_model *model))
{
    ds_run narrow = {.study = run->study,
                     .request = run->request,
                     .as_published = run->as_published,
                     .resources = run->resources,
                     .arena = run->arena,
                     .err = run->err,
                     .models = ds_few(run->arena, const ds_model *, run->model_count)};
    for (size_t m = 0; m < run->model_count; m++)
        if (keeps(run->models[m]))
            narrow.models[narrow.model_count++] = run->models[m];
    return narrow;
}
