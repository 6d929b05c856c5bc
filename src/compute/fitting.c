#include "compute/fitting.h"

#include "math/blas.h"
#include "store/codec.h"

typedef struct {
    const ds_fitting *fitting;
    const ds_fitting_saver *saver;
} saving;

static bool save(void *context, const ds_fit *fit, ds_error *err)
{
    (void)fit;
    const saving *work = context;
    return !work->saver || work->saver->save(work->saver->context, work->fitting, err);
}

static double pending_share(const ds_fit *fit)
{
    size_t pending = 0;
    for (size_t i = 0; i < fit->alpha_count; i++)
        pending += fit->curve[i].state == DS_ALPHA_PENDING;
    return pending ? (double)pending / (double)fit->alpha_count : 0;
}

bool ds_fitting_run(ds_fitting *fitting, const ds_feature_source *features, const ds_workload *workload,
                    ds_pool *pool, const ds_fitting_saver *saver, const ds_progress *progress, ds_error *err)
{
    bool summarised = fitting->distances.median > 0;
    ds_cost cost = ds_cost_estimate(workload);
    double read = cost.distance_seconds, summary = read + (summarised ? 0 : cost.summary_seconds);
    double all = summary + cost.fit_seconds * pending_share(&fitting->fit);
    ds_progress reading = ds_progress_part(progress, 0, read / all);
    ds_progress summarising = ds_progress_part(progress, read / all, summary / all);
    ds_progress factorising = ds_progress_part(progress, summary / all, 1);
    saving work = {fitting, saver};
    fitting->cpu = ds_blas_core();

    ds_distances *distances = ds_distances_new(features, ds_distance_budget(workload), pool, &reading, err);
    bool ok =
        distances &&
        (summarised || (ds_distances_summarise(distances, &fitting->distances, &summarising, err) &&
                        save(&work, NULL, err))) &&
        (!workload->fit || ds_fit_run(&fitting->fit, distances, fitting->distances.median, workload->fit,
                                      &(ds_fit_checkpoint){save, &work}, &factorising, err));
    ds_distances_free(distances);
    return ok;
}

static void code_bandwidth(ds_codec *codec, ds_bandwidth *point)
{
    uint32_t state = point->state;
    ds_code_double(codec, &point->alpha);
    ds_code_u32(codec, &state);
    point->state = state;
    ds_code_double(codec, &point->stability);
    ds_code_double(codec, &point->explained_variance);
    ds_code_double(codec, &point->harmonic);
    ds_code_double(codec, &point->steps);
}

static void code_fitting(ds_codec *codec, ds_fitting *fitting)
{
    ds_distance_summary *distances = &fitting->distances;
    ds_code_text(codec, &fitting->cpu);
    ds_code_double(codec, &distances->median);
    ds_code_double(codec, &distances->largest);
    ds_code_u64(codec, &distances->identical_pairs);
    for (size_t i = 0; i < DS_DISTANCE_BINS; i++)
        ds_code_u64(codec, &distances->histogram[i]);

    ds_fit *fit = &fitting->fit;
    ds_code_size(codec, &fit->images);
    ds_code_size(codec, &fit->rank);
    ds_code_size(codec, &fit->seeds);
    ds_code_size(codec, &fit->best);
    ds_code_size(codec, &fit->central);
    ds_code_list(codec, &fit->curve, &fit->alpha_count);
    for (size_t i = 0; i < fit->alpha_count; i++)
        code_bandwidth(codec, &fit->curve[i]);
    ds_code_array(codec, &fit->delta_r2, fit->rank);
    ds_code_array(codec, &fit->embeddings, fit->seeds * fit->images * fit->rank);
}

bool ds_fitting_encode(const ds_fitting *fitting, ds_buffer *out, ds_error *err)
{
    ds_fitting copy = *fitting;
    code_fitting(&(ds_codec){.out = out, .err = err}, &copy);
    return ds_buffer_check(out, err);
}

bool ds_fitting_decode(ds_fitting *fitting, const char *bytes, size_t size, ds_arena *arena, ds_error *err)
{
    ds_codec codec = {.in = bytes, .left = size, .arena = arena, .err = err};
    code_fitting(&codec, fitting);
    return !codec.failed;
}
