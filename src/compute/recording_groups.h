/* Which recordings make one model. */
#ifndef DIMSCOPE_COMPUTE_RECORDING_GROUPS_H
#define DIMSCOPE_COMPUTE_RECORDING_GROUPS_H

#include "dimscope/method/kernel.h"
#include "store/recording.h"

/* One recording, or the subjects of one family and region. */
typedef struct {
    const char *name; /* the recording's, or else "people (mean)", which no recording can have */
    bool is_mean;
    size_t count;
    ds_recording_record *recordings;
} ds_recording_group;

/* For a name that a user typed: a recording's or else a family's, whose recordings are each a group. With
 * `as_means`, it is a family's, and each region is a group. At least one, in `arena`. */
ds_recording_group *ds_recording_groups_find(ds_store *store, const char *name, bool as_means,
                                             ds_arena *arena, size_t *count, ds_error *err);
/* What its model is called at first. */
const char *ds_recording_group_model_name(const ds_recording_group *group, ds_arena *arena);
/* Of their contents. */
uint64_t ds_recording_group_hash(const ds_recording_group *group);

/* Of a group of RDMs: each pair's mean over those that cover it, or NaN. Lives as long as `arena`. */
bool ds_recording_group_source(ds_feature_source *source, ds_store *store, const ds_recording_group *group,
                               size_t images, ds_arena *arena, ds_error *err);

#endif
