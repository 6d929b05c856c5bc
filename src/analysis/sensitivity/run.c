/* How much of each dimension's variance over the scenes comes from each scene parameter. */
#include <math.h>

#include "analysis/common/dimensions.h"
#include "analysis/common/groupings.h"
#include "base/hash.h"
#include "compute/project.h"

/* For each dimension, a model's numbers are its share of each parameter and then its mean loading. */
typedef struct {
    ds_run narrow;
    size_t count, widest;
    const ds_grouping *groupings;
} spreading;

static double squares_within(const ds_grouping *g, const double *loadings, size_t stride, ds_moments *groups)
{
    for (size_t i = 0; i < g->groups; i++)
        groups[i] = (ds_moments){0};
    for (size_t i = 0; i < g->count; i++)
        ds_moments_add(&groups[g->group_of[i]], loadings[g->rows[i] * stride]);

    double squares = 0;
    for (size_t i = 0; i < g->groups; i++)
        squares += groups[i].squares;
    return squares;
}

/* Projecting reads the store as it goes, so this does all of the work. */
static void *find_shares(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const spreading *s = context;
    const ds_model *model = s->narrow.models[m];
    size_t width = model->fit->width;
    size_t rows = model->scene_features->rows;
    const double *loadings =
        ds_model_project_scenes(s->narrow.study, model, s->narrow.resources.pool, NULL, arena, err);
    if (!loadings)
        return NULL;

    double *values = ds_new(arena, double, (s->widest * (s->count + 1)), err);
    ds_moments *groups = ds_new(arena, ds_moments, rows, err);
    if (!values || !groups)
        return NULL;

    for (size_t k = 0; k < width; k++) {
        ds_moments all = {0};
        for (size_t row = 0; row < rows; row++)
            ds_moments_add(&all, loadings[row * width + k]);

        double *own = values + k * (s->count + 1);
        for (size_t p = 0; p < s->count; p++)
            own[p] = squares_within(&s->groupings[p], loadings + k, width, groups) / all.squares;
        own[s->count] = all.mean;
    }
    return values;
}

static uint64_t hash_inputs(const ds_study *study, const ds_model *model)
{
    double sigma = ds_model_sigma(model);
    uint64_t hash = ds_hash_number(model->fit->w.hash, study->scene_set);
    hash = ds_hash_bytes(hash, &sigma, sizeof sigma);
    hash = ds_hash_features(hash, model->features);
    return ds_hash_features(hash, model->scene_features);
}

static double **project_all(ds_run *run, spreading *s)
{
    s->groupings = ds_run_scene_groupings(run, &s->count);
    if (!s->groupings)
        return NULL;

    s->narrow = ds_run_narrowed(run, ds_model_projects_scenes);
    if (!s->narrow.model_count) {
        ds_error_set(run->err, DS_FAILURE, "--where leaves no model with a fit and features for the scenes");
        return NULL;
    }

    uint64_t *inputs = ds_few(run->arena, uint64_t, s->narrow.model_count);
    for (size_t m = 0; m < s->narrow.model_count; m++)
        inputs[m] = hash_inputs(run->study, s->narrow.models[m]);
    ds_model_numbers work = {"scenes", inputs, s->widest * (s->count + 1), .context = s, .load = find_shares};
    return ds_run_each_model(&s->narrow, &work, run->resources.progress);
}

static ds_table *start_table(ds_run *run, const ds_dim_measure *shares, size_t count)
{
    ds_table *table = ds_run_table(run, "dims", "Each dimension's variance from each scene parameter",
                                   DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN));
    if (!table)
        return NULL;

    for (size_t p = 0; p < count; p++)
        ds_table_add_column(table, &(ds_column)DS_NUMBER(shares[p].column,
                                                         "the share of its variance over the scenes "
                                                         "that this parameter makes"));
    ds_table_add_column(
        table,
        &(ds_column)DS_NUMBER("reach", "its mean loading on the scenes, over that on the store's images"));
    ds_table_add_column(table, &(ds_column)DS_UNIVERSALITY_COLUMN);
    return table;
}

static void add_model(ds_table *table, const ds_model *model, const double *values, size_t count)
{
    for (size_t k = 0; k < model->fit->width; k++) {
        const double *own = values + k * (count + 1);
        ds_table_add_row(table);
        ds_table_put_text(table, model->name);
        ds_table_put_number(table, (double)k);
        ds_put_numbers(table, own, count);
        ds_table_put_number(table, own[count] / model->fit->dims[k].mean);
        ds_table_put_number(table, model->scores ? model->scores->universality[k] : NAN);
    }
}

bool ds_analyze_sensitivity(ds_run *run)
{
    spreading s = {.widest = run->widest};
    double **values = project_all(run, &s);
    if (!values)
        return false;

    ds_dim_measure *shares = ds_few(run->arena, ds_dim_measure, s.count);
    for (size_t p = 0; p < s.count; p++) {
        const char *name = s.groupings[p].name;
        shares[p] =
            (ds_dim_measure){.column = ds_run_text(run, "%s%s", name, ds_analysis_sensitivity.dim_suffix),
                             .label = ds_run_text(run, "Share of %s", name),
                             .suffix = ds_run_text(run, "_%s", name)};
    }

    ds_table *table = start_table(run, shares, s.count);
    if (!table)
        return false;
    for (size_t m = 0; m < s.narrow.model_count; m++)
        add_model(table, s.narrow.models[m], values[m], s.count);
    if (!ds_run_dims_against_universality(run, table, shares, s.count))
        return false;

    const char *projected = ds_run_count(run, "models_projected", s.narrow.model_count, "onto the scenes");
    const char *fitted = ds_run_count(run, "models_fitted", run->model_count, "that have a fit and features");
    ds_run_note(run,
                "%s of %s fitted models have features for the scenes, and a current fit of known bandwidth.",
                projected, fitted);
    return true;
}
