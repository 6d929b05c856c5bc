/* For each analysis's about.c: the options and needs that several have in common. */
#ifndef DIMSCOPE_ANALYSIS_NEEDS_H
#define DIMSCOPE_ANALYSIS_NEEDS_H

#include "analysis/analysis.h"

#define DS_MAHNER_2026 "Mahner et al. (2026)"
#define DS_LINDSEY_2024 "Lindsey and Issa (2024)"

// clang-format off
#define DS_OPTION_AS_PUBLISHED {"as-published", NULL, "run it as its paper did, for replication; the tests are then not calibrated"}
#define DS_OPTIONS(...) (const ds_option[]){__VA_ARGS__, DS_OPTION_AS_PUBLISHED, {0}}
#define DS_NO_OPTIONS (const ds_option[]){DS_OPTION_AS_PUBLISHED, {0}}

#define DS_WHOLE(from, to) .least = (from), .most = (to), .whole = true
#define DS_OPTION_SEED {"seed", "S", "for whatever is drawn at random", .fallback = "0", DS_WHOLE(0, 4294967295.0)}
#define DS_OPTION_BY_LABEL {"by", "COLUMN", "the column of image labels; one of numbers is correlated", .fallback = "category"}, \
    {"categories", NULL, "take the numbers of --by for names of categories"}
#define DS_OPTION_CUT {"cut", "DISTANCE", "the largest 1 - r within a cluster", .fallback = "0.75", .most = 2}
#define DS_OPTION_UNIVERSAL {"share", "FRACTION", "of the other networks, that makes a concept universal", .fallback = "0.5", .most = 1}

/* For the analyses of images in groups. */
#define DS_OPTION_LABELS {"by", "COLUMNS", "besides the scenes, group the images by each of these labels", .fallback = "category"}
#define DS_OPTIONS_GROUPS DS_OPTION_LABELS, \
    {"frames", "K", "take groups as movies, and cut them into runs of K frames", DS_WHOLE(2, 1e6)}, \
    {"step", "N", "with --frames, use every Nth frame", .fallback = "1", DS_WHOLE(1, 1e6)}
#define DS_OPTION_VARIANCE {"variance", "FRACTION", "of the groups' variance that their subspace holds", .fallback = "0.9", .most = 1}
#define DS_OPTION_SHUFFLES {"shuffles", "N", "in the shuffle control (default: 100, or 5 with over 500 groups)", DS_WHOLE(0, 1e5)}
#define DS_OPTION_LAST {"last", "N", "average this many of a network's deepest layers", .fallback = "5", DS_WHOLE(1, 1e6)}
#define DS_GROUP_INPUTS (DS_INPUT_FEATURES | DS_INPUT_SCENES | DS_INPUT_CATEGORIES | DS_INPUT_IMAGE_LABELS | \
                         DS_INPUT_RECORDINGS | DS_INPUT_METADATA)
// clang-format on

/* The first lack is the one that is reported. `remedy` is the command that supplies it, or NULL. */
void ds_lack(ds_inputs *inputs, const char *lack, const char *remedy);

void ds_need_metadata(const ds_study *study, const char *column, ds_inputs *inputs, ds_arena *arena);
/* The columns of --by or, without it, some column that `suits`. */
void ds_need_metadata_that(bool (*suits)(const ds_study *study, const char *column), const char *lack,
                           const ds_study *study, const ds_request *request, ds_inputs *inputs,
                           ds_arena *arena);
/* A NULL name needs nothing. */
void ds_need_scored_model(const ds_study *study, const char *name, ds_inputs *inputs, ds_arena *arena);

/* Whether the labels that --by names are amounts, to be correlated, and no categories. */
bool ds_request_correlates(const ds_request *request, const ds_images_record *images);
/* --by names a column of image labels. */
ds_refine ds_refine_labelling;
/* --by names metadata columns. */
ds_refine ds_refine_metadata;
/* --by names image labels that make groups, as scenes do. */
ds_refine ds_refine_groups;

#endif
