#include "targets.h"

#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "format/array.h"
#include "format/sheet.h"
#include "store/environment.h"
#include "table/write.h"
#include "tui/settings.h"

enum { MOST_VALUES = 1 << 16 };

static ds_error err;

static ds_source *source_of(const char *bytes, size_t size)
{
    ds_source *source = ds_source_of_bytes("input", bytes, size, &err);
    assert(source);
    return source;
}

/* Rows that are read singly and backwards must be those that are read at once. */
static void compare_orders(ds_array *array, ds_arena *arena)
{
    size_t size = array->columns * ds_dtype_size(array->type);
    char *all = ds_arena_alloc(arena, array->rows, size, &err), *one = ds_arena_alloc(arena, 1, size, &err);
    if (!ds_array_read(array, 0, array->rows, all, &err))
        return;
    for (size_t row = array->rows, tries = 3; row-- && tries--;) {
        bool read = ds_array_read(array, row, 1, one, &err);
        assert(read && !memcmp(one, all + row * size, size));
    }
}

/* The options come from the length, so that the inputs stay ordinary files. */
static void read_array(const char *bytes, size_t size, ds_arena *arena)
{
    ds_array_options options = {.pooling = size % 4, .transpose = size / 4 % 2, .rows = size / 8 % 4};
    ds_array *array = ds_array_of_source(source_of(bytes, size), &options, &err);
    if (!array)
        return;
    assert(array->rows && array->columns);
    for (size_t i = 0; i < array->row_lists.count; i++) {
        const ds_names *names = &array->row_lists.items[i].names;
        if (array->row_lists.items[i].kind == DS_LIST_UNREADABLE)
            continue;
        assert(names->count == array->rows && names->items[0] && names->items[array->rows - 1]);
    }
    if (array->rows * array->columns <= MOST_VALUES)
        compare_orders(array, arena);
    ds_array_close(array);
}

/* HDF5 and MATLAB files are parsed by their libraries. */
static void fuzz_array(const char *bytes, size_t size, ds_arena *arena)
{
    ds_file_type type = ds_file_type_of(bytes, size);
    if (type == DS_FILE_NPY || type == DS_FILE_ZIP || type == DS_FILE_SAFETENSORS)
        read_array(bytes, size, arena);
}

static void fuzz_matrix(const char *bytes, size_t size, ds_arena *arena)
{
    if (ds_file_type_of(bytes, size) == DS_FILE_TEXT)
        read_array(bytes, size, arena);
}

/* Such files are parsed by Python's libraries, in another process. */
static bool needs_python(const char *bytes, size_t size)
{
    ds_file_type type = ds_file_type_of(bytes, size);
    return type != DS_FILE_TEXT && ds_file_is_table(type);
}

/* The first half of a list serves as the images. */
static void fuzz_names(const char *bytes, size_t size, ds_arena *arena)
{
    if (needs_python(bytes, size))
        return;

    ds_source *source = source_of(bytes, size);
    ds_names names;
    bool ok = ds_names_load(source, arena, &names, &err);
    ds_source_close(source);
    if (!ok)
        return;
    size_t images = (names.count + 1) / 2;
    const ds_name_index *index = ds_name_index_new(names.items, images, arena, &err);
    ds_names rows = {names.items + images, names.count - images, "rows"};
    ds_join join;
    if (!ds_names_join(index, &rows, arena, &join, &err))
        return;
    for (size_t row = 0; row < rows.count; row++)
        assert(join.image_of_row[row] == DS_NONE || join.row_of_image[join.image_of_row[row]] == row);
    bool complete = ds_join_require_all(index, &rows, &join, &err);
    assert(complete == (join.paired == images));
}

static void fuzz_table(const char *bytes, size_t size, ds_arena *arena)
{
    if (needs_python(bytes, size))
        return;

    ds_source *source = source_of(bytes, size);
    const ds_sheet *sheet = ds_sheet_load(source, "model|filename", arena, &err);
    ds_source_close(source);
    for (size_t column = 0; sheet && column < sheet->column_count; column++) {
        assert(sheet->header[column]);
        for (size_t row = 0; row < sheet->row_count; row++) {
            double number = 0;
            assert(ds_sheet_typed(sheet, row, column) && ds_sheet_text(sheet, row, column));
            if (!ds_sheet_number(sheet, row, column, &number, &err))
                break;
            assert(!isinf(number));
        }
    }
}

