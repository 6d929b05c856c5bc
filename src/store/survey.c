#include "store/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"

/* Keys hold ids, which are counted up, and hashes, which are almost never this small. */
static const uint64_t LARGEST_ID = (uint64_t)1 << 40;

enum { ENTRIES_PER_REPORT = 256 };

static const ds_record_type *type_of(char tag)
{
    for (size_t i = 0; i < ds_record_type_count; i++)
        if (ds_record_types[i]->tag == tag)
            return ds_record_types[i];
    return NULL;
}

static bool is_format_key(MDB_val key)
{
    return key.mv_size == strlen(DS_FORMAT_KEY) && memcmp(key.mv_data, DS_FORMAT_KEY, key.mv_size) == 0;
}

static bool is_own_tag(char tag)
{
    return tag == DS_BLOB_TAG || tag == DS_CHUNK_TAG || tag == DS_COUNTER_TAG;
}

bool ds_entry_is_unknown(const ds_entry *entry)
{
    if (entry->intact || is_format_key(entry->raw_key))
        return false;
    return !type_of(entry->tag) && !is_own_tag(entry->tag);
}

bool ds_survey_add_damage(ds_survey *survey, ds_damage damage, ds_error *err)
{
    ds_store_audit *audit = &survey->audit;
    audit->damage = ds_arena_grow(survey->arena, audit->damage, audit->count, sizeof damage, err);
    if (!audit->damage)
        return false;

    audit->damage[audit->count++] = damage;
    return true;
}

static bool add_uses(ds_survey *survey, const ds_record_type *type, ds_key key, const ds_codec *used,
                     ds_error *err)
{
    for (size_t i = 0; i < used->blob_count; i++) {
        survey->uses =
            ds_arena_grow(survey->arena, survey->uses, survey->use_count, sizeof(ds_blob_use), err);
        if (!survey->uses)
            return false;
        survey->uses[survey->use_count++] = (ds_blob_use){used->blobs[i], type, key};
    }
    return true;
}

static bool add_record(ds_store *store, ds_survey *survey, const ds_record_type *type, const ds_entry *entry,
                       ds_error *err)
{
    survey->audit.records++;
    survey->audit.bytes += entry->size;

    ds_arena scratch = {0};
    ds_codec used = {0};
    void *record = ds_small_alloc(&scratch, 1, type->size);
    bool ok = ds_record_decode(store, type, entry, &scratch, record, &used, err);

    if (ok) {
        ok = add_uses(survey, type, entry->key, &used, err);
    } else if (err->kind == DS_DAMAGED) {
        survey->blind = true;
        ok = ds_survey_add_damage(survey, (ds_damage){DS_DAMAGED_RECORD, type, entry->key, 0}, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

/* Chunks come in order, so one that is missing or damaged ends its blob's extent. */
static bool add_chunk(ds_survey *survey, const ds_entry *chunk, ds_error *err)
{
    if (!chunk->intact)
        return true;

    uint64_t id = chunk->key.part[0];
    uint64_t offset = chunk->key.part[1] * DS_CHUNK_SIZE;
    if (offset > 0) {
        ds_blob_extent *last = survey->extent_count ? &survey->extents[survey->extent_count - 1] : NULL;
        if (last && last->id == id && last->size == offset)
            last->size += chunk->size;
        return true;
    }

    survey->extents =
        ds_arena_grow(survey->arena, survey->extents, survey->extent_count, sizeof(ds_blob_extent), err);
    if (!survey->extents)
        return false;
    survey->extents[survey->extent_count++] = (ds_blob_extent){id, chunk->size};
    return true;
}

static bool count_entry(ds_survey *survey, const ds_entry *entry, ds_error *err)
{
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        if (entry->key.part[i] < LARGEST_ID)
            survey->highest_id = DS_MAX(survey->highest_id, entry->key.part[i]);

    survey->entries_seen++;
    if (survey->entries_seen % ENTRIES_PER_REPORT != 1)
        return true;

    double done = (double)survey->entries_seen / (double)survey->entries_expected;
    return ds_progress_report(survey->progress, done, err, "checking");
}

static bool visit(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    ds_survey *survey = context;
    if (!count_entry(survey, entry, err))
        return false;
    if (!ds_entry_verify_reachable(store, entry, err))
        return false;

    const ds_record_type *type = type_of(entry->tag);
    if (type)
        return add_record(store, survey, type, entry, err);
    if (entry->tag == DS_CHUNK_TAG)
        return add_chunk(survey, entry, err);

    /* A later release's records may use blobs too. */
    if (entry->tag >= 'A' && entry->tag <= 'Z')
        survey->blind = true;
    if (!ds_entry_is_unknown(entry))
        return true;

    survey->blind = true;
    return ds_survey_add_damage(survey, (ds_damage){.kind = DS_DAMAGED_KEY}, err);
}

static int by_blob(const void *first, const void *second)
{
    const ds_blob_use *a = first;
    const ds_blob_use *b = second;
    return DS_COMPARE(a->blob.id, b->blob.id);
}

bool ds_survey_make(ds_store *store, ds_survey *survey, ds_arena *arena, const ds_progress *progress,
                    ds_error *err)
{
    *survey = (ds_survey){.arena = arena, .progress = progress};

    MDB_stat tree;
    if (!ds_store_status(store, mdb_stat(store->txn, store->dbi, &tree), err))
        return false;
    survey->entries_expected = tree.ms_entries;

    if (!ds_entry_scan(store, 0, DS_KEY(0), 0, visit, survey, err))
        return false;
    if (survey->entries_seen != survey->entries_expected)
        return ds_store_status(store, MDB_CORRUPTED, err);

    if (survey->use_count)
        qsort(survey->uses, survey->use_count, sizeof *survey->uses, by_blob);
    return true;
}

size_t ds_survey_uses(const ds_survey *survey, uint64_t blob)
{
    size_t first = 0;
    size_t end = survey->use_count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (survey->uses[middle].blob.id < blob)
            first = middle + 1;
        else
            end = middle;
    }

    while (end < survey->use_count && survey->uses[end].blob.id == blob)
        end++;
    return end - first;
}

static int by_id(const void *first, const void *second)
{
    const ds_blob_extent *a = first;
    const ds_blob_extent *b = second;
    return DS_COMPARE(a->id, b->id);
}

bool ds_survey_found_whole(const ds_survey *survey, const ds_blob *blob)
{
    if (blob->size == 0)
        return true;
    if (survey->extent_count == 0)
        return false;

    ds_blob_extent wanted = {.id = blob->id};
    const ds_blob_extent *found =
        bsearch(&wanted, survey->extents, survey->extent_count, sizeof wanted, by_id);
    return found && found->size == blob->size;
}

bool ds_survey_confirms_count(const ds_survey *survey, const ds_entry *count, uint64_t users)
{
    uint64_t stored = 0;
    if (!ds_entry_number(count, &stored))
        return false;

    /* While some users cannot be read, a count may rightly be higher than the users that can. */
    if (survey->blind)
        return stored >= users;
    return stored == users;
}
