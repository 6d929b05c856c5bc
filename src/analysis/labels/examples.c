/* An example of each label in each third of the labelled dimensions. */
#include <math.h>

#include "analysis/labels/rated.h"

static const char *const LEVELS[] = {"low", "middle", "high"};

/* The dimension of that class that is nearest to the level's middle, or DS_NONE. */
static size_t find_example(const ds_run *run, const ds_rated_dims *rated, size_t level, ds_label_class class)
{
    size_t levels = DS_COUNT(LEVELS);
    double middle = ds_sorted_at(rated->sorted, ((double)level + 0.5) / (double)levels);

    size_t best = DS_NONE;
    for (size_t i = 0; i < run->dim_count; i++) {
        double u = rated->u[i];
        if (isnan(u) || rated->class_of[i] != class || ds_sorted_bin(rated->sorted, levels, u) != level)
            continue;
        if (best == DS_NONE || fabs(u - middle) < fabs(rated->u[best] - middle))
            best = i;
    }
    return best;
}

bool ds_tabulate_examples(ds_run *run, const ds_rated_dims *rated)
{
    ds_table *montage =
        ds_run_table(run, "montage", "An example of each label at low, middle and high universality",
                     DS_COLUMNS(DS_TEXT("group", "the level of universality"), CLASS_COLUMN, DS_MODEL_COLUMN,
                                DS_DIM_COLUMN, DS_UNIVERSALITY_COLUMN));
    if (!montage)
        return false;

    for (size_t level = 0; level < DS_COUNT(LEVELS); level++) {
        for (ds_label_class class = 0; class < DS_NO_CLASS; class ++) {
            size_t example = find_example(run, rated, level, class);
            if (example == DS_NONE)
                continue;

            size_t m = 0;
            while (run->first_dim[m + 1] <= example)
                m++;

            ds_table_add_row(montage);
            ds_table_put_text(montage, ds_run_text(run, "%s universality", LEVELS[level]));
            ds_table_put_text(montage, ds_label_class_name(class));
            ds_table_put_text(montage, run->models[m]->name);
            DS_PUT_NUMBERS(montage, (double)(example - run->first_dim[m]), rated->u[example]);
        }
    }

    ds_mark_computed(rated, montage);
    return true;
}
