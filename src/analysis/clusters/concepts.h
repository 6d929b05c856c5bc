/* The stored clusters, as other analyses use them. */
#ifndef DIMSCOPE_ANALYSIS_CLUSTERS_CONCEPTS_H
#define DIMSCOPE_ANALYSIS_CLUSTERS_CONCEPTS_H

#include "analysis/run.h"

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
