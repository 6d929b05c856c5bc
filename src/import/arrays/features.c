/* Features stream from their file into a blob, in the store's order and their own type. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/text.h"
#include "import/arrays/batch.h"
#include "import/arrays/cell_files.h"
#include "import/arrays/twins.h"
#include "import/metadata.h"
#include "store/earlier.h"

enum { FEATURES_METHOD = 1, PIECE_BYTES = 1 << 20 };

typedef struct {
    uint64_t hash;
    size_t image;
} row_hash;

typedef struct {
    const ds_batch *batch;
    ds_array *array;
    const size_t *row_of_image;
    size_t images;
    const ds_features_record *earlier; /* NULL, or the model's from before an append */
    size_t kept_rows;                  /* that come from those */
    uint64_t fingerprint_of_start;     /* of as many rows as those have */

    size_t piece_rows, row_bytes;
    char *elements;         /* of a piece */
    double *values;         /* of a row */
    ds_blob_writer *writer; /* NULL in a dry run */

    row_hash *hashes;
    ds_twin_sketch *sketch;
} copying;

uint64_t ds_feature_row_hash(double *values, size_t columns)
{
    for (size_t i = 0; i < columns; i++)
        values[i] += 0.0;
    return ds_hash_bytes(0, values, columns * sizeof *values);
}

static bool inspect_row(copying *copy, size_t image, const char *elements, ds_error *err)
{
    size_t columns = copy->array->columns;
    ds_dtype_to_double(copy->array->type, elements, columns, copy->values);
    if (!ds_check_finite(copy->array, copy->row_of_image[image], copy->values, err))
        return false;

    uint64_t hash = ds_feature_row_hash(copy->values, columns);
    copy->hashes[image] = (row_hash){hash, image};
    copy->sketch->fingerprint = ds_hash_number(copy->sketch->fingerprint, hash);
    if (copy->earlier && image + 1 == copy->earlier->rows)
        copy->fingerprint_of_start = copy->sketch->fingerprint;

    ds_sketch_row(copy->sketch, image, copy->values);
    ds_order_check_offer(copy->batch->order_check, image, copy->values, columns);
    return true;
}

/* How many images from this one on have neighbouring rows, and fit in a piece. */
static size_t run_length(const copying *copy, size_t image)
{
    const size_t *rows = copy->row_of_image + image;
    size_t most = DS_MIN(copy->piece_rows, copy->images - image);
    size_t length = 1;
    while (length < most && rows[length] == rows[0] + length)
        length++;
    return length;
}

/* Fills `elements` with the rows of *run images, from this one on. */
static bool read_piece(copying *copy, size_t image, size_t *run, ds_error *err)
{
    if (image >= copy->kept_rows) {
        *run = run_length(copy, image);
        return ds_array_read(copy->array, copy->row_of_image[image], *run, copy->elements, err);
    }

    *run = DS_MIN(copy->piece_rows, copy->kept_rows - image);
    return ds_blob_read(copy->batch->store, &copy->earlier->values, image * copy->row_bytes,
                        *run * copy->row_bytes, copy->elements, err);
}

static bool copy_rows(copying *copy, const ds_progress *progress, ds_error *err)
{
    for (size_t image = 0; image < copy->images;) {
        size_t run = 0;
        if (!read_piece(copy, image, &run, err))
            return false;
        for (size_t i = 0; i < run; i++)
            if (!inspect_row(copy, image + i, copy->elements + i * copy->row_bytes, err))
                return false;
        if (copy->writer && !ds_blob_append(copy->writer, copy->elements, run * copy->row_bytes, err))
            return false;

        image += run;
        if (!ds_progress_report(progress, (double)image / (double)copy->images, err, "reading"))
            return false;
    }
    return ds_array_verify(copy->array, err);
}

static int compare_hashes(const void *left, const void *right)
{
    const row_hash *a = left;
    const row_hash *b = right;
    if (a->hash != b->hash)
        return DS_COMPARE(a->hash, b->hash);
    return DS_COMPARE(a->image, b->image);
}

/* As a text model of the categories' names has. The hashes are sorted. */
static bool has_one_row_per_category(const copying *copy, size_t duplicates)
{
    const ds_labelling *categories = &copy->batch->pairer.images->categories;
    if (copy->images - duplicates != categories->class_count)
        return false;

    for (const row_hash *row = copy->hashes + 1; row < copy->hashes + copy->images; row++) {
        bool repeats = row->hash == row[-1].hash;
        if (repeats && categories->of_row[row->image] != categories->of_row[row[-1].image])
            return false;
    }
    return true;
}

