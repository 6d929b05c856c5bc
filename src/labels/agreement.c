/* How well raters agree. */
#include "labels/rating.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "labels/votes.h"
#include "study/columns.h"
#include "table/stats.h"

// clang-format off
#define LABEL_COLUMN {"label", "the majority's class, or tied", DS_COLUMN_TEXT, 0}
#define AGREEMENT_COLUMN {"agreement", "share of ratings that are the majority's", DS_COLUMN_NUMBER, 3}
#define DIFFICULTY_COLUMN {"difficulty", "mean difficulty, from 1 to 7", DS_COLUMN_NUMBER, 2}
// clang-format on

static const ds_column class_columns[] = {
    LABEL_COLUMN,
    {"dims", "dimensions with two or more raters", DS_COLUMN_INTEGER, 0},
    AGREEMENT_COLUMN,
    {"split_half", "median chance that two halves of the raters have one majority", DS_COLUMN_NUMBER, 3},
    {"split_half_mean", "the mean of that chance", DS_COLUMN_NUMBER, 3},
};
static const ds_column rater_columns[] = {
    {"rater", "who rated", DS_COLUMN_TEXT, 0},
    {"rated", "dimensions given a class", DS_COLUMN_INTEGER, 0},
    {"compared", "those that others rated too", DS_COLUMN_INTEGER, 0},
    AGREEMENT_COLUMN,
    {"repeats", "grids that were shown twice", DS_COLUMN_INTEGER, 0},
    {"consistency", "share of repeats given the same class", DS_COLUMN_NUMBER, 3},
    {"catches", "grids of random images", DS_COLUMN_INTEGER, 0},
    {"caught", "share of those called neither", DS_COLUMN_NUMBER, 3},
    DIFFICULTY_COLUMN,
};
static const ds_column dim_columns[] = {
    MODEL_COLUMN,
    DIM_COLUMN,
    LABEL_COLUMN,
    {"raters", "how many gave a class", DS_COLUMN_INTEGER, 0},
    AGREEMENT_COLUMN,
    {"split_half", "chance that two halves of the raters have one majority", DS_COLUMN_NUMBER, 3},
    DIFFICULTY_COLUMN,
};
static const ds_column confusion_columns[] = {
    LABEL_COLUMN,
    {"dissents", "ratings that differ from the majority", DS_COLUMN_NUMBER, 1},
};

/* The groups of dimensions: each majority class, and then these. */
enum { TIED = DS_CLASS_COUNT, ALL };

static const char *group_name(size_t group)
{
    if (group == ALL)
        return "all";
    if (group == TIED)
        return "tied";
    return ds_label_class_name(group);
}

typedef struct {
    double sum, count;
} average;

static void add(average *a, double value)
{
    a->sum += value;
    a->count++;
}

static double mean(average a)
{
    return a.count > 0 ? a.sum / a.count : NAN;
}

/* One answer. What it says nothing about is NaN. */
typedef struct {
    const ds_label_record *label;
    double agrees, consistent;
} answer;

typedef struct {
    size_t class; /* or TIED */
    ds_votes votes;
    double split_half;
} rated_dim;

typedef struct {
    const ds_label_list *labels;
    ds_rater_agreement *out;
    answer *answers;
    rated_dim *dims;
    size_t answer_count, dim_count;
} tally;

static ds_votes votes_on(const ds_label_list *own)
{
    ds_votes votes = {0};
    for (size_t i = 0; i < own->count; i++) {
        const ds_label_record *label = &own->records[i];
        for (size_t c = 0; label->trial == DS_TRIAL_FIRST && c < DS_CLASS_COUNT; c++)
            votes.of[c] += label->rater_count ? label->votes[c] : label->class == c;
    }
    return votes;
}

static size_t most_votes(const ds_votes *votes)
{
    size_t most = 0;
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        most = DS_MAX(most, votes->of[c]);
    return most;
}

