/* Models that are scored on the same data, such as recordings. The noise in those data is common to all
 * models, so every claim here is a weighted sum of scores, whose images or trials are resampled jointly. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_CONTEST_H
#define DIMSCOPE_ANALYSIS_COMMON_CONTEST_H

#include "analysis/common/origin.h"
#include "analysis/run.h"
#include "math/jackknife.h"

/* Which of a model's dimensions a score is from. The last two are the halves by the variance of loadings. */
typedef enum {
    DS_ALL_DIMS,
    DS_UNIVERSAL_HALF,
    DS_SPECIFIC_HALF,
    DS_VARIED_HALF,
    DS_FLAT_HALF,
    DS_DIM_SETS,
} ds_dim_set;

typedef struct {
    const char *name; /* for sentences */
    ds_origin origin;
    ds_sampling sampling;
    uint64_t layout; /* equal for datasets whose deviations stand for the same images */
    size_t trials;   /* 0, or how many the scores are shares of */
    /* Per model, a score (math/jackknife.h) for each set of dimensions that the analysis has, end to end. */
    double **scores;
} ds_dataset;

typedef struct {
    ds_run *run;
    const char *label;   /* "Encoding (r)" */
    const char *symbol;  /* "r" */
    const char *verb;    /* what a good model does to the data: "predicts" */
    const char *sampled; /* what the intervals are over: "images" */
    const char *enough;  /* what an interval takes: "six images" */
    const char *prefix;  /* NULL, or what the names of its findings start with */
    double chance, least, most;

    size_t count;
    ds_dataset *datasets;
} ds_contest;

/* Adds the dataset without the scores of the models that were made from it, and says whether it did: some
 * model must be left that has a score. */
bool ds_contest_enter(ds_contest *contest, ds_dataset dataset);
/* The contest on one of its datasets alone. */
ds_contest ds_contest_on(const ds_contest *contest, size_t dataset);
/* Whether model m is tested on every dataset. A mean over fewer would compare with no other. */
bool ds_contest_has(const ds_contest *contest, size_t m);
/* The mean over the datasets, or NaN. */
double ds_contest_value(const ds_contest *contest, size_t m, ds_dim_set set);

typedef struct {
    size_t model;
    ds_dim_set set;
    double weight;
} ds_summand;

/* A weighted sum of scores that exist, averaged over the datasets. It is unbounded, and its chance level is
 * 0. */
ds_claim ds_contest_claim(const ds_contest *contest, const ds_summand *terms, size_t count);
/* Gives the claim the range and the chance level of a score. */
ds_claim ds_contest_bounded(const ds_contest *contest, ds_claim claim);

/* These have no name yet. `chosen_from` is that of ds_claim. */
ds_finding ds_judged_finding(ds_claim claim);
ds_finding ds_contest_score(const ds_contest *contest, size_t m, size_t chosen_from);
ds_finding ds_contest_difference(const ds_contest *contest, size_t m, size_t other, size_t chosen_from);
/* Names a finding, adds it to the run, and words it. */
const char *ds_contest_state(const ds_contest *contest, const char *measure, const char *meaning,
                             ds_finding finding);

/* Whether the universality of the models owes nothing to the data. If a model that was made from them has a
 * vote, `what` is withheld. */
bool ds_contest_is_blind(const ds_contest *contest, const char *what);

#endif
