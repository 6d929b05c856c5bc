#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/text.h"
#include "import/arrays/batch.h"
#include "import/arrays/twins.h"
#include "import/metadata.h"

enum { FEATURES_METHOD = 1, PIECE_BYTES = 1 << 20 };

typedef struct {
    uint64_t hash;
    size_t image;
} row_hash;

typedef struct {
    ds_array *array;
    const size_t *row_of_image;
    size_t images, piece_rows, row_bytes;
    ds_blob_writer *writer; /* NULL in a dry run */
    char *elements;
    double *values;
    row_hash *hashes;
    ds_twin_sketch *sketch;
} copying;

static bool inspect_row(copying *copy, size_t image, const char *elements, ds_error *err)
{
    size_t columns = copy->array->columns;
    ds_dtype_to_double(copy->array->type, elements, columns, copy->values);
    if (!ds_check_finite(copy->array, copy->row_of_image[image], copy->values, err))
        return false;
    /* So that -0 and 0 hash alike. */
    for (size_t i = 0; i < columns; i++)
        copy->values[i] += 0.0;
    uint64_t hash = ds_hash_bytes(0, copy->values, columns * sizeof *copy->values);
    copy->hashes[image] = (row_hash){hash, image};
    copy->sketch->fingerprint = ds_hash_number(copy->sketch->fingerprint, hash);
    ds_sketch_row(copy->sketch, image, copy->values);
    return true;
}

static bool copy_rows(copying *copy, const ds_progress *progress, ds_error *err)
{
    const size_t *rows = copy->row_of_image;
    for (size_t image = 0, run = 1; image < copy->images; image += run) {
        for (run = 1;
             run < copy->piece_rows && image + run < copy->images && rows[image + run] == rows[image] + run;)
            run++;
        if (!ds_array_read(copy->array, rows[image], run, copy->elements, err))
            return false;
        for (size_t i = 0; i < run; i++)
            if (!inspect_row(copy, image + i, copy->elements + i * copy->row_bytes, err))
                return false;
        if ((copy->writer && !ds_blob_append(copy->writer, copy->elements, run * copy->row_bytes, err)) ||
            !ds_progress_report(progress, (double)(image + run) / (double)copy->images, err, "reading"))
            return false;
    }
    return ds_array_verify(copy->array, err);
}

static int compare_hashes(const void *left, const void *right)
{
    const row_hash *a = left, *b = right;
    return a->hash != b->hash ? DS_COMPARE(a->hash, b->hash) : DS_COMPARE(a->image, b->image);
}

static bool report_duplicates(const ds_batch *batch, const copying *copy, ds_error *err)
{
    row_hash *hashes = copy->hashes;
    size_t repeats = 0, example = 0;
    qsort(hashes, copy->images, sizeof *hashes, compare_hashes);
    for (size_t i = 1; i < copy->images; i++)
        if (hashes[i].hash == hashes[i - 1].hash && (!repeats++ || hashes[i].image < hashes[example].image))
            example = i;
    if (repeats && repeats + 1 == copy->images)
        return ds_fail(
            err,
            "all %s rows of %s are identical, so it tells no images apart; check the layer and the pooling",
            ds_count_text(copy->images).text, copy->array->name);
    if (repeats)
        ds_warn(batch->progress, "%s has %s duplicate row%s: %s is identical to %s%s", copy->array->name,
                ds_count_text(repeats).text, ds_plural(repeats), batch->pairer.paths[hashes[example].image],
                batch->pairer.paths[hashes[example - 1].image], repeats == 1 ? "" : ", for one");
    return true;
}

