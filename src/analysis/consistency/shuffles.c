/* The labels are dealt out anew over the images, alike for all models, which keeps all that the dimensions
 * have in common. A large study is tested on a sample of its images. The real labels are measured on that
 * sample too, so the test stays exact. */
#include "analysis/consistency/shuffles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "method/consistency.h"
#include "table/stats.h"

/* The sample has about this many loadings, within the limits on its images. */
enum { SAMPLED_LOADINGS = 8000000, LEAST_SAMPLED = 500, MOST_SAMPLED = 5000 };
/* η² says nothing of classes with one image, so a sample is of few enough classes to have this many in each.
 */
enum { SAMPLED_PER_CLASS = 8 };

typedef struct {
    int32_t class; /* 0 for an amount */
    uint32_t row;
} place;

typedef struct {
    ds_run *run;
    const ds_image_label *label;
    ds_random random;
    ds_arena arena;

    place *places;
    ds_label_design design;
    size_t deal_count; /* the first is the real one */
    uint32_t *deals;
    float *shares; /* deals × dimensions */
} test;

static int compare_places(const void *a, const void *b)
{
    const place *first = a, *second = b;
    if (first->class != second->class)
        return first->class < second->class ? -1 : 1;
    return first->row < second->row ? -1 : 1;
}

static size_t sample_size(const ds_run *run)
{
    size_t affordable = DS_MAX(SAMPLED_LOADINGS / run->dim_count, (size_t)LEAST_SAMPLED);
    return DS_MIN(DS_MIN(affordable, (size_t)MOST_SAMPLED), run->study->images->count);
}

static bool draw_sample(test *t)
{
    const ds_labelling *labelling = t->label->labelling;
    size_t rows = t->run->study->images->count;
    size_t wanted = sample_size(t->run);
    uint32_t *order = ds_new(&t->arena, uint32_t, rows, t->run->err);
    bool *is_taken = ds_new(&t->arena, bool, labelling->class_count, t->run->err);
    t->places = ds_new(&t->arena, place, wanted, t->run->err);
    if (!order || !is_taken || !t->places)
        return false;

    for (size_t row = 0; row < rows; row++)
        order[row] = (uint32_t)row;
    ds_random_shuffle(&t->random, order, rows);

    size_t classes_left = wanted == rows ? rows : wanted / SAMPLED_PER_CLASS;
    for (size_t i = 0; i < rows && t->design.places < wanted; i++) {
        int32_t class = labelling->of_row[order[i]];
        if (class == DS_UNLABELLED)
            continue;
        if (t->label->amounts)
            class = 0;

        if (!is_taken[class] && classes_left > 0) {
            is_taken[class] = true;
            classes_left--;
        }
        if (is_taken[class])
            t->places[t->design.places++] = (place){class, order[i]};
    }

    qsort(t->places, t->design.places, sizeof *t->places, compare_places);
    return true;
}

static void weigh_classes(test *t)
{
    ds_label_design *design = &t->design;
    for (size_t first = 0, end = 0; first < design->places; first = end) {
        while (end < design->places && t->places[end].class == t->places[first].class)
            end++;

        design->ends[design->group_count++] = end;
        for (size_t i = first; i < end; i++)
            design->weights[i] = (float)(1 / sqrt((double)(end - first)));
    }
}

static void weigh_amounts(test *t)
{
    ds_label_design *design = &t->design;
    ds_moments moments = {0};
    for (size_t i = 0; i < design->places; i++)
        ds_moments_add(&moments, t->label->amounts[t->places[i].row]);

    design->ends[design->group_count++] = design->places;
    for (size_t i = 0; moments.squares > 0 && i < design->places; i++) {
        double amount = t->label->amounts[t->places[i].row];
        design->weights[i] = (float)((amount - moments.mean) / sqrt(moments.squares));
    }
}

static bool deal_labels(test *t)
{
    size_t places = t->design.places;
    t->design.ends = ds_new(&t->arena, size_t, places, t->run->err);
    t->design.weights = ds_new(&t->arena, float, places, t->run->err);
    t->deals = ds_new(&t->arena, uint32_t, (t->deal_count * places), t->run->err);
    if (!t->design.ends || !t->design.weights || !t->deals)
        return false;

    if (t->label->amounts)
        weigh_amounts(t);
    else
        weigh_classes(t);

    for (size_t d = 0; d < t->deal_count; d++) {
        uint32_t *deal = t->deals + d * places;
        for (size_t i = 0; i < places; i++)
            deal[i] = (uint32_t)i;
        if (d > 0)
            ds_random_shuffle(&t->random, deal, places);
    }
    return true;
}

