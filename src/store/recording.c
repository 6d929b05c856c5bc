#include "store/recording.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

static void code_recording(ds_codec *codec, void *record)
{
    ds_recording_record *recording = record;
    ds_code_text(codec, &recording->name);
    ds_code_text(codec, &recording->family);
    ds_code_text(codec, &recording->subject);
    ds_code_text(codec, &recording->region);
    ds_code_text(codec, &recording->source);
    ds_code_provenance(codec, &recording->made);

    ds_code_size(codec, &recording->rows);
    ds_code_array(codec, &recording->images, recording->rows);
    ds_code_size(codec, &recording->run_count);
    ds_code_array(codec, &recording->runs, recording->rows);

    ds_code_bool(codec, &recording->rdm);
    ds_code_size(codec, &recording->site_count);
    ds_code_array(codec, &recording->sites, recording->site_count);
    ds_code_array(codec, &recording->reliability, recording->site_count);
    ds_code_blob(codec, &recording->values);
}

const ds_record_type ds_recording_type = {
    .tag = 'R', .name = "recording", .size = sizeof(ds_recording_record), .code = code_recording};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const ds_recording_record *)a)->name, ((const ds_recording_record *)b)->name);
}

bool ds_recordings_list(ds_store *store, uint64_t set, ds_arena *arena, ds_recording_record **recordings,
                        size_t *count, ds_error *err)
{
    if (!ds_record_list(store, &ds_recording_type, DS_KEY(set), 1, arena, recordings, count, err))
        return false;

    if (*count)
        qsort(*recordings, *count, sizeof **recordings, compare_names);
    return true;
}

ds_recording_record *ds_recording_require(ds_store *store, uint64_t set, const char *name, ds_arena *arena,
                                          ds_error *err)
{
    ds_recording_record *all = NULL;
    size_t count = 0;
    if (!ds_recordings_list(store, set, arena, &all, &count, err))
        return NULL;

    for (size_t i = 0; i < count; i++)
        if (!strcmp(all[i].name, name))
            return &all[i];

    if (!count) {
        ds_error_set(err, DS_FAILURE, "there is no recording '%s'; add one with `dimscope import neural`",
                     name);
        return NULL;
    }

    ds_buffer known = {0};
    for (size_t i = 0; i < count; i++)
        ds_buffer_format(&known, "%s%s", i ? ", " : "", all[i].name);
    ds_error_set(err, DS_FAILURE, "there is no recording '%s'; the store has %s", name,
                 ds_buffer_string(&known));
    ds_buffer_free(&known);
    return NULL;
}

uint64_t ds_recording_hash(const ds_recording_record *recording, uint64_t of_values)
{
    uint64_t hash = ds_hash_number(of_values, recording->rdm);
    hash = ds_hash_bytes(hash, recording->images, recording->rows * sizeof *recording->images);
    hash = ds_hash_bytes(hash, recording->runs, recording->rows * sizeof *recording->runs);
    hash = ds_hash_bytes(hash, recording->sites, recording->site_count * sizeof *recording->sites);
    return ds_hash_bytes(hash, recording->reliability,
                         recording->site_count * sizeof *recording->reliability);
}

double *ds_recording_load(ds_store *store, const ds_recording_record *recording, ds_arena *arena,
                          ds_error *err)
{
    size_t count = recording->rows * (recording->rdm ? recording->rows : recording->site_count);
    double *values = ds_new(arena, double, count, err);
    if (!values || !ds_blob_read(store, &recording->values, 0, count * sizeof *values, values, err))
        return NULL;
    return values;
}

/* A site of unknown reliability, NaN, counts. */
static bool site_is_reliable(const ds_recording_record *recording, size_t site)
{
    return !(recording->reliability[site] <= DS_LEAST_RELIABILITY);
}

bool ds_recording_is_reliable(const ds_recording_record *recording)
{
    for (size_t site = 0; site < recording->site_count; site++)
        if (site_is_reliable(recording, site))
            return true;
    return false;
}

double *ds_recording_load_reliable(ds_store *store, const ds_recording_record *recording, size_t *sites,
                                   ds_arena *arena, ds_error *err)
{
    double *values = ds_recording_load(store, recording, arena, err);
    *sites = 0;
    if (!values)
        return NULL;

    size_t kept = 0;
    for (size_t i = 0; i < recording->rows * recording->site_count; i++)
        if (site_is_reliable(recording, i % recording->site_count))
            values[kept++] = values[i];
    *sites = kept / recording->rows;
    return values;
}