static void take_answers(tally *counts, const ds_label_list *own, const ds_votes *votes)
{
    for (size_t i = 0; i < own->count; i++) {
        const ds_label_record *label = &own->records[i];
        if (label->rater_count || label->class >= DS_CLASS_COUNT)
            continue;

        answer a = {label, NAN, NAN};
        const ds_label_record *first =
            label->trial == DS_TRIAL_REPEAT ? ds_labels_by(own, label->rater, DS_TRIAL_FIRST) : NULL;
        if (first && first->class < DS_CLASS_COUNT)
            a.consistent = first->class == label->class;
        if (label->trial == DS_TRIAL_FIRST && ds_votes_total(votes) > 1)
            a.agrees = ds_votes_chance(votes, label->class);
        counts->answers[counts->answer_count++] = a;
    }
}

static size_t majority_of(const ds_votes *votes)
{
    for (size_t c = 0; c < DS_CLASS_COUNT; c++) {
        if (ds_votes_chance(votes, c) == 1)
            return c;
    }
    return TIED;
}

static double mean_difficulty(const ds_label_list *own)
{
    average difficulty = {0};
    for (size_t i = 0; i < own->count; i++) {
        if (own->records[i].difficulty && own->records[i].trial == DS_TRIAL_FIRST)
            add(&difficulty, own->records[i].difficulty);
    }
    return mean(difficulty);
}

static void take_dim(tally *counts, ds_address address)
{
    ds_label_list own = ds_labels_of(counts->labels, address);
    ds_votes votes = votes_on(&own);
    take_answers(counts, &own, &votes);

    size_t total = ds_votes_total(&votes);
    if (total < 2)
        return;

    size_t class = majority_of(&votes);
    rated_dim *dim = &counts->dims[counts->dim_count++];
    *dim = (rated_dim){class, votes, ds_votes_split_half(&votes)};

    ds_table *table = counts->out->dims;
    ds_table_add_row(table);
    ds_table_put_text(table, address.model->name);
    ds_table_put_number(table, (double)address.dim);
    ds_table_put_text(table, group_name(class));
    ds_table_put_number(table, (double)total);
    ds_table_put_number(table, (double)most_votes(&votes) / (double)total);
    ds_table_put_number(table, dim->split_half);
    ds_table_put_number(table, mean_difficulty(&own));
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        ds_table_put_number(table, (double)votes.of[c]);
}

/* Equal columns share their labels, which must count once. */
static bool repeats_a_column(const ds_fit_record *fit, size_t dim)
{
    for (size_t earlier = 0; earlier < dim; earlier++)
        if (fit->dims[earlier].hash == fit->dims[dim].hash)
            return true;
    return false;
}

/* `values` has room for one for each dimension. */
static void add_class_row(const tally *counts, size_t class, double *values)
{
    average agreement = {0};
    size_t count = 0;
    for (size_t i = 0; i < counts->dim_count; i++) {
        if (class != ALL && counts->dims[i].class != class)
            continue;
        agreement.sum += (double)most_votes(&counts->dims[i].votes);
        agreement.count += (double)ds_votes_total(&counts->dims[i].votes);
        values[count++] = counts->dims[i].split_half;
    }
    ds_sort_numbers(values, count);

    ds_table *table = counts->out->classes;
    ds_table_add_row(table);
    ds_table_put_text(table, group_name(class));
    ds_table_put_number(table, (double)count);
    ds_table_put_number(table, mean(agreement));
    ds_table_put_number(table, count ? ds_quantile(values, count, 0.5) : NAN);
    ds_table_put_number(table, ds_mean(values, count));
}

static void add_confusion_row(const tally *counts, ds_label_class class)
{
    double went[DS_CLASS_COUNT] = {0}, dissents = 0;
    for (size_t i = 0; i < counts->dim_count; i++)
        for (size_t c = 0; c < DS_CLASS_COUNT; c++)
            if (c != class)
                went[c] +=
                    ds_votes_chance(&counts->dims[i].votes, class) * (double)counts->dims[i].votes.of[c];
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        dissents += went[c];

    ds_table *table = counts->out->confusion;
    ds_table_add_row(table);
    ds_table_put_text(table, ds_label_class_name(class));
    ds_table_put_number(table, dissents);
    for (size_t c = 0; c < DS_CLASS_COUNT; c++)
        ds_table_put_number(table, c != class && dissents > 0 ? went[c] / dissents : NAN);
}

