#include "import/images/set_aside.h"

#include "base/hash.h"
#include "store/earlier.h"
#include "study/extraction.h"
#include "study/study.h"

static const ds_record_type *const OF_THE_FITS[] = {
    &ds_fit_type,  &ds_origin_type, &ds_kernel_type,  &ds_checkpoint_type, &ds_pair_type,
    &ds_null_type, &ds_scores_type, &ds_meaning_type, &ds_basis_type,
};

static bool require_no_jobs(ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_job_record *jobs = NULL;
    size_t count = 0;
    if (!ds_jobs_list(store, arena, &jobs, &count, err))
        return false;

    for (size_t i = 0; i < count; i++)
        if (ds_job_goes_on(&jobs[i]))
            return ds_fail(err, "job %zu goes on with the present images; let it end, or cancel it",
                           (size_t)jobs[i].id);
    return true;
}

static bool move_features(ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_features_record *all = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_features_type, DS_KEY(0), 0, arena, &all, &count, err))
        return false;

    for (const ds_features_record *features = all; features < all + count; features++) {
        if (features->set != DS_MAIN_SET)
            continue;
        if (!ds_record_put(store, &ds_earlier_features_type, features, err))
            return false;
        if (!ds_record_delete(store, &ds_features_type, features->key, DS_KEY_PARTS, err))
            return false;
    }
    return true;
}

static bool keep_fits(ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_fit_record *fits = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_fit_type, DS_KEY(0), 0, arena, &fits, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        ds_fit_record earlier = ds_fit_as_earlier(&fits[i]);
        if (!ds_record_put(store, &ds_earlier_fit_type, &earlier, err))
            return false;
    }
    return true;
}

/* Rows without pictures would not make the record stale. It stays for the sake of the user's vocabulary. */
static bool outdate_words(ds_store *store, ds_arena *arena, ds_error *err)
{
    ds_words_record *words = NULL;
    if (!ds_record_get(store, &ds_words_type, DS_KEY(0), arena, &words, err))
        return false;
    if (!words)
        return true;

    words->made.inputs = ds_hash_number(words->made.inputs, words->image_count);
    return ds_record_put(store, &ds_words_type, words, err);
}

static bool set_aside(ds_store *store, ds_arena *arena, ds_error *err)
{
    if (!require_no_jobs(store, arena, err))
        return false;
    if (!move_features(store, arena, err) || !keep_fits(store, arena, err))
        return false;

    for (size_t i = 0; i < DS_COUNT(OF_THE_FITS); i++)
        if (!ds_record_delete(store, OF_THE_FITS[i], DS_KEY(0), 0, err))
            return false;
    return outdate_words(store, arena, err);
}

bool ds_results_set_aside(ds_store *store, ds_error *err)
{
    ds_arena arena = {0};
    bool ok = set_aside(store, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

/* The models that wait for one remedy. */
typedef struct {
    size_t count;
    const char *first;
} waiting;

typedef struct {
    waiting extracted, imported, embedded;
} fates;

static void count_in(waiting *models, const char *name)
{
    if (!models->count)
        models->first = name;
    models->count++;
}

/* Of either type: in a dry run nothing has moved. */
static bool has_imported_fit(ds_store *store, const ds_model_record *model, ds_arena *arena, bool *found,
                             ds_error *err)
{
    const ds_record_type *types[] = {&ds_fit_type, &ds_earlier_fit_type};
    for (size_t type = 0; type < DS_COUNT(types); type++) {
        ds_fit_record *fits = NULL;
        size_t count = 0;
        if (!ds_record_list(store, types[type], model->key, 1, arena, &fits, &count, err))
            return false;

        for (size_t i = 0; i < count; i++)
            *found |= fits[i].imported;
    }
    return true;
}

static bool find_fate(ds_store *store, const ds_model_record *model, ds_arena *arena, fates *found,
                      ds_error *err)
{
    ds_features_record *features = NULL;
    if (!ds_record_get(store, &ds_features_type, DS_KEY(model->id, DS_MAIN_SET), arena, &features, err))
        return false;
    if (!features && !ds_earlier_features_get(store, model->id, arena, &features, err))
        return false;
    if (features)
        count_in(ds_features_were_extracted(features, model) ? &found->extracted : &found->imported,
                 model->name);

    bool is_embedded = false;
    if (!has_imported_fit(store, model, arena, &is_embedded, err))
        return false;
    if (is_embedded)
        count_in(&found->embedded, model->name);
    return true;
}

static void tell(const waiting *models, const char *fate, const ds_progress *progress)
{
    if (models->count == 1)
        ds_note(progress, "%s: %s", models->first, fate);
    else if (models->count)
        ds_note(progress, "%s and %zu more: %s", models->first, models->count - 1, fate);
}

bool ds_results_tell_fate(ds_store *store, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    ds_model_record *models = NULL;
    size_t count = 0;
    fates found = {0};

    bool ok = ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &arena, &models, &count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = find_fate(store, &models[i], &arena, &found, err);

    tell(&found.extracted, "`dimscope extract` adds the new rows, and `dimscope compute` refits", progress);
    tell(&found.imported, "the imported data are kept, but left out until you import the new rows", progress);
    tell(&found.embedded,
         "the imported embedding is set aside; `dimscope subset` of the earlier rows has it again", progress);
    ds_arena_free(&arena);
    return ok;
}
