/* What becomes of a store's other records when its main set grows. Recordings, trials and labels stay, since
 * the rows that they name keep their numbers. */
#ifndef DIMSCOPE_IMPORT_IMAGES_SET_ASIDE_H
#define DIMSCOPE_IMPORT_IMAGES_SET_ASIDE_H

#include "store/store.h"

/* In the transaction that appends, with the store open alone: features and embeddings become earlier ones
 * (store/earlier.h), and what was computed from them goes. Fails while a job goes on under Slurm. */
bool ds_results_set_aside(ds_store *store, ds_error *err);
/* Says what each kind of model needs before it covers more images. */
bool ds_results_tell_fate(ds_store *store, const ds_progress *progress, ds_error *err);

#endif
