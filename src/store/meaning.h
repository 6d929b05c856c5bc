/* What the dimensions of a fit were found to mean, and what that was worked out from. */
#ifndef DIMSCOPE_STORE_MEANING_H
#define DIMSCOPE_STORE_MEANING_H

#include "store/record.h"

enum { DS_MEANING_METHOD = 1, DS_LOOK_METHOD = 1 };

/* These values are stored. */
typedef enum {
    DS_FROM_CATEGORY,
    DS_FROM_LABEL,
    DS_FROM_LOOK,
    DS_FROM_WORDS,
    DS_FROM_NOTE,
    DS_FROM_NOTHING,
} ds_name_source;

/* A note is no evidence. */
enum { DS_EVIDENCE_SOURCES = DS_FROM_NOTE, DS_TERMS_KEPT = 8 };
/* The two ends of something that is measured. */
enum { DS_HIGH_END = -1, DS_LOW_END = -2 };

/* A possible name, and how well it fits. */
typedef struct {
    uint32_t source; /* a ds_name_source */
    uint32_t column; /* which further label column, or which measure of look */
    int32_t item;    /* which class or word, or one of the two ends */
    float strength;  /* its correlation with the loadings; 0 in an unused place */
} ds_term;

/* The best terms of each source, the strongest first. Stored as it stands: all fields are 4 bytes wide. */
typedef struct {
    ds_term of[DS_EVIDENCE_SOURCES][DS_TERMS_KEPT];
} ds_evidence;

typedef struct {
    const char *name; /* "" if none was earned */
    uint32_t source;  /* a ds_name_source */
    double strength;  /* NaN without a name */
    double look_share, meaning_share;
} ds_dim_meaning;

typedef struct {
    DS_KEYED_BY(model, rank);
    ds_provenance made; /* inputs: ds_meaning_inputs */
    uint64_t fit;       /* w.hash of the embedding that it is of */
    size_t width;
    ds_dim_meaning *dims;
    ds_blob evidence; /* a ds_evidence per dimension */
    /* float32, a row per dimension: the products of its loadings, centred and of unit length, with each
     * column of the image-text model's features. No blob without words. */
    ds_blob directions;
} ds_meaning_record;

typedef enum { DS_LOOK_BASIS, DS_WORD_BASIS } ds_basis_kind;

/* What is worked out once for all fits, as float32. Of look: a row of measures for each image. Of words: the
 * mean word, the mean item, and the cross products of the centred items' columns. */
typedef struct {
    DS_KEYED_BY(kind, unused);
    ds_provenance made;
    ds_blob values;
} ds_basis_record;

extern const ds_record_type ds_meaning_type, ds_basis_type;

/* "category", "label", "look", "words", "note" and "". */
const char *ds_name_source_text(ds_name_source source);

#endif
