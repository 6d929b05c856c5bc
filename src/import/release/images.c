/* A release's list of images: the store's own from now on, or joined by name to those that it has. */
#include <string.h>

#include "base/text.h"
#include "import/arrays/pairing.h"
#include "import/images/import.h"
#include "import/release/release.h"

/* Where each row of the arrays is in the table, which a spreadsheet may have sorted. */
static size_t *order_of_rows(const ds_sheet *sheet, size_t column, ds_arena *arena, ds_error *err)
{
    size_t count = sheet->row_count, *order = ds_new(arena, size_t, count, err);
    for (size_t i = 0; order && i < count; i++)
        order[i] = DS_NONE;
    for (size_t i = 0; order && i < count; i++) {
        size_t row = 0;
        if (!ds_sheet_count(sheet, i, column, &row, err))
            return NULL;
        if (row >= count || order[row] != DS_NONE) {
            ds_error_set(err, DS_FAILURE,
                         "row %s is out of place; the column row holds each of 0 to %zu once",
                         row == DS_NONE ? "\"\"" : ds_sheet_text(sheet, i, column), count - 1);
            ds_sheet_fail_in(sheet, i, err);
            return NULL;
        }
        order[row] = i;
    }
    return order;
}

static void *reordered(const void *items, size_t size, const size_t *order, size_t count, ds_arena *arena,
                       ds_error *err)
{
    char *copy = ds_arena_alloc(arena, count, size, err);
    for (size_t i = 0; copy && i < count; i++)
        memcpy(copy + i * size, (const char *)items + order[i] * size, size);
    return copy;
}

static bool sort_by_row(ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    size_t column = ds_sheet_find(sheet, "row"), count = sheet->row_count;
    if (column == DS_NONE)
        return true;
    const size_t *order = order_of_rows(sheet, column, arena, err);
    if (!order)
        return false;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const char **cells = reordered(sheet->cells[i], sizeof *cells, order, count, arena, err);
        const char **typed =
            cells ? reordered(sheet->typed[i], sizeof *typed, order, count, arena, err) : NULL;
        if (!typed)
            return false;
        sheet->cells[i] = cells;
        sheet->typed[i] = typed;
    }
    sheet->lines = reordered(sheet->lines, sizeof *sheet->lines, order, count, arena, err);
    return sheet->lines != NULL;
}

static bool join_to_store(ds_release *release, const ds_images_record *listed, const char *origin,
                          ds_error *err)
{
    ds_pairer ours;
    ds_join join;
    const char **theirs = ds_images_names(listed, &release->arena, err);
    if (!theirs || !ds_pairer_start(release->store, release->images, NULL, &release->arena, NULL, &ours, err))
        return false;
    release->row_names = (ds_names){theirs, listed->count, origin};
    if (!ds_names_join(ours.index, &release->row_names, &release->arena, &join, err) ||
        !ds_join_require_all(ours.index, &release->row_names, &join, err))
        return false;
    release->row_of_image = join.row_of_image;
    if (join.paired < listed->count)
        ds_note(release->progress, "%s of the release's %s images are not in the store, and are left out",
                ds_count_text(listed->count - join.paired).text, ds_count_text(listed->count).text);
    return true;
}

bool ds_release_read_images(ds_release *release, ds_error *err)
{
    ds_sheet *sheet = ds_release_sheet(release, release->layout.images, DS_IMAGES_KEY, err);
    ds_images_record *listed = sheet ? ds_new(&release->arena, ds_images_record, 1, err) : NULL;
    if (!listed || !sort_by_row(sheet, &release->arena, err) ||
        !ds_images_from_sheet(sheet, release->progress, &release->arena, listed, err) ||
        !ds_record_get(release->store, &ds_images_type, DS_KEY(DS_MAIN_SET), &release->arena,
                       &release->images, err))
        return false;
    release->listed_images = listed->count;
    release->new_images = !release->images;
    if (release->new_images)
        release->images = listed;
    return release->new_images || join_to_store(release, listed, sheet->name, err);
}
