/* Scores every model's dimensions in each of its peers from their cosines, and again with the peer's images
 * shuffled, which gives the chance level. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_SURVEY_H
#define DIMSCOPE_ANALYSIS_COMMON_SURVEY_H

#include "analysis/common/rivals.h"
#include "math/nnls.h"

enum { DS_SURVEY_COUNTS = 7 };

/* One model against one source. */
typedef struct {
    size_t width, source_width;
    double *cosines; /* width × source_width */
    double *gram;    /* the source's with each other */
    ds_nnls *nnls;   /* scratch, as is `room`, with an entry for each of the source's dimensions */
    double *room;
} ds_meeting;

typedef struct {
    double of[DS_SURVEY_COUNTS];
} ds_survey_counts;

typedef struct {
    bool centred;
    /* Gives each dimension a score, and may add to the counts. It runs on any thread. */
    void (*score)(const ds_meeting *meeting, double *scores, ds_survey_counts *counts);

    /* The results: sums over the models that are pooled. */
    ds_survey_counts counts, chance_counts;
} ds_survey;

/* Also sets the rival's scores and chance. */
bool ds_run_survey(ds_run *run, ds_survey *survey, ds_rival *rival);

#endif
