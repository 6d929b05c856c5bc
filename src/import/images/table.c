/* From a table, or a list of pictures, to the rows of an image set. */
#include "import/images/private.h"

#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/row_list.h"

enum { LABEL_COLUMN_LIMIT = 1000 };

#define CATEGORY_COLUMN "category|class"
#define PATH_COLUMN "path|filepath|imagepath"

typedef struct {
    const ds_sheet *sheet;
    size_t filename, category, path, position; /* columns */
    ds_images_record *images;
    ds_arena *arena;
} table;

static const char *cell(const table *t, size_t image, size_t column)
{
    return ds_sheet_typed(t->sheet, image, column);
}

static bool lies_in_folder(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    for (const char *slash = strpbrk(path, "/\\"); slash; slash = strpbrk(path, "/\\")) {
        if ((size_t)(slash - path) == length && ds_text_starts(path, folder))
            return true;
        path = slash + 1;
    }
    return false;
}

/* A category may really be called "null" or "NA", if the picture's folder is. */
static const char *category_of(const table *t, size_t image)
{
    const char *text = cell(t, image, t->category);
    if (lies_in_folder(cell(t, image, t->path), text) || lies_in_folder(cell(t, image, t->filename), text))
        return text;
    return ds_cell_as_group(text);
}

static bool read_labelling(const table *t, size_t column, const char *name, ds_labelling *labelling,
                           ds_error *err)
{
    const char **texts = ds_new(t->arena, const char *, t->sheet->row_count, err);
    if (!texts)
        return false;

    for (size_t image = 0; image < t->sheet->row_count; image++) {
        if (column == t->category)
            texts[image] = category_of(t, image);
        else
            texts[image] = ds_cell_as_group(ds_sheet_text(t->sheet, image, column));
    }
    return ds_labelling_make(name, texts, t->sheet->row_count, t->arena, labelling, err);
}

static bool is_further_label(const table *t, size_t column)
{
    bool has_a_role =
        column == t->filename || column == t->category || column == t->path || column == t->position;
    return *t->sheet->header[column] && !has_a_role;
}

static bool read_labellings(const table *t, ds_error *err)
{
    const ds_sheet *sheet = t->sheet;
    ds_images_record *images = t->images;
    if (sheet->column_count > LABEL_COLUMN_LIMIT)
        return ds_fail(err, "%s has more than the limit of %s columns of labels", sheet->name,
                       ds_count_text(LABEL_COLUMN_LIMIT).text);

    for (size_t column = 0; column < sheet->column_count; column++) {
        if (!is_further_label(t, column))
            continue;
        ds_labelling labelling;
        if (!read_labelling(t, column, sheet->header[column], &labelling, err))
            return false;
        ds_append(t->arena, images->labellings, images->labelling_count, labelling);
    }
    return read_labelling(t, t->category, "category", &images->categories, err);
}

/* Only a picture's name is a path: an item may be called "and/or". */
static bool read_name(const table *t, size_t image, ds_error *err)
{
    const char *name = cell(t, image, t->filename);
    const char *path = ds_path_with_slashes(cell(t, image, t->path), t->arena, err);
    const char *name_as_path = ds_path_with_slashes(name, t->arena, err);
    if (!path || !name_as_path)
        return false;

    bool is_path = ds_name_is_picture(name) || (*path && ds_text_ends(path, name_as_path));
    if (!*path && is_path && strchr(name_as_path, '/'))
        path = name_as_path;
    if (!*name)
        name = ds_path_name(path);
    else if (is_path)
        name = ds_path_name(name_as_path);
    if (!*name) {
        ds_error_set(err, DS_FAILURE, "this row has no file name");
        return ds_sheet_fail_in(t->sheet, image, err);
    }

    t->images->paths[image] = path;
    t->images->filenames[image] = name;
    return true;
}

/* A total or a footnote under the table must not become an image. */
static bool check_last_row(const table *t, ds_error *err)
{
    const ds_images_record *images = t->images;
    size_t last = images->count - 1;
    if (ds_name_is_picture(images->filenames[last]) || *images->paths[last] ||
        ds_labelling_class(&images->categories, last))
        return true;

    size_t pictures = 0;
    for (size_t image = 0; image < last; image++)
        if (ds_name_is_picture(images->filenames[image]))
            pictures++;
    if (2 * pictures <= last)
        return true;

    ds_error_set(err, DS_FAILURE,
                 "'%.80s' is no picture's name like those above; remove the row, or give it its extension",
                 images->filenames[last]);
    return ds_sheet_fail_in(t->sheet, last, err);
}

static bool warn_of_labels(const table *t, const ds_progress *progress, ds_error *err)
{
    const ds_images_record *images = t->images;
    for (size_t image = 0; image < images->count; image++) {
        const char *text = cell(t, image, t->category);
        if (*text && !ds_labelling_class(&images->categories, image)) {
            ds_warn(progress, "%s: '%s' is taken to mean no category, as for %s", t->sheet->name, text,
                    images->filenames[image]);
            break;
        }
    }

    for (size_t column = 0; column < t->sheet->column_count; column++)
        if (is_further_label(t, column))
            ds_sheet_warn_of_stray_word(t->sheet, column, progress);

    if (!ds_labelling_warn_of_case(&images->categories, t->sheet->name, progress, t->arena, err))
        return false;
    for (size_t i = 0; i < images->labelling_count; i++)
        if (!ds_labelling_warn_of_case(&images->labellings[i], t->sheet->name, progress, t->arena, err))
            return false;
    return true;
}

