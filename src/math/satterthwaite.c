#include "math/satterthwaite.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "math/inference.h"

ds_inferred ds_satterthwaite_test(double value, const ds_error_source *sources, size_t count)
{
    double variance = 0, unsteadiness = 0;
    for (const ds_error_source *source = sources; source < sources + count; source++) {
        if (source->variance > 0) {
            variance += source->variance;
            unsteadiness += source->variance * source->variance / source->freedom;
        }
    }
    if (!(unsteadiness > 0))
        return (ds_inferred){value, value, value, value == 0 ? 1 : NAN};

    double freedom = variance * variance / unsteadiness;
    double margin = gsl_cdf_tdist_Qinv(DS_ALPHA / 2, freedom) * sqrt(variance);
    double p = gsl_cdf_fdist_Q(value * value / variance, 1, freedom);
    return (ds_inferred){value, value - margin, value + margin, p};
}
