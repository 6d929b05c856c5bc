#include "import/triplets/concepts.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "format/names.h"
#include "format/sheet.h"

enum { THINGS_CONCEPTS = 1854, MOST_HEADING_LINES = 3 };

/* THINGS showed people each category's picture *_01b. Other categories are shown by their first. */
static size_t *pick_images(const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    size_t *picks = ds_new(arena, size_t, images->categories.class_count, err);
    for (int reference = 0; picks && reference < 2; reference++)
        for (size_t row = images->count; row-- > 0;)
            if (ds_labelling_class(&images->categories, row) &&
                (!reference || strstr(images->filenames[row], "_01b.")))
                picks[images->categories.of_row[row]] = row;
    return picks;
}

static bool make_room(ds_triplet_concepts *concepts, size_t count, const char *origin, ds_arena *arena,
                      ds_error *err)
{
    *concepts = (ds_triplet_concepts){count, ds_new(arena, size_t, count, err), 0,
                                      ds_new(arena, uint32_t, count, err), origin};
    return concepts->of_index && concepts->rows;
}

static void add(ds_triplet_concepts *concepts, size_t index, size_t row)
{
    concepts->of_index[index] = row == DS_NONE ? DS_NONE : concepts->count;
    if (row != DS_NONE)
        concepts->rows[concepts->count++] = (uint32_t)row;
}

static bool take_in_order(const ds_images_record *images, size_t *picks, const ds_progress *progress,
                          ds_arena *arena, ds_triplet_concepts *concepts, ds_error *err)
{
    size_t classes = images->categories.class_count;
    if (!make_room(concepts, classes ? classes : images->count,
                   classes ? "the store's categories" : "the store's images", arena, err))
        return false;
    for (size_t row = 0; row < images->count; row++) {
        int32_t class = images->categories.of_row[row];
        if (!classes) {
            add(concepts, row, row);
        } else if (class != DS_UNLABELLED && picks[class] != DS_NONE) {
            add(concepts, concepts->count, picks[class]);
            picks[class] = DS_NONE;
        }
    }
    ds_warn(progress,
            "no --concepts, so the indices are taken to count %s in the order of `dimscope list images`%s",
            concepts->origin,
            concepts->count == THINGS_CONCEPTS
                ? "; the THINGS trials follow its concept list, which is another order"
                : "");
    return true;
}

/* "Air conditioner" is the category air_conditioner. */
static const char *plain(const char *name, ds_arena *arena, ds_error *err)
{
    char *copy = ds_arena_text(arena, name, err);
    for (char *c = copy; c && *c; c++)
        *c = (char)(*c == ' ' ? '_' : tolower((unsigned char)*c));
    return copy;
}

typedef struct {
    ds_name_index *categories, *plain_categories, *images;
    const size_t *picks;
} finder;

static bool start_finder(finder *f, const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    const ds_labelling *categories = &images->categories;
    const char **plains = ds_new(arena, const char *, categories->class_count, err);
    const char **names = plains ? ds_images_names(images, arena, err) : NULL;
    for (size_t i = 0; names && i < categories->class_count; i++)
        if (!(plains[i] = plain(categories->classes[i], arena, err)))
            return false;
    return names &&
           (f->categories = ds_name_index_new(categories->classes, categories->class_count, arena, err)) &&
           (f->plain_categories = ds_name_index_new(plains, categories->class_count, arena, err)) &&
           (f->images = ds_name_index_new(names, images->count, arena, err));
}

static bool find_row(const finder *f, const char *name, ds_arena *arena, size_t *row, ds_error *err)
{
    size_t class = DS_NONE;
    if (!ds_name_is_picture(name) && !strchr(name, '/')) {
        const char *simple = plain(name, arena, err);
        if (!simple || !ds_name_find(f->categories, name, &class, err) ||
            (class == DS_NONE && !ds_name_find(f->plain_categories, simple, &class, err)))
            return false;
    }
    if (class == DS_NONE)
        return ds_name_find(f->images, name, row, err);
    *row = f->picks[class];
    return true;
}

static bool join_list(const finder *f, const ds_images_record *images, const ds_names *list,
                      const ds_progress *progress, ds_arena *arena, ds_triplet_concepts *concepts,
                      ds_error *err)
{
    size_t *named_by = ds_new(arena, size_t, images->count, err), lost = DS_NONE;
    if (!named_by || !make_room(concepts, list->count, list->origin, arena, err))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        size_t row = DS_NONE;
        if (!find_row(f, list->items[i], arena, &row, err))
            return ds_fail_in(err, "%s", list->origin);
        add(concepts, i, row);
        if (row == DS_NONE) {
            lost = DS_MIN(lost, i);
            continue;
        }
        if (named_by[row])
            return ds_fail(err,
                           "%s has one concept twice, as '%s' (name %zu) and '%s' (name %zu); use names that "
                           "tell them apart, such as THINGS's unique ids",
                           list->origin, list->items[named_by[row] - 1], named_by[row], list->items[i],
                           i + 1);
        named_by[row] = i + 1;
    }
    if (!concepts->count)
        return ds_fail(err, "%s names none of the store's categories or images; it needs one name a line",
                       list->origin);
    /* Taken for concepts, a header and a title would shift every index. */
    size_t leading = 0;
    while (concepts->of_index[leading] == DS_NONE)
        leading++;
    if (leading && leading <= MOST_HEADING_LINES && concepts->count + leading == list->count)
        return ds_fail(
            err,
            "%s starts with '%s', and only its first %zu line%s no category or image; if that is a header, "
            "remove it",
            list->origin, list->items[0], leading, leading == 1 ? " fits" : "s fit");
    if (lost != DS_NONE)
        ds_warn(progress, "%s of the %s concepts in %s fit no category or image, such as '%s'",
                ds_count_text(list->count - concepts->count).text, ds_count_text(list->count).text,
                list->origin, list->items[lost]);
    return true;
}

/* Such numbers may be those of the trials, or only what pandas kept through a sort. */
static bool check_numbering(const char *list, ds_arena *arena, ds_error *err)
{
    static const char names[] = "index|row|id|number";
    const ds_sheet *sheet = ds_is_regular_file(list) ? ds_sheet_read(list, names, arena, err) : NULL;
    return ds_sheet_in_order(sheet, names, NULL, arena, err) == sheet ||
           ds_fail(err,
                   "%s numbers its concepts in another order than its lines; sort it by that column, or "
                   "remove it",
                   list);
}

bool ds_concepts_find(const ds_images_record *images, const char *list, const ds_progress *progress,
                      ds_arena *arena, ds_triplet_concepts *concepts, ds_error *err)
{
    size_t *picks = pick_images(images, arena, err);
    if (!picks)
        return false;
    if (!list)
        return take_in_order(images, picks, progress, arena, concepts, err);
    finder f = {.picks = picks};
    ds_names names;
    return ds_names_read(list, arena, &names, err) && check_numbering(list, arena, err) &&
           start_finder(&f, images, arena, err) &&
           join_list(&f, images, &names, progress, arena, concepts, err);
}
