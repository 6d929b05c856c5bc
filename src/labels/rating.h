/* Rating grids one at a time, and how well raters agree (Mahner et al. 2026, appendix H). */
#ifndef DIMSCOPE_LABELS_RATING_H
#define DIMSCOPE_LABELS_RATING_H

#include "labels/labels.h"

typedef struct {
    const char *rater;
    uint64_t seed;
    double repeats, catches; /* how many to mix in per dimension, from 0 to 1; the paper has 1/15 of each */
} ds_rating_options;

/* An answer is recorded by `label MODEL:K@FIT CLASS --rater R [--difficulty N] [--repeat]`, or for a catch
 * grid by `label CLASS --catch GRID --rater R`. */
typedef struct {
    ds_trial_kind kind;
    ds_address dim;        /* not for a catch grid */
    uint32_t grid;         /* of a catch grid */
    ds_label_class answer; /* what this rater has said already, or DS_NO_CLASS */
} ds_rating_trial;

typedef struct {
    ds_rating_trial *trials;
    size_t count;
    size_t next; /* the first without an answer, where a session resumes; `count` if all are done */
} ds_rating_plan;

/* The order depends on the seed, the rater and the set of dimensions, but not on their order or on the
 * answers. Dead dimensions are left out. */
bool ds_rating_plan_make(const ds_label_list *labels, const ds_address *dims, size_t count,
                         const ds_rating_options *options, ds_arena *arena, ds_rating_plan *plan,
                         ds_error *err);
/* Random images, to be shown like a dimension's top ones. The right answer is `neither`. */
void ds_catch_grid(const ds_study *study, uint32_t grid, ds_top_list *top);

/* Over the dimensions that two or more raters have given a class. Imported majorities count where their votes
 * are known, but have no row among the raters. A tie counts as a fair draw among the tied classes. */
typedef struct {
    ds_table
        *classes; /* label, dims, agreement, split_half, split_half_mean: all together, then by majority */
    ds_table
        *raters;    /* rater, rated, compared, agreement, repeats, consistency, catches, caught, difficulty */
    ds_table *dims; /* model, dim, label, raters, agreement, split_half, difficulty, and votes by class */
    ds_table *confusion; /* label, dissents, and the share of them that went to each class */
} ds_rater_agreement;

bool ds_rater_agreement_make(const ds_study *study, const ds_label_list *labels, ds_arena *arena,
                             ds_rater_agreement *agreement, ds_error *err);
/* For results that depend on the labels. */
uint64_t ds_labels_hash(const ds_label_list *labels);

#endif
