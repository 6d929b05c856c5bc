/* One controlled comparison, shared by the files of this analysis. */
#ifndef DIMSCOPE_ANALYSIS_COMPARE_COMPARE_H
#define DIMSCOPE_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/common/metadata.h"
#include "math/effects.h"

/* What the models are scored against. In plain U, the members of a large group raise each other's score. */
typedef enum {
    DS_PEERS_ALL,       /* plain U */
    DS_PEERS_UNGROUPED, /* the networks in no group */
    DS_PEERS_BALANCED,  /* each group, and the networks in none, with the same weight */
} ds_peer_rule;

typedef struct {
    const char *column;
    size_t count;       /* of the groups that are tested */
    const char **names; /* theirs */
    size_t dropped;     /* groups that are too small */
    size_t *group_of;   /* per model, whether it is tested or not; DS_NONE for none */
    bool *is_ungrouped; /* per model: it votes, and its network is in no group */
    size_t ungrouped;   /* such networks */
    bool is_of_singles; /* every group has one network, and the test is of their spread */
    ds_peer_rule peers;

    double *scores;     /* per model */
    double *dim_scores; /* per dimension of the run */
    double *influences; /* per model: how it moves its group against the others, up to a constant */

    ds_moments *groups; /* the mean of the scores, and the scatter of the influences */
    ds_effect effect;   /* p is NaN if there is no test */
    double chance;      /* of a spread */
} ds_comparison;

/* groups.c: fills in the fields up to `peers`. */
bool ds_comparison_design(ds_run *run, const char *column, ds_comparison *comparison);
/* Of a value per model, the means of the group's tested networks, sorted, in the run's arena. */
double *ds_comparison_values(ds_run *run, const ds_comparison *comparison, size_t group,
                             const double *per_model, size_t *count);

/* scores.c: the next three fields, for all comparisons in one pass over the matches. */
bool ds_comparisons_score(ds_run *run, ds_comparison *comparisons, size_t count);

/* tests.c: the rest. */
bool ds_comparison_test(ds_run *run, ds_comparison *comparison);

/* report.c */
bool ds_comparisons_report(ds_run *run, const ds_comparison *comparisons, size_t count);

#endif
