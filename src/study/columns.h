/* Columns that several of the study's tables share. */
#ifndef DIMSCOPE_STUDY_COLUMNS_H
#define DIMSCOPE_STUDY_COLUMNS_H

#include "study/names.h"
#include "study/tables.h"

// clang-format off
#define MODEL_COLUMN {"model", "the model's name", DS_COLUMN_TEXT, 0}
#define DIM_COLUMN {"dim", "the dimension's number, from 0", DS_COLUMN_INTEGER, 0}
#define ROW_COLUMN {"row", "the image's row in the store, from 0", DS_COLUMN_INTEGER, 0}
#define FILENAME_COLUMN {"filename", "the image's file", DS_COLUMN_TEXT, 0}
#define CATEGORY_COLUMN {"category", "the image's category", DS_COLUMN_TEXT, 0}
#define LOADING_COLUMN {"loading", "the weight on the dimension", DS_COLUMN_NUMBER, 4}
#define STATE_COLUMN {"state", "missing, running, stale or ready", DS_COLUMN_TEXT, 0}
#define FIT_COLUMN {"fit", "names this fit for good, as in MODEL:K@FIT", DS_COLUMN_TEXT, 0}
#define U_COLUMN {"universality", "mean match with other models, above chance (u)", DS_COLUMN_NUMBER, 3}
#define LOW_COLUMN {"universality_low", "the lower end of its 95% interval, over networks and seeds", DS_COLUMN_NUMBER, 3}
#define HIGH_COLUMN {"universality_high", "the upper end", DS_COLUMN_NUMBER, 3}
#define RECURRENCE_COLUMN {"recurrence", "the share of its model's other seeds that have the dimension", DS_COLUMN_NUMBER, 2}
#define NAMING_COLUMN {"top_categories", "the categories that load highest", DS_COLUMN_TEXT, 0}
#define ALPHA_COLUMN {"alpha", "the kernel's bandwidth, in median distances", DS_COLUMN_NUMBER, 2}
#define STABILITY_COLUMN {"stability", "agreement between seeds", DS_COLUMN_NUMBER, 3}
#define VARIANCE_COLUMN {"explained_variance", "share of the kernel's variance that is explained", DS_COLUMN_NUMBER, 3}
// clang-format on

/* NULL if any change to the table was lost. */
ds_table *ds_table_finished(ds_table *table, ds_error *err);

/* Adds the metadata columns, for a table whose row i is about study->models[model_of_row[i]]. */
bool ds_add_metadata_columns(ds_table *table, const ds_study *study, const size_t *model_of_row,
                             ds_error *err);

/* The next cell of the newest row: the dimension's name, as ds_dim_name gives it. */
void ds_put_dim_name(ds_table *table, const ds_study *study, ds_address dim);

#endif
