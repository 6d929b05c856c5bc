/* Sharing an analysis's work among threads, and keeping each model's part. */
#include <stdatomic.h>
#include <string.h>

#include "analysis/run.h"
#include "base/hash.h"
#include "base/random.h"

typedef struct {
    ds_run_task *task;
    void *context;
    size_t count;
    const ds_progress *progress;
    const char *activity;
    atomic_bool failed;
    ds_error *err; /* written by the first to fail */
} task_list;

static void run_task(void *context, size_t index, size_t thread)
{
    task_list *list = context;
    if (list->failed)
        return;

    ds_error err;
    bool ok = true;
    if (thread == 0)
        ok = ds_progress_report(list->progress, (double)index / (double)list->count, &err, "%s",
                                list->activity);

    ds_arena arena = {0};
    if (ok)
        ok = list->task(list->context, index, &arena, &err);
    ds_arena_free(&arena);

    if (!ok && !atomic_exchange(&list->failed, true))
        *list->err = err;
}

bool ds_run_tasks(const ds_run *run, size_t count, ds_run_task *task, void *context,
                  const ds_progress *progress, const char *activity)
{
    task_list list = {task, context, count, progress, activity, false, run->err};
    ds_pool_run(run->resources.pool, count, run_task, &list);
    return !list.failed;
}

const uint64_t *ds_run_feature_inputs(ds_run *run, uint64_t common)
{
    uint64_t *inputs = ds_few(run->arena, uint64_t, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        inputs[m] = ds_hash_features(common, run->models[m]->features);
    return inputs;
}

size_t ds_run_widest_features(const ds_run *run)
{
    size_t widest = 0;
    for (size_t m = 0; m < run->model_count; m++)
        widest = DS_MAX(widest, run->models[m]->features->columns);
    return widest;
}

bool ds_read_feature_rows(ds_store *store, const ds_features_record *features, const uint32_t *rows,
                          size_t count, double *out, ds_error *err)
{
    for (size_t i = 0, length; i < count; i += length) {
        /* Neighbours are read at once. */
        length = 1;
        while (i + length < count && rows[i + length] == rows[i] + length)
            length++;

        if (!ds_features_read(store, features, rows[i], length, out + i * features->columns, err))
            return false;
    }
    return true;
}

double *ds_load_feature_rows(ds_store *store, const ds_features_record *features, const uint32_t *rows,
                             size_t count, ds_arena *arena, ds_error *err)
{
    double *x = ds_new(arena, double, (count * features->columns), err);
    return x && ds_read_feature_rows(store, features, rows, count, x, err) ? x : NULL;
}

/* Knuth's selection sampling. */
void ds_draw_rows(uint32_t *rows, size_t count, size_t all, uint64_t seed)
{
    ds_random random = ds_random_start(seed, 0);
    for (size_t row = 0, taken = 0; taken < count; row++)
        if (ds_random_below(&random, (uint32_t)(all - row)) < count - taken)
            rows[taken++] = (uint32_t)row;
}

typedef struct {
    const ds_model_numbers *work;
    const size_t *models;
    void **loaded;
    double **values; /* per model of the run */
} batch;

static bool compute_on(const batch *b, size_t index, ds_pool *pool, ds_arena *arena, ds_error *err)
{
    size_t m = b->models[index];
    if (b->work->compute)
        return b->work->compute(b->work->context, m, b->loaded[index], b->values[m], pool, arena, err);
    memcpy(b->values[m], b->loaded[index], b->work->count * sizeof(double));
    return true;
}

static bool compute_model(void *context, size_t index, ds_arena *arena, ds_error *err)
{
    return compute_on(context, index, NULL, arena, err);
}

static ds_partial_record partial_of(const ds_run *run, const ds_model_numbers *work, size_t m)
{
    const ds_analysis *analysis = run->request->analysis;
    uint64_t subject = ds_hash_text(ds_hash_text(0, analysis->name), work->subject);
    if (run->as_published)
        subject = ds_hash_text(subject, "as published");

    return (ds_partial_record){
        .key = DS_KEY(run->models[m]->record->id, run->study->rank, subject),
        .inputs = ds_hash_number(work->inputs[m], analysis->method),
        .count = work->count,
    };
}

/* Unless the model has been removed meanwhile. */
static bool put_partial(ds_store *store, void *context, ds_error *err)
{
    const ds_partial_record *partial = context;
    ds_arena arena = {0};
    ds_model_record *model;
    bool ok = ds_record_get(store, &ds_model_type, DS_KEY(partial->model), &arena, &model, err);
    if (ok && model)
        ok = ds_record_put(store, &ds_partial_type, partial, err);
    ds_arena_free(&arena);
    return ok;
}

static bool keep_batch(const ds_run *run, const batch *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ds_partial_record partial = partial_of(run, b->work, b->models[i]);
        partial.values = b->values[b->models[i]];
        if (!ds_store_write(run->study->store, put_partial, &partial, run->err))
            return false;
    }
    return true;
}

