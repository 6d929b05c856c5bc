/* Whether universal dimensions keep more closely to the images' labels. */
#include <math.h>

#include "analysis/consistency/shuffles.h"

static const double SHARE_OF_MEASURING = 0.3;

bool ds_analyze_consistency(ds_run *run)
{
    ds_image_label label;
    if (!ds_run_image_label(run, &label))
        return false;

    const char *title = ds_run_text(run, "Consistency by %s (%s)", label.name, label.amounts ? "r²" : "η²");
    ds_within within;
    if (!ds_within_start(run, &(ds_column)DS_ETA2_COLUMN, title, &within))
        return false;

    ds_progress measuring = ds_progress_part(run->resources.progress, 0, SHARE_OF_MEASURING);
    if (!ds_run_explain_dims(run, &label, within.dims, &measuring) || !ds_within_relate(run, &within))
        return false;

    ds_progress shuffling = ds_progress_part(run->resources.progress, SHARE_OF_MEASURING, 1);
    bool is_tested = !run->as_published && !isnan(within.pooled.spearman.p);
    if (is_tested && !ds_test_by_shuffled_labels(run, &label, &within, &shuffling))
        return false;

    if (!ds_within_report(run, &within))
        return false;
    ds_run_note_label(run, &label);
    ds_run_level(run, "eta2", "chance", label.chance, 0);
    return true;
}
