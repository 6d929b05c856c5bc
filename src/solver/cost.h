/* Time and memory of stages 1 and 2 before they run, good to a factor of two. Needs no BLAS. */
#ifndef DIMSCOPE_SOLVER_COST_H
#define DIMSCOPE_SOLVER_COST_H

#include "dimscope/method/fit_options.h"
#include "solver/source.h"

typedef struct {
    size_t images, columns;
    const ds_fit_options *fit; /* NULL for the kernel stage alone */
    size_t threads;
    uint64_t memory; /* the budget of the whole process, in bytes */
    double rate;     /* from ds_blas_rate, or 0 for a typical core */
    ds_source_kind kind;
    uint64_t observed_pairs; /* of a matrix with gaps, each pair once; otherwise 0 */
} ds_workload;

typedef struct {
    double distance_seconds; /* ds_distances_new, which either stage needs and one call may serve both */
    double summary_seconds;  /* ds_distances_summarise */
    double fit_seconds;      /* ds_fit_run from the start: the geometric mean of the next two */
    double least_fit_seconds,
        most_fit_seconds; /* far apart where only the fit can tell how narrow its kernel is */
    uint64_t peak_bytes;
    uint64_t least_bytes; /* the smallest budget that would do; above `memory`, refuse the job */
} ds_cost;

ds_cost ds_cost_estimate(const ds_workload *workload);
/* What to give ds_distances_new: the budget, less what the fit and the program itself need. */
uint64_t ds_distance_budget(const ds_workload *workload);

#endif
