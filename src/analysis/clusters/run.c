/* Clusters of like dimensions, over all models. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/clusters/concepts.h"
#include "analysis/common/across.h"
#include "analysis/common/pairs.h"
#include "base/order.h"
#include "math/linkage.h"
#include "study/tables.h"

typedef struct {
    size_t model, dim, index; /* index: among the dimensions of all models */
    double deviation;
    double fit; /* its correlation with the cluster's mean */
} member;

typedef struct {
    member *members; /* the best fitting first */
    size_t size, models, networks;
    double universality;
} cluster;

static int better_fit_first(const void *a, const void *b)
{
    const member *first = a, *second = b;
    if (first->fit != second->fit)
        return first->fit < second->fit ? 1 : -1;
    return DS_COMPARE(first->index, second->index);
}

static int more_shared_first(const void *a, const void *b)
{
    const cluster *first = a, *second = b;
    if (first->networks != second->networks)
        return first->networks < second->networks ? 1 : -1;
    if (first->universality < second->universality || first->universality > second->universality ||
        isnan(first->universality) != isnan(second->universality))
        return first->universality > second->universality || isnan(second->universality) ? -1 : 1;
    return DS_COMPARE(first->members, second->members);
}

/* A member's covariance with the cluster's sum is the sum of its covariances with the members. */
static void rank_members(cluster *c, const float *correlations)
{
    double variance = 0;
    for (member *a = c->members; a < c->members + c->size; a++) {
        for (const member *b = c->members; b < c->members + c->size; b++)
            a->fit +=
                b->deviation *
                (a == b
                     ? 1
                     : correlations[ds_triangle_at(DS_MAX(a->index, b->index), DS_MIN(a->index, b->index))]);
        variance += a->deviation * a->fit;
    }
    for (member *a = c->members; a < c->members + c->size; a++)
        a->fit = variance > 0 ? fmin(1, a->fit / sqrt(variance)) : 0;
    qsort(c->members, c->size, sizeof *c->members, better_fit_first);
}

static void count_holders(const ds_run *run, cluster *c, bool *has, bool *seen)
{
    ds_moments u = {0};
    memset(has, 0, run->model_count * sizeof *has);
    for (const member *at = c->members; at < c->members + c->size; at++) {
        const ds_scores_record *scores = run->models[at->model]->scores;
        c->models += !has[at->model];
        has[at->model] = true;
        ds_moments_add(&u, scores ? scores->universality[at->dim] : NAN);
    }
    c->networks = ds_count_networks(run, has, NULL, seen);
    c->universality = ds_moments_mean(u);
}

/* Leaves constant dimensions out, and so some clusters empty. */
static cluster *gather(ds_run *run, const size_t *cluster_of, size_t count, const float *correlations)
{
    cluster *clusters = ds_new(run->arena, cluster, count, run->err);
    member *members = ds_new(run->arena, member, run->dim_count, run->err);
    bool *scratch = ds_new(run->arena, bool, 2 * run->model_count, run->err);
    if (!clusters || !members || !scratch)
        return NULL;
    for (size_t i = 0; i < run->dim_count; i++)
        clusters[cluster_of[i]].size++;
    for (cluster *c = clusters; c < clusters + count; c++) {
        c->members = members;
        members += c->size;
        c->size = 0;
    }
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t i = run->first_dim[m], k = 0; i < run->first_dim[m + 1]; i++, k++) {
            const ds_dim_summary *dim = &run->models[m]->fit->dims[k];
            cluster *c = &clusters[cluster_of[i]];
            if (!ds_is_constant(dim))
                c->members[c->size++] = (member){m, k, i, dim->deviation, 0};
        }
    for (cluster *c = clusters; c < clusters + count; c++) {
        rank_members(c, correlations);
        count_holders(run, c, scratch, scratch + run->model_count);
    }
    qsort(clusters, count, sizeof *clusters, more_shared_first);
    return clusters;
}

static cluster *find_clusters(ds_run *run, size_t *count, ds_arena *scratch)
{
    ds_progress progress = ds_progress_part(run->resources.progress, 0, 0.95);
    size_t pairs = ds_triangle_at(run->dim_count, 0);
    const float *correlations = ds_run_cosines(run, true, 2, &progress, scratch);
    float *distances = correlations ? ds_new(scratch, float, pairs, run->err) : NULL;
    size_t *cluster_of = distances ? ds_new(scratch, size_t, run->dim_count, run->err) : NULL;
    if (!cluster_of || !ds_progress_report(&progress, 1, run->err, "linking dimensions"))
        return NULL;
    for (size_t i = 0; i < pairs; i++)
        distances[i] = 1 - correlations[i];
    if (!ds_complete_linkage(distances, run->dim_count, ds_request_number(run->request, "cut"), cluster_of,
                             count, run->err))
        return NULL;
    return gather(run, cluster_of, *count, correlations);
}

