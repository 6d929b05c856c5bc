/* The one-to-one assignment of rows to columns with the highest total score. Needs no BLAS. */
#ifndef DIMSCOPE_MATH_ASSIGN_H
#define DIMSCOPE_MATH_ASSIGN_H

#include <stdint.h>

#include "dimscope/base/memory.h"

enum { DS_ASSIGN_MOST = 4096 };

typedef struct ds_assigner ds_assigner;

/* A workspace in `arena`, for one thread at a time, for up to `most` rows and as many columns. */
ds_assigner *ds_assigner_new(size_t most, ds_arena *arena, ds_error *err);

/* `scores` is rows × columns, with values in -1..1, as correlations and squared cosines are; they are told
 * apart down to 3e-10. Each row gets its column and each column its row, or -1 if the other side is too
 * short. Either output may be NULL. */
void ds_assign(ds_assigner *assigner, size_t rows, size_t columns, const double *scores, int32_t *of_row,
               int32_t *of_column);

/* As good a result, and faster, for scores of the same shape as the last and close to them. Which of several
 * equally good assignments it gives depends on the calls since the last ds_assign. */
void ds_assign_again(ds_assigner *assigner, size_t rows, size_t columns, const double *scores,
                     int32_t *of_row, int32_t *of_column);

#endif
