/* Records: entries that are coded by their type, and that keep the counts of their blobs' users. */
#include "store/environment.h"

#include <stdio.h>
#include <string.h>

#include "base/small.h"

/* Which records are meant, and those found so far. */
typedef struct {
    const ds_record_type *type;
    ds_key key;
    size_t parts;
    ds_arena *arena;
    void *found;
    size_t count;
} selection;

static bool fail_damaged(const ds_store *store, const ds_record_type *type, ds_error *err)
{
    char what[128];
    snprintf(what, sizeof what, "a record (%s) is not as it was written", type->name);
    return ds_store_damaged(store, what, err);
}

bool ds_record_decode(ds_store *store, const ds_record_type *type, const ds_entry *entry, ds_arena *arena,
                      void *record, ds_codec *blobs, ds_error *err)
{
    if (!entry->intact)
        return fail_damaged(store, type, err);

    ds_codec codec = {.left = entry->size, .arena = arena, .err = err};
    codec.in = ds_arena_copy(arena, entry->bytes, entry->size, err);
    if (!codec.in)
        return false;

    memcpy(record, &entry->key, sizeof entry->key);
    type->code(&codec, record);
    if (blobs)
        *blobs = codec;

    if (codec.failed && err->kind == DS_DAMAGED)
        return fail_damaged(store, type, err);
    return !codec.failed;
}

static bool get_one(ds_store *store, void *context, ds_error *err)
{
    selection *wanted = context;
    wanted->found = NULL;

    ds_entry entry;
    if (!ds_entry_get(store, wanted->type->tag, wanted->key, &entry, err))
        return false;
    if (!entry.bytes)
        return true;

    wanted->found = ds_small_alloc(wanted->arena, 1, wanted->type->size);
    return ds_record_decode(store, wanted->type, &entry, wanted->arena, wanted->found, NULL, err);
}

bool ds_record_get(ds_store *store, const ds_record_type *type, ds_key key, ds_arena *arena, void *record,
                   ds_error *err)
{
    selection wanted = {.type = type, .key = key, .arena = arena};
    bool ok = ds_store_read(store, get_one, &wanted, err);
    if (!ok)
        wanted.found = NULL;

    memcpy(record, &wanted.found, sizeof wanted.found);
    return ok;
}

/* Room for one more item, or NULL. There may be a record for each pair of models, which is not few. */
static void *next_place(selection *list, size_t size, ds_error *err)
{
    list->found = ds_arena_grow(list->arena, list->found, list->count, size, err);
    if (!list->found)
        return NULL;

    char *place = (char *)list->found + size * list->count;
    list->count++;
    return place;
}

static bool add_record(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    selection *list = context;
    void *record = next_place(list, list->type->size, err);
    if (!record)
        return false;
    return ds_record_decode(store, list->type, entry, list->arena, record, NULL, err);
}

static bool list_records(ds_store *store, void *context, ds_error *err)
{
    selection *list = context;
    list->found = NULL;
    list->count = 0;
    return ds_entry_scan(store, list->type->tag, list->key, list->parts, add_record, list, err);
}

bool ds_record_list(ds_store *store, const ds_record_type *type, ds_key key, size_t parts, ds_arena *arena,
                    void *records, size_t *count, ds_error *err)
{
    selection list = {.type = type, .key = key, .parts = parts, .arena = arena};
    bool ok = ds_store_read(store, list_records, &list, err);

    /* An empty list is not NULL, so that a caller may add 0 to it. */
    if (!list.found)
        list.found = ds_small_alloc(arena, 0, type->size);

    memcpy(records, &list.found, sizeof list.found);
    *count = ok ? list.count : 0;
    return ok;
}

static bool add_key(ds_store *store, const ds_entry *entry, void *list, ds_error *err)
{
    (void)store;
    ds_key *key = next_place(list, sizeof *key, err);
    if (!key)
        return false;

    *key = entry->key;
    return true;
}

static bool list_keys(ds_store *store, void *context, ds_error *err)
{
    selection *list = context;
    list->found = NULL;
    list->count = 0;
    return ds_entry_scan(store, list->type->tag, DS_KEY(0), 0, add_key, list, err);
}

bool ds_record_keys(ds_store *store, const ds_record_type *type, ds_arena *arena, ds_key **keys,
                    size_t *count, ds_error *err)
{
    selection list = {.type = type, .arena = arena};
    bool ok = ds_store_read(store, list_keys, &list, err);

    *keys = list.found;
    *count = ok ? list.count : 0;
    return ok;
}

/* What a damaged record used is unknown; a repair frees it. */
static bool release_blobs(ds_store *store, const ds_record_type *type, const ds_entry *entry, ds_error *err)
{
    if (!entry->intact)
        return true;

    ds_arena arena = {0};
    ds_codec used = {0};
    void *record = ds_small_alloc(&arena, 1, type->size);
    bool ok = ds_record_decode(store, type, entry, &arena, record, &used, err);

    for (size_t i = 0; ok && i < used.blob_count; i++)
        ok = ds_blob_release(store, used.blobs[i].id, err);

    ds_arena_free(&arena);
    return ok;
}

