/* One task: frozen on the submitting host, and run on a node. */
#include "jobs/slurm/files.h"

#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "format/dtype.h"

enum { COPIED_AT_ONCE = 1 << 22 };

uint64_t ds_task_id(const ds_model_work *work)
{
    const uint64_t parts[] = {work->model->record->id, ds_model_work_inputs(work), work->kernel};
    return ds_hash_bytes(0, parts, sizeof parts);
}

static bool copy_features(ds_store *store, const ds_blob *values, ds_sealed_writer *writer, ds_error *err)
{
    ds_arena arena = {0};
    char *piece = ds_new(&arena, char, COPIED_AT_ONCE, err);

    bool ok = piece != NULL;
    for (uint64_t at = 0; ok && at < values->size; at += COPIED_AT_ONCE) {
        size_t size = DS_MIN(values->size - at, (uint64_t)COPIED_AT_ONCE);
        ok = ds_blob_read(store, values, at, size, piece, err);
        if (ok)
            ds_sealed_add(writer, piece, size);
    }

    ds_arena_free(&arena);
    return ok;
}

bool ds_task_freeze(ds_store *store, const ds_model_work *work, size_t rank, const char *folder,
                    ds_error *err)
{
    const ds_model *model = work->model;
    ds_task_heading heading = {
        .name = model->name,
        .model = model->record->id,
        .features = model->input->values.hash,
        .replaces = model->fit ? model->fit->w.hash : 0,
        .rows = model->input->rows,
        .columns = model->input->columns,
        .dtype = model->input->dtype,
        .kind = model->input->kind,
        .observed_pairs = model->input->observed_pairs,
        .memory = work->workload.memory,
        .median = ds_model_work_median(work),
        .fit = work->fit,
        .options = work->options,
    };
    heading.options.rank = rank;

    uint64_t task = ds_task_id(work);
    unlink(ds_task_file(folder, task, "error").text);

    ds_sealed_writer writer;
    if (!ds_sealed_begin(&writer, ds_task_file(folder, task, "task").text, &heading, err))
        return false;

    bool ok = copy_features(store, &model->input->values, &writer, err);
    return ds_sealed_end(&writer, ok, err);
}

bool ds_task_is_open(const char *folder, uint64_t task)
{
    return !access(ds_task_file(folder, task, "task").text, F_OK);
}

bool ds_task_has_result(const char *folder, uint64_t task)
{
    return !access(ds_task_file(folder, task, "result").text, F_OK);
}

static void name_model(const char *input, ds_buffer *out)
{
    ds_error ignored;
    ds_sealed file;

    if (ds_sealed_open(&file, input, &ignored))
        ds_buffer_text(out, file.heading.name);
    else
        ds_buffer_text(out, "a model");
    ds_sealed_close(&file);
}

static void add_cause(const char *error, ds_buffer *out)
{
    FILE *stream = fopen(error, "re");
    if (!stream)
        return;

    char message[sizeof((ds_error *)0)->message];
    if (fgets(message, sizeof message, stream))
        ds_buffer_format(out, " (%s)", message);
    fclose(stream);
}

void ds_task_withdraw(const char *folder, uint64_t task, ds_buffer *why)
{
    ds_task_path input = ds_task_file(folder, task, "task");
    ds_task_path error = ds_task_file(folder, task, "error");

    if (why) {
        name_model(input.text, why);
        add_cause(error.text, why);
    }

    unlink(input.text);
    unlink(error.text);
}

typedef struct {
    const char *folder;
    uint64_t task;
    ds_sealed input;
} running;

static bool read_features(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    (void)err;
    const ds_sealed *input = context;
    size_t columns = input->heading.columns;
    ds_dtype type = input->heading.dtype;
    ds_dtype_to_double(type, input->body + first * columns * ds_dtype_size(type), count * columns, out);
    return true;
}

static bool write_sealed(const running *run, const char *extension, const ds_buffer *bytes, ds_error *err)
{
    ds_task_path path = ds_task_file(run->folder, run->task, extension);
    ds_sealed_writer writer;
    if (!ds_sealed_begin(&writer, path.text, &run->input.heading, err))
        return false;

    ds_sealed_add(&writer, bytes->data, bytes->size);
    return ds_sealed_end(&writer, true, err);
}

static bool write_fitting(const running *run, const ds_fitting *fitting, const char *extension, ds_error *err)
{
    ds_buffer bytes = {0};
    bool ok = ds_fitting_encode(fitting, &bytes, err);

    if (ok)
        ok = write_sealed(run, extension, &bytes, err);
    ds_buffer_free(&bytes);
    return ok;
}

static bool save_checkpoint(void *run, const ds_fitting *fitting, ds_error *err)
{
    return write_fitting(run, fitting, "checkpoint", err);
}

/* A checkpoint that cannot be read is only time lost. */
static bool resume(const running *run, ds_fitting *fitting, ds_arena *arena)
{
    ds_error ignored;
    ds_sealed file;
    ds_fitting saved = {0};

    bool ok = ds_sealed_open(&file, ds_task_file(run->folder, run->task, "checkpoint").text, &ignored);
    if (ok)
        ok = ds_fitting_decode(&saved, file.body, file.size, arena, &ignored);
    ds_sealed_close(&file);
    if (!ok)
        return false;

    /* That text was in the file, which is closed by now. */
    saved.cpu = NULL;
    *fitting = saved;
    return true;
}

static bool fit(running *run, ds_pool *pool, ds_arena *arena, const ds_progress *progress, ds_error *err)
{
    const ds_task_heading *heading = &run->input.heading;
    ds_feature_source features = {heading->rows, heading->columns, read_features, &run->input};
    ds_workload workload = {
        .images = heading->rows,
        .columns = heading->columns,
        .fit = heading->fit ? &heading->options : NULL,
        .threads = ds_pool_threads(pool),
        .memory = heading->memory,
        .kind = (ds_source_kind)heading->kind,
        .observed_pairs = heading->observed_pairs,
    };

    ds_fitting fitting = {.distances.median = heading->median};
    bool resumed = resume(run, &fitting, arena);
    ds_note(progress, "%s: %s", heading->name, resumed ? "resuming" : "starting");
    if (heading->fit && !resumed && !ds_fit_start(&fitting.fit, heading->rows, &heading->options, arena, err))
        return false;

    ds_fitting_saver saver = {save_checkpoint, run};
    if (!ds_fitting_run(&fitting, &features, &workload, pool, &saver, progress, err))
        return false;
    return write_fitting(run, &fitting, "result", err);
}

bool ds_task_run(const char *folder, uint64_t task, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    if (!ds_task_is_open(folder, task) || ds_task_has_result(folder, task))
        return true;

    ds_arena arena = {0};
    running run = {.folder = folder, .task = task};
    bool ok = ds_sealed_open(&run.input, ds_task_file(folder, task, "task").text, err);
    if (ok)
        ok = fit(&run, pool, &arena, progress, err);
    ds_sealed_close(&run.input);
    ds_arena_free(&arena);

    ds_error ignored;
    if (!ok && err->kind != DS_CANCELLED)
        ds_file_write(ds_task_file(folder, task, "error").text, err->message, strlen(err->message), &ignored);
    return ok;
}
