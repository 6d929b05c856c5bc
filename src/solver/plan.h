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

/* A thread has room for a tile that is not kept, and for the work on it. */
enum { DS_SPARE_TILES = 2 };

/* How a budget is spent on distances. */
typedef struct {
    size_t tiles, kept; /* of a shuffled set, `kept` counts in the order of ds_strip_index */
    size_t band;        /* blocks of features in memory at once; all of them, unless every tile is kept */
    size_t read_run;    /* rows asked of the source at once */
    uint64_t bytes, least_bytes;
} ds_tile_plan;

/* A shuffled set would keep the tiles of its band and landmarks, and those of its whole core only for
 * `many_passes`. */
size_t ds_plan_wanted_tiles(size_t rows, size_t columns, bool many_passes);
/* The plan is of use only if `memory` reaches its least_bytes. */
ds_tile_plan ds_plan_tiles(size_t rows, size_t columns, size_t threads, uint64_t memory, bool many_passes);

enum { DS_POWER_STEPS = 2, DS_FLAT_SEARCH_STEPS = 75, DS_MOST_POLISH_STEPS = 600, DS_MOST_LEGS = 6 };
/* The sketches of all but narrow bandwidths start from the basis of this one. */
#define DS_SHARED_ALPHA 0.5
bool ds_plan_shares_basis(double alpha, bool is_shuffled);

/* For a shuffled set. Its bandwidths are compared on its first DS_RACE_ROWS images. */
enum { DS_STEPS_AFTER_LOOK = 25, DS_FIRST_LEGS = 4, DS_RACE_ROWS = 4096, DS_MOST_SEEDS_IN_LOOK = 8 };

size_t ds_plan_sketch_width(size_t images, size_t rank);

/* The fast solver's search: legs on samples that never shrink, and then steps on all images. */
typedef struct {
    size_t legs, rows[DS_MOST_LEGS], steps[DS_MOST_LEGS];
    size_t steps_on_all;
} ds_search_plan;

ds_search_plan ds_plan_search(size_t images, size_t rank, bool is_shuffled);
/* How many of a landmark sketch's columns its samples use. */
size_t ds_plan_search_width(size_t rank);
/* The steps between two looks at the true kernel. */
size_t ds_plan_round_steps(size_t images);

#endif
