#include "method/odd_one_out.h"

#include <math.h>

#include "base/hash.h"
#include "math/lanes.h"

enum { LANES = 4, SHOWN = 3, MOST_UNITS = 2048, CELLS = 512, LEAST_CELLS = 20 };
enum { DOUBLES_IN_LINE = 8, TRIALS_AHEAD = 4 };

/* Beyond MOST_UNITS, several concepts are left out together. */
static size_t unit_of(uint32_t concept)
{
    return concept % MOST_UNITS;
}

/* The same in any order. */
static uint16_t cell_of(const uint32_t *trial)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < SHOWN; i++)
        sum += ds_hash_number(0, trial[i]);
    return (uint16_t)(sum % CELLS);
}

/* `sums` has an entry for each unit, and then for each cell. */
DS_IN_LANES void add_trial(const ds_odd_one_out *task, size_t t, double amount, double *sums)
{
    for (size_t i = 0; i < SHOWN; i++)
        sums[unit_of(task->trials[SHOWN * t + i])] += amount;
    sums[task->sampling.units + task->cell_of[t]] += amount;
}

bool ds_odd_one_out_plan(ds_odd_one_out *task, ds_arena *arena, ds_error *err)
{
    size_t units = DS_MIN(task->concepts, (size_t)MOST_UNITS);
    task->sampling = (ds_sampling){.units = units, .cells = CELLS, .order = SHOWN};
    task->cell_of = ds_new(arena, uint16_t, task->count, err);
    task->sizes = ds_new(arena, double, units + CELLS, err);
    if (!task->cell_of || !task->sizes)
        return false;

    for (size_t t = 0; t < task->count; t++) {
        task->cell_of[t] = cell_of(task->trials + SHOWN * t);
        add_trial(task, t, 1, task->sizes);
    }

    size_t used_units = 0, used_cells = 0;
    for (size_t unit = 0; unit < units; unit++)
        used_units += task->sizes[unit] > 0;
    for (size_t cell = 0; cell < CELLS; cell++)
        used_cells += task->sizes[units + cell] > 0;

    if (used_units >= DS_LEAST_UNITS && used_cells >= LEAST_CELLS)
        task->sampling.df = (double)DS_MIN(used_units, used_cells) - 1;
    return true;
}

DS_IN_LANES double sum_lanes(const double *lanes)
{
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

/* The rows of many concepts do not stay in the cache. */
DS_IN_LANES void prefetch_trial(const uint32_t *trial, const double *unit_rows, size_t stride)
{
    for (size_t i = 0; i < SHOWN; i++)
        for (size_t k = 0; k < stride; k += DOUBLES_IN_LINE)
            __builtin_prefetch(unit_rows + trial[i] * stride + k);
}

/* Adds each trial's credit to `sums`, and returns that of all. `stride` is a multiple of LANES. Equal rows
 * give equal cosines, so a tie stays a tie. */
DS_VECTORISED static double credit_trials(const ds_odd_one_out *task, const double *unit_rows, size_t stride,
                                          double *sums)
{
    static const double GUESSED[SHOWN] = {1, 1.0 / 2, 1.0 / 3}, STRICT[SHOWN] = {1, 0, 0};
    const double *credit_by_ties = task->ties_are_wrong ? STRICT : GUESSED;

    double total = 0;
    for (size_t t = 0; t < task->count; t++) {
        const uint32_t *trial = task->trials + SHOWN * t;
        if (t + TRIALS_AHEAD < task->count)
            prefetch_trial(task->trials + SHOWN * (t + TRIALS_AHEAD), unit_rows, stride);

        const double *a = unit_rows + trial[0] * stride, *b = unit_rows + trial[1] * stride;
        const double *odd = unit_rows + trial[2] * stride;

        double pair[LANES] = {0}, first[LANES] = {0}, second[LANES] = {0};
        for (size_t k = 0; k < stride; k += LANES)
            for (size_t l = 0; l < LANES; l++) {
                pair[l] += a[k + l] * b[k + l];
                first[l] += a[k + l] * odd[k + l];
                second[l] += b[k + l] * odd[k + l];
            }
        double kept = sum_lanes(pair), with_a = sum_lanes(first), with_b = sum_lanes(second);

        /* No branch, which would be mispredicted in every other trial. */
        int is_highest = (kept >= with_a) & (kept >= with_b);
        int ties = (kept == with_a) + (kept == with_b);
        double credit = is_highest * credit_by_ties[ties];
        add_trial(task, t, credit, sums);
        total += credit;
    }
    return total;
}

/* A row of zeros stays so. */
static void normalise(const double *row, size_t width, double *out)
{
    double squares = 0;
    for (size_t k = 0; k < width; k++)
        squares += row[k] * row[k];
    if (squares == 0)
        return;

    for (size_t k = 0; k < width; k++)
        out[k] = row[k] / sqrt(squares);
}

bool ds_odd_one_out_score(const ds_odd_one_out *task, const double *x, size_t width, double *score,
                          ds_error *err)
{
    ds_arena arena = {0};
    size_t stride = (width + LANES - 1) / LANES * LANES;
    double *unit_rows = ds_new(&arena, double, (task->concepts * stride), err);
    if (!unit_rows)
        return false;
    for (size_t c = 0; c < task->concepts; c++)
        normalise(x + c * width, width, unit_rows + c * stride);

    double *parts = score + 1;
    double total = credit_trials(task, unit_rows, stride, parts);
    ds_arena_free(&arena);
    score[0] = total / (double)task->count;

    size_t units = task->sampling.units;
    for (size_t i = 0; i < units + CELLS; i++) {
        double left = (double)task->count - task->sizes[i];
        double without = left > 0 ? (total - parts[i]) / left : NAN;
        parts[i] = ds_jackknife_deviation(without, score[0], i < units ? units : CELLS);
    }
    return true;
}
