/* What a store holds, and where a model's results came from, as tables of `item` and `value`. */
#ifndef DIMSCOPE_STUDY_INFO_H
#define DIMSCOPE_STUDY_INFO_H

#include "study/study.h"
#include "table/table.h"

ds_table *ds_store_info_table(const ds_study *study, ds_arena *arena, ds_error *err);
ds_table *ds_model_info_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err);

#endif
