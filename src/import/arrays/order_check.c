#include "import/arrays/order_check.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/small.h"

enum { STORE, NATURAL, BYTE, ORDERS };

enum {
    SAMPLE = 128, /* rows */
    RUN = 8,      /* of neighbours in the sample, so that some share a category */
    LEAST_SAMPLE = 8,
    SKETCH = 256, /* values that stand for a row */
    WITNESS_LIMIT = 8,
};

/* Another order is clearly favoured if its partial correlation is twice the assumed one's, and above it by
 * the larger of a fixed margin and so many standard errors. */
#define LEAST_RATIO 2.0
#define LEAST_MARGIN 0.15
#define STANDARD_ERRORS 5.0
/* Orders whose similarities correlate more than this cannot be told apart. */
#define SAME_STRUCTURE 0.999

/* The similarities within the sample, pair by pair, under each order. */
typedef struct {
    const char *name;
    bool order_is_assumed;
    float *pairs[ORDERS];
} witness;

struct ds_order_check {
    const ds_images_record *images;
    ds_arena *arena;

    size_t rows, pair_count;         /* of the sample; 0 if there is nothing to check */
    size_t image_at[ORDERS][SAMPLE]; /* what each order takes a row of the sample for */

    size_t *slot_of_image; /* DS_NONE for one that is not needed */
    double (*sketches)[SKETCH];

    witness *models;
    size_t model_count;
};

static const ds_row_order ORDER_KINDS[ORDERS] = {DS_ORDER_STORE, DS_ORDER_NATURAL, DS_ORDER_BYTE};
static const char *const ORDER_WORDS[ORDERS] = {"store", "natural", "byte"};
static const char *const ORDER_EXAMPLES[ORDERS] = {"", "1, 2, 10", "1, 10, 2"};

/* Evenly spaced runs among the rows on which natural order and byte order differ. */
static bool draw_sample(ds_order_check *check, ds_arena *scratch, ds_error *err)
{
    size_t count = check->images->count;
    const size_t *orders[ORDERS];
    for (size_t order = 0; order < ORDERS; order++) {
        orders[order] = ds_images_in_order(check->images, ORDER_KINDS[order], scratch, err);
        if (!orders[order])
            return false;
    }

    size_t *moved = ds_new(scratch, size_t, count, err);
    if (!moved)
        return false;
    size_t moved_count = 0;
    for (size_t row = 0; row < count; row++)
        if (orders[NATURAL][row] != orders[BYTE][row])
            moved[moved_count++] = row;
    if (moved_count < LEAST_SAMPLE)
        return true;

    check->rows = DS_MIN(moved_count, SAMPLE);
    check->pair_count = check->rows * (check->rows - 1) / 2;
    for (size_t i = 0; i < check->rows; i++) {
        size_t run_start = (i - i % RUN) * moved_count / check->rows;
        for (size_t order = 0; order < ORDERS; order++)
            check->image_at[order][i] = orders[order][moved[run_start + i % RUN]];
    }
    return true;
}

static bool assign_slots(ds_order_check *check, ds_error *err)
{
    check->slot_of_image = ds_new(check->arena, size_t, check->images->count, err);
    check->sketches = ds_arena_alloc(check->arena, (size_t)ORDERS * SAMPLE, sizeof *check->sketches, err);
    if (!check->slot_of_image || !check->sketches)
        return false;

    for (size_t image = 0; image < check->images->count; image++)
        check->slot_of_image[image] = DS_NONE;
    for (size_t order = 0; order < ORDERS; order++)
        for (size_t i = 0; i < check->rows; i++)
            check->slot_of_image[check->image_at[order][i]] = order * SAMPLE + i;
    return true;
}

ds_order_check *ds_order_check_new(const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    ds_order_check *check = ds_one(arena, ds_order_check);
    check->images = images;
    check->arena = arena;

    ds_arena scratch = {0};
    bool ok = draw_sample(check, &scratch, err);
    ds_arena_free(&scratch);
    if (!ok || (check->rows && !assign_slots(check, err)))
        return NULL;
    return check;
}

