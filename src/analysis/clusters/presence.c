/* The presence of each cluster's representative in each model. It comes from the correlations that the
 * clustering has, so it needs no match. */
#include <math.h>

#include "analysis/clusters/find.h"
#include "analysis/common/holders.h"
#include "analysis/common/pairs.h"

/* Clusters that are measured at a time. */
enum { BATCH = 256 };

typedef struct {
    const ds_run *run;
    ds_cluster *clusters;
    size_t count;
    const float *correlations;
} measuring;

static void fill_span(const measuring *work, size_t m, ds_span *span)
{
    const ds_fit_record *fit = work->run->models[m]->fit;
    size_t first = work->run->first_dim[m];
    span->rows = fit->rows;
    span->width = fit->width;

    for (size_t i = 0; i < fit->width; i++) {
        const ds_dim_summary *dim = &fit->dims[i];
        if (ds_is_constant(dim))
            continue;

        span->inverse_spread[i] = hypot(dim->mean, dim->deviation) / dim->deviation;
        for (size_t j = 0; j < fit->width; j++)
            span->correlations[i * fit->width + j] =
                ds_correlation_between(work->correlations, first + i, first + j);
    }
    ds_span_whiten(span);
}

/* With too few images for a model's width there is no presence, but one column can still hold a concept. */
static float held_by_one(const double *correlations, size_t width)
{
    double best = 0;
    for (size_t j = 0; j < width; j++)
        best = fmax(best, correlations[j]);
    return ds_is_held(best * best) ? (float)(best * best) : NAN;
}

static void measure_batch(const measuring *work, size_t m, const ds_span *span, size_t start, double *rows)
{
    ds_cluster *clusters = work->clusters + start;
    size_t count = DS_MIN(work->count - start, (size_t)BATCH);
    size_t width = span->width, first = work->run->first_dim[m];

    for (size_t c = 0; c < count; c++)
        for (size_t j = 0; j < width; j++)
            rows[c * width + j] =
                ds_correlation_between(work->correlations, clusters[c].representative->index, first + j);

    float presence[BATCH];
    ds_span_presence(span, rows, count, rows + count * width, presence);

    for (size_t c = 0; c < count; c++) {
        if (clusters[c].representative->model == m)
            clusters[c].presence[m] = 1;
        else if (isnan(presence[c]))
            clusters[c].presence[m] = held_by_one(rows + c * width, width);
        else
            clusters[c].presence[m] = presence[c];
    }
}

static bool measure_in_model(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const measuring *work = context;
    size_t width = work->run->models[m]->fit->width;

    ds_span span;
    double *rows = ds_new(arena, double, (2 * width * BATCH), err);
    if (!rows || !ds_span_start(&span, width, arena, err))
        return false;

    fill_span(work, m, &span);
    for (size_t start = 0; start < work->count; start += BATCH)
        measure_batch(work, m, &span, start, rows);
    return true;
}

bool ds_measure_clusters(ds_run *run, ds_cluster *clusters, size_t count, const float *correlations)
{
    float *presence = ds_new(run->arena, float, (count * run->model_count), run->err);
    if (!presence)
        return false;
    for (size_t c = 0; c < count; c++)
        clusters[c].presence = presence + c * run->model_count;

    measuring work = {run, clusters, count, correlations};
    ds_progress progress = ds_progress_part(run->resources.progress, 0.95, 1);
    return ds_run_tasks(run, run->model_count, measure_in_model, &work, &progress, "measuring presence");
}
