#include "export/files.h"

#include <ftw.h>
#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "format/sheet.h"
#include "import/metadata.h"
#include "study/outputs.h"

static const char FIT_COLUMN[] = "export_fit";
static const char COMMAND_COLUMN[] = "export_command";

/* `rows` may be NULL. Only texts need a copy of their own. */
static void copy_column(ds_table *part, size_t column, const ds_table *table, size_t from_column,
                        const ds_selection *rows)
{
    bool is_text = table->columns[from_column].type == DS_COLUMN_TEXT;

    for (size_t row = 0; row < part->row_count; row++) {
        ds_cell cell = table->cells[from_column][rows ? rows->rows[row] : row];
        if (is_text)
            ds_table_set_text(part, row, column, cell.text);
        else
            part->cells[column][row] = cell;
    }
}

ds_table *ds_table_part(const ds_table *table, const ds_selection *rows, const ds_column_choice *columns,
                        ds_arena *arena, ds_error *err)
{
    ds_table *part = ds_table_new(arena, NULL, 0, err);
    if (!part)
        return NULL;

    size_t width = columns ? columns->count : table->column_count;
    size_t *from_columns = ds_few(arena, size_t, width);
    for (size_t column = 0; column < width; column++) {
        from_columns[column] = columns ? columns->columns[column] : column;
        ds_table_add_column(part, &table->columns[from_columns[column]]);
    }

    ds_table_add_rows(part, rows ? rows->count : table->row_count);
    for (size_t column = 0; column < width && !part->failed; column++)
        copy_column(part, column, table, from_columns[column], rows);
    return ds_table_check(part, err) ? part : NULL;
}

ds_table *ds_table_query(const ds_table *table, const char *where, const char *sort, const char *columns,
                         ds_arena *arena, ds_error *err)
{
    ds_selection rows;
    if (!ds_select(&rows, table, where, sort, arena, err))
        return NULL;

    ds_column_choice chosen;
    if (!ds_choose_columns(&chosen, table, columns, arena, err))
        return NULL;
    return ds_table_part(table, &rows, &chosen, arena, err);
}

/* Where a word for the shell ends. */
static const char *end_of_word(const char *word)
{
    bool is_quoted = false;
    for (; *word && (is_quoted || *word != ' '); word++) {
        if (*word == '\'')
            is_quoted = !is_quoted;
        else if (*word == '\\' && !is_quoted && word[1])
            word++;
    }
    return word;
}

/* A recipe of `extract` is words for the shell, of which the network and its weights may be absolute paths.
 */
static const char *recipe_without_folders(const char *recipe, ds_arena *arena)
{
    const char *kept = "";
    for (const char *word = recipe; *word;) {
        const char *end = end_of_word(word);
        end += strspn(end, " ");

        bool is_quoted = *word == '\'';
        if (word[is_quoted] == '/') {
            const char *slash = memrchr(word, '/', (size_t)(end - word));
            kept = ds_format(arena, "%s%s", kept, is_quoted ? "'" : "");
            word = slash + 1;
        }

        kept = ds_format(arena, "%s%.*s", kept, (int)(end - word), word);
        word = end;
    }
    return kept;
}

ds_table *ds_table_for_sharing(const ds_table *table, ds_arena *arena, ds_error *err)
{
    ds_table *copy = ds_table_part(table, NULL, NULL, arena, err);
    if (!copy)
        return NULL;

    size_t paths = ds_table_find(table, "path");
    size_t recipes = ds_table_find(table, DS_RECIPE_COLUMN);
    ds_arena scratch = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const char *path = ds_table_text(table, row, paths);
        if (*path == '/' || ds_text_starts(path, "../"))
            ds_table_set_text(copy, row, paths, ds_path_name(path));

        const char *recipe = ds_table_text(table, row, recipes);
        if (strchr(recipe, '/'))
            ds_table_set_text(copy, row, recipes, recipe_without_folders(recipe, &scratch));
        ds_arena_free(&scratch);
    }
    return ds_table_check(copy, err) ? copy : NULL;
}

static bool write_table(const char *path, const ds_table *table, ds_error *err)
{
    ds_output output;
    if (!ds_table_check(table, err) || !ds_output_open(&output, path, err))
        return false;

    bool ok = ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err);
    return ds_output_close(&output, ok, err);
}

bool ds_csv_write_plain(const char *path, const ds_table *table, ds_error *err)
{
    ds_arena arena = {0};
    const ds_table *shared = ds_table_for_sharing(table, &arena, err);
    bool ok = shared && write_table(path, shared, err);

    ds_arena_free(&arena);
    return ok;
}

