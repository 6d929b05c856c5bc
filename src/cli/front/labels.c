/* `list labels` and `export labels`. */
#include <string.h>

#include "cli/call.h"
#include "export/files.h"
#include "labels/labels.h"
#include "study/outputs.h"
#include "table/write.h"

enum { LISTED_COLUMNS = 11 };

/* *model is NULL if none is named. */
static bool read_model(ds_call *call, const ds_model **model, ds_error *err)
{
    *model = NULL;
    if (!ds_call_study(call, DS_READ, err))
        return false;
    if (!call->operand_count)
        return true;

    *model = ds_study_model(call->study, call->operands[0], err);
    return *model != NULL;
}

static bool list_labels(ds_call *call, ds_error *err)
{
    const ds_model *model = NULL;
    if (!read_model(call, &model, err))
        return false;
    const ds_table *table = ds_labels_table(call->study, model, &call->arena, err);
    if (!table)
        return false;

    const char *format = ds_call_text(call, "format");
    bool is_for_people = !format || strcmp(format, "table") == 0;
    return ds_call_print_first(call, table, is_for_people ? LISTED_COLUMNS : table->column_count, err);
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
    if (!read_model(call, &model, err))
        return false;
    const ds_table *table = ds_labels_export_table(call->study, model, &call->arena, err);
    if (!table)
        return false;

    const char *path = ds_call_text(call, "output");
    if (!path)
        return ds_table_write(stdout, table, NULL, NULL, DS_TABLE_CSV, err);
    if (!ds_check_named_output(call->store, path, err) || !ds_csv_write_plain(path, table, err))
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
