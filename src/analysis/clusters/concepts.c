#include "analysis/clusters/concepts.h"

#include "analysis/common/holders.h"

size_t ds_count_networks(const ds_run *run, const bool *has, const bool *counted)
{
    ds_arena scratch = {0};
    bool *seen = ds_few(&scratch, bool, run->network_count);
    size_t count = 0;

    for (size_t m = 0; m < run->model_count; m++) {
        if (!has[m] || (counted && !counted[m]) || seen[run->network_of[m]])
            continue;

        seen[run->network_of[m]] = true;
        count++;
    }

    ds_arena_free(&scratch);
    return count;
}

double ds_concept_presence(const ds_concepts *concepts, size_t concept, size_t m)
{
    return ds_table_number(concepts->presence, concept, concepts->column_of[m]);
}

double ds_concept_share(const ds_run *run, const ds_concepts *concepts, size_t concept, const bool *counted)
{
    ds_arena scratch = {0};
    bool *has = ds_few(&scratch, bool, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        has[m] = ds_is_held(ds_concept_presence(concepts, concept, m));

    size_t holding = ds_count_networks(run, has, counted);
    ds_arena_free(&scratch);
    return (double)holding / (double)ds_count_networks(run, counted, NULL);
}

static void index_members(const ds_run *run, ds_concepts *concepts)
{
    const ds_table *members = concepts->members;
    concepts->of_dim = ds_few(run->arena, size_t, run->dim_count);
    for (size_t i = 0; i < run->dim_count; i++)
        concepts->of_dim[i] = DS_NONE;

    for (size_t row = 0; row < members->row_count; row++) {
        size_t m = ds_run_find_model(run, ds_get_text(members, row, "model"));
        size_t dim = (size_t)ds_get_number(members, row, "dim");
        if (m != DS_NONE)
            concepts->of_dim[run->first_dim[m] + dim] = (size_t)ds_get_number(members, row, "cluster");
    }
}

static void index_representatives(const ds_run *run, ds_concepts *concepts)
{
    concepts->representatives = ds_few(run->arena, ds_address, concepts->count);
    for (size_t c = 0; c < concepts->count; c++) {
        const ds_model *model = ds_study_find(run->study, ds_get_text(concepts->clusters, c, "model"));
        concepts->representatives[c] =
            (ds_address){model, (size_t)ds_get_number(concepts->clusters, c, "dim")};
    }
}

static void index_columns(const ds_run *run, ds_concepts *concepts)
{
    concepts->column_of = ds_few(run->arena, size_t, run->model_count);
    for (size_t m = 0; m < run->model_count; m++) {
        const char *column = ds_column_of_model(run->study, run->models[m]->name, run->arena);
        concepts->column_of[m] = ds_table_find(concepts->presence, column);
    }
}

bool ds_run_concepts(ds_run *run, const ds_progress *progress, ds_concepts *concepts)
{
    /* No paper has concepts, so they keep their numbers under --as-published. */
    ds_run plain = *run;
    plain.as_published = false;

    ds_result result;
    const ds_setting settings[] = {{"cut", NULL}, {0}};
    if (!ds_run_other(&plain, &ds_analysis_clusters, settings, progress, &result))
        return false;

    *concepts = (ds_concepts){
        .count = result.tables[0].table->row_count,
        .clusters = result.tables[0].table,
        .members = result.tables[1].table,
        .presence = result.tables[2].table,
    };
    index_members(run, concepts);
    index_representatives(run, concepts);
    index_columns(run, concepts);
    return true;
}
