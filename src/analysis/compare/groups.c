/* Which groups are compared, and against which peers. */
#include <math.h>

#include "analysis/common/across.h"
#include "analysis/compare/compare.h"
#include "table/stats.h"

/* Two networks make one pair, which cannot show how far a group's agreement with itself varies. */
enum { SMALLEST_GROUP = 2, SMALLEST_BALANCED_GROUP = 3 };
enum { FEWEST_UNGROUPED = 3 };

static size_t *count_networks(ds_run *run, const ds_groups *groups)
{
    size_t *sizes = ds_few(run->arena, size_t, groups->count);
    size_t *last_seen_in = ds_few(run->arena, size_t, run->network_count);
    for (size_t n = 0; n < run->network_count; n++)
        last_seen_in[n] = DS_NONE;

    for (size_t g = 0; g < groups->count; g++) {
        for (size_t m = 0; m < run->model_count; m++) {
            if (groups->of_model[m] != g || !ds_run_is_tested(run, m))
                continue;

            sizes[g] += last_seen_in[run->network_of[m]] != g;
            last_seen_in[run->network_of[m]] = g;
        }
    }
    return sizes;
}

static void find_ungrouped(ds_run *run, ds_comparison *c)
{
    bool *is_grouped = ds_few(run->arena, bool, run->network_count);
    for (size_t m = 0; m < run->model_count; m++)
        if (c->group_of[m] != DS_NONE && ds_run_is_tested(run, m))
            is_grouped[run->network_of[m]] = true;

    bool *is_counted = ds_few(run->arena, bool, run->network_count);
    c->is_ungrouped = ds_few(run->arena, bool, run->model_count);
    c->ungrouped = 0;

    for (size_t m = 0; m < run->model_count; m++) {
        size_t network = run->network_of[m];
        if (!run->models[m]->votes || is_grouped[network])
            continue;

        c->is_ungrouped[m] = true;
        c->ungrouped += !is_counted[network];
        is_counted[network] = true;
    }
}

static void keep_groups(ds_run *run, const ds_groups *groups, const size_t *sizes, size_t smallest,
                        ds_comparison *c)
{
    size_t *renumbered = ds_few(run->arena, size_t, groups->count);
    c->names = ds_few(run->arena, const char *, groups->count);
    c->count = 0;

    for (size_t g = 0; g < groups->count; g++) {
        renumbered[g] = DS_NONE;
        if (sizes[g] < smallest)
            continue;

        renumbered[g] = c->count;
        c->names[c->count++] = groups->names[g];
    }
    c->dropped = groups->count - c->count;

    c->group_of = ds_few(run->arena, size_t, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        c->group_of[m] = groups->of_model[m] == DS_NONE ? DS_NONE : renumbered[groups->of_model[m]];
    find_ungrouped(run, c);
}

bool ds_comparison_design(ds_run *run, const char *column, ds_comparison *comparison)
{
    ds_groups groups;
    if (!ds_run_groups(run, column, &groups))
        return false;

    const size_t *sizes = count_networks(run, &groups);
    size_t largest = 0;
    for (size_t g = 0; g < groups.count; g++)
        largest = DS_MAX(largest, sizes[g]);

    *comparison = (ds_comparison){.column = column, .is_of_singles = largest == 1, .peers = DS_PEERS_ALL};
    keep_groups(run, &groups, sizes, comparison->is_of_singles ? 1 : SMALLEST_GROUP, comparison);
    if (run->as_published || comparison->is_of_singles)
        return true;

    if (comparison->ungrouped < FEWEST_UNGROUPED)
        keep_groups(run, &groups, sizes, SMALLEST_BALANCED_GROUP, comparison);
    comparison->peers = comparison->ungrouped < FEWEST_UNGROUPED ? DS_PEERS_BALANCED : DS_PEERS_UNGROUPED;
    return true;
}

double *ds_comparison_values(ds_run *run, const ds_comparison *comparison, size_t group,
                             const double *per_model, size_t *count)
{
    double *of_members = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++)
        of_members[m] = comparison->group_of[m] == group ? per_model[m] : NAN;

    double *values = ds_run_tested_means(run, of_members);
    *count = ds_sort_numbers(values, run->network_count);
    return values;
}
