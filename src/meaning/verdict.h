/* The evidence on each dimension of one fit, and the name that it earns. */
#ifndef DIMSCOPE_MEANING_VERDICT_H
#define DIMSCOPE_MEANING_VERDICT_H

#include "meaning/shares.h"
#include "store/fit.h"

/* What every fit of a study is judged by. */
typedef struct {
    ds_candidate_sources sources;
    ds_candidates candidates;
    ds_share_model shares;
} ds_judge;

/* Each has an entry, or a row, for each dimension. */
typedef struct {
    ds_dim_meaning *dims;
    ds_evidence *evidence;
    float *directions; /* as in ds_meaning_record */
} ds_verdicts;

/* Overwrites `w`, the fit's loadings. Does not touch the store, so threads may call it at once. */
bool ds_judge_fit(const ds_judge *judge, const ds_fit_record *fit, float *w, ds_arena *arena,
                  ds_verdicts *verdicts, ds_error *err);

#endif
