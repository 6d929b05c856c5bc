#include <math.h>

#include "base/small.h"
#include "solver/centre.h"
#include "solver/links.h"
#include "solver/matrix.h"

typedef struct {
    const ds_feature_source *matrix;
    ds_source_kind kind;
    const char *const *names;
    ds_arena arena;

    ds_matrix_survey survey;
    size_t largest_row, largest_column;
    ds_links links;
    bool has_gaps;
    uint64_t above, below;     /* observed entries on either side of the diagonal */
    double lowest, highest;    /* off the diagonal */
    double exponents, nonzero; /* of the distances above 0: the sum, and the count */
} checking;

static const char *item_name(checking *job, size_t item)
{
    if (job->names)
        return job->names[item];
    return ds_format(&job->arena, "item %zu (counting from 0)", item);
}

static bool refuse_entry(checking *job, size_t row, size_t column, double value, const char *why,
                         ds_error *err)
{
    return ds_fail(err, "the entry for %s and %s is %g, %s", item_name(job, row), item_name(job, column),
                   value, why);
}

static bool check_entry(checking *job, size_t row, size_t column, double value, ds_error *err)
{
    bool distance = job->kind == DS_SOURCE_DISTANCES;

    if (isnan(value)) {
        job->has_gaps = true;
        return true;
    }
    if (isinf(value))
        return refuse_entry(job, row, column, value, "which cannot be fitted; NaN marks a missing pair", err);
    if (distance && row == column)
        return true;
    if (distance && value < 0)
        return refuse_entry(job, row, column, value,
                            "but a distance cannot be negative; set negative estimates to 0", err);

    if (fabs(value) > job->survey.largest) {
        job->survey.largest = fabs(value);
        job->largest_row = row;
        job->largest_column = column;
    }
    if (row == column)
        return true;

    (void)ds_links_join(&job->links, row, column);
    if (row < column)
        job->above++;
    else
        job->below++;

    job->lowest = DS_MIN(job->lowest, value);
    job->highest = DS_MAX(job->highest, value);
    if (distance && value > 0) {
        job->exponents += ilogb(value);
        job->nonzero++;
    }
    return true;
}

static bool check_entries(checking *job, ds_error *err)
{
    const ds_feature_source *matrix = job->matrix;
    double *values = ds_new(&job->arena, double, matrix->columns, err);
    if (!values)
        return false;

    for (size_t row = 0; row < matrix->rows; row++) {
        if (!matrix->read(matrix->context, row, 1, values, err))
            return false;

        for (size_t column = 0; column < matrix->columns; column++)
            if (!check_entry(job, row, column, values[column], err))
                return false;
    }
    return true;
}

static bool check_connected(checking *job, ds_error *err)
{
    size_t items = job->matrix->rows;
    if (job->links.groups == 1)
        return true;

    size_t *sizes = ds_new(&job->arena, size_t, items, err);
    if (!sizes)
        return false;
    for (size_t item = 0; item < items; item++)
        sizes[ds_links_root(&job->links, item)]++;

    size_t alone = 0, first_alone = 0, second_group = 0;
    for (size_t item = items; item > 0; item--) {
        if (sizes[item - 1] == 1) {
            alone++;
            first_alone = item - 1;
        }
        if (sizes[item - 1] > 0 && item > 1)
            second_group = item - 1;
    }

    if (alone == 1)
        return ds_fail(err, "%s has no observed pair with any other item; leave it out of the study",
                       item_name(job, first_alone));
    if (alone > 1)
        return ds_fail(
            err,
            "%zu items have no observed pair with any other, the first being %s; leave them out of the study",
            alone, item_name(job, first_alone));
    return ds_fail(
        err,
        "the matrix is disconnected: no observed pair links its %zu groups of items, such as that of "
        "%s and that of %s; observe pairs between them, or fit each group alone",
        job->links.groups, item_name(job, 0), item_name(job, second_group));
}

static bool check_values(checking *job, ds_error *err)
{
    const double smallest_scale = 1e-30, largest_scale = 1e30;
    double largest = job->survey.largest;

    if (job->lowest == job->highest)
        return ds_fail(err, "every observed pair has the value %g, so there is nothing to fit", job->lowest);
    if (job->highest <= 0)
        return ds_fail(err, "no pair has a similarity above 0, and dimensions can explain no other");

    if (job->kind == DS_SOURCE_DISTANCES &&
        ilogb(largest) - job->exponents / job->nonzero > DS_MOST_EXPONENT_GAP)
        return refuse_entry(job, job->largest_row, job->largest_column, largest,
                            "which dwarfs the other distances; NaN marks a missing pair", err);
    if (largest < smallest_scale || largest > largest_scale)
        return refuse_entry(job, job->largest_row, job->largest_column, largest,
                            "and as the largest it must be from 1e-30 to 1e30; NaN marks a missing pair",
                            err);
    return true;
}

static bool check(checking *job, ds_error *err)
{
    const ds_feature_source *matrix = job->matrix;
    if (matrix->rows != matrix->columns)
        return ds_fail(err, "a matrix of pairs must be square, not %zu×%zu", matrix->rows, matrix->columns);
    if (matrix->rows < 3)
        return ds_fail(err, "a matrix of pairs needs at least 3 items");

    if (!ds_links_start(&job->links, matrix->rows, &job->arena, err))
        return false;
    if (!check_entries(job, err))
        return false;
    if (!check_connected(job, err))
        return false;
    return check_values(job, err);
}

bool ds_matrix_check(ds_matrix_survey *survey, const ds_feature_source *matrix, ds_source_kind kind,
                     const char *const *names, ds_error *err)
{
    checking job = {.matrix = matrix, .kind = kind, .names = names, .lowest = INFINITY, .highest = -INFINITY};
    bool ok = check(&job, err);
    *survey = job.survey;
    if (job.has_gaps)
        survey->observed_pairs = DS_MAX(job.above, job.below);

    ds_arena_free(&job.arena);
    return ok;
}
