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
    ds_arena arena = {0};
    ds_error err;
    bool ok = (thread || ds_progress_report(list->progress, (double)index / (double)list->count, &err, "%s",
                                            list->activity)) &&
              list->task(list->context, index, &arena, &err);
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

bool ds_read_feature_rows(ds_store *store, const ds_features_record *features, const uint32_t *rows,
                          size_t count, double *out, ds_error *err)
{
    for (size_t i = 0, length; i < count; i += length) {
        for (length = 1; i + length < count && rows[i + length] == rows[i] + length;)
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
    return (ds_partial_record){
        .key = DS_KEY(run->models[m]->record->id, run->study->rank,
                      ds_hash_text(ds_hash_text(0, analysis->name), work->subject)),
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
    bool ok = ds_record_get(store, &ds_model_type, DS_KEY(partial->model), &arena, &model, err) &&
              (!model || ds_record_put(store, &ds_partial_type, partial, err));
    ds_arena_free(&arena);
    return ok;
}

static bool run_batch(ds_run *run, batch *b, size_t count, const ds_progress *progress, ds_arena *arena)
{
    const ds_model_numbers *work = b->work;
    if (!ds_progress_report(progress, 0, run->err, "%s", work->subject) ||
        !(b->loaded = ds_new(arena, void *, count, run->err)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(b->loaded[i] = work->load(work->context, b->models[i], arena, run->err)))
            return false;
    bool ok = count > 1 ? ds_run_tasks(run, count, compute_model, b, progress, work->subject)
                        : compute_on(b, 0, run->resources.pool, arena, run->err);
    for (size_t i = 0; ok && run->resources.may_write && i < count; i++) {
        ds_partial_record partial = partial_of(run, work, b->models[i]);
        partial.values = b->values[b->models[i]];
        ok = ds_store_write(run->study->store, put_partial, &partial, run->err);
    }
    return ok;
}

double **ds_run_each_model(ds_run *run, const ds_model_numbers *work, const ds_progress *progress)
{
    double **values = ds_new(run->arena, double *, run->model_count, run->err);
    size_t *pending = values ? ds_new(run->arena, size_t, run->model_count, run->err) : NULL, count = 0;
    if (!pending)
        return NULL;
    for (size_t m = 0; m < run->model_count; m++) {
        ds_partial_record wanted = partial_of(run, work, m), *stored = NULL;
        if (!run->resources.again &&
            !ds_record_get(run->study->store, &ds_partial_type, wanted.key, run->arena, &stored, run->err))
            return NULL;
        if (stored && stored->inputs == wanted.inputs && stored->count == wanted.count)
            values[m] = stored->values;
        else if ((values[m] = ds_new(run->arena, double, work->count, run->err)))
            pending[count++] = m;
        else
            return NULL;
    }
    if (count && !ds_run_check_memory(run, work->bytes, "leave the widest models out with --where"))
        return NULL;

    double fitting = (double)run->resources.memory / DS_MAX(work->bytes, 1.0);
    size_t size = (size_t)DS_MIN((double)ds_pool_threads(run->resources.pool), fitting);
    for (size_t first = 0; first < count; first += size) {
        size_t end = DS_MIN(first + size, count);
        ds_progress part =
            ds_progress_part(progress, (double)first / (double)count, (double)end / (double)count);
        part.subject = run->models[pending[first]]->name;
        ds_arena arena = {0};
        bool ok = run_batch(run, &(batch){work, pending + first, NULL, values}, end - first, &part, &arena);
        ds_arena_free(&arena);
        if (!ok)
            return NULL;
    }
    return values;
}
