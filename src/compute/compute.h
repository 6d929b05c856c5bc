/* The three stages from store to store: what a request leaves to do, and doing it. */
#ifndef DIMSCOPE_COMPUTE_COMPUTE_H
#define DIMSCOPE_COMPUTE_COMPUTE_H

#include "compute/fitting.h"
#include "compute/match/match.h"

typedef enum { DS_STAGE_KERNEL, DS_STAGE_SYMNMF, DS_STAGE_MATCH, DS_NO_STAGE } ds_stage;

/* An option that is 0, NULL or not given means what each result was made with, else the default. */
typedef struct {
    size_t name_count; /* 0: every model */
    const char *const *names;
    ds_stage again; /* the first stage to run even if it is up to date */
    bool alphas_given, seed_given;
    ds_fit_recipe fit;
    ds_match_recipe match;
    size_t threads;
    uint64_t memory;
    double rate; /* from ds_blas_rate */
} ds_compute_request;

/* What one model needs of the first two stages. */
typedef struct {
    const ds_model *model;
    bool kernel, fit;
    ds_fit_options options;       /* if `fit` */
    ds_workload workload;         /* points to `options` */
    double seconds, most_seconds; /* as likely to be too long as too short, and at worst */
} ds_model_work;

typedef struct {
    size_t count;
    ds_model_work *work;
    size_t again_count; /* ids of the models whose matches are made anew */
    uint64_t *again;
    size_t kept_imported; /* embeddings that a repeated stage leaves alone, as no model was named */
    bool match;           /* the last stage, which ends with the naming of the dimensions */
    bool only_names;      /* that is all that it has to do */
    ds_match_recipe recipe;
    uint64_t memory;
    double seconds, match_seconds; /* estimates: of all, and of its last part */
    double measure_seconds;        /* of that last part, for imported embeddings that have got features */
    double naming_seconds;         /* likewise, for the names */
    double seconds_sooner, seconds_later; /* by how much narrow kernels may change the whole */
    uint64_t peak_bytes;
} ds_compute_plan;

/* Fails with the commands that add some. */
bool ds_compute_need_models(const ds_study *study, ds_error *err);

/* Changes nothing. The plan is in `arena`, and points into the study. */
bool ds_compute_plan_make(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                          ds_arena *arena, ds_error *err);

/* The same for the last stage alone, whatever else is missing. */
bool ds_compute_plan_match(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                           ds_arena *arena, ds_error *err);

/* Publishes each stage of each model as it ends, and resumes a fit after its last finished α. A model that
 * cannot be fitted does not stop the others, but the run fails at its end. One that is removed is left out.
 */
bool ds_compute_run(const ds_study *study, const ds_compute_plan *plan, ds_pool *pool,
                    const ds_progress *progress, ds_error *err);

/* The parts of a run, for fits that are made elsewhere. */

/* A hash of all that decides the work's result. */
uint64_t ds_model_work_inputs(const ds_model_work *work);
/* From the stored kernel stage; 0 if that is to run, or the model has none. */
double ds_model_work_median(const ds_model_work *work);
/* Reads from the store; *source must outlive the result. */
typedef struct {
    ds_store *store;
    const ds_features_record *features;
} ds_stored_features;
ds_feature_source ds_stored_features_source(ds_stored_features *source);
/* Publishes the finished stages that the work asked for. */
bool ds_model_work_publish(const ds_study *study, const ds_model_work *work, const ds_fitting *fitting,
                           const ds_progress *progress, ds_error *err);
/* Whether it has been removed since its study was loaded. */
bool ds_model_is_gone(ds_store *store, const ds_model *model);
/* The last stage, on whatever the store holds by now. */
bool ds_compute_match(ds_store *store, size_t rank, const ds_compute_plan *plan, ds_pool *pool,
                      const ds_progress *progress, ds_error *err);

#endif
