#include "meaning/naming.h"

#include "base/small.h"
#include "meaning/look.h"
#include "meaning/room.h"
#include "meaning/verdict.h"
#include "study/names.h"

typedef struct {
    const ds_fit_record *fit;
    ds_arena arena;
    float *w; /* NULL if the fit has been replaced or removed */
    ds_verdicts verdicts;
    bool failed;
    ds_error err;
} fit_task;

typedef struct {
    ds_store *store;
    ds_arena arena;
    ds_judge judge;
    uint64_t inputs, memory;
    ds_naming_room room;

    const ds_fit_record **due;
    size_t due_count;
    fit_task tasks[DS_MOST_FITS_AT_ONCE];
    size_t task_count;
} naming;

static bool list_due_fits(naming *work, ds_error *err)
{
    ds_fit_record *fits = NULL;
    size_t count = 0;
    if (!ds_record_list(work->store, &ds_fit_type, DS_KEY(0), 0, &work->arena, &fits, &count, err))
        return false;

    work->due = ds_few(&work->arena, const ds_fit_record *, count);
    work->due_count = 0;
    for (size_t i = 0; i < count; i++) {
        ds_meaning_record *meaning = NULL;
        if (!ds_record_get(work->store, &ds_meaning_type, fits[i].key, &work->arena, &meaning, err))
            return false;

        if (!ds_meaning_is_current(meaning, &fits[i], work->inputs))
            work->due[work->due_count++] = &fits[i];
    }
    return true;
}

static bool survey(ds_store *store, void *context, ds_error *err)
{
    naming *work = context;
    ds_images_record *images = NULL;
    ds_words_record *words = NULL;

    if (!ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &work->arena, &images, err))
        return false;
    if (!images)
        return true;
    if (!ds_words_get(store, images, &work->arena, &words, err))
        return false;

    work->judge.sources = (ds_candidate_sources){.store = store, .images = images, .words = words};
    work->inputs = ds_meaning_inputs(images, words);
    if (work->inputs == DS_NO_NAME_SOURCES)
        return true;
    return list_due_fits(work, err);
}

static bool prepare_judge(naming *work, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    ds_judge *judge = &work->judge;
    ds_candidate_sources *sources = &judge->sources;

    if (sources->images->thumbnails.id) {
        sources->look = ds_look_basis(work->store, sources->images, pool, &work->arena, progress, err);
        if (!sources->look)
            return false;
    }

    if (!ds_candidates_make(sources, &work->arena, &judge->candidates, err))
        return false;
    if (sources->words && !ds_word_basis_put(work->store, sources->words, &judge->candidates.word_basis, err))
        return false;

    return ds_share_model_make(&judge->candidates, &sources->images->categories, &work->arena, &judge->shares,
                               err);
}

static bool is_still_stored(ds_store *store, fit_task *task, bool *is_stored, ds_error *err)
{
    ds_fit_record *present = NULL;
    if (!ds_record_get(store, &ds_fit_type, task->fit->key, &task->arena, &present, err))
        return false;

    *is_stored = present && present->w.id == task->fit->w.id;
    return true;
}

static bool read_loadings(ds_store *store, void *context, ds_error *err)
{
    fit_task *task = context;
    bool is_stored = false;

    if (!is_still_stored(store, task, &is_stored, err))
        return false;
    if (!is_stored)
        return true;

    task->w = ds_fit_read(store, task->fit, 0, &task->arena, err);
    return task->w != NULL;
}

static void judge_task(void *context, size_t index, size_t thread)
{
    naming *work = context;
    fit_task *task = &work->tasks[index];
    (void)thread;

    if (task->w)
        task->failed =
            !ds_judge_fit(&work->judge, task->fit, task->w, &task->arena, &task->verdicts, &task->err);
}