static bool report_duplicates(const copying *copy, ds_error *err)
{
    row_hash *hashes = copy->hashes;
    qsort(hashes, copy->images, sizeof *hashes, compare_hashes);

    size_t duplicates = 0;
    size_t example = 0;
    for (size_t i = 1; i < copy->images; i++) {
        if (hashes[i].hash != hashes[i - 1].hash)
            continue;
        if (!duplicates || hashes[i].image < hashes[example].image)
            example = i;
        duplicates++;
    }
    if (!duplicates)
        return true;
    if (duplicates + 1 == copy->images)
        return ds_fail(
            err,
            "all %s rows of %s are identical, so it tells no images apart; check the layer and the pooling",
            ds_count_text(copy->images).text, copy->array->name);

    if (has_one_row_per_category(copy, duplicates)) {
        ds_note(copy->batch->progress, "%s has the same row for all images of a category", copy->array->name);
        return true;
    }

    const char *const *paths = copy->batch->pairer.paths;
    ds_warn(copy->batch->progress, "%s has %s duplicate row%s: %s is identical to %s%s", copy->array->name,
            ds_count_text(duplicates).text, ds_plural(duplicates), paths[hashes[example].image],
            paths[hashes[example - 1].image], duplicates == 1 ? "" : ", for one");
    return true;
}

static bool write_values(copying *copy, ds_blob *blob, ds_arena *scratch, const ds_progress *progress,
                         ds_error *err)
{
    copy->row_bytes = copy->array->columns * ds_dtype_size(copy->array->type);
    copy->piece_rows = DS_MAX(PIECE_BYTES / copy->row_bytes, 1);
    copy->elements = ds_arena_alloc(scratch, copy->piece_rows, copy->row_bytes, err);
    copy->values = ds_new(scratch, double, copy->array->columns, err);
    copy->hashes = ds_new(scratch, row_hash, copy->images, err);
    if (!copy->elements || !copy->values || !copy->hashes)
        return false;

    if (!copy->batch->import->dry_run) {
        copy->writer = ds_blob_begin(copy->batch->store, err);
        if (!copy->writer)
            return false;
    }

    bool ok = copy_rows(copy, progress, err) && report_duplicates(copy, err);
    return copy->writer ? ds_blob_end(copy->writer, ok, blob, err) : ok;
}

/* Sets staged->unchanged, and fails if the model has other features that may not be replaced. */
static bool compare_with_present(const ds_batch *batch, ds_staged *staged, ds_arena *arena,
                                 ds_features_record **present, ds_error *err)
{
    *present = NULL;
    staged->unchanged = false;
    if (batch->import->replace && staged->before.damaged)
        return true;
    if (!ds_record_get(batch->store, &ds_features_type, staged->features.key, arena, present, err))
        return false;
    if (!*present)
        return true;
    if ((*present)->kind != DS_SOURCE_FEATURES)
        return ds_fail(err, "the model %s is a matrix of pairs; remove it first, or choose another --name",
                       staged->name);

    staged->unchanged = (*present)->fingerprint == staged->features.fingerprint;
    if (staged->unchanged || batch->import->replace)
        return true;
    return ds_fail(
        err, "the model %s already has other features, from %s; add --replace, or choose another --name",
        staged->name, (*present)->source);
}

/* As it will be after the import. */
static const char *network_of(const ds_array_import *import, const ds_staged *staged)
{
    for (size_t i = 0; i < import->metadata_count; i++)
        if (!strcmp(import->metadata[i].column, "network"))
            return import->metadata[i].value;
    return staged->before.model ? ds_model_network(staged->before.model) : staged->name;
}

static void warn_of_old_recipe(const ds_batch *batch, const ds_model_record *model)
{
    if (!model || !batch->import->replace || batch->import->metadata_count)
        return;

    const char *recipe = ds_model_metadata(model, DS_RECIPE_COLUMN);
    if (recipe)
        ds_warn(batch->progress,
                "the metadata of %s still describes `extract %s`; see `dimscope import metadata`",
                model->name, recipe);
}

static bool stage_cells(const ds_batch *batch, const ds_array *array, const ds_pairing *pairing,
                        ds_staged *staged, ds_error *err)
{
    const char *path = staged->input->path;
    if (staged->kept_rows || !ds_cell_files_exist(path))
        return true;

    ds_arena scratch = {0};
    ds_heat_cells cells = {.rows = pairing->paired};
    bool ok = ds_cell_files_read(path, array->rows, pairing->row_of_image, &cells, &scratch, err);
    if (ok && !batch->import->dry_run)
        ok = ds_heat_stage(batch->store, &cells, &staged->features, &staged->heat, err);

    ds_arena_free(&scratch);
    return ok;
}

