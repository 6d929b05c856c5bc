/* Every model's prediction of one recording. */
#ifndef DIMSCOPE_ANALYSIS_ENCODING_SESSION_H
#define DIMSCOPE_ANALYSIS_ENCODING_SESSION_H

#include "analysis/common/contest.h"

/* The sets of dimensions that have a score for each site. */
enum { DS_SITE_SETS = DS_VARIED_HALF };

typedef enum {
    DS_FOLDS_OF_IMAGES,
    DS_FOLDS_OF_RUNS,
    DS_FOLDS_LEVELLED, /* of images, with each run's mean taken out */
    DS_FOLDS_LEAKY,    /* of images, though there are runs */
} ds_folding;

typedef struct {
    size_t site_count; /* those that vary and are reliable; if 0, there is nothing else */
    size_t *sites;     /* their places among the recording's */
    ds_folding folding;
    size_t fold_count;
    ds_dataset dataset;
    double **site_scores; /* per model, DS_SITE_SETS × site_count */
} ds_session;

bool ds_encodes_features(const ds_run *run);
/* All of it is in the run's arena. */
bool ds_score_session(ds_run *run, const ds_recording_record *recording, const ds_progress *progress,
                      ds_session *session);

#endif
