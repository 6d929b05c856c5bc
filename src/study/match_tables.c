/* Tables of matches between models. */
#include "study/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "method/score.h"

// clang-format off
#define COS2_COLUMN {"cos2", "squared cosine of the match", DS_COLUMN_NUMBER, 3}
#define ADJUSTED_COLUMN {"adjusted", "the same, from 0 at the null threshold to 1", DS_COLUMN_NUMBER, 3}
// clang-format on

typedef struct {
    ds_address from, to; /* to.dim is DS_NONE if `from` was left without a partner */
    double cos2;
} match;

bool ds_study_pair(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                   ds_pair_side *side, ds_error *err)
{
    *side = (ds_pair_side){0};
    if (!model->fit || !other->fit || model == other)
        return true;
    size_t mine = strcmp(model->name, other->name) > 0;
    /* Between a rename and the next match, a pair may be stored the other way round. */
    for (int tries = 0; tries < 2 && !side->partner; tries++, mine = !mine) {
        ds_key key = DS_KEY(0, 0, study->rank);
        key.part[mine] = model->record->id;
        key.part[!mine] = other->record->id;
        ds_pair_record *pair = NULL;
        if (!ds_record_get(study->store, &ds_pair_type, key, arena, &pair, err))
            return false;
        if (pair && pair->side[mine].fit == model->fit->w.hash && pair->side[!mine].fit == other->fit->w.hash)
            *side = pair->side[mine];
    }
    return true;
}

static match match_of(ds_address dim, const ds_model *other, const ds_pair_side *side)
{
    int32_t partner = side->partner[dim.dim];
    return (match){dim, {other, partner < 0 ? DS_NONE : (size_t)partner}, side->cos2[dim.dim]};
}

static int best_first(const void *left, const void *right)
{
    const match *a = left, *b = right;
    if (a->cos2 != b->cos2)
        return a->cos2 < b->cos2 ? 1 : -1;
    if (a->to.model != b->to.model)
        return DS_COMPARE(a->to.model, b->to.model);
    return DS_COMPARE(a->from.dim, b->from.dim);
}

static void put_address(ds_table *table, ds_address dim)
{
    ds_table_put_text(table, dim.model->name);
    ds_table_put_number(table, dim.dim == DS_NONE ? NAN : (double)dim.dim);
}

static void put_scores(ds_table *table, const match *found)
{
    const ds_scores_record *scores = found->from.model->scores;
    double threshold = scores ? scores->threshold[found->from.dim] : NAN;
    ds_table_put_number(table, found->cos2);
    ds_table_put_number(table, ds_adjusted_score(found->cos2, threshold));
}

static void put_name(ds_table *table, const ds_study *study, ds_address dim)
{
    if (dim.dim == DS_NONE)
        ds_table_put_text(table, NULL);
    else
        ds_put_dim_name(table, study, dim);
}

ds_table *ds_matches_table(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        MODEL_COLUMN,
        DIM_COLUMN,
        COS2_COLUMN,
        ADJUSTED_COLUMN,
        NAMING_COLUMN,
        {"counted", "1 if that model counts in the dimension's universality", DS_COLUMN_INTEGER, 0},
    };
    ds_arena scratch = {0};
    size_t count = 0;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    match *matches = ds_new(&scratch, match, study->model_count, err);
    bool ok = table && matches;
    for (size_t i = 0; ok && i < study->model_count; i++) {
        ds_pair_side side;
        ok = ds_study_pair(study, dim.model, &study->models[i], &scratch, &side, err);
        if (side.partner)
            matches[count++] = match_of(dim, &study->models[i], &side);
    }
    if (ok)
        qsort(matches, count, sizeof *matches, best_first);
    for (size_t i = 0; ok && i < count; i++) {
        ds_table_add_row(table);
        put_address(table, matches[i].to);
        put_scores(table, &matches[i]);
        put_name(table, study, matches[i].to);
        ds_table_put_number(table, ds_model_is_peer(dim.model, matches[i].to.model));
    }
    ds_arena_free(&scratch);
    return ok ? ds_table_finished(table, err) : NULL;
}

ds_table *ds_pairs_table(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                         ds_error *err)
{
    static const ds_column columns[] = {
        MODEL_COLUMN,
        DIM_COLUMN,
        {"other_model", "the model that it is compared with", DS_COLUMN_TEXT, 0},
        {"other_dim", "its match there", DS_COLUMN_INTEGER, 0},
        COS2_COLUMN,
        ADJUSTED_COLUMN,
        NAMING_COLUMN,
        {"other_top_categories", "those of its match", DS_COLUMN_TEXT, 0},
    };
    ds_pair_side side;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table || !ds_study_pair(study, model, other, arena, &side, err))
        return NULL;
    match *matches = ds_new(arena, match, side.width, err);
    if (!matches)
        return NULL;
    for (size_t dim = 0; dim < side.width; dim++)
        matches[dim] = match_of((ds_address){model, dim}, other, &side);
    qsort(matches, side.width, sizeof *matches, best_first);
    for (size_t i = 0; i < side.width; i++) {
        ds_table_add_row(table);
        put_address(table, matches[i].from);
        put_address(table, matches[i].to);
        put_scores(table, &matches[i]);
        put_name(table, study, matches[i].from);
        put_name(table, study, matches[i].to);
    }
    return ds_table_finished(table, err);
}