/* With --replace even the same numbers are written again, which mends damaged ones. */
static bool check_present(const ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err)
{
    ds_arena scratch = {0};
    ds_features_record *present = NULL;
    bool ok =
        batch->import->replace || ds_record_get(batch->store, &ds_features_type,
                                                DS_KEY(model, staged->features.set), &scratch, &present, err);
    staged->unchanged = present && present->fingerprint == staged->features.fingerprint;
    if (present && !staged->unchanged)
        ok = ds_fail(
            err, "the model %s already has other features, from %s; add --replace, or choose another --name",
            staged->name, present->source);
    ds_arena_free(&scratch);
    return ok;
}

/* As it will be after the import. */
static const char *network_of(ds_batch *batch, const ds_model_record *model, const char *name, ds_error *err)
{
    for (size_t i = 0; i < batch->import->metadata_count; i++)
        if (!strcmp(batch->import->metadata[i].column, "network"))
            return batch->import->metadata[i].value;
    return model ? ds_arena_text(&batch->arena, ds_model_network(model), err) : name;
}

static void warn_of_old_recipe(const ds_batch *batch, const ds_model_record *model)
{
    const char *recipe = model ? ds_model_metadata(model, DS_RECIPE_COLUMN) : NULL;
    if (recipe && batch->import->replace && !batch->import->metadata_count)
        ds_warn(batch->progress,
                "the metadata of %s still describes `extract %s`; see `dimscope import metadata`",
                model->name, recipe);
}

static bool stage(ds_batch *batch, ds_array *array, const ds_pairing *pairing, const ds_model_record *model,
                  ds_staged *staged, const ds_progress *progress, ds_error *err)
{
    ds_arena scratch = {0};
    size_t row_bytes = array->columns * ds_dtype_size(array->type),
           piece_rows = DS_MAX(PIECE_BYTES / row_bytes, 1);
    copying copy = {array,
                    pairing->row_of_image,
                    pairing->paired,
                    piece_rows,
                    row_bytes,
                    .elements = ds_arena_alloc(&scratch, piece_rows, row_bytes, err),
                    .values = ds_new(&scratch, double, array->columns, err),
                    .hashes = ds_new(&scratch, row_hash, pairing->paired, err),
                    .sketch = ds_new(&batch->arena, ds_twin_sketch, 1, err)};
    ds_features_record *features = &staged->features;
    *features = (ds_features_record){.set = batch->pairer.images->set,
                                     .rows = copy.images,
                                     .columns = array->columns,
                                     .dtype = array->type,
                                     .source = staged->source};
    bool ok = copy.elements && copy.values && copy.hashes && copy.sketch &&
              (batch->import->dry_run || (copy.writer = ds_blob_begin(batch->store, err)));
    if (ok)
        *copy.sketch = (ds_twin_sketch){.name = staged->name, .rows = copy.images, .columns = array->columns};
    ok = ok && copy_rows(&copy, progress, err) && report_duplicates(batch, &copy, err);
    if (copy.writer)
        ok = ds_blob_end(copy.writer, ok, &features->values, err) && ok;
    ds_arena_free(&scratch);
    if (!ok)
        return false;
    features->fingerprint = copy.sketch->fingerprint;
    features->made = ds_provenance_now(features->fingerprint, FEATURES_METHOD, "");
    if (model && !check_present(batch, staged, model->id, err))
        return false;
    if (features->set != DS_MAIN_SET)
        return true;
    warn_of_old_recipe(batch, model);
    return (copy.sketch->network = network_of(batch, model, staged->name, err)) &&
           ds_twins_check(batch->context, copy.sketch, batch->progress, err);
}

static bool put(ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err)
{
    staged->features.model = model;
    return check_present(batch, staged, model, err) &&
           (staged->unchanged || ds_record_put(batch->store, &ds_features_type, &staged->features, err));
}

bool ds_import_features(ds_store *store, const ds_array_import *import, const ds_progress *progress,
                        ds_error *err)
{
    ds_batch batch = {.store = store, .import = import, .progress = progress, .stage = stage, .put = put};
    ds_twins twins = {.store = store, .arena = &batch.arena};
    batch.context = &twins;
    return ds_batch_run(&batch, err);
}
