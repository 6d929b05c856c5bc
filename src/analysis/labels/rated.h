/* The raters' labels, by universality. */
#ifndef DIMSCOPE_ANALYSIS_LABELS_RATED_H
#define DIMSCOPE_ANALYSIS_LABELS_RATED_H

#include "analysis/common/kinship.h"
#include "store/label.h"

#define CLASS_COLUMN DS_TEXT("label", "the raters' commonest or, with --computed, by the shares")

/* The dimensions that have a class and a u. Each array has an entry for every dimension of the run. */
typedef struct {
    ds_table *table;
    ds_label_class *class_of; /* DS_NO_CLASS without a row in the table */
    double *u;                /* NaN also if its model is not pooled */
    ds_sorted sorted;         /* of those */
    bool has_no_voter;        /* then all of them are pooled */
    bool is_computed;         /* from the shares of look and meaning, with no raters */
    size_t tied;
} ds_rated_dims;

/* Ends the table with a column that says so, if the classes are computed. */
void ds_mark_computed(const ds_rated_dims *rated, ds_table *table);

/* The table `montage`. */
bool ds_tabulate_examples(ds_run *run, const ds_rated_dims *rated);

#endif
