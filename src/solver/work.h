/* What the solver's stages cost, in floating-point operations or in as many as would take the same time.
 * Needs no BLAS. */
#ifndef DIMSCOPE_SOLVER_WORK_H
#define DIMSCOPE_SOLVER_WORK_H

#include "dimscope/method/fit_options.h"

/* The two ends of what only the fit itself can tell. */
typedef enum { DS_LUCKY, DS_UNLUCKY } ds_luck;

/* Whether no sketch will be able to stand in for a network's kernel. */
bool ds_plan_is_flat(double alpha, size_t rank, ds_luck luck);
/* How many sweeps the paper's solver takes for a seed. */
double ds_plan_sweeps(double alpha, ds_luck luck);
enum { DS_USUAL_SWEEPS = 1800 };

/* Making one entry of a kernel from a stored tile. */
enum { DS_STORED_ENTRY_WORK = 60 };
/* Making one entry of an RBF kernel, when `kept` tiles of distances are in memory. */
double ds_plan_entry_work(size_t rows, size_t columns, size_t kept);
/* One pass over a kernel that multiplies it with `vectors` columns. */
double ds_plan_pass_work(size_t rows, double entry_work, double vectors);
/* One step of one seed, on a sketch and its correction that are `width` wide together. */
double ds_plan_step_work(size_t rows, size_t rank, size_t width);
/* One sweep of one seed by the paper's solver. */
double ds_plan_sweep_work(size_t rows, double entry_work, size_t rank);
/* What the fast solver typically takes for a kernel that no sketch can stand in for. */
double ds_plan_flat_work(size_t rows, double entry_work, const ds_fit_options *options);
/* The gradient of one seed on this many observed pairs. */
double ds_plan_pairs_work(size_t pairs, size_t rank);
/* What one seed typically takes on them. */
double ds_plan_observed_work(size_t rows, size_t pairs, size_t rank);
/* Placing this many images beyond the core. */
double ds_plan_placing_work(size_t rows, size_t columns, const ds_fit_options *options);
/* For a shuffled set: the race of a whole grid, what is left of one bandwidth's search, and all that follows.
 */
double ds_plan_race_work(size_t rows, const ds_fit_options *options);
double ds_plan_search_work(size_t rows, const ds_fit_options *options, size_t first_leg);
double ds_plan_finish_work(size_t rows, size_t columns, const ds_fit_options *options, bool is_flat);
/* What one bandwidth of any other fit takes. */
double ds_plan_alpha_work(size_t rows, double entry_work, const ds_fit_options *options, double alpha,
                          ds_luck luck);

#endif
