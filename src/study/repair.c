#include "study/repair.h"

#include <math.h>

#include "base/small.h"
#include "store/fit.h"
#include "store/images.h"
#include "store/label.h"
#include "store/model.h"

/* NULL if it is missing or damaged. */
static void *try_to_get(ds_store *store, const ds_record_type *type, ds_key key, ds_arena *arena)
{
    ds_error ignored;
    void *record = NULL;
    ds_record_get(store, type, key, arena, &record, &ignored);
    return record;
}

static bool is_damaged(const ds_store_audit *audit, const ds_record_type *type, ds_key key)
{
    for (size_t i = 0; i < audit->count; i++) {
        const ds_damage *damage = &audit->damage[i];
        if (damage->type == type && damage->key.part[0] == key.part[0] && damage->key.part[1] == key.part[1])
            return true;
    }
    return false;
}

/* An imported embedding has a second record, whose presence says so when the first cannot be read. */
static bool was_imported(ds_store *store, const ds_store_audit *audit, ds_key key, ds_arena *arena)
{
    const ds_fit_record *fit = try_to_get(store, &ds_fit_type, key, arena);
    if (fit)
        return fit->imported;
    return try_to_get(store, &ds_origin_type, key, arena) || is_damaged(audit, &ds_origin_type, key);
}

static bool has_sound_features(ds_store *store, const ds_store_audit *audit, uint64_t model, ds_arena *arena)
{
    ds_key key = DS_KEY(model, DS_MAIN_SET);
    return try_to_get(store, &ds_features_type, key, arena) && !is_damaged(audit, &ds_features_type, key);
}

static bool can_be_recomputed(ds_store *store, const ds_store_audit *audit, const ds_damage *damage,
                              ds_arena *arena)
{
    if (!damage->type)
        return damage->kind == DS_DAMAGED_COUNT;
    if (damage->type != &ds_fit_type)
        return damage->type->derived;

    if (was_imported(store, audit, damage->key, arena))
        return false;
    return has_sound_features(store, audit, damage->key.part[0], arena);
}

static const char *remedy_for(const ds_damage *damage, bool recomputable)
{
    const ds_record_type *type = damage->type;
    bool is_array = damage->kind == DS_DAMAGED_ARRAY;

    if (recomputable)
        return type ? "--repair drops it; it can be recomputed" : "--repair mends it";
    if (type == &ds_images_type)
        return is_array ? "--discard drops the thumbnails; import the images again" : "restore a copy";
    if (type == &ds_label_type && is_array)
        return "--discard keeps the label, which then cannot follow a refit";
    if (type == &ds_origin_type)
        return "--discard keeps the embedding";
    if (type == &ds_model_type)
        return "--discard keeps the model, under a new name and without metadata";
    return "restore a copy, or --discard it and import it again";
}

static const char *what_is_damaged(const ds_damage *damage)
{
    if (damage->type)
        return damage->type->name;
    return damage->kind == DS_DAMAGED_COUNT ? "bookkeeping" : "a key";
}

/* NULL if it is no model's, or that model cannot be read. */
static const char *whose_it_is(ds_store *store, const ds_damage *damage, ds_arena *arena)
{
    bool key_starts_with_model = damage->type && (damage->type->model_parts & 1);
    if (!key_starts_with_model)
        return NULL;

    const ds_model_record *model = try_to_get(store, &ds_model_type, DS_KEY(damage->key.part[0]), arena);
    return model ? model->name : NULL;
}

