/* The clusters as tables. */
#include <math.h>

#include "analysis/clusters/find.h"
#include "analysis/common/across.h"
#include "analysis/common/holders.h"
#include "study/tables.h"

#define CLUSTER_COLUMN DS_INTEGER("cluster", "its number, from 0")

static ds_table *list_clusters(ds_run *run, const ds_cluster *clusters, size_t count)
{
    ds_table *table = ds_run_table(
        run, "clusters", "Clusters, the most widely shared first",
        DS_COLUMNS(CLUSTER_COLUMN, DS_INTEGER("size", "its dimensions"),
                   DS_INTEGER("models", "how many have one in it"),
                   DS_INTEGER("networks", "the same, with layers of a network as one"),
                   DS_NUMBER("universality", "the mean of its dimensions"),
                   DS_TEXT("model", "of its representative"), DS_INTEGER("dim", "its representative"),
                   DS_TEXT("top_categories", "of its representative"),
                   DS_INTEGER("holding_models", "how many hold its representative, whole or in pieces"),
                   DS_INTEGER("holding_networks", "the same, with layers of a network as one"),
                   RECURRENCE_COLUMN));

    for (size_t c = 0; table && c < count; c++) {
        const ds_cluster *cluster = &clusters[c];
        ds_address representative = cluster->representative->dim;

        ds_table_add_row(table);
        DS_PUT_NUMBERS(table, (double)c, (double)cluster->size, (double)cluster->with_member.models,
                       (double)cluster->with_member.networks, cluster->universality);
        ds_table_put_text(table, representative.model->name);
        ds_table_put_number(table, (double)representative.dim);
        ds_put_dim_name(table, run->study, representative);
        DS_PUT_NUMBERS(table, (double)cluster->holding.models, (double)cluster->holding.networks,
                       ds_dim_recurrence(representative));
    }
    return table;
}

static bool list_members(ds_run *run, const ds_cluster *clusters, size_t count)
{
    ds_table *table =
        ds_run_table(run, "members", "The dimensions of each cluster",
                     DS_COLUMNS(CLUSTER_COLUMN, DS_MODEL_COLUMN, DS_DIM_COLUMN,
                                DS_NUMBER("correlation", "with the cluster's mean"),
                                DS_INTEGER("representative", "1 for the cluster's representative"),
                                DS_UNIVERSALITY_COLUMN, RECURRENCE_COLUMN));
    if (!table)
        return false;

    for (size_t c = 0; c < count; c++) {
        for (size_t i = 0; i < clusters[c].size; i++) {
            const ds_cluster_member *member = &clusters[c].members[i];

            ds_table_add_row(table);
            ds_table_put_number(table, (double)c);
            ds_table_put_text(table, member->dim.model->name);
            DS_PUT_NUMBERS(table, (double)member->dim.dim, member->correlation,
                           member == clusters[c].representative, ds_dim_universality(member->dim),
                           ds_dim_recurrence(member->dim));
        }
    }
    return true;
}

static bool list_presence(ds_run *run, const ds_cluster *clusters, size_t count)
{
    ds_table *table = ds_run_table(run, "presence", "The presence of each representative in each model",
                                   DS_COLUMNS(CLUSTER_COLUMN));
    if (!table)
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        const char *name = ds_column_of_model(run->study, run->models[m]->name, run->arena);
        ds_table_add_column(table, &(ds_column)DS_NUMBER(name, "its presence in this model"));
    }

    for (size_t c = 0; c < count; c++) {
        ds_table_add_row(table);
        ds_table_put_number(table, (double)c);
        for (size_t m = 0; m < run->model_count; m++)
            ds_table_put_number(table, clusters[c].presence[m]);
    }
    return true;
}

static void sum_up(ds_run *run, const ds_cluster *clusters, size_t count)
{
    size_t dims = 0, spanning = 0, held = 0;
    for (const ds_cluster *cluster = clusters; cluster < clusters + count; cluster++) {
        dims += cluster->size;
        spanning += cluster->with_member.networks > 1;
        held += cluster->holding.networks > 1;
    }

    const char *all = ds_run_count(run, "clusters", count, "how many there are");
    const char *of_dims = ds_run_count(run, "dimensions", dims, "that are in them");
    const char *wide = ds_run_count(run, "spanning", spanning, "clusters with members from several networks");
    const char *cut = ds_run_measure(run, "cut", ds_request_number(run->request, "cut"), "from --cut");
    ds_run_note(run, "Cut at %s, %s dimensions form %s clusters, of which %s span two or more %s.", cut,
                of_dims, all, wide, ds_run_unit(run));

    ds_run_note(run, "The representatives of %s are held by two or more %s, whole or in pieces.",
                ds_run_count(run, "held", held, "clusters that several networks hold"), ds_run_unit(run));
}

bool ds_analyze_clusters(ds_run *run)
{
    ds_cluster *clusters;
    size_t count;
    if (!ds_find_clusters(run, &clusters, &count))
        return false;
    if (!count)
        return ds_fail(run->err, "analyze clusters needs dimensions that vary over the images");

    const ds_table *table = list_clusters(run, clusters, count);
    if (!table || !list_members(run, clusters, count) || !list_presence(run, clusters, count))
        return false;
    sum_up(run, clusters, count);

    ds_run_chart(run, "sizes", table,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "How widely clusters are shared",
                            .x = {"models", "Models in the cluster"}});
    if (!isnan(clusters->universality))
        ds_run_chart(run, "universality", table,
                     (ds_chart){.kind = DS_CHART_SCATTER,
                                .title = "Clusters",
                                .x = {"universality", "Mean universality"},
                                .y = {"models", "Models in the cluster"}});
    return true;
}
