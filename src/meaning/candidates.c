#include "meaning/candidates.h"

#include <math.h>

#include "base/small.h"
#include "format/sheet.h"
#include "math/blas.h"
#include "meaning/blocks.h"
#include "meaning/look.h"
#include "meaning/words.h"

/* Two values are two classes. Up to twenty may be codes as well as amounts, and are tried as both. */
enum { FEWEST_AMOUNTS = 3, MOST_CODES = 20 };
/* The label of a single image is not the name of a dimension. */
enum { SMALLEST_CLASS = 2 };

/* A measure of look that varies by less than this does so by rounding. */
static const double LEAST_LOOK_DEVIATION = 1e-4;

static bool is_numeric(const ds_labelling *labelling)
{
    size_t numbers = 0;

    for (size_t i = 0; i < labelling->class_count; i++) {
        double number = 0;
        if (ds_cell_is_missing(labelling->classes[i]))
            continue;
        if (!ds_cell_number(labelling->classes[i], &number))
            return false;
        numbers++;
    }
    return numbers >= FEWEST_AMOUNTS;
}

/* Makes `values` the next column of x, and the next candidate. NaN is missing. */
static void add_measure(ds_candidates *candidates, ds_candidate candidate, const double *values,
                        double least_deviation)
{
    double sum = 0, known = 0, squares = 0;
    for (size_t row = 0; row < candidates->rows; row++) {
        if (!isnan(values[row])) {
            sum += values[row];
            known++;
        }
    }

    double mean = sum / fmax(known, 1);
    for (size_t row = 0; row < candidates->rows; row++) {
        if (!isnan(values[row]))
            squares += (values[row] - mean) * (values[row] - mean);
    }

    bool varies = isfinite(squares) && squares > least_deviation * least_deviation * known;
    for (size_t row = 0; varies && row < candidates->rows; row++) {
        float value = isnan(values[row]) ? 0 : (float)((values[row] - mean) / sqrt(squares));

        candidates->measures[row * candidates->measure_count + candidates->count] = value;
        candidate.extremes.least = DS_MIN(candidate.extremes.least, value);
        candidate.extremes.most = DS_MAX(candidate.extremes.most, value);
    }
    candidates->list[candidates->count++] = candidate;
}

static void add_look(ds_candidates *candidates, const float *look, double *values)
{
    for (uint32_t measure = 0; measure < candidates->look_count; measure++) {
        ds_candidate candidate = {.term = {DS_FROM_LOOK, measure, DS_HIGH_END},
                                  .has_low_end = ds_look_vocabulary[measure].low != NULL};

        for (size_t row = 0; row < candidates->rows; row++)
            values[row] = look[row * DS_LOOK_MEASURES + measure];
        add_measure(candidates, candidate, values, LEAST_LOOK_DEVIATION);
    }
}

static void add_amounts(ds_candidates *candidates, const ds_images_record *images, double *values)
{
    for (uint32_t column = 0; column < images->labelling_count; column++) {
        const ds_labelling *labelling = &images->labellings[column];
        if (!is_numeric(labelling))
            continue;

        for (size_t row = 0; row < candidates->rows; row++) {
            const char *text = ds_labelling_class(labelling, row);
            if (!text || !ds_cell_number(text, &values[row]))
                values[row] = NAN;
        }

        ds_candidate candidate = {.term = {DS_FROM_LABEL, column, DS_HIGH_END}, .has_low_end = true};
        add_measure(candidates, candidate, values, 0);
    }
}

/* A class is 1 for its members and 0 for the rest, centred and scaled. */
static ds_extremes class_extremes(size_t members, size_t rows)
{
    double share = (double)members / (double)rows;
    double length = sqrt((double)rows * share * (1 - share));

    return (ds_extremes){(float)(-share / length), (float)((1 - share) / length)};
}

