/* From the files and folders that a user names to one array for each model. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_INPUTS_H
#define DIMSCOPE_IMPORT_ARRAYS_INPUTS_H

#include "import/arrays/pairing.h"

typedef struct {
    const char *path, *variable; /* the latter may be NULL */
    const char *name;            /* of the model */
    bool optional;               /* a text file in a folder, which may be a list or a table */
} ds_input;

/* At least one, in `arena`. Two may still have the same name. */
ds_input *ds_find_inputs(const ds_array_import *import, const ds_pairer *pairer, ds_arena *arena,
                         size_t *count, ds_error *err);
/* The last part of a path, less an array's extension, as a model's name. */
const char *ds_name_of_path(const char *path, ds_arena *arena);
bool ds_check_name(const char *name, ds_error *err);
/* What a record keeps of where it came from: the absolute path, and the variable. */
const char *ds_input_source(const char *path, const char *variable, ds_arena *arena, ds_error *err);

/* How the request wants its arrays read; `rows` are expected. */
ds_array_options ds_import_array_options(const ds_array_import *import, size_t rows);
/* Fails, naming the row and the column, unless all of one row is finite. */
bool ds_check_finite(const ds_array *array, size_t row, const double *values, ds_error *err);
/* Fails if the array looks like a matrix of pairs, unless the user has named its axes. `columns` is the word
 * that --axes would need for them. */
bool ds_check_not_symmetric(ds_array *array, const ds_array_import *import, const char *columns,
                            ds_error *err);

#endif
