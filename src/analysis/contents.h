/* What --table and --chart can name. */
#ifndef DIMSCOPE_ANALYSIS_CONTENTS_H
#define DIMSCOPE_ANALYSIS_CONTENTS_H

#include "analysis/analysis.h"

/* kind, name, title: the tables and charts of the analysis's newest stored result, stale or not. Fails if
 * there is none. */
ds_table *ds_contents_table(const ds_study *study, const ds_analysis *analysis, ds_arena *arena,
                            ds_error *err);

#endif
