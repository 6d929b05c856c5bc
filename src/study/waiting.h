/* Models whose features lack the rows of appended images. */
#ifndef DIMSCOPE_STUDY_WAITING_H
#define DIMSCOPE_STUDY_WAITING_H

#include "study/study.h"

/* *text is NULL unless the model waits. Else it is as "lacks the 12 appended images; …", with the remedy. */
bool ds_model_describe_wait(const ds_study *study, const ds_model *model, ds_arena *arena, const char **text,
                            ds_error *err);
/* For work on all models: warns of those that wait, and fails if no other is left. */
bool ds_study_check_waiting(const ds_study *study, const ds_progress *progress, ds_error *err);

#endif
