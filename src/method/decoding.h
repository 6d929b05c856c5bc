/* Linear decoding of the group that a row belongs to. */
#ifndef DIMSCOPE_METHOD_DECODING_H
#define DIMSCOPE_METHOD_DECODING_H

#include "math/inference.h"
#include "method/factorization.h"

/* The weight of a sphere in the decoder's covariance. */
#define DS_DECODING_SHRINKAGE 0.1

typedef struct {
    double accuracy; /* the share of rows whose group is named when their fold is held out */
    double chance;   /* the same, were its answers dealt out at random: 1/groups if they are of one size */
} ds_decoded;

/* By a linear discriminant. The axes need not be principal ones. NaN if no group has two rows. */
bool ds_decode(const ds_responses *responses, ds_decoded *decoded, ds_error *err);
/* One-sided, against chance. */
double ds_decoded_p(ds_decoded decoded, size_t rows);
/* 95%, for further rows of the same groups, and for the best of `chosen_from` decoders. */
ds_interval ds_decoded_interval(ds_decoded decoded, size_t rows, size_t chosen_from);

/* Rows to decode, with each group's true mean multiplied by `factor` (0 to 1) and its covariance kept. That
 * uses up one row of each group that has several. */
bool ds_weaken_groups(const ds_responses *responses, double factor, ds_responses *weakened, ds_arena *arena,
                      ds_error *err);

#endif
