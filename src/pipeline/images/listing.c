/* From paths or a table to the rows of an image set. */
#include "private.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dimscope/base/file.h"
#include "dimscope/base/text.h"

enum { IMAGE_LIMIT = 2000000, LABEL_COLUMN_LIMIT = 1000 };

#define PATH_COLUMN "path|filepath|imagepath"

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char **sorted_copy(const char *const *texts, size_t count, ds_arena *arena, ds_error *err)
{
    const char **sorted = ds_new(arena, const char *, count, err);
    if (sorted) {
        memcpy(sorted, texts, count * sizeof *texts);
        qsort(sorted, count, sizeof *sorted, compare_texts);
    }
    return sorted;
}

bool ds_labelling_make(const char *name, const char *const *texts, size_t count, ds_arena *arena,
                       ds_labelling *labelling, ds_error *err)
{
    const char **classes = sorted_copy(texts, count, arena, err);
    int32_t *of_row = classes ? ds_new(arena, int32_t, count, err) : NULL;
    if (!of_row)
        return false;
    size_t class_count = 0;
    for (size_t i = 0; i < count; i++)
        if (*classes[i] && (!class_count || strcmp(classes[i], classes[class_count - 1]) != 0))
            classes[class_count++] = classes[i];
    for (size_t row = 0; row < count; row++) {
        const char **found = bsearch(&texts[row], classes, class_count, sizeof *classes, compare_texts);
        of_row[row] = found ? (int32_t)(found - classes) : DS_UNLABELLED;
    }
    *labelling = (ds_labelling){name, class_count, classes, of_row};
    return true;
}

static const char **empty_texts(size_t count, ds_arena *arena, ds_error *err)
{
    const char **texts = ds_new(arena, const char *, count, err);
    for (size_t i = 0; texts && i < count; i++)
        texts[i] = "";
    return texts;
}

bool ds_images_new(size_t count, const char *origin, ds_arena *arena, ds_images_record *images, ds_error *err)
{
    if (!count)
        return ds_fail(err, "%s lists no images", origin);
    if (count > IMAGE_LIMIT)
        return ds_fail(err, "%s has %s images, more than the limit of %s", origin, ds_count_label(count).text,
                       ds_count_label(IMAGE_LIMIT).text);
    *images = (ds_images_record){.set = DS_MAIN_SET, .name = "", .count = count, .root = ""};
    return (images->filenames = empty_texts(count, arena, err)) &&
           (images->paths = empty_texts(count, arena, err)) &&
           (images->thumbnail_ends = ds_new(arena, uint64_t, count, err)) &&
           ds_labelling_make("category", images->paths, count, arena, &images->categories, err);
}

bool ds_images_check_distinct(const ds_images_record *images, const char *origin, ds_arena *arena,
                              ds_error *err)
{
    const char **names = ds_images_names(images, arena, err);
    if (!names)
        return false;
    qsort(names, images->count, sizeof *names, compare_texts);
    for (size_t i = 1; i < images->count; i++)
        if (!strcmp(names[i - 1], names[i]))
            return ds_fail(err, "%s names the image %s twice; keep one row for each image", origin, names[i]);
    return true;
}

const char *ds_path_with_slashes(const char *text, ds_arena *arena, ds_error *err)
{
    if (!strchr(text, '\\'))
        return text;
    char *copy = ds_arena_text(arena, text, err);
    for (char *slash = copy; slash && (slash = strchr(slash, '\\'));)
        *slash = '/';
    return copy;
}

/* The length of the folders that all the paths start with, such as the one that a zip was made of. */
static size_t shared_folders(const ds_names *paths)
{
    const char *first = paths->items[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < paths->count; i++) {
        size_t alike = 0;
        while (alike < length && first[alike] == paths->items[i][alike])
            alike++;
        length = alike;
    }
    while (length && first[length - 1] != '/')
        length--;
    return length;
}

bool ds_images_from_paths(const ds_names *paths, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err)
{
    const char **categories = NULL;
    if (!ds_images_new(paths->count, paths->origin, arena, images, err) ||
        !(categories = ds_new(arena, const char *, paths->count, err)))
        return false;
    size_t shared = shared_folders(paths), loose = 0;
    const char *example = NULL;
    for (size_t row = 0; row < paths->count; row++) {
        const char *rest = paths->items[row] + shared, *slash = strchr(rest, '/');
        images->paths[row] = paths->items[row];
        images->filenames[row] = ds_path_name(rest);
        if (!(categories[row] = slash ? ds_arena_copy(arena, rest, (size_t)(slash - rest), err) : ""))
            return false;
        if (!slash && !loose++)
            example = rest;
    }
    if (loose && loose < paths->count)
        ds_warn(progress, "no category for %s picture%s outside the category folders, such as %s",
                ds_count_label(loose).text, ds_plural(loose), example);
    return ds_labelling_make("category", categories, paths->count, arena, &images->categories, err);
}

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

static bool read_labelling(const table *t, size_t column, const char *name, ds_labelling *labelling,
                           ds_error *err)
{
    const char **texts = ds_new(t->arena, const char *, t->sheet->row_count, err);
    for (size_t image = 0; texts && image < t->sheet->row_count; image++) {
        const char *text =
            column == t->category ? cell(t, image, column) : ds_sheet_text(t->sheet, t->order[image], column);
        texts[image] = ds_cell_as_group(text);
    }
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
           check_last_row(&t, images, err) && ds_images_check_distinct(images, sheet->name, arena, err);
}

static bool take_labelling(ds_labelling *own, size_t count, const ds_labelling *from,
                           const size_t *row_of_image, ds_arena *arena, ds_error *err)
{
    const char **texts = ds_new(arena, const char *, count, err);
    for (size_t image = 0; texts && image < count; image++) {
        const char *text = row_of_image[image] == DS_NONE ? ds_labelling_class(own, image)
                                                          : ds_labelling_class(from, row_of_image[image]);
        texts[image] = text ? text : "";
    }
    return texts && ds_labelling_make(from->name, texts, count, arena, own, err);
}

bool ds_images_take_labels(ds_images_record *images, const ds_images_record *from, const size_t *row_of_image,
                           ds_arena *arena, ds_error *err)
{
    ds_labelling *all = ds_new(arena, ds_labelling, images->labelling_count + from->labelling_count, err);
    if (!all)
        return false;
    for (size_t i = 0; i < images->labelling_count; i++)
        all[i] = images->labellings[i];
    images->labellings = all;
    for (size_t i = 0; i < from->labelling_count; i++) {
        size_t at = 0;
        while (at < images->labelling_count && strcasecmp(all[at].name, from->labellings[i].name) != 0)
            at++;
        images->labelling_count += at == images->labelling_count;
        if (!take_labelling(&all[at], images->count, &from->labellings[i], row_of_image, arena, err))
            return false;
    }
    return !from->categories.class_count ||
           take_labelling(&images->categories, images->count, &from->categories, row_of_image, arena, err);
}
