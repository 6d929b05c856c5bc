#include "import/images/labelling.h"

#include <stdlib.h>
#include <string.h>

#include "base/small.h"
#include "base/unicode.h"

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorts the texts, moves one of each kind but "" to the front, and returns how many those are. */
static size_t keep_distinct(const char **texts, size_t count)
{
    qsort(texts, count, sizeof *texts, compare_texts);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool repeats = kept && strcmp(texts[i], texts[kept - 1]) == 0;
        if (*texts[i] && !repeats)
            texts[kept++] = texts[i];
    }
    return kept;
}

bool ds_labelling_make(const char *name, const char *const *texts, size_t count, ds_arena *arena,
                       ds_labelling *labelling, ds_error *err)
{
    const char **labels = ds_compose_all(texts, count, arena, err);
    if (!labels)
        return false;
    const char **classes = ds_arena_copy(arena, labels, count * sizeof *labels, err);
    int32_t *of_row = ds_new(arena, int32_t, count, err);
    if (!classes || !of_row)
        return false;

    size_t class_count = keep_distinct(classes, count);
    for (size_t row = 0; row < count; row++) {
        const char **found = bsearch(&labels[row], classes, class_count, sizeof *classes, compare_texts);
        of_row[row] = found ? (int32_t)(found - classes) : DS_UNLABELLED;
    }

    *labelling = (ds_labelling){name, class_count, classes, of_row};
    return true;
}

static int compare_in_any_case(const void *a, const void *b)
{
    int order = ds_compare_words(*(const char *const *)a, *(const char *const *)b);
    return order ? order : compare_texts(a, b);
}

bool ds_labelling_warn_of_case(const ds_labelling *labelling, const char *origin, const ds_progress *progress,
                               ds_arena *arena, ds_error *err)
{
    size_t count = labelling->class_count;
    const char **classes = ds_arena_copy(arena, labelling->classes, count * sizeof *classes, err);
    if (!classes)
        return false;
    qsort(classes, count, sizeof *classes, compare_in_any_case);

    for (size_t i = 1; i < count; i++) {
        if (ds_same_word(classes[i - 1], classes[i])) {
            ds_warn(progress, "%s: '%s' and '%s' differ only in letter case, and count as two values of %s",
                    origin, classes[i - 1], classes[i], labelling->name);
            break;
        }
    }
    return true;
}

static const char *merged_label(const ds_labelling *own, const ds_labelling *from, size_t image,
                                ds_label_merge *merge)
{
    const char *present = ds_labelling_class(own, image);
    size_t row = merge->row_of_image[image];
    if (row == DS_NONE)
        return present;

    const char *given = ds_labelling_class(from, row);
    if (given || merge->erase)
        return given;

    if (present)
        merge->kept++;
    return present;
}

static bool take_labelling(ds_labelling *own, size_t count, const ds_labelling *from, ds_label_merge *merge,
                           ds_arena *arena, ds_error *err)
{
    const char **texts = ds_new(arena, const char *, count, err);
    if (!texts)
        return false;

    for (size_t image = 0; image < count; image++) {
        const char *text = merged_label(own, from, image, merge);
        texts[image] = text ? text : "";
    }
    return ds_labelling_make(from->name, texts, count, arena, own, err);
}

/* There must be room for one more. */
static ds_labelling *find_or_add(ds_images_record *images, const char *name)
{
    for (size_t i = 0; i < images->labelling_count; i++)
        if (ds_same_word(images->labellings[i].name, name))
            return &images->labellings[i];
    return &images->labellings[images->labelling_count++];
}

bool ds_images_take_labels(ds_images_record *images, ds_label_merge *merge, ds_arena *arena, ds_error *err)
{
    const ds_images_record *from = merge->from;
    merge->kept = 0;

    ds_labelling *all = ds_few(arena, ds_labelling, images->labelling_count + from->labelling_count);
    for (size_t i = 0; i < images->labelling_count; i++)
        all[i] = images->labellings[i];
    images->labellings = all;

    for (size_t i = 0; i < from->labelling_count; i++) {
        ds_labelling *own = find_or_add(images, from->labellings[i].name);
        if (!take_labelling(own, images->count, &from->labellings[i], merge, arena, err))
            return false;
    }

    if (!from->categories.class_count)
        return true;
    return take_labelling(&images->categories, images->count, &from->categories, merge, arena, err);
}