static void note_change(ds_store *store, const ds_record_type *type)
{
    store->records_changed = true;
    if (!type->quiet)
        store->generation_due = true;
}

/* A record in its stored form. Start with {0}. */
typedef struct {
    const ds_record_type *type;
    ds_key key;
    ds_buffer bytes;
    ds_codec codec;
    ds_arena arena;
} encoding;

static bool encode(encoding *out, const ds_record_type *type, const void *record, ds_error *err)
{
    out->type = type;
    out->key = *(const ds_key *)record;
    out->codec = (ds_codec){.out = &out->bytes, .arena = &out->arena, .err = err};

    type->code(&out->codec, (void *)record);
    if (out->codec.failed)
        return false;
    return ds_buffer_check(&out->bytes, err);
}

static void free_encoding(encoding *record)
{
    ds_buffer_free(&record->bytes);
    ds_arena_free(&record->arena);
}

static bool put_encoded(ds_store *store, void *context, ds_error *err)
{
    const encoding *record = context;
    const ds_record_type *type = record->type;

    /* Before the old record's blobs are released, since the two may share some. */
    for (size_t i = 0; i < record->codec.blob_count; i++)
        if (!ds_blob_retain(store, record->codec.blobs[i].id, err))
            return false;

    ds_entry old;
    if (!ds_entry_get(store, type->tag, record->key, &old, err))
        return false;
    if (!release_blobs(store, type, &old, err))
        return false;

    note_change(store, type);
    const ds_buffer *bytes = &record->bytes;
    return ds_entry_put(store, type->tag, record->key, ds_buffer_string(bytes), bytes->size, err);
}

bool ds_record_put(ds_store *store, const ds_record_type *type, const void *record, ds_error *err)
{
    encoding encoded = {0};
    bool ok = encode(&encoded, type, record, err);
    if (ok)
        ok = ds_store_write(store, put_encoded, &encoded, err);

    free_encoding(&encoded);
    return ok;
}

/* Both are encoded anew: the stored bytes of an older record lack the fields that were added since. */
static bool compare(const ds_record_type *type, const void *a, const void *b, bool *same, ds_error *err)
{
    if (!a || !b) {
        *same = a == b;
        return true;
    }

    encoding first = {0};
    encoding second = {0};
    bool ok = encode(&first, type, a, err);
    if (ok)
        ok = encode(&second, type, b, err);

    size_t size = first.bytes.size;
    *same = size == second.bytes.size &&
            memcmp(ds_buffer_string(&first.bytes), ds_buffer_string(&second.bytes), size) == 0;

    free_encoding(&first);
    free_encoding(&second);
    return ok;
}

bool ds_record_require_unchanged(ds_store *store, const ds_record_type *type, ds_key key, const void *seen,
                                 ds_error *err)
{
    ds_arena arena = {0};
    void *present = NULL;
    bool unchanged = false;
    bool ok = ds_record_get(store, type, key, &arena, &present, err);
    if (ok)
        ok = compare(type, seen, present, &unchanged, err);
    ds_arena_free(&arena);

    if (ok && !unchanged)
        return ds_fail(err, "another command changed the %s of %s meanwhile; run this one again", type->name,
                       store->path);
    return ok;
}

static bool delete_one(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    const selection *doomed = context;
    if (!release_blobs(store, doomed->type, entry, err))
        return false;

    note_change(store, doomed->type);
    return ds_entry_delete(store, entry->tag, entry->key, err);
}

static bool delete_all(ds_store *store, void *context, ds_error *err)
{
    selection *doomed = context;
    return ds_entry_scan(store, doomed->type->tag, doomed->key, doomed->parts, delete_one, doomed, err);
}

bool ds_record_delete(ds_store *store, const ds_record_type *type, ds_key key, size_t parts, ds_error *err)
{
    selection doomed = {.type = type, .key = key, .parts = parts};
    return ds_store_write(store, delete_all, &doomed, err);
}

static bool goes_with_model(const ds_record_type *type, ds_key key, uint64_t model)
{
    for (size_t i = 0; i < DS_KEY_PARTS; i++) {
        bool names_a_model = type->model_parts & (1U << i);
        if (names_a_model && key.part[i] == model)
            return true;
    }
    return false;
}

static bool delete_if_of_model(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    selection *doomed = context;
    if (!goes_with_model(doomed->type, entry->key, doomed->key.part[0]))
        return true;
    return delete_one(store, entry, doomed, err);
}

static bool delete_model(ds_store *store, void *model, ds_error *err)
{
    for (size_t i = 0; i < ds_record_type_count; i++) {
        selection doomed = {.type = ds_record_types[i], .key = DS_KEY(*(const uint64_t *)model)};
        if (!doomed.type->model_parts)
            continue;
        if (!ds_entry_scan(store, doomed.type->tag, doomed.key, 0, delete_if_of_model, &doomed, err))
            return false;
    }
    return true;
}

bool ds_record_delete_model(ds_store *store, uint64_t model, ds_error *err)
{
    return ds_store_write(store, delete_model, &model, err);
}
