/* What a command asks of its call: options, the store, and printing. */
#include "cli/frame.h"

#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "table/write.h"

enum { MOST_THREADS = 1024 };

static const ds_given *last_given(const ds_call *call, const char *name)
{
    for (size_t i = call->given_count; i-- > 0;)
        if (!strcmp(call->given[i].option->name, name))
            return &call->given[i];
    return NULL;
}

bool ds_call_has(const ds_call *call, const char *name)
{
    return last_given(call, name);
}

const char *ds_call_text(const ds_call *call, const char *name)
{
    const ds_given *given = last_given(call, name);
    return given ? given->value : NULL;
}

const char *ds_call_nth(const ds_call *call, const char *name, size_t n)
{
    for (size_t i = 0; i < call->given_count; i++)
        if (!strcmp(call->given[i].option->name, name) && n-- == 0)
            return call->given[i].value;
    return NULL;
}

bool ds_call_count(const ds_call *call, const char *name, size_t least, size_t most, size_t *value,
                   ds_error *err)
{
    const char *text = ds_call_text(call, name);
    uint64_t count = 0;
    if (!text)
        return true;
    if (!ds_parse_count(text, &count) || count < least || count > most)
        return most == SIZE_MAX
                   ? ds_fail_usage(err, "--%s takes a whole number from %zu up, not '%s'", name, least, text)
                   : ds_fail_usage(err, "--%s takes a whole number from %zu to %zu, not '%s'", name, least,
                                   most, text);
    *value = count;
    return true;
}

bool ds_call_number(const ds_call *call, const char *name, double least, double most, double *value,
                    ds_error *err)
{
    const char *text = ds_call_text(call, name);
    double number = 0;
    if (!text)
        return true;
    if (!ds_parse_number(text, &number) || number < least || number > most)
        return ds_fail_usage(err, "--%s takes a number from %g to %g, not '%s'", name, least, most, text);
    *value = number;
    return true;
}

size_t ds_call_choice(const ds_call *call, const char *name, size_t fallback)
{
    const ds_given *given = last_given(call, name);
    return given ? ds_choice_position(given->option->value, given->value) : fallback;
}

ds_store *ds_call_store(ds_call *call, ds_access access, ds_error *err)
{
    if (!call->store)
        call->store = ds_store_open(call->store_path, access, call->progress, err);
    return call->store;
}

ds_study *ds_call_study(ds_call *call, ds_access access, ds_error *err)
{
    size_t rank = 0;
    ds_study_free(call->study);
    call->study = NULL;
    if (ds_call_count(call, "rank", 1, SIZE_MAX, &rank, err) && ds_call_store(call, access, err))
        call->study = ds_study_load(call->store, rank, err);
    return call->study;
}

ds_pool *ds_call_pool(ds_call *call, ds_error *err)
{
    size_t threads = ds_machine_threads();
    if (!call->pool && ds_call_count(call, "threads", 1, MOST_THREADS, &threads, err))
        call->pool = ds_pool_new(threads, err);
    return call->pool;
}

bool ds_call_memory(const ds_call *call, uint64_t *bytes, ds_error *err)
{
    const char *text = ds_call_text(call, "memory");
    size_t threads = ds_pool_threads(call->pool);
    if (!(*bytes = ds_machine_memory(threads) / 5 * 4))
        return ds_fail(
            err, "this needs at least 200 MiB of address space for each of %zu thread%s; raise `ulimit -v`%s",
            threads, ds_plural(threads), threads > 1 ? ", or lower --threads" : "");
    return !text || (ds_parse_size(text, bytes) && *bytes) ||
           ds_fail_usage(err, "--memory takes a size such as 4G or 500M, not '%s'", text);
}

ds_job_record *ds_call_job_operand(ds_call *call, ds_error *err)
{
    uint64_t id = 0;
    if (!call->operand_count || (ds_parse_count(call->operands[0], &id) && id))
        return ds_job_require(call->store, id, &call->arena, err);
    ds_error_set(err, DS_USAGE, "'%s' is not a job's number", call->operands[0]);
    return NULL;
}

bool ds_call_resume_jobs(ds_call *call, ds_error *err)
{
    ds_arena arena = {0};
    ds_job_record *jobs = NULL;
    size_t count = 0;
    bool ok = ds_call_store(call, DS_READ, err) && ds_jobs_list(call->store, &arena, &jobs, &count, err);
    bool needed = false;
    for (size_t i = 0; i < count; i++)
        needed |= ds_job_lacks_watcher(&jobs[i]);
    ds_arena_free(&arena);
    return ok && (!needed || ds_store_is_read_only(call->store) ||
                  ds_run_command(call->store_path, (const char *[]){"jobs", "resume", NULL}, err));
}

static bool print(ds_call *call, const ds_table *table, const char *where, size_t column_count, ds_error *err)
{
    const char *names = ds_call_text(call, "columns");
    ds_table_format format = DS_TABLE_ALIGNED;
    ds_selection rows;
    ds_column_choice columns;
    if (!table || !ds_table_format_parse(ds_call_text(call, "format"), &format, err) ||
        !ds_select(&rows, table, where, ds_call_text(call, "sort"), &call->arena, err) ||
        !ds_choose_columns(&columns, table, names, &call->arena, err))
        return false;
    if (!names)
        columns.count = DS_MIN(columns.count, column_count);
    ds_reporter_clear(call->reporter);
    return ds_table_write(stdout, table, &rows, &columns, format, err);
}

bool ds_call_print(ds_call *call, const ds_table *table, ds_error *err)
{
    return print(call, table, ds_call_text(call, "where"), SIZE_MAX, err);
}

bool ds_call_print_first(ds_call *call, const ds_table *table, size_t count, ds_error *err)
{
    return print(call, table, ds_call_text(call, "where"), count, err);
}

bool ds_call_print_all_rows(ds_call *call, const ds_table *table, ds_error *err)
{
    return print(call, table, NULL, SIZE_MAX, err);
}

bool ds_call_confirm(const ds_call *call, const char *question, ds_error *err)
{
    if (ds_call_has(call, "yes"))
        return true;
    if (!isatty(STDIN_FILENO))
        return ds_fail(err, "%s Nothing was changed; add --yes to go ahead", question);
    char answer[16] = "";
    fprintf(stderr, "%s Go ahead? [y/N] ", question);
    return (fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y')) ||
           ds_fail(err, "nothing was changed");
}
