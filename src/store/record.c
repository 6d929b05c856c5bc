#include "store/environment.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const ds_record_type *type;
    ds_key key;
    size_t parts;
    ds_arena *arena;
    char *records;
    size_t count;
} listing;

bool ds_record_decode(ds_store *store, const ds_record_type *type, const ds_entry *entry, ds_arena *arena,
                      void *record, ds_codec *blobs, ds_error *err)
{
    ds_codec codec = {.left = entry->size, .arena = arena, .err = err};
    if (entry->intact) {
        if (!(codec.in = ds_arena_copy(arena, entry->bytes, entry->size, err)))
            return false;
        memcpy(record, &entry->key, sizeof entry->key);
        type->code(&codec, record);
        if (blobs)
            *blobs = codec;
        if (!codec.failed || err->kind != DS_DAMAGED)
            return !codec.failed;
    }
    char what[128];
    snprintf(what, sizeof what, "a record (%s) is not as it was written", type->name);
    return ds_store_damaged(store, what, err);
}

static bool get_one(ds_store *store, void *context, ds_error *err)
{
    listing *list = context;
    ds_entry entry;
    list->records = NULL;
    if (!ds_entry_get(store, list->type->tag, list->key, &entry, err))
        return false;
    return !entry.bytes ||
           ((list->records = ds_arena_alloc(list->arena, 1, list->type->size, err)) &&
            ds_record_decode(store, list->type, &entry, list->arena, list->records, NULL, err));
}

bool ds_record_get(ds_store *store, const ds_record_type *type, ds_key key, ds_arena *arena, void *record,
                   ds_error *err)
{
    listing list = {.type = type, .key = key, .arena = arena};
    bool ok = ds_store_read(store, get_one, &list, err);
    if (!ok)
        list.records = NULL;
    memcpy(record, &list.records, sizeof list.records);
    return ok;
}

static bool add_to_list(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    listing *list = context;
    size_t size = list->type->size;
    list->records = ds_arena_grow(list->arena, list->records, list->count, size, err);
    return list->records && ds_record_decode(store, list->type, entry, list->arena,
                                             list->records + size * list->count++, NULL, err);
}

static bool list_all(ds_store *store, void *context, ds_error *err)
{
    listing *list = context;
    list->records = NULL;
    list->count = 0;
    return ds_entry_scan(store, list->type->tag, list->key, list->parts, add_to_list, list, err);
}

bool ds_record_list(ds_store *store, const ds_record_type *type, ds_key key, size_t parts, ds_arena *arena,
                    void *records, size_t *count, ds_error *err)
{
    listing list = {.type = type, .key = key, .parts = parts, .arena = arena};
    /* An empty list is not NULL, so that a caller may add 0 to it. */
    bool ok = ds_store_read(store, list_all, &list, err) &&
              (list.records || (list.records = ds_arena_alloc(arena, 0, type->size, err)));
    memcpy(records, &list.records, sizeof list.records);
    *count = ok ? list.count : 0;
    return ok;
}

static bool add_key(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    (void)store;
    listing *list = context;
    if (!(list->records = ds_arena_grow(list->arena, list->records, list->count, sizeof(ds_key), err)))
        return false;
    memcpy(list->records + sizeof(ds_key) * list->count++, &entry->key, sizeof(ds_key));
    return true;
}

static bool list_keys(ds_store *store, void *context, ds_error *err)
{
    listing *list = context;
    list->records = NULL;
    list->count = 0;
    return ds_entry_scan(store, list->type->tag, DS_KEY(0), 0, add_key, list, err);
}

bool ds_record_keys(ds_store *store, const ds_record_type *type, ds_arena *arena, ds_key **keys,
                    size_t *count, ds_error *err)
{
    listing list = {.type = type, .arena = arena};
    bool ok = ds_store_read(store, list_keys, &list, err);
    *keys = (ds_key *)list.records;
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
    void *record = ds_arena_alloc(&arena, 1, type->size, err);
    bool ok = record && ds_record_decode(store, type, entry, &arena, record, &used, err);
    for (size_t i = 0; ok && i < used.blob_count; i++)
        ok = ds_blob_release(store, used.blobs[i].id, err);
    ds_arena_free(&arena);
    return ok;
}

typedef struct {
    const ds_record_type *type;
    ds_key key;
    ds_codec codec;
} encoded;

static bool put_encoded(ds_store *store, void *context, ds_error *err)
{
    const encoded *record = context;
    for (size_t i = 0; i < record->codec.blob_count; i++)
        if (!ds_blob_retain(store, record->codec.blobs[i].id, err))
            return false;
    ds_entry old;
    const ds_buffer *bytes = record->codec.out;
    store->changed |= !record->type->quiet;
    return ds_entry_get(store, record->type->tag, record->key, &old, err) &&
           release_blobs(store, record->type, &old, err) &&
           ds_entry_put(store, record->type->tag, record->key, ds_buffer_string(bytes), bytes->size, err);
}

bool ds_record_put(ds_store *store, const ds_record_type *type, const void *record, ds_error *err)
{
    ds_arena arena = {0};
    ds_buffer bytes = {0};
    encoded work = {type, *(const ds_key *)record, {.out = &bytes, .arena = &arena, .err = err}};
    type->code(&work.codec, (void *)record);
    bool ok =
        !work.codec.failed && ds_buffer_check(&bytes, err) && ds_store_write(store, put_encoded, &work, err);
    ds_buffer_free(&bytes);
    ds_arena_free(&arena);
    return ok;
}

static bool delete_one(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    const listing *list = context;
    store->changed |= !list->type->quiet;
    return release_blobs(store, list->type, entry, err) &&
           ds_entry_delete(store, entry->tag, entry->key, err);
}

static bool delete_all(ds_store *store, void *context, ds_error *err)
{
    const listing *list = context;
    return ds_entry_scan(store, list->type->tag, list->key, list->parts, delete_one, context, err);
}

bool ds_record_delete(ds_store *store, const ds_record_type *type, ds_key key, size_t parts, ds_error *err)
{
    return ds_store_write(store, delete_all, &(listing){.type = type, .key = key, .parts = parts}, err);
}

static bool delete_if_of_model(ds_store *store, const ds_entry *entry, void *context, ds_error *err)
{
    const listing *list = context;
    for (size_t i = 0; i < DS_KEY_PARTS; i++)
        if ((list->type->model_parts >> i & 1) && entry->key.part[i] == list->key.part[0])
            return delete_one(store, entry, context, err);
    return true;
}

static bool delete_model(ds_store *store, void *model, ds_error *err)
{
    for (size_t i = 0; i < ds_record_type_count; i++) {
        listing list = {.type = ds_record_types[i], .key = DS_KEY(*(const uint64_t *)model)};
        if (list.type->model_parts &&
            !ds_entry_scan(store, list.type->tag, list.key, 0, delete_if_of_model, &list, err))
            return false;
    }
    return true;
}

bool ds_record_delete_model(ds_store *store, uint64_t model, ds_error *err)
{
    return ds_store_write(store, delete_model, &model, err);
}
