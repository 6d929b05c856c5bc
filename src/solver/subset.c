#include "solver/subset.h"

#include "base/random.h"

enum { SUBSET_STREAM = 3 };

/* Knuth's selection sampling, which yields the rows in order. */
bool ds_subset_draw(ds_subset *subset, const ds_feature_source *whole, size_t wanted, uint64_t seed,
                    ds_arena *arena, ds_error *err)
{
    wanted = DS_MIN(wanted, whole->rows);
    *subset = (ds_subset){.whole = whole, .rows = ds_new(arena, size_t, wanted, err)};
    if (!subset->rows)
        return false;

    ds_random random = ds_random_start(seed, SUBSET_STREAM);
    for (size_t row = 0; subset->count < wanted; row++) {
        double rows_left = (double)(whole->rows - row);
        if (ds_random_uniform(&random) * rows_left < (double)(wanted - subset->count))
            subset->rows[subset->count++] = row;
    }
    return true;
}

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const ds_subset *subset = context;
    const ds_feature_source *whole = subset->whole;
    const size_t *rows = subset->rows + first;

    for (size_t done = 0; done < count;) {
        size_t run = 1;
        while (done + run < count && rows[done + run] == rows[done] + run)
            run++;

        if (!whole->read(whole->context, rows[done], run, out + done * whole->columns, err))
            return false;
        done += run;
    }
    return true;
}

ds_feature_source ds_subset_source(ds_subset *subset)
{
    return (ds_feature_source){subset->count, subset->whole->columns, read_rows, subset};
}
