#include "method/describe.h"

#include <math.h>
#include <string.h>

#include "dimscope/base/memory.h"

/* Columns are summed this many at a time, so that a pass reads W in order and needs no allocation. */
enum { BAND = 64 };

static ds_column_summary summarise(size_t rows, double origin, double sum, double squares, double maximum)
{
    double n = (double)rows;
    double shift = sum / n;
    double mean = origin + shift;
    double variance = fmax(squares / n - shift * shift, 0);

    ds_column_summary summary = {maximum == 0, NAN, mean, sqrt(variance), maximum};
    if (!summary.dead && rows > 1)
        summary.sparsity = (sqrt(n) - sqrt(n) * mean / sqrt(variance + mean * mean)) / (sqrt(n) - 1);
    return summary;
}

void ds_describe_columns(const float *w, size_t rows, size_t width, ds_column_summary *summaries)
{
    for (size_t first = 0; first < width; first += BAND) {
        size_t count = DS_MIN((size_t)BAND, width - first);

        /* Sums are taken about the first row, which keeps the digits of a nearly constant column. */
        const float *origin = w + first;
        double sum[BAND] = {0}, squares[BAND] = {0};
        float maximum[BAND] = {0};

        for (size_t row = 0; row < rows; row++) {
            const float *values = origin + row * width;
            for (size_t k = 0; k < count; k++) {
                double value = (double)values[k] - origin[k];
                sum[k] += value;
                squares[k] += value * value;
                maximum[k] = DS_MAX(values[k], maximum[k]);
            }
        }

        for (size_t k = 0; k < count; k++)
            summaries[first + k] = summarise(rows, origin[k], sum[k], squares[k], maximum[k]);
    }
}

typedef struct {
    size_t *sizes;
    size_t used, labelled; /* classes with rows, and rows with classes */
    size_t first;          /* the first labelled row, or 0 */
} census;

static bool take_census(size_t rows, ds_classes classes, census *counts, ds_arena *arena, ds_error *err)
{
    *counts = (census){.sizes = ds_new(arena, size_t, classes.count, err)};
    if (!counts->sizes)
        return false;

    for (size_t row = 0; classes.count && row < rows; row++) {
        int32_t class = classes.of_row[row];
        if (class < 0)
            continue;

        if (counts->labelled == 0)
            counts->first = row;
        if (counts->sizes[class] == 0)
            counts->used++;
        counts->sizes[class]++;
        counts->labelled++;
    }
    return true;
}

static bool has_eta2(const census *counts)
{
    return counts->used > 1 && counts->labelled > counts->used;
}

static double share_between(const census *counts, size_t class_count, const double *sums, size_t stride,
                            double squares)
{
    if (!has_eta2(counts))
        return NAN;

    double sum = 0, between = 0;
    for (size_t c = 0; c < class_count; c++) {
        sum += sums[c * stride];
        if (counts->sizes[c])
            between += sums[c * stride] * sums[c * stride] / (double)counts->sizes[c];
    }

    double of_mean = sum * sum / (double)counts->labelled;
    double total = squares - of_mean;
    return total > 0 ? fmin(fmax((between - of_mean) / total, 0), 1) : NAN;
}

bool ds_describe_classes(const float *w, size_t rows, size_t width, ds_classes classes, float *means,
                         double *eta2, ds_error *err)
{
    ds_arena arena = {0};
    census counts;
    double *squares = ds_new(&arena, double, (classes.count + 1) * width, err);
    if (!squares || !take_census(rows, classes, &counts, &arena, err)) {
        ds_arena_free(&arena);
        return false;
    }

    double *sums = squares + width;
    const float *origin = w + counts.first * width;
    for (size_t row = 0; classes.count && row < rows; row++) {
        if (classes.of_row[row] < 0)
            continue;

        double *of_class = sums + (size_t)classes.of_row[row] * width;
        for (size_t k = 0; k < width; k++) {
            double value = (double)w[row * width + k] - origin[k];
            of_class[k] += value;
            squares[k] += value * value;
        }
    }

    for (size_t k = 0; eta2 && k < width; k++)
        eta2[k] = share_between(&counts, classes.count, sums + k, width, squares[k]);

    for (size_t c = 0; means && c < classes.count; c++) {
        double size = (double)counts.sizes[c];
        for (size_t k = 0; k < width; k++)
            means[c * width + k] = size > 0 ? (float)fmax(origin[k] + sums[c * width + k] / size, 0) : 0;
    }

    ds_arena_free(&arena);
    return true;
}

