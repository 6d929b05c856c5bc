/* Renaming and removing what a study holds. Each call is one transaction: all of it happens, or none. */
#ifndef DIMSCOPE_STUDY_UPKEEP_H
#define DIMSCOPE_STUDY_UPKEEP_H

#include <stddef.h>

#include "store/store.h"

/* Fails with DS_USAGE unless a model can have that name. */
bool ds_upkeep_check_name(const char *name, ds_error *err);
bool ds_upkeep_rename_model(ds_store *store, const char *name, const char *new_name, ds_error *err);

/* How many labels would go with these models, at any rank. */
bool ds_upkeep_count_labels(ds_store *store, const char *const *names, size_t count, size_t *labels,
                            ds_error *err);
/* With all that goes with them. Fails if they have more labels by now than the user has agreed to lose. */
bool ds_upkeep_remove_models(ds_store *store, const char *const *names, size_t count, size_t agreed_labels,
                             ds_error *err);
bool ds_upkeep_remove_recordings(ds_store *store, const char *const *names, size_t count, ds_error *err);

#endif
