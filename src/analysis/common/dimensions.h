/* A measure of dimensions against their universality. The interval and p allow for networks and for shared
 * concepts; as published, every dimension is an independent point. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_DIMENSIONS_H
#define DIMSCOPE_ANALYSIS_COMMON_DIMENSIONS_H

#include "analysis/common/kinship.h"

typedef struct {
    const char *column;
    const char *label;  /* for people: "Importance (ΔR²)" */
    const char *suffix; /* NULL, or what follows `rho`, `r` and `dims` in its findings' names: "_pose" */
} ds_dim_measure;

/* For each measure: the findings `rho`, `r` and `dims`, a sentence, a row of the table `correlations`, and a
 * scatter plot named after its column. `table` has `model`, `dim` and `universality`, for any of the run's
 * dimensions. */
bool ds_run_dims_against_universality(ds_run *run, const ds_table *table, const ds_dim_measure *measures,
                                      size_t count);

/* The same in steps. */

typedef struct {
    size_t count;
    ds_inferred spearman, pearson; /* all NaN for fewer than three points, or a constant */
} ds_dim_relation;

/* x is u and y the measure, for every dimension of the run. */
bool ds_relate_dims(ds_run *run, const ds_crossing *crossing, ds_paired pairs, ds_dim_relation *relation);
/* The relation must pass another test too: no p stays below that test's, and an interval takes in 0 unless
 * that is significant. A NaN changes nothing. */
void ds_dim_relation_require(ds_dim_relation *relation, double rho_p, double r_p);
/* Without a table, there is no scatter plot. */
bool ds_report_dim_relation(ds_run *run, const ds_table *table, ds_dim_measure measure,
                            const ds_dim_relation *relation);

ds_finding ds_finding_from(const char *measure, ds_inferred inferred, const char *meaning);

#endif
