/* A release on its way into the store. */
#ifndef DIMSCOPE_IMPORT_RELEASE_RELEASE_H
#define DIMSCOPE_IMPORT_RELEASE_RELEASE_H

#include "format/names.h"
#include "import/metadata.h"
#include "import/release/import.h"
#include "import/release/layout.h"
#include "labels/import.h"
#include "store/images.h"

typedef struct {
    const char *folder, *name;         /* in the release, and in the store */
    const ds_release_embedding *seeds; /* those of the chosen bandwidth */
    size_t seed_count, central;
    ds_curve_point measures;
    bool outside;

    bool is_new, unchanged;    /* the store lacks the model; or has this very embedding */
    const ds_fit_record *seen; /* NULL, or the fit that the store had when this one was staged */
    ds_fit_record fit;
    double *published; /* NULL, or the ratings' universality of each dimension */
} ds_release_model;

typedef struct {
    ds_arena arena;
    ds_store *store;
    const ds_release_import *request;
    const ds_progress *progress;
    ds_release_layout layout;
    size_t model_count;
    ds_release_model *models;
    const char *match_options; /* for `compute`: those of an exported study, or "" */

    ds_images_record *images;
    bool new_images;
    size_t listed_images;
    ds_names row_names;   /* unless the images are new */
    size_t *row_of_image; /* likewise */
    size_t feature_count;
    const char **features; /* their paths */
    ds_sheet *metadata;    /* may be NULL */
    ds_metadata_outcome described;
    ds_ratings *ratings; /* per table */
    size_t rating_count;
} ds_release;

/* `key` is as for ds_sheet_load. */
ds_sheet *ds_release_sheet(ds_release *release, size_t file, const char *key, ds_error *err);
/* By either of its names. NULL if there is none. */
ds_release_model *ds_release_find(const ds_release *release, const char *name);

/* Lists the models, each with the bandwidth and seed that the release selects. */
bool ds_release_choose_models(ds_release *release, ds_error *err);
bool ds_release_read_images(ds_release *release, ds_error *err);
bool ds_release_stage_model(ds_release *release, ds_release_model *model, ds_error *err);
/* After the models. */
bool ds_release_stage_ratings(ds_release *release, ds_error *err);

#endif
