/* Neural recordings as models: their sites are features, and their dissimilarities are distances. */
#ifndef DIMSCOPE_COMPUTE_RECORDING_MODEL_H
#define DIMSCOPE_COMPUTE_RECORDING_MODEL_H

#include "compute/recording_groups.h"
#include "study/study.h"

typedef struct {
    const char *name;            /* of the model that the recordings have already, else a new one */
    ds_features_record features; /* without a model */
} ds_recording_model;

/* Fails with the reason why the group cannot be a model. */
bool ds_recording_model_check(const ds_study *study, const ds_recording_group *group, ds_error *err);
/* Outside any transaction: checks the group, and writes its reliable sites or its matrix as a blob. */
bool ds_recording_model_stage(ds_recording_model *staged, const ds_study *study,
                              const ds_recording_group *group, ds_arena *arena, const ds_progress *progress,
                              ds_error *err);
/* Makes the snapshot show the model as publishing would leave it, though with an id of 0 if it is new. */
void ds_recording_model_foresee(ds_study *study, const ds_recording_model *staged);
/* Inside a write transaction: adds the model, outside the reference set, or renews its features. The models
 * of one family share a network. */
bool ds_recording_model_publish(ds_store *store, const ds_recording_model *staged, ds_error *err);

/* Whether the model is of a group that ds_recording_groups_find gives for that name. */
bool ds_recording_model_answers_to(const ds_study *study, const ds_model *model, const char *name,
                                   bool as_means);

#endif
