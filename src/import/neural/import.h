/* Importing neural recordings: responses, single trials or dissimilarity matrices. Worker only. */
#ifndef DIMSCOPE_IMPORT_NEURAL_IMPORT_H
#define DIMSCOPE_IMPORT_NEURAL_IMPORT_H

#include "import/arrays/features.h"

/* Each text may be NULL. */
typedef struct {
    ds_array_import array;        /* with one path */
    const char *trials;           /* a table that gives each row its image and run */
    const char *sites;            /* "A:B", or a table that gives columns their subject and region */
    const char *columns;          /* of those tables: "subject=Subj,region=" */
    const char *reliability;      /* an array with one value, or several to be averaged, for each site */
    const char *subject, *region; /* these choose among a table's, or else say what the file's are */
    bool has_base;
    size_t base; /* from which the tables number images and sites */
    bool rdm;
} ds_neural_import;

/* Outside any transaction. Makes a recording of each subject's region: all of them at once, or none. */
bool ds_import_neural(ds_store *store, const ds_neural_import *import, const ds_progress *progress,
                      ds_error *err);

#endif
