/* Every type of record. */
#include "environment.h"

#include "dimscope/store/behavior.h"
#include "dimscope/store/fit.h"
#include "dimscope/store/images.h"
#include "dimscope/store/job.h"
#include "dimscope/store/label.h"
#include "dimscope/store/match.h"
#include "dimscope/store/model.h"
#include "dimscope/store/published.h"
#include "dimscope/store/recording.h"
#include "dimscope/store/result.h"
#include "dimscope/store/triplets.h"

// clang-format off
const ds_record_type *const ds_record_types[] = {
    &ds_settings_type,
    &ds_images_type,
    &ds_model_type,
    &ds_features_type,
    &ds_kernel_type,
    &ds_fit_type,
    &ds_checkpoint_type,
    &ds_origin_type,
    &ds_pair_type,
    &ds_null_type,
    &ds_scores_type,
    &ds_published_type,
    &ds_recording_type,
    &ds_label_type,
    &ds_triplets_type,
    &ds_behavior_type,
    &ds_job_type,
    &ds_result_type,
    &ds_partial_type,
};
// clang-format on
const size_t ds_record_type_count = DS_COUNT(ds_record_types);
