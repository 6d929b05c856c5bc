/* Sizes on which the solver and the estimates of its cost must agree. Needs no BLAS. */
#ifndef DIMSCOPE_SOLVER_PLAN_H
#define DIMSCOPE_SOLVER_PLAN_H

#include "dimscope/method/fit_options.h"

/* The images of a large set are put in random order, so that its first ones are a sample. */
enum {
    DS_MOST_UNSHUFFLED = 6144,
    DS_LANDMARKS =
        2560,           /* sketches are made from the kernel's columns of this many, or more at a high rank */
    DS_CORE = 24576,    /* no more are fitted together */
    DS_ANCHORS = 12288, /* each other image is placed by its similarity to this many */
};

/* Not features so wide that their distances take less room: those are all computed once. */
bool ds_plan_is_shuffled(size_t rows, size_t columns);
size_t ds_plan_landmarks(size_t rows, size_t rank);

/* How a budget is spent on distances. */
typedef struct {
    size_t tiles, kept; /* of a shuffled set, `kept` counts in the order of ds_strip_index */
    size_t band;        /* blocks of features in memory at once; all of them, unless every tile is kept */
    size_t read_run;    /* rows asked of the source at once */
    uint64_t bytes, least_bytes;
} ds_tile_plan;

/* The plan is of use only if `memory` reaches its least_bytes. A shuffled set keeps the tiles of its
 * landmarks, and those of its whole core only for `many_passes`. */
ds_tile_plan ds_plan_tiles(size_t rows, size_t columns, size_t threads, uint64_t memory, bool many_passes);

enum { DS_POWER_STEPS = 2, DS_FLAT_SEARCH_STEPS = 75, DS_MOST_POLISH_STEPS = 600, DS_MOST_STAGES = 6 };
/* The sketches of bandwidths from this one up start from its basis. */
#define DS_SHARED_ALPHA 0.5
/* Below this, the kernels of most networks are too flat for a sketch. */
#define DS_FLAT_ALPHA 0.25

enum { DS_STEPS_BEFORE_LOOK = 6, DS_STEPS_AFTER_LOOK = 30 };

size_t ds_plan_sketch_width(size_t images, size_t rank);

/* The fast solver's search: samples of growing size, and last all images. */
typedef struct {
    size_t stages, rows[DS_MOST_STAGES], steps[DS_MOST_STAGES];
} ds_search_plan;

ds_search_plan ds_plan_search(size_t images, size_t rank);
/* How many of a landmark sketch's columns its samples use. */
size_t ds_plan_search_width(size_t rank);
/* The steps between two looks at the true kernel. */
size_t ds_plan_round_steps(size_t images);

/* Work is counted in floating-point operations, or in as many as would take the same time. */

/* Making one entry of a kernel from a stored tile. */
enum { DS_STORED_ENTRY_WORK = 60 };
/* Making one entry of an RBF kernel, when `kept` tiles of distances are in memory. */
double ds_plan_entry_work(size_t rows, size_t columns, size_t kept);
/* One pass over a kernel that multiplies it with `vectors` columns. */
double ds_plan_pass_work(size_t rows, double entry_work, double vectors);
/* One step of one seed, on a sketch and its correction that are `width` wide together. */
double ds_plan_step_work(size_t rows, size_t rank, size_t width);
/* One sweep of one seed by the paper's solver. */
double ds_plan_sweep_work(size_t rows, double entry_work, size_t rank);
/* What the fast solver typically takes for a kernel that no sketch can stand in for. */
double ds_plan_flat_work(size_t rows, double entry_work, const ds_fit_options *options);
/* The gradient of one seed on this many observed pairs. */
double ds_plan_pairs_work(size_t pairs, size_t rank);
/* What one seed typically takes on them. */
double ds_plan_observed_work(size_t rows, size_t pairs, size_t rank);
/* Placing this many images beyond the core. */
double ds_plan_placing_work(size_t rows, size_t columns, const ds_fit_options *options);
/* For a shuffled set: one bandwidth's sketch and first `stages` samples, and all that follows its last one.
 */
double ds_plan_race_work(size_t rows, const ds_fit_options *options, size_t stages);
double ds_plan_grid_race_work(size_t rows, const ds_fit_options *options); /* of all that race */
double ds_plan_finish_work(size_t rows, size_t columns, const ds_fit_options *options, double alpha);
/* What one bandwidth of any other fit typically takes. */
double ds_plan_alpha_work(size_t rows, double entry_work, const ds_fit_options *options, double alpha);

#endif
