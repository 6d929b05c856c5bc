/* What follows from the number of votes for each class. */
#ifndef DIMSCOPE_LABELS_VOTES_H
#define DIMSCOPE_LABELS_VOTES_H

#include "store/label.h"

typedef struct {
    size_t of[DS_CLASS_COUNT];
} ds_votes;

size_t ds_votes_total(const ds_votes *votes);
/* The chance that `class` is the majority, when a tie is drawn fairly. */
double ds_votes_chance(const ds_votes *votes, size_t class);
/* The chance that two random halves of the raters have the same majority. There must be two votes. */
double ds_votes_split_half(const ds_votes *votes);

#endif
