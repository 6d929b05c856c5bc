/* Setting the store's bookkeeping from its records. */
#include "store/survey.h"

typedef struct {
    ds_arena arena;
    bool drop_unknown;
} mending;

static bool drop_if_unknown(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)context;
    if (!ds_entry_is_unknown(entry))
        return true;
    return ds_entry_drop(store, entry, err);
}

static bool drop_if_damaged(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)context;
    if (entry->intact)
        return true;
    return ds_entry_drop(store, entry, err);
}

/* Any number will do for a lost counter, as long as no id is given out twice. */
static bool mend_counters(ds_store *store, uint64_t highest_id, ds_error *err)
{
    if (!ds_entry_scan(store, DS_COUNTER_TAG, DS_KEY(0), 0, drop_if_damaged, NULL, err))
        return false;

    uint64_t ids = 0;
    if (!ds_counter_get(store, DS_ID_COUNTER, &ids, err))
        return false;
    if (ids > 0)
        return true;
    return ds_entry_put(store, DS_COUNTER_TAG, DS_KEY(DS_ID_COUNTER), &highest_id, sizeof highest_id, err);
}

static bool mend_unused_blob(ds_store *store, const ds_entry *count, void *context, ds_error *err)
{
    const ds_survey *survey = context;
    uint64_t id = count->key.part[0];

    bool misplaced = count->key.part[1] || count->key.part[2];
    if (misplaced)
        return ds_entry_drop(store, count, err);
    if (ds_survey_uses(survey, id) > 0)
        return true;
    if (!survey->blind)
        return ds_blob_set_users(store, id, 0, err);

    /* An unreadable record may be its user, so it is kept. */
    if (count->intact)
        return true;
    return ds_blob_set_users(store, id, 1, err);
}

static bool mend_used_blobs(ds_store *store, const ds_survey *survey, ds_error *err)
{
    size_t at = 0;
    while (at < survey->use_count) {
        uint64_t id = survey->uses[at].blob.id;
        size_t users = ds_survey_uses(survey, id);
        at += users;

        ds_entry count;
        if (!ds_entry_get(store, DS_BLOB_TAG, DS_KEY(id), &count, err))
            return false;
        if (ds_survey_confirms_count(survey, &count, users))
            continue;
        if (!ds_blob_set_users(store, id, users, err))
            return false;
    }
    return true;
}

static bool mend_all(ds_store *store, void *context, ds_error *err)
{
    mending *work = context;
    store->generation_due = true;
    if (work->drop_unknown && !ds_entry_scan(store, 0, DS_KEY(0), 0, drop_if_unknown, NULL, err))
        return false;

    ds_survey survey;
    if (!ds_survey_make(store, &survey, &work->arena, NULL, err))
        return false;

    if (!mend_counters(store, survey.highest_id, err))
        return false;
    if (!ds_entry_scan(store, DS_BLOB_TAG, DS_KEY(0), 0, mend_unused_blob, &survey, err))
        return false;
    return mend_used_blobs(store, &survey, err);
}

bool ds_store_mend(ds_store *store, bool drop_unknown, ds_error *err)
{
    mending work = {.drop_unknown = drop_unknown};
    bool ok = ds_store_write(store, mend_all, &work, err);
    ds_arena_free(&work.arena);
    return ok;
}
