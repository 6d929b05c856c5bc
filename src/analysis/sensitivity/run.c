/* How much of each dimension's variance over the scenes comes from each scene parameter. */
#include <math.h>

#include "analysis/common/across.h"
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
    double squares = 0;
    for (size_t i = 0; i < g->groups; i++)
        groups[i] = (ds_moments){0};
    for (size_t i = 0; i < g->count; i++)
        ds_moments_add(&groups[g->group_of[i]], loadings[g->rows[i] * stride]);
    for (size_t i = 0; i < g->groups; i++)
        squares += groups[i].squares;
    return squares;
}

/* Projecting reads the store as it goes, so this does all of the work. */
static void *find_shares(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const spreading *s = context;
    const ds_model *model = s->narrow.models[m];
    size_t width = model->fit->width, rows = model->scene_features->rows;
    const double *loadings =
        ds_model_project_scenes(s->narrow.study, model, s->narrow.resources.pool, NULL, arena, err);
    double *values = loadings ? ds_new(arena, double, (s->widest * (s->count + 1)), err) : NULL,
           *next = values;
    ds_moments *groups = values ? ds_new(arena, ds_moments, rows, err) : NULL;
    for (size_t k = 0; groups && k < width; k++) {
        ds_moments all = {0};
        for (size_t row = 0; row < rows; row++)
            ds_moments_add(&all, loadings[row * width + k]);
        for (size_t p = 0; p < s->count; p++)
            *next++ = squares_within(&s->groupings[p], loadings + k, width, groups) / all.squares;
        *next++ = all.mean;
    }
    return groups ? values : NULL;
}

static double **project_all(ds_run *run, spreading *s)
{
    uint64_t *inputs = ds_new(run->arena, uint64_t, run->model_count, run->err);
    if (!inputs || !(s->groupings = ds_run_scene_groupings(run, &s->count)) ||
        !ds_run_narrowed(run, ds_model_projects_scenes, &s->narrow))
        return NULL;
    if (!s->narrow.model_count) {
        ds_error_set(run->err, DS_FAILURE, "--where leaves no model with a fit and features for the scenes");
        return NULL;
    }
    for (size_t m = 0; m < s->narrow.model_count; m++) {
        const ds_model *model = s->narrow.models[m];
        double sigma = ds_model_sigma(model);
        uint64_t hash =
            ds_hash_bytes(ds_hash_number(model->fit->w.hash, run->study->scene_set), &sigma, sizeof sigma);
        inputs[m] = ds_hash_features(ds_hash_features(hash, model->features), model->scene_features);
    }
    ds_model_numbers work = {"scenes", inputs, s->widest * (s->count + 1), .context = s, .load = find_shares};
    return ds_run_each_model(&s->narrow, &work, run->resources.progress);
}

bool ds_analyze_sensitivity(ds_run *run)
{
    spreading s = {.widest = run->widest};
    double **values = project_all(run, &s);
    ds_column *columns = values ? ds_new(run->arena, ds_column, s.count + 1, run->err) : NULL;
    if (!columns)
        return false;
    for (size_t p = 0; p < s.count; p++)
        columns[p] = (ds_column)DS_NUMBER(
            ds_run_text(run, "%s%s", s.groupings[p].name, ds_analysis_sensitivity.dim_suffix),
            "the share of its variance over the scenes that this parameter makes");
    columns[s.count] =
        (ds_column)DS_NUMBER("reach", "its mean loading on the scenes, over that on the store's images");
    ds_table *table = ds_run_table(run, "dims", "Each dimension's variance from each scene parameter",
                                   DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN));
    if (!table)
        return false;
    for (size_t c = 0; c <= s.count; c++)
        ds_table_add_column(table, &columns[c]);
    ds_table_add_column(table, &(ds_column)DS_UNIVERSALITY_COLUMN);
    for (size_t m = 0; m < s.narrow.model_count; m++) {
        const ds_model *model = s.narrow.models[m];
        for (size_t k = 0; k < model->fit->width; k++) {
            const double *own = values[m] + k * (s.count + 1);
            ds_table_add_row(table);
            ds_table_put_text(table, model->name);
            ds_table_put_number(table, (double)k);
            ds_put_numbers(table, own, s.count);
            DS_PUT_NUMBERS(table, own[s.count] / model->fit->dims[k].mean,
                           model->scores ? model->scores->universality[k] : NAN);
        }
    }
    for (size_t p = 0; p < s.count; p++)
        if (!ds_run_against_universality(run, table, columns[p].name,
                                         ds_run_text(run, "Share of %s", s.groupings[p].name)))
            return false;
    ds_run_note(
        run, "%zu of %zu fitted models have features for the scenes, and a current fit of known bandwidth.",
        s.narrow.model_count, run->model_count);
    return true;
}
