/* A score for each pair of some members, and whether the members differ by more than the pairs' noise. */
#ifndef DIMSCOPE_MATH_PAIR_TABLE_H
#define DIMSCOPE_MATH_PAIR_TABLE_H

#include "base/random.h"
#include "dimscope/base/memory.h"

typedef struct {
    uint32_t a, b;
} ds_member_pair;

typedef struct {
    size_t size;
    double *scores; /* size × size and symmetric; NaN for a pair without one */
    size_t count;
    ds_member_pair *pairs; /* those that have one */
} ds_pair_table;

/* From a size × size matrix: a pair's score is the mean of its two entries. */
bool ds_pair_table_make(ds_pair_table *table, const double *matrix, size_t size, ds_arena *arena,
                        ds_error *err);
/* Deals the scores out anew among the pairs that have one. */
void ds_pair_table_shuffle(ds_pair_table *table, ds_random *random);
/* NaN for a member in no pair. */
double ds_pair_table_mean(const ds_pair_table *table, size_t member);

typedef struct {
    double deviation; /* of the members' means */
    double chance;    /* its mean under shuffles */
    double p;         /* that a shuffle gives as much */
} ds_member_spread;

/* Leaves the table shuffled. The draws are fixed. All is NaN with fewer than two pairs. */
ds_member_spread ds_pair_table_test(ds_pair_table *table);

#endif
