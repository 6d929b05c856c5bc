#include "store/model.h"

#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "format/dtype.h"

static void code_settings(ds_codec *codec, void *record)
{
    ds_settings_record *settings = record;

    ds_code_u64(codec, &settings->default_rank);
    ds_code_bool(codec, &settings->from_release);
}

const ds_record_type ds_settings_type = {
    .tag = 'S', .name = "settings", .size = sizeof(ds_settings_record), .code = code_settings};

static void code_model(ds_codec *codec, void *record)
{
    ds_model_record *model = record;

    ds_code_text(codec, &model->name);
    ds_code_bool(codec, &model->outside);
    ds_code_list(codec, &model->metadata, &model->metadata_count);
    for (size_t i = 0; i < model->metadata_count; i++) {
        ds_code_text(codec, &model->metadata[i].column);
        ds_code_text(codec, &model->metadata[i].value);
    }

    if (ds_code_has_more(codec))
        ds_code_bool(codec, &model->vouched);
}

const ds_record_type ds_model_type = {.tag = 'M',
                                      .name = "name and metadata",
                                      .size = sizeof(ds_model_record),
                                      .code = code_model,
                                      .model_parts = 1};

/* The first release named a recording in `source`. */
static const char *recording_in_source(const char *source)
{
    static const char prefix[] = "recording ";

    if (source && ds_text_starts(source, prefix))
        return source + strlen(prefix);
    return "";
}

static void code_features(ds_codec *codec, void *record)
{
    ds_features_record *features = record;

    ds_code_provenance(codec, &features->made);
    ds_code_size(codec, &features->rows);
    ds_code_size(codec, &features->columns);
    ds_code_u32(codec, &features->dtype);
    ds_code_blob(codec, &features->values);
    ds_code_u64(codec, &features->fingerprint);
    ds_code_text(codec, &features->source);

    if (ds_code_has_more(codec))
        ds_code_u32(codec, &features->pairing);

    if (ds_code_has_more(codec))
        ds_code_text(codec, &features->recording);
    else
        features->recording = recording_in_source(features->source);

    if (!ds_code_has_more(codec)) {
        features->family = "";
        return;
    }
    ds_code_u32(codec, &features->kind);
    ds_code_u64(codec, &features->observed_pairs);
    ds_code_text(codec, &features->family);
    ds_code_size(codec, &features->averaged_count);
    ds_code_texts(codec, &features->averaged, features->averaged_count);
    ds_code_bool(codec, &features->from_triplets);
}

const ds_record_type ds_features_type = {.tag = 'F',
                                         .name = "features",
                                         .size = sizeof(ds_features_record),
                                         .code = code_features,
                                         .model_parts = 1};

bool ds_settings_get(ds_store *store, ds_settings_record *settings, ds_error *err)
{
    ds_arena arena = {0};
    ds_settings_record *stored = NULL;
    bool ok = ds_record_get(store, &ds_settings_type, DS_KEY(0), &arena, &stored, err);

    *settings = stored ? *stored : (ds_settings_record){0};
    ds_arena_free(&arena);
    return ok;
}

bool ds_model_find(ds_store *store, const char *name, ds_arena *arena, ds_model_record **model, ds_error *err)
{
    ds_arena scratch = {0};
    ds_model_record *all = NULL;
    size_t count = 0;
    bool ok = ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &scratch, &all, &count, err);

    *model = NULL;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(all[i].name, name) == 0)
            ok = ds_record_get(store, &ds_model_type, all[i].key, arena, model, err);
    }

    ds_arena_free(&scratch);
    return ok;
}

ds_model_record *ds_model_require(ds_store *store, const char *name, ds_arena *arena, ds_error *err)
{
    ds_model_record *model = NULL;
    if (!ds_model_find(store, name, arena, &model, err))
        return NULL;

    if (!model)
        ds_error_set(err, DS_FAILURE, "there is no model '%s' in %s; see `dimscope list models`", name,
                     ds_store_path(store));
    return model;
}

