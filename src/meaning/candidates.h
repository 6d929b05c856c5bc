/* Every name that a dimension could be given, as something that varies over the images, and its correlation
 * with any loadings. Each candidate is centred and of unit length, so that a correlation is a product.
 *
 * A word's score for a picture is the product of their features, less the picture's mean over all words. So
 * it is linear in the picture's features, and loadings are multiplied with those, not with every word's
 * scores. */
#ifndef DIMSCOPE_MEANING_CANDIDATES_H
#define DIMSCOPE_MEANING_CANDIDATES_H

#include "meaning/basis.h"
#include "store/meaning.h"

/* The least and the greatest value over the images, or bounds on them. */
typedef struct {
    float least, most;
} ds_extremes;

typedef struct {
    ds_term term;     /* for a positive correlation */
    bool has_low_end; /* a negative one is a name too */
    ds_extremes extremes;
} ds_candidate;

/* The classes of one label column that are candidates. */
typedef struct {
    int32_t *candidate_of_row; /* counted from the first class of any column; negative for none */
} ds_candidate_classes;

typedef struct {
    ds_store *store;
    const ds_images_record *images;
    const float *look;            /* from ds_look_basis, or NULL */
    const ds_words_record *words; /* or NULL */
    bool may_hold_features;
} ds_candidate_sources;

typedef struct {
    ds_candidate_sources sources;
    size_t rows;

    /* A row for each image: the measures of look, the numeric labels, and the image-text model's features.
     * Columns are centred. Whatever an image lacks is at the mean. */
    size_t look_count, measure_count, feature_count, columns;
    float *x;         /* NULL if it is not held; meaning/blocks.h reads it either way */
    float *measures;  /* its first measure_count columns */
    double *products; /* columns × columns: xᵀx */

    /* The measures first, as in x; then the words, and then the classes. */
    size_t count, word_count, class_count;
    ds_candidate *list;
    float *word_weights; /* a row for each word, which turns features into its scores */
    size_t labelling_count;
    ds_candidate_classes *labellings;

    ds_word_basis word_basis; /* if there are words */
} ds_candidates;

bool ds_candidates_make(const ds_candidate_sources *sources, ds_arena *arena, ds_candidates *candidates,
                        ds_error *err);

typedef struct {
    size_t width;
    float *with_x; /* width × columns */
    float *r;      /* width × count */
} ds_correlations;

/* `y` is rows × width, with columns that are centred, and of unit length or 0. Threads may call it at once
 * if x is held. */
bool ds_candidates_correlate(const ds_candidates *candidates, const float *y, size_t width, ds_arena *arena,
                             ds_correlations *correlations, ds_error *err);

/* The candidate's term for that correlation. Its strength is 0 if that is none. */
ds_term ds_candidate_term(const ds_candidate *candidate, float r);

#endif
