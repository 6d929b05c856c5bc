#include "export/source.h"

#include "base/file.h"
#include "export/files.h"
#include "study/outputs.h"

bool ds_export_source_named(const ds_export *export, const ds_named_table *table, const char *const *operands,
                            size_t count, ds_export_source *source, ds_error *err)
{
    ds_table_subject subject;
    if (!ds_table_subject_parse(export->study, table, operands, count, &subject, err))
        return false;

    ds_stamp_word(&source->stamp, table->name);
    if (subject.word)
        ds_stamp_word(&source->stamp, subject.word);
    for (size_t i = 0; !subject.word && i < count; i++) {
        ds_stamp_address(&source->stamp, subject.of[i]);
        ds_stamp_fit(&source->stamp, subject.of[i].model);
    }

    source->table = table->make(&subject, export->arena, err);
    return source->table != NULL;
}

bool ds_export_source_file(const ds_export *export, const char *path, ds_export_source *source, ds_error *err)
{
    ds_stamp_path(&source->stamp, path);
    source->file = path;
    source->table = ds_csv_read(path, &source->stamp, export->arena, err);
    return source->table != NULL;
}

bool ds_export_source_result(const ds_export *export, const ds_analysis_status *status,
                             ds_export_source *source, ds_error *err)
{
    source->analysis = status->request.analysis;
    source->status = *status;
    if (!status->result)
        return ds_fail(err, "the result of %s has just been removed", source->analysis->name);

    ds_stamp_word(&source->stamp, source->analysis->name);
    ds_stamp_result(&source->stamp, status);
    return ds_result_read(export->study->store, status->result, &source->result, export->arena, err);
}

bool ds_export_source_narrow(const ds_export *export, ds_row_choice choice, ds_export_source *source,
                             ds_error *err)
{
    ds_selection rows;
    if (!ds_select(&rows, source->table, choice.filter, choice.sort, export->arena, err))
        return false;
    if (!source->analysis && !ds_select_where(&rows, source->table, choice.where, err))
        return false;

    source->table = ds_table_part(source->table, &rows, NULL, export->arena, err);
    if (!source->table)
        return false;

    /* A result and a file have named their own fits. */
    if (!source->analysis && !source->file)
        ds_stamp_table(&source->stamp, export->study, source->table);
    return true;
}

bool ds_export_check_output(const ds_export *export, const ds_export_source *source, const char *path,
                            ds_error *err)
{
    if (source->file && ds_is_same_file(source->file, path))
        return ds_fail(err, "%s is what this is made from; write to another file", path);
    return ds_check_named_output(export->study->store, path, err);
}

bool ds_export_table(const ds_export *export, const ds_export_source *source, const char *columns,
                     const char *path, ds_error *err)
{
    if (!ds_export_check_output(export, source, path, err))
        return false;

    const ds_table *table = ds_table_query(source->table, NULL, NULL, columns, export->arena, err);
    if (!table || !ds_csv_write(path, table, &source->stamp, err))
        return false;

    export->wrote(export->context, path);
    if (source->stamp.stale)
        ds_warn_of_stale_results(export->progress);
    return true;
}