static bool explain_model(const test *t, size_t m, ds_arena *arena)
{
    const ds_run *run = t->run;
    const ds_fit_record *fit = run->models[m]->fit;
    const float *w = ds_fit_read(run->study->store, fit, 0, arena, run->err);
    float *sample = ds_new(arena, float, (t->design.places * fit->width), run->err);
    if (!w || !sample)
        return false;

    for (size_t i = 0; i < t->design.places; i++)
        memcpy(sample + i * fit->width, w + t->places[i].row * fit->width, fit->width * sizeof *w);
    return ds_explained_by_deals(&t->design, sample, fit->width, t->deals, t->deal_count,
                                 t->shares + run->first_dim[m], run->dim_count, run->err);
}

static bool explain_all(test *t, const ds_progress *progress)
{
    const ds_run *run = t->run;
    t->shares = ds_new(&t->arena, float, (t->deal_count * run->dim_count), run->err);
    if (!t->shares)
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        if (!ds_run_pools_model(run, m))
            continue;
        if (!ds_progress_report(progress, (double)m / (double)run->model_count, run->err, "shuffling labels"))
            return false;

        ds_arena arena = {0};
        bool ok = explain_model(t, m, &arena);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

/* The share of the values that are as far from their mean as the first. */
static double two_sided_p(const double *values, size_t count)
{
    double mean = ds_mean(values, count);
    size_t as_far = 0;
    for (size_t i = 0; i < count; i++)
        as_far += !(fabs(values[i] - mean) < fabs(values[0] - mean));
    return (double)as_far / (double)count;
}

static bool correlate_deals(test *t, ds_within *within)
{
    ds_run *run = t->run;
    size_t count = run->dim_count;
    double *u = ds_run_pooled(run, within->dims, "universality");
    const double *real = ds_run_pooled(run, within->dims, "eta2");
    for (size_t i = 0; i < count; i++)
        u[i] = isnan(real[i]) ? NAN : u[i];

    double *u_ranks = ds_few(&t->arena, double, count);
    double *shares = ds_few(&t->arena, double, count);
    double *rho = ds_new(&t->arena, double, t->deal_count, run->err);
    double *r = ds_new(&t->arena, double, t->deal_count, run->err);
    if (!rho || !r || !ds_ranks(u, count, u_ranks, run->err))
        return false;

    for (size_t d = 0; d < t->deal_count; d++) {
        for (size_t i = 0; i < count; i++)
            shares[i] = isnan(u[i]) ? NAN : t->shares[d * count + i];
        r[d] = ds_pearson(u, shares, count).r;

        if (!ds_ranks(shares, count, shares, run->err))
            return false;
        rho[d] = ds_pearson(u_ranks, shares, count).r;
    }

    ds_dim_relation_require(&within->pooled, two_sided_p(rho, t->deal_count), two_sided_p(r, t->deal_count));
    return true;
}

static bool run_test(test *t, ds_within *within, const ds_progress *progress)
{
    const ds_run *run = t->run;
    double per_deal = (double)(sample_size(run) + run->dim_count);
    double of_model = (double)((run->study->images->count + sample_size(run)) * run->widest);
    if (!ds_run_check_memory(run, ((double)t->deal_count * per_deal + of_model) * sizeof(float),
                             "lower --shuffles"))
        return false;

    if (!draw_sample(t) || !deal_labels(t))
        return false;
    if (!explain_all(t, progress))
        return false;
    return correlate_deals(t, within);
}

bool ds_test_by_shuffled_labels(ds_run *run, const ds_image_label *label, ds_within *within,
                                const ds_progress *progress)
{
    test t = {.run = run,
              .label = label,
              .random = ds_random_start(ds_run_seed(run), 0),
              .deal_count = 1 + (size_t)ds_request_number(run->request, "shuffles")};
    bool ok = run_test(&t, within, progress);
    ds_arena_free(&t.arena);
    return ok;
}
