/* The steps of importing a recording, which fill in one ds_neural in the order given here. */
#ifndef DIMSCOPE_IMPORT_NEURAL_NEURAL_H
#define DIMSCOPE_IMPORT_NEURAL_NEURAL_H

#include "compute/recording_model.h"
#include "format/sheet.h"
#include "import/arrays/pairing.h"
#include "import/neural/import.h"

#define DS_SUBJECT_COLUMN "subject|monkey|animal|participant"

typedef struct {
    size_t image, row; /* in the store, and in the array */
    uint32_t run;
} ds_neural_trial;

typedef struct {
    ds_store *store;
    const ds_neural_import *import;
    const ds_progress *progress;
    ds_arena arena;
    ds_pairer pairer;
    ds_names beside; /* the list next to the array, if that is to be used; else its count is 0 */
    ds_array *array;

    ds_neural_trial *trials; /* by image, then by row */
    size_t trial_count;
    size_t run_count; /* 0 if none are given */
    const char *how;  /* the rows were paired */

    ds_recording_record *recordings; /* made.inputs is the hash of the values alone, until they are named */
    size_t count;
    bool reliability_given;

    ds_recording_model *renewed; /* the models that were made of recordings that these replace */
    size_t renewed_count;
} ds_neural;

/* As many as a list names, or else as the store has images. */
size_t ds_neural_expected_rows(const ds_neural *neural);
/* Opens the array, and finds the image of each of its rows. */
bool ds_neural_open(ds_neural *neural, ds_error *err);
/* Takes each row that has an image for one trial. `array` may stand in for the one that is open. */
bool ds_neural_pair(ds_neural *neural, const ds_array *array, ds_error *err);
/* Starts the recordings, with their subjects, regions, sites and given reliabilities. */
bool ds_neural_choose_sites(ds_neural *neural, ds_error *err);
/* Completes them with the means over repeats, less the sites and the recordings that have no numbers. */
bool ds_neural_average(ds_neural *neural, ds_error *err);

/* In place of all those: one recording, from a square or condensed dissimilarity matrix. */
bool ds_neural_read_rdm(ds_neural *neural, ds_error *err);

#endif
