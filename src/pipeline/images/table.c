/* From a table to the rows of an image set. */
#include "private.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dimscope/base/file.h"
#include "dimscope/base/text.h"

enum { LABEL_COLUMN_LIMIT = 1000 };

#define PATH_COLUMN "path|filepath|imagepath"

typedef struct {
    const ds_sheet *sheet;
    size_t filename, category, path, position; /* columns */
    size_t *order;                             /* the sheet's row for each image */
    ds_arena *arena;
} table;

/* A table that was sorted in a spreadsheet still has the arrays' order in its column `row`. */
static bool order_rows(table *t, const ds_progress *progress, ds_error *err)
{
    size_t count = t->sheet->row_count, *at = ds_new(t->arena, size_t, count + 1, err), placed = 0;
    if (!at || !(t->order = ds_new(t->arena, size_t, count, err)))
        return false;
    for (size_t row = 0; row < count; row++) {
        uint64_t position = 0;
        if (ds_parse_count(ds_sheet_text(t->sheet, row, t->position), &position) && position <= count &&
            !at[position]) {
            at[position] = row + 1;
            placed++;
        }
    }
    bool numbered = placed == count && (!at[0] || !at[count]), moved = false;
    for (size_t image = 0; image < count; image++) {
        t->order[image] = numbered ? at[image + !at[0]] - 1 : image;
        moved |= t->order[image] != image;
    }
    if (moved)
        ds_note(progress, "%s is read in the order of its column '%s'", t->sheet->name,
                t->sheet->header[t->position]);
    return true;
}

static const char *cell(const table *t, size_t image, size_t column)
{
    return ds_sheet_typed(t->sheet, t->order[image], column);
}

static bool lies_in_folder(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    for (const char *slash; length && (slash = strpbrk(path, "/\\")); path = slash + 1)
        if ((size_t)(slash - path) == length && !strncmp(path, folder, length))
            return true;
    return false;
}

/* A category may really be called "null" or "NA", if the picture's folder is. */
static const char *category_of(const table *t, size_t image)
{
    const char *text = cell(t, image, t->category);
    return lies_in_folder(cell(t, image, t->path), text) || lies_in_folder(cell(t, image, t->filename), text)
               ? text
               : ds_cell_as_group(text);
}

static bool read_labelling(const table *t, size_t column, const char *name, ds_labelling *labelling,
                           ds_error *err)
{
    const char **texts = ds_new(t->arena, const char *, t->sheet->row_count, err);
    for (size_t image = 0; texts && image < t->sheet->row_count; image++)
        texts[image] = column == t->category
                           ? category_of(t, image)
                           : ds_cell_as_group(ds_sheet_text(t->sheet, t->order[image], column));
    return texts && ds_labelling_make(name, texts, t->sheet->row_count, t->arena, labelling, err);
}

static bool read_labellings(const table *t, ds_images_record *images, ds_error *err)
{
    const ds_sheet *sheet = t->sheet;
    if (sheet->column_count > LABEL_COLUMN_LIMIT)
        return ds_fail(err, "%s has more than the limit of %s columns of labels", sheet->name,
                       ds_count_label(LABEL_COLUMN_LIMIT).text);
    if (!(images->labellings = ds_new(t->arena, ds_labelling, sheet->column_count, err)))
        return false;
    for (size_t column = 0; column < sheet->column_count; column++)
        if (*sheet->header[column] && column != t->filename && column != t->category && column != t->path &&
            column != t->position &&
            !read_labelling(t, column, sheet->header[column], &images->labellings[images->labelling_count++],
                            err))
            return false;
    return read_labelling(t, t->category, "category", &images->categories, err);
}

static bool read_names(const table *t, ds_images_record *images, ds_error *err)
{
    for (size_t image = 0; image < images->count; image++) {
        const char *path = ds_path_with_slashes(cell(t, image, t->path), t->arena, err);
        const char *name = ds_path_with_slashes(cell(t, image, t->filename), t->arena, err);
        if (!path || !name)
            return false;
        images->paths[image] = *path || !strchr(name, '/') ? path : name;
        images->filenames[image] = ds_path_name(*name ? name : path);
        if (!*images->filenames[image])
            return ds_fail(err, "this row has no file name") ||
                   ds_sheet_fail_in(t->sheet, t->order[image], err);
    }
    return true;
}

/* A total or a footnote under the table must not become an image. */
static bool check_last_row(const table *t, const ds_images_record *images, ds_error *err)
{
    size_t last = images->count - 1, named = 0;
    for (size_t image = 0; image < last; image++)
        named += ds_name_is_picture(images->filenames[image]);
    if (2 * named <= last || ds_name_is_picture(images->filenames[last]) || *images->paths[last] ||
        ds_labelling_class(&images->categories, last))
        return true;
    return ds_fail(err,
                   "'%.80s' is no picture's name like those above; remove the row, or give it its extension",
                   images->filenames[last]) ||
           ds_sheet_fail_in(t->sheet, t->order[last], err);
}

static int compare_in_any_case(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = strcasecmp(first, second);
    return order ? order : strcmp(first, second);
}

/* They stay apart, since A and a may be two letters. */
static bool warn_of_case(const table *t, const ds_labelling *labelling, const ds_progress *progress,
                         ds_error *err)
{
    size_t count = labelling->class_count;
    const char **classes = ds_arena_copy(t->arena, labelling->classes, count * sizeof *classes, err);
    if (!classes)
        return false;
    qsort(classes, count, sizeof *classes, compare_in_any_case);
    size_t at = 1;
    while (at < count && strcasecmp(classes[at - 1], classes[at]) != 0)
        at++;
    if (at < count)
        ds_warn(progress, "%s: '%s' and '%s' differ only in letter case, and count as two values of %s",
                t->sheet->name, classes[at - 1], classes[at], labelling->name);
    return true;
}

static bool warn_of_labels(const table *t, const ds_images_record *images, const ds_progress *progress,
                           ds_error *err)
{
    for (size_t image = 0; image < images->count; image++) {
        const char *text = cell(t, image, t->category);
        if (*text && !ds_labelling_class(&images->categories, image)) {
            ds_warn(progress, "%s: '%s' is taken to mean no category, as for %s", t->sheet->name, text,
                    images->filenames[image]);
            break;
        }
    }
    bool ok = warn_of_case(t, &images->categories, progress, err);
    for (size_t i = 0; ok && i < images->labelling_count; i++)
        ok = warn_of_case(t, &images->labellings[i], progress, err);
    return ok;
}

bool ds_images_from_sheet(const ds_sheet *sheet, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err)
{
    table t = {.sheet = sheet,
               .filename = ds_sheet_find(sheet, DS_IMAGES_KEY),
               .category = ds_sheet_find(sheet, "category|class"),
               .path = ds_sheet_find(sheet, PATH_COLUMN),
               .position = ds_sheet_find(sheet, "row"),
               .arena = arena};
    return (t.path != DS_NONE || ds_sheet_require(sheet, DS_IMAGES_KEY, &t.filename, err)) &&
           ds_images_new(sheet->row_count, sheet->name, arena, images, err) &&
           order_rows(&t, progress, err) && read_names(&t, images, err) && read_labellings(&t, images, err) &&
           check_last_row(&t, images, err) && ds_images_check_distinct(images, sheet->name, arena, err) &&
           warn_of_labels(&t, images, progress, err);
}
