/* From operands to a table: one of the study's own, a file, or one that an analysis gives. */
#include "cli/front/export.h"

#include <string.h>

#include "cli/request.h"

void ds_print_choice(FILE *out, const char *name, const char *operands, const char *summary)
{
    enum { NAME_COLUMNS = 23 };
    fprintf(out, "  %s %-*s%s\n", name, NAME_COLUMNS - (int)strlen(name), operands, summary);
}

void ds_print_sources(FILE *out)
{
    fputs("\nTables:\n", out);
    for (const ds_named_table *table = ds_named_tables; table->name; table++)
        ds_print_choice(out, table->name, table->operands, table->summary);

    ds_print_choice(out, "ANALYSIS", "", "with its own options; `dimscope analyze` lists them");
    ds_print_choice(out, "FILE.csv", "", "a table of your own");
}

bool ds_call_check_no_analysis(const ds_call *call, const char *name, ds_error *err)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const char *option = call->given[i].option->name;
        if (ds_call_is_analysis_option(call, option) || ds_choice_position("table|chart", option) != DS_NONE)
            return ds_fail_usage(err, "--%s is for analyses, and %s is none", option, name);
    }
    return true;
}

bool ds_call_check_last(const ds_call *call, size_t operand, ds_error *err)
{
    if (operand + 1 >= call->operand_count)
        return true;
    return ds_fail_usage(err, "'%s' cannot follow %s; choose models with --where",
                         call->operands[operand + 1], call->operands[operand]);
}

bool ds_call_analysis(ds_call *call, size_t operand, ds_export_source *source, ds_error *err)
{
    if (!ds_call_check_last(call, operand, err))
        return false;

    ds_request request;
    if (!ds_call_request(call, call->operands[operand], &request, err))
        return false;

    ds_analysis_status status;
    if (!ds_request_status(call->study, &request, &status, &call->arena, err))
        return false;

    /* With a lack, the worker is run only to say what that is. */
    bool is_at_hand = status.state == DS_READY && !status.never_reused;
    if (!is_at_hand && !ds_call_analyze(call, &status, err))
        return false;
    return ds_export_source_result(ds_call_export(call), &status, source, err);
}

static bool read_result_table(ds_call *call, size_t operand, ds_export_source *source, ds_error *err)
{
    const char *name = call->operands[operand];
    if (!ds_analysis_find(name, err))
        return ds_fail_usage(err, "no table or analysis is named '%s'; --help lists them", name);
    if (!ds_call_analysis(call, operand, source, err))
        return false;

    const ds_result_table *found = ds_result_find_table(&source->result, ds_call_text(call, "table"), err);
    if (!found)
        return false;

    source->table = found->table;
    return true;
}

bool ds_call_source(ds_call *call, size_t first, ds_export_source *source, ds_error *err)
{
    if (first >= call->operand_count)
        return ds_fail_usage(err, "name a table, such as dims; --help lists them");

    const char *name = call->operands[first];
    const ds_named_table *named = ds_named_table_find(name);
    bool is_file = ds_text_ends(name, ".csv") || ds_text_ends(name, ".tsv");
    if (!named && !is_file)
        return read_result_table(call, first, source, err);

    if (!ds_call_check_no_analysis(call, name, err))
        return false;
    if (named)
        return ds_export_source_named(ds_call_export(call), named, call->operands + first + 1,
                                      call->operand_count - first - 1, source, err);

    if (!ds_call_check_last(call, first, err))
        return false;
    return ds_export_source_file(ds_call_export(call), name, source, err);
}

bool ds_call_narrow(ds_call *call, ds_export_source *source, ds_error *err)
{
    ds_row_choice choice = {
        .where = ds_call_text(call, "where"),
        .filter = ds_call_text(call, "filter"),
        .sort = ds_call_text(call, "sort"),
    };
    return ds_export_source_narrow(ds_call_export(call), choice, source, err);
}
