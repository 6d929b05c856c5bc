#include "import/images/listing.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/images/labelling.h"

enum { IMAGE_LIMIT = 2000000 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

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
    images->filenames = empty_texts(count, arena, err);
    images->paths = empty_texts(count, arena, err);
    images->thumbnail_ends = ds_new(arena, uint64_t, count, err);
    if (!images->filenames || !images->paths || !images->thumbnail_ends)
        return false;

    const char **no_categories = images->paths;
    return ds_labelling_make("category", no_categories, count, arena, &images->categories, err);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool ds_images_check_distinct(const ds_images_record *images, const char *origin, ds_arena *arena,
                              ds_error *err)
{
    const char **names = ds_images_names(images, arena, err);
    if (names)
        names = ds_compose_all(names, images->count, arena, err);
    if (!names)
        return false;

    qsort(names, images->count, sizeof *names, compare_texts);
    for (size_t i = 1; i < images->count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return ds_fail(err, "%s names the image %s twice; keep one row for each image", origin, names[i]);
    return true;
}

const char *ds_path_with_slashes(const char *text, ds_arena *arena, ds_error *err)
{
    if (!strchr(text, '\\'))
        return text;

    char *copy = ds_arena_text(arena, text, err);
    for (char *at = copy; at && *at; at++)
        if (*at == '\\')
            *at = '/';
    return copy;
}

/* Steps over the folders that all the paths start with, such as the one that a zip was made of. */
static void skip_shared_folders(const char **paths, size_t count)
{
    const char *first = paths[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < count; i++) {
        size_t alike = 0;
        while (alike < length && first[alike] == paths[i][alike])
            alike++;
        length = alike;
    }
    while (length && first[length - 1] != '/')
        length--;

    for (size_t i = 0; i < count; i++)
        paths[i] += length;
}

/* Labels each row with its path's first folder, if it has one, and steps over that. */
static bool take_folders(const char **paths, size_t count, const char *name, ds_arena *arena,
                         ds_labelling *labelling, ds_error *err)
{
    const char **folders = empty_texts(count, arena, err);
    if (!folders)
        return false;

    for (size_t row = 0; row < count; row++) {
        const char *slash = strchr(paths[row], '/');
        if (!slash)
            continue;
        folders[row] = ds_arena_copy(arena, paths[row], (size_t)(slash - paths[row]), err);
        if (!folders[row])
            return false;
        paths[row] = slash + 1;
    }
    return ds_labelling_make(name, folders, count, arena, labelling, err);
}

static bool is_split_word(const char *word, size_t length)
{
    static const char *const words[] = {"train", "training", "trainval", "val",  "valid",  "validation",
                                        "test",  "testing",  "dev",      "eval", "holdout"};
    for (size_t i = 0; i < DS_COUNT(words); i++)
        if (length == strlen(words[i]) && strncasecmp(word, words[i], length) == 0)
            return true;
    return false;
}

/* As "val", "train2017" or "test_images". */
static bool names_a_split(const char *folder)
{
    while (*folder) {
        size_t length = strspn(folder, LETTERS);
        if (is_split_word(folder, length))
            return true;
        folder += DS_MAX(length, 1);
    }
    return false;
}

/* A train among other things is a category. */
static bool are_splits(const ds_labelling *folders)
{
    for (size_t i = 0; i < folders->class_count; i++)
        if (!names_a_split(folders->classes[i]))
            return false;
    return folders->class_count > 1;
}

static void warn_of_loose_pictures(const ds_images_record *images, const ds_progress *progress)
{
    size_t loose = 0;
    const char *example = NULL;
    for (size_t row = images->count; row-- > 0;) {
        if (!ds_labelling_class(&images->categories, row)) {
            loose++;
            example = images->filenames[row];
        }
    }

    if (loose && loose < images->count)
        ds_warn(progress, "no category for %s picture%s outside the category folders, such as %s",
                ds_count_text(loose).text, ds_plural(loose), example);
}

bool ds_images_from_paths(const ds_names *paths, const ds_progress *progress, ds_arena *arena,
                          ds_images_record *images, ds_error *err)
{
    size_t count = paths->count;
    if (!ds_images_new(count, paths->origin, arena, images, err))
        return false;
    for (size_t row = 0; row < count; row++) {
        images->paths[row] = paths->items[row];
        images->filenames[row] = ds_path_name(paths->items[row]);
    }

    const char **rests = ds_compose_all(paths->items, count, arena, err);
    if (!rests)
        return false;
    skip_shared_folders(rests, count);
    if (!take_folders(rests, count, "category", arena, &images->categories, err))
        return false;

    if (are_splits(&images->categories)) {
        ds_labelling splits = images->categories;
        splits.name = DS_SPLIT_LABEL;
        ds_append(arena, images->labellings, images->labelling_count, splits);
        ds_note(progress, "the folders %s and %s%s are taken as the label `" DS_SPLIT_LABEL "`",
                splits.classes[0], splits.classes[1], splits.class_count > 2 ? " and their like" : "");

        skip_shared_folders(rests, count);
        if (!take_folders(rests, count, "category", arena, &images->categories, err))
            return false;
    }

    warn_of_loose_pictures(images, progress);
    return ds_images_check_distinct(images, paths->origin, arena, err);
}
