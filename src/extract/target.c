#include "extract/target.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "format/npy.h"
#include "format/sheet.h"
#include "import/arrays/features.h"
#include "table/write.h"

#define MARK_PREFIX ".pictures-"

static bool array_path(const ds_target *target, const ds_product *product, char path[PATH_MAX], ds_error *err)
{
    const char *file = ds_arena_format(target->arena, err, "%s.npy", product->name);
    return file && ds_path_join(path, target->request->output, file, err);
}

/* An empty file beside the features, whose name tells their pictures from others that have the same names. */
static bool mark_path(const ds_target *target, char path[PATH_MAX], ds_error *err)
{
    char name[32];
    snprintf(name, sizeof name, MARK_PREFIX "%016" PRIx64, ds_feed_fingerprint(target->feed));
    return ds_path_join(path, target->request->output, name, err);
}

static bool has_any_mark(const char *folder)
{
    DIR *listing = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));)
        found = ds_text_starts(entry->d_name, MARK_PREFIX);
    if (listing)
        closedir(listing);
    return found;
}

bool ds_target_check(const ds_target *target, ds_error *err)
{
    const char *folder = target->request->output;
    char path[PATH_MAX];
    ds_names listed;
    if (!folder)
        return true;
    if (!ds_path_join(path, folder, DS_THINGSVISION_LIST, err))
        return false;
    for (size_t row = 0; row < target->feed->count; row++)
        if (strpbrk(target->feed->names[row], "\r\n"))
            return ds_fail(err, "%s cannot be listed in %s; take the line break out of its name",
                           target->feed->names[row], path);
    if (access(path, F_OK))
        return true;
    if (!ds_names_read(path, target->arena, &listed, err))
        return false;
    bool same = listed.count == target->feed->count;
    for (size_t row = 0; same && row < listed.count; row++)
        same = !strcmp(listed.items[row], target->feed->names[row]);
    if (!same)
        return ds_fail(err, "%s holds features of other pictures (see %s); name another folder", folder,
                       DS_THINGSVISION_LIST);
    return mark_path(target, path, err) &&
           (!access(path, F_OK) || !has_any_mark(folder) ||
            ds_fail(
                err,
                "%s holds features of other pictures with the same names; delete it, or name another folder",
                folder));
}

/* The folder's table as it is, or a new one. */
static ds_table *read_table(const ds_target *target, char path[PATH_MAX], ds_error *err)
{
    ds_table *table =
        ds_table_new(target->arena, &(ds_column){.name = "model", .type = DS_COLUMN_TEXT}, 1, err);
    if (!table || !ds_path_join(path, target->request->output, DS_EXTRACT_TABLE, err))
        return NULL;
    if (access(path, F_OK))
        return table;
    size_t key = 0;
    const ds_sheet *sheet = ds_sheet_read(path, "model", target->arena, err);
    if (!sheet || !ds_sheet_require(sheet, "model", &key, err))
        return NULL;
    for (size_t row = 0; row < sheet->row_count; row++)
        ds_table_add_row(table);
    for (size_t from = 0; from < sheet->column_count; from++) {
        ds_column column = {.name = sheet->header[from], .type = DS_COLUMN_TEXT};
        size_t to = from == key ? 0 : ds_table_add_column(table, &column);
        for (size_t row = 0; row < sheet->row_count; row++)
            ds_table_set_text(table, row, to, ds_csv_unguard(ds_sheet_typed(sheet, row, from)));
    }
    return ds_table_check(table, err) ? table : NULL;
}

/* *recipe is NULL if the name is free. */
static bool recipe_in_folder(const ds_target *target, const ds_product *product, const char **recipe,
                             ds_error *err)
{
    char path[PATH_MAX];
    if (!array_path(target, product, path, err))
        return false;
    if (access(path, F_OK))
        return true;
    const ds_table *table = read_table(target, path, err);
    if (!table)
        return false;
    size_t row = ds_table_find_row(table, 0, product->name);
    *recipe = row == DS_NONE ? "" : ds_table_text(table, row, ds_table_find(table, DS_RECIPE_COLUMN));
    return true;
}

static bool recipe_in_store(const ds_target *target, const ds_product *product, const char **recipe,
                            ds_error *err)
{
    ds_model_record *model = NULL;
    ds_features_record *features = NULL;
    if (!ds_model_find(target->store, product->name, target->arena, &model, err) ||
        (model && !ds_record_get(target->store, &ds_features_type, DS_KEY(model->id, DS_MAIN_SET),
                                 target->arena, &features, err)))
        return false;
    *recipe = features ? features->source : NULL;
    return true;
}

