/* The reference set: the models that count in the others' scores. */
#ifndef DIMSCOPE_STUDY_REFERENCE_H
#define DIMSCOPE_STUDY_REFERENCE_H

#include "study/study.h"

typedef struct {
    const char *const *names;
    size_t name_count;
    bool outside; /* where they go. Moving a model in also vouches for the order of its rows */

    size_t moved, voting; /* the results: how many of those changed, and how many of all models now vote */
} ds_reference_move;

/* Moves all of them or, on a failure, none. The study's store must be open for writing. */
bool ds_reference_change(const ds_study *study, ds_reference_move *move, ds_error *err);

#endif