static bool add_cluster(ds_run *run, const cluster *c, ds_table *clusters, ds_table *members)
{
    double number = (double)ds_table_add_row(clusters);
    ds_address representative = {run->models[c->members->model], c->members->dim};
    const char *name = ds_dim_name(run->study, representative, run->arena, run->err);
    DS_PUT_NUMBERS(clusters, number, (double)c->size, (double)c->models, (double)c->networks,
                   c->universality);
    ds_table_put_text(clusters, representative.model->name);
    ds_table_put_number(clusters, (double)representative.dim);
    ds_table_put_text(clusters, name);
    for (const member *at = c->members; at < c->members + c->size; at++) {
        const ds_model *model = run->models[at->model];
        ds_table_add_row(members);
        ds_table_put_number(members, number);
        ds_table_put_text(members, model->name);
        DS_PUT_NUMBERS(members, (double)at->dim, at->fit, at == c->members,
                       model->scores ? model->scores->universality[at->dim] : NAN);
    }
    return name != NULL;
}

bool ds_analyze_clusters(ds_run *run)
{
    ds_table *clusters = ds_run_table(
        run, "clusters", "Clusters, the most widely shared first",
        DS_COLUMNS(DS_INTEGER("cluster", "its number, from 0"), DS_INTEGER("size", "its dimensions"),
                   DS_INTEGER("models", "how many have one in it"),
                   DS_INTEGER("networks", "the same, with layers of a network as one"),
                   DS_NUMBER("universality", "the mean of its dimensions"),
                   DS_TEXT("model", "of its representative"), DS_INTEGER("dim", "its representative"),
                   DS_TEXT("top_categories", "of its representative")));
    ds_table *members = ds_run_table(
        run, "members", "The dimensions of each cluster",
        DS_COLUMNS(DS_INTEGER("cluster", "its number"), DS_MODEL_COLUMN, DS_DIM_COLUMN,
                   DS_NUMBER("correlation", "with the cluster's mean"),
                   DS_INTEGER("representative", "1 for the best correlated"), DS_UNIVERSALITY_COLUMN));
    ds_arena scratch = {0};
    size_t count = 0, shared = 0;
    const cluster *found = clusters && members ? find_clusters(run, &count, &scratch) : NULL;
    ds_arena_free(&scratch);
    if (!found)
        return false;
    for (const cluster *c = found; c < found + count && c->size; c++) {
        shared += c->networks > 1;
        if (!add_cluster(run, c, clusters, members))
            return false;
    }
    if (!clusters->row_count)
        return ds_fail(run->err, "analyze %s needs dimensions that vary over the images",
                       run->request->analysis->name);
    ds_run_note(run, "Cut at %s, %s dimensions form %s clusters, of which %s span two or more %s.",
                ds_request_text(run->request, "cut"), ds_count_text(members->row_count).text,
                ds_count_text(clusters->row_count).text, ds_count_text(shared).text, ds_run_unit(run));
    ds_run_chart(run, "sizes", clusters,
                 (ds_chart){.kind = DS_CHART_HISTOGRAM,
                            .title = "How widely clusters are shared",
                            .x = {"models", "Models in the cluster"}});
    if (!isnan(found->universality))
        ds_run_chart(run, "universality", clusters,
                     (ds_chart){.kind = DS_CHART_SCATTER,
                                .title = "Clusters",
                                .x = {"universality", "Mean universality"},
                                .y = {"models", "Models in the cluster"}});
    return true;
}

size_t ds_count_networks(const ds_run *run, const bool *has, const bool *counted, bool *seen)
{
    size_t count = 0;
    memset(seen, 0, run->network_count * sizeof *seen);
    for (size_t m = 0; m < run->model_count; m++)
        if (has[m] && (!counted || counted[m]) && !seen[run->network_of[m]]) {
            seen[run->network_of[m]] = true;
            count++;
        }
    return count;
}

bool ds_run_concepts(ds_run *run, const ds_progress *progress, ds_concepts *concepts)
{
    ds_result result;
    if (!ds_run_other(run, &ds_analysis_clusters, (const ds_setting[]){{"cut", NULL}, {0}}, progress,
                      &result))
        return false;
    const ds_table *clusters = result.tables[0].table, *members = result.tables[1].table;
    *concepts = (ds_concepts){clusters->row_count, clusters, members,
                              ds_new(run->arena, size_t, run->dim_count, run->err),
                              ds_new(run->arena, bool, clusters->row_count * run->model_count, run->err)};
    if (!concepts->of_dim || !concepts->has)
        return false;
    for (size_t i = 0; i < run->dim_count; i++)
        concepts->of_dim[i] = DS_NONE;
    for (size_t row = 0, names = ds_table_find(members, "model"); row < members->row_count; row++) {
        size_t m = ds_run_find_model(run, ds_table_text(members, row, names));
        size_t concept = (size_t)ds_get_number(members, row, "cluster");
        if (m != DS_NONE) {
            concepts->of_dim[run->first_dim[m] + (size_t)ds_get_number(members, row, "dim")] = concept;
            concepts->has[concept * run->model_count + m] = true;
        }
    }
    return true;
}
