#include "import/triplets/numbering.h"

#include "base/text.h"
#include "import/lists.h"

enum { THINGS_CONCEPTS = 1854, MOST_HEADING_LINES = 3 };

bool ds_numbering_start(const ds_images_record *images, ds_arena *arena, ds_numbering *numbering,
                        ds_error *err)
{
    *numbering = (ds_numbering){.rows = ds_new(arena, uint32_t, images->count, err),
                                .of_image = ds_new(arena, size_t, images->count, err)};
    if (!numbering->rows || !numbering->of_image)
        return false;

    for (size_t image = 0; image < images->count; image++)
        numbering->of_image[image] = DS_NONE;
    return ds_concept_finder_start(images, arena, &numbering->finder, err);
}

size_t ds_numbering_add(ds_numbering *numbering, size_t image)
{
    if (image == DS_NONE)
        return DS_NONE;

    if (numbering->of_image[image] == DS_NONE) {
        numbering->of_image[image] = numbering->count;
        numbering->rows[numbering->count] = (uint32_t)image;
        numbering->count++;
    }
    return numbering->of_image[image];
}

static void add_index(ds_numbering *numbering, size_t image)
{
    numbering->of_index[numbering->index_count] = ds_numbering_add(numbering, image);
    numbering->index_count++;
}

bool ds_numbering_follow_store(ds_numbering *numbering, const ds_progress *progress, ds_arena *arena,
                               ds_error *err)
{
    const ds_images_record *images = numbering->finder.images;
    const ds_labelling *categories = &images->categories;
    numbering->origin = categories->class_count ? "the store's categories" : "the store's images";
    numbering->of_index = ds_new(arena, size_t, images->count, err);
    bool *seen = ds_new(arena, bool, categories->class_count, err);
    if (!numbering->of_index || !seen)
        return false;

    for (size_t row = 0; row < images->count; row++) {
        int32_t category = categories->of_row[row];
        if (!categories->class_count) {
            add_index(numbering, row);
        } else if (category != DS_UNLABELLED && !seen[category]) {
            seen[category] = true;
            add_index(numbering, numbering->finder.image_of_category[category]);
        }
    }

    bool is_things = numbering->index_count == THINGS_CONCEPTS;
    ds_warn(progress,
            "no --concepts, so the indices are taken to count %s in the order of `dimscope list images`%s",
            numbering->origin,
            is_things ? "; the THINGS trials follow its concept list, which is another order" : "");
    return true;
}

static bool fail_on_repeat(const ds_numbering *numbering, const ds_names *list, size_t second, size_t image,
                           ds_error *err)
{
    size_t first = 0;
    while (numbering->of_index[first] != numbering->of_image[image])
        first++;
    return ds_fail(
        err,
        "%s has one concept twice, as '%s' (name %zu) and '%s' (name %zu); use names that tell them "
        "apart, such as THINGS's unique ids",
        list->origin, list->items[first], first + 1, list->items[second], second + 1);
}

static bool join_list(ds_numbering *numbering, const ds_names *list, ds_arena *arena, ds_error *err)
{
    numbering->origin = list->origin;
    numbering->of_index = ds_new(arena, size_t, list->count, err);
    if (!numbering->of_index)
        return false;

    for (size_t i = 0; i < list->count; i++) {
        size_t image = DS_NONE;
        if (!ds_concept_find(&numbering->finder, list->items[i], &image, err))
            return ds_fail_in(err, "%s", list->origin);
        if (image != DS_NONE && numbering->of_image[image] != DS_NONE)
            return fail_on_repeat(numbering, list, i, image, err);
        add_index(numbering, image);
    }

    if (!numbering->count)
        return ds_fail(err, "%s names none of the store's categories or images; it needs one name a line",
                       list->origin);
    return true;
}

/* Taken for concepts, a header and a title would shift every index. */
static bool check_leading_names(const ds_numbering *numbering, const ds_names *list, ds_error *err)
{
    size_t leading = 0;
    while (numbering->of_index[leading] == DS_NONE)
        leading++;
    if (!leading || leading > MOST_HEADING_LINES || numbering->count + leading < list->count)
        return true;

    return ds_fail(err,
                   "%s starts with '%s', and only its first %zu line%s no category or image; if that is a "
                   "header, remove it, and if not, give just the names, under the line `concept`",
                   list->origin, list->items[0], leading, leading == 1 ? " fits" : "s fit");
}

/* Such numbers may be those of the trials, or only what pandas kept through a sort. */
static bool check_order(const ds_sheet *sheet, ds_arena *arena, ds_error *err)
{
    const ds_sheet *sorted = ds_sheet_in_order(sheet, "index|row|id|number", NULL, arena, err);
    if (!sorted)
        return false;
    if (sorted != sheet)
        return ds_fail(
            err,
            "%s numbers its concepts in another order than its lines; sort it by that column, or remove it",
            sheet->name);
    return true;
}

static void warn_of_lost_names(const ds_numbering *numbering, const ds_names *list,
                               const ds_progress *progress)
{
    for (size_t i = 0; i < list->count; i++) {
        if (numbering->of_index[i] != DS_NONE)
            continue;
        ds_warn(progress, "%s of the %s concepts in %s fit no category or image, such as '%s'",
                ds_count_text(list->count - numbering->count).text, ds_count_text(list->count).text,
                list->origin, list->items[i]);
        return;
    }
}

bool ds_numbering_follow_list(ds_numbering *numbering, const char *path, const ds_progress *progress,
                              ds_arena *arena, ds_error *err)
{
    ds_row_list file;
    if (!ds_row_list_read(path, arena, &file, err))
        return false;
    if (file.sheet && !check_order(file.sheet, arena, err))
        return false;

    ds_names list;
    if (!ds_list_choose(&file, &numbering->finder, progress, &list, err))
        return false;
    if (!join_list(numbering, &list, arena, err))
        return false;
    bool is_headed_list = file.sheet && file.sheet->column_count == 1;
    if (!is_headed_list && !check_leading_names(numbering, &list, err))
        return false;

    warn_of_lost_names(numbering, &list, progress);
    return true;
}
