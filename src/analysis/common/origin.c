#include "analysis/common/origin.h"

#include <string.h>

bool ds_model_is_made_from(const ds_model *model, ds_origin origin)
{
    if (origin.kind != DS_FROM_RECORDING)
        return false;
    return model->recording && strcmp(model->recording, origin.recording->name) == 0;
}
