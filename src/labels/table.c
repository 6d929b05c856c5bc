/* Labels as a table: for lists at one rank, and for the file that `import ratings` reads back. */
#include "labels/labels.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "study/columns.h"

#include "base/order.h"

static const ds_column columns[] = {
    MODEL_COLUMN,
    DIM_COLUMN,
    {"label", "semantic, visual, both or neither", DS_COLUMN_TEXT, 0},
    {"note", "what the rater wrote", DS_COLUMN_TEXT, 0},
    {"rater", "who said it", DS_COLUMN_TEXT, 0},
    {"state", "current, or after a refit offered, superseded or unplaced", DS_COLUMN_TEXT, 0},
    {"cos2", "how like the labelled column the closest new one is", DS_COLUMN_NUMBER, 3},
    {"old_dim", "its dimension before the refit", DS_COLUMN_INTEGER, 0},
    {"difficulty", "from 1 (very easy) to 7", DS_COLUMN_INTEGER, 0},
    {"trial", "first, repeat or catch", DS_COLUMN_TEXT, 0},
    {"time", "when it was given, in UTC", DS_COLUMN_TEXT, 0},
    {"rank", "the rank of the labelled fit", DS_COLUMN_INTEGER, 0},
    {"column_hash", "names the labelled column, or a catch grid, for good", DS_COLUMN_TEXT, 0},
    {"n_raters", "raters behind an imported majority", DS_COLUMN_INTEGER, 0},
    {"n_semantic", "their votes for semantic", DS_COLUMN_INTEGER, 0},
    {"n_visual", "their votes for visual", DS_COLUMN_INTEGER, 0},
    {"n_both", "their votes for both", DS_COLUMN_INTEGER, 0},
    {"n_neither", "their votes for neither", DS_COLUMN_INTEGER, 0},
};

typedef struct {
    const ds_label_record *label;
    const char *model, *state;
    size_t dim;
    double cos2;
    bool moved; /* its column is in no present fit */
} line;

static int compare_lines(const void *left, const void *right)
{
    const line *a = left, *b = right;
    int orders[] = {!*a->model - !*b->model,
                    strcmp(a->model, b->model),
                    DS_COMPARE(a->label->rank, b->label->rank),
                    DS_COMPARE(a->dim, b->dim),
                    DS_COMPARE(a->label->dim, b->label->dim),
                    strcmp(a->label->rater, b->label->rater),
                    DS_COMPARE(a->label->trial, b->label->trial),
                    DS_COMPARE(a->label->column, b->label->column)};
    size_t i = 0;
    while (i + 1 < DS_COUNT(orders) && !orders[i])
        i++;
    return orders[i];
}

static void put_if(ds_table *table, bool known, uint64_t number)
{
    ds_table_put_number(table, known ? (double)number : NAN);
}

static void put_line(ds_table *table, const line *l)
{
    const ds_label_record *label = l->label;
    char when[32] = "", hash[32];
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)label->time}, &parts))
        strftime(when, sizeof when, DS_LABEL_TIME_FORMAT, &parts);
    /* The letter keeps a spreadsheet from reading it as a number. */
    snprintf(hash, sizeof hash, "h%016" PRIx64, label->column);
    ds_table_add_row(table);
    ds_table_put_text(table, l->model);
    put_if(table, l->dim != DS_NONE, l->dim);
    ds_table_put_text(table, ds_label_class_name(label->class));
    ds_table_put_text(table, label->note);
    ds_table_put_text(table, label->rater);
    ds_table_put_text(table, l->state);
    ds_table_put_number(table, l->cos2);
    put_if(table, l->moved, label->dim);
    put_if(table, label->difficulty, label->difficulty);
    ds_table_put_text(table, ds_trial_kind_name(label->trial));
    ds_table_put_text(table, when);
    put_if(table, label->rank, label->rank);
    ds_table_put_text(table, hash);
    put_if(table, label->rater_count, label->rater_count);
    bool counted = false;
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        counted |= label->votes[c] > 0;
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        put_if(table, counted, label->votes[c]);
}

typedef struct {
    const ds_study *study;
    bool for_export;
    ds_arena scratch;
    ds_label_list labels;
    line *lines;
    size_t count;
} listing;

static bool list_at_rank(listing *l, const ds_model *model, ds_error *err)
{
    ds_label_list own = ds_labels_of_model(&l->labels, model->record->id);
    for (size_t i = 0; i < own.count; i++) {
        size_t dim = ds_label_dim(&own.records[i], model->fit);
        if (dim != DS_NONE)
            l->lines[l->count++] = (line){&own.records[i], model->name, "current", dim, NAN, false};
    }
    ds_offer *offers = NULL;
    size_t count = 0;
    if (!ds_labels_offers(l->study, &l->labels, model, &l->scratch, &offers, &count, err))
        return false;
    for (const ds_offer *offer = offers; offer < offers + count; offer++) {
        const char *state = offer->superseded ? "superseded" : offer->dim == DS_NONE ? "unplaced" : "offered";
        l->lines[l->count++] = (line){offer->label, model->name, state, offer->dim, offer->cos2, true};
    }
    return true;
}

/* An offer's dimension is left empty, so that nobody who joins on `dim` takes it for a label of that one. */
static bool list_all_ranks(listing *l, const ds_model *model, ds_error *err)
{
    ds_label_list own = ds_labels_of_model(&l->labels, model->record->id);
    ds_fit_record *fits = NULL;
    size_t fit_count = 0;
    if (own.count && !ds_record_list(l->study->store, &ds_fit_type, DS_KEY(model->record->id), 1, &l->scratch,
                                     &fits, &fit_count, err))
        return false;
    for (size_t i = 0; i < own.count; i++) {
        size_t dim = DS_NONE;
        for (size_t f = 0; f < fit_count; f++)
            if (fits[f].rank == own.records[i].rank)
                dim = ds_label_dim(&own.records[i], &fits[f]);
        bool moved = dim == DS_NONE;
        l->lines[l->count++] =
            (line){&own.records[i], model->name, moved ? "earlier fit" : "current", dim, NAN, moved};
    }
    return true;
}

static bool list(listing *l, const ds_model *only, ds_error *err)
{
    if (!ds_labels_load(l->study, &l->scratch, &l->labels, err) ||
        !(l->lines = ds_new(&l->scratch, line, l->labels.count, err)))
        return false;
    for (const ds_model *model = l->study->models; model < l->study->models + l->study->model_count; model++)
        if ((!only || model == only) && !(l->for_export ? list_all_ranks : list_at_rank)(l, model, err))
            return false;
    ds_label_list catches = ds_labels_of_model(&l->labels, 0);
    for (size_t i = 0; !only && i < catches.count; i++)
        l->lines[l->count++] = (line){&catches.records[i], "", "current", DS_NONE, NAN, false};
    qsort(l->lines, l->count, sizeof *l->lines, compare_lines);
    return true;
}

static ds_table *make_table(listing *l, const ds_model *only, ds_arena *arena, ds_error *err)
{
    ds_table *table = list(l, only, err) ? ds_table_new(arena, columns, DS_COUNT(columns), err) : NULL;
    for (size_t i = 0; table && i < l->count; i++)
        put_line(table, &l->lines[i]);
    ds_arena_free(&l->scratch);
    return table ? ds_table_finished(table, err) : NULL;
}

ds_table *ds_labels_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err)
{
    return make_table(&(listing){.study = study}, model, arena, err);
}

ds_table *ds_labels_export_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err)
{
    return make_table(&(listing){.study = study, .for_export = true}, model, arena, err);
}
