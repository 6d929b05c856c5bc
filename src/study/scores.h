/* What the match has found, beyond the scores themselves: their uncertainty, the share of each other network
 * in them, and which models hold a dimension. Needs no BLAS.
 *
 * A number is NaN where it is unknown, as everything but the scores against other models is in a store that
 * the first release matched, until its next `compute`. */
#ifndef DIMSCOPE_STUDY_SCORES_H
#define DIMSCOPE_STUDY_SCORES_H

#include "study/study.h"

/* A dimension that fewer of the other seeds have is an accident of the fit. */
#define DS_RECURS_FROM 0.75

typedef struct {
    double value;         /* u, or U */
    double low, high;     /* 95%, over networks and seeds; NaN with fewer than three other networks */
    double seed_variance; /* of the value from one seed to the next; NaN with one seed */
    size_t seeds;         /* behind that, the kept one included */
} ds_estimate;

/* Of a dimension or, if its `dim` is DS_NONE, of the model. */
ds_estimate ds_universality_of(ds_address address);
/* The mean presence over the other networks. */
double ds_dim_presence(ds_address dim);
/* The share of the model's other seeds that have the dimension; NaN with one seed. */
double ds_dim_recurrence(ds_address dim);
/* Whether it is known not to recur. With one seed it is not: it is unconfirmed. */
bool ds_dim_is_fleeting(ds_address dim);

/* The stored match of two models, seen from `model`; partner is NULL if there is none for the present fits.
 */
bool ds_study_pair(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                   ds_pair_side *side, ds_error *err);

/* A model's adjusted scores against another model. */
typedef struct {
    double mean;  /* over the dimensions that have a score */
    double *dims; /* per dimension; NaN without a partner */
} ds_peer_scores;

/* `model` must have a fit. `other` may be any model, a peer or not; without a match, every number is NaN. */
bool ds_scores_against(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                       ds_peer_scores *scores, ds_error *err);

/* How another model holds one dimension. */
typedef struct {
    double presence; /* adjusted R² on all of that model's dimensions: about 0 by chance, and held from 0.5 */
    ds_relation_kind relation;
    size_t piece_count;     /* 1 if DS_SAME, more if DS_SPLIT, else 0 */
    const uint16_t *pieces; /* that model's dimensions, the largest first */
} ds_holding;

/* From ds_study_pair(model, other), for dimension `dim` of `model`. */
ds_holding ds_holding_of(const ds_pair_side *side, size_t dim);
/* Both steps, for one dimension. The pieces are in `arena`. */
bool ds_study_holding(const ds_study *study, ds_address dim, const ds_model *other, ds_arena *arena,
                      ds_holding *holding, ds_error *err);
/* "same", "split", "mixed", "absent" or "". */
const char *ds_relation_name(ds_relation_kind relation);

#endif
