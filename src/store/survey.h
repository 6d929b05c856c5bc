/* One pass over all entries, which both checking and mending start from. */
#ifndef DIMSCOPE_STORE_SURVEY_H
#define DIMSCOPE_STORE_SURVEY_H

#include "store/environment.h"

#include "store/check.h"

/* A blob as one record refers to it. */
typedef struct {
    ds_blob blob;
    const ds_record_type *type;
    ds_key key;
} ds_blob_use;

/* Intact chunks of one blob that follow each other from its start. */
typedef struct {
    uint64_t id, size;
} ds_blob_extent;

typedef struct {
    ds_arena *arena;
    const ds_progress *progress;
    ds_store_audit audit;

    size_t use_count; /* in order of blob ids */
    ds_blob_use *uses;
    size_t extent_count; /* likewise */
    ds_blob_extent *extents;

    size_t entries_seen, entries_expected;
    bool blind;          /* some entry cannot be read, so `uses` may lack some */
    uint64_t highest_id; /* that any key holds */
} ds_survey;

/* Inside a transaction. Verifies every checksum, and fails unless LMDB's pages lead to every entry. */
bool ds_survey_make(ds_store *store, ds_survey *survey, ds_arena *arena, const ds_progress *progress,
                    ds_error *err);
/* How many uses a blob has. */
size_t ds_survey_uses(const ds_survey *survey, uint64_t blob);
bool ds_survey_found_whole(const ds_survey *survey, const ds_blob *blob);
bool ds_survey_add_damage(ds_survey *survey, ds_damage damage, ds_error *err);
/* Whether a blob's stored count of users agrees with the records. */
bool ds_survey_confirms_count(const ds_survey *survey, const ds_entry *count, uint64_t users);
/* Whether this is neither a record, nor one of the store's own entries, nor a later release's record. */
bool ds_entry_is_unknown(const ds_entry *entry);

#endif
