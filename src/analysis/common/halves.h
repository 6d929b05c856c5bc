/* Whether the more universal half of a model's dimensions does better in a contest than the other half. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_HALVES_H
#define DIMSCOPE_ANALYSIS_COMMON_HALVES_H

#include "analysis/common/contest.h"

#define DS_HALF_COLUMNS                                                                                      \
    DS_NUMBER("universal_half", "from the more universal half of the dimensions"),                           \
        DS_NUMBER("specific_half", "from the less universal half")

/* Fills those columns of a table from ds_run_models_table, and adds the two of the control at its end. Then
 * gives the finding `halves`, the same for halves by the variance of loadings, and their tables and charts.
 */
bool ds_contest_compare_halves(const ds_contest *contest, ds_table *models);

#endif
