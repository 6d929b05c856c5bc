/* Statistics across models, in which the models of one network count as one. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_ACROSS_H
#define DIMSCOPE_ANALYSIS_COMMON_ACROSS_H

#include "analysis/run.h"

/* "models", or "networks" if some have several. */
const char *ds_run_unit(const ds_run *run);
/* Whether model m enters tests across models: it votes, or the run is as published. */
bool ds_run_is_tested(const ds_run *run, size_t m);
/* Whether `other` votes, and is of another network than model m. */
bool ds_run_is_peer(const ds_run *run, size_t m, size_t other);
/* Fails unless some model has a peer. */
bool ds_run_need_peers(const ds_run *run);
/* Per network, the mean of its models' values, or NaN; in the run's arena, and never NULL. */
double *ds_run_network_means(ds_run *run, const double *per_model);
/* The same, of only the models that are tested. */
double *ds_run_tested_means(ds_run *run, const double *per_model);
/* The weight of each model in a mean over those peers of model m that `allowed` (which may be NULL) admits,
 * with each network weighing the same. False if it has none. */
bool ds_run_peer_weights(const ds_run *run, size_t m, const bool *allowed, double *weights);
/* If some models are not tested, a sentence that says so. It is said once. */
void ds_run_note_untested(ds_run *run);

typedef struct {
    size_t count;
    double pearson, pearson_p, spearman, spearman_p;
    double low, high; /* Spearman's 95% interval, or NaN */
} ds_relation;

#define DS_RELATION_COLUMNS                                                                                  \
    DS_INTEGER("n", "the number of points"), DS_NUMBER("rho", "Spearman's rank correlation"),                \
        DS_SMALL_NUMBER("rho_p", "its two-sided p"), DS_NUMBER("r", "Pearson's correlation"),                \
        DS_SMALL_NUMBER("r_p", "its two-sided p")
/* Goes on filling the newest row with those columns. */
void ds_put_relation(ds_table *table, const ds_relation *relation);

/* For independent points, over those that have both values; all but the count is NaN for fewer than three.
 * p is by permutation, and from five points there is an interval. As published, p is from Student's t. */
bool ds_run_relate(ds_run *run, const double *x, const double *y, size_t count, ds_relation *relation);
/* That for a value per model, over the networks of the models that are tested. It takes the networks as
 * exchangeable. Where noise that they share, such as one set of responses, could relate x and y, test that
 * too, and pass its p to ds_relation_require. */
bool ds_run_relate_models(ds_run *run, const double *x, const double *y, ds_relation *relation);
/* The relation must pass another test too: no p stays below that test's, and the interval takes in 0 unless
 * it is significant. A NaN changes nothing. */
void ds_relation_require(ds_relation *relation, double p);

/* "rises with", "falls with" or "shows no clear relation to". */
const char *ds_relation_verdict(const ds_relation *relation);
/* Adds the findings NAME_rho, NAME_r and NAME_n (for "", rho, r and n), and words them:
 * "ρ = 0.810 (95% interval 0.150 to 0.970, p = 0.022) and r = 0.700 (p = 0.040) over 8 models". */
const char *ds_run_relation_findings(ds_run *run, const char *name, const ds_relation *relation);
/* A scatter plot of two columns of a table whose row m is run->models[m], with ρ before its note. Its points
 * are those of the test, and apart from them the models that are not tested. */
void ds_run_relation_chart(ds_run *run, const char *name, const ds_table *table, ds_chart chart,
                           const ds_relation *relation);

/* Reports the relation of a column to `universality`, in a table from ds_run_models_table: a row in the table
 * `correlations`, findings and a scatter plot named after the column, and a sentence. `label` names the
 * column for people. */
bool ds_run_report_relation(ds_run *run, const ds_table *table, const char *column, const char *label,
                            const ds_relation *relation);

#endif
