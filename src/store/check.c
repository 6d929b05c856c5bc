/* Finding damage, and mending counts. */
#include "store/survey.h"

#include <string.h>

typedef struct {
    ds_survey survey;
    ds_arena *arena;
    const ds_progress *progress;
    bool miscounted, drop_unknown;
} checking;

static bool count_is(const ds_entry *entry, uint64_t count)
{
    return entry->intact && entry->size == sizeof count && !memcmp(entry->bytes, &count, sizeof count);
}

/* While some users cannot be read, a count may rightly be higher than the users that can. */
static bool count_fits(const ds_survey *survey, const ds_entry *entry, uint64_t users)
{
    uint64_t stored = 0;
    if (!survey->blind || !entry->intact || entry->size != sizeof stored)
        return count_is(entry, users);
    memcpy(&stored, entry->bytes, sizeof stored);
    return stored >= users;
}

static bool verify_chunks(ds_store *store, const ds_blob *blob, bool *whole, ds_error *err)
{
    *whole = true;
    for (uint64_t at = 0; *whole && at < blob->size; at += DS_CHUNK_SIZE) {
        ds_entry chunk;
        if (!ds_entry_get(store, DS_CHUNK_TAG, DS_KEY(blob->id, at / DS_CHUNK_SIZE), &chunk, err))
            return false;
        *whole = chunk.intact && chunk.size == DS_MIN(blob->size - at, (uint64_t)DS_CHUNK_SIZE);
    }
    return true;
}

static bool verify_blobs(ds_store *store, checking *work, ds_error *err)
{
    ds_survey *survey = &work->survey;
    for (size_t at = 0, users = 0; at < survey->use_count; at += users) {
        const ds_blob *blob = &survey->uses[at].blob;
        users = ds_survey_uses(survey, blob->id);
        bool whole = false;
        ds_entry count;
        if (!ds_progress_report(work->progress, (double)at / (double)survey->use_count, err, "checking") ||
            !verify_chunks(store, blob, &whole, err) ||
            !ds_entry_get(store, DS_BLOB_TAG, DS_KEY(blob->id), &count, err))
            return false;
        work->miscounted |= !count.bytes;
        survey->audit.bytes += blob->size;
        for (const ds_blob_use *use = survey->uses + at; !whole && use < survey->uses + at + users; use++)
            if (!ds_survey_add_damage(survey, (ds_damage){DS_DAMAGED_ARRAY, use->type, use->key, blob->id},
                                      err))
                return false;
    }
    return true;
}

static bool verify_count(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)store, (void)err;
    checking *work = context;
    const ds_survey *survey = &work->survey;
    work->miscounted |= entry->tag == DS_BLOB_TAG
                            ? !count_fits(survey, entry, ds_survey_uses(survey, entry->key.part[0]))
                            : !entry->intact;
    return true;
}

static bool check_all(ds_store *store, void *context, ds_error *err)
{
    checking *work = context;
    work->miscounted = false;
    return ds_entries_verify(store, err) && ds_survey_make(store, &work->survey, work->arena, err) &&
           verify_blobs(store, work, err) &&
           ds_entry_scan(store, DS_BLOB_TAG, DS_KEY(0), 0, verify_count, work, err) &&
           ds_entry_scan(store, DS_COUNTER_TAG, DS_KEY(0), 0, verify_count, work, err) &&
           (!work->miscounted ||
            ds_survey_add_damage(&work->survey, (ds_damage){.kind = DS_DAMAGED_COUNT}, err));
}

bool ds_store_check(ds_store *store, ds_store_audit *audit, ds_arena *arena, const ds_progress *progress,
                    ds_error *err)
{
    checking work = {.arena = arena, .progress = progress};
    bool ok = ds_store_read(store, check_all, &work, err);
    *audit = work.survey.audit;
    return ok;
}

static bool drop_if_unknown(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)context;
    return !ds_entry_is_unknown(entry) || ds_entry_drop(store, entry, err);
}

static bool mend_unused(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    const ds_survey *survey = context;
    uint64_t id = entry->key.part[0];
    bool misplaced = entry->key.part[1] || entry->key.part[2];
    if (misplaced)
        return ds_entry_drop(store, entry, err);
    if (ds_survey_uses(survey, id) || (survey->blind && entry->intact))
        return true;
    return ds_blob_set_users(store, id, survey->blind, err);
}

static bool mend_used(ds_store *store, const ds_survey *survey, ds_error *err)
{
    for (size_t at = 0, users = 0; at < survey->use_count; at += users) {
        uint64_t id = survey->uses[at].blob.id;
        users = ds_survey_uses(survey, id);
        ds_entry count;
        if (!ds_entry_get(store, DS_BLOB_TAG, DS_KEY(id), &count, err) ||
            (!count_fits(survey, &count, users) && !ds_blob_set_users(store, id, users, err)))
            return false;
    }
    return true;
}

static bool drop_if_damaged(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)context;
    return entry->intact || ds_entry_drop(store, entry, err);
}

/* Any number will do for a lost counter, as long as no id is given out twice. */
static bool mend_counters(ds_store *store, uint64_t least, ds_error *err)
{
    if (!ds_entry_scan(store, DS_COUNTER_TAG, DS_KEY(0), 0, drop_if_damaged, NULL, err))
        return false;
    uint64_t ids = 0;
    return ds_counter_get(store, DS_ID_COUNTER, &ids, err) &&
           (ids || ds_entry_put(store, DS_COUNTER_TAG, DS_KEY(DS_ID_COUNTER), &least, sizeof least, err));
}

static bool mend_all(ds_store *store, void *context, ds_error *err)
{
    checking *work = context;
    ds_survey *survey = &work->survey;
    store->changed = true;
    return (!work->drop_unknown || ds_entry_scan(store, 0, DS_KEY(0), 0, drop_if_unknown, NULL, err)) &&
           ds_survey_make(store, survey, work->arena, err) && mend_counters(store, survey->highest_id, err) &&
           ds_entry_scan(store, DS_BLOB_TAG, DS_KEY(0), 0, mend_unused, survey, err) &&
           mend_used(store, survey, err);
}

bool ds_store_mend(ds_store *store, bool drop_unknown, ds_error *err)
{
    ds_arena arena = {0};
    bool ok =
        ds_store_write(store, mend_all, &(checking){.arena = &arena, .drop_unknown = drop_unknown}, err);
    ds_arena_free(&arena);
    return ok;
}
