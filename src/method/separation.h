/* What the lesion does to the separation of the groups, measured on rows that did not choose its axes. */
#ifndef DIMSCOPE_METHOD_SEPARATION_H
#define DIMSCOPE_METHOD_SEPARATION_H

#include "method/factorization.h"

typedef enum {
    DS_LESION_MEASURED,
    DS_LESION_TOO_FEW_ROWS, /* half of them cannot give an axis for each of the means' axes */
    DS_LESION_NO_AXES,      /* the variance within groups is alike in all directions */
    DS_LESION_NO_SIGNAL,    /* the groups cannot be told apart to begin with */
} ds_lesion_state;

/* A p takes this many groups. */
enum { DS_LESION_LEAST_GROUPS = 4 };

typedef struct {
    ds_lesion_state state;
    double left; /* d′ after the lesion over d′ before, at most 1; NaN unless it was measured */
    double p;    /* one-sided, against its being 1, over groups like these */
} ds_separation;

bool ds_lesion_separation(const ds_responses *responses, ds_separation *separation, ds_error *err);

#endif
