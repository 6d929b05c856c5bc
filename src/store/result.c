#include "store/result_content.h"

#include <string.h>

/* Per analysis and rank, each for other options. */
enum { KEPT_RESULTS = 24 };
/* A key is the analysis and the rank, and then the options. */
enum { PARTS_BEFORE_OPTIONS = 2 };

static void code_heading(ds_codec *codec, ds_result_record *result)
{
    ds_code_provenance(codec, &result->made);
    ds_code_u64(codec, &result->order);
    ds_code_text(codec, &result->where);

    ds_code_list(codec, &result->settings, &result->setting_count);
    for (size_t i = 0; i < result->setting_count; i++) {
        ds_code_text(codec, &result->settings[i].name);
        ds_code_text(codec, &result->settings[i].value);
    }

    ds_code_size(codec, &result->note_count);
    ds_code_texts(codec, &result->notes, result->note_count);
}

static void code_result(ds_codec *codec, void *record)
{
    ds_result_record *result = record;
    code_heading(codec, result);
    ds_code_blob(codec, &result->content);
    if (!ds_code_has_more(codec))
        return;

    ds_code_text(codec, &result->paged_table);
    ds_code_size(codec, &result->page_count);
    ds_code_array(codec, &result->pages, result->page_count);
}

static void code_partial(ds_codec *codec, void *record)
{
    ds_partial_record *partial = record;
    ds_code_u64(codec, &partial->inputs);
    ds_code_size(codec, &partial->count);
    ds_code_array(codec, &partial->values, partial->count);
}

const ds_record_type ds_result_type = {
    .tag = 'A', .name = "analysis", .size = sizeof(ds_result_record), .code = code_result, .derived = true};

const ds_record_type ds_partial_type = {.tag = 'B',
                                        .name = "part of an analysis",
                                        .size = sizeof(ds_partial_record),
                                        .code = code_partial,
                                        .model_parts = 1,
                                        .derived = true,
                                        .quiet = true};

bool ds_result_pack(ds_buffer *out, ds_result_record record, ds_result result, ds_error *err)
{
    ds_arena scratch = {0};
    ds_codec codec = {.out = out, .arena = &scratch, .err = err};
    code_heading(&codec, &record);
    ds_result_encode(&codec, result, &record);

    ds_arena_free(&scratch);
    return !codec.failed && ds_buffer_check(out, err);
}

ds_result_record *ds_result_unpack(const char *bytes, size_t size, ds_arena *arena, ds_error *err)
{
    ds_result_record *record = ds_new(arena, ds_result_record, 1, err);
    if (!record)
        return NULL;

    ds_codec codec = {.in = bytes, .left = size, .arena = arena, .err = err};
    code_heading(&codec, record);
    record->unstored = codec.in;
    record->content.size = codec.left;
    return codec.failed ? NULL : record;
}

static bool drop_oldest_if_many(ds_store *store, const ds_result_record *newest, ds_arena *arena,
                                ds_error *err)
{
    ds_result_record *kept;
    size_t count = 0;
    if (!ds_record_list(store, &ds_result_type, newest->key, PARTS_BEFORE_OPTIONS, arena, &kept, &count, err))
        return false;
    if (count <= KEPT_RESULTS)
        return true;

    const ds_result_record *oldest = kept;
    for (size_t i = 1; i < count; i++) {
        if (kept[i].order < oldest->order)
            oldest = &kept[i];
    }
    return ds_record_delete(store, &ds_result_type, oldest->key, DS_KEY_PARTS, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    ds_result_record *record = context;
    if (!ds_store_new_id(store, &record->order, err))
        return false;
    if (!ds_record_put(store, &ds_result_type, record, err))
        return false;

    ds_arena arena = {0};
    bool ok = drop_oldest_if_many(store, record, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

static bool write_content(ds_store *store, const ds_result *result, ds_result_record *record, ds_arena *arena,
                          ds_error *err)
{
    ds_buffer bytes = {0};
    ds_codec codec = {.out = &bytes, .arena = arena, .err = err};
    ds_result_encode(&codec, *result, record);

    bool ok = !codec.failed && ds_buffer_check(&bytes, err);
    if (ok)
        ok = ds_blob_write(store, bytes.data, bytes.size, &record->content, err);
    ds_buffer_free(&bytes);
    return ok;
}

bool ds_result_write(ds_store *store, ds_result_record *record, const ds_result *result, ds_error *err)
{
    ds_arena scratch = {0};
    ds_result_record stored = *record;
    bool ok = write_content(store, result, &stored, &scratch, err);
    if (ok)
        ok = ds_store_write(store, publish, &stored, err);

    record->content = stored.content;
    record->order = stored.order;
    ds_arena_free(&scratch);
    return ok;
}

const ds_result_table *ds_result_find_table(const ds_result *result, const char *name, ds_error *err)
{
    if (!result->table_count) {
        ds_error_set(err, DS_USAGE, "this analysis has no table");
        return NULL;
    }
    for (size_t i = 0; i < result->table_count; i++) {
        if (!name || strcmp(result->tables[i].name, name) == 0)
            return &result->tables[i];
    }

    ds_buffer names = {0};
    for (size_t i = 0; i < result->table_count; i++)
        ds_buffer_format(&names, "%s%s", i ? ", " : "", result->tables[i].name);
    ds_error_set(err, DS_USAGE, "no table is named '%s'; there are: %s", name, ds_buffer_string(&names));
    ds_buffer_free(&names);
    return NULL;
}