bool ds_eta2_chance(size_t rows, ds_classes classes, double *chance, ds_error *err)
{
    ds_arena arena = {0};
    census counts;
    bool ok = take_census(rows, classes, &counts, &arena, err);

    *chance = NAN;
    if (ok && has_eta2(&counts))
        *chance = (double)(counts.used - 1) / (double)(counts.labelled - 1);

    ds_arena_free(&arena);
    return ok;
}

/* The best rows so far, highest first. */
typedef struct {
    const float *values;
    size_t stride, wanted, count;
    uint32_t *rows;
    float floor; /* a value must pass this to get in */
} shortlist;

static float value_at(const shortlist *list, size_t place)
{
    return list->values[list->rows[place] * list->stride];
}

/* Puts the row in its place, which is no later than `vacant`; what stood at `vacant` is lost. */
static void admit(shortlist *list, size_t row, size_t vacant)
{
    list->count = DS_MAX(list->count, vacant + 1);
    for (; vacant > 0 && value_at(list, vacant - 1) < list->values[row * list->stride]; vacant--)
        list->rows[vacant] = list->rows[vacant - 1];

    list->rows[vacant] = (uint32_t)row;
    if (list->count == list->wanted)
        list->floor = value_at(list, list->count - 1);
}

size_t ds_top_positions(const float *values, size_t count, size_t stride, size_t wanted, uint32_t *top)
{
    shortlist list = {values, stride, wanted, 0, top, 0};
    for (size_t row = 0; wanted && row < count; row++) {
        if (values[row * stride] > list.floor)
            admit(&list, row, DS_MIN(list.count, wanted - 1));
    }
    return list.count;
}

/* `positive` is zeroed scratch, one per class. */
static size_t smallest_cap(const shortlist *list, size_t rows, ds_classes classes, size_t *positive)
{
    if (classes.count >= list->wanted)
        return 1;

    /* No cap holds back a row without a class. */
    size_t filled = 0;
    for (size_t row = 0; row < rows; row++) {
        if (!(list->values[row * list->stride] > 0))
            continue;

        if (classes.of_row[row] < 0)
            filled++;
        else
            positive[classes.of_row[row]]++;
    }

    for (size_t cap = 1;; cap++) {
        for (size_t c = 0; c < classes.count; c++)
            filled += positive[c] >= cap;
        if (filled >= list->wanted || cap == list->wanted)
            return cap;
    }
}

/* A row whose class is full can only displace the worst of that class; any other, the worst of all. */
static void offer(shortlist *list, size_t row, const int32_t *of_row, size_t cap, size_t *held)
{
    int32_t class = of_row[row];
    if (class >= 0 && held[class] == cap) {
        size_t worst = list->count - 1;
        while (of_row[list->rows[worst]] != class)
            worst--;
        if (list->values[row * list->stride] > value_at(list, worst))
            admit(list, row, worst);
        return;
    }

    size_t vacant = DS_MIN(list->count, list->wanted - 1);
    if (vacant < list->count && of_row[list->rows[vacant]] >= 0)
        held[of_row[list->rows[vacant]]]--;
    if (class >= 0)
        held[class]++;
    admit(list, row, vacant);
}

/* A cap of 0 is the smallest that fills the list. */
static bool fill_capped(shortlist *list, size_t rows, ds_classes classes, size_t cap, ds_error *err)
{
    ds_arena arena = {0};
    size_t *held = ds_new(&arena, size_t, classes.count, err);
    if (!held)
        return false;

    if (cap == 0) {
        cap = smallest_cap(list, rows, classes, held);
        memset(held, 0, classes.count * sizeof *held);
    }
    for (size_t row = 0; row < rows; row++) {
        if (list->values[row * list->stride] > list->floor)
            offer(list, row, classes.of_row, cap, held);
    }

    ds_arena_free(&arena);
    return true;
}

bool ds_top_rows_capped(const float *values, size_t rows, size_t stride, ds_classes classes, size_t wanted,
                        uint32_t *top, size_t *found, ds_error *err)
{
    if (classes.count == 0 || wanted == 0) {
        *found = ds_top_positions(values, rows, stride, wanted, top);
        return true;
    }

    shortlist list = {values, stride, wanted, 0, top, 0};
    bool ok = fill_capped(&list, rows, classes, 0, err);
    *found = list.count;
    return ok;
}

bool ds_top_rows_within(const float *values, size_t rows, ds_classes classes, size_t cap, size_t wanted,
                        uint32_t *top, size_t *found, ds_error *err)
{
    shortlist list = {values, 1, wanted, 0, top, 0};
    bool ok = fill_capped(&list, rows, classes, cap, err);
    *found = list.count;
    return ok;
}
