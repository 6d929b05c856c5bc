#include "import/concepts.h"

#include <string.h>

#include "base/unicode.h"

static size_t *pick_images(const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    const ds_labelling *categories = &images->categories;
    size_t *picks = ds_new(arena, size_t, categories->class_count, err);
    if (!picks)
        return NULL;

    /* Backwards, so that the first is the one that stays. */
    for (size_t row = images->count; row-- > 0;)
        if (ds_labelling_class(categories, row))
            picks[categories->of_row[row]] = row;
    for (size_t row = images->count; row-- > 0;)
        if (ds_labelling_class(categories, row) && strstr(images->filenames[row], "_01b."))
            picks[categories->of_row[row]] = row;
    return picks;
}

/* "Air conditioner" is the category air_conditioner. */
static const char *plain(const char *name, ds_arena *arena)
{
    char *copy = ds_fold(arena, name);
    for (char *at = copy; *at; at++)
        if (*at == ' ')
            *at = '_';
    return copy;
}

static ds_name_index *index_plainly(const ds_labelling *categories, ds_arena *arena, ds_error *err)
{
    const char **names = ds_new(arena, const char *, categories->class_count, err);
    if (!names)
        return NULL;

    for (size_t i = 0; i < categories->class_count; i++)
        names[i] = plain(categories->classes[i], arena);
    return ds_name_index_new(names, categories->class_count, arena, err);
}

bool ds_concept_finder_start(const ds_images_record *images, ds_arena *arena, ds_concept_finder *finder,
                             ds_error *err)
{
    *finder = (ds_concept_finder){.images = images, .image_names = ds_images_names(images, arena, err)};
    if (!finder->image_names)
        return false;

    const ds_labelling *categories = &images->categories;
    finder->by_image = ds_name_index_new(finder->image_names, images->count, arena, err);
    finder->by_category = ds_name_index_new(categories->classes, categories->class_count, arena, err);
    finder->by_plain_category = index_plainly(categories, arena, err);
    finder->image_of_category = pick_images(images, arena, err);
    return finder->by_image && finder->by_category && finder->by_plain_category && finder->image_of_category;
}

/* An index also fits the end of a path, but "apple/cat" does not name the category cat. */
static bool find_whole(const ds_concept_finder *finder, const ds_name_index *index, const char *name,
                       size_t *category, ds_error *err)
{
    if (!ds_name_find(index, name, category, err))
        return false;

    if (*category != DS_NONE && strchr(name, '/') &&
        !strchr(finder->images->categories.classes[*category], '/'))
        *category = DS_NONE;
    return true;
}

static bool find_category(const ds_concept_finder *finder, const char *name, size_t *category, ds_error *err)
{
    if (!find_whole(finder, finder->by_category, name, category, err))
        return false;
    if (*category != DS_NONE)
        return true;

    ds_arena scratch = {0};
    bool ok = find_whole(finder, finder->by_plain_category, plain(name, &scratch), category, err);
    ds_arena_free(&scratch);
    return ok;
}

bool ds_concept_find(const ds_concept_finder *finder, const char *name, size_t *image, ds_error *err)
{
    size_t category = DS_NONE;
    if (!ds_name_is_picture(name) && !find_category(finder, name, &category, err))
        return false;
    if (category == DS_NONE)
        return ds_name_find(finder->by_image, name, image, err);

    *image = finder->image_of_category[category];
    return true;
}
