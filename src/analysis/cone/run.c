/* How much of a dimension a non-negative sum of another model's explains. */
#include <math.h>

#include "analysis/common/survey.h"

static void project(const ds_meeting *meeting, double *scores, ds_survey_counts *counts)
{
    (void)counts;
    size_t width = meeting->source_width;
    for (size_t k = 0; k < meeting->width; k++) {
        const double *cosines = meeting->cosines + k * width;
        scores[k] = fmin(ds_nnls_solve(meeting->nnls, width, meeting->gram, cosines, meeting->room), 1);
    }
}

bool ds_analyze_cone(ds_run *run)
{
    /* Without centring, any dense column lies almost wholly in any cone. */
    ds_survey survey = {.centred = !run->as_published, .score = project};
    ds_rival rival = {
        .column = DS_NUMBER("cone", "the share that a non-negative sum of another model's explains"),
        .label = "The cone score",
    };
    if (!ds_run_survey(run, &survey, &rival))
        return false;
    return ds_run_report_rival(run, &rival);
}
