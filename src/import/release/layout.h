/* Where things are in a release, from the names of its files alone. */
#ifndef DIMSCOPE_IMPORT_RELEASE_LAYOUT_H
#define DIMSCOPE_IMPORT_RELEASE_LAYOUT_H

#include "format/source.h"

/* ROOT/embeddings/DATASET/MODEL/rank_R/sigma_A/seed_S/w.npz */
typedef struct {
    size_t file; /* in the tree */
    const char *root /* "", or ends in '/' */, *dataset, *model;
    size_t rank;
    double alpha; /* NaN if it is no number */
    uint32_t seed;
} ds_release_embedding;

typedef struct {
    ds_tree *tree;
    const char *root, *dataset;
    size_t rank;
    size_t embedding_count; /* of that dataset and rank, by model, then alpha, then seed */
    ds_release_embedding *embeddings;
    size_t images, selection, metadata; /* tables in the tree; the last two may be DS_NONE */
    size_t ratings_count;
    size_t *ratings;
    size_t rated_rank; /* what ratings refer to unless they say; 0 if they are of another dataset */
} ds_release_layout;

/* `dataset` may be NULL if there is only one. Rank 0 is the only one, or else the paper's. */
bool ds_release_layout_find(ds_release_layout *layout, ds_tree *tree, const char *dataset, size_t rank,
                            ds_arena *arena, ds_error *err);
/* The file of a model's features, or DS_NONE. */
size_t ds_release_features(const ds_release_layout *layout, const char *model);
/* Unknown bandwidths are equal. */
bool ds_same_alpha(double a, double b);

#endif
