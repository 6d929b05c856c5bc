/* Statistics across models, in which the models of one network count as one. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_ACROSS_H
#define DIMSCOPE_ANALYSIS_COMMON_ACROSS_H

#include "analysis/run.h"

/* "models", or "networks" if some have several. */
const char *ds_run_unit(const ds_run *run);
/* Whether `other` is in the reference set, and of another network than model m. */
bool ds_run_is_peer(const ds_run *run, size_t m, size_t other);
/* Fails unless some model has a peer. */
bool ds_run_need_peers(const ds_run *run);
/* Per network, the mean of its models' values, or NaN; in the run's arena. */
double *ds_run_network_means(ds_run *run, const double *per_model);
/* The weight of each model in a mean over those peers of model m that `allowed` (which may be NULL) admits,
 * with each network weighing the same. False if it has none. */
bool ds_run_peer_weights(const ds_run *run, size_t m, const bool *allowed, double *weights);

typedef struct {
    size_t count;
    double pearson, pearson_p, spearman, spearman_p;
} ds_relation;

#define DS_RELATION_COLUMNS                                                                                  \
    DS_INTEGER("n", "the number of points"), DS_NUMBER("rho", "Spearman's rank correlation"),                \
        DS_SMALL_NUMBER("rho_p", "its two-sided p"), DS_NUMBER("r", "Pearson's correlation"),                \
        DS_SMALL_NUMBER("r_p", "its two-sided p")
/* Goes on filling the newest row with those columns. */
void ds_put_relation(ds_table *table, const ds_relation *relation);

/* Over the pairs that have both values. All but the count is NaN for fewer than three. */
bool ds_relate(const double *x, const double *y, size_t count, ds_relation *relation, ds_error *err);
/* The same for a value per model, over networks. */
bool ds_run_relate_models(ds_run *run, const double *x, const double *y, ds_relation *relation);
/* Sets a column against `universality` in a table from ds_run_models_table or ds_run_dims_table: a row in
 * the table `correlations`, a note, and a scatter plot named after the column. `label` names the column for
 * people. Does nothing if fewer than three rows have both. */
bool ds_run_against_universality(ds_run *run, const ds_table *table, const char *column, const char *label);

#endif
