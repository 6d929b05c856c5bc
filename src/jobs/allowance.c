#include "jobs/allowance.h"

#include <math.h>

#include "base/machine.h"
#include "base/text.h"

bool ds_default_memory(size_t threads, uint64_t *bytes, ds_error *err)
{
    *bytes = ds_machine_memory(threads) / 5 * 4;
    if (*bytes)
        return true;

    return ds_fail(
        err, "this needs at least 200 MiB of address space for each of %zu thread%s; raise `ulimit -v`%s",
        threads, ds_plural(threads), threads > 1 ? ", or lower --threads" : "");
}

double ds_seconds_left(double fraction, double elapsed, double estimate)
{
    /* The estimate counts as much as this share of the work, and the measured pace takes over from there. */
    const double estimate_weight = 0.03;
    const double least_fraction = 0.01, least_seconds = 1;

    if (estimate > 0)
        return (1 - fraction) * (elapsed + estimate_weight * estimate) / (fraction + estimate_weight);
    if (fraction < least_fraction || elapsed < least_seconds)
        return NAN;
    return (1 - fraction) * elapsed / fraction;
}