/* Sums with random signs keep inner products (Charikar, Chen and Farach-Colton 2002). */
void ds_order_check_offer(ds_order_check *check, size_t image, const double *values, size_t columns)
{
    if (!check->rows || check->slot_of_image[image] == DS_NONE)
        return;

    double *sketch = check->sketches[check->slot_of_image[image]];
    memset(sketch, 0, sizeof *check->sketches);
    ds_random signs = ds_random_start(0, 0);
    for (size_t column = 0; column < columns; column++)
        sketch[column % SKETCH] += ds_random_next(&signs) & 1 ? values[column] : -values[column];
}

static const double *sketch_at(const ds_order_check *check, size_t order, size_t i)
{
    return check->sketches[check->slot_of_image[check->image_at[order][i]]];
}

static double centred_product(const double *a, const double *b, const double *mean)
{
    double sum = 0;
    for (size_t k = 0; k < SKETCH; k++)
        sum += (a[k] - mean[k]) * (b[k] - mean[k]);
    return sum;
}

static void fill_cosines(const ds_order_check *check, size_t order, float *pairs)
{
    double mean[SKETCH] = {0};
    for (size_t i = 0; i < check->rows; i++)
        for (size_t k = 0; k < SKETCH; k++)
            mean[k] += sketch_at(check, order, i)[k] / (double)check->rows;

    double lengths[SAMPLE];
    for (size_t i = 0; i < check->rows; i++) {
        const double *own = sketch_at(check, order, i);
        lengths[i] = sqrt(centred_product(own, own, mean));
        for (size_t j = 0; j < i; j++) {
            double scale = lengths[i] * lengths[j];
            double product = centred_product(own, sketch_at(check, order, j), mean);
            *pairs++ = scale > 0 ? (float)(product / scale) : 0;
        }
    }
}

static void fill_shared_categories(const ds_order_check *check, size_t order, float *pairs)
{
    const int32_t *category = check->images->categories.of_row;
    const size_t *images = check->image_at[order];
    for (size_t i = 0; i < check->rows; i++)
        for (size_t j = 0; j < i; j++)
            *pairs++ = category[images[i]] == category[images[j]] ? 1 : 0;
}

typedef void pair_filler(const ds_order_check *check, size_t order, float *pairs);

static bool take_testimony(const ds_order_check *check, pair_filler *fill, witness *from, ds_error *err)
{
    for (size_t order = 0; order < ORDERS; order++) {
        from->pairs[order] = ds_new(check->arena, float, check->pair_count, err);
        if (!from->pairs[order])
            return false;
        fill(check, order, from->pairs[order]);
    }
    return true;
}

bool ds_order_check_add(ds_order_check *check, const char *model, bool order_is_assumed, ds_error *err)
{
    if (!check->rows)
        return true;

    witness added = {.name = model, .order_is_assumed = order_is_assumed};
    if (!take_testimony(check, fill_cosines, &added, err))
        return false;
    ds_append(check->arena, check->models, check->model_count, added);
    return true;
}

static bool offer_stored(ds_order_check *check, ds_store *store, const ds_features_record *features,
                         ds_arena *scratch, ds_error *err)
{
    double *values = ds_new(scratch, double, features->columns, err);
    if (!values)
        return false;

    for (size_t image = 0; image < features->rows; image++) {
        if (check->slot_of_image[image] == DS_NONE)
            continue;
        if (!ds_features_read(store, features, image, 1, values, err))
            return false;
        ds_order_check_offer(check, image, values, features->columns);
    }
    return true;
}

static bool add_stored_model(ds_order_check *check, ds_store *store, const ds_model_record *model,
                             ds_arena *scratch, ds_error *err)
{
    /* What this import replaces may be what was wrong. */
    for (size_t i = 0; i < check->model_count; i++)
        if (!strcmp(check->models[i].name, model->name))
            return true;

    ds_features_record *features = NULL;
    if (!ds_record_get(store, &ds_features_type, DS_KEY(model->id, check->images->set), scratch, &features,
                       err))
        return false;
    if (!features || features->rows != check->images->count || features->observed_pairs > 0)
        return true;

    if (!offer_stored(check, store, features, scratch, err))
        return false;
    return ds_order_check_add(check, model->name, false, err);
}

static bool add_stored_models(ds_order_check *check, ds_store *store, ds_error *err)
{
    ds_model_record *models = NULL;
    size_t count = 0;
    if (!ds_record_list(store, &ds_model_type, DS_KEY(0), 0, check->arena, &models, &count, err))
        return false;

    size_t enough = check->model_count + WITNESS_LIMIT;
    for (size_t i = 0; i < count && check->model_count < enough; i++) {
        ds_arena scratch = {0};
        bool added = add_stored_model(check, store, &models[i], &scratch, err);
        ds_arena_free(&scratch);
        if (!added && err->kind != DS_DAMAGED)
            return false;
    }
    return true;
}

