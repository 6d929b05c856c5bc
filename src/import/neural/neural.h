/* The steps of importing a recording, which fill in one ds_neural in the order given here. */
#ifndef DIMSCOPE_IMPORT_NEURAL_NEURAL_H
#define DIMSCOPE_IMPORT_NEURAL_NEURAL_H

#include "import/arrays/inputs.h"
#include "import/arrays/order_check.h"
#include "import/neural/columns.h"
#include "import/neural/import.h"
#include "store/recording.h"

enum { DS_RECORDING_LIMIT = 1000 };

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
    ds_column_choices choices;

    ds_array *array;        /* NULL for dissimilarities */
    const char *file_title; /* "a.npy (NumPy, float32, 24×8)" */

    ds_neural_trial *trials; /* by image, then by row */
    size_t trial_count;
    size_t run_count; /* 0 if none are given */
    const char *how;  /* the rows were paired */

    /* NULL unless the order of the rows was assumed. It is offered the first recording. */
    ds_order_check *order_check;

    ds_recording_record *recordings; /* made.inputs is the hash of the values alone, until they are named */
    size_t count;
    bool reliability_given;
} ds_neural;

/* Opens the array, and finds the image of each of its rows. */
bool ds_neural_open(ds_neural *neural, ds_error *err);
/* Starts the recordings, with their subjects, regions, sites and given reliabilities. */
bool ds_neural_choose_sites(ds_neural *neural, ds_error *err);
/* Completes them with the means over repeats, less the sites and the recordings that have no numbers. */
bool ds_neural_average(ds_neural *neural, ds_error *err);

/* In place of all those: a recording of each dissimilarity matrix. */
bool ds_neural_read_rdms(ds_neural *neural, ds_error *err);

/* What the steps share. */

/* Makes a trial of each row that is paired with an image. */
bool ds_neural_take_pairing(ds_neural *neural, const ds_pairing *pairing, ds_error *err);
/* The table's column that names the images, and the image of each of its rows, or DS_NONE. */
size_t *ds_neural_find_images(ds_neural *neural, ds_role_table *table, ds_error *err);

/* For each site of the array. */
typedef struct {
    size_t count;
    size_t *owner;       /* its recording, or DS_NONE */
    double *reliability; /* NaN if not given */
    size_t chosen;       /* how many have an owner */
} ds_neural_sites;

/* Gives the site to the recording of that subject and region, which it starts if need be. */
bool ds_neural_assign_site(ds_neural *neural, ds_neural_sites *sites, size_t site, const char *subject,
                           const char *region, ds_error *err);
/* As a table of sites says. */
bool ds_neural_assign_by_table(ds_neural *neural, ds_neural_sites *sites, ds_role_table *table,
                               ds_error *err);

#define DS_MOST_RELIABLE 1.001 /* above 1 by rounding at most */

#endif
