#include "export/release_tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/small.h"
#include "labels/labels.h"

#define NUMBER(name)                                                                                         \
    {                                                                                                        \
        name, NULL, DS_COLUMN_NUMBER, 0                                                                      \
    }
#define INTEGER(name)                                                                                        \
    {                                                                                                        \
        name, NULL, DS_COLUMN_INTEGER, 0                                                                     \
    }
#define TEXT(name)                                                                                           \
    {                                                                                                        \
        name, NULL, DS_COLUMN_TEXT, 0                                                                        \
    }

static double harmonic_of(const ds_fit_record *fit)
{
    for (size_t i = 0; i < fit->curve_count; i++) {
        if (fit->curve[i].alpha == fit->alpha)
            return fit->curve[i].harmonic;
    }
    return NAN;
}

static void put_recipe(ds_table *table, const ds_match_recipe *recipe)
{
    ds_short_text seed;
    snprintf(seed.text, sizeof seed.text, "%" PRIu64, recipe->seed);
    ds_table_put_text(table, recipe->null);
    ds_table_put_number(table, (double)recipe->permutations);
    ds_table_put_text(table, seed.text);
}

/* The last four columns are dimscope's own: the same scores cannot be had again without them. */
ds_table *ds_release_selection_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        TEXT("model"),       NUMBER("sigma_mult"), INTEGER("best_seed"),
        NUMBER("stability"), NUMBER("evar"),       NUMBER("harmonic"),
        INTEGER("outside"),  TEXT("match_null"),   INTEGER("match_permutations"),
        TEXT("match_seed")};
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    for (const ds_model *model = study->models; table && model < study->models + study->model_count;
         model++) {
        if (!model->fit)
            continue;

        ds_table_add_row(table);
        ds_table_put_text(table, model->name);
        ds_table_put_number(table, model->fit->alpha);
        ds_table_put_number(table, model->fit->central_seed);
        ds_table_put_number(table, model->fit->stability);
        ds_table_put_number(table, model->fit->explained_variance);
        ds_table_put_number(table, harmonic_of(model->fit));
        ds_table_put_number(table, model->record->outside);
        if (model->last_scores)
            put_recipe(table, &model->last_scores->recipe);
    }
    return table && ds_table_check(table, err) ? table : NULL;
}

ds_table *ds_release_metadata_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_table *table = ds_table_new(arena, &(ds_column)TEXT("feature_uid"), 1, err);
    for (const ds_model *model = study->models; table && model < study->models + study->model_count;
         model++) {
        if (!model->fit || model->record->metadata_count == 0)
            continue;
        size_t row = ds_table_add_row(table);
        for (size_t i = 0; i < model->record->metadata_count; i++) {
            const ds_metadatum *datum = &model->record->metadata[i];
            size_t column = ds_table_find(table, datum->column);
            if (column == DS_NONE)
                column = ds_table_add_column(table, &(ds_column)TEXT(datum->column));
            ds_table_set_text(table, row, column, datum->value);
        }
        ds_table_set_text(table, row, 0, model->name);
    }
    return table && ds_table_check(table, err) ? table : NULL;
}

typedef struct {
    double raters;
    double votes[DS_CLASS_COUNT]; /* NaN unless every rater's is known */
} crowd;

/* An imported majority stands for all of its raters. */
static crowd count_crowd(ds_label_list own)
{
    crowd all = {0};
    double known = 0;
    for (size_t i = 0; i < own.count; i++) {
        const ds_label_record *label = &own.records[i];
        if (label->trial != DS_TRIAL_FIRST || label->class == DS_NO_CLASS)
            continue;

        all.raters += DS_MAX(label->rater_count, 1);
        for (uint32_t each = 0; each < DS_CLASS_COUNT; each++) {
            uint32_t count = label->rater_count ? label->votes[each] : each == label->class;
            all.votes[each] += count;
            known += count;
        }
    }

    for (size_t each = 0; known != all.raters && each < DS_CLASS_COUNT; each++)
        all.votes[each] = NAN;
    return all;
}

static void add_rating(ds_table *table, const ds_label_list *labels, ds_address dim, ds_arena *arena)
{
    ds_verdict verdict = ds_labels_verdict(labels, dim);
    if (verdict.class == DS_NO_CLASS)
        return;

    const ds_model *model = dim.model;
    bool has_score = model->scores && !model->scores_stale;
    crowd all = count_crowd(ds_labels_of(labels, dim));

    ds_table_add_row(table);
    ds_table_put_text(table, ds_format(arena, "%s__d%zu", model->name, dim.dim));
    ds_table_put_text(table, model->name);
    ds_table_put_number(table, has_score ? model->scores->universality[dim.dim] : NAN);
    ds_table_put_number(table, all.raters);
    ds_table_put_text(table, ds_label_class_name(verdict.class));
    for (size_t each = 0; each < DS_CLASS_COUNT; each++)
        ds_table_put_number(table, all.votes[each]);
    ds_table_put_number(table, (double)model->fit->rank);
}

ds_table *ds_release_ratings_table(const ds_study *study, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {TEXT("dim_id"),      TEXT("model"),          NUMBER("universality"),
                                        INTEGER("n_raters"), TEXT("majority_label"), INTEGER("n_semantic"),
                                        INTEGER("n_visual"), INTEGER("n_both"),      INTEGER("n_neither"),
                                        INTEGER("rank")};
    ds_label_list labels;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table || !ds_labels_load(study, arena, &labels, err))
        return NULL;

    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t dim = 0; model->fit && dim < model->fit->width; dim++)
            add_rating(table, &labels, (ds_address){model, dim}, arena);
    }
    return ds_table_check(table, err) ? table : NULL;
}
