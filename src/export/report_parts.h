/* The sections of a report. */
#ifndef DIMSCOPE_EXPORT_REPORT_PARTS_H
#define DIMSCOPE_EXPORT_REPORT_PARTS_H

#include "export/page.h"

/* For a montage of a dozen grids or two. */
#define DS_FEW_GRIDS ((ds_montage_format){.tile = 64, .top = 16})

/* report_study.c */
void ds_report_introduce(ds_page *page);
bool ds_report_add_overview(ds_page *page, ds_arena *arena, ds_error *err);
bool ds_report_add_models(ds_page *page, const ds_progress *progress, ds_error *err);

/* report_browser.c */
bool ds_report_add_browser(ds_page *page, const ds_progress *progress, ds_error *err);

/* report_results.c. `statuses` is as from ds_analyses_status. */
void ds_report_add_findings(ds_page *page, const ds_analysis_status *statuses);
void ds_report_link_questions(ds_page *page, const ds_analysis_status *statuses);
bool ds_report_add_analyses(ds_page *page, const ds_analysis_status *statuses, const ds_progress *progress,
                            ds_error *err);
bool ds_report_add_absent(ds_page *page, const ds_analysis_status *statuses, ds_arena *arena, ds_error *err);

#endif