static bool add_classes(ds_candidates *candidates, const ds_labelling *labelling, ds_term term,
                        ds_arena *arena, ds_error *err)
{
    size_t rows = candidates->rows;
    size_t *members = ds_new(arena, size_t, labelling->class_count, err);
    int32_t *of_class = ds_new(arena, int32_t, labelling->class_count, err);
    int32_t *of_row = ds_new(arena, int32_t, rows, err);
    if (!members || !of_class || !of_row)
        return false;

    for (size_t row = 0; row < rows; row++) {
        if (labelling->of_row[row] >= 0)
            members[labelling->of_row[row]]++;
    }

    for (size_t i = 0; i < labelling->class_count; i++) {
        of_class[i] = -1;
        if (members[i] < SMALLEST_CLASS || members[i] == rows)
            continue;

        term.item = (int32_t)i;
        of_class[i] = (int32_t)candidates->class_count++;
        candidates->list[candidates->count++] = (ds_candidate){term, false, class_extremes(members[i], rows)};
    }

    for (size_t row = 0; row < rows; row++)
        of_row[row] = labelling->of_row[row] < 0 ? -1 : of_class[labelling->of_row[row]];
    ds_append(arena, candidates->labellings, candidates->labelling_count, (ds_candidate_classes){of_row});
    return true;
}

static bool has_classes(const ds_labelling *labelling)
{
    if (labelling->class_count > MOST_CODES)
        return !is_numeric(labelling);
    return labelling->class_count > 0;
}

static bool add_all_classes(ds_candidates *candidates, const ds_images_record *images, ds_arena *arena,
                            ds_error *err)
{
    const ds_labelling *categories = &images->categories;
    if (categories->class_count &&
        !add_classes(candidates, categories, (ds_term){DS_FROM_CATEGORY}, arena, err))
        return false;

    for (uint32_t column = 0; column < images->labelling_count; column++) {
        const ds_labelling *labelling = &images->labellings[column];
        ds_term term = {DS_FROM_LABEL, column};

        if (has_classes(labelling) && !add_classes(candidates, labelling, term, arena, err))
            return false;
    }
    return true;
}

/* In blocks, since a sum of many rows would lose digits in single precision. */
static bool multiply_columns(ds_candidates *candidates, ds_arena *scratch, ds_error *err)
{
    size_t columns = candidates->columns;
    float *part = ds_new(scratch, float, (columns * columns), err);
    if (!part)
        return false;

    for (ds_block block = {0}; columns && !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return false;

        ds_sgemm(DS_AT_B, columns, columns, block.rows, 1, block.x, columns, block.x, columns, 0, part,
                 columns);
        for (size_t i = 0; i < columns * columns; i++)
            candidates->products[i] += part[i];
    }
    return true;
}

static bool make_room(ds_candidates *candidates, const ds_candidate_sources *sources, ds_arena *arena,
                      ds_error *err)
{
    const ds_images_record *images = sources->images;
    *candidates = (ds_candidates){
        .sources = *sources,
        .rows = images->count,
        .look_count = sources->look ? DS_LOOK_MEASURES : 0,
    };

    size_t others = images->categories.class_count;
    candidates->measure_count = candidates->look_count;
    for (size_t i = 0; i < images->labelling_count; i++) {
        candidates->measure_count += is_numeric(&images->labellings[i]);
        others += images->labellings[i].class_count;
    }

    if (sources->words) {
        candidates->feature_count = sources->words->columns;
        others += sources->words->word_count;
    }

    size_t columns = candidates->measure_count + candidates->feature_count;
    candidates->columns = columns;
    candidates->measures = ds_new(arena, float, (images->count * candidates->measure_count), err);
    candidates->products = ds_new(arena, double, (columns * columns), err);
    candidates->list = ds_new(arena, ds_candidate, candidates->measure_count + others, err);
    return candidates->measures && candidates->products && candidates->list;
}

