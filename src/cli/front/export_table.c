/* `export table`: any table that the explorer shows, as CSV that says where it came from. */
#include "cli/front/export.h"

#include "cli/request.h"
#include "export/files.h"

static bool print_table(ds_call *call, const ds_export_source *source, ds_error *err)
{
    const ds_table *chosen =
        ds_table_query(source->table, NULL, NULL, ds_call_text(call, "columns"), &call->arena, err);
    if (!chosen)
        return false;

    const ds_table *shared = ds_table_for_sharing(chosen, &call->arena, err);
    if (!shared)
        return false;

    if (source->stamp.stale)
        ds_warn_of_stale_results(call->progress);
    return ds_table_write(stdout, shared, NULL, NULL, DS_TABLE_CSV, err);
}

static bool write_table(ds_call *call, const char *path, ds_export_source *source, ds_error *err)
{
    if (!ds_call_source(call, 0, source, err))
        return false;
    if (!ds_call_narrow(call, source, err))
        return false;

    if (!path)
        return print_table(call, source, err);

    ds_stamp_call(&source->stamp, call);
    return ds_export_table(ds_call_export(call), source, ds_call_text(call, "columns"), path, err);
}

static bool run(ds_call *call, ds_error *err)
{
    const char *path = ds_call_text(call, "output");
    if (path && !ds_text_ends(path, ".csv"))
        return ds_fail_usage(err, "export table needs -o FILE.csv, or prints without -o");
    if (!ds_call_study(call, DS_READ, err))
        return false;

    ds_export_source source = {.stamp = ds_stamp_start(call->study, "table")};
    bool ok = write_table(call, path, &source, err);
    ds_stamp_free(&source.stamp);
    return ok;
}

static void print_help(const ds_call *call, FILE *out)
{
    (void)call;
    ds_print_sources(out);
}

const ds_command ds_command_export_table = {
    .operands = "TABLE...",
    .least = 1,
    .most = 3,
    .details = "Two last columns, export_fit and export_command, give in their first row the fits that the "
               "table shows and the command that remakes it.\n\n"
               "  dimscope export table dims --where 'universality > 0.3' -o universal.csv\n"
               "  dimscope export table pairs resnet18 resnet50 -o pairs.csv\n"
               "  dimscope export table cka --table pairs -o cka.csv",
    .options =
        (const ds_option[]){{"output", "FILE", "a .csv file (default: print it, without those columns)", 'o'},
                            DS_OPTIONS_SOURCE,
                            DS_OPTION_COLUMNS,
                            DS_OPTION_RANK,
                            {0}},
    .more_options = ds_unlisted_analysis_options,
    .more_help = print_help,
    .run = run,
};
