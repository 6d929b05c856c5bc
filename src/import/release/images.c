/* A release's list of images: the store's own from now on, or joined by name to those that it has. */
#include "base/small.h"
#include "base/text.h"
#include "import/images/import.h"
#include "import/release/release.h"
#include "study/originals.h"

/* Where each row of the arrays is in the table, which a spreadsheet may have sorted. */
static bool find_order(const ds_sheet *sheet, size_t column, size_t *order, ds_error *err)
{
    size_t count = sheet->row_count;
    for (size_t i = 0; i < count; i++)
        order[i] = DS_NONE;

    for (size_t i = 0; i < count; i++) {
        size_t row = 0;
        if (!ds_sheet_count(sheet, i, column, &row, err))
            return false;
        if (row >= count || order[row] != DS_NONE) {
            ds_error_set(err, DS_FAILURE,
                         "row %s is out of place; the column row holds each of 0 to %zu once",
                         row == DS_NONE ? "\"\"" : ds_sheet_text(sheet, i, column), count - 1);
            return ds_sheet_fail_in(sheet, i, err);
        }
        order[row] = i;
    }
    return true;
}

static const ds_sheet *sorted_by_row(const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    size_t column = ds_sheet_find(sheet, "row");
    if (column == DS_NONE)
        return sheet;

    size_t *order = ds_new(arena, size_t, sheet->row_count, err);
    if (!order || !find_order(sheet, column, order, err))
        return NULL;
    return ds_sheet_of_rows(sheet, order, sheet->row_count, arena, err);
}

static bool join_to_store(ds_release *release, const ds_images_record *listed, const char *origin,
                          ds_error *err)
{
    const ds_name_index *ours = ds_images_index(release->images, &release->arena, err);
    const char **theirs = ds_images_names(listed, &release->arena, err);
    if (!ours || !theirs)
        return false;
    release->row_names = (ds_names){theirs, listed->count, origin};

    ds_join join;
    if (!ds_names_join(ours, &release->row_names, &release->arena, &join, err))
        return false;
    if (!ds_join_require_all(ours, &release->row_names, &join, err))
        return false;
    release->row_of_image = join.row_of_image;

    if (join.paired < listed->count)
        ds_note(release->progress, "%s of the release's %s images are not in the store, and are left out",
                ds_count_text(listed->count - join.paired).text, ds_count_text(listed->count).text);
    return true;
}

bool ds_release_read_images(ds_release *release, ds_error *err)
{
    ds_arena *arena = &release->arena;
    const ds_sheet *sheet = ds_release_sheet(release, release->layout.images, DS_IMAGES_KEY, err);
    if (sheet)
        sheet = sorted_by_row(sheet, arena, err);
    ds_images_record *listed = ds_one(arena, ds_images_record);
    if (!sheet || !ds_images_from_sheet(sheet, release->progress, arena, listed, err))
        return false;
    release->listed_images = listed->count;

    if (!ds_record_get(release->store, &ds_images_type, DS_KEY(DS_MAIN_SET), arena, &release->images, err))
        return false;
    if (release->images)
        return join_to_store(release, listed, sheet->name, err);

    release->new_images = true;
    release->images = listed;
    return true;
}
