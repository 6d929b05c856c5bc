/* A whole study as one static page. */
#ifndef DIMSCOPE_EXPORT_REPORT_H
#define DIMSCOPE_EXPORT_REPORT_H

#include "analysis/analysis.h"
#include "dimscope/base/progress.h"

/* Writes index.html, last, and the figures, grids and tables that it shows, from what is stored.
 * `unstored` has an entry for each of ds_analyses; one with a result is shown as that analysis's newest. */
bool ds_report_write(const ds_study *study, const ds_analysis_status *unstored, const char *folder,
                     const ds_progress *progress, ds_error *err);

/* Appends a paragraph for a paper, with the parameters that the study's results were made with. */
bool ds_methods_paragraph(ds_buffer *out, const ds_study *study, ds_error *err);

#endif
