/* What `import images` and `import items` share. */
#ifndef DIMSCOPE_CLI_WORKER_IMPORT_ROWS_H
#define DIMSCOPE_CLI_WORKER_IMPORT_ROWS_H

#include "cli/call.h"
#include "import/images/import.h"

/* Completes the request from the operand and the common options, and carries it out. */
bool ds_call_import_rows(ds_call *call, ds_image_import import, ds_error *err);

#endif
