/* A neural recording as a model: its sites are the features. */
#ifndef DIMSCOPE_PIPELINE_RECORDING_MODEL_H
#define DIMSCOPE_PIPELINE_RECORDING_MODEL_H

#include "dimscope/study/study.h"

typedef struct {
    const char *name;
    ds_features_record features; /* without a model */
} ds_recording_model;

/* Outside any transaction: checks the recording, and writes its reliable sites as a blob. */
bool ds_recording_model_stage(ds_recording_model *staged, const ds_study *study, const char *recording,
                              ds_arena *arena, const ds_progress *progress, ds_error *err);
/* Inside a write transaction: adds the model, outside the reference set, or renews its features. */
bool ds_recording_model_publish(ds_store *store, const ds_recording_model *staged, ds_error *err);

#endif