ds_table *ds_damage_table(ds_store *store, const ds_store_audit *audit, size_t *lost, ds_arena *arena,
                          ds_error *err)
{
    static const ds_column columns[] = {
        {"damaged", "what fails its checksum", DS_COLUMN_TEXT, 0},
        {"model", "whose it is", DS_COLUMN_TEXT, 0},
        {"rank", "of an embedding", DS_COLUMN_INTEGER, 0},
        {"remedy", "what can be done", DS_COLUMN_TEXT, 0},
    };
    *lost = 0;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    for (size_t i = 0; i < audit->count; i++) {
        const ds_damage *damage = &audit->damage[i];
        bool recomputable = can_be_recomputed(store, audit, damage, arena);
        if (!recomputable)
            *lost += 1;

        ds_table_add_row(table);
        ds_table_put_text(table, what_is_damaged(damage));
        ds_table_put_text(table, whose_it_is(store, damage, arena));
        ds_table_put_number(table, damage->type == &ds_fit_type ? (double)damage->key.part[1] : NAN);
        ds_table_put_text(table, remedy_for(damage, recomputable));
    }
    return ds_table_check(table, err) ? table : NULL;
}

static bool name_model_anew(ds_store *store, ds_key key, ds_arena *arena, ds_error *err)
{
    ds_model_record model = {.key = key};
    model.name = ds_format(arena, "recovered_%llu", (unsigned long long)model.id);
    return ds_record_put(store, &ds_model_type, &model, err);
}

static bool drop_thumbnails(ds_store *store, ds_key key, ds_arena *arena, ds_error *err)
{
    /* Without its images there is no study, so an unreadable record is left for a copy to replace. */
    ds_images_record *images = try_to_get(store, &ds_images_type, key, arena);
    if (!images)
        return true;

    images->thumbnails = (ds_blob){0};
    images->thumbnail_ends = ds_new(arena, uint64_t, images->count, err);
    if (!images->thumbnail_ends)
        return false;
    return ds_record_put(store, &ds_images_type, images, err);
}

static bool drop_loadings_of_label(ds_store *store, ds_key key, ds_arena *arena, ds_error *err)
{
    ds_label_record *label = try_to_get(store, &ds_label_type, key, arena);
    if (!label)
        return ds_record_delete(store, &ds_label_type, key, DS_KEY_PARTS, err);

    label->loadings = (ds_blob){0};
    return ds_record_put(store, &ds_label_type, label, err);
}

/* Keeps as much as can be read. */
static bool give_up(ds_store *store, const ds_damage *damage, ds_arena *arena, ds_error *err)
{
    const ds_record_type *type = damage->type;
    if (type == &ds_origin_type)
        return ds_record_put(store, type, &(ds_origin_record){.key = damage->key}, err);
    if (type == &ds_model_type)
        return name_model_anew(store, damage->key, arena, err);
    if (type == &ds_images_type)
        return drop_thumbnails(store, damage->key, arena, err);
    if (type == &ds_label_type)
        return drop_loadings_of_label(store, damage->key, arena, err);
    return ds_record_delete(store, type, damage->key, DS_KEY_PARTS, err);
}

typedef struct {
    const ds_store_audit *audit;
    bool discard;
    ds_arena arena;
} repairing;

static bool repair_record(ds_store *store, repairing *work, const ds_damage *damage, ds_error *err)
{
    if (can_be_recomputed(store, work->audit, damage, &work->arena))
        return ds_record_delete(store, damage->type, damage->key, DS_KEY_PARTS, err);
    if (!work->discard)
        return true;
    return give_up(store, damage, &work->arena, err);
}

/* Counts are mended before records go, which relies on them, and after, to free what those used. */
static bool repair_all(ds_store *store, void *context, ds_error *err)
{
    repairing *work = context;
    if (!ds_store_mend(store, work->discard, err))
        return false;

    for (size_t i = 0; i < work->audit->count; i++) {
        const ds_damage *damage = &work->audit->damage[i];
        if (damage->type && !repair_record(store, work, damage, err))
            return false;
    }
    return ds_store_mend(store, work->discard, err);
}

bool ds_repair(ds_store *store, ds_store_audit *audit, bool discard, ds_arena *arena,
               const ds_progress *progress, ds_error *err)
{
    repairing work = {.audit = audit, .discard = discard};
    bool ok = ds_store_write(store, repair_all, &work, err);
    ds_arena_free(&work.arena);

    if (!ok)
        return false;
    return ds_store_check(store, audit, arena, progress, err);
}
