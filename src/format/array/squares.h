/* Matrices with a value for each pair of items: one, or a stack with one for each subject. A matrix may be
 * square, one triangle of a square, or condensed as SciPy's and MATLAB's pdist give it. Worker only. */
#ifndef DIMSCOPE_FORMAT_ARRAY_SQUARES_H
#define DIMSCOPE_FORMAT_ARRAY_SQUARES_H

#include "format/array.h"

enum { DS_SQUARE_LIMIT = 30000 };

typedef enum { DS_WHOLE_SQUARE, DS_ONE_TRIANGLE, DS_CONDENSED } ds_square_form;

/* Read-only for callers; all of it lives until ds_squares_close. */
typedef struct {
    const ds_array *array;       /* for its name and description */
    size_t size;                 /* items on a side */
    size_t count;                /* matrices */
    ds_array_lists item_lists;   /* what could name the items */
    ds_array_lists matrix_lists; /* what the file says of each matrix of a stack */
    struct ds_squares_state *state;
} ds_squares;

/* `expected` is how many items there are likely to be. The file is held whole. */
ds_squares *ds_squares_open(const char *path, size_t expected, ds_error *err);
/* Takes NULL. */
void ds_squares_close(ds_squares *squares);

typedef struct {
    /* size × size and symmetric, the caller's to change. A pair that the file lacks is NaN, and so is a
     * diagonal that it lacks. */
    double *values;
    ds_square_form form;
} ds_square;

/* Once for each index; the values live until `arena` is freed or the file is closed. Fails unless it is
 * symmetric, to within float16's rounding. Says nothing of whether it holds similarities or dissimilarities.
 */
bool ds_squares_load(ds_squares *squares, size_t index, ds_arena *arena, ds_square *square, ds_error *err);

/* Whether an array that was opened for something else looks like such a matrix, by its top left corner. One
 * that is mostly 0 off its diagonal does not. */
bool ds_array_is_symmetric(ds_array *array, bool *symmetric, ds_error *err);

#endif
