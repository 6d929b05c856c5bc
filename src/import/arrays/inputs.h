/* From the files and folders that a user names to one array for each model. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_INPUTS_H
#define DIMSCOPE_IMPORT_ARRAYS_INPUTS_H

#include "import/arrays/features.h"
#include "import/arrays/pairing.h"

typedef struct {
    const char *path, *variable; /* the latter may be NULL */
    const char *name;            /* of the model */
    const char *beside;          /* NULL, or the path of thingsvision's list */
    bool optional;               /* a text file in a folder, which may be a list or a table */
} ds_input;

/* At least one, in `arena`. Two may still have the same name. */
ds_input *ds_find_inputs(const ds_array_import *import, const ds_pairer *pairer, ds_arena *arena,
                         size_t *count, ds_error *err);
/* The last part of a path, less an array's extension, as a model's name. */
char *ds_name_of_path(const char *path, ds_arena *arena, ds_error *err);
bool ds_check_name(const char *name, ds_error *err);
/* What a record keeps of where it came from: the absolute path, and the variable. */
const char *ds_input_source(const char *path, const char *variable, ds_arena *arena, ds_error *err);

#endif
