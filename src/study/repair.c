#include "study/repair.h"

#include <math.h>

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
    for (const ds_damage *damage = audit->damage; damage < audit->damage + audit->count; damage++)
        if (damage->type == type && damage->key.part[0] == key.part[0] && damage->key.part[1] == key.part[1])
            return true;
    return false;
}

static bool can_refit(ds_store *store, const ds_store_audit *audit, ds_key key, ds_arena *arena)
{
    ds_key of_features = DS_KEY(key.part[0], DS_MAIN_SET);
    const ds_fit_record *fit = try_to_get(store, &ds_fit_type, key, arena);
    bool imported =
        fit ? fit->imported
            : try_to_get(store, &ds_origin_type, key, arena) || is_damaged(audit, &ds_origin_type, key);
    return !imported && try_to_get(store, &ds_features_type, of_features, arena) &&
           !is_damaged(audit, &ds_features_type, of_features);
}

static bool can_be_recomputed(ds_store *store, const ds_store_audit *audit, const ds_damage *damage,
                              ds_arena *arena)
{
    if (damage->type == &ds_fit_type)
        return can_refit(store, audit, damage->key, arena);
    return damage->type ? damage->type->derived : damage->kind == DS_DAMAGED_COUNT;
}

static const char *remedy_for_loss(const ds_damage *damage)
{
    bool array = damage->kind == DS_DAMAGED_ARRAY;
    if (damage->type == &ds_images_type)
        return array ? "--discard drops the thumbnails; import the images again" : "restore a copy";
    if (damage->type == &ds_label_type && array)
        return "--discard keeps the label, which then cannot follow a refit";
    if (damage->type == &ds_origin_type)
        return "--discard keeps the embedding";
    if (damage->type == &ds_model_type)
        return "--discard keeps the model, under a new name and without metadata";
    return "restore a copy, or --discard it and import it again";
}

static void put_damage(ds_table *table, ds_store *store, const ds_damage *damage, bool recomputable,
                       ds_arena *arena)
{
    const ds_record_type *type = damage->type;
    const ds_model_record *model = type && (type->model_parts & 1)
                                       ? try_to_get(store, &ds_model_type, DS_KEY(damage->key.part[0]), arena)
                                       : NULL;
    ds_table_add_row(table);
    ds_table_put_text(table, type ? type->name : damage->kind == DS_DAMAGED_COUNT ? "bookkeeping" : "a key");
    ds_table_put_text(table, model ? model->name : NULL);
    ds_table_put_number(table, type == &ds_fit_type ? (double)damage->key.part[1] : NAN);
    ds_table_put_text(table, !recomputable ? remedy_for_loss(damage)
                             : type        ? "--repair drops it; it can be recomputed"
                                           : "--repair mends it");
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
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    *lost = 0;
    for (size_t i = 0; table && i < audit->count; i++) {
        bool recomputable = can_be_recomputed(store, audit, &audit->damage[i], arena);
        *lost += !recomputable;
        put_damage(table, store, &audit->damage[i], recomputable, arena);
    }
    return table && ds_table_check(table, err) ? table : NULL;
}

/* Keeps as much as can be read. */
static bool give_up(ds_store *store, const ds_damage *damage, ds_arena *arena, ds_error *err)
{
    const ds_record_type *type = damage->type;
    void *record = try_to_get(store, type, damage->key, arena);
    if (type == &ds_origin_type)
        return ds_record_put(store, type, &(ds_origin_record){.key = damage->key, .source = ""}, err);
    if (type == &ds_model_type) {
        ds_model_record model = {
            .key = damage->key,
            .name = ds_arena_format(arena, err, "recovered_%llu", (unsigned long long)damage->key.part[0])};
        return model.name && ds_record_put(store, type, &model, err);
    }
    if (type == &ds_images_type) {
        ds_images_record *images = record;
        if (!images)
            return true;
        images->thumbnails = (ds_blob){0};
        images->thumbnail_ends = ds_new(arena, uint64_t, images->count, err);
        return images->thumbnail_ends && ds_record_put(store, type, images, err);
    }
    if (type == &ds_label_type && record) {
        ((ds_label_record *)record)->loadings = (ds_blob){0};
        return ds_record_put(store, type, record, err);
    }
    return ds_record_delete(store, type, damage->key, DS_KEY_PARTS, err);
}

typedef struct {
    const ds_store_audit *audit;
    bool discard;
    ds_arena arena;
} repairing;

static bool repair_all(ds_store *store, void *context, ds_error *err)
{
    repairing *work = context;
    const ds_store_audit *audit = work->audit;
    /* Counts are mended before records go, which relies on them, and after, to free what those used. */
    bool ok = ds_store_mend(store, work->discard, err);
    for (const ds_damage *damage = audit->damage; ok && damage < audit->damage + audit->count; damage++) {
        if (!damage->type)
            continue;
        if (can_be_recomputed(store, audit, damage, &work->arena))
            ok = ds_record_delete(store, damage->type, damage->key, DS_KEY_PARTS, err);
        else if (work->discard)
            ok = give_up(store, damage, &work->arena, err);
    }
    return ok && ds_store_mend(store, work->discard, err);
}

bool ds_repair(ds_store *store, const ds_store_audit *audit, bool discard, ds_error *err)
{
    repairing work = {.audit = audit, .discard = discard};
    bool ok = ds_store_write(store, repair_all, &work, err);
    ds_arena_free(&work.arena);
    return ok;
}
