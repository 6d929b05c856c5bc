/* What several analyses have in common. Results are in the run's arena unless another is given. */
#ifndef DIMSCOPE_ANALYSIS_SHARED_H
#define DIMSCOPE_ANALYSIS_SHARED_H

#include "analysis/run.h"
#include "table/stats.h"

/* binning.c */

typedef struct {
    double *values;
    size_t count; /* without the missing ones */
} ds_sorted;

bool ds_run_sorted(ds_run *run, const ds_table *table, const char *column, ds_sorted *sorted);
double ds_sorted_at(ds_sorted sorted, double share);
/* Which of `bins` equal shares a value is in. A bin includes its upper edge, as in pandas.qcut. */
size_t ds_sorted_bin(ds_sorted sorted, size_t bins, double value);

/* metadata.c */

/* The columns that --by lists or, without it, those that are (or are not) named compare_*. */
const char **ds_run_chosen_metadata(ds_run *run, bool contrasts, size_t *count);
/* Adds a column, and returns its name: one word, new to the table, that is as like `column` as may be. */
const char *ds_run_metadata_column(ds_run *run, ds_table *table, const char *column, ds_column_type type);

typedef struct {
    size_t count;
    const char **names; /* in strcmp order */
    size_t *of_model;   /* DS_NONE for a model without a value */
} ds_groups;

/* By a metadata column. For NULL, no model is in any. */
bool ds_run_groups(ds_run *run, const char *column, ds_groups *groups);

/* pairs.c */

/* From the stored matches: for each model of the run, the mean over model m's dimensions of their
 * null-adjusted match in it. NaN for m itself, and where there is no match. */
bool ds_run_likeness(const ds_run *run, size_t m, double *row);
/* The cosines, or with `centred` Pearson's r, between all dimensions, laid out as by ds_triangle_at. A
 * dimension of no length has 0 with everything. Fails at once unless `copies` such triangles fit in memory.
 */
float *ds_run_cosines(ds_run *run, bool centred, size_t copies, const ds_progress *progress, ds_arena *arena);
/* Whether a dimension has no length once it is centred. */
bool ds_is_constant(const ds_dim_summary *dim);

/* halves.c: a model's more and less universal dimensions. The middle one of an odd number is in neither. */

/* How many are in each; 0 without scores. */
size_t ds_half_width(const ds_model *model);
/* Per model, a hash of `inputs`, its fit and its halves. */
uint64_t *ds_run_halves_inputs(ds_run *run, uint64_t inputs);
/* Some rows of W, with the universal half first and the specific half last. */
double *ds_load_halves(const ds_study *study, const ds_model *model, const uint32_t *rows, size_t count,
                       ds_arena *arena, ds_error *err);
/* For a table from ds_run_models_table with the columns `universal_half` and `specific_half`: the paired t
 * test, a note and a chart. */
bool ds_run_compare_halves(ds_run *run, const ds_table *table, const char *label);

/* clusters.c: its stored result, as the atlas and the report cards use it. */

typedef struct {
    size_t count;
    const ds_table *clusters, *members;
    size_t *of_dim; /* per dimension of the run, or DS_NONE */
    bool *has;      /* [concept × model_count + m] */
} ds_concepts;

bool ds_run_concepts(ds_run *run, const ds_progress *progress, ds_concepts *concepts);
/* How many networks have a concept, among the models that `counted` (which may be NULL) admits. `seen` is
 * scratch with a place for each network. */
size_t ds_count_networks(const ds_run *run, const bool *has, const bool *counted, bool *seen);

#endif