static double correlation(const float *x, const float *y, size_t count)
{
    double mean_x = 0;
    double mean_y = 0;
    for (size_t i = 0; i < count; i++) {
        mean_x += x[i];
        mean_y += y[i];
    }
    mean_x /= (double)count;
    mean_y /= (double)count;

    double xy = 0;
    double xx = 0;
    double yy = 0;
    for (size_t i = 0; i < count; i++) {
        xy += (x[i] - mean_x) * (y[i] - mean_y);
        xx += (x[i] - mean_x) * (x[i] - mean_x);
        yy += (y[i] - mean_y) * (y[i] - mean_y);
    }
    return xx > 0 && yy > 0 ? xy / sqrt(xx * yy) : 0;
}

/* Sums over witnesses. */
typedef struct {
    double assumed, other;
    size_t witnesses;
} support;

static double partial_correlation(double own, double rival, double between)
{
    double rest = (1 - rival * rival) * (1 - between * between);
    return rest > 0 ? (own - rival * between) / sqrt(rest) : 0;
}

static void hear(const ds_order_check *check, const witness *model, const witness *from, size_t order,
                 support *sum)
{
    double between = correlation(from->pairs[STORE], from->pairs[order], check->pair_count);
    if (between > SAME_STRUCTURE)
        return;

    double assumed = correlation(model->pairs[STORE], from->pairs[STORE], check->pair_count);
    double other = correlation(model->pairs[STORE], from->pairs[order], check->pair_count);
    sum->assumed += partial_correlation(assumed, other, between);
    sum->other += partial_correlation(other, assumed, between);
    sum->witnesses++;
}

static bool clearly_favours_other(const ds_order_check *check, support sum)
{
    if (!sum.witnesses)
        return false;

    double margin = fmax(LEAST_MARGIN, STANDARD_ERRORS / sqrt((double)check->pair_count));
    double lead = (sum.other - fmax(sum.assumed, 0)) / (double)sum.witnesses;
    return lead > margin && sum.other > LEAST_RATIO * sum.assumed;
}

/* Models whose own order was assumed may all be wrong alike, and would outvote those whose order is known. */
static support hear_models(const ds_order_check *check, const witness *model, size_t order)
{
    support known = {0};
    support assumed = {0};
    for (const witness *other = check->models; other < check->models + check->model_count; other++) {
        support *sum = other->order_is_assumed ? &assumed : &known;
        if (other != model && sum->witnesses < WITNESS_LIMIT)
            hear(check, model, other, order, sum);
    }
    return known.witnesses ? known : assumed;
}

static bool judge_model(const ds_order_check *check, const witness *model, const witness *categories,
                        ds_error *err)
{
    for (size_t order = NATURAL; order < ORDERS; order++) {
        support of_categories = {0};
        hear(check, model, categories, order, &of_categories);

        const char *witnesses = NULL;
        if (clearly_favours_other(check, of_categories))
            witnesses = "categories";
        else if (clearly_favours_other(check, hear_models(check, model, order)))
            witnesses = "other models";
        if (!witnesses)
            continue;

        return ds_fail(
            err,
            "the rows of %s have no names, and fit the %s clearly better in %s order (%s) than in the "
            "store's; say which is right with --order %s or --order store, or give --rows LIST",
            model->name, witnesses, ORDER_WORDS[order], ORDER_EXAMPLES[order], ORDER_WORDS[order]);
    }
    return true;
}

bool ds_order_check_judge(ds_order_check *check, ds_store *store, ds_error *err)
{
    size_t assumed = 0;
    for (size_t i = 0; i < check->model_count; i++)
        assumed += check->models[i].order_is_assumed;
    if (!assumed)
        return true;

    witness categories = {0};
    if (!take_testimony(check, fill_shared_categories, &categories, err))
        return false;
    if (!add_stored_models(check, store, err))
        return false;

    for (size_t i = 0; i < check->model_count; i++)
        if (check->models[i].order_is_assumed && !judge_model(check, &check->models[i], &categories, err))
            return false;
    return true;
}
