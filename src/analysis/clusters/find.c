#include "analysis/clusters/find.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/clusters/concepts.h"
#include "analysis/common/holders.h"
#include "analysis/common/pairs.h"
#include "base/order.h"
#include "math/linkage.h"
#include "study/tables.h"

double ds_correlation_between(const float *correlations, size_t i, size_t j)
{
    return i == j ? 1 : correlations[ds_triangle_at(DS_MAX(i, j), DS_MIN(i, j))];
}

static const ds_dim_summary *summary_of(ds_address dim)
{
    return &dim.model->fit->dims[dim.dim];
}

static size_t *link_dims(const ds_run *run, const float *correlations, size_t *count, ds_arena *scratch)
{
    size_t pairs = ds_triangle_at(run->dim_count, 0);
    float *distances = ds_new(scratch, float, pairs, run->err);
    if (!distances)
        return NULL;
    for (size_t i = 0; i < pairs; i++)
        distances[i] = 1 - correlations[i];

    size_t *cluster_of = ds_few(scratch, size_t, run->dim_count);
    double cut = ds_request_number(run->request, "cut");
    if (!ds_complete_linkage(distances, run->dim_count, cut, cluster_of, count, run->err))
        return NULL;
    return cluster_of;
}

/* Lowers *count by the clusters that have only constant dimensions. */
static ds_cluster *gather(ds_run *run, const size_t *cluster_of, size_t *count)
{
    ds_cluster *clusters = ds_few(run->arena, ds_cluster, *count);
    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t i = run->first_dim[m]; i < run->first_dim[m + 1]; i++) {
            ds_cluster *cluster = &clusters[cluster_of[i]];
            ds_cluster_member member = {{run->models[m], i - run->first_dim[m]}, m, i, 0};
            if (!ds_is_constant(summary_of(member.dim)))
                ds_append(run->arena, cluster->members, cluster->size, member);
        }
    }

    size_t kept = 0;
    for (size_t c = 0; c < *count; c++)
        if (clusters[c].size)
            clusters[kept++] = clusters[c];
    *count = kept;
    return clusters;
}

static int best_correlated_first(const void *left, const void *right)
{
    const ds_cluster_member *a = left, *b = right;

    if (a->correlation != b->correlation)
        return DS_COMPARE(b->correlation, a->correlation);
    return DS_COMPARE(a->index, b->index);
}

/* A member's covariance with the cluster's sum is the sum of its covariances with the members. */
static void rank_members(ds_cluster *cluster, const float *correlations)
{
    ds_cluster_member *end = cluster->members + cluster->size;
    double variance = 0;

    for (ds_cluster_member *a = cluster->members; a < end; a++) {
        for (const ds_cluster_member *b = cluster->members; b < end; b++)
            a->correlation +=
                summary_of(b->dim)->deviation * ds_correlation_between(correlations, a->index, b->index);
        variance += summary_of(a->dim)->deviation * a->correlation;
    }

    for (ds_cluster_member *a = cluster->members; a < end; a++)
        a->correlation = variance > 0 ? fmin(1, a->correlation / sqrt(variance)) : 0;
    qsort(cluster->members, cluster->size, sizeof *cluster->members, best_correlated_first);
}

/* What is said of a concept is said of its representative, which should thus be no accident of one fit. */
static const ds_cluster_member *choose_representative(const ds_run *run, const ds_cluster *cluster)
{
    if (run->as_published)
        return cluster->members;

    for (size_t i = 0; i < cluster->size; i++)
        if (!ds_dim_is_fleeting(cluster->members[i].dim))
            return &cluster->members[i];
    return cluster->members;
}

static double mean_universality(const ds_cluster *cluster)
{
    ds_moments u = {0};
    for (size_t i = 0; i < cluster->size; i++)
        ds_moments_add(&u, ds_dim_universality(cluster->members[i].dim));
    return ds_moments_mean(u);
}

static ds_reach reach_of(const ds_run *run, const bool *has)
{
    ds_reach reach = {.networks = ds_count_networks(run, has, NULL)};
    for (size_t m = 0; m < run->model_count; m++)
        reach.models += has[m];
    return reach;
}

static void count_models(const ds_run *run, ds_cluster *cluster, bool *has)
{
    memset(has, 0, run->model_count * sizeof *has);
    for (size_t i = 0; i < cluster->size; i++)
        has[cluster->members[i].model] = true;
    cluster->with_member = reach_of(run, has);

    for (size_t m = 0; m < run->model_count; m++)
        has[m] = ds_is_held(cluster->presence[m]);
    cluster->holding = reach_of(run, has);
}

static size_t first_index(const ds_cluster *cluster)
{
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < cluster->size; i++)
        first = DS_MIN(first, cluster->members[i].index);
    return first;
}

static int most_members_first(const void *left, const void *right)
{
    const ds_cluster *a = left, *b = right;
    if (a->with_member.networks != b->with_member.networks)
        return DS_COMPARE(b->with_member.networks, a->with_member.networks);

    /* A missing u comes last. */
    double first = fmax(a->universality, -1), second = fmax(b->universality, -1);
    if (first != second)
        return DS_COMPARE(second, first);
    return DS_COMPARE(first_index(a), first_index(b));
}

static int most_holders_first(const void *left, const void *right)
{
    const ds_cluster *a = left, *b = right;

    if (a->holding.networks != b->holding.networks)
        return DS_COMPARE(b->holding.networks, a->holding.networks);
    return most_members_first(a, b);
}

static ds_cluster *find_clusters(ds_run *run, size_t *count, ds_arena *scratch)
{
    enum { TRIANGLES = 2 }; /* correlations and distances */
    ds_progress progress = ds_progress_part(run->resources.progress, 0, 0.9);
    const float *correlations = ds_run_cosines(run, true, TRIANGLES, &progress, scratch);
    if (!correlations || !ds_progress_report(&progress, 1, run->err, "linking dimensions"))
        return NULL;

    const size_t *cluster_of = link_dims(run, correlations, count, scratch);
    if (!cluster_of)
        return NULL;

    ds_cluster *clusters = gather(run, cluster_of, count);
    for (ds_cluster *cluster = clusters; cluster < clusters + *count; cluster++) {
        rank_members(cluster, correlations);
        cluster->representative = choose_representative(run, cluster);
        cluster->universality = mean_universality(cluster);
    }
    if (!ds_measure_clusters(run, clusters, *count, correlations))
        return NULL;

    bool *has = ds_few(scratch, bool, run->model_count);
    for (size_t c = 0; c < *count; c++)
        count_models(run, &clusters[c], has);
    return clusters;
}

bool ds_find_clusters(ds_run *run, ds_cluster **clusters, size_t *count)
{
    ds_arena scratch = {0};
    *clusters = find_clusters(run, count, &scratch);
    ds_arena_free(&scratch);
    if (!*clusters)
        return false;

    qsort(*clusters, *count, sizeof **clusters, run->as_published ? most_members_first : most_holders_first);
    return true;
}
