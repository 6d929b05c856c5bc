/* The fast solver's search for the columns, in legs on growing samples of a sketch. */
#ifndef DIMSCOPE_SOLVER_SEARCH_H
#define DIMSCOPE_SOLVER_SEARCH_H

#include "solver/descent.h"
#include "solver/plan.h"
#include "solver/sample.h"

typedef struct {
    const ds_operator *kernel;
    const ds_fit_options *options;
    ds_sketch sketch; /* the leading columns of the caller's */
    ds_search_plan plan;
    size_t legs_done, steps;

    ds_sample sample;
    ds_descent descent;   /* on the sample, in its arena */
    bool has_settled;     /* more steps on this sample would gain too little */
    bool may_lack_groups; /* see rescue.h */
} ds_solver_search;

/* `starts` are those of all images, or NULL to draw them for the first sample alone. The plan has a leg. */
bool ds_search_start(ds_solver_search *search, const ds_operator *kernel, const ds_sketch *sketch,
                     const ds_fit_options *options, const ds_panels *starts, ds_error *err);
bool ds_search_next_leg(ds_solver_search *search, ds_error *err);

/* Writes each seed's loadings for as many of the first images as `w` has room for. */
bool ds_search_extend(const ds_solver_search *search, const ds_panels *w, ds_error *err);
/* Takes the legs that are left, extends to `w`, and frees the sample. */
bool ds_search_finish(ds_solver_search *search, const ds_panels *w, ds_error *err);

void ds_search_free(ds_solver_search *search);

#endif
