/* Tables of matches between models. */
#include "study/columns.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/small.h"

// clang-format off
#define COS2_COLUMN {"cos2", "squared cosine of the match", DS_COLUMN_NUMBER, 3}
#define ADJUSTED_COLUMN {"adjusted", "the same, from 0 at the null threshold to 1", DS_COLUMN_NUMBER, 3}
#define PRESENCE_COLUMN {"presence", "share of its variance that all the other model's dimensions give", DS_COLUMN_NUMBER, 3}
#define RELATION_COLUMN {"relation", "how the other model holds it: same, split, mixed or absent", DS_COLUMN_TEXT, 0}
#define PIECES_COLUMN {"pieces", "the other model's dimensions that it is split into, largest first", DS_COLUMN_TEXT, 0}
// clang-format on

typedef struct {
    ds_address from, to; /* to.dim is DS_NONE if `from` was left without a partner */
    double cos2;         /* then NaN */
    ds_holding holding;
} match;

static match match_of(ds_address dim, const ds_model *other, const ds_pair_side *side)
{
    match found = {.from = dim, .to = {other, DS_NONE}, .cos2 = NAN, .holding = ds_holding_of(side, dim.dim)};

    if (side->partner[dim.dim] >= 0) {
        found.to.dim = (size_t)side->partner[dim.dim];
        found.cos2 = side->cos2[dim.dim];
    }
    return found;
}

static bool has_partner(const match *found)
{
    return found->to.dim != DS_NONE;
}

static int best_first(const void *left, const void *right)
{
    const match *a = left, *b = right;

    if (has_partner(a) != has_partner(b))
        return DS_COMPARE(has_partner(b), has_partner(a));
    if (has_partner(a) && a->cos2 != b->cos2)
        return DS_COMPARE(b->cos2, a->cos2);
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
        ds_put_name(table, study, dim);
}

static void put_categories(ds_table *table, const ds_study *study, ds_address dim)
{
    if (dim.dim == DS_NONE)
        ds_table_put_text(table, NULL);
    else
        ds_put_dim_name(table, study, dim);
}

static void put_holding(ds_table *table, const ds_holding *holding)
{
    ds_arena scratch = {0};
    const char *pieces = "";

    for (size_t i = 0; holding->relation == DS_SPLIT && i < holding->piece_count; i++)
        pieces = ds_format(&scratch, "%s%s%u", pieces, i ? " " : "", (unsigned)holding->pieces[i]);

    ds_table_put_number(table, holding->presence);
    ds_table_put_text(table, ds_relation_name(holding->relation));
    ds_table_put_text(table, pieces);
    ds_arena_free(&scratch);
}

static bool put_matches(ds_table *table, const ds_study *study, ds_address dim, ds_arena *scratch,
                        ds_error *err)
{
    match *matches = ds_few(scratch, match, study->model_count);
    size_t count = 0;

    for (size_t i = 0; i < study->model_count; i++) {
        ds_pair_side side;
        if (!ds_study_pair(study, dim.model, &study->models[i], scratch, &side, err))
            return false;

        if (side.partner)
            matches[count++] = match_of(dim, &study->models[i], &side);
    }
    qsort(matches, count, sizeof *matches, best_first);

    for (const match *found = matches; found < matches + count; found++) {
        ds_table_add_row(table);
        put_address(table, found->to);
        put_scores(table, found);
        put_categories(table, study, found->to);
        ds_table_put_number(table, has_partner(found) && ds_model_is_peer(dim.model, found->to.model));
        put_holding(table, &found->holding);
        put_name(table, study, found->to);
        ds_table_put_number(table, has_partner(found) ? ds_dim_recurrence(found->to) : NAN);
    }
    return true;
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
        PRESENCE_COLUMN,
        RELATION_COLUMN,
        PIECES_COLUMN,
        NAME_COLUMN,
        RECURRENCE_COLUMN,
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    ds_arena scratch = {0};
    bool ok = put_matches(table, study, dim, &scratch, err);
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
        PRESENCE_COLUMN,
        RELATION_COLUMN,
        PIECES_COLUMN,
        NAME_COLUMN,
        {"other_name", "that of its match", DS_COLUMN_TEXT, 0},
    };
    ds_pair_side side;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table || !ds_study_pair(study, model, other, arena, &side, err))
        return NULL;

    match *matches = ds_few(arena, match, side.width);
    for (size_t dim = 0; dim < side.width; dim++)
        matches[dim] = match_of((ds_address){model, dim}, other, &side);
    qsort(matches, side.width, sizeof *matches, best_first);

    for (const match *found = matches; found < matches + side.width; found++) {
        ds_table_add_row(table);
        put_address(table, found->from);
        put_address(table, found->to);
        put_scores(table, found);
        put_categories(table, study, found->from);
        put_categories(table, study, found->to);
        put_holding(table, &found->holding);
        put_name(table, study, found->from);
        put_name(table, study, found->to);
    }
    return ds_table_finished(table, err);
}
