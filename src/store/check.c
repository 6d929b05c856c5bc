/* Finding damage. */
#include "store/survey.h"

typedef struct {
    ds_survey survey;
    ds_arena *arena;
    const ds_progress *progress;
    bool miscounted;
} checking;

/* Every record that uses a broken blob is damaged. */
static bool verify_blobs(ds_store *store, checking *work, ds_error *err)
{
    ds_survey *survey = &work->survey;

    for (size_t i = 0; i < survey->use_count; i++) {
        const ds_blob_use *use = &survey->uses[i];
        ds_damage damage = {DS_DAMAGED_ARRAY, use->type, use->key, use->blob.id};
        if (!ds_survey_found_whole(survey, &use->blob) && !ds_survey_add_damage(survey, damage, err))
            return false;

        bool is_first_use = i == 0 || survey->uses[i - 1].blob.id != use->blob.id;
        if (!is_first_use)
            continue;

        ds_entry count;
        if (!ds_entry_get(store, DS_BLOB_TAG, DS_KEY(use->blob.id), &count, err))
            return false;
        if (!count.bytes)
            work->miscounted = true;
        survey->audit.bytes += use->blob.size;
    }
    return true;
}

static bool verify_users(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)store, (void)err;
    checking *work = context;

    size_t users = ds_survey_uses(&work->survey, entry->key.part[0]);
    if (!ds_survey_confirms_count(&work->survey, entry, users))
        work->miscounted = true;
    return true;
}

static bool verify_counter(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)store, (void)err;
    checking *work = context;

    if (!entry->intact)
        work->miscounted = true;
    return true;
}

static bool check_all(ds_store *store, void *context, ds_error *err)
{
    checking *work = context;
    work->miscounted = false;

    if (!ds_survey_make(store, &work->survey, work->arena, work->progress, err))
        return false;
    if (!verify_blobs(store, work, err))
        return false;

    if (!ds_entry_scan(store, DS_BLOB_TAG, DS_KEY(0), 0, verify_users, work, err))
        return false;
    if (!ds_entry_scan(store, DS_COUNTER_TAG, DS_KEY(0), 0, verify_counter, work, err))
        return false;
    if (!work->miscounted)
        return true;
    return ds_survey_add_damage(&work->survey, (ds_damage){.kind = DS_DAMAGED_COUNT}, err);
}

bool ds_store_check(ds_store *store, ds_store_audit *audit, ds_arena *arena, const ds_progress *progress,
                    ds_error *err)
{
    checking work = {.arena = arena, .progress = progress};
    bool ok = ds_store_read(store, check_all, &work, err);
    *audit = work.survey.audit;
    return ok;
}
