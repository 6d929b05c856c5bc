/* What a command may write over. Call one of these checks before the work, for each file to be written.
 * ds_output_open then keeps the mode of what it replaces. */
#ifndef DIMSCOPE_STUDY_OUTPUTS_H
#define DIMSCOPE_STUDY_OUTPUTS_H

#include "store/store.h"

/* For a file that the user named: it may be replaced, unless it is part of the store or an input of the
 * study. `store` may be NULL. */
bool ds_check_named_output(ds_store *store, const char *path, ds_error *err);
/* For a file whose name dimscope chose: it may be replaced only if it bears the stamp of an export. */
bool ds_check_side_output(const char *path, ds_error *err);
/* The refusal for such a file, for a command that knows its own files in another way. Returns false. */
bool ds_fail_foreign_output(const char *path, ds_error *err);

/* After an import: notes that a word of its command line, FILE or FILE:VARIABLE, is an input. A word that
 * names no file is passed over. */
bool ds_remember_input(ds_store *store, const char *word, ds_error *err);

#endif
