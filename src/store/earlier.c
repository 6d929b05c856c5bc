#include "store/earlier.h"

static void code_earlier_features(ds_codec *codec, void *record)
{
    ds_features_type.code(codec, record);
}

const ds_record_type ds_earlier_features_type = {.tag = 'D',
                                                 .name = "features of the earlier images",
                                                 .size = sizeof(ds_features_record),
                                                 .code = code_earlier_features,
                                                 .model_parts = 1};

static void code_earlier_fit(ds_codec *codec, void *record)
{
    ds_fit_type.code(codec, record);
}

const ds_record_type ds_earlier_fit_type = {.tag = 'Z',
                                            .name = "embedding of the earlier images",
                                            .size = sizeof(ds_fit_record),
                                            .code = code_earlier_fit,
                                            .model_parts = 1};

ds_key ds_earlier_fit_key(uint64_t model, uint64_t rank, bool imported)
{
    return DS_KEY(model, rank, imported);
}

ds_fit_record ds_fit_as_earlier(const ds_fit_record *fit)
{
    ds_fit_record earlier = *fit;
    earlier.key = ds_earlier_fit_key(fit->model, fit->rank, fit->imported);
    earlier.tops = (ds_blob){0};
    earlier.profiles = (ds_blob){0};
    if (!fit->imported) {
        earlier.other_seed_count = 0;
        earlier.other_seeds = (ds_blob){0};
    }
    return earlier;
}

bool ds_earlier_features_get(ds_store *store, uint64_t model, ds_arena *arena, ds_features_record **features,
                             ds_error *err)
{
    ds_key key = DS_KEY(model);
    if (!ds_record_get(store, &ds_earlier_features_type, key, arena, features, err))
        return false;
    if (!*features)
        return true;

    ds_features_record *whole = NULL;
    if (!ds_record_get(store, &ds_features_type, key, arena, &whole, err))
        return false;
    if (whole)
        *features = NULL;
    return true;
}

bool ds_features_put(ds_store *store, const ds_features_record *features, ds_error *err)
{
    if (!ds_record_put(store, &ds_features_type, features, err))
        return false;
    return ds_record_delete(store, &ds_earlier_features_type, features->key, DS_KEY_PARTS, err);
}

/* Importing one retires a computed one, so where there are both, the computed one is the later. */
bool ds_earlier_fit_get(ds_store *store, uint64_t model, uint64_t rank, ds_arena *arena, ds_fit_record **fit,
                        ds_error *err)
{
    if (!ds_record_get(store, &ds_earlier_fit_type, ds_earlier_fit_key(model, rank, false), arena, fit, err))
        return false;
    if (*fit)
        return true;
    return ds_record_get(store, &ds_earlier_fit_type, ds_earlier_fit_key(model, rank, true), arena, fit, err);
}

bool ds_earlier_fits_retire(ds_store *store, const ds_fit_record *fit, ds_error *err)
{
    ds_key computed = ds_earlier_fit_key(fit->model, fit->rank, false);
    if (!ds_record_delete(store, &ds_earlier_fit_type, computed, DS_KEY_PARTS, err))
        return false;
    if (!fit->imported)
        return true;

    ds_key imported = ds_earlier_fit_key(fit->model, fit->rank, true);
    return ds_record_delete(store, &ds_earlier_fit_type, imported, DS_KEY_PARTS, err);
}
