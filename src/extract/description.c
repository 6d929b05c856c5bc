#include "extract/description.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "extract/embed.h"
#include "format/array.h"
#include "format/npy.h"
#include "format/sheet.h"
#include "study/outputs.h"
#include "table/write.h"

#define NETWORK_FILE "described_by.txt"
#define WORD_ARRAY "words"
#define WORD_LIST "words.csv"
#define CATEGORY_COLUMN "category"

static const struct {
    const char *array, *list;
} ITEM_FILES[] = {
    [DS_DESCRIBED_PICTURES] = {"pictures", DS_THINGSVISION_LIST},
    [DS_DESCRIBED_CATEGORIES] = {"categories", "categories.csv"},
    [DS_DESCRIBED_NAMES] = {"names", DS_THINGSVISION_LIST},
};

static bool exists(const char *path)
{
    return !access(path, F_OK);
}

static const char *path_in(const char *folder, const char *file, ds_arena *arena)
{
    return ds_format(arena, "%s/%s", folder, file);
}

static const char *npy_in(const char *folder, const char *array, ds_arena *arena)
{
    return ds_format(arena, "%s/%s.npy", folder, array);
}

bool ds_description_list_items(ds_description *description, const ds_images_record *images,
                               ds_described described, ds_arena *arena, ds_error *err)
{
    description->described = described;
    if (described == DS_DESCRIBED_CATEGORIES) {
        description->item_count = images->categories.class_count;
        description->item_names = images->categories.classes;
        return true;
    }

    description->item_count = images->count;
    description->item_names = ds_images_names(images, arena, err);
    return description->item_names != NULL;
}

static bool check_files(const ds_description *description, const char *folder, ds_arena *arena, ds_error *err)
{
    if (exists(folder) && !ds_is_directory(folder))
        return ds_fail(err, "%s is not a folder", folder);
    if (exists(path_in(folder, NETWORK_FILE, arena)))
        return true;

    const char **paths = NULL;
    size_t count = 0;
    ds_append(arena, paths, count, npy_in(folder, WORD_ARRAY, arena));
    ds_append(arena, paths, count, path_in(folder, WORD_LIST, arena));
    ds_append(arena, paths, count, path_in(folder, ITEM_FILES[description->described].list, arena));
    for (size_t i = 0; i < DS_COUNT(ITEM_FILES); i++)
        ds_append(arena, paths, count, npy_in(folder, ITEM_FILES[i].array, arena));

    for (size_t i = 0; i < count; i++)
        if (exists(paths[i]))
            return ds_fail_foreign_output(paths[i], err);
    return true;
}

