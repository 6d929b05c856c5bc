/* Hashes of what analyses read, by which a result is known to be stale. 0 is an input that is missing. */
#ifndef DIMSCOPE_ANALYSIS_INPUTS_H
#define DIMSCOPE_ANALYSIS_INPUTS_H

#include "analysis/analysis.h"

typedef struct {
    unsigned bit; /* a DS_INPUT */
    const char *lack, *remedy;
    /* Each input has one of the two. */
    uint64_t (*of_model)(const ds_model *model);
    bool (*of_study)(const ds_study *study, uint64_t *hash, ds_arena *arena, ds_error *err);
} ds_input_kind;

/* In the order in which to ask for them, and ended by a bit of 0. */
extern const ds_input_kind ds_input_kinds[];

#endif
