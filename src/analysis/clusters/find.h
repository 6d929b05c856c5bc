/* Clusters of like dimensions over all models, and the models that hold each. */
#ifndef DIMSCOPE_ANALYSIS_CLUSTERS_FIND_H
#define DIMSCOPE_ANALYSIS_CLUSTERS_FIND_H

#include "analysis/run.h"

typedef struct {
    ds_address dim;
    size_t model, index; /* among the run's models, and among the dimensions of all */
    double correlation;  /* with the cluster's mean */
} ds_cluster_member;

typedef struct {
    size_t models, networks;
} ds_reach;

typedef struct {
    size_t size;
    ds_cluster_member *members; /* the best correlated first */
    const ds_cluster_member *representative;
    double universality;
    float *presence; /* of the representative, per model */
    ds_reach with_member, holding;
} ds_cluster;

/* The most widely shared first, in the run's arena. Constant dimensions are in none. */
bool ds_find_clusters(ds_run *run, ds_cluster **clusters, size_t *count);

/* Fills in each cluster's `presence`, from the triangle of correlations between all dimensions. */
bool ds_measure_clusters(ds_run *run, ds_cluster *clusters, size_t count, const float *correlations);

/* From that triangle, for dimensions that are not constant. */
double ds_correlation_between(const float *correlations, size_t i, size_t j);

#endif
