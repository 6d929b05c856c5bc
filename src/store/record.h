/* Typed records. A record is a struct that starts with its key; each type is listed in store/types.c. */
#ifndef DIMSCOPE_STORE_RECORD_H
#define DIMSCOPE_STORE_RECORD_H

#include "store/codec.h"

enum { DS_KEY_PARTS = 3 };

/* Unused parts are 0. */
typedef struct {
    uint64_t part[DS_KEY_PARTS];
} ds_key;
#define DS_KEY(...) ((ds_key){{__VA_ARGS__}})

/* A record's first member, which also names the key's parts: DS_KEYED_BY(model, rank);
 * An initialiser zeroes only the union's member that it names, so the parts must span the whole key. */
#define DS_KEYED_BY(...)                                                                                     \
    union {                                                                                                  \
        ds_key key;                                                                                          \
        struct {                                                                                             \
            uint64_t __VA_ARGS__, unused_parts[DS_KEY_PARTS - 1];                                            \
        };                                                                                                   \
    }

typedef struct {
    char tag;         /* the first byte of its keys in LMDB: a capital, fixed for ever */
    const char *name; /* for messages */
    size_t size;      /* of the struct */
    void (*code)(ds_codec *codec, void *record); /* every field but the key; changes nothing when writing */
    unsigned model_parts; /* bit i: part i of the key is a model's id, and the record goes with that model */
    bool derived;         /* it can be recomputed, so `check --repair` may drop it */
    bool quiet;           /* a change does not raise the generation */
} ds_record_type;

/* `record` is the address of a pointer to the type's struct. That is set to a copy in `arena`, or to NULL
 * if there is no such record, which is no failure. */
bool ds_record_get(ds_store *store, const ds_record_type *type, ds_key key, ds_arena *arena, void *record,
                   ds_error *err);
/* Likewise `records`, for an array of those whose first `parts` parts equal the key's, in key order. */
bool ds_record_list(ds_store *store, const ds_record_type *type, ds_key key, size_t parts, ds_arena *arena,
                    void *records, size_t *count, ds_error *err);
/* The keys alone, of all records of the type. */
bool ds_record_keys(ds_store *store, const ds_record_type *type, ds_arena *arena, ds_key **keys,
                    size_t *count, ds_error *err);
/* Adds or replaces; publishes its blobs, and frees those that only the old one used. */
bool ds_record_put(ds_store *store, const ds_record_type *type, const void *record, ds_error *err);

/* A record that was read before the transaction that writes it may have been changed by another command
 * since. Either read it again inside that transaction, or guard the write with this, which then fails and
 * tells the user to run the command again. `seen` is the record as it was read, or NULL if there was none. */
bool ds_record_require_unchanged(ds_store *store, const ds_record_type *type, ds_key key, const void *seen,
                                 ds_error *err);

/* Deletes those whose first `parts` parts equal the key's; there need be none. */
bool ds_record_delete(ds_store *store, const ds_record_type *type, ds_key key, size_t parts, ds_error *err);

/* Deletes every record, of any type, that goes with the model. */
bool ds_record_delete_model(ds_store *store, uint64_t model, ds_error *err);

#endif
