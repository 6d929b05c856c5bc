/* What a model's metadata says of the way in which `extract` made its features. */
#ifndef DIMSCOPE_STUDY_EXTRACTION_H
#define DIMSCOPE_STUDY_EXTRACTION_H

#include "base/text.h"
#include "store/images.h"
#include "store/model.h"

/* The arguments that make the model again. */
#define DS_RECIPE_COLUMN "extracted"
/* The revision of the rules for what is taken from a network. The first wrote no such column. */
#define DS_REVISION_COLUMN "revision"
#define DS_EXTRACT_REVISION "2"
/* What a text model read: a label column, or the items' names. Other models lack it. */
#define DS_TEXT_COLUMN "text"
/* A hash of the checkpoint and the texts, which can change while the recipe stays the same. */
#define DS_INPUTS_COLUMN "input_hash"
/* A checkpoint's short name, and how far training had come by then. */
#define DS_CHECKPOINT_COLUMN "checkpoint"
#define DS_STEP_COLUMN "step"

typedef enum {
    DS_EXTRACTION_CURRENT,  /* or it was not extracted at all */
    DS_EXTRACTION_IN_DOUBT, /* by the first rules, from a network whose family its name does not tell */
    DS_EXTRACTION_OUTDATED, /* its features are not the network's own representation */
} ds_extraction_age;

ds_extraction_age ds_extraction_age_of(const ds_model_record *model);
/* Whether its recipe made those features in this very store, so that `extract` can add rows to them. */
bool ds_features_were_extracted(const ds_features_record *features, const ds_model_record *model);

/* A hash as DS_INPUTS_COLUMN has it. */
ds_short_text ds_inputs_text(uint64_t hash);
/* Of what a text model reads of the first `rows`, as `extract` hashes it. */
uint64_t ds_hash_of_texts_read(const ds_model_record *model, const ds_images_record *images, size_t rows);

#endif
