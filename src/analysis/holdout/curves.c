#include "analysis/holdout/curves.h"

#include <math.h>

#include "base/hash.h"
#include "format/dtype.h"
#include "solver/holdout.h"

static const double USUAL_ALPHA = 0.5;

typedef struct {
    ds_run *run;
    const size_t *ranks;
    size_t rank_count;
} plan;

size_t ds_holdout_images(const ds_run *run, const ds_model *model)
{
    if (!model->features)
        return model->input->rows;
    return DS_MIN(model->features->rows, (size_t)ds_request_number(run->request, "images"));
}

static double alpha_of(const ds_run *run, const ds_model *model)
{
    if (ds_model_is_of_similarities(model))
        return NAN;
    if (ds_request_text(run->request, "alpha"))
        return ds_request_number(run->request, "alpha");
    return model->fit && model->fit->alpha > 0 ? model->fit->alpha : USUAL_ALPHA;
}

static ds_holdout_request request_for(const plan *work, const ds_model *model)
{
    return (ds_holdout_request){
        .kind = (ds_source_kind)model->input->kind,
        .alpha = alpha_of(work->run, model),
        .most_images = ds_holdout_images(work->run, model),
        .ranks = work->ranks,
        .rank_count = work->rank_count,
        .seed = ds_run_seed(work->run),
    };
}

/* Rows of a model's input, in their stored type. */
typedef struct {
    ds_dtype type;
    size_t rows, columns, row_bytes;
    char *bytes;
} sample;

static bool read_sample(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    (void)err;
    const sample *s = context;
    ds_dtype_to_double(s->type, s->bytes + first * s->row_bytes, count * s->columns, out);
    return true;
}

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const ds_run *run = ((const plan *)context)->run;
    const ds_features_record *input = run->models[m]->input;

    sample *s = ds_one(arena, sample);
    *s = (sample){(ds_dtype)input->dtype, ds_holdout_images(run, run->models[m]), input->columns};
    s->row_bytes = s->columns * ds_dtype_size(s->type);
    s->bytes = ds_arena_alloc(arena, s->rows, s->row_bytes, err);
    uint32_t *rows = ds_new(arena, uint32_t, s->rows, err);
    if (!s->bytes || !rows)
        return NULL;

    ds_draw_rows(rows, s->rows, input->rows, ds_run_seed(run));
    for (size_t i = 0; i < s->rows; i++)
        if (!ds_blob_read(run->study->store, &input->values, rows[i] * s->row_bytes, s->row_bytes,
                          s->bytes + i * s->row_bytes, err))
            return NULL;
    return s;
}

static double margin_of_folds(double standard_error)
{
    const size_t folds = DS_HOLDOUT_FOLDS;
    double squares = standard_error * standard_error * (double)(folds * (folds - 1));

    return ds_moments_margin((ds_moments){.count = folds, .squares = squares});
}

static bool compute(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                    ds_error *err)
{
    const plan *work = context;
    const ds_run *run = work->run;
    const sample *s = loaded;
    ds_feature_source source = {s->rows, s->columns, read_sample, loaded};
    ds_holdout_request request = request_for(work, run->models[m]);

    /* Only a model that is alone, and so has the pool, is on the thread that may report. */
    double models = (double)run->model_count;
    ds_progress progress =
        ds_progress_part(run->resources.progress, (double)m / models, (double)(m + 1) / models);
    progress.subject = run->models[m]->name;

    ds_holdout result;
    if (!ds_holdout_run(&result, &source, &request, pool, pool ? &progress : NULL, arena, err))
        return ds_fail_in(err, "%s", run->models[m]->name);

    ds_holdout_curve *curve = (ds_holdout_curve *)values;
    *curve =
        (ds_holdout_curve){(double)result.images, (double)result.pairs, request.alpha, (double)result.best};
    for (size_t i = 0; i < work->rank_count; i++) {
        const ds_holdout_rank *at = &result.ranks[i];
        curve->points[i] = (ds_holdout_point){at->error, margin_of_folds(at->standard_error),
                                              margin_of_folds(at->gap_error), at->stability};
    }
    return true;
}

static uint64_t hash_request(const ds_model *model, const ds_holdout_request *request)
{
    uint64_t hash = ds_hash_features(request->seed, model->input);

    hash = ds_hash_number(hash, request->most_images);
    hash = ds_hash_bytes(hash, &request->alpha, sizeof request->alpha);
    return ds_hash_bytes(hash, request->ranks, request->rank_count * sizeof *request->ranks);
}

static double bytes_for(const ds_features_record *input, const ds_holdout_request *request)
{
    double loaded = (double)input->values.size * (double)request->most_images / (double)input->rows;
    return loaded + (double)ds_holdout_bytes(input->rows, input->columns, input->observed_pairs, request);
}

const ds_holdout_curve **ds_holdout_curves(ds_run *run, const size_t *ranks, size_t rank_count)
{
    plan work = {run, ranks, rank_count};
    uint64_t *inputs = ds_few(run->arena, uint64_t, run->model_count);
    ds_model_numbers numbers = {
        .subject = "hidden pairs",
        .inputs = inputs,
        .count = (sizeof(ds_holdout_curve) + rank_count * sizeof(ds_holdout_point)) / sizeof(double),
        .context = &work,
        .load = load,
        .compute = compute,
    };

    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model *model = run->models[m];
        if (!ds_dtype_valid(model->input->dtype)) {
            ds_error_set(run->err, DS_FAILURE, "%s has an element type from a newer dimscope", model->name);
            return NULL;
        }

        ds_holdout_request request = request_for(&work, model);
        inputs[m] = hash_request(model, &request);
        numbers.bytes = fmax(numbers.bytes, bytes_for(model->input, &request));
    }

    double **values = ds_run_each_model(run, &numbers, run->resources.progress);
    if (!values)
        return NULL;

    const ds_holdout_curve **curves = ds_few(run->arena, const ds_holdout_curve *, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        curves[m] = (const ds_holdout_curve *)values[m];
    return curves;
}
