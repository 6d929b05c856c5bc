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
} label_line;

static int compare_lines(const void *left, const void *right)
{
    const label_line *a = left;
    const label_line *b = right;
    int orders[] = {
        !*a->model - !*b->model, /* catch grids come last */
        strcmp(a->model, b->model),
        DS_COMPARE(a->label->rank, b->label->rank),
        DS_COMPARE(a->dim, b->dim),
        DS_COMPARE(a->label->dim, b->label->dim),
        strcmp(a->label->rater, b->label->rater),
        DS_COMPARE(a->label->trial, b->label->trial),
        DS_COMPARE(a->label->column, b->label->column),
    };

    for (size_t i = 0; i < DS_COUNT(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return 0;
}

static void put_if(ds_table *table, bool known, uint64_t number)
{
    ds_table_put_number(table, known ? (double)number : NAN);
}

static ds_short_text time_text(uint64_t since_1970)
{
    ds_short_text when = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)since_1970}, &parts))
        strftime(when.text, sizeof when.text, DS_LABEL_TIME_FORMAT, &parts);
    return when;
}

/* The letter keeps a spreadsheet from reading it as a number. */
static ds_short_text hash_text(uint64_t column)
{
    ds_short_text hash;
    snprintf(hash.text, sizeof hash.text, "h%016" PRIx64, column);
    return hash;
}

static void put_votes(ds_table *table, const ds_label_record *label)
{
    bool are_known = false;
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        are_known |= label->votes[i] > 0;

    put_if(table, label->rater_count, label->rater_count);
    for (size_t i = 0; i < DS_CLASS_COUNT; i++)
        put_if(table, are_known, label->votes[i]);
}

static void put_line(ds_table *table, const label_line *line)
{
    const ds_label_record *label = line->label;
    ds_table_add_row(table);
    ds_table_put_text(table, line->model);
    put_if(table, line->dim != DS_NONE, line->dim);
    ds_table_put_text(table, ds_label_class_name(label->class));
    ds_table_put_text(table, label->note);
    ds_table_put_text(table, label->rater);

    ds_table_put_text(table, line->state);
    ds_table_put_number(table, line->cos2);
    put_if(table, line->moved, label->dim);

    put_if(table, label->difficulty, label->difficulty);
    ds_table_put_text(table, ds_trial_kind_name(label->trial));
    ds_table_put_text(table, time_text(label->time).text);
    put_if(table, label->rank, label->rank);
    ds_table_put_text(table, hash_text(label->column).text);
    put_votes(table, label);
}

typedef struct {
    const ds_study *study;
    ds_arena scratch;
    ds_label_list labels;
    label_line *lines;
    size_t count;
} label_listing;

typedef bool model_lister(label_listing *listing, const ds_model *model, ds_error *err);

static void add_line(label_listing *listing, label_line line)
{
    listing->lines[listing->count++] = line;
}

static const char *state_of(const ds_offer *offer)
{
    if (offer->superseded)
        return "superseded";
    return offer->dim == DS_NONE ? "unplaced" : "offered";
}

static bool list_at_rank(label_listing *listing, const ds_model *model, ds_error *err)
{
    ds_label_list own = ds_labels_of_model(&listing->labels, model->record->id);
    for (size_t i = 0; i < own.count; i++) {
        size_t dim = ds_label_dim(&own.records[i], model->fit);
        if (dim != DS_NONE)
            add_line(listing, (label_line){&own.records[i], model->name, "current", dim, NAN, false});
    }

    ds_offer *offers = NULL;
    size_t count = 0;
    if (!ds_labels_offers(listing->study, &listing->labels, model, &listing->scratch, &offers, &count, err))
        return false;

    for (const ds_offer *offer = offers; offer < offers + count; offer++)
        add_line(listing,
                 (label_line){offer->label, model->name, state_of(offer), offer->dim, offer->cos2, true});
    return true;
}

static size_t dim_at_own_rank(const ds_label_record *label, const ds_fit_record *fits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fits[i].rank == label->rank)
            return ds_label_dim(label, &fits[i]);
    }
    return DS_NONE;
}

/* An offer's dimension is left empty, so that nobody who joins on `dim` takes it for a label of that one. */
static bool list_all_ranks(label_listing *listing, const ds_model *model, ds_error *err)
{
    ds_label_list own = ds_labels_of_model(&listing->labels, model->record->id);
    if (!own.count)
        return true;

    ds_fit_record *fits = NULL;
    size_t fit_count = 0;
    ds_key key = DS_KEY(model->record->id);
    if (!ds_record_list(listing->study->store, &ds_fit_type, key, 1, &listing->scratch, &fits, &fit_count,
                        err))
        return false;

    for (size_t i = 0; i < own.count; i++) {
        size_t dim = dim_at_own_rank(&own.records[i], fits, fit_count);
        bool moved = dim == DS_NONE;
        add_line(listing, (label_line){&own.records[i], model->name, moved ? "earlier fit" : "current", dim,
                                       NAN, moved});
    }
    return true;
}

static bool list(label_listing *listing, const ds_model *only, model_lister *list_model, ds_error *err)
{
    const ds_study *study = listing->study;
    if (!ds_labels_load(study, &listing->scratch, &listing->labels, err))
        return false;
    listing->lines = ds_new(&listing->scratch, label_line, listing->labels.count, err);
    if (!listing->lines)
        return false;

    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        if ((!only || model == only) && !list_model(listing, model, err))
            return false;
    }

    ds_label_list catches = ds_labels_of_model(&listing->labels, 0);
    for (size_t i = 0; !only && i < catches.count; i++)
        add_line(listing, (label_line){&catches.records[i], "", "current", DS_NONE, NAN, false});

    qsort(listing->lines, listing->count, sizeof *listing->lines, compare_lines);
    return true;
}

static ds_table *make_table(const ds_study *study, const ds_model *only, model_lister *list_model,
                            ds_arena *arena, ds_error *err)
{
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    label_listing listing = {.study = study};
    bool ok = list(&listing, only, list_model, err);
    for (size_t i = 0; ok && i < listing.count; i++)
        put_line(table, &listing.lines[i]);

    ds_arena_free(&listing.scratch);
    return ok ? ds_table_finished(table, err) : NULL;
}

ds_table *ds_labels_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err)
{
    return make_table(study, model, list_at_rank, arena, err);
}

ds_table *ds_labels_export_table(const ds_study *study, const ds_model *model, ds_arena *arena, ds_error *err)
{
    return make_table(study, model, list_all_ranks, arena, err);
}