static void add_rater_row(ds_table *table, const answer *answers, size_t count)
{
    average agreement = {0}, consistency = {0}, caught = {0}, difficulty = {0};
    size_t rated = 0;
    for (size_t i = 0; i < count; i++) {
        const ds_label_record *label = answers[i].label;
        rated += label->trial == DS_TRIAL_FIRST;
        if (!isnan(answers[i].agrees))
            add(&agreement, answers[i].agrees);
        if (!isnan(answers[i].consistent))
            add(&consistency, answers[i].consistent);
        if (label->trial == DS_TRIAL_CATCH)
            add(&caught, label->class == DS_NEITHER);
        if (label->trial == DS_TRIAL_FIRST && label->difficulty)
            add(&difficulty, label->difficulty);
    }

    ds_table_add_row(table);
    ds_table_put_text(table, answers[0].label->rater);
    ds_table_put_number(table, (double)rated);
    const average shares[] = {agreement, consistency, caught};
    for (size_t i = 0; i < DS_COUNT(shares); i++) {
        ds_table_put_number(table, shares[i].count);
        ds_table_put_number(table, mean(shares[i]));
    }
    ds_table_put_number(table, mean(difficulty));
}

static int compare_raters(const void *a, const void *b)
{
    return strcmp(((const answer *)a)->label->rater, ((const answer *)b)->label->rater);
}

static void add_rater_rows(tally *counts)
{
    qsort(counts->answers, counts->answer_count, sizeof *counts->answers, compare_raters);
    for (size_t first = 0, end = 0; first < counts->answer_count; first = end) {
        while (end < counts->answer_count &&
               compare_raters(&counts->answers[first], &counts->answers[end]) == 0)
            end++;
        add_rater_row(counts->out->raters, counts->answers + first, end - first);
    }
}

static bool start_tables(ds_rater_agreement *out, ds_arena *arena, ds_error *err)
{
    out->classes = ds_table_new(arena, class_columns, DS_COUNT(class_columns), err);
    out->raters = ds_table_new(arena, rater_columns, DS_COUNT(rater_columns), err);
    out->dims = ds_table_new(arena, dim_columns, DS_COUNT(dim_columns), err);
    out->confusion = ds_table_new(arena, confusion_columns, DS_COUNT(confusion_columns), err);
    if (!out->classes || !out->raters || !out->dims || !out->confusion)
        return false;

    for (size_t c = 0; c < DS_CLASS_COUNT; c++) {
        const char *name = ds_label_class_name(c);
        ds_table_add_column(out->dims, &(ds_column){name, "votes for this class", DS_COLUMN_INTEGER, 0});
        ds_table_add_column(out->confusion, &(ds_column){name, "share of the dissents", DS_COLUMN_NUMBER, 3});
    }
    return true;
}

bool ds_rater_agreement_make(const ds_study *study, const ds_label_list *labels, ds_arena *arena,
                             ds_rater_agreement *agreement, ds_error *err)
{
    tally counts = {.labels = labels,
                    .out = agreement,
                    .answers = ds_new(arena, answer, labels->count, err),
                    .dims = ds_new(arena, rated_dim, labels->count, err)};
    double *values = ds_new(arena, double, labels->count, err);
    if (!counts.answers || !counts.dims || !values)
        return false;
    if (!start_tables(agreement, arena, err))
        return false;

    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        for (size_t dim = 0; model->fit && dim < model->fit->width; dim++) {
            if (!repeats_a_column(model->fit, dim))
                take_dim(&counts, (ds_address){model, dim});
        }
    }
    ds_label_list catches = ds_labels_of_model(labels, 0);
    take_answers(&counts, &catches, &(ds_votes){0});

    add_class_row(&counts, ALL, values);
    for (size_t c = 0; c < DS_CLASS_COUNT; c++) {
        add_class_row(&counts, c, values);
        add_confusion_row(&counts, c);
    }
    add_class_row(&counts, TIED, values);
    add_rater_rows(&counts);

    const ds_table *tables[] = {agreement->classes, agreement->raters, agreement->dims, agreement->confusion};
    for (size_t i = 0; i < DS_COUNT(tables); i++) {
        if (!ds_table_check(tables[i], err))
            return false;
    }
    return true;
}
