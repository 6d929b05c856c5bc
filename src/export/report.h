/* A whole study as one static page. */
#ifndef DIMSCOPE_EXPORT_REPORT_H
#define DIMSCOPE_EXPORT_REPORT_H

#include "analysis/analysis.h"
#include "export/export.h"

/* Before any analysis is run for it: checks that a report can be made. A target that ends with .html is a
 * single page, and any other a folder, which this makes. */
bool ds_report_prepare(const ds_export *export, const char *target, ds_error *err);
/* One for each of ds_analyses: with the options of its newest result or, if those no longer apply, its
 * defaults. Take them all before running any, since one analysis may store a result of another. */
ds_request *ds_report_requests(const ds_study *study, ds_arena *arena, ds_error *err);
/* Writes the page, last, and the figures, grids and tables that it shows, from what is stored.
 * `unstored` has an entry for each of ds_analyses; one with a result is shown as that analysis's newest. */
bool ds_report_write(const ds_export *export, const ds_analysis_status *unstored, const char *target,
                     ds_error *err);

/* Appends a paragraph for a paper, with the parameters that the study's results were made with. */
bool ds_methods_paragraph(ds_buffer *out, const ds_study *study, ds_error *err);

#endif
