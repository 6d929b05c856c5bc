/* The rows and labels of an image set, and how paths give them. */
#include "import/images/private.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"

enum { IMAGE_LIMIT = 2000000 };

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

static int compare_in_any_case(const void *a, const void *b)
{
    int order = strcasecmp(*(const char *const *)a, *(const char *const *)b);
    return order ? order : compare_texts(a, b);
}

bool ds_labelling_warn_of_case(const ds_labelling *labelling, const char *origin, const ds_progress *progress,
                               ds_arena *arena, ds_error *err)
{
    size_t count = labelling->class_count, at = 1;
    const char **classes = ds_arena_copy(arena, labelling->classes, count * sizeof *classes, err);
    if (!classes)
        return false;
    qsort(classes, count, sizeof *classes, compare_in_any_case);
    while (at < count && strcasecmp(classes[at - 1], classes[at]) != 0)
        at++;
    if (at < count)
        ds_warn(progress, "%s: '%s' and '%s' differ only in letter case, and count as two values of %s",
                origin, classes[at - 1], classes[at], labelling->name);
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
        return ds_fail(err, "%s has %s images, more than the limit of %s", origin, ds_count_text(count).text,
                       ds_count_text(IMAGE_LIMIT).text);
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
                ds_count_text(loose).text, ds_plural(loose), example);
    return ds_labelling_make("category", categories, paths->count, arena, &images->categories, err);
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