/* Without notes, the two columns stay empty. */
static bool write_stamped(const char *path, const ds_table *table, const ds_picture_note *notes,
                          ds_arena *arena, ds_error *err)
{
    ds_table *stamped = ds_table_for_sharing(table, arena, err);
    if (!stamped)
        return false;

    size_t fit = ds_table_add_column(stamped, &(ds_column){.name = FIT_COLUMN, .type = DS_COLUMN_TEXT});
    size_t command =
        ds_table_add_column(stamped, &(ds_column){.name = COMMAND_COLUMN, .type = DS_COLUMN_TEXT});
    if (notes && stamped->row_count) {
        ds_table_set_text(stamped, 0, fit, notes[DS_NOTE_FIT].text);
        ds_table_set_text(stamped, 0, command, notes[DS_NOTE_COMMAND].text);
    }
    return write_table(path, stamped, err);
}

bool ds_csv_write(const char *path, const ds_table *table, const ds_stamp *stamp, ds_error *err)
{
    ds_arena arena = {0};
    ds_picture_note notes[DS_STAMP_NOTES];
    bool ok = !stamp || ds_stamp_notes(stamp, path, notes, &arena, err);
    if (ok)
        ok = write_stamped(path, table, stamp ? notes : NULL, &arena, err);

    ds_arena_free(&arena);
    return ok;
}

static bool holds_numbers(const ds_sheet *sheet, size_t column)
{
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *cell = ds_sheet_text(sheet, row, column);
        double value = 0;
        if (*cell && !ds_parse_number(cell, &value))
            return false;
    }
    return true;
}

static void add_sheet_column(ds_table *table, const ds_sheet *sheet, size_t from)
{
    ds_column_type type = holds_numbers(sheet, from) ? DS_COLUMN_NUMBER : DS_COLUMN_TEXT;
    size_t column = ds_table_add_column(table, &(ds_column){.name = sheet->header[from], .type = type});

    for (size_t row = 0; row < sheet->row_count; row++) {
        double value = 0;
        if (type == DS_COLUMN_TEXT)
            ds_table_set_text(table, row, column, ds_csv_unguard(sheet->typed[from][row]));
        else if (ds_parse_number(sheet->cells[from][row], &value))
            ds_table_set_number(table, row, column, value);
    }
}

ds_table *ds_csv_read(const char *path, ds_stamp *stamp, ds_arena *arena, ds_error *err)
{
    const ds_sheet *sheet = ds_sheet_read(path, NULL, arena, err);
    if (!sheet)
        return NULL;
    ds_table *table = ds_table_new(arena, NULL, 0, err);
    if (!table)
        return NULL;

    size_t fit = ds_sheet_find(sheet, FIT_COLUMN);
    for (size_t row = 0; row < sheet->row_count; row++) {
        ds_table_add_row(table);
        if (*ds_sheet_typed(sheet, row, fit))
            ds_buffer_format(&stamp->fits, " %s", ds_sheet_typed(sheet, row, fit));
    }

    size_t command = ds_sheet_find(sheet, COMMAND_COLUMN);
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (column != fit && column != command)
            add_sheet_column(table, sheet, column);
    }
    return ds_table_check(table, err) ? table : NULL;
}

/* Plain "a.csv" could well be the user's own data. */
bool ds_points_path(char out[PATH_MAX], const char *path, ds_error *err)
{
    int stem = (int)(strlen(path) - strlen(".svg"));
    if (snprintf(out, PATH_MAX, "%.*s.points.csv", stem, path) >= PATH_MAX)
        return ds_fail(err, "%.100s...: the path is too long", path);
    return true;
}

static bool write_plot(const char *path, const ds_plot *plot, ds_figure_format format, ds_font *font,
                       const ds_stamp *stamp, ds_arena *arena, ds_error *err)
{
    char points_path[PATH_MAX];
    if (!ds_points_path(points_path, path, err) || !ds_check_side_output(points_path, err))
        return false;

    const ds_table *points = ds_plot_points(plot, arena, err);
    ds_picture_note notes[DS_STAMP_NOTES];
    if (!points || !ds_stamp_notes(stamp, path, notes, arena, err))
        return false;

    ds_buffer file = {0};
    bool ok = ds_figure_draw(plot, format, font, notes, DS_STAMP_NOTES, &file, err);
    if (ok)
        ok = ds_file_write(path, file.data, file.size, err);
    ds_buffer_free(&file);

    return ok && write_stamped(points_path, points, notes, arena, err);
}

bool ds_plot_write(const char *path, const ds_plot *plot, ds_figure_format format, ds_font *font,
                   const ds_stamp *stamp, ds_error *err)
{
    if (ds_text_ends(path, ".svg"))
        format.dpi = 0;

    ds_arena arena = {0};
    bool ok = write_plot(path, plot, format, font, stamp, &arena, err);
    ds_arena_free(&arena);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void ds_remove_tree(const char *folder)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
