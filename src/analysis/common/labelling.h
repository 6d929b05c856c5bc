/* The label of images that --by names, and how much of each dimension's variance it explains. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_LABELLING_H
#define DIMSCOPE_ANALYSIS_COMMON_LABELLING_H

#include "analysis/run.h"

#define DS_ETA2_COLUMN                                                                                       \
    DS_NUMBER("eta2", "the share of loading variance between classes, or r2 with a numeric label")

typedef struct {
    const char *name;
    const ds_labelling *labelling;
    double *amounts; /* per image, NaN without a label; NULL if the labels are categories */
    double chance;   /* the share that random labels explain */
} ds_image_label;

bool ds_run_image_label(ds_run *run, ds_image_label *label);
/* Fills `eta2` in a table from ds_run_dims_table. Amounts add the column `r`, whose square it then is. */
bool ds_run_explain_dims(ds_run *run, const ds_image_label *label, ds_table *dims,
                         const ds_progress *progress);
/* The finding `chance` and, for amounts, a sentence on how they were taken. */
void ds_run_note_label(ds_run *run, const ds_image_label *label);

#endif
