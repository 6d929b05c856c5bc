/* What a user brings about models: names, metadata and features. */
#ifndef DIMSCOPE_STORE_MODEL_H
#define DIMSCOPE_STORE_MODEL_H

#include "solver/source.h"
#include "store/record.h"

/* One per store, under the key 0; absent until something is set. */
typedef struct {
    ds_key key;
    uint64_t default_rank; /* the first that was used, or 0 */
    bool from_release;     /* new models start outside the reference set */
} ds_settings_record;

typedef struct {
    const char *column, *value; /* an empty value is missing, but keeps the column's place */
} ds_metadatum;

typedef struct {
    DS_KEYED_BY(id);
    const char *name;
    bool outside; /* of the reference set */
    size_t metadata_count;
    ds_metadatum *metadata;
    bool vouched; /* `reference add` has named it, so it votes even if its rows look out of order */
} ds_model_record;

/* How the rows of an imported array were paired with the images. These values are stored. */
typedef enum {
    DS_PAIRING_UNKNOWN, /* the store was written before this was recorded */
    DS_PAIRED_BY_NAME,
    DS_PAIRED_BY_POSITION, /* the rows had no names, and were assumed to be in the store's order */
} ds_row_pairing;

/* What a model is fitted from: its features, or a matrix with a row and a column for each image. */
typedef struct {
    DS_KEYED_BY(model, set);
    ds_provenance made;
    size_t rows, columns;
    uint32_t dtype;       /* a ds_dtype */
    ds_blob values;       /* row by row in the set's order, little-endian, otherwise as given */
    uint64_t fingerprint; /* equal for the same numbers under two names; 0 if unknown */
    const char *source;
    uint32_t pairing; /* a ds_row_pairing */
    const char
        *recording; /* that it was made of, or "". A mean of several has a name that no recording has */

    uint32_t kind;           /* a ds_source_kind. A matrix is symmetric, and NaN where it is unobserved */
    uint64_t observed_pairs; /* of a matrix with any NaN; otherwise 0 */
    const char *family;      /* of the recordings that it was made of, or "" */
    size_t averaged_count;   /* the names of those that it is the mean of */
    const char **averaged;
    bool from_triplets;
} ds_features_record;

extern const ds_record_type ds_settings_type, ds_model_type, ds_features_type;

/* All zero if there is no record. */
bool ds_settings_get(ds_store *store, ds_settings_record *settings, ds_error *err);

/* *model is in `arena`, or NULL if none has that name. */
bool ds_model_find(ds_store *store, const char *name, ds_arena *arena, ds_model_record **model,
                   ds_error *err);
/* For a name that a user typed: NULL is a failure. */
ds_model_record *ds_model_require(ds_store *store, const char *name, ds_arena *arena, ds_error *err);
/* Like ds_model_find, but a missing model is added: outside if `outside`, or in a store made from a release.
 * Call it in the transaction that publishes the model's features or embedding. */
bool ds_model_ensure(ds_store *store, const char *name, bool outside, ds_arena *arena,
                     ds_model_record **model, ds_error *err);

/* Fails if the model has been removed: for the transaction that publishes the result of long work on it. */
bool ds_model_require_id(ds_store *store, uint64_t id, ds_error *err);

/* NULL if missing. Columns are found in any letter case. */
const char *ds_model_metadata(const ds_model_record *model, const char *column);
/* Changes the struct only, with copies in `arena`. */
bool ds_model_set_metadata(ds_model_record *model, const char *column, const char *value, ds_arena *arena,
                           ds_error *err);
/* The metadata column `network`, else the model's name. A study's ds_model.network also knows of twins. */
const char *ds_model_network(const ds_model_record *model);

/* Continues a hash with the features' content. */
uint64_t ds_hash_features(uint64_t hash, const ds_features_record *features);
/* Rows first..first+count-1, row by row. */
bool ds_features_read(ds_store *store, const ds_features_record *features, size_t first, size_t count,
                      double *out, ds_error *err);

#endif
