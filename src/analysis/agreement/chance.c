/* Each rater's answers are shuffled over the dimensions that they rated, which keeps their taste for one
 * class. The votes of a crowd have no names, and are shuffled together. */
#include "analysis/agreement/chance.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "labels/votes.h"
#include "table/stats.h"

/* Large crowds get fewer shuffles, so that about this many votes are moved in all. */
enum { MOVED_VOTES = 200000000, MOST_SHUFFLES = 999, LEAST_SHUFFLES = 39 };
/* Split-half agreement is slow, and is taken from only enough shuffles to have so many dimensions. */
enum { SPLIT_DIMS = 500 };

typedef struct {
    const char *rater;
    uint32_t dim, class; /* a row of the table, and what was said of it */
} ballot;

typedef struct {
    size_t ballot_count, dim_count;
    ballot *ballots;    /* by rater */
    size_t *first_of;   /* per ballot, its rater's first */
    ds_votes *votes;    /* per dimension */
    double *split_half; /* likewise */
} poll;

static int compare_ballots(const void *a, const void *b)
{
    const ballot *first = a, *second = b;
    int order = strcmp(first->rater, second->rater);
    if (order)
        return order;
    if (first->dim != second->dim)
        return first->dim < second->dim ? -1 : 1;
    return (int)first->class - (int)second->class;
}

/* Without room for the ballots, it only counts them. */
static void add_ballots(poll *p, const ds_label_record *label, size_t dim)
{
    if (label->trial != DS_TRIAL_FIRST)
        return;

    for (uint32_t class = 0; class < DS_CLASS_COUNT; class ++) {
        size_t votes = label->rater_count ? label->votes[class] : label->class == class;
        for (size_t i = 0; p->ballots && i < votes; i++)
            p->ballots[p->ballot_count + i] = (ballot){label->rater, (uint32_t)dim, class};
        p->ballot_count += votes;
    }
}

static void collect_ballots(const ds_run *run, const ds_label_list *labels, const ds_table *dims, poll *p)
{
    p->ballot_count = 0;
    for (size_t row = 0; row < dims->row_count; row++) {
        ds_address dim = {ds_study_find(run->study, ds_get_text(dims, row, "model")),
                          (size_t)ds_get_number(dims, row, "dim")};
        ds_label_list own = ds_labels_of(labels, dim);
        for (size_t i = 0; i < own.count; i++)
            add_ballots(p, &own.records[i], row);
    }
}

static bool start_poll(ds_run *run, const ds_label_list *labels, const ds_table *dims, poll *p,
                       ds_arena *arena)
{
    *p = (poll){.dim_count = dims->row_count};
    collect_ballots(run, labels, dims, p);
    if (!ds_run_check_memory(run, (double)p->ballot_count * (sizeof(ballot) + sizeof(size_t)),
                             "choose fewer models with --where"))
        return false;

    p->votes = ds_few(arena, ds_votes, p->dim_count);
    p->split_half = ds_few(arena, double, p->dim_count);
    p->ballots = ds_new(arena, ballot, p->ballot_count, run->err);
    p->first_of = ds_new(arena, size_t, p->ballot_count, run->err);
    if (!p->ballots || !p->first_of)
        return false;

    collect_ballots(run, labels, dims, p);
    qsort(p->ballots, p->ballot_count, sizeof *p->ballots, compare_ballots);
    for (size_t i = 1; i < p->ballot_count; i++) {
        bool is_same_rater = strcmp(p->ballots[i].rater, p->ballots[i - 1].rater) == 0;
        p->first_of[i] = is_same_rater ? p->first_of[i - 1] : i;
    }
    return true;
}

static void shuffle_answers(poll *p, ds_random *random)
{
    for (size_t i = 0; i < p->ballot_count; i++) {
        size_t first = p->first_of[i];
        ballot *other = &p->ballots[first + ds_random_below(random, (uint32_t)(i - first + 1))];
        uint32_t class = other->class;
        other->class = p->ballots[i].class;
        p->ballots[i].class = class;
    }
}

/* Returns how many votes are with their dimension's majority. */
static size_t count_votes(poll *p)
{
    memset(p->votes, 0, p->dim_count * sizeof *p->votes);
    for (size_t i = 0; i < p->ballot_count; i++)
        p->votes[p->ballots[i].dim].of[p->ballots[i].class]++;

    size_t agreeing = 0;
    for (size_t dim = 0; dim < p->dim_count; dim++) {
        size_t most = 0;
        for (size_t class = 0; class < DS_CLASS_COUNT; class ++)
            most = DS_MAX(most, p->votes[dim].of[class]);
        agreeing += most;
    }
    return agreeing;
}

static double median_split_half(poll *p)
{
    for (size_t dim = 0; dim < p->dim_count; dim++)
        p->split_half[dim] = ds_votes_split_half(&p->votes[dim]);
    ds_sort_numbers(p->split_half, p->dim_count);
    return ds_quantile(p->split_half, p->dim_count, 0.5);
}

static bool shuffle_poll(const ds_run *run, poll *p, ds_chance_agreement *chance)
{
    size_t affordable = MOVED_VOTES / DS_MAX(p->ballot_count, (size_t)1);
    size_t shuffles = DS_MAX(DS_MIN(affordable, (size_t)MOST_SHUFFLES), (size_t)LEAST_SHUFFLES);
    size_t real = count_votes(p);

    ds_random random = ds_random_start(0, 0);
    ds_moments agreement = {0}, split_half = {0};
    size_t as_high = 0;
    for (size_t i = 0; i < shuffles; i++) {
        if (!ds_progress_report(run->resources.progress, (double)i / (double)shuffles, run->err,
                                "shuffling answers"))
            return false;

        shuffle_answers(p, &random);
        size_t agreeing = count_votes(p);
        as_high += agreeing >= real;
        ds_moments_add(&agreement, (double)agreeing / (double)p->ballot_count);
        if (i * p->dim_count < SPLIT_DIMS)
            ds_moments_add(&split_half, median_split_half(p));
    }

    *chance = (ds_chance_agreement){agreement.mean, split_half.mean,
                                    (double)(as_high + 1) / (double)(shuffles + 1)};
    return true;
}

bool ds_agreement_by_chance(ds_run *run, const ds_label_list *labels, const ds_table *dims,
                            ds_chance_agreement *chance)
{
    ds_arena arena = {0};
    poll p;
    bool ok = start_poll(run, labels, dims, &p, &arena);
    if (ok)
        ok = shuffle_poll(run, &p, chance);
    ds_arena_free(&arena);
    return ok;
}
