/* What the analyses of factorization have in common: rows in groups, and a measure of each model on them. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_GROUPINGS_H
#define DIMSCOPE_ANALYSIS_COMMON_GROUPINGS_H

#include "analysis/run.h"
#include "method/factorization.h"

#define DS_PARAMETER_COLUMN                                                                                  \
    DS_TEXT("parameter", "what varies within a group, or the labels that make the groups")
#define DS_KIND_COLUMN DS_TEXT("kind", "model or recording")
#define DS_NETWORK_COLUMN DS_TEXT("network", "what the layers have in common")
#define DS_DEPTH_COLUMN DS_NUMBER("depth", "from the metadata")
#define DS_CHANCE_COLUMN DS_NUMBER("chance", "the accuracy of the same answers in a random order")

/* The first metrics of method/factorization.h, in its order. */
enum { DS_SHOWN_METRICS = DS_DIMENSIONALITY + 1 };
extern const ds_column ds_metric_columns[DS_SHOWN_METRICS];

typedef struct {
    const char *name;
    bool of_scenes;
    size_t count, groups;
    uint32_t *rows; /* of the image set, rising */
    uint32_t *group_of;
} ds_grouping;

/* From a label for each of a set's `count` rows: DS_UNLABELLED, or a number below `count`. */
bool ds_run_gather_groups(ds_run *run, const int32_t *labels, size_t count, ds_grouping *grouping);
/* One for each parameter of the store's scenes. */
ds_grouping *ds_run_scene_groupings(ds_run *run, size_t *count);
/* Those, and then one for each column of --by. */
ds_grouping *ds_run_all_groupings(ds_run *run, size_t *count);

/* Keeps a seeded sample of that many groups, if there are more, and says so. */
bool ds_run_sample_groups(ds_run *run, size_t most, ds_grouping *grouping);

/* measured.c */

/* A decoder weighs every picture against every group. */
enum { DS_MOST_DECODED_GROUPS = 4000 };

typedef struct {
    const char *variant; /* the options that matter, as they are shown beside the parameter */
    size_t count;
    bool (*compute)(const ds_run *run, const ds_responses *responses, double *values, ds_arena *arena,
                    ds_error *err);
    size_t copies;      /* of the responses, that it holds beyond ds_responses_bytes */
    size_t most_groups; /* or 0 for all */
} ds_measure;

typedef struct {
    const char *name, *parameter;
    const ds_model *model; /* NULL for a recording */
    bool of_scenes;
    size_t rows, groups;
    const double *values;
} ds_measured;

/* For each model and then each recording: on each scene parameter and each column of --by, as --frames and
 * --step cut them. Fails if there is nothing to measure. */
ds_measured *ds_run_measure_groups(ds_run *run, const ds_measure *measure, size_t *count);

/* A table's first columns are `model` and `parameter`. These follow its chief numbers. */
#define DS_MEASURED_COLUMNS                                                                                  \
    DS_INTEGER("rows", "the pictures that were used"), DS_INTEGER("groups", "how many groups they make"),    \
        DS_KIND_COLUMN, DS_NETWORK_COLUMN, DS_DEPTH_COLUMN
void ds_start_measured(ds_table *table, const ds_measured *measured);
void ds_end_measured(ds_table *table, const ds_measured *measured);
/* Draws the column `chance` in a chart, as a band if the rows differ in it. */
void ds_run_show_chances(ds_run *run, const char *chart, const ds_table *table);

/* layers.c */

/* The distinct texts of a column, in order of first appearance. */
const char **ds_run_distinct(ds_run *run, const ds_table *table, const char *column, size_t *count);
/* Per model, its number in `column` on the row whose `key` is `value` (any row for a NULL key), or NaN.
 * Several such rows are averaged. */
double *ds_run_per_model(ds_run *run, const ds_table *table, const char *column, const char *key,
                         const char *value);
/* Per network, the mean over its --last deepest models that have a value. Neither this nor the two above
 * return NULL. */
double *ds_run_layer_means(ds_run *run, const double *per_model);
const char *ds_run_network_name(const ds_run *run, size_t network);
/* NaN without that metadata. */
double ds_model_depth(const ds_model *model);

/* The run with only the models for which `keeps` holds, to give to ds_run_each_model. */
ds_run ds_run_narrowed(const ds_run *run, bool (*keeps)(const ds_model *model));

#endif
