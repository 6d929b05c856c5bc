#include <limits.h>
#include <unistd.h>

#include "analysis/run.h"
#include "cli/request.h"

static const ds_option OPTIONS[] = {
    {"table", "NAME", "print this table, not the first", 0},
    {"where", "EXPRESSION", "use only these models, chosen on the columns of `list models`", 0},
    {"again", NULL, "compute it even if the stored result still holds", 0},
    {"quiet", NULL, "store the result, and print none of it", 0},
    {"hand-over", "FD", NULL, 0}, /* how `export` gets a result that the store cannot keep */
    DS_OPTION_FORMAT,
    DS_OPTION_SORT,
    DS_OPTION_COLUMNS,
    DS_OPTION_RANK,
    DS_OPTION_THREADS,
    DS_OPTION_MEMORY,
    DS_OPTION_BACKGROUND,
    {0},
};

static void print_all_analyses(FILE *out, ds_arena *arena, ds_error *err)
{
    for (const ds_option *option = ds_analysis_options(arena, err); option && option->name; option++)
        ds_print_option(out, option);
    fputs("\nAnalyses:\n", out);
    for (size_t i = 0; i < ds_analysis_count; i++)
        fprintf(out, "  %-14s %s\n", ds_analyses[i]->name, ds_analyses[i]->summary);
}

static void print_analysis(FILE *out, const ds_analysis *analysis, ds_arena *arena, ds_error *err)
{
    fprintf(out, "\n%s: %s\n\n", analysis->name, analysis->summary);
    ds_print_details(out, analysis->details);
    if (analysis->options)
        fputs("\nIts options:\n", out);
    for (const ds_option *option = analysis->options; option && option->name; option++) {
        const char *help =
            option->fallback ? ds_arena_format(arena, err, "%s (default: %s)", option->help, option->fallback)
                             : NULL;
        ds_print_option(out, &(ds_option){option->name, option->value, help ? help : option->help, 0});
    }
}

static void print_help(const ds_call *call, FILE *out)
{
    ds_arena arena = {0};
    ds_error err;
    const ds_analysis *analysis = call->operand_count ? ds_analysis_find(call->operands[0], &err) : NULL;
    if (analysis)
        print_analysis(out, analysis, &arena, &err);
    else
        print_all_analyses(out, &arena, &err);
    ds_arena_free(&arena);
}

static bool list_analyses(ds_call *call, ds_error *err)
{
    const ds_study *study = ds_call_study(call, DS_READ, err);
    const ds_analysis_status *statuses = study ? ds_analyses_status(study, &call->arena, err) : NULL;
    const ds_table *table = statuses ? ds_analyses_table(statuses, &call->arena, err) : NULL;
    return table && ds_call_print(call, table, err);
}

static bool print_findings(ds_call *call, const ds_analysis_outcome *findings, ds_error *err)
{
    const ds_result *result = &findings->result;
    const ds_result_table *table = ds_result_find_table(result, ds_call_text(call, "table"), err);
    if (!table || !ds_call_print_all_rows(call, table->table, err))
        return false;
    fflush(stdout);
    for (size_t i = 0; i < findings->note_count; i++)
        ds_note(call->progress, "%s", findings->notes[i]);
    ds_buffer others = {0};
    for (const ds_result_table *other = result->tables; other < result->tables + result->table_count; other++)
        if (other != table)
            ds_buffer_format(&others, "%s%s", others.size ? ", " : "", other->name);
    if (others.size && !ds_call_has(call, "table"))
        ds_note(call->progress, "More with --table: %s.", ds_buffer_string(&others));
    ds_buffer_free(&others);
    return true;
}

static const ds_study *assess(ds_call *call, const ds_request *request, ds_access access,
                              ds_analysis_status *status, ds_error *err)
{
    const ds_study *study = ds_call_study(call, access, err);
    bool ok = study && ds_request_status(study, request, status, &call->arena, err) &&
              ds_analysis_check_needs(status, err);
    return ok ? study : NULL;
}

static bool is_writable(const ds_call *call, bool *writable, ds_error *err)
{
    /* A background job has it open already, and LMDB allows a process one handle. */
    ds_store *store = call->store ? call->store : ds_store_open(call->store_path, DS_READ, NULL, err);
    if (!store)
        return false;
    *writable = !ds_store_is_read_only(store);
    if (store != call->store)
        ds_store_close(store);
    return true;
}

static bool hand_over(ds_call *call, const ds_analysis_status *status, ds_analysis_resources resources,
                      ds_error *err)
{
    size_t descriptor = 0;
    ds_buffer packed = {0};
    ds_analysis_outcome findings;
    resources.packed = &packed;
    /* A stored result would not be packed. */
    resources.again |= status->state == DS_READY;
    bool ok = ds_call_count(call, "hand-over", 0, INT_MAX, &descriptor, err) &&
              (resources.pool = ds_call_pool(call, err)) &&
              ds_analysis_obtain(call->study, status, &resources, &findings, &call->arena, err) &&
              (write((int)descriptor, packed.data, packed.size) == (ssize_t)packed.size ||
               ds_fail_errno(err, "cannot hand over the result"));
    ds_buffer_free(&packed);
    return ok;
}

static bool run(ds_call *call, ds_error *err)
{
    if (!call->operand_count)
        return list_analyses(call, err);
    ds_request request;
    ds_analysis_status status;
    ds_analysis_resources resources = {.progress = call->progress, .again = ds_call_has(call, "again")};
    if (!ds_call_request(call, call->operands[0], &request, err) ||
        !(resources.pool = ds_call_pool(call, err)) || !ds_call_memory(call, &resources.memory, err) ||
        !is_writable(call, &resources.may_write, err))
        return false;
    ds_access access = resources.may_write ? DS_WRITE : DS_READ;
    const ds_study *study = assess(call, &request, access, &status, err);
    if (!study)
        return false;
    if (ds_call_has(call, "hand-over"))
        return hand_over(call, &status, resources, err);

    bool computes = !ds_analysis_is_reusable(&status, resources.again), here = true;
    if (computes && !resources.may_write)
        ds_warn(call->progress, "the store is read-only, so the result will not be kept");
    if (computes && (ds_call_has(call, "background") || (request.analysis->is_long && resources.may_write))) {
        if (!ds_call_become_job(call, &(ds_job_plan){.rank = study->rank}, &here, err))
            return false;
        if (!here)
            return true;
        if (!(study = assess(call, &request, access, &status, err)))
            return false;
    }
    ds_analysis_outcome findings;
    return ds_analysis_obtain(study, &status, &resources, &findings, &call->arena, err) &&
           (ds_call_has(call, "quiet") || print_findings(call, &findings, err));
}

const ds_command ds_command_analyze = {
    .operands = "[NAME]",
    .most = 1,
    .details =
        "Prints the first table of an analysis, and its findings on standard error. The result is stored, "
        "and is computed again only when its inputs have changed. `export figure NAME` draws its charts.\n"
        "\n"
        "With no NAME, lists the analyses and what each still needs. `analyze NAME --help` describes one.",
    .options = OPTIONS,
    .more_options = ds_unlisted_analysis_options,
    .more_help = print_help,
    .run = run,
};
