/* How every embedding, fitted or imported, gets into the store: staged first, then published. */
#ifndef DIMSCOPE_COMPUTE_EMBEDDING_H
#define DIMSCOPE_COMPUTE_EMBEDDING_H

#include "store/fit.h"
#include "store/images.h"

/* A record for an imported embedding, with every measure unknown. `source` is not copied. */
ds_fit_record ds_embedding_imported(size_t rank, size_t rows, size_t width, const char *source);

/* Outside any transaction: writes W (fit->rows × fit->width, not negative) as blobs, describes its dimensions
 * and, if the model of fit->model (0 for a new one) has a fit at this rank, notes what became of that.
 * `delta_r2` may be NULL. What it adds to *fit is small and lives in `arena`; W can then be freed.
 * `images` need not be in the store yet. The caller writes fit->other_seeds, if there are any. */
bool ds_embedding_stage(ds_store *store, const ds_images_record *images, ds_fit_record *fit, const float *w,
                        const double *delta_r2, ds_arena *arena, ds_error *err);

/* Whether the stored fit is exactly this W, of fit->rows rows. One that cannot be read is not. */
bool ds_embedding_equals(ds_store *store, const ds_fit_record *fit, const float *w, size_t width);

/* Puts the staged record, whose model must be set by now, and makes its rank the default if there is none.
 * May be part of a larger transaction. */
bool ds_embedding_publish(ds_store *store, const ds_fit_record *fit, ds_error *err);

/* Stores what was measured on the features (`made`, σ and ΔR²) from a changed copy of a
 * stored record, unless its embedding has been replaced or removed since. */
bool ds_embedding_update(ds_store *store, const ds_fit_record *fit, ds_error *err);

/* Describes anew each fit, at any rank, that was described with other categories than the store now has. */
bool ds_embeddings_redescribe(ds_store *store, const ds_progress *progress, ds_error *err);

#endif
