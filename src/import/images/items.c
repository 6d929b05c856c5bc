/* Items that are texts. Unlike pictures' names, two texts are the same item only if they are equal. */
#include "import/images/private.h"

#include <string.h>

#include "base/text.h"
#include "format/texts.h"

static bool check_distinct(const ds_images_record *items, const ds_sheet *sheet, ds_arena *arena,
                           ds_error *err)
{
    const char **names = ds_images_names(items, arena, err);
    if (!names)
        return false;
    const size_t *first = ds_find_equal_texts(names, items->count, names, items->count, arena, err);
    if (!first)
        return false;

    for (size_t row = 0; row < items->count; row++) {
        if (first[row] == row)
            continue;
        ds_error_set(err, DS_FAILURE, "'%.100s' is there twice; keep one row for each item",
                     items->filenames[row]);
        return ds_sheet_fail_in(sheet, row, err);
    }
    return true;
}

static const ds_sheet *rows_with_text(const ds_sheet *sheet, size_t column, const ds_progress *progress,
                                      ds_arena *arena, ds_error *err)
{
    size_t *rows = ds_new(arena, size_t, sheet->row_count, err);
    if (!rows)
        return NULL;

    size_t count = 0;
    for (size_t row = 0; row < sheet->row_count; row++)
        if (*ds_sheet_typed(sheet, row, column))
            rows[count++] = row;
    if (!count) {
        ds_error_set(err, DS_FAILURE, "%s lists no items under '%s'", sheet->name, sheet->header[column]);
        return NULL;
    }

    size_t empty = sheet->row_count - count;
    if (!empty)
        return sheet;
    ds_warn(progress, "%s: left out %s row%s with nothing under '%s'", sheet->name, ds_count_text(empty).text,
            ds_plural(empty), sheet->header[column]);
    return ds_sheet_of_rows(sheet, rows, count, arena, err);
}

bool ds_items_read(const char *path, const char *heading, const ds_progress *progress, ds_arena *arena,
                   ds_images_record *items, ds_error *err)
{
    ds_texts texts;
    if (!ds_texts_read(path, heading, arena, &texts, err))
        return false;

    const ds_sheet *sheet = ds_sheet_in_order(texts.sheet, "row", progress, arena, err);
    if (sheet)
        sheet = rows_with_text(sheet, texts.column, progress, arena, err);
    if (!sheet)
        return false;
    if (!ds_items_from_sheet(sheet, texts.column, texts.is_list ? NULL : progress, arena, items, err))
        return false;

    const char *first = items->filenames[0];
    if (texts.is_list && ds_is_heading_of_texts(first))
        ds_warn(progress, "%s: the first line, '%s', is taken as an item; if it is a heading, add --column",
                sheet->name, first);
    return check_distinct(items, sheet, arena, err);
}

/* One text may be an item in each of several categories. Otherwise a table may change its category. */
static bool has_repeated_text(const ds_images_record *items, ds_arena *arena, bool *repeats, ds_error *err)
{
    const size_t *first =
        ds_find_equal_texts(items->filenames, items->count, items->filenames, items->count, arena, err);
    if (!first)
        return false;

    for (size_t row = 0; row < items->count; row++)
        *repeats |= first[row] != row;
    return true;
}

bool ds_items_join(const ds_images_record *items, const ds_images_record *table, ds_arena *arena,
                   ds_join *join, ds_error *err)
{
    bool repeats = false;
    if (!has_repeated_text(items, arena, &repeats, err) || !has_repeated_text(table, arena, &repeats, err))
        return false;

    const char **own = repeats ? ds_images_names(items, arena, err) : items->filenames;
    const char **given = repeats ? ds_images_names(table, arena, err) : table->filenames;
    if (!own || !given)
        return false;

    *join =
        (ds_join){.image_of_row = ds_find_equal_texts(given, table->count, own, items->count, arena, err),
                  .row_of_image = ds_find_equal_texts(own, items->count, given, table->count, arena, err)};
    if (!join->image_of_row || !join->row_of_image)
        return false;

    for (size_t row = 0; row < table->count; row++)
        join->paired += join->image_of_row[row] != DS_NONE;
    return true;
}