static void report_columns(const table *t, const ds_progress *progress)
{
    ds_column_use *uses = NULL;
    size_t count = 0;
    ds_append(t->arena, uses, count,
              (ds_column_use){t->filename, t->images->are_texts ? "the item" : "the name"});
    ds_append(t->arena, uses, count, (ds_column_use){t->path, "the picture"});
    ds_append(t->arena, uses, count, (ds_column_use){t->category, "the category"});
    ds_append(t->arena, uses, count, (ds_column_use){t->position, "the order"});
    for (size_t column = 0; column < t->sheet->column_count; column++)
        if (is_further_label(t, column))
            ds_append(t->arena, uses, count, (ds_column_use){column, "a label"});
    ds_sheet_report(t->sheet, uses, count, progress);
}

static bool find_columns(table *t, ds_error *err)
{
    const ds_sheet *sheet = t->sheet;
    t->filename = ds_sheet_find(sheet, DS_IMAGES_KEY);
    t->category = ds_sheet_find(sheet, CATEGORY_COLUMN);
    t->path = ds_sheet_find(sheet, PATH_COLUMN);
    t->position = ds_sheet_find(sheet, "row");

    if (t->path != DS_NONE)
        return true;
    return ds_sheet_require_pictures(sheet, DS_IMAGES_KEY, &t->filename, err);
}

bool ds_images_from_sheet(const ds_sheet *sheet, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err)
{
    table t = {
        .sheet = ds_sheet_in_order(sheet, "row", progress, arena, err), .images = images, .arena = arena};
    if (!t.sheet || !find_columns(&t, err))
        return false;

    if (!ds_images_new(sheet->row_count, sheet->name, arena, images, err))
        return false;
    for (size_t image = 0; image < images->count; image++)
        if (!read_name(&t, image, err))
            return false;
    if (!read_labellings(&t, err))
        return false;

    if (!check_last_row(&t, err) || !ds_images_check_distinct(images, sheet->name, arena, err))
        return false;
    report_columns(&t, progress);
    return warn_of_labels(&t, progress, err);
}

bool ds_items_from_sheet(const ds_sheet *sheet, size_t column, const ds_progress *progress, ds_arena *arena,
                         ds_images_record *items, ds_error *err)
{
    table t = {.sheet = sheet, .filename = column, .path = DS_NONE, .images = items, .arena = arena};
    t.position = ds_sheet_find(sheet, "row");
    t.category = ds_sheet_find(sheet, CATEGORY_COLUMN);
    if (t.category == column)
        t.category = DS_NONE;

    if (!ds_images_new(sheet->row_count, sheet->name, arena, items, err))
        return false;
    items->are_texts = true;
    for (size_t item = 0; item < items->count; item++)
        items->filenames[item] = cell(&t, item, column);

    if (!read_labellings(&t, err))
        return false;
    report_columns(&t, progress);
    return warn_of_labels(&t, progress, err);
}

/* Labels after the paths are the categories, unless folders are. */
static bool take_listed_labels(const char *const *texts, ds_images_record *images, ds_arena *arena,
                               ds_error *err)
{
    if (!images->categories.class_count)
        return ds_labelling_make("category", texts, images->count, arena, &images->categories, err);

    ds_labelling labels;
    if (!ds_labelling_make("label", texts, images->count, arena, &labels, err))
        return false;
    ds_append(arena, images->labellings, images->labelling_count, labels);
    return true;
}

static bool images_from_list(const ds_row_list *list, const ds_progress *progress, ds_arena *arena,
                             ds_images_record *images, ds_error *err)
{
    ds_names names = list->readings[0].names;
    const char **paths = ds_new(arena, const char *, names.count, err);
    if (!paths)
        return false;
    for (size_t i = 0; i < names.count; i++) {
        paths[i] = ds_path_with_slashes(names.items[i], arena, err);
        if (!paths[i])
            return false;
    }

    names.items = paths;
    if (!ds_images_from_paths(&names, progress, arena, images, err))
        return false;
    if (!list->labels)
        return true;

    ds_note(progress, "%s has no header; what follows each picture is taken as its %s", names.origin,
            images->categories.class_count ? "`label`" : "category");
    return take_listed_labels(list->labels, images, arena, err);
}

/* A list has no header, so it starts with a picture. */
static bool is_list_of_pictures(const ds_row_list *list)
{
    return !list->sheet && ds_name_is_picture(list->readings[0].names.items[0]);
}

bool ds_images_from_source(ds_source *source, const ds_progress *progress, ds_arena *arena,
                           ds_images_record *images, ds_error *err)
{
    const ds_sheet *sheet = ds_sheet_load(source, DS_IMAGES_KEY "|path", arena, err);
    if (sheet && ds_sheet_find_pictures(sheet, DS_IMAGES_KEY "|" PATH_COLUMN) != DS_NONE &&
        (sheet->column_count > 1 || ds_sheet_match(sheet->header[0], "0|x") == DS_NONE))
        return ds_images_from_sheet(sheet, progress, arena, images, err);

    /* If it is no list either, the fault is the table's. */
    ds_row_list list;
    ds_error ignored;
    if (ds_row_list_load(source, arena, &list, &ignored) && is_list_of_pictures(&list))
        return images_from_list(&list, progress, arena, images, err);
    if (!sheet)
        return false;
    return ds_images_from_sheet(sheet, progress, arena, images, err);
}
