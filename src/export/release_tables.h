/* The tables of an exported release, under the authors' column names. Each is made in `arena`. */
#ifndef DIMSCOPE_EXPORT_RELEASE_TABLES_H
#define DIMSCOPE_EXPORT_RELEASE_TABLES_H

#include "study/study.h"
#include "table/table.h"

ds_table *ds_release_selection_table(const ds_study *study, ds_arena *arena, ds_error *err);
ds_table *ds_release_metadata_table(const ds_study *study, ds_arena *arena, ds_error *err);
ds_table *ds_release_ratings_table(const ds_study *study, ds_arena *arena, ds_error *err);

#endif
