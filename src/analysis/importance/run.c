/* Whether universal dimensions do more to reconstruct the kernel. */
#include "analysis/common/within.h"

static const ds_column DELTA_R2 = {"delta_r2", "the explained variance that is lost without it",
                                   DS_COLUMN_NUMBER, 4};

bool ds_analyze_importance(ds_run *run)
{
    ds_within within;
    if (!ds_within_start(run, &DELTA_R2, "Importance (ΔR²)", &within))
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        const ds_fit_record *fit = run->models[m]->fit;
        for (size_t k = 0; k < fit->width; k++)
            ds_set_number(within.dims, run->first_dim[m] + k, DELTA_R2.name, fit->dims[k].delta_r2);
    }

    if (!ds_within_relate(run, &within))
        return false;
    return ds_within_report(run, &within);
}
