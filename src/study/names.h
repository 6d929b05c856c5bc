/* What dimensions are called: by the user's note, else by the name that they earned. */
#ifndef DIMSCOPE_STUDY_NAMES_H
#define DIMSCOPE_STUDY_NAMES_H

#include "store/label.h"
#include "study/study.h"
#include "table/table.h"

/* A name correlates with the loadings at least this much. */
#define DS_LEAST_STRENGTH 0.3

// clang-format off
#define NAME_COLUMN {"name", "its note, else the label, look or word that fits it; empty if none does", DS_COLUMN_TEXT, 0}
// clang-format on

typedef struct {
    const char *text; /* in the study. It is empty without a name, and ds_unclear if one was looked for */
    ds_name_source source;
    double strength; /* NaN for a note, and without a name */
} ds_name;

ds_name ds_name_of(const ds_study *study, ds_address dim);
/* Fills the next cell of the newest row, in a NAME_COLUMN. */
void ds_put_name(ds_table *table, const ds_study *study, ds_address dim);
/* For headings and captions: the name, "unclear" or why there is none, after a mark if it does not recur. */
const char *ds_dim_title(const ds_study *study, ds_address dim, ds_arena *arena);

/* The shares of its variance that look explains, and that meaning explains beyond look. NaN if unknown. */
double ds_look_share(ds_address dim);
double ds_meaning_share(ds_address dim);
/* In place of raters: visual if look's share reaches DS_LEAST_SHARE, semantic if meaning's does, or both, or
 * neither. DS_NO_CLASS unless both shares are known. */
#define DS_LEAST_SHARE 0.3
ds_label_class ds_computed_class(ds_address dim);

/* Of every name at the study's rank, for the inputs of a result that holds some. */
uint64_t ds_study_names_hash(const ds_study *study);

/* A hash of the labels, pictures and words that names come from. `words` may be NULL. */
enum { DS_NO_NAME_SOURCES = 0 };
uint64_t ds_meaning_inputs(const ds_images_record *images, const ds_words_record *words);
/* Whether the record, which may be NULL, is of that fit and those inputs. */
bool ds_meaning_is_current(const ds_meaning_record *meaning, const ds_fit_record *fit, uint64_t inputs);
/* Whether it has a fit without names, and there is something that names could come from. */
bool ds_model_awaits_names(const ds_study *study, const ds_model *model);

/* Parts of loading a study: its words and notes, and then the names of the model's fit, of whatever rank. */
bool ds_study_load_name_sources(ds_study *study, ds_error *err);
bool ds_model_load_meaning(const ds_study *study, ds_model *model, ds_arena *arena, ds_error *err);

#endif
