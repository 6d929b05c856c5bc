/* How one model stands to its peers: the other networks of the reference set. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_CARD_H
#define DIMSCOPE_ANALYSIS_COMMON_CARD_H

#include "analysis/clusters/concepts.h"
#include "analysis/common/binning.h"
#include "analysis/common/holders.h"

typedef enum {
    DS_NOT_UNIVERSAL, /* too few peers have the concept, or its representative does not recur */
    DS_CONCEPT_HELD,
    DS_CONCEPT_BORDERLINE,
    DS_CONCEPT_LACKED,
    DS_CONCEPT_STATES,
} ds_concept_state;

typedef struct {
    ds_concepts concepts;
    size_t m;
    bool *is_peer; /* per model */

    /* Per concept. */
    double *shares; /* of the peers' networks that have it */
    ds_concept_state *states;

    /* Per dimension of the model. */
    double *highest; /* presence in a peer; NaN unless it is known in all */
    size_t *holder;  /* that peer */
    ds_ownership *ownership;

    double *likeness; /* per model: the mean presence of this one's dimensions in it, or NaN */
    size_t nearest;   /* the likest peer, or DS_NONE if none is like it at all */

    size_t state_counts[DS_CONCEPT_STATES], ownership_counts[DS_OWNERSHIPS];
} ds_card;

/* Reads --cut. The card may then be filled for one model after another, which reads --share. */
bool ds_card_start(ds_run *run, ds_card *card);
bool ds_card_fill(ds_run *run, ds_card *card, size_t m);

/* False where the match measured no presence, and nothing can be said of the model's own dimensions. */
bool ds_card_is_judged(const ds_run *run, const ds_card *card);
#define DS_TO_JUDGE "a `dimscope compute`, with more images than dimensions"

typedef double ds_model_measure(const ds_model *model);

/* The peers' values, one for each network. Returns the share of them that the model's is above, with a tie as
 * half. */
double ds_card_standing(ds_run *run, const ds_card *card, ds_model_measure *measure, ds_sorted *peers);
double ds_mean_eta2(const ds_model *model);

/* Adds U with its interval to the findings, and words it. */
const char *ds_run_universality(ds_run *run, const char *measure, const ds_model *model);

#endif
