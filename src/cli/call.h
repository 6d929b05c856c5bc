/* One run of a command. What these functions return belongs to the call, and is released when it ends. */
#ifndef DIMSCOPE_CLI_CALL_H
#define DIMSCOPE_CLI_CALL_H

#include <sys/types.h>

#include "base/parts.h"
#include "cli/command.h"
#include "dimscope/base/pool.h"
#include "study/study.h"
#include "table/table.h"

enum { DS_MOST_THREADS = 1024 };

typedef struct {
    const ds_option *option;
    const char *value; /* "" for a flag */
} ds_given;

struct ds_call {
    ds_arena arena;
    const char *name; /* "import images" */
    const ds_command *command;
    const char *store_path;
    size_t operand_count;
    const char **operands;
    size_t given_count;
    ds_given *given;
    const ds_progress *progress; /* to stderr; SIGINT cancels */

    ds_store *store;
    ds_study *study;
    ds_pool *pool;
    struct ds_reporter *reporter;
};

/* Options, by name. The last one given wins; one that the command does not declare counts as not given. */
bool ds_call_has(const ds_call *call, const char *name);
/* NULL if not given. A value declared as "a|b" has been checked already. */
const char *ds_call_text(const ds_call *call, const char *name);
/* The nth value of a repeated option, or NULL. */
const char *ds_call_nth(const ds_call *call, const char *name, size_t n);
/* These leave *value alone if the option was not given. */
bool ds_call_count(const ds_call *call, const char *name, size_t least, size_t most, size_t *value,
                   ds_error *err);
bool ds_call_number(const ds_call *call, const char *name, double least, double most, double *value,
                    ds_error *err);
bool ds_call_size(const ds_call *call, const char *name, uint64_t *bytes, ds_error *err);
/* The position of the value among the declared choices, or `fallback`. */
size_t ds_call_choice(const ds_call *call, const char *name, size_t fallback);

/* Opens it on the first call. */
ds_store *ds_call_store(ds_call *call, ds_access access, ds_error *err);
/* A fresh snapshot at --rank, which frees the call's previous one. */
ds_study *ds_call_study(ds_call *call, ds_access access, ds_error *err);
/* Of --threads threads. */
ds_pool *ds_call_pool(ds_call *call, ds_error *err);

/* The job that the first operand names, else the newest. The store must be open. */
ds_job_record *ds_call_job_operand(ds_call *call, ds_error *err);

/* To stdout, as --format, --sort, --where and --columns say. A NULL table is a failure that err holds. */
bool ds_call_print(ds_call *call, const ds_table *table, ds_error *err);
/* The same, but only the first `count` columns unless --columns names others. */
bool ds_call_print_first(ds_call *call, const ds_table *table, size_t count, ds_error *err);
/* The same without --where, for a command that gives it another meaning. */
bool ds_call_print_all_rows(ds_call *call, const ds_table *table, ds_error *err);

/* Has Slurm jobs whose worker has gone watched again, if the store can be written. Opens it to read. */
bool ds_call_resume_jobs(ds_call *call, ds_error *err);

/* Unless --yes was given, asks on the terminal. Fails on any answer but yes, and with nobody to ask. */
bool ds_call_confirm(const ds_call *call, const char *question, ds_error *err);

/* Runs another command on `store_path` and waits; words end with NULL. It prints its own messages, so a
 * failure leaves err->message empty, which the caller of a command takes as already said. */
bool ds_run_command(const char *store_path, const char *const *words, ds_error *err);

#endif
