/* The matrices of one file, and whose each is. */
#ifndef DIMSCOPE_IMPORT_NEURAL_STACK_H
#define DIMSCOPE_IMPORT_NEURAL_STACK_H

#include "format/array/squares.h"
#include "import/arrays/pairing.h"
#include "import/neural/columns.h"

typedef struct {
    ds_squares *squares;
    ds_arena *arena; /* holds whatever the calls below return */
    ds_column_choices *choices;
    const char *subject, *region; /* NULL, or whose the matrices are, or which of them to take */

    /* Set by ds_stack_identify. */
    ds_role_table table;
    size_t shared_prefix; /* of the subjects' names: "judgements | " */
} ds_matrix_stack;

/* Finds the row, and column, of each image. */
bool ds_stack_pair(const ds_matrix_stack *stack, ds_pairer *pairer, const ds_names *beside,
                   ds_pairing *pairing, ds_error *err);
/* For messages. */
const char *ds_stack_title(const ds_matrix_stack *stack, size_t index);

/* Reads the subjects and regions, for the next three calls. Fails if no matrix is asked for. */
bool ds_stack_identify(ds_matrix_stack *stack, const ds_progress *progress, ds_error *err);
bool ds_stack_is_asked_for(const ds_matrix_stack *stack, size_t index);
/* "" if unknown. */
const char *ds_stack_subject(const ds_matrix_stack *stack, size_t index);
const char *ds_stack_region(const ds_matrix_stack *stack, size_t index);

/* Each pair's mean over the matrices that have it: all or, once identified, those that are asked for. */
bool ds_stack_mean(const ds_matrix_stack *stack, ds_square *mean, ds_error *err);

#endif
