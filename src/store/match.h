/* The results of the third stage. In a pair, `first` is the model whose name sorts first (strcmp). */
#ifndef DIMSCOPE_STORE_MATCH_H
#define DIMSCOPE_STORE_MATCH_H

#include "store/record.h"

enum { DS_MATCH_METHOD = 1 };

typedef struct {
    const char *null; /* "shuffle" or "moments" */
    size_t permutations;
    uint64_t seed;
} ds_match_recipe;

typedef struct {
    uint64_t fit; /* w.hash of the fit that was matched */
    size_t width;
    int32_t *partner; /* per column, the other side's column, or -1 */
    double *cos2;
} ds_pair_side;

typedef struct {
    DS_KEYED_BY(first, second, rank);
    uint32_t method;
    ds_pair_side side[2];
} ds_pair_record;

typedef struct {
    DS_KEYED_BY(first, second, rank);
    uint64_t inputs; /* a hash of both names and fits, the recipe and the method */
    size_t width[2];
    double *threshold[2]; /* per column of each side, with the other as the source */
} ds_null_record;

typedef struct {
    DS_KEYED_BY(model, rank);
    ds_provenance made; /* inputs: ds_study_match_inputs */
    ds_match_recipe recipe;
    uint64_t fit; /* w.hash of the fit that these are for */
    size_t width;
    double *universality, *raw_universality, *threshold; /* NaN for a model with no peers */
    uint64_t ceiling_inputs;                             /* lets an unchanged ceiling be carried over */
    double *ceiling;                                     /* NaN without other seeds */
} ds_scores_record;

extern const ds_record_type ds_pair_type, ds_null_type, ds_scores_type;

/* U, the mean universality. NaN for NULL. */
double ds_scores_mean(const ds_scores_record *scores);

#endif
