#include "cli/worker/analyze.h"

#include <unistd.h>

#include "analysis/contents.h"
#include "analysis/run.h"
#include "base/small.h"
#include "cli/request.h"
#include "cli/worker/submit.h"
#include "jobs/kinds/analysis.h"

static const ds_option OPTIONS[] = {
    {"table", "NAME", "print this table, not the first", 0},
    {"contents", NULL, "list the tables and charts of its newest result, and compute nothing", 0},
    {"where", "EXPRESSION", "use only these models, chosen on the columns of `list models`", 0},
    {"again", NULL, "compute it even if the stored result still holds", 0},
    {"quiet", NULL, "store the result, and print none of it", 0},
    DS_OPTION_FORMAT,
    DS_OPTION_SORT,
    DS_OPTION_COLUMNS,
    DS_OPTION_RANK,
    DS_OPTION_THREADS,
    DS_OPTION_MEMORY,
    DS_OPTION_BACKGROUND,
    {0},
};

static bool opens_question(size_t index)
{
    return index == 0 || ds_analyses[index - 1]->question != ds_analyses[index]->question;
}

static void print_all_analyses(FILE *out, ds_arena *arena)
{
    ds_error ignored;
    for (const ds_option *option = ds_analysis_options(arena, &ignored); option && option->name; option++)
        ds_print_option(out, option);

    fputs("\nAnalyses:\n", out);
    for (size_t i = 0; i < ds_analysis_count; i++) {
        if (opens_question(i))
            fprintf(out, " %s\n", ds_question_text(ds_analyses[i]->question));
        fprintf(out, "  %-14s %s\n", ds_analyses[i]->name, ds_analyses[i]->summary);
    }
}

static void print_analysis(FILE *out, const ds_analysis *analysis, ds_arena *arena)
{
    fprintf(out, "\n%s: %s\n\n", analysis->name, analysis->summary);
    ds_print_details(out, analysis->details);
    if (!analysis->options)
        return;

    fputs("\nIts options:\n", out);
    for (const ds_option *option = analysis->options; option->name; option++) {
        ds_option shown = *option;
        if (option->fallback)
            shown.help = ds_format(arena, "%s (default: %s)", option->help, option->fallback);
        ds_print_option(out, &shown);
    }
}

static void print_help(const ds_call *call, FILE *out)
{
    ds_arena arena = {0};
    ds_error ignored;
    const ds_analysis *analysis = NULL;
    if (call->operand_count)
        analysis = ds_analysis_find(call->operands[0], &ignored);

    if (analysis)
        print_analysis(out, analysis, &arena);
    else
        print_all_analyses(out, &arena);
    ds_arena_free(&arena);
}

static void print_by_question(const ds_table *analyses)
{
    for (size_t i = 0; i < ds_analysis_count; i++) {
        const ds_analysis *analysis = ds_analyses[i];
        if (opens_question(i))
            printf("%s\n", ds_question_text(analysis->question));

        printf("%c %-14s %-8s %s\n", analysis->is_main ? '*' : ' ', analysis->name,
               ds_get_text(analyses, i, "state"), analysis->summary);

        const char *needs = ds_get_text(analyses, i, "needs");
        if (*needs)
            printf("%26sneeds %s\n", "", needs);

        if (i + 1 == ds_analysis_count || opens_question(i + 1))
            putchar('\n');
    }
    puts("* Start with these. `dimscope analyze NAME` runs one.");
}

static bool list_analyses(ds_call *call, ds_error *err)
{
    const ds_study *study = ds_call_study(call, DS_READ, err);
    if (!study)
        return false;

    const ds_analysis_status *statuses = ds_analyses_status(study, &call->arena, err);
    if (!statuses)
        return false;
    const ds_table *analyses = ds_analyses_table(statuses, &call->arena, err);
    if (!analyses)
        return false;

    static const char *const table_options[] = {"format", "columns", "sort", "where"};
    for (size_t i = 0; i < DS_COUNT(table_options); i++) {
        if (ds_call_has(call, table_options[i]))
            return ds_call_print(call, analyses, err);
    }

    /* A script that reads the plain table keeps its columns. */
    if (!isatty(STDOUT_FILENO))
        return ds_call_print(call, analyses, err);
    print_by_question(analyses);
    return true;
}

static bool list_contents(ds_call *call, ds_error *err)
{
    if (!call->operand_count)
        return ds_fail_usage(err, "--contents needs the name of an analysis");

    const ds_analysis *analysis = ds_analysis_find(call->operands[0], err);
    if (!analysis)
        return false;

    const ds_study *study = ds_call_study(call, DS_READ, err);
    if (!study)
        return false;

    const ds_table *contents = ds_contents_table(study, analysis, &call->arena, err);
    return contents && ds_call_print_all_rows(call, contents, err);
}

static void name_other_tables(const ds_call *call, const ds_result *result, const ds_result_table *shown)
{
    ds_buffer others = {0};

    for (size_t i = 0; i < result->table_count; i++) {
        if (&result->tables[i] == shown)
            continue;
        if (others.size)
            ds_buffer_text(&others, ", ");
        ds_buffer_text(&others, result->tables[i].name);
    }

    if (others.size)
        ds_note(call->progress, "More with --table: %s.", ds_buffer_string(&others));
    ds_buffer_free(&others);
}

static bool print_outcome(ds_call *call, const ds_analysis_outcome *outcome, ds_error *err)
{
    const ds_result_table *table = ds_result_find_table(&outcome->result, ds_call_text(call, "table"), err);
    if (!table)
        return false;
    if (!ds_call_print_all_rows(call, table->table, err))
        return false;

    fflush(stdout);
    for (size_t i = 0; i < outcome->note_count; i++)
        ds_note(call->progress, "%s", outcome->notes[i]);
    if (!ds_call_has(call, "table"))
        name_other_tables(call, &outcome->result, table);
    return true;
}

bool ds_call_present_analysis(ds_call *call, const ds_job_request *request, ds_error *err)
{
    void *outcome = NULL;
    if (!ds_call_submit(call, request, ds_call_job_mode(call), &outcome, err))
        return false;

    if (!outcome || ds_call_has(call, "quiet"))
        return true;
    return print_outcome(call, outcome, err);
}

/* For writing, if the user may. */
static bool open_store(ds_call *call, ds_error *err)
{
    ds_store *store = ds_store_open(call->store_path, DS_READ, NULL, err);
    if (!store)
        return false;

    ds_access access = ds_store_is_read_only(store) ? DS_READ : DS_WRITE;
    ds_store_close(store);
    return ds_call_store(call, access, err) != NULL;
}

static bool read_job(ds_call *call, ds_job_request *job, ds_error *err)
{
    ds_request request;
    if (!ds_call_request(call, call->operands[0], &request, err))
        return false;

    *job = ds_analysis_job_new(&request, ds_call_has(call, "again"), &call->arena);
    return true;
}

static bool run(ds_call *call, ds_error *err)
{
    if (ds_call_has(call, "contents"))
        return list_contents(call, err);
    if (!call->operand_count)
        return list_analyses(call, err);

    ds_job_request request;
    if (!ds_call_read_job(call, &request, err))
        return false;
    if (!open_store(call, err))
        return false;

    return ds_call_present_analysis(call, &request, err);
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
    .read_job = read_job,
    .run = run,
};
