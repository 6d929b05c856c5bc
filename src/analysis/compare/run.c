/* Controlled comparisons of universality between groups of models. */
#include "analysis/compare/compare.h"

bool ds_analyze_compare(ds_run *run)
{
    size_t count;
    const char **columns = ds_run_chosen_metadata(run, true, &count);
    ds_comparison *comparisons = ds_few(run->arena, ds_comparison, count);

    for (size_t i = 0; i < count; i++)
        if (!ds_comparison_design(run, columns[i], &comparisons[i]))
            return false;

    if (!ds_comparisons_score(run, comparisons, count))
        return false;

    for (size_t i = 0; i < count; i++)
        if (!ds_comparison_test(run, &comparisons[i]))
            return false;

    return ds_comparisons_report(run, comparisons, count);
}
