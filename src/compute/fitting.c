#include "compute/fitting.h"

#include "math/blas.h"
#include "solver/matrix.h"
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

/* How the progress of a run is shared out. */
typedef struct {
    ds_progress reading, summarising, factorising;
} phases;

static phases plan_phases(const ds_fitting *fitting, const ds_workload *workload, const ds_progress *progress)
{
    ds_cost cost = ds_cost_estimate(workload);
    double read = cost.distance_seconds;
    double summarised = read + (fitting->distances.median > 0 ? 0 : cost.summary_seconds);
    double all = summarised + cost.fit_seconds * pending_share(&fitting->fit);

    return (phases){
        .reading = ds_progress_part(progress, 0, read / all),
        .summarising = ds_progress_part(progress, read / all, summarised / all),
        .factorising = ds_progress_part(progress, summarised / all, 1),
    };
}

static bool run_stages(ds_fitting *fitting, ds_distances *distances, const ds_fit_options *options,
                       const ds_fitting_saver *saver, const phases *parts, ds_error *err)
{
    saving work = {fitting, saver};

    if (fitting->distances.median == 0) {
        if (!ds_distances_summarise(distances, &fitting->distances, &parts->summarising, err))
            return false;
        if (!save(&work, NULL, err))
            return false;
    }

    if (!options)
        return true;
    ds_fit_checkpoint checkpoint = {save, &work};
    return ds_fit_run(&fitting->fit, distances, fitting->distances.median, options, &checkpoint,
                      &parts->factorising, err);
}

bool ds_fitting_run(ds_fitting *fitting, const ds_feature_source *source, const ds_workload *workload,
                    ds_pool *pool, const ds_fitting_saver *saver, const ds_progress *progress, ds_error *err)
{
    fitting->cpu = ds_blas_core();
    if (workload->kind == DS_SOURCE_SIMILARITIES)
        return !workload->fit ||
               ds_fit_similarities(&fitting->fit, source, workload->fit, pool, progress, err);

    phases parts = plan_phases(fitting, workload, progress);
    ds_distances *distances = NULL;
    if (workload->kind == DS_SOURCE_DISTANCES)
        distances = ds_distances_given(source, pool, &parts.reading, err);
    else
        distances = ds_distances_new(source, ds_distance_budget(workload), pool, &parts.reading, err);
    if (!distances)
        return false;

    bool ok = run_stages(fitting, distances, workload->fit, saver, &parts, err);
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
    ds_code_size(codec, &point->sample);
    ds_code_double(codec, &point->variance_error);
    ds_code_double(codec, &point->delta_r2_error);
}

static void code_fitting(ds_codec *codec, ds_fitting *fitting)
{
    ds_distance_summary *distances = &fitting->distances;
    ds_code_text(codec, &fitting->cpu);
    ds_code_double(codec, &distances->median);
    ds_code_double(codec, &distances->median_error);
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

    size_t values = fit->seeds * fit->images * fit->rank;
    if (fit->best != DS_NONE) {
        ds_code_array(codec, &fit->embeddings, values);
    } else if (!codec->out && !codec->failed) {
        fit->embeddings = ds_new(codec->arena, float, values, codec->err);
        codec->failed = !fit->embeddings;
    }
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