static void fuzz_where(const char *bytes, size_t size, ds_arena *arena)
{
    static const ds_column columns[] = {{"model", NULL, DS_COLUMN_TEXT, 0},
                                        {"dim", NULL, DS_COLUMN_INTEGER, 0},
                                        {"universality", NULL, DS_COLUMN_NUMBER, 3}};
    static const char *const models[] = {"resnet50", "ViT B/16", ""};
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), &err);
    for (size_t row = 0; row < DS_COUNT(models); row++) {
        ds_table_add_row(table);
        ds_table_put_text(table, models[row]);
        ds_table_put_number(table, (double)row);
        ds_table_put_number(table, row ? 0.3 * (double)row : NAN);
    }
    const char *text = ds_arena_copy(arena, bytes, size, &err);
    ds_selection rows;
    ds_select_all(&rows, table, arena, &err);
    if (!ds_select_where(&rows, table, text, &err))
        assert(err.kind == DS_USAGE && rows.count == table->row_count);
    ds_select_sort(&rows, table, text, &err);
    ds_choose_columns(&(ds_column_choice){0}, table, text, arena, &err);
}

/* A name, and after '=' its value. */
static void fuzz_settings(const char *bytes, size_t size, ds_arena *arena)
{
    char *value = ds_arena_copy(arena, bytes, size, &err);
    const char *name = strsep(&value, "=");
    ui_settings settings;
    ui_settings_reset(&settings);
    if (!ui_settings_set(&settings, name, value ? value : "", &err))
        return;
    for (int key = 0; key < UI_KEY_COUNT; key++)
        assert(ui_bound_action(&settings.bindings, UI_SCOPE_ANY, key) < UI_ACTION_COUNT);
}

/* Whatever decodes as a record must encode again. */
static void fuzz_record(const char *bytes, size_t size, ds_arena *arena)
{
    for (size_t i = 0; i < ds_record_type_count; i++) {
        const ds_record_type *type = ds_record_types[i];
        void *record = ds_arena_alloc(arena, 1, type->size, &err);
        ds_codec reader = {.in = bytes, .left = size, .arena = arena, .err = &err};
        type->code(&reader, record);
        if (reader.failed)
            continue;
        ds_buffer again = {0};
        type->code(&(ds_codec){.out = &again, .arena = arena, .err = &err}, record);
        assert(again.size >= size - reader.left);
        ds_buffer_free(&again);
    }
}

/* Numbers, sizes and UTF-8. Nothing that is made printable may hold a control character. */
static void fuzz_words(const char *bytes, size_t size, ds_arena *arena)
{
    char *text = ds_arena_copy(arena, bytes, size, &err);
    double number = 0;
    if (ds_parse_number(text, &number))
        assert(isfinite(number));
    ds_cell_number(text, &number);
    ds_parse_count(text, &(uint64_t){0});
    ds_parse_size(text, &(uint64_t){0});
    ds_buffer shown = {0};
    ds_text_printable(&shown, text);
    for (const char *at = ds_buffer_string(&shown); *at;) {
        uint32_t character = ds_text_next(&at);
        assert(character >= ' ' && (character < 0x7F || character > 0x9F));
    }
    ds_buffer_free(&shown);
    ds_text_to_name(text);
    assert(!*text || ds_text_is_name(text));
}

const fuzz_target fuzz_targets[] = {
    {"array", fuzz_array},       {"matrix", fuzz_matrix}, {"names", fuzz_names}, {"record", fuzz_record},
    {"settings", fuzz_settings}, {"table", fuzz_table},   {"where", fuzz_where}, {"words", fuzz_words},
};
const size_t fuzz_target_count = DS_COUNT(fuzz_targets);