bool ds_target_has(const ds_target *target, const ds_product *product, bool *made, ds_error *err)
{
    const char *recipe = NULL;
    if (!target->request->replace &&
        !(target->request->output ? recipe_in_folder : recipe_in_store)(target, product, &recipe, err))
        return false;
    *made = recipe != NULL;
    return !recipe || !strcmp(recipe, product->recipe) ||
           ds_fail(err, "there is already a model %s, from `%s`; add --replace, or choose another --name",
                   product->name, *recipe ? recipe : "elsewhere");
}

bool ds_target_begin(const ds_target *target, ds_product *product, ds_dtype type, ds_error *err)
{
    /* Beside its destination, since /tmp is often small. */
    const char *folder = target->request->output ? target->request->output : ds_store_path(target->store);
    char path[PATH_MAX], header[DS_NPY_HEADER_SIZE];
    if (!ds_make_directories(folder, err) || !ds_path_join(path, folder, ".extract-XXXXXX", err))
        return false;
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return ds_fail_errno(err, "cannot write in %s", folder);
    unlink(path);
    if (!(product->rows = fdopen(file, "w+"))) {
        close(file);
        return ds_fail_errno(err, "cannot write in %s", folder);
    }
    ds_npy_header(header, type, target->feed->count, product->columns);
    fwrite(header, 1, sizeof header, product->rows);
    return true;
}

static bool write_list(const ds_target *target, ds_error *err)
{
    char path[PATH_MAX];
    ds_output list;
    if (!mark_path(target, path, err) || !ds_file_write(path, "", 0, err) ||
        !ds_path_join(path, target->request->output, DS_THINGSVISION_LIST, err) ||
        !ds_output_open(&list, path, err))
        return false;
    for (size_t row = 0; row < target->feed->count; row++)
        fprintf(list.stream, "%s\n", target->feed->names[row]);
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
    char path[PATH_MAX];
    ds_table *table = read_table(target, path, err);
    if (!table)
        return false;
    size_t row = ds_table_find_row(table, 0, product->name);
    if (row == DS_NONE)
        row = ds_table_add_row(table);
    set_cell(table, row, "model", product->name);
    for (size_t i = 0; i < product->described.metadata_count; i++)
        set_cell(table, row, product->described.metadata[i].column, product->described.metadata[i].value);
    ds_output output;
    return ds_table_check(table, err) && ds_output_open(&output, path, err) &&
           ds_output_close(&output, ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err), err);
}

/* The old array goes first and the new comes last, so that no array ever stands under another's recipe. */
static bool keep_in_folder(const ds_target *target, const ds_product *product, ds_error *err)
{
    char path[PATH_MAX], piece[1 << 16];
    ds_output array;
    if (!array_path(target, product, path, err))
        return false;
    unlink(path);
    if (!write_list(target, err) || !write_metadata(target, product, err) ||
        !ds_output_open(&array, path, err))
        return false;
    rewind(product->rows);
    for (size_t size; (size = fread(piece, 1, sizeof piece, product->rows));)
        fwrite(piece, 1, size, array.stream);
    return ds_output_close(&array, !ferror(product->rows) || ds_fail_errno(err, "cannot write %s", path),
                           err);
}

bool ds_target_keep(const ds_target *target, ds_product *product, const ds_progress *progress, ds_error *err)
{
    if (fflush(product->rows) || ferror(product->rows))
        return ds_fail_errno(err, "cannot write the features of %s", product->name);
    if (!ds_model_set_metadata(&product->described, DS_RECIPE_COLUMN, product->recipe, target->arena, err))
        return false;
    if (target->request->output)
        return keep_in_folder(target, product, err);
    const char *path = ds_arena_format(target->arena, err, "/dev/fd/%d", fileno(product->rows));
    ds_array_import import = {
        .path_count = 1,
        .paths = &path,
        .name = product->name,
        .in_order = true,
        .replace = target->request->replace,
        .outside = target->request->outside,
        .source = product->recipe,
        .metadata_count = product->described.metadata_count,
        .metadata = product->described.metadata,
    };
    return path && ds_import_features(target->store, &import, progress, err);
}