bool ds_model_ensure(ds_store *store, const char *name, bool outside, ds_arena *arena,
                     ds_model_record **model, ds_error *err)
{
    if (!ds_model_find(store, name, arena, model, err))
        return false;
    if (*model)
        return true;

    ds_settings_record settings;
    if (!ds_settings_get(store, &settings, err))
        return false;

    ds_model_record *added = ds_one(arena, ds_model_record);
    added->name = ds_copy_text(arena, name);
    added->outside = outside || settings.from_release;
    if (!ds_store_new_id(store, &added->id, err))
        return false;

    *model = added;
    return ds_record_put(store, &ds_model_type, added, err);
}

bool ds_model_require_id(ds_store *store, uint64_t id, ds_error *err)
{
    ds_arena arena = {0};
    ds_model_record *model = NULL;

    bool ok = ds_record_get(store, &ds_model_type, DS_KEY(id), &arena, &model, err);
    if (ok && !model)
        ok = ds_fail(err, "the model was removed meanwhile");

    ds_arena_free(&arena);
    return ok;
}

static ds_metadatum *find_column(const ds_model_record *model, const char *column)
{
    for (size_t i = 0; i < model->metadata_count; i++) {
        if (strcasecmp(model->metadata[i].column, column) == 0)
            return &model->metadata[i];
    }
    return NULL;
}

const char *ds_model_metadata(const ds_model_record *model, const char *column)
{
    const ds_metadatum *entry = find_column(model, column);
    return entry && *entry->value ? entry->value : NULL;
}

static ds_metadatum *add_column(ds_model_record *model, const char *column, ds_arena *arena)
{
    size_t count = model->metadata_count;
    ds_metadatum *longer = ds_few(arena, ds_metadatum, count + 1);

    for (size_t i = 0; i < count; i++)
        longer[i] = model->metadata[i];
    longer[count].column = ds_copy_text(arena, column);

    model->metadata = longer;
    model->metadata_count++;
    return &longer[count];
}

bool ds_model_set_metadata(ds_model_record *model, const char *column, const char *value, ds_arena *arena,
                           ds_error *err)
{
    /* A value comes from a file, and may be of any size. */
    const char *copy = ds_arena_text(arena, value ? value : "", err);
    if (!copy)
        return false;

    ds_metadatum *entry = find_column(model, column);
    if (!entry)
        entry = add_column(model, column, arena);
    entry->value = copy;
    return true;
}

const char *ds_model_network(const ds_model_record *model)
{
    const char *network = ds_model_metadata(model, "network");
    return network ? network : model->name;
}

uint64_t ds_hash_features(uint64_t hash, const ds_features_record *features)
{
    return ds_hash_number(ds_hash_number(hash, features->values.hash), features->dtype);
}

bool ds_features_read(ds_store *store, const ds_features_record *features, size_t first, size_t count,
                      double *out, ds_error *err)
{
    enum { VALUES_AT_ONCE = 1 << 18 };
    if (!ds_dtype_valid(features->dtype))
        return ds_fail(err, "the features have an element type from a newer dimscope");

    ds_arena arena = {0};
    size_t size = ds_dtype_size(features->dtype);
    size_t start = first * features->columns, total = count * features->columns;
    char *bytes = ds_arena_alloc(&arena, DS_MIN(total, (size_t)VALUES_AT_ONCE), size, err);
    if (!bytes)
        return false;

    bool ok = true;
    for (size_t done = 0; ok && done < total; done += VALUES_AT_ONCE) {
        size_t piece = DS_MIN(total - done, (size_t)VALUES_AT_ONCE);

        ok = ds_blob_read(store, &features->values, (start + done) * size, piece * size, bytes, err);
        if (ok)
            ds_dtype_to_double(features->dtype, bytes, piece, out + done);
    }

    ds_arena_free(&arena);
    return ok;
}
