#include "store/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"

/* Keys hold ids, which are counted up, and hashes, which are almost never this small. */
static const uint64_t LARGEST_ID = (uint64_t)1 << 40;

static const ds_record_type *type_of(char tag)
{
    for (size_t i = 0; i < ds_record_type_count; i++)
        if (ds_record_types[i]->tag == tag)
            return ds_record_types[i];
    return NULL;
}

bool ds_entry_is_unknown(const ds_entry *entry)
{
    const MDB_val *key = &entry->raw_key;
    bool format = key->mv_size == strlen(DS_FORMAT_KEY) && !memcmp(key->mv_data, DS_FORMAT_KEY, key->mv_size);
    return !format && !entry->intact && !type_of(entry->tag) && entry->tag != DS_BLOB_TAG &&
           entry->tag != DS_CHUNK_TAG && entry->tag != DS_COUNTER_TAG;
}

bool ds_survey_add_damage(ds_survey *survey, ds_damage damage, ds_error *err)
{
    ds_store_audit *audit = &survey->audit;
    if (!(audit->damage = ds_arena_grow(survey->arena, audit->damage, audit->count, sizeof damage, err)))
        return false;
    audit->damage[audit->count++] = damage;
    return true;
}

static bool add_use(ds_survey *survey, ds_blob_use use, ds_error *err)
{
    if (!(survey->uses = ds_arena_grow(survey->arena, survey->uses, survey->use_count, sizeof use, err)))
        return false;
    survey->uses[survey->use_count++] = use;
    return true;
}

static bool add_record(ds_store *store, ds_survey *survey, const ds_record_type *type, const ds_entry *entry,
                       ds_error *err)
{
    ds_arena scratch = {0};
    ds_codec used = {0};
    void *record = ds_arena_alloc(&scratch, 1, type->size, err);
    bool ok = record && ds_record_decode(store, type, entry, &scratch, record, &used, err);
    if (!ok && err->kind == DS_DAMAGED) {
        survey->blind = true;
        used.blob_count = 0;
        ok = ds_survey_add_damage(survey, (ds_damage){DS_DAMAGED_RECORD, type, entry->key, 0}, err);
    }
    for (size_t i = 0; ok && i < used.blob_count; i++)
        ok = add_use(survey, (ds_blob_use){used.blobs[i], type, entry->key}, err);
    survey->audit.records++;
    survey->audit.bytes += entry->size;
    ds_arena_free(&scratch);
    return ok;
}

static bool visit(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    ds_survey *survey = context;
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        if (entry->key.part[i] < LARGEST_ID)
            survey->highest_id = DS_MAX(survey->highest_id, entry->key.part[i]);
    const ds_record_type *type = type_of(entry->tag);
    if (type)
        return add_record(store, survey, type, entry, err);
    bool unknown = ds_entry_is_unknown(entry);
    /* A later release's records may use blobs too. */
    survey->blind |= unknown || (entry->tag >= 'A' && entry->tag <= 'Z');
    return !unknown || ds_survey_add_damage(survey, (ds_damage){.kind = DS_DAMAGED_KEY}, err);
}

static int by_blob(const void *left, const void *right)
{
    uint64_t a = ((const ds_blob_use *)left)->blob.id, b = ((const ds_blob_use *)right)->blob.id;
    return DS_COMPARE(a, b);
}

bool ds_survey_make(ds_store *store, ds_survey *survey, ds_arena *arena, ds_error *err)
{
    *survey = (ds_survey){.arena = arena};
    if (!ds_entry_scan(store, 0, DS_KEY(0), 0, visit, survey, err))
        return false;
    if (survey->use_count)
        qsort(survey->uses, survey->use_count, sizeof *survey->uses, by_blob);
    return true;
}

size_t ds_survey_uses(const ds_survey *survey, uint64_t blob)
{
    size_t low = 0, high = survey->use_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (survey->uses[middle].blob.id < blob)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < survey->use_count && survey->uses[high].blob.id == blob)
        high++;
    return high - low;
}
