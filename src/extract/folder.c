#include "extract/folder.h"

#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/sheet.h"
#include "format/texts.h"
#include "import/arrays/cell_files.h"
#include "import/arrays/features.h"
#include "study/outputs.h"
#include "table/write.h"

#define MARK_PREFIX ".pictures-"

enum { MODEL_COLUMN = 0 };

static bool exists(const char *path)
{
    return !access(path, F_OK);
}

static const char *path_of(const ds_target *target, const char *file)
{
    return ds_format(target->arena, "%s/%s", target->request->output, file);
}

static const char *array_path(const ds_target *target, const char *model)
{
    return ds_format(target->arena, "%s/%s.npy", target->request->output, model);
}

/* An empty file beside the features, whose name tells their pictures from others that have the same names. */
static const char *mark_path(ds_target *target)
{
    if (!target->mark)
        target->mark = ds_format(target->arena, "%s/" MARK_PREFIX "%016" PRIx64, target->request->output,
                                 ds_feed_fingerprint(target->feed));
    return target->mark;
}

static bool has_any_mark(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;

    const struct dirent *entry = readdir(listing);
    while (entry && !ds_text_starts(entry->d_name, MARK_PREFIX))
        entry = readdir(listing);

    bool found = entry != NULL;
    closedir(listing);
    return found;
}

static bool are_the_same(const ds_names *listed, const ds_feed *feed)
{
    if (listed->count != feed->count)
        return false;

    for (size_t row = 0; row < listed->count; row++)
        if (strcmp(listed->items[row], feed->names[row]) != 0)
            return false;
    return true;
}

static bool read_list(ds_target *target, const char *path, ds_names *listed, ds_error *err)
{
    if (!target->feed->images->are_texts)
        return ds_names_read(path, target->arena, listed, err);

    ds_texts texts;
    if (!ds_texts_read(path, NULL, target->arena, &texts, err))
        return false;
    *listed = (ds_names){texts.sheet->typed[texts.column], texts.sheet->row_count, path};
    return true;
}

static bool check_rows(ds_target *target, ds_error *err)
{
    const ds_feed *feed = target->feed;
    const char *folder = target->request->output;
    const char *list = path_of(target, DS_THINGSVISION_LIST);
    for (size_t row = 0; row < feed->count; row++)
        if (strpbrk(feed->names[row], "\r\n"))
            return ds_fail(err, "%s cannot be listed in %s; take the line break out of its name",
                           feed->names[row], list);
    if (!exists(list))
        return true;

    ds_names listed;
    if (!read_list(target, list, &listed, err))
        return false;
    if (!are_the_same(&listed, feed))
        return ds_fail(err, "%s holds features of other pictures (see %s); name another folder", folder,
                       DS_THINGSVISION_LIST);

    if (feed->texts || !has_any_mark(folder) || exists(mark_path(target)))
        return true;
    return ds_fail(
        err, "%s holds features of other pictures with the same names; delete it, or name another folder",
        folder);
}

static void copy_sheet(const ds_sheet *sheet, size_t key, ds_table *table)
{
    for (size_t row = 0; row < sheet->row_count; row++)
        ds_table_add_row(table);

    for (size_t from = 0; from < sheet->column_count; from++) {
        size_t to = MODEL_COLUMN;
        if (from != key)
            to =
                ds_table_add_column(table, &(ds_column){.name = sheet->header[from], .type = DS_COLUMN_TEXT});
        for (size_t row = 0; row < sheet->row_count; row++)
            ds_table_set_text(table, row, to, ds_csv_unguard(ds_sheet_typed(sheet, row, from)));
    }
}

/* The folder's table as it is, or a new one. */
static ds_table *read_table(const ds_target *target, ds_error *err)
{
    const char *path = path_of(target, DS_EXTRACT_TABLE);
    ds_column model = {.name = "model", .type = DS_COLUMN_TEXT};
    ds_table *table = ds_table_new(target->arena, &model, 1, err);
    if (!table || !exists(path))
        return table;

    size_t key = 0;
    const ds_sheet *sheet = ds_sheet_read(path, model.name, target->arena, err);
    if (!sheet || !ds_sheet_require(sheet, model.name, &key, err))
        return NULL;

    copy_sheet(sheet, key, table);
    return ds_table_check(table, err) ? table : NULL;
}

