/* Distances that are fitted as similarities give dimensions that mean nothing, and so does the reverse. So
 * the diagonal, or without one the pairs themselves, must bear out what the values are taken for. */
#include "import/similarity/values.h"

#include <math.h>

#define ROUNDING 1e-3 /* of the mean pair, as float16's is */

enum { MOST_SAMPLED = 240 };

static double *cell(const ds_matrix_values *values, size_t a, size_t b)
{
    return &values->square.values[values->row_of_image[a] * values->size + values->row_of_image[b]];
}

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    (void)err;
    const ds_matrix_values *values = context;

    for (size_t i = 0; i < count; i++)
        for (size_t image = 0; image < values->images; image++)
            out[i * values->images + image] = *cell(values, first + i, image);
    return true;
}

ds_feature_source ds_values_source(ds_matrix_values *values)
{
    return (ds_feature_source){values->images, values->images, read_rows, values};
}

static void survey_pairs(ds_matrix_values *values)
{
    double sum = 0;

    for (size_t a = 0; a < values->images; a++) {
        for (size_t b = 0; b < a; b++) {
            double value = *cell(values, a, b);
            if (isnan(value))
                continue;

            sum += value;
            values->observed++;
            values->negative += value < 0;
        }
    }
    values->mean = sum / (double)values->observed;
}

/* NaN if there is none. */
static double mean_of_diagonal(const ds_matrix_values *values)
{
    double sum = 0, count = 0;

    for (size_t image = 0; image < values->images; image++) {
        double value = *cell(values, image, image);
        if (!isnan(value)) {
            sum += value;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static void set_diagonal(const ds_matrix_values *values, double value)
{
    for (size_t image = 0; image < values->images; image++)
        *cell(values, image, image) = value;
}

/* Of evenly spaced images, less each one's own mean; 0 where unobserved, and on the diagonal. */
static void centre_sample(const ds_matrix_values *values, size_t count, double *centred)
{
    double offsets[MOST_SAMPLED];

    for (size_t a = 0; a < count; a++) {
        double sum = 0, observed = 0;
        for (size_t b = 0; b < count; b++) {
            double value = *cell(values, a * values->images / count, b * values->images / count);
            centred[a * count + b] = a == b ? NAN : value - values->mean;
            if (a != b && !isnan(value)) {
                sum += value - values->mean;
                observed++;
            }
        }
        offsets[a] = sum / fmax(observed, 1);
    }

    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < count; b++) {
            double *value = &centred[a * count + b];
            *value = isnan(*value) ? 0 : *value - offsets[a] - offsets[b];
        }
    }
}

/* Two things that are like a third are like each other. So around a triangle, the product of centred
 * similarities tends to be positive, and that of distances negative. Returns a z score of the products. */
static double transitivity(const double *centred, size_t count)
{
    double sum = 0, squares = 0;

    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            for (size_t c = 0; c < b; c++) {
                double product = centred[a * count + b] * centred[a * count + c] * centred[b * count + c];
                sum += product;
                squares += product * product;
            }
        }
    }
    return squares > 0 ? sum / sqrt(squares) : 0;
}

static bool check_transitive(const ds_matrix_values *values, ds_error *err)
{
    const double clearly_negative = -6;
    size_t count = DS_MIN(values->images, (size_t)MOST_SAMPLED);

    ds_arena scratch = {0};
    double *centred = ds_new(&scratch, double, (count * count), err);
    if (!centred)
        return false;
    centre_sample(values, count, centred);
    double score = transitivity(centred, count);
    ds_arena_free(&scratch);

    if (score < clearly_negative)
        return ds_fail(err,
                       "%s has the pattern of distances: low values go with low ones; add --distances or, if "
                       "they are similarities, --similarities",
                       values->title);
    return true;
}

static bool settle_similarities(ds_matrix_values *values, bool is_said, ds_error *err)
{
    double diagonal = mean_of_diagonal(values);
    if (isnan(diagonal))
        return is_said || check_transitive(values, err);

    values->drops_diagonal = diagonal < values->mean && isfinite(values->mean);
    if (values->drops_diagonal && !is_said)
        return ds_fail(err,
                       "%s has a diagonal below its other values, as distances do; add --distances or, if "
                       "they are similarities, --similarities, which leaves that diagonal out",
                       values->title);

    if (values->drops_diagonal)
        set_diagonal(values, NAN);
    return true;
}

static bool settle_distances(const ds_matrix_values *values, ds_error *err)
{
    if (mean_of_diagonal(values) > fmax(values->mean, 0))
        return ds_fail(err,
                       "%s has a diagonal above its other values, as similarities do; leave out --distances",
                       values->title);

    set_diagonal(values, 0);
    return true;
}

/* In text, a triangle with a blank diagonal loses a row and a column, and its pairs then fill the diagonal.
 */
static bool check_not_shifted(const ds_matrix_values *values, ds_error *err)
{
    if (values->square.form != DS_ONE_TRIANGLE || values->kind != DS_SOURCE_DISTANCES)
        return true;

    if (mean_of_diagonal(values) > ROUNDING * fabs(values->mean))
        return ds_fail(
            err,
            "%s is one triangle, with values on its diagonal; if a row and a column are missing, save "
            "it with them, and with 0 on the diagonal",
            values->title);
    return true;
}

bool ds_values_settle(ds_matrix_values *values, ds_matrix_claim claim, ds_error *err)
{
    values->kind = claim == DS_SAID_DISTANCES ? DS_SOURCE_DISTANCES : DS_SOURCE_SIMILARITIES;
    survey_pairs(values);

    if (!check_not_shifted(values, err))
        return false;
    if (values->kind == DS_SOURCE_DISTANCES)
        return settle_distances(values, err);
    return settle_similarities(values, claim == DS_SAID_SIMILARITIES, err);
}
