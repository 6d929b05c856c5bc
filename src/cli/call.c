/* What a command asks of its call: options, the store, and printing. */
#include "cli/frame.h"

#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "table/write.h"

static const ds_given *last_given(const ds_call *call, const char *name)
{
    for (size_t i = call->given_count; i-- > 0;)
        if (!strcmp(call->given[i].option->name, name))
            return &call->given[i];
    return NULL;
}

bool ds_call_has(const ds_call *call, const char *name)
{
    return last_given(call, name) != NULL;
}

const char *ds_call_text(const ds_call *call, const char *name)
{
    const ds_given *given = last_given(call, name);
    return given ? given->value : NULL;
}

const char *ds_call_nth(const ds_call *call, const char *name, size_t n)
{
    size_t seen = 0;

    for (size_t i = 0; i < call->given_count; i++) {
        if (strcmp(call->given[i].option->name, name) != 0)
            continue;
        if (seen == n)
            return call->given[i].value;
        seen++;
    }
    return NULL;
}

bool ds_call_count(const ds_call *call, const char *name, size_t least, size_t most, size_t *value,
                   ds_error *err)
{
    const char *text = ds_call_text(call, name);
    if (!text)
        return true;

    return ds_read_count(name, text, least, most, value, err);
}

bool ds_call_number(const ds_call *call, const char *name, double least, double most, double *value,
                    ds_error *err)
{
    const char *text = ds_call_text(call, name);
    if (!text)
        return true;

    double number = 0;
    if (!ds_parse_number(text, &number) || number < least || number > most)
        return ds_fail_usage(err, "--%s takes a number from %g to %g, not '%s'", name, least, most, text);

    *value = number;
    return true;
}

bool ds_call_size(const ds_call *call, const char *name, uint64_t *bytes, ds_error *err)
{
    const char *text = ds_call_text(call, name);
    if (!text)
        return true;

    if (!ds_parse_size(text, bytes) || !*bytes)
        return ds_fail_usage(err, "--%s takes a size such as 4G or 500M, not '%s'", name, text);
    return true;
}

size_t ds_call_choice(const ds_call *call, const char *name, size_t fallback)
{
    const ds_given *given = last_given(call, name);
    if (!given)
        return fallback;

    return ds_choice_position(given->option->value, given->value);
}

ds_store *ds_call_store(ds_call *call, ds_access access, ds_error *err)
{
    if (!call->store)
        call->store = ds_store_open(call->store_path, access, call->progress, err);
    return call->store;
}

ds_study *ds_call_study(ds_call *call, ds_access access, ds_error *err)
{
    ds_study_free(call->study);
    call->study = NULL;

    size_t rank = 0;
    if (!ds_call_count(call, "rank", 1, SIZE_MAX, &rank, err))
        return NULL;
    if (!ds_call_store(call, access, err))
        return NULL;

    call->study = ds_study_load(call->store, rank, err);
    return call->study;
}

ds_pool *ds_call_pool(ds_call *call, ds_error *err)
{
    if (call->pool)
        return call->pool;

    size_t threads = ds_machine_threads();
    if (!ds_call_count(call, "threads", 1, DS_MOST_THREADS, &threads, err))
        return NULL;

    call->pool = ds_pool_new(threads, err);
    return call->pool;
}

ds_job_record *ds_call_job_operand(ds_call *call, ds_error *err)
{
    uint64_t id = 0;

    if (call->operand_count && (!ds_parse_count(call->operands[0], &id) || !id)) {
        ds_error_set(err, DS_USAGE, "'%s' is not a job's number", call->operands[0]);
        return NULL;
    }
    return ds_job_require(call->store, id, &call->arena, err);
}

static bool any_lacks_watcher(ds_store *store, bool *any, ds_error *err)
{
    ds_arena arena = {0};
    ds_job_record *jobs = NULL;
    size_t count = 0;

    bool ok = ds_jobs_list(store, &arena, &jobs, &count, err);
    for (size_t i = 0; ok && i < count; i++)
        *any |= ds_job_lacks_watcher(&jobs[i]);

    ds_arena_free(&arena);
    return ok;
}

bool ds_call_resume_jobs(ds_call *call, ds_error *err)
{
    bool needed = false;
    if (!ds_call_store(call, DS_READ, err))
        return false;
    if (!any_lacks_watcher(call->store, &needed, err))
        return false;

    if (!needed || ds_store_is_read_only(call->store))
        return true;
    return ds_run_command(call->store_path, (const char *[]){"jobs", "resume", NULL}, err);
}

static bool print(ds_call *call, const ds_table *table, const char *where, size_t column_count, ds_error *err)
{
    if (!table)
        return false;

    ds_table_format format = DS_TABLE_ALIGNED;
    if (!ds_table_format_parse(ds_call_text(call, "format"), &format, err))
        return false;

    ds_selection rows;
    if (!ds_select(&rows, table, where, ds_call_text(call, "sort"), &call->arena, err))
        return false;

    const char *names = ds_call_text(call, "columns");
    ds_column_choice columns;
    if (!ds_choose_columns(&columns, table, names, &call->arena, err))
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
    if (fgets(answer, sizeof answer, stdin) && (*answer == 'y' || *answer == 'Y'))
        return true;
    return ds_fail(err, "nothing was changed");
}
