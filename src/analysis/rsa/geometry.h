/* A recording's dissimilarities, and how well a model's, or other subjects', agree with them. */
#ifndef DIMSCOPE_ANALYSIS_RSA_GEOMETRY_H
#define DIMSCOPE_ANALYSIS_RSA_GEOMETRY_H

#include "analysis/common/contest.h"
#include "method/rsa.h"

enum { DS_RSA_LEAST_IMAGES = 3 };

typedef struct {
    ds_run *run;
    const ds_recording_record *recording;
    bool correlates;  /* 1 − Pearson's r, not dot products */
    bool across_runs; /* pairs within a run are left out */
    ds_runs runs;
    ds_rsa rsa;
    uint32_t *images;
    double *ranks; /* of its pairs; NULL if it has too few images or no reliable site */
    size_t pairs_used;
} ds_geometry;

/* One for each of the store's recordings, in the run's arena. */
ds_geometry *ds_run_geometries(ds_run *run, size_t *count);
/* Scores every model. */
bool ds_geometry_score(ds_geometry *geometry, const ds_progress *progress, ds_dataset *dataset);
/* Its ρ with the mean ranks of the other subjects among `all`, and with those of all subjects (Nili et al.
 * 2014). NaN without another subject. */
bool ds_geometry_ceiling(const ds_geometry *geometry, const ds_geometry *all, size_t count,
                         ds_interval *ceiling);

#endif
