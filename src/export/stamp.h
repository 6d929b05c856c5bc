/* What every exported file says of itself: the command that remakes it, and the fits that it shows.
 * Such files are shared, so a stamp names no folder. */
#ifndef DIMSCOPE_EXPORT_STAMP_H
#define DIMSCOPE_EXPORT_STAMP_H

#include "analysis/analysis.h"
#include "format/picture.h"

typedef struct {
    ds_buffer command, fits;
    bool stale; /* something in it is out of date */
} ds_stamp;

/* `dimscope export COMMAND`, with the study's store and rank. Free it afterwards. */
ds_stamp ds_stamp_start(const ds_study *study, const char *command);
void ds_stamp_free(ds_stamp *stamp);

/* These add to the command. A flag's value is NULL, and an address is tied to its fit. */
void ds_stamp_word(ds_stamp *stamp, const char *word);
void ds_stamp_option(ds_stamp *stamp, const char *name, const char *value);
/* Only its own name. */
void ds_stamp_path(ds_stamp *stamp, const char *path);
/* Left out if it is 0. */
void ds_stamp_count(ds_stamp *stamp, const char *name, size_t count);
/* As its declaration says: a flag, a path or other text. */
void ds_stamp_given(ds_stamp *stamp, const ds_option *option, const char *value);
/* The analysis and its options. */
bool ds_stamp_request(ds_stamp *stamp, const ds_request *request, ds_arena *arena, ds_error *err);
void ds_stamp_address(ds_stamp *stamp, ds_address address);

/* Names the model's fit, once. */
void ds_stamp_fit(ds_stamp *stamp, const ds_model *model);
/* Names the fits of the models in the table's columns `model` and `other_model`. */
void ds_stamp_table(ds_stamp *stamp, const ds_study *study, const ds_table *table);
/* Names the fits that a result came from or, if it is stale and they may be gone, says only that. */
void ds_stamp_result(ds_stamp *stamp, const ds_analysis_status *status);

enum { DS_NOTE_COMMAND, DS_NOTE_FIT, DS_NOTE_SOFTWARE, DS_STAMP_NOTES };
/* For the file at `path`, in `arena`. */
bool ds_stamp_notes(const ds_stamp *stamp, const char *path, ds_picture_note notes[DS_STAMP_NOTES],
                    ds_arena *arena, ds_error *err);

#endif
