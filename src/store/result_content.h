/* For result.c. */
#ifndef DIMSCOPE_STORE_RESULT_CONTENT_H
#define DIMSCOPE_STORE_RESULT_CONTENT_H

#include "store/result.h"

/* Writes to the codec, and gives the record its pages, from the codec's arena. */
void ds_result_encode(ds_codec *codec, ds_result result, ds_result_record *record);

#endif