bool ds_folder_check(ds_target *target, ds_error *err)
{
    if (!check_rows(target, err))
        return false;

    const char *path = path_of(target, DS_EXTRACT_TABLE);
    if (!exists(path))
        return true;

    const ds_table *table = read_table(target, err);
    if (!table)
        return false;
    if (ds_table_find(table, DS_RECIPE_COLUMN) == DS_NONE)
        return ds_fail_foreign_output(path, err);
    return true;
}

static ds_model_record *model_in_row(const ds_table *table, size_t row, ds_arena *arena)
{
    ds_model_record *model = ds_one(arena, ds_model_record);
    for (size_t column = MODEL_COLUMN + 1; column < table->column_count; column++) {
        const char *value = ds_table_text(table, row, column);
        ds_metadatum datum = {table->columns[column].name, value ? value : ""};
        ds_append(arena, model->metadata, model->metadata_count, datum);
    }
    return model;
}

bool ds_folder_find(ds_target *target, const char *name, ds_namesake *namesake, ds_error *err)
{
    const ds_table *table = read_table(target, err);
    if (!table)
        return false;

    size_t row = ds_table_find_row(table, MODEL_COLUMN, name);
    if (row != DS_NONE)
        namesake->model = model_in_row(table, row, target->arena);

    const char *array = array_path(target, name);
    if (!exists(array))
        return true;

    if (namesake->model)
        namesake->recipe = ds_model_metadata(namesake->model, DS_RECIPE_COLUMN);
    if (!namesake->recipe)
        return ds_fail_foreign_output(array, err);
    return true;
}

static bool write_list(ds_target *target, ds_error *err)
{
    const ds_feed *feed = target->feed;
    if (!feed->texts && !ds_file_write(mark_path(target), "", 0, err))
        return false;

    /* One that is there has been checked, and may be the user's. */
    const char *path = path_of(target, DS_THINGSVISION_LIST);
    if (exists(path))
        return true;

    ds_output list;
    if (!ds_output_open(&list, path, err))
        return false;
    for (size_t row = 0; row < feed->count; row++)
        fprintf(list.stream, "%s\n", feed->names[row]);
    return ds_output_close(&list, true, err);
}

static void set_cell(ds_table *table, size_t row, const char *name, const char *text)
{
    size_t column = ds_table_find(table, name);
    if (column == DS_NONE)
        column = ds_table_add_column(table, &(ds_column){.name = name, .type = DS_COLUMN_TEXT});
    ds_table_set_text(table, row, column, text);
}

static bool write_metadata(const ds_target *target, const ds_product *product, ds_error *err)
{
    ds_table *table = read_table(target, err);
    if (!table)
        return false;

    size_t row = ds_table_find_row(table, MODEL_COLUMN, product->name);
    if (row == DS_NONE)
        row = ds_table_add_row(table);
    ds_table_set_text(table, row, MODEL_COLUMN, product->name);
    for (size_t i = 0; i < product->metadata_count; i++)
        set_cell(table, row, product->metadata[i].column, product->metadata[i].value);
    if (!ds_table_check(table, err))
        return false;

    ds_output output;
    if (!ds_output_open(&output, path_of(target, DS_EXTRACT_TABLE), err))
        return false;
    bool written = ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err);
    return ds_output_close(&output, written, err);
}

static bool copy_rows(FILE *rows, ds_output *array, ds_error *err)
{
    char piece[1 << 16];
    if (fseek(rows, 0, SEEK_SET))
        return ds_fail_errno(err, "cannot write %s", array->path);

    while (!feof(rows)) {
        size_t size = fread(piece, 1, sizeof piece, rows);
        if (ferror(rows))
            return ds_fail_errno(err, "cannot write %s", array->path);
        fwrite(piece, 1, size, array->stream);
    }
    return true;
}

/* The old array goes before the table changes and the new comes after, so that no array ever stands under
 * another's recipe. */
static bool make_way(ds_target *target, const ds_product *product, const char *array, ds_error *err)
{
    if (!write_list(target, err))
        return false;

    ds_cell_files_remove(array);
    unlink(array);
    return write_metadata(target, product, err);
}

bool ds_folder_keep(ds_target *target, const ds_product *product, ds_error *err)
{
    const char *path = array_path(target, product->name);
    ds_output array;
    if (!ds_output_open(&array, path, err))
        return false;

    bool ok = copy_rows(product->rows, &array, err);
    if (ok)
        ok = make_way(target, product, path, err);
    return ds_output_close(&array, ok, err);
}
