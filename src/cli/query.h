/* What `find` shares with `find-anew`, its part in the worker, which runs the image-text model. */
#ifndef DIMSCOPE_CLI_QUERY_H
#define DIMSCOPE_CLI_QUERY_H

#include "cli/call.h"
#include "meaning/find.h"

extern const ds_option ds_find_options[];

/* Also loads the study. */
bool ds_call_query(ds_call *call, ds_query *query, ds_error *err);
/* Says so if there is nothing in it. A NULL table is a failure that err holds. */
bool ds_call_print_found(ds_call *call, ds_query query, const ds_table *found, ds_error *err);

#endif