/* Rows can be added only to features of their own width and type. */
static bool check_continuation(const ds_staged *staged, const ds_array *array, ds_error *err)
{
    const ds_features_record *earlier = staged->before.earlier;
    if (earlier->kind != DS_SOURCE_FEATURES)
        return ds_fail(err, "the model %s is a matrix of pairs; choose another --name", staged->name);
    if (earlier->columns == array->columns && earlier->dtype == array->type)
        return true;

    return ds_fail(err, "the new rows have %s values of %s, but the earlier ones of %s have %s of %s",
                   ds_count_text(array->columns).text, ds_dtype_name(array->type), staged->name,
                   ds_count_text(earlier->columns).text, ds_dtype_name((ds_dtype)earlier->dtype));
}

static bool compare_with_earlier(const copying *copy, const ds_staged *staged, ds_error *err)
{
    const ds_features_record *earlier = copy->earlier;
    if (!earlier || copy->kept_rows || copy->batch->import->replace)
        return true;
    if (copy->fingerprint_of_start == earlier->fingerprint)
        return true;

    return ds_fail(err,
                   "the model %s has other features of the earlier images, from %s; add --replace, or choose "
                   "another --name",
                   staged->name, earlier->source);
}

static bool stage(ds_batch *batch, ds_array *array, const ds_pairing *pairing, ds_staged *staged,
                  const ds_progress *progress, ds_error *err)
{
    const ds_model_record *model = staged->before.model;
    const ds_features_record *earlier = staged->before.earlier;
    if (staged->kept_rows && !check_continuation(staged, array, err))
        return false;

    ds_twin_sketch *sketch = ds_new(&batch->arena, ds_twin_sketch, 1, err);
    if (!sketch)
        return false;
    sketch->name = staged->name;
    sketch->network = network_of(batch->import, staged);
    sketch->rows = pairing->paired;
    sketch->columns = array->columns;

    ds_features_record *features = &staged->features;
    *features = (ds_features_record){.model = model ? model->id : 0,
                                     .set = batch->pairer.images->set,
                                     .rows = pairing->paired,
                                     .columns = array->columns,
                                     .dtype = array->type,
                                     .source = staged->source,
                                     .pairing = staged->pairing};
    if (staged->kept_rows)
        features->pairing = earlier->pairing;

    copying copy = {.batch = batch,
                    .array = array,
                    .row_of_image = pairing->row_of_image,
                    .images = pairing->paired,
                    .earlier = earlier,
                    .kept_rows = staged->kept_rows,
                    .sketch = sketch};

    ds_arena scratch = {0};
    bool ok = write_values(&copy, &features->values, &scratch, progress, err);
    features->fingerprint = sketch->fingerprint;
    features->made = ds_provenance_now(features->fingerprint, FEATURES_METHOD, "");

    ds_features_record *present = NULL;
    if (ok)
        ok = compare_with_earlier(&copy, staged, err);
    if (ok && model)
        ok = compare_with_present(batch, staged, &scratch, &present, err);
    ds_arena_free(&scratch);
    if (!ok || features->set != DS_MAIN_SET)
        return ok;

    if (!stage_cells(batch, array, pairing, staged, err))
        return false;

    warn_of_old_recipe(batch, model);
    return ds_twins_check(batch->context, sketch, batch->progress, err);
}

static bool put_beside(const ds_batch *batch, ds_staged *staged, ds_features_record *present, ds_error *err)
{
    if (!staged->unchanged) {
        if (!ds_batch_require_unchanged(batch, staged, staged->features.key, err))
            return false;
        return ds_features_put(batch->store, &staged->features, err);
    }

    /* The same numbers with names clear the doubt about their order, and without names raise none. */
    bool was_named = present->pairing == DS_PAIRED_BY_NAME;
    if (was_named)
        staged->features.pairing = DS_PAIRED_BY_NAME;
    /* They are written again on request, which mends damaged ones. */
    if (batch->import->replace)
        return ds_record_put(batch->store, &ds_features_type, &staged->features, err);
    if (was_named || staged->pairing != DS_PAIRED_BY_NAME)
        return true;

    present->pairing = DS_PAIRED_BY_NAME;
    return ds_record_put(batch->store, &ds_features_type, present, err);
}

static bool put(ds_batch *batch, ds_staged *staged, uint64_t model, ds_error *err)
{
    staged->features.model = model;
    staged->heat.model = model;
    if (staged->heat.rows && !ds_record_put(batch->store, &ds_heat_type, &staged->heat, err))
        return false;

    ds_arena scratch = {0};
    ds_features_record *present = NULL;
    bool ok = compare_with_present(batch, staged, &scratch, &present, err) &&
              put_beside(batch, staged, present, err);
    ds_arena_free(&scratch);
    return ok;
}

bool ds_import_features(ds_store *store, const ds_array_import *import, const ds_progress *progress,
                        ds_error *err)
{
    ds_batch batch = {.store = store,
                      .import = import,
                      .progress = progress,
                      .type = &ds_features_type,
                      .stage = stage,
                      .put = put};
    ds_twins twins = {.store = store, .arena = &batch.arena};
    batch.context = &twins;
    return ds_batch_run(&batch, err);
}