static bool fill(ds_candidates *candidates, const ds_candidate_sources *sources, ds_arena *arena,
                 ds_arena *scratch, ds_error *err)
{
    double *values = ds_new(scratch, double, candidates->rows, err);
    if (!values)
        return false;
    add_look(candidates, sources->look, values);
    add_amounts(candidates, sources->images, values);

    if (!ds_blocks_prepare(candidates, arena, scratch, err))
        return false;
    if (!multiply_columns(candidates, scratch, err))
        return false;

    ds_arena_free(scratch);
    if (sources->words && !ds_candidates_add_words(candidates, sources, arena, err))
        return false;

    return add_all_classes(candidates, sources->images, arena, err);
}

bool ds_candidates_make(const ds_candidate_sources *sources, ds_arena *arena, ds_candidates *candidates,
                        ds_error *err)
{
    if (!make_room(candidates, sources, arena, err))
        return false;

    ds_arena scratch = {0};
    bool ok = fill(candidates, sources, arena, &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool correlate_columns(const ds_candidates *candidates, const float *y, ds_correlations *found,
                              ds_arena *scratch, ds_error *err)
{
    size_t width = found->width, columns = candidates->columns, measures = candidates->measure_count;

    for (ds_block block = {0}; !ds_block_is_last(candidates, &block);) {
        if (!ds_block_next(candidates, &block, scratch, err))
            return false;
        ds_sgemm(DS_AT_B, width, columns, block.rows, 1, y + block.first * width, width, block.x, columns, 1,
                 found->with_x, columns);
    }

    for (size_t k = 0; k < width; k++) {
        for (size_t i = 0; i < measures; i++)
            found->r[k * candidates->count + i] = found->with_x[k * columns + i];
    }

    if (candidates->word_count)
        ds_sgemm(DS_A_BT, width, candidates->word_count, candidates->feature_count, 1,
                 found->with_x + measures, columns, candidates->word_weights, candidates->feature_count, 0,
                 found->r + measures, candidates->count);
    return true;
}

static void sum_by_class(const int32_t *of_row, size_t rows, const float *y, size_t width, double *sums)
{
    for (size_t row = 0; row < rows; row++) {
        if (of_row[row] < 0)
            continue;

        double *of_class = sums + (size_t)of_row[row] * width;
        for (size_t k = 0; k < width; k++)
            of_class[k] += y[row * width + k];
    }
}

/* As y is centred, its product with a class is its sum over the members, times the step up to them. */
static bool correlate_classes(const ds_candidates *candidates, const float *y, ds_correlations *found,
                              ds_arena *arena, ds_error *err)
{
    size_t width = found->width, first = candidates->count - candidates->class_count;
    double *sums = ds_new(arena, double, (candidates->class_count * width), err);
    if (!sums)
        return false;

    for (size_t i = 0; i < candidates->labelling_count; i++)
        sum_by_class(candidates->labellings[i].candidate_of_row, candidates->rows, y, width, sums);

    for (size_t i = 0; i < candidates->class_count; i++) {
        ds_extremes extremes = candidates->list[first + i].extremes;
        double step = extremes.most - extremes.least;

        for (size_t k = 0; k < width; k++)
            found->r[k * candidates->count + first + i] = (float)(sums[i * width + k] * step);
    }
    return true;
}

bool ds_candidates_correlate(const ds_candidates *candidates, const float *y, size_t width, ds_arena *arena,
                             ds_correlations *correlations, ds_error *err)
{
    *correlations = (ds_correlations){
        .width = width,
        .with_x = ds_new(arena, float, (width * candidates->columns), err),
        .r = ds_new(arena, float, (width * candidates->count), err),
    };
    if (!correlations->with_x || !correlations->r)
        return false;

    ds_arena scratch = {0};
    bool ok = correlate_classes(candidates, y, correlations, &scratch, err);
    if (ok && candidates->columns)
        ok = correlate_columns(candidates, y, correlations, &scratch, err);

    ds_arena_free(&scratch);
    return ok;
}

ds_term ds_candidate_term(const ds_candidate *candidate, float r)
{
    ds_term term = candidate->term;

    if (r < 0 && candidate->has_low_end) {
        term.item = DS_LOW_END;
        r = -r;
    }
    term.strength = DS_MAX(0, DS_MIN(r, 1));
    return term;
}
