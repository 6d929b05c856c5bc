#ifndef DIMSCOPE_IMPORT_SUBSET_PRIVATE_H
#define DIMSCOPE_IMPORT_SUBSET_PRIVATE_H

#include "import/subset/subset.h"

typedef struct {
    const ds_record_type *type;
    const void *record;
} ds_staged_record;

/* Blobs are written as they are cut, and all records are put at the end, in one transaction. */
typedef struct {
    const ds_study *study;
    ds_store *from, *to;
    const ds_progress *progress;
    ds_arena arena;

    size_t count;
    const size_t *rows;   /* of the study, rising */
    size_t *place_of_row; /* in the subset, or DS_NONE */
    ds_images_record images;
    uint64_t scene_set; /* in the new store; 0 without scenes */

    size_t staged_count;
    ds_staged_record *staged;
} ds_subset;

/* Keeps a shallow copy. */
bool ds_subset_stage(ds_subset *subset, const ds_record_type *type, const void *record, ds_error *err);
/* How many of its rows are among the study's first `rows`. They are its own first. */
size_t ds_subset_count_within(const ds_subset *subset, size_t rows);
/* What the `inputs` of imported data become. Two that were equal stay so. */
uint64_t ds_subset_inputs(const ds_subset *subset, uint64_t inputs);

/* Each of these replaces *blob, of the old store, by one of the new store. No blob stays none. */
bool ds_subset_copy_blob(ds_subset *subset, ds_blob *blob, ds_error *err);
/* It holds `tables` arrays of `height` rows each, and those rows of each are kept. */
bool ds_subset_cut_blob(ds_subset *subset, ds_blob *blob, size_t tables, size_t height, const size_t *rows,
                        size_t count, ds_error *err);
/* It holds a square of that side. */
bool ds_subset_cut_square(ds_subset *subset, ds_blob *blob, size_t side, const size_t *rows, size_t count,
                          ds_error *err);

/* models.c: with their features, embeddings and labels. */
bool ds_subset_take_models(ds_subset *subset, ds_error *err);

typedef struct {
    ds_subset *subset;
    const ds_model *model;
    uint64_t id; /* in the new store */
} ds_subset_model;

/* features.c: with its cells and its scenes. May change the metadata in `record`. */
bool ds_subset_take_features(const ds_subset_model *work, ds_model_record *record, ds_error *err);
/* fits.c: at every rank. */
bool ds_subset_take_fits(const ds_subset_model *work, ds_error *err);

/* measured.c: recordings, and trials of both kinds. */
bool ds_subset_take_measured(ds_subset *subset, ds_error *err);

#endif
