/* A neural recording as a model: its sites are the features. */
#ifndef DIMSCOPE_COMPUTE_RECORDING_MODEL_H
#define DIMSCOPE_COMPUTE_RECORDING_MODEL_H

#include "store/recording.h"
#include "study/study.h"

typedef struct {
    const char *name; /* of the model that the recording has already, else of the recording */
    const char *recording;
    ds_features_record features; /* without a model */
} ds_recording_model;

/* Fails with the reason why the recording cannot be a model. */
bool ds_recording_model_check(const ds_study *study, const ds_recording_record *recording, ds_error *err);
/* Outside any transaction: checks the recording, and writes its reliable sites as a blob. */
bool ds_recording_model_stage(ds_recording_model *staged, const ds_study *study,
                              const ds_recording_record *recording, ds_arena *arena,
                              const ds_progress *progress, ds_error *err);
/* Makes the snapshot show the model as publishing would leave it, though with an id of 0 if it is new. */
void ds_recording_model_foresee(ds_study *study, const ds_recording_model *staged);
/* Inside a write transaction: adds the model, outside the reference set, or renews its features. */
bool ds_recording_model_publish(ds_store *store, const ds_recording_model *staged, ds_error *err);

#endif
