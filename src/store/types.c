/* Every type of record. */
#include "store/environment.h"

#include "store/behavior.h"
#include "store/earlier.h"
#include "store/fit.h"
#include "store/heat.h"
#include "store/images.h"
#include "store/input.h"
#include "store/job.h"
#include "store/label.h"
#include "store/match.h"
#include "store/meaning.h"
#include "store/model.h"
#include "store/published.h"
#include "store/recording.h"
#include "store/result.h"
#include "store/triplets.h"
#include "store/words.h"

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
    &ds_meaning_type,
    &ds_basis_type,
    &ds_triplets_type,
    &ds_behavior_type,
    &ds_input_file_type,
    &ds_job_type,
    &ds_result_type,
    &ds_partial_type,
    &ds_words_type,
    &ds_heat_type,
    &ds_earlier_features_type,
    &ds_earlier_fit_type,
};
// clang-format on
const size_t ds_record_type_count = DS_COUNT(ds_record_types);
