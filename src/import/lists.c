#include "import/lists.h"

#include "base/file.h"
#include "base/text.h"
#include "import/images/import.h"

/* An ambiguous name counts as its first fit here; the join that follows refuses it. */
static size_t image_of(const ds_concept_finder *finder, const char *name)
{
    size_t image = DS_NONE;
    ds_error ignored;
    ds_concept_find(finder, name, &image, &ignored);
    return image;
}

/* How many different images the names stand for, as images or as concepts. */
static bool count_fits(const ds_concept_finder *finder, const ds_names *names, size_t *fits, ds_error *err)
{
    ds_arena scratch = {0};
    bool *seen = ds_new(&scratch, bool, finder->images->count, err);
    if (!seen)
        return false;

    size_t concepts = 0;
    for (size_t i = 0; i < names->count; i++) {
        size_t image = image_of(finder, names->items[i]);
        if (image != DS_NONE && !seen[image]) {
            seen[image] = true;
            concepts++;
        }
    }
    ds_arena_free(&scratch);

    size_t images = 0;
    if (!ds_names_coverage(finder->by_image, names, &images, err))
        return false;
    *fits = DS_MAX(images, concepts);
    return true;
}

static bool readings_agree(const ds_concept_finder *finder, const ds_names *a, const ds_names *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (image_of(finder, a->items[i]) != image_of(finder, b->items[i]))
            return false;
    return true;
}

/* Row numbers fit pictures that are named 1.png, 2.png and so on, without naming them. */
static bool counts_rows(const ds_names *names)
{
    uint64_t first = 0, number = 0;
    if (!ds_parse_count(names->items[0], &first) || first > 1)
        return false;

    for (size_t i = 1; i < names->count; i++)
        if (!ds_parse_count(names->items[i], &number) || number != first + i)
            return false;
    return true;
}

static bool find_best(const ds_row_list *list, const ds_concept_finder *finder, const ds_list_reading **best,
                      size_t *most, ds_error *err)
{
    const ds_list_reading *rival = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const ds_list_reading *reading = &list->readings[i];
        if (i && counts_rows(&reading->names))
            continue;
        size_t fits = 0;
        if (!count_fits(finder, &reading->names, &fits, err))
            return false;

        if (fits > *most) {
            *most = fits;
            *best = reading;
            rival = NULL;
        } else if (fits && fits == *most && !readings_agree(finder, &(*best)->names, &reading->names)) {
            rival = reading;
        }
        if (i == 0 && fits && list->is_sure)
            return true;
    }

    if (rival && rival->column != DS_NONE && (*best)->column != DS_NONE)
        return ds_fail(err,
                       "%s: the columns %zu and %zu both name the images, and disagree; head the right one "
                       "`filename`",
                       rival->names.origin, DS_MIN(rival->column, (*best)->column) + 1,
                       DS_MAX(rival->column, (*best)->column) + 1);
    return true;
}

/* A first name that fits nothing is a heading if all the others fit. Else it could also be an image that the
 * store lacks, and a wrong guess would shift every row. */
static bool drop_heading(const ds_concept_finder *finder, ds_names *names, const ds_progress *progress,
                         ds_error *err)
{
    if (image_of(finder, names->items[0]) != DS_NONE)
        return true;

    for (size_t i = 1; i < names->count; i++)
        if (image_of(finder, names->items[i]) == DS_NONE)
            return ds_fail(err,
                           "%s starts with '%s', which may be a heading or a name that the store lacks; give "
                           "the table a header, with `filename` or `concept` above the names",
                           names->origin, names->items[0]);

    ds_note(progress, "%s: '%s' is taken as a heading", names->origin, names->items[0]);
    names->items++;
    names->count--;
    return true;
}

bool ds_list_choose(const ds_row_list *list, const ds_concept_finder *finder, const ds_progress *progress,
                    ds_names *names, ds_error *err)
{
    const ds_list_reading *best = &list->readings[0];
    size_t fits = 0;
    if (list->count > 1 && !find_best(list, finder, &best, &fits, err))
        return false;

    *names = best->names;
    if (best->may_be_headed && fits && !drop_heading(finder, names, progress, err))
        return false;

    if (list->sheet && list->sheet->column_count > 1) {
        size_t folders = best == list->readings ? ds_sheet_find(list->sheet, "category") : DS_NONE;
        ds_column_use uses[] = {{best->column, "the names"},
                                {folders == best->column ? DS_NONE : folders, "their folders"}};
        ds_sheet_report(list->sheet, uses, DS_COUNT(uses), progress);
    } else if (!list->sheet && list->count > 1 && best->column != DS_NONE) {
        ds_note(progress, "%s: used column %zu as the names, and left the rest", names->origin,
                best->column + 1);
    }
    return true;
}

static bool resolve(const ds_concept_finder *finder, ds_names *names, const ds_progress *progress,
                    ds_arena *arena, ds_error *err)
{
    size_t as_images = 0;
    if (!ds_names_coverage(finder->by_image, names, &as_images, err))
        return false;
    if (as_images == DS_MIN(names->count, finder->images->count))
        return true;

    const char **items = ds_new(arena, const char *, names->count, err);
    bool *seen = ds_new(arena, bool, finder->images->count, err);
    if (!items || !seen)
        return false;

    size_t as_concepts = 0, example = 0;
    for (size_t i = names->count; i-- > 0;) {
        size_t image = image_of(finder, names->items[i]);
        items[i] = names->items[i];
        if (image == DS_NONE)
            continue;
        /* A category that recurs labels the rows, and does not name them. */
        if (seen[image])
            return true;

        seen[image] = true;
        items[i] = finder->image_names[image];
        as_concepts++;
        example = i;
    }
    if (as_concepts <= as_images)
        return true;

    ds_note(progress, "%s names categories, each of which stands for one picture: '%s' for %s", names->origin,
            names->items[example], items[example]);
    names->items = items;
    return true;
}

bool ds_list_resolve_concepts(const ds_images_record *images, ds_names *names, const ds_progress *progress,
                              ds_arena *arena, ds_error *err)
{
    if (!images->categories.class_count)
        return true;

    ds_concept_finder finder;
    if (!ds_concept_finder_start(images, arena, &finder, err))
        return false;
    return resolve(&finder, names, progress, arena, err);
}

/* As `import items` reads it, where commas, quotes and '#' are text. Returns whether all of it then fits. */
static bool read_as_items(const ds_concept_finder *finder, const char *path, ds_arena *arena, ds_names *names)
{
    ds_error ignored;
    ds_images_record items;
    if (!ds_is_regular_file(path) || !ds_items_read(path, NULL, NULL, arena, &items, &ignored))
        return false;

    *names = (ds_names){ds_images_names(&items, arena, &ignored), items.count, path};
    size_t covered = 0;
    if (!names->items || !ds_names_coverage(finder->by_image, names, &covered, &ignored))
        return false;
    return covered == DS_MIN(items.count, finder->images->count);
}

bool ds_list_read(const ds_images_record *images, const char *path, const ds_progress *progress,
                  ds_arena *arena, ds_names *names, ds_error *err)
{
    ds_concept_finder finder;
    if (!ds_concept_finder_start(images, arena, &finder, err))
        return false;
    if (images->are_texts && read_as_items(&finder, path, arena, names))
        return true;

    ds_row_list list;
    if (!ds_row_list_read(path, arena, &list, err))
        return false;
    if (!ds_list_choose(&list, &finder, progress, names, err))
        return false;
    return resolve(&finder, names, progress, arena, err);
}
