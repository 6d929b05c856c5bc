/* The store's trials of object recognition, as a task that a model can take too. */
#ifndef DIMSCOPE_ANALYSIS_BEHAVIOR_SUBJECTS_H
#define DIMSCOPE_ANALYSIS_BEHAVIOR_SUBJECTS_H

#include "analysis/run.h"
#include "method/signature.h"
#include "store/behavior.h"

typedef struct {
    const ds_behavior_record *record;
    ds_task_images task;
    uint32_t *rows; /* of each of the task's images */
    double *errors; /* as ds_signatures takes them */
} ds_subjects;

/* In the run's arena. */
bool ds_run_subjects(ds_run *run, ds_subjects *subjects);

#endif
