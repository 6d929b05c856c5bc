/* The options of analyses, for the commands that take them. */
#ifndef DIMSCOPE_CLI_REQUEST_H
#define DIMSCOPE_CLI_REQUEST_H

#include "analysis/analysis.h"
#include "cli/call.h"
#include "jobs/request.h"

/* For a command's `more_options`: those of all analyses, each name once, with the analyses that take it. */
const ds_option *ds_analysis_options(ds_arena *arena, ds_error *err);
/* The same, kept out of --help. */
const ds_option *ds_unlisted_analysis_options(ds_arena *arena, ds_error *err);

/* Whether the option came from one of those two, and is not the command's own as well. */
bool ds_call_is_analysis_option(const ds_call *call, const char *name);
/* The checked request for the analysis of that name, with --where and its options. */
bool ds_call_request(ds_call *call, const char *name, ds_request *request, ds_error *err);

/* Only --threads and --memory. */
bool ds_call_read_allowance(const ds_call *call, ds_job_request *request, ds_error *err);

#endif
