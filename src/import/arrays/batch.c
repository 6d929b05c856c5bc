#include "import/arrays/batch.h"

#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "store/earlier.h"

static bool find_records(ds_batch *batch, ds_model_before *before, ds_error *err)
{
    uint64_t model = before->model->id;
    if (!ds_record_list(batch->store, batch->type, DS_KEY(model), 1, &batch->arena, (void *)&before->records,
                        &before->record_count, err))
        return false;

    if (batch->type != &ds_features_type || batch->pairer.images->set != DS_MAIN_SET)
        return true;
    return ds_earlier_features_get(batch->store, model, &batch->arena, (void *)&before->earlier, err);
}

static bool look_before(ds_batch *batch, const ds_input *input, ds_model_before *before, ds_error *err)
{
    ds_model_record *model = NULL;
    if (!ds_model_find(batch->store, input->name, &batch->arena, &model, err))
        return false;
    before->model = model;
    if (!model)
        return true;

    if (find_records(batch, before, err))
        return true;

    /* Damage must not stand in the way of the import that mends it. */
    before->damaged = err->kind == DS_DAMAGED;
    return before->damaged;
}

bool ds_batch_require_unchanged(const ds_batch *batch, const ds_staged *staged, ds_key key, ds_error *err)
{
    const ds_model_before *before = &staged->before;
    if (before->damaged)
        return true;

    const void *seen = NULL;
    for (size_t i = 0; i < before->record_count; i++) {
        const void *record = before->records + i * batch->type->size;
        if (!memcmp(record, &key, sizeof key))
            seen = record;
    }
    if (!ds_record_require_unchanged(batch->store, batch->type, key, seen, err))
        return ds_fail_in(err, "%s", staged->name);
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

static void report(const ds_batch *batch, const ds_staged *staged, const ds_array *array,
                   const ds_pairing *pairing)
{
    if (batch->import->in_order)
        return;

    ds_note(batch->progress, "%s: %s (%s); %s%s", staged->name, array->name, array->description, pairing->how,
            staged->unchanged ? "; the store has these numbers already" : "");
    if (batch->import->dry_run)
        ds_pairing_show(&batch->pairer, pairing);
}

/* One input, while it is being staged. */
typedef struct {
    const ds_input *input;
    ds_model_before before;
    ds_progress progress;
    ds_arena scratch;
    ds_names beside;
    ds_array *array;
} staging;

/* An array with too few rows for all images may be of those that the model lacks. */
static size_t count_kept_rows(const ds_batch *batch, const staging *work)
{
    const ds_features_record *earlier = work->before.earlier;
    return earlier && work->array->rows < batch->pairer.images->count ? earlier->rows : 0;
}

static bool stage_array(ds_batch *batch, staging *work, ds_error *err)
{
    const ds_array_import *import = batch->import;
    const ds_input *input = work->input;
    ds_array *array = work->array;
    if (array->column_use)
        ds_note(batch->progress, "%s: %s", array->name, array->column_use);
    if (!claim_name(batch, input, err) || !ds_check_not_symmetric(array, import, "features", err))
        return false;

    ds_pairing pairing;
    size_t kept_rows = count_kept_rows(batch, work);
    bool is_paired =
        kept_rows
            ? ds_pair_appended(&batch->pairer, array, &work->beside, kept_rows, &work->scratch, &pairing, err)
            : ds_pair_rows(&batch->pairer, array, &work->beside, &work->scratch, &pairing, err);
    if (!is_paired)
        return false;

    ds_staged *staged = &batch->staged[batch->count];
    *staged = (ds_staged){.input = input,
                          .name = input->name,
                          .source = import->source,
                          .before = work->before,
                          .kept_rows = kept_rows,
                          .pairing = pairing.kind};
    if (!staged->source)
        staged->source = ds_input_source(input->path, input->variable, &batch->arena, err);
    if (!staged->source || !batch->stage(batch, array, &pairing, staged, &work->progress, err))
        return false;
    if (!ds_order_check_add(batch->order_check, staged->name, pairing.assumed, err))
        return false;

    report(batch, staged, array, &pairing);
    batch->count++;
    return true;
}

static bool stage_input(ds_batch *batch, staging *work, ds_error *err)
{
    const ds_input *input = work->input;
    if (!ds_progress_report(&work->progress, 0, err, "reading"))
        return false;
    if (!ds_read_list_beside(&batch->pairer, input->path, &work->scratch, &work->beside, err))
        return false;

    ds_array_options options =
        ds_import_array_options(batch->import, ds_expected_rows(&batch->pairer, &work->beside));
    options.variable = input->variable;
    ds_array *array = ds_array_open(input->path, &options, err);
    work->array = array;
    if (!array && input->optional && err->kind != DS_DAMAGED) {
        ds_warn(batch->progress, "skipped: %s", err->message);
        return true;
    }
    if (!array)
        return false;

    size_t wanted = batch->pairer.images->count - count_kept_rows(batch, work);
    bool is_small = array->columns < 2 || DS_MAX(array->rows, array->columns) < wanted;
    if (input->optional && is_small) {
        ds_warn(batch->progress, "skipped: %s (%s) is too small to be a model", array->name,
                array->description);
        return true;
    }
    return stage_array(batch, work, err);
}

static bool stage_all(ds_batch *batch, const ds_input *inputs, size_t count, ds_error *err)
{
    ds_model_before *before = ds_few(&batch->arena, ds_model_before, count);
    for (size_t i = 0; i < count; i++)
        if (!look_before(batch, &inputs[i], &before[i], err))
            return false;

    batch->staged = ds_few(&batch->arena, ds_staged, count);
    for (size_t i = 0; i < count; i++) {
        staging work = {.input = &inputs[i], .before = before[i]};
        work.progress =
            ds_progress_part(batch->progress, (double)i / (double)count, (double)(i + 1) / (double)count);
        work.progress.subject = inputs[i].name;

        bool ok = stage_input(batch, &work, err);
        ds_array_close(work.array);
        ds_arena_free(&work.scratch);
        if (!ok)
            return false;
    }

    if (!batch->count)
        return ds_fail(err, "none of the files is a matrix with a row for each image");
    return true;
}

static bool publish_model(ds_batch *batch, ds_staged *staged, ds_arena *scratch, ds_error *err)
{
    const ds_array_import *import = batch->import;
    ds_model_record *model = NULL;
    if (!ds_model_ensure(batch->store, staged->name, import->outside, scratch, &model, err))
        return false;
    if (staged->before.model && staged->before.model->id != model->id)
        return ds_fail(err, "the model %s was removed or renamed during the import; run the command again",
                       staged->name);
    if (!batch->put(batch, staged, model->id, err))
        return false;

    /* Whoever vouched for the order of the rows has not seen these. */
    bool has_unseen_rows = !staged->unchanged && !staged->kept_rows;
    bool loses_voucher = model->vouched && has_unseen_rows && batch->pairer.images->set == DS_MAIN_SET;
    bool moves_outside = import->outside && !model->outside;
    if (!loses_voucher && !moves_outside && !import->metadata_count)
        return true;

    if (loses_voucher)
        model->vouched = false;
    if (moves_outside)
        model->outside = true;
    for (size_t i = 0; i < import->metadata_count; i++)
        if (!ds_model_set_metadata(model, import->metadata[i].column, import->metadata[i].value, scratch,
                                   err))
            return false;
    return ds_record_put(batch->store, &ds_model_type, model, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    ds_batch *batch = context;
    if (!batch->import->images && !ds_pairer_require_same_images(&batch->pairer, store, err))
        return false;

    for (size_t i = 0; i < batch->count; i++) {
        ds_arena scratch = {0};
        bool ok = publish_model(batch, &batch->staged[i], &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return !batch->import->also || batch->import->also(store, batch->import->context, err);
}

static bool run(ds_batch *batch, ds_error *err)
{
    const ds_array_import *import = batch->import;
    if (!ds_pairer_for_import(batch->store, import, &batch->arena, batch->progress, &batch->pairer, err))
        return false;
    batch->order_check = ds_order_check_new(batch->pairer.images, &batch->arena, err);
    if (!batch->order_check)
        return false;

    size_t count = 0;
    const ds_input *inputs = ds_find_inputs(import, &batch->pairer, &batch->arena, &count, err);
    if (!inputs || !stage_all(batch, inputs, count, err))
        return false;
    if (!ds_order_check_judge(batch->order_check, batch->store, err))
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
