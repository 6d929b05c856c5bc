#include "analysis/common/quartiles.h"

void ds_run_note_quartiles(ds_run *run, ds_sorted sorted, const char *of)
{
    const char *meaning = ds_run_text(run, "of %s, over all dimensions", of);
    const char *least = ds_run_measure(run, "least", ds_sorted_at(sorted, 0), meaning);
    const char *lower = ds_run_measure(run, "lower_quartile", ds_sorted_at(sorted, 0.25), meaning);
    const char *median = ds_run_measure(run, "median", ds_sorted_at(sorted, 0.5), meaning);
    const char *upper = ds_run_measure(run, "upper_quartile", ds_sorted_at(sorted, 0.75), meaning);
    const char *most = ds_run_measure(run, "most", ds_sorted_at(sorted, 1), meaning);
    const char *count = ds_run_count(run, "measured", sorted.count, "how many dimensions those are of");

    ds_run_note(run, "Over %s dimensions, %s has median %s (quartiles %s and %s, range %s to %s).", count, of,
                median, lower, upper, least, most);
}
