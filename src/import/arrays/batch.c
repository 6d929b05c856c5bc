#include "import/arrays/batch.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

bool ds_check_finite(const ds_array *array, size_t row, const double *values, ds_error *err)
{
    for (size_t column = 0; column < array->columns; column++)
        if (!isfinite(values[column]))
            return ds_fail(err, "%s has %s at row %zu, column %zu (counted from 0); %s", array->name,
                           isnan(values[column]) ? "NaN or a missing value" : "an infinite value", row,
                           column,
                           array->type == DS_FLOAT16 && !isnan(values[column])
                               ? "float16 ends at 65,504, so save it as float32"
                               : "every value must be a finite number");
    return true;
}

static bool claim_name(const ds_batch *batch, const ds_input *input, ds_error *err)
{
    if (batch->import->name && batch->count)
        return ds_fail_usage(err, "--name is for one model, but %s and %s are two",
                             batch->staged->input->path, input->path);
    for (size_t i = 0; i < batch->count; i++)
        if (!strcmp(batch->staged[i].name, input->name))
            return ds_fail(err,
                           "%s and %s would both be the model '%s'; import one of them apart, with --name",
                           batch->staged[i].input->path, input->path, input->name);
    return ds_check_name(input->name, err);
}

static bool stage_array(ds_batch *batch, const ds_input *input, ds_array *array, const ds_names *beside,
                        ds_arena *scratch, const ds_progress *progress, ds_error *err)
{
    const ds_array_import *import = batch->import;
    ds_staged *staged = &batch->staged[batch->count];
    ds_model_record *model = NULL;
    ds_pairing pairing;
    *staged = (ds_staged){.input = input, .name = input->name};
    staged->source =
        import->source ? import->source : ds_input_source(input->path, input->variable, &batch->arena, err);
    if (!staged->source || !claim_name(batch, input, err) ||
        !ds_model_find(batch->store, input->name, scratch, &model, err) ||
        !ds_pair_rows(&batch->pairer, array, beside, scratch, &pairing, err) ||
        !batch->stage(batch, array, &pairing, model, staged, progress, err))
        return false;
    if (!import->in_order)
        ds_note(batch->progress, "%s: %s (%s); %s%s", input->name, array->name, array->description,
                pairing.how, staged->unchanged ? "; the store has these numbers already" : "");
    if (import->dry_run)
        ds_pairing_show(&batch->pairer, &pairing);
    batch->count++;
    return true;
}

static bool stage_input(ds_batch *batch, const ds_input *input, ds_arena *scratch,
                        const ds_progress *progress, ds_error *err)
{
    const ds_array_import *import = batch->import;
    size_t images = batch->pairer.images->count;
    ds_names beside = {0};
    if (input->beside && !import->rows && !import->in_order &&
        !ds_names_read(input->beside, scratch, &beside, err))
        return false;
    size_t listed = DS_MAX(batch->pairer.list.count, beside.count);
    ds_array_options options = {input->variable, listed ? listed : images, import->pooling,
                                import->transpose};
    ds_array *array = ds_array_open(input->path, &options, err);
    bool ok = true;
    if (input->optional && !array && err->kind != DS_DAMAGED)
        ds_warn(batch->progress, "skipped: %s", err->message);
    else if (input->optional && array && (array->columns < 2 || DS_MAX(array->rows, array->columns) < images))
        ds_warn(batch->progress, "skipped: %s (%s) is too small to be a model", array->name,
                array->description);
    else
        ok = array && stage_array(batch, input, array, beside.count ? &beside : NULL, scratch, progress, err);
    ds_array_close(array);
    return ok;
}

static bool publish_model(ds_batch *batch, ds_staged *staged, ds_arena *scratch, ds_error *err)
{
    const ds_array_import *import = batch->import;
    ds_model_record *model = NULL;
    if (!ds_model_ensure(batch->store, staged->name, import->outside, scratch, &model, err))
        return false;
    bool changed = import->metadata_count || (import->outside && !model->outside);
    model->outside |= import->outside;
    for (size_t i = 0; i < import->metadata_count; i++)
        if (!ds_model_set_metadata(model, import->metadata[i].column, import->metadata[i].value, scratch,
                                   err))
            return false;
    return (!changed || ds_record_put(batch->store, &ds_model_type, model, err)) &&
           (staged->unchanged || batch->put(batch, staged, model->id, err));
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    ds_batch *batch = context;
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++) {
        ds_arena scratch = {0};
        ok = publish_model(batch, &batch->staged[i], &scratch, err);
        ds_arena_free(&scratch);
    }
    return ok && (!batch->import->also || batch->import->also(store, batch->import->context, err));
}

static bool run(ds_batch *batch, ds_error *err)
{
    const ds_array_import *import = batch->import;
    size_t count = 0;
    if (!ds_pairer_start(batch->store, import->images, import->rows, &batch->arena, batch->progress,
                         &batch->pairer, err))
        return false;
    batch->pairer.in_order = import->in_order;
    if (import->row_names)
        batch->pairer.list = *import->row_names;
    const ds_input *inputs = ds_find_inputs(import, &batch->pairer, &batch->arena, &count, err);
    bool ok = inputs && (batch->staged = ds_new(&batch->arena, ds_staged, count, err));
    for (size_t i = 0; ok && i < count; i++) {
        ds_arena scratch = {0};
        ds_progress part =
            ds_progress_part(batch->progress, (double)i / (double)count, (double)(i + 1) / (double)count);
        part.subject = inputs[i].name;
        ok = ds_progress_report(&part, 0, err, "reading") &&
             stage_input(batch, &inputs[i], &scratch, &part, err);
        ds_arena_free(&scratch);
    }
    if (!ok || !(batch->count || ds_fail(err, "none of the files is a matrix with a row for each image")))
        return false;
    if (!import->dry_run && !ds_store_write(batch->store, publish, batch, err))
        return false;
    if (!import->in_order)
        ds_note(batch->progress, "%s %zu model%s", import->dry_run ? "dry run: would import" : "imported",
                batch->count, ds_plural(batch->count));
    return true;
}

bool ds_batch_run(ds_batch *batch, ds_error *err)
{
    bool ok = run(batch, err);
    ds_arena_free(&batch->arena);
    return ok;
}
