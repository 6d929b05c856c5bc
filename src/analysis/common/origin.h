/* No model is tested on the data that it was made from. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_ORIGIN_H
#define DIMSCOPE_ANALYSIS_COMMON_ORIGIN_H

#include "store/recording.h"
#include "study/study.h"

typedef enum { DS_FROM_RECORDING, DS_FROM_TRIPLETS, DS_FROM_RECOGNITION } ds_origin_kind;

/* Some of the store's data on brains or behaviour. */
typedef struct {
    ds_origin_kind kind;
    const ds_recording_record *recording; /* for DS_FROM_RECORDING: of sites, or a matrix */
} ds_origin;

/* Whether the model was made from those data, wholly or in part. Every analysis asks here. */
bool ds_model_is_made_from(const ds_model *model, ds_origin origin);

#endif
