/* What may be claimed of who has a dimension. A claim keeps clear of the thresholds of presence and
 * recurrence, so that it holds when the models are fitted again. Needs no BLAS. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_HOLDERS_H
#define DIMSCOPE_ANALYSIS_COMMON_HOLDERS_H

#include "analysis/analysis.h"
#include "study/columns.h"
#include "study/names.h"

// clang-format off
#define DS_VERDICT_COLUMN {"verdict", "own, unconfirmed (one seed), borderline, fleeting (does not recur) or shared", DS_COLUMN_TEXT, 0}
// clang-format on

/* Each is false for NaN, and near the threshold both of the last two are. */
bool ds_is_held(double presence);
bool ds_is_clearly_held(double presence);
bool ds_is_clearly_absent(double presence);

/* Whether a dimension sets its model apart from some others. */
typedef enum {
    DS_UNJUDGED,    /* its presence is unknown */
    DS_SHARED,      /* one of them holds it */
    DS_FLEETING,    /* none does, but neither do the model's other seeds */
    DS_BORDERLINE,  /* it would be own, but is near a threshold */
    DS_UNCONFIRMED, /* it would be own, but the model has one seed */
    DS_OWN,
    DS_OWNERSHIPS,
} ds_ownership;

/* `presence` is the highest among those others. */
ds_ownership ds_ownership_of(ds_address dim, double presence);
bool ds_is_claimed(ds_ownership ownership);
/* For the column `verdict`. */
const char *ds_ownership_name(ds_ownership ownership);

/* From the stored match: the presence in `other` of each of the model's dimensions, or NaN. */
bool ds_read_presence(const ds_study *study, const ds_model *model, const ds_model *other, double *presence,
                      ds_error *err);

/* For an analysis's `refine`: its result depends on presence and recurrence, which can change while the
 * scores stay as they are. */
void ds_use_presence(const ds_study *study, ds_inputs *inputs);
/* The same, for one whose result also holds the names of dimensions. */
void ds_use_presence_and_names(const ds_study *study, ds_inputs *inputs);

/* The model's column in a table of concepts by models: its name, unless that means something else there. */
const char *ds_column_of_model(const ds_study *study, const char *name, ds_arena *arena);

#endif
