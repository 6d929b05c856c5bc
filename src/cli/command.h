/* A command is declared once, in a file of its own, and listed in cli/commands.def. Parsing, --help, the man
 * page and shell completion all come from the declaration. */
#ifndef DIMSCOPE_CLI_COMMAND_H
#define DIMSCOPE_CLI_COMMAND_H

#include <stdio.h>

#include "base/option.h"
#include "jobs/request.h"

typedef struct ds_call ds_call;

typedef struct {
    const char *operands; /* "FILE|DIR...", for the usage line */
    size_t least, most;   /* operands; most may be DS_NONE */
    const char *details;  /* paragraphs with an empty line between; indented lines stand as they are */
    const ds_option *options;
    const ds_option *(*more_options)(ds_arena *arena, ds_error *err); /* for those known only at run time */
    void (*more_help)(const ds_call *call, FILE *out);                /* printed after the options */
    /* For a command that becomes a job: makes the request from the arguments alone. */
    bool (*read_job)(ds_call *call, ds_job_request *request, ds_error *err);
    bool (*run)(ds_call *call, ds_error *err); /* err is printed by the caller */
} ds_command;

/* For `more_help`, in the layout of the rest. */
void ds_print_details(FILE *out, const char *text);
void ds_print_option(FILE *out, const ds_option *option);

#define FRONT(symbol, name, summary) extern const ds_command ds_command_##symbol;
#define WORKER FRONT
#include "cli/commands.def"
#include "cli/unlisted_commands.def"
#undef FRONT
#undef WORKER

/* Options that the functions of cli/call.h read. Every command also takes --store and --help. */
// clang-format off
#define DS_OPTION_RANK {"rank", "R", "use this rank, not the store's default", 0}
#define DS_OPTION_THREADS {"threads", "T", "use this many threads (default: all that are allowed)", 0}
#define DS_OPTION_MEMORY {"memory", "SIZE", "stay within this much memory, such as 4G", 0}
#define DS_OPTION_BACKGROUND {"background", NULL, "return at once, and go on as a job that outlives the terminal", 0}
#define DS_OPTION_YES {"yes", NULL, "do not ask first", 'y'}
#define DS_OPTION_DRY_RUN {"dry-run", NULL, "say what was found and how it would be joined, but change nothing", 'n'}
#define DS_DRY_RUN_NOTE "dry run: the store is unchanged"
#define DS_OPTION_FORMAT {"format", "table|csv|json", "how to print", 0}
#define DS_OPTION_SORT {"sort", "COLUMNS", "sort by these columns; a leading - reverses", 0}
#define DS_OPTION_WHERE {"where", "EXPRESSION", "keep the rows for which this holds", 0}
#define DS_OPTION_COLUMNS {"columns", "COLUMNS", "print only these columns", 0}
#define DS_OPTIONS_TABLE DS_OPTION_FORMAT, DS_OPTION_SORT, DS_OPTION_WHERE, DS_OPTION_COLUMNS
// clang-format on

#endif
