/* `list labels` and `export labels`. */
#include <string.h>

#include "base/file.h"
#include "cli/call.h"
#include "labels/labels.h"
#include "table/write.h"

enum { LISTED_COLUMNS = 11 };

/* *model is NULL if none is named. */
static bool load(ds_call *call, const ds_model **model, ds_error *err)
{
    *model = NULL;
    return ds_call_study(call, DS_READ, err) &&
           (!call->operand_count || (*model = ds_study_model(call->study, call->operands[0], err)));
}

static bool list_labels(ds_call *call, ds_error *err)
{
    const ds_model *model = NULL;
    const ds_table *table =
        load(call, &model, err) ? ds_labels_table(call->study, model, &call->arena, err) : NULL;
    const char *format = ds_call_text(call, "format");
    bool for_people = !format || !strcmp(format, "table");
    return table && ds_call_print_first(call, table, for_people ? LISTED_COLUMNS : table->column_count, err);
}

const ds_command ds_command_list_labels = {
    .operands = "[MODEL]",
    .most = 1,
    .details =
        "One row for each rater and dimension. After a refit a label's state is `offered` (on the dimension "
        "in `dim`; see `dimscope label --accept`), `superseded` (its rater has a later one there) or "
        "`unplaced` (no new dimension is like the old one).",
    .options = (const ds_option[]){DS_OPTION_RANK, DS_OPTIONS_TABLE, {0}},
    .run = list_labels,
};

static bool export_labels(ds_call *call, ds_error *err)
{
    const ds_model *model = NULL;
    const ds_table *table =
        load(call, &model, err) ? ds_labels_export_table(call->study, model, &call->arena, err) : NULL;
    const char *path = ds_call_text(call, "output");
    if (!table)
        return false;
    if (!path)
        return ds_table_write(stdout, table, NULL, NULL, DS_TABLE_CSV, err);
    ds_output output;
    if (!ds_output_open(&output, path, err) ||
        !ds_output_close(&output, ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err), err))
        return false;
    ds_note(call->progress, "wrote %s: %s label%s", path, ds_count_text(table->row_count).text,
            ds_plural(table->row_count));
    return true;
}

const ds_command ds_command_export_labels = {
    .operands = "[MODEL]",
    .most = 1,
    .details =
        "Writes every label and note, of every rank and of earlier fits too. `dimscope import ratings` "
        "reads the file back.",
    .options = (const ds_option[]){{"output", "PATH", "write here, not to the standard output", 'o'}, {0}},
    .run = export_labels,
};
