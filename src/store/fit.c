#include "store/fit.h"

static void code_kernel(ds_codec *codec, void *record)
{
    ds_kernel_record *kernel = record;

    ds_code_provenance(codec, &kernel->made);
    ds_code_double(codec, &kernel->median);
    ds_code_u64(codec, &kernel->identical_pairs);
    ds_code_double(codec, &kernel->largest);
    ds_code_size(codec, &kernel->bin_count);
    ds_code_array(codec, &kernel->bins, kernel->bin_count);

    if (ds_code_has_more(codec))
        ds_code_double(codec, &kernel->median_error);
}

const ds_record_type ds_kernel_type = {.tag = 'K',
                                       .name = "kernel",
                                       .size = sizeof(ds_kernel_record),
                                       .code = code_kernel,
                                       .model_parts = 1,
                                       .derived = true};

static void code_recipe(ds_codec *codec, ds_fit_recipe *recipe)
{
    ds_code_size(codec, &recipe->alpha_count);
    ds_code_array(codec, &recipe->alphas, recipe->alpha_count);
    ds_code_size(codec, &recipe->seeds);
    ds_code_u64(codec, &recipe->seed);
    ds_code_text(codec, &recipe->solver);
}

static void code_curve_point(ds_codec *codec, ds_curve_point *point)
{
    ds_code_double(codec, &point->alpha);
    ds_code_double(codec, &point->stability);
    ds_code_double(codec, &point->explained_variance);
    ds_code_double(codec, &point->harmonic);
}

static void code_dim(ds_codec *codec, ds_dim_summary *dim)
{
    ds_code_u64(codec, &dim->hash);
    ds_code_bool(codec, &dim->dead);
    ds_code_double(codec, &dim->eta2);
    ds_code_double(codec, &dim->delta_r2);
    ds_code_double(codec, &dim->sparsity);
    ds_code_double(codec, &dim->mean);
    ds_code_double(codec, &dim->deviation);
    ds_code_double(codec, &dim->maximum);

    ds_code_size(codec, &dim->naming_count);
    for (size_t i = 0; i < DS_NAMING_COUNT; i++)
        ds_code_u32(codec, &dim->naming[i]);
}

static void code_lineage(ds_codec *codec, ds_lineage *previous)
{
    ds_code_u64(codec, &previous->hash);
    ds_code_double(codec, &previous->alpha);
    ds_code_double(codec, &previous->stability);
    ds_code_double(codec, &previous->explained_variance);
    ds_code_double(codec, &previous->universality);

    ds_code_size(codec, &previous->width);
    ds_code_array(codec, &previous->became, previous->width);
    ds_code_array(codec, &previous->cos2, previous->width);
}

static void code_sampling(ds_codec *codec, ds_fit_record *fit)
{
    ds_code_list(codec, &fit->sampling, &fit->sampling_count);
    for (size_t i = 0; i < fit->sampling_count; i++) {
        ds_code_size(codec, &fit->sampling[i].dropped_at);
        ds_code_double(codec, &fit->sampling[i].variance_error);
    }
    ds_code_double(codec, &fit->delta_r2_error);
}

static void code_fit(ds_codec *codec, void *record)
{
    ds_fit_record *fit = record;

    ds_code_provenance(codec, &fit->made);
    ds_code_bool(codec, &fit->imported);
    ds_code_text(codec, &fit->source);
    code_recipe(codec, &fit->recipe);

    ds_code_size(codec, &fit->rows);
    ds_code_blob(codec, &fit->w);
    ds_code_size(codec, &fit->other_seed_count);
    ds_code_blob(codec, &fit->other_seeds);
    ds_code_u32(codec, &fit->central_seed);

    ds_code_double(codec, &fit->alpha);
    ds_code_double(codec, &fit->sigma);
    ds_code_double(codec, &fit->stability);
    ds_code_double(codec, &fit->explained_variance);
    ds_code_list(codec, &fit->curve, &fit->curve_count);
    for (size_t i = 0; i < fit->curve_count; i++)
        code_curve_point(codec, &fit->curve[i]);

    ds_code_u64(codec, &fit->category_hash);
    ds_code_list(codec, &fit->dims, &fit->width);
    for (size_t i = 0; i < fit->width; i++)
        code_dim(codec, &fit->dims[i]);
    ds_code_blob(codec, &fit->tops);
    ds_code_blob(codec, &fit->profiles);
    code_lineage(codec, &fit->previous);

    if (ds_code_has_more(codec))
        ds_code_u32(codec, &fit->pairing);
    if (ds_code_has_more(codec))
        code_sampling(codec, fit);
}

const ds_record_type ds_fit_type = {.tag = 'W',
                                    .name = "embedding",
                                    .size = sizeof(ds_fit_record),
                                    .code = code_fit,
                                    .model_parts = 1,
                                    .derived = true};

static void code_checkpoint(ds_codec *codec, void *record)
{
    ds_checkpoint_record *checkpoint = record;

    ds_code_u64(codec, &checkpoint->inputs);
    ds_code_blob(codec, &checkpoint->state);
}

const ds_record_type ds_checkpoint_type = {.tag = 'C',
                                           .name = "unfinished fit",
                                           .size = sizeof(ds_checkpoint_record),
                                           .code = code_checkpoint,
                                           .model_parts = 1,
                                           .derived = true,
                                           .quiet = true};

static void code_origin(ds_codec *codec, void *record)
{
    ds_code_text(codec, &((ds_origin_record *)record)->source);
}

const ds_record_type ds_origin_type = {.tag = 'O',
                                       .name = "origin of an embedding",
                                       .size = sizeof(ds_origin_record),
                                       .code = code_origin,
                                       .model_parts = 1};

ds_curve_sampling ds_fit_sampling(const ds_fit_record *fit, double alpha)
{
    for (size_t i = 0; i < fit->curve_count && i < fit->sampling_count; i++)
        if (fit->curve[i].alpha == alpha)
            return fit->sampling[i];
    return (ds_curve_sampling){0};
}

bool ds_fit_read_into(ds_store *store, const ds_fit_record *fit, size_t seed, float *w, ds_error *err)
{
    size_t bytes = fit->rows * fit->width * sizeof *w;

    if (seed == 0)
        return ds_blob_read(store, &fit->w, 0, bytes, w, err);
    return ds_blob_read(store, &fit->other_seeds, (seed - 1) * bytes, bytes, w, err);
}

float *ds_fit_read(ds_store *store, const ds_fit_record *fit, size_t seed, ds_arena *arena, ds_error *err)
{
    float *w = ds_new(arena, float, (fit->rows * fit->width), err);

    if (!w || !ds_fit_read_into(store, fit, seed, w, err))
        return NULL;
    return w;
}

float *ds_fit_read_column(ds_store *store, const ds_fit_record *fit, size_t dim, ds_arena *arena,
                          ds_error *err)
{
    float *column = ds_new(arena, float, fit->rows, err);
    if (!column)
        return NULL;

    bool ok =
        ds_blob_read_column(store, &fit->w, fit->rows, fit->width, dim, fit->dims[dim].hash, column, err);
    return ok ? column : NULL;
}

bool ds_fit_read_top(ds_store *store, const ds_fit_record *fit, size_t dim, ds_top_list *top, ds_error *err)
{
    return ds_blob_read(store, &fit->tops, dim * sizeof *top, sizeof *top, top, err);
}