bool ds_description_check_folder(const ds_description *description, const char *folder, ds_error *err)
{
    bool has_lines = description->described != DS_DESCRIBED_CATEGORIES;
    for (size_t i = 0; has_lines && i < description->item_count; i++)
        if (strpbrk(description->item_names[i], "\r\n"))
            return ds_fail(err, "%s cannot be listed in %s; take the line break out of its name",
                           description->item_names[i], DS_THINGSVISION_LIST);

    ds_arena arena = {0};
    bool ok = check_files(description, folder, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

static bool write_lines(const char *path, const char *const *lines, size_t count, ds_error *err)
{
    ds_output output;
    if (!ds_output_open(&output, path, err))
        return false;

    for (size_t i = 0; i < count; i++)
        fprintf(output.stream, "%s\n", lines[i]);
    return ds_output_close(&output, true, err);
}

/* `kinds` is NULL for categories. */
static bool write_table(const char *path, const char *const *texts, const uint32_t *kinds, size_t count,
                        ds_arena *arena, ds_error *err)
{
    const ds_column columns[] = {{.name = kinds ? "word" : CATEGORY_COLUMN, .type = DS_COLUMN_TEXT},
                                 {.name = "kind", .type = DS_COLUMN_TEXT}};
    ds_table *table = ds_table_new(arena, columns, kinds ? 2 : 1, err);
    if (!table)
        return false;

    for (size_t i = 0; i < count; i++) {
        ds_table_add_row(table);
        ds_table_put_text(table, texts[i]);
        if (kinds)
            ds_table_put_text(table, ds_word_kind_name(kinds[i]));
    }

    ds_output output;
    if (!ds_table_check(table, err) || !ds_output_open(&output, path, err))
        return false;
    bool written = ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err);
    return ds_output_close(&output, written, err);
}

static bool write_lists(const ds_description *description, const char *folder, ds_arena *arena, ds_error *err)
{
    if (!write_lines(path_in(folder, NETWORK_FILE, arena), &description->network, 1, err))
        return false;

    const ds_vocabulary *words = &description->vocabulary;
    if (!write_table(path_in(folder, WORD_LIST, arena), words->words, words->kinds, words->count, arena, err))
        return false;

    const char *list = path_in(folder, ITEM_FILES[description->described].list, arena);
    if (description->described == DS_DESCRIBED_CATEGORIES)
        return write_table(list, description->item_names, NULL, description->item_count, arena, err);
    return write_lines(list, description->item_names, description->item_count, err);
}

static bool write_files(const ds_description *description, const char *folder, ds_arena *arena, ds_error *err)
{
    /* The old arrays go first, so that none ever stands beside the lists of another run. */
    const char *words = npy_in(folder, WORD_ARRAY, arena);
    unlink(words);
    for (size_t i = 0; i < DS_COUNT(ITEM_FILES); i++)
        unlink(npy_in(folder, ITEM_FILES[i].array, arena));

    if (!write_lists(description, folder, arena, err))
        return false;

    size_t columns = description->columns;
    if (!ds_npy_write(words, DS_FLOAT32, description->words, description->vocabulary.count, columns, err))
        return false;

    const char *items = npy_in(folder, ITEM_FILES[description->described].array, arena);
    return ds_npy_write(items, DS_FLOAT32, description->items, description->item_count, columns, err);
}

bool ds_description_write(const ds_description *description, const char *folder, ds_error *err)
{
    if (!ds_description_check_folder(description, folder, err) || !ds_make_directories(folder, err))
        return false;

    ds_arena arena = {0};
    bool ok = write_files(description, folder, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

/* NULL if there is none. */
static const char *find_array(const char *folder, const char *array, ds_arena *arena)
{
    const char *plain = npy_in(folder, array, arena);
    if (exists(plain))
        return plain;

    const char *packed = ds_format(arena, "%s/%s.npz", folder, array);
    return exists(packed) ? packed : NULL;
}

static bool read_network(ds_description *description, const char *folder, ds_arena *arena, ds_error *err)
{
    const char *path = path_in(folder, NETWORK_FILE, arena);
    if (!exists(path))
        return ds_fail(err, "%s has no " NETWORK_FILE "; --from takes the folder of `describe -o`", folder);

    ds_source *source = ds_source_open(path, err);
    if (!source)
        return false;

    size_t size = 0;
    char *text = ds_source_load(source, PATH_MAX, arena, &size, err);
    ds_source_close(source);
    if (!text)
        return false;

    text[strcspn(text, "\r\n")] = '\0';
    description->network = ds_cell_trim(text);
    if (!*description->network)
        return ds_fail(err, "%s must name the image-text model", path);
    return true;
}

static float *load_unit_rows(ds_array *array, ds_arena *arena, ds_error *err)
{
    size_t columns = array->columns;
    double *row = ds_new(arena, double, columns, err);
    float *rows = ds_arena_alloc(arena, array->rows, columns * sizeof *rows, err);
    if (!row || !rows)
        return NULL;

    for (size_t i = 0; i < array->rows; i++) {
        if (!ds_array_read_doubles(array, i, 1, row, err))
            return NULL;
        for (size_t column = 0; column < columns; column++)
            rows[i * columns + column] = (float)row[column];

        if (!ds_make_unit_length(rows + i * columns, columns)) {
            ds_error_set(err, DS_FAILURE, "row %zu of %s is all zeros, or not finite", i, array->name);
            return NULL;
        }
    }
    return rows;
}

/* One for each of the names, and as wide as any that were read before. */
static float *read_rows(ds_description *description, const char *path, const ds_names *names, ds_arena *arena,
                        ds_error *err)
{
    ds_array *array = ds_array_open(path, &(ds_array_options){0}, err);
    if (!array)
        return NULL;

    float *rows = NULL;
    if (array->rows != names->count)
        ds_error_set(err, DS_FAILURE, "%s has %zu rows, but %s lists %zu", path, array->rows, names->origin,
                     names->count);
    else if (description->columns && array->columns != description->columns)
        ds_error_set(err, DS_FAILURE, "%s has %zu columns, but the words have %zu", path, array->columns,
                     description->columns);
    else
        rows = load_unit_rows(array, arena, err);

    description->columns = array->columns;
    ds_array_close(array);
    return rows;
}

static bool read_words(ds_description *description, const char *folder, ds_arena *arena, ds_error *err)
{
    ds_vocabulary *vocabulary = &description->vocabulary;
    const char *list = path_in(folder, WORD_LIST, arena);
    if (!ds_vocabulary_add_file(vocabulary, list, arena, err))
        return false;

    ds_names names = {vocabulary->words, vocabulary->count, list};
    if (!ds_vocabulary_drop_repeats(vocabulary, err))
        return false;
    if (vocabulary->count < names.count)
        return ds_fail(err, "%s has a word twice", list);

    const char *array = find_array(folder, WORD_ARRAY, arena);
    if (!array)
        return ds_fail(err, "%s has no " WORD_ARRAY ".npy", folder);
    description->words = read_rows(description, array, &names, arena, err);
    return description->words != NULL;
}

static size_t *join_categories(const ds_labelling *categories, ds_names *names, ds_arena *arena,
                               ds_error *err)
{
    size_t column = 0;
    const ds_sheet *sheet = ds_sheet_read(names->origin, CATEGORY_COLUMN, arena, err);
    if (!sheet || !ds_sheet_require(sheet, CATEGORY_COLUMN, &column, err))
        return NULL;

    const char **listed = sheet->typed[column];
    for (size_t row = 0; row < sheet->row_count; row++)
        listed[row] = ds_csv_unguard(listed[row]);
    names->items = listed;
    names->count = sheet->row_count;

    ds_join join;
    const ds_name_index *index = ds_name_index_new(categories->classes, categories->class_count, arena, err);
    if (!index || !ds_names_join(index, names, arena, &join, err))
        return NULL;
    return join.row_of_image;
}

/* The row of the list at names->origin for each item, or DS_NONE. */
static size_t *join_items(ds_described described, const ds_images_record *images, ds_names *names,
                          ds_arena *arena, ds_error *err)
{
    if (described == DS_DESCRIBED_CATEGORIES)
        return join_categories(&images->categories, names, arena, err);

    ds_join join;
    if (!ds_names_read(names->origin, arena, names, err) || !ds_images_join(images, names, arena, &join, err))
        return NULL;
    return join.row_of_image;
}

static bool read_items(ds_description *description, const char *array, const char *list,
                       const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    if (!description->item_count)
        return ds_fail(err, "%s is of categories, and the store has none", array);

    ds_names names = {.origin = list};
    const size_t *row_of_item = join_items(description->described, images, &names, arena, err);
    if (!row_of_item)
        return false;

    const float *rows = read_rows(description, array, &names, arena, err);
    if (!rows)
        return false;

    size_t columns = description->columns;
    description->items = ds_arena_alloc(arena, description->item_count, columns * sizeof *rows, err);
    if (!description->items)
        return false;

    bool has_pictures = description->described == DS_DESCRIBED_PICTURES && images->thumbnails.id;
    for (size_t item = 0; item < description->item_count; item++) {
        size_t row = row_of_item[item];
        bool may_be_absent = has_pictures && !ds_images_has_thumbnail(images, item);
        if (row != DS_NONE)
            memcpy(description->items + item * columns, rows + row * columns, columns * sizeof *rows);
        else if (!may_be_absent)
            return ds_fail(err, "%s lacks %s; is it of another study?", list, description->item_names[item]);
    }
    return true;
}

bool ds_description_read(ds_description *description, const char *folder, const ds_images_record *images,
                         ds_arena *arena, ds_error *err)
{
    *description = (ds_description){0};
    if (!read_network(description, folder, arena, err) || !read_words(description, folder, arena, err))
        return false;

    for (ds_described kind = 0; kind < DS_COUNT(ITEM_FILES); kind++) {
        const char *array = find_array(folder, ITEM_FILES[kind].array, arena);
        if (!array)
            continue;

        if (!ds_description_list_items(description, images, kind, arena, err))
            return false;
        return read_items(description, array, path_in(folder, ITEM_FILES[kind].list, arena), images, arena,
                          err);
    }
    return ds_fail(err, "%s has no pictures.npy, categories.npy or names.npy", folder);
}
