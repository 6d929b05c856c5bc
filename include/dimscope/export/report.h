/* A whole study as one static page. */
#ifndef DIMSCOPE_EXPORT_REPORT_H
#define DIMSCOPE_EXPORT_REPORT_H

#include "dimscope/base/progress.h"
#include "dimscope/study/study.h"

/* Writes index.html, last, and the figures, grids and tables that it shows, from what is stored. */
bool ds_report_write(const ds_study *study, const char *folder, const ds_progress *progress, ds_error *err);

/* Appends a paragraph for a paper, with the parameters that the study's results were made with. */
bool ds_methods_paragraph(ds_buffer *out, const ds_study *study, ds_error *err);

#endif
