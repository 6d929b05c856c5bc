#include "analysis/common/origin.h"

#include <string.h>

static bool is_among_averaged(const ds_features_record *input, const ds_recording_record *recording)
{
    for (size_t i = 0; i < input->averaged_count; i++)
        if (!strcmp(input->averaged[i], recording->name))
            return true;
    return false;
}

/* One file may be imported twice: as a model, and as a recording. */
static bool is_same_matrix(const ds_features_record *input, const ds_recording_record *recording)
{
    if (input->kind == DS_SOURCE_FEATURES || !recording->rdm)
        return false;
    if (!strcmp(input->source, recording->source))
        return true;
    return ds_recording_hash(recording, input->fingerprint) == recording->made.inputs;
}

bool ds_model_is_made_from(const ds_model *model, ds_origin origin)
{
    const ds_features_record *input = model->input;
    if (!input || origin.kind == DS_FROM_RECOGNITION)
        return false;

    /* Trials that have replaced its own may include them. */
    if (origin.kind == DS_FROM_TRIPLETS)
        return input->from_triplets;

    if (!strcmp(input->recording, origin.recording->name))
        return true;
    return is_among_averaged(input, origin.recording) || is_same_matrix(input, origin.recording);
}
