/* From a table to the rows of an image set. */
#include "import/images/private.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum { LABEL_COLUMN_LIMIT = 1000 };

#define PATH_COLUMN "path|filepath|imagepath"

typedef struct {
    const ds_sheet *sheet;
    size_t filename, category, path, position; /* columns */
    ds_arena *arena;
} table;

static const char *cell(const table *t, size_t image, size_t column)
{
    return ds_sheet_typed(t->sheet, image, column);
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
        texts[image] = column == t->category ? category_of(t, image)
                                             : ds_cell_as_group(ds_sheet_text(t->sheet, image, column));
    return texts && ds_labelling_make(name, texts, t->sheet->row_count, t->arena, labelling, err);
}

static bool read_labellings(const table *t, ds_images_record *images, ds_error *err)
{
    const ds_sheet *sheet = t->sheet;
    if (sheet->column_count > LABEL_COLUMN_LIMIT)
        return ds_fail(err, "%s has more than the limit of %s columns of labels", sheet->name,
                       ds_count_text(LABEL_COLUMN_LIMIT).text);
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
            return ds_fail(err, "this row has no file name") || ds_sheet_fail_in(t->sheet, image, err);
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
           ds_sheet_fail_in(t->sheet, last, err);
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
    bool ok = ds_labelling_warn_of_case(&images->categories, t->sheet->name, progress, t->arena, err);
    for (size_t i = 0; ok && i < images->labelling_count; i++)
        ok = ds_labelling_warn_of_case(&images->labellings[i], t->sheet->name, progress, t->arena, err);
    return ok;
}

bool ds_images_from_sheet(const ds_sheet *sheet, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err)
{
    if (!(sheet = ds_sheet_in_order(sheet, "row", progress, arena, err)))
        return false;
    table t = {.sheet = sheet,
               .filename = ds_sheet_find(sheet, DS_IMAGES_KEY),
               .category = ds_sheet_find(sheet, "category|class"),
               .path = ds_sheet_find(sheet, PATH_COLUMN),
               .position = ds_sheet_find(sheet, "row"),
               .arena = arena};
    return (t.path != DS_NONE || ds_sheet_require(sheet, DS_IMAGES_KEY, &t.filename, err)) &&
           ds_images_new(sheet->row_count, sheet->name, arena, images, err) && read_names(&t, images, err) &&
           read_labellings(&t, images, err) && check_last_row(&t, images, err) &&
           ds_images_check_distinct(images, sheet->name, arena, err) &&
           warn_of_labels(&t, images, progress, err);
}