static bool publish_task(const naming *work, const fit_task *task, ds_error *err)
{
    const ds_verdicts *verdicts = &task->verdicts;
    size_t width = task->fit->width;
    ds_meaning_record record = {
        .key = task->fit->key,
        .made = ds_provenance_now(work->inputs, DS_MEANING_METHOD, ""),
        .fit = task->fit->w.hash,
        .width = width,
        .dims = verdicts->dims,
    };

    if (!ds_blob_write(work->store, verdicts->evidence, width * sizeof(ds_evidence), &record.evidence, err))
        return false;

    size_t size = width * work->judge.candidates.feature_count * sizeof(float);
    if (size && !ds_blob_write(work->store, verdicts->directions, size, &record.directions, err))
        return false;
    return ds_record_put(work->store, &ds_meaning_type, &record, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    naming *work = context;

    for (fit_task *task = work->tasks; task < work->tasks + work->task_count; task++) {
        bool is_stored = false;
        if (task->w && !is_still_stored(store, task, &is_stored, err))
            return false;
        if (is_stored && !publish_task(work, task, err))
            return false;
    }
    return true;
}

static bool run_tasks(naming *work, ds_pool *pool, ds_error *err)
{
    for (size_t i = 0; i < work->task_count; i++) {
        if (!ds_store_read(work->store, read_loadings, &work->tasks[i], err))
            return false;
    }

    /* Features that are not held are read from the store, which belongs to this thread. */
    if (work->room.holds_features)
        ds_pool_run(pool, work->task_count, judge_task, work);
    else
        judge_task(work, 0, 0);

    for (size_t i = 0; i < work->task_count; i++) {
        if (work->tasks[i].failed) {
            *err = work->tasks[i].err;
            return false;
        }
    }

    return ds_store_write(work->store, publish, work, err);
}

static bool choose_room(naming *work, size_t threads, ds_error *err)
{
    ds_candidate_sources *sources = &work->judge.sources;
    ds_naming_task task = {
        .images = sources->images, .words = sources->words, .threads = threads, .memory = work->memory};
    for (size_t i = 0; i < work->due_count; i++)
        task.width = DS_MAX(task.width, work->due[i]->width);

    if (!ds_naming_room_choose(&task, &work->room, err))
        return false;
    sources->may_hold_features = work->room.holds_features;
    return true;
}

static bool name_due_fits(naming *work, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    for (size_t first = 0; first < work->due_count; first += work->task_count) {
        if (!ds_progress_report(progress, (double)first / (double)work->due_count, err, "naming dimensions"))
            return false;

        work->task_count = DS_MIN(work->room.fits_at_once, work->due_count - first);
        for (size_t i = 0; i < work->task_count; i++)
            work->tasks[i] = (fit_task){.fit = work->due[first + i]};

        bool ok = run_tasks(work, pool, err);
        for (size_t i = 0; i < work->task_count; i++)
            ds_arena_free(&work->tasks[i].arena);
        if (!ok)
            return false;
    }
    return true;
}

static bool renew(naming *work, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    if (!ds_store_read(work->store, survey, work, err))
        return false;

    const ds_words_record *words = work->judge.sources.words;
    bool lacks_basis = words && !ds_word_basis_exists(work->store, words);
    if (!work->due_count && !lacks_basis)
        return true;

    if (!choose_room(work, ds_pool_threads(pool), err))
        return false;

    const double preparation = 0.4;
    ds_progress preparing = ds_progress_part(progress, 0, preparation);
    ds_progress judging = ds_progress_part(progress, preparation, 1);
    if (!prepare_judge(work, pool, &preparing, err))
        return false;
    return name_due_fits(work, pool, &judging, err);
}

bool ds_names_renew(ds_store *store, uint64_t memory, ds_pool *pool, const ds_progress *progress,
                    ds_error *err)
{
    naming work = {.store = store, .memory = memory};
    bool ok = renew(&work, pool, progress, err);

    ds_arena_free(&work.arena);
    return ok;
}

static double seconds_for(const ds_study *study, const ds_naming_request *request, const ds_naming_room *room,
                          size_t fits, bool measures_look)
{
    /* In operations of a product that take as long: to look at a picture, to read and sum a loading, and to
     * read a feature again. */
    const double per_picture = 2e7, per_loading = 600, per_feature = 100;

    const ds_words_record *words = study->words;
    double rows = (double)study->images->count;
    double features = words ? (double)words->columns : 0;
    double vocabulary = words ? (double)words->word_count * features : 0;
    double columns = DS_LOOK_MEASURES + features;

    double once = 2 * rows * columns * columns;
    if (measures_look)
        once += per_picture * rows / (double)request->threads;

    double each = (double)study->rank * (rows * (per_loading + 2 * columns) + 2 * vocabulary);
    if (!room->holds_features)
        each += per_feature * rows * features;
    return (once + (double)fits * each / (double)room->fits_at_once) / request->rate;
}

bool ds_naming_estimate(const ds_study *study, const ds_naming_request *request, ds_naming_cost *cost,
                        ds_error *err)
{
    size_t fits = request->new_fits, named = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        fits += ds_model_awaits_names(study, &study->models[i]);
        named += study->models[i].meaning != NULL;
    }

    *cost = (ds_naming_cost){0};
    bool lacks_basis = named && study->words && !ds_word_basis_exists(study->store, study->words);
    if (study->meaning_inputs == DS_NO_NAME_SOURCES || (!fits && !lacks_basis))
        return true;

    ds_naming_task task = {study->images, study->words, study->rank, request->threads, request->memory};
    ds_naming_room room;
    if (!ds_naming_room_choose(&task, &room, err))
        return false;

    bool measures_look = study->images->thumbnails.id && !named;
    *cost = (ds_naming_cost){
        .is_due = true,
        .seconds = seconds_for(study, request, &room, fits, measures_look),
        .bytes = room.bytes,
    };
    return true;
}
