/* What a contest says of whole models: which is best, how they differ, and whether the universal ones do
 * better. */
#ifndef DIMSCOPE_ANALYSIS_COMMON_STANDINGS_H
#define DIMSCOPE_ANALYSIS_COMMON_STANDINGS_H

#include "analysis/common/contest.h"

#define DS_RECORDING_COLUMN DS_TEXT("recording", "a subject's region")

/* DS_NONE if no model has a score on every dataset. */
size_t ds_contest_best(const ds_contest *contest);
/* The findings `best` and `lead`, with their sentences. */
void ds_contest_report_best(const ds_contest *contest);
/* A sentence on one dataset: `about` it, which model is best if there are other datasets too, and which were
 * made from it. */
void ds_contest_report_dataset(const ds_contest *contest, size_t dataset, const char *about);

/* These are for a table from ds_run_models_table. */

/* Sets `column`, and the columns `low` and `high`, which are added at the end if it lacks them. */
void ds_contest_fill(const ds_contest *contest, ds_table *models, const char *column, const char *low,
                     const char *high);
/* Bars of those three, with the chance level. */
void ds_contest_chart(const ds_contest *contest, const char *name, const ds_table *models, const char *column,
                      const char *low, const char *high);
/* Sets a column against U. The relation must hold over images as well as over networks. */
bool ds_contest_relate(const ds_contest *contest, const ds_table *models, const char *column);

/* Fails unless --against is left out, or names one of the run's models. */
bool ds_run_check_against(const ds_run *run);
/* The table and chart `differences`: on each recording, each model against the best one or that of --against.
 */
bool ds_contest_report_differences(const ds_contest *contest);

#endif
