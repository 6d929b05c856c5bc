/* The files that a study was imported from, so that no output replaces one. */
#ifndef DIMSCOPE_STORE_INPUT_H
#define DIMSCOPE_STORE_INPUT_H

#include "store/record.h"

typedef struct {
    DS_KEYED_BY(path_hash);
    const char *path; /* absolute, and without links */
} ds_input_file_record;

extern const ds_record_type ds_input_file_type;

#endif
