#include "analysis/common/binning.h"
#include "table/stats.h"

bool ds_run_sorted(ds_run *run, const ds_table *table, const char *column, ds_sorted *sorted)
{
    sorted->values = ds_run_numbers(run, table, column);
    sorted->count = sorted->values ? ds_sort_numbers(sorted->values, table->row_count) : 0;
    return sorted->values != NULL;
}

double ds_sorted_at(ds_sorted sorted, double share)
{
    return ds_quantile(sorted.values, sorted.count, share);
}

size_t ds_sorted_bin(ds_sorted sorted, size_t bins, double value)
{
    /* An edge lies between two values, so comparing with the lower one decides it without any rounding. */
    size_t bin = 0;
    while (bin + 1 < bins && value > sorted.values[(sorted.count - 1) * (bin + 1) / bins])
        bin++;
    return bin;
}