static bool run_round(ds_run *run, batch *b, size_t count, size_t round, const ds_progress *progress,
                      ds_arena *arena)
{
    const ds_model_numbers *work = b->work;
    if (work->start_round) {
        if (!ds_progress_report(progress, 0, run->err, "%s", work->subject))
            return false;
        if (!work->start_round(work->context, round, arena, run->err))
            return false;
    }

    /* A model that is alone has all the threads. */
    if (count == 1)
        return compute_on(b, 0, run->resources.pool, arena, run->err);
    return ds_run_tasks(run, count, compute_model, b, progress, work->subject);
}

static bool run_batch(ds_run *run, batch *b, size_t count, const ds_progress *progress, ds_arena *arena)
{
    const ds_model_numbers *work = b->work;
    if (!ds_progress_report(progress, 0, run->err, "%s", work->subject))
        return false;

    b->loaded = ds_few(arena, void *, count);
    for (size_t i = 0; i < count; i++) {
        b->loaded[i] = work->load(work->context, b->models[i], arena, run->err);
        if (!b->loaded[i])
            return false;
    }

    size_t rounds = DS_MAX(work->rounds, (size_t)1);
    for (size_t round = 0; round < rounds; round++) {
        ds_progress part =
            ds_progress_part(progress, (double)round / (double)rounds, (double)(round + 1) / (double)rounds);
        ds_arena of_round = {0};
        bool ok = run_round(run, b, count, round, &part, &of_round);
        ds_arena_free(&of_round);
        if (!ok)
            return false;
    }

    if (!run->resources.may_write)
        return true;
    return keep_batch(run, b, count);
}

/* *values stays NULL unless the model's numbers are stored, and still hold. */
static bool reuse_numbers(const ds_run *run, const ds_model_numbers *work, size_t m, double **values)
{
    if (run->resources.again)
        return true;

    ds_partial_record wanted = partial_of(run, work, m);
    ds_partial_record *stored;
    if (!ds_record_get(run->study->store, &ds_partial_type, wanted.key, run->arena, &stored, run->err))
        return false;

    if (stored && stored->inputs == wanted.inputs && stored->count == wanted.count)
        *values = stored->values;
    return true;
}

/* As many side by side as there are threads, and memory, for. */
static bool compute_in_batches(ds_run *run, batch pending, size_t count, const ds_progress *progress)
{
    if (!ds_run_check_memory(run, pending.work->bytes, "leave the widest models out with --where"))
        return false;
    double fitting = (double)run->resources.memory / DS_MAX(pending.work->bytes, 1.0);
    size_t size = (size_t)DS_MIN((double)ds_pool_threads(run->resources.pool), fitting);

    for (size_t first = 0; first < count; first += size) {
        size_t end = DS_MIN(first + size, count);
        batch next = {pending.work, pending.models + first, NULL, pending.values};
        ds_progress part =
            ds_progress_part(progress, (double)first / (double)count, (double)end / (double)count);
        part.subject = run->models[next.models[0]]->name;

        ds_arena arena = {0};
        bool ok = run_batch(run, &next, end - first, &part, &arena);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

double **ds_run_each_model(ds_run *run, const ds_model_numbers *work, const ds_progress *progress)
{
    double **values = ds_few(run->arena, double *, run->model_count);
    size_t *pending = ds_few(run->arena, size_t, run->model_count);
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        if (!reuse_numbers(run, work, m, &values[m]))
            return NULL;
        if (values[m])
            continue;

        values[m] = ds_new(run->arena, double, work->count, run->err);
        if (!values[m])
            return NULL;
        pending[count++] = m;
    }

    if (count && !compute_in_batches(run, (batch){work, pending, NULL, values}, count, progress))
        return NULL;
    return values;
}
