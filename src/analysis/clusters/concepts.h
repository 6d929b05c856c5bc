/* The stored clusters, as other analyses use them. A model has a concept if it holds its representative. */
#ifndef DIMSCOPE_ANALYSIS_CLUSTERS_CONCEPTS_H
#define DIMSCOPE_ANALYSIS_CLUSTERS_CONCEPTS_H

#include "analysis/run.h"

#define DS_CONCEPT_COLUMN DS_INTEGER("concept", "its number in the atlas")

typedef struct {
    size_t count;
    const ds_table *clusters, *members;
    ds_address *representatives;
    size_t *of_dim; /* per dimension of the run, or DS_NONE */

    /* Private. */
    const ds_table *presence;
    size_t *column_of; /* per model of the run */
} ds_concepts;

bool ds_run_concepts(ds_run *run, const ds_progress *progress, ds_concepts *concepts);
/* Of the concept's representative in model m of the run; NaN if it is unknown. */
double ds_concept_presence(const ds_concepts *concepts, size_t concept, size_t m);
/* Of the networks of the models that `counted` admits, the share that have the concept. */
double ds_concept_share(const ds_run *run, const ds_concepts *concepts, size_t concept, const bool *counted);

/* How many networks have a model for which both flags hold. `counted` may be NULL. */
size_t ds_count_networks(const ds_run *run, const bool *has, const bool *counted);

#endif
