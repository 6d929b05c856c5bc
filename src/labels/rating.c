/* The order in which a rater sees the grids. */
#include "labels/rating.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/random.h"

enum { LEAST_REPEAT_GAP = 3, GRID_NUMBERS = 1000000000 };

typedef struct {
    double place;
    ds_rating_trial trial;
} placed;

static int compare_places(const void *left, const void *right)
{
    const placed *a = left, *b = right;
    if (a->place != b->place)
        return DS_COMPARE(a->place, b->place);
    return DS_COMPARE(a->trial.dim.dim, b->trial.dim.dim);
}

static uint64_t identity(ds_address dim)
{
    return ds_hash_number(ds_hash_text(0, dim.model->name), dim.model->fit->dims[dim.dim].hash);
}

/* Returns how many there are, at the places 0, 1, 2... *set stands for all of them together. */
static size_t place_firsts(const ds_address *dims, size_t count, uint64_t seed, placed *items, uint64_t *set)
{
    size_t live = 0;
    for (size_t i = 0; i < count; i++) {
        if (dims[i].model->fit->dims[dims[i].dim].dead)
            continue;

        ds_random random = ds_random_start(seed, identity(dims[i]));
        items[live++] = (placed){ds_random_uniform(&random), {.kind = DS_TRIAL_FIRST, .dim = dims[i]}};
        *set += identity(dims[i]);
    }

    qsort(items, live, sizeof *items, compare_places);
    for (size_t i = 0; i < live; i++)
        items[i].place = (double)i;
    return live;
}

static size_t share_of(size_t count, double share)
{
    return share > 0 ? (size_t)lround(fmin(share, 1) * (double)count) : 0;
}

static ds_label_class answer_to(const ds_label_list *labels, const ds_rating_trial *trial, const char *rater)
{
    ds_label_list own = trial->kind == DS_TRIAL_CATCH ? ds_labels_of_column(labels, 0, trial->grid)
                                                      : ds_labels_of(labels, trial->dim);
    const ds_label_record *label = ds_labels_by(&own, rater, trial->kind);
    return label ? label->class : DS_NO_CLASS;
}

/* The earliest are repeated, since they leave most time to forget. */
static void place_repeats(const placed *firsts, size_t live, ds_random random, placed *repeats, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double from = (double)(i + LEAST_REPEAT_GAP);
        double span = fmax((double)live - from, 1);
        repeats[i].place = from + span * ds_random_uniform(&random);
        repeats[i].trial = (ds_rating_trial){.kind = DS_TRIAL_REPEAT, .dim = firsts[i].trial.dim};
    }
}

static void place_catches(size_t live, ds_random random, placed *catches, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t grid = ds_random_below(&random, GRID_NUMBERS);
        catches[i].place = (double)live * ds_random_uniform(&random);
        catches[i].trial = (ds_rating_trial){.kind = DS_TRIAL_CATCH, .grid = grid};
    }
}

bool ds_rating_plan_make(const ds_label_list *labels, const ds_address *dims, size_t count,
                         const ds_rating_options *options, ds_arena *arena, ds_rating_plan *plan,
                         ds_error *err)
{
    /* At most a repeat and a catch for each dimension. */
    placed *items = ds_new(arena, placed, 3 * count, err);
    if (!items)
        return false;

    uint64_t seed = ds_hash_text(ds_hash_number(0, options->seed), options->rater);
    uint64_t set = 0;
    size_t live = place_firsts(dims, count, seed, items, &set);

    size_t repeats = share_of(live, options->repeats);
    size_t catches = share_of(live, options->catches);
    size_t total = live + repeats + catches;
    place_repeats(items, live, ds_random_start(seed, set), items + live, repeats);
    place_catches(live, ds_random_start(seed, set + 1), items + live + repeats, catches);
    qsort(items, total, sizeof *items, compare_places);

    *plan =
        (ds_rating_plan){.trials = ds_new(arena, ds_rating_trial, total, err), .count = total, .next = total};
    if (!plan->trials)
        return false;

    for (size_t i = 0; i < total; i++) {
        plan->trials[i] = items[i].trial;
        plan->trials[i].answer = answer_to(labels, &items[i].trial, options->rater);
        if (plan->trials[i].answer == DS_NO_CLASS)
            plan->next = DS_MIN(plan->next, i);
    }
    return true;
}

static bool holds(const ds_top_list *top, const int32_t *categories, uint32_t row)
{
    for (size_t i = 0; i < top->count; i++)
        if (top->rows[i] == row || (categories && categories[top->rows[i]] == categories[row]))
            return true;
    return false;
}

void ds_catch_grid(const ds_study *study, uint32_t grid, ds_top_list *top)
{
    enum { TRIES_FOR_NEW_CATEGORY = 200 };
    const ds_images_record *images = study->images;
    ds_random random = ds_random_start(grid, images->count);
    *top = (ds_top_list){0};

    /* Like a real grid, it shows each category once for as long as it can. */
    for (size_t tries = 0; top->count < DS_MIN(images->count, (size_t)DS_STORED_TOP); tries++) {
        uint32_t row = ds_random_below(&random, (uint32_t)images->count);
        bool capped = images->categories.class_count && tries < TRIES_FOR_NEW_CATEGORY;
        if (holds(top, capped ? images->categories.of_row : NULL, row))
            continue;

        top->loadings[top->count] = 1;
        top->rows[top->count++] = row;
        tries = 0;
    }
}
