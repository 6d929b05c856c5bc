/* The order of models by universality: the scores of pairs behind it, and whether it is more than noise.
 *
 * Two means over the same pairs agree even when all pairs are noise. So an agreement with U counts only if
 * the networks have something in common, and differ by more than they would with the pairs' scores dealt out
 * at random. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_ORDER_H
#define DIMSCOPE_ANALYSIS_COMMON_ORDER_H

#include "analysis/common/across.h"
#include "math/pair_table.h"

/* U for each model, or NaN; in the run's arena. */
double *ds_run_universalities(ds_run *run);
/* Models × models, each row as ds_run_likeness has it; in the run's arena. */
double *ds_run_all_likeness(ds_run *run);
/* Fails unless every model is matched with its peers. */
bool ds_run_need_matches(const ds_run *run, const double *likeness);
/* Of the values that have a weight and are not NaN. NaN if there are none. */
double ds_weighted_mean(const double *values, const double *weights, size_t count);

/* The members are the run's networks, and a score is the mean likeness of their voting models. */
bool ds_run_network_pairs(ds_run *run, const double *likeness, ds_pair_table *pairs);
/* The finding `sd`: how far the networks differ in their mean likeness, against shuffled pairs. */
bool ds_run_test_order(ds_run *run, const double *likeness, ds_finding *order);
/* The same for the stored matches. As published there is no such test, and its numbers are NaN. */
bool ds_run_test_stored_order(ds_run *run, ds_finding *order);
/* Adds the finding, with a sentence, if it was tested. */
void ds_run_note_order(ds_run *run, ds_finding order);

#endif
