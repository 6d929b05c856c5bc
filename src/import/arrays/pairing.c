#include "import/arrays/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "table/query.h"

enum { SHOWN = 4 };

bool ds_pairer_start(ds_store *store, const ds_images_record *images, const char *list, ds_arena *arena,
                     const ds_progress *progress, ds_pairer *pairer, ds_error *err)
{
    if (!images && !ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), arena, (void *)&images, err))
        return false;
    if (!images || !images->count)
        return ds_fail(err, "%s has no images yet; start with `dimscope import images`",
                       ds_store_path(store));
    *pairer =
        (ds_pairer){.images = images, .paths = ds_images_names(images, arena, err), .progress = progress};
    return pairer->paths && (pairer->index = ds_name_index_new(pairer->paths, images->count, arena, err)) &&
           (!list || ds_names_read(list, arena, &pairer->list, err));
}

bool ds_best_names(const ds_pairer *pairer, const ds_row_names *lists, size_t count, ds_names_trust trust,
                   const ds_names **best, size_t *most, ds_error *err)
{
    *best = NULL;
    *most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t covered = 0;
        if (lists[i].trust == trust && !ds_names_coverage(pairer->index, &lists[i].names, &covered, err))
            return false;
        if (covered > *most && 2 * covered > DS_MIN(lists[i].names.count, pairer->images->count))
            *best = &lists[i].names;
        *most = DS_MAX(*most, covered);
    }
    return true;
}

bool ds_require_rows(const ds_array *array, size_t wanted, const char *owner, const char *things,
                     const char *advice, ds_error *err)
{
    if (array->rows == wanted)
        return true;
    if (array->columns == wanted)
        advice = "; it has that many columns, so if it is transposed, add --transpose";
    return ds_fail(err, "%s has %s row%s, but %s has %s %s%s", array->name, ds_count_text(array->rows).text,
                   ds_plural(array->rows), owner, ds_count_text(wanted).text, things, advice);
}

static bool pair_by_name(const ds_pairer *pairer, const ds_array *array, const ds_names *names,
                         ds_arena *arena, ds_pairing *pairing, ds_error *err)
{
    ds_join join;
    if (!ds_require_rows(array, names->count, names->origin, "names",
                         "; a list has one name a line, or is a table with the column `filename`", err) ||
        !ds_names_join(pairer->index, names, arena, &join, err) ||
        ((!pairer->partial || !join.paired) && !ds_join_require_all(pairer->index, names, &join, err)))
        return false;
    const char *rest = "";
    if (join.paired < array->rows &&
        !(rest = ds_arena_format(
              arena, err, "; %s of its %s rows name no image of the store, and are left out",
              ds_count_text(array->rows - join.paired).text, ds_count_text(array->rows).text)))
        return false;
    bool own = !strcmp(names->origin, array->name);
    *pairing = (ds_pairing){join.row_of_image, join.paired,
                            ds_arena_format(arena, err, "rows joined by name through %s%s",
                                            own ? "its own names" : names->origin, rest)};
    return pairing->how;
}

static int compare_naturally(const void *a, const void *b)
{
    return ds_compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

/* Whether it had to warn: the items are in byte order, and natural order is another. */
static bool warn_of_order(const ds_pairer *pairer, const char *const *items, size_t count,
                          const char **natural)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(items[i - 1], items[i]) > 0)
            return false;
    memcpy(natural, items, count * sizeof *items);
    qsort(natural, count, sizeof *natural, compare_naturally);
    size_t at = 0;
    while (at < count && ds_compare_naturally(natural[at], items[at]) == 0)
        at++;
    if (at == count)
        return false;
    ds_buffer orders[2] = {{0}, {0}};
    for (size_t first = at - (at > 0), i = first; i < DS_MIN(first + SHOWN, count); i++) {
        ds_buffer_format(&orders[0], "%s%s", i > first ? ", " : "", items[i]);
        ds_buffer_format(&orders[1], "%s%s", i > first ? ", " : "", natural[i]);
    }
    ds_warn(pairer->progress,
            "the rows are taken to be in byte order (%s), not in natural order (%s); if they are not, give "
            "--rows LIST",
            ds_buffer_string(&orders[0]), ds_buffer_string(&orders[1]));
    ds_buffer_free(&orders[0]);
    ds_buffer_free(&orders[1]);
    return true;
}

static bool check_order(ds_pairer *pairer, ds_arena *arena, ds_error *err)
{
    const ds_images_record *images = pairer->images;
    const char **categories = ds_new(arena, const char *, images->count, err);
    const char **natural = ds_new(arena, const char *, images->count, err);
    size_t *starts = ds_new(arena, size_t, images->count + 1, err), count = 0;
    if (!categories || !natural || !starts)
        return false;
    for (size_t row = 0; row < images->count; row++) {
        const char *category = ds_labelling_class(&images->categories, row);
        if (!row || images->categories.of_row[row] != images->categories.of_row[row - 1])
            categories[count++] = category ? category : "";
        starts[count] = row + 1;
    }
    bool warned = warn_of_order(pairer, categories, count, natural);
    for (size_t i = 0; !warned && i < count; i++)
        warned = warn_of_order(pairer, images->filenames + starts[i], starts[i + 1] - starts[i], natural);
    pairer->order_checked = true;
    return true;
}

static bool pair_in_order(ds_pairer *pairer, const ds_array *array, ds_arena *arena, ds_pairing *pairing,
                          ds_error *err)
{
    size_t count = pairer->images->count;
    if (!ds_require_rows(array, count, "the store", "images",
                         "; say which image each row is with --rows LIST", err))
        return false;
    *pairing = (ds_pairing){ds_new(arena, size_t, count, err), count,
                            pairer->in_order ? "rows in the store's order"
                                             : "no names, so rows are assumed to be in the store's order"};
    for (size_t image = 0; pairing->row_of_image && image < count; image++)
        pairing->row_of_image[image] = image;
    if (array->caution)
        ds_warn(pairer->progress, "%s: %s", array->name, array->caution);
    return pairing->row_of_image &&
           (pairer->in_order || pairer->order_checked || check_order(pairer, arena, err));
}

/* A column 0, 1, 2 is a position to pandas, but may be a name where the pictures are 0.png, 1.png, 10.png. */
static bool check_index(const ds_pairer *pairer, const ds_array *array, ds_error *err)
{
    const ds_names *index = NULL;
    size_t covered = 0, image = 0;
    if (!ds_best_names(pairer, array->row_names, array->row_names_count, DS_NAMES_INDEX, &index, &covered,
                       err))
        return false;
    for (size_t row = 0; index && covered == pairer->images->count && row < index->count; row++)
        if (ds_name_find(pairer->index, index->items[row], &image, err) && image != row && image != DS_NONE)
            return ds_fail(err,
                           "%s numbers its rows, and '%s' could mean that position or the image %s; say "
                           "which with --rows LIST",
                           array->name, index->items[row], pairer->paths[image]);
    return true;
}

/* *names is NULL if the rows have none. */
static bool choose_names(const ds_pairer *pairer, const ds_array *array, const ds_names *beside,
                         const ds_names **names, ds_error *err)
{
    size_t given = 0, nearby = 0;
    if (!ds_best_names(pairer, array->row_names, array->row_names_count, DS_NAMES_GIVEN, names, &given, err))
        return false;
    /* Numbers in a first column may be positions, so the user's list comes before them. */
    uint64_t number = 0;
    bool numbers = *names && ds_parse_count((*names)->items[0], &number) && array->row_names_count == 1;
    if (pairer->list.count && (!*names || (numbers && pairer->list.count == array->rows)))
        *names = &pairer->list;
    if (!*names && beside)
        *names = beside;
    if (!*names && !ds_best_names(pairer, array->row_names, array->row_names_count, DS_NAMES_NEARBY, names,
                                  &nearby, err))
        return false;
    if (*names)
        return true;
    for (size_t i = 0; i < array->row_names_count; i++) {
        const ds_names *own = &array->row_names[i].names;
        if (array->row_names[i].trust == DS_NAMES_GIVEN)
            return ds_fail(err,
                           "the rows of %s have names such as '%s', of which only %s fit images such as %s; "
                           "say which image each row is with --rows LIST",
                           array->name, own->items[0], ds_count_text(given).text, pairer->paths[0]);
        if (array->row_names[i].trust == DS_NAMES_NEARBY)
            ds_warn(pairer->progress,
                    "%s has a text for each row, such as '%s', but those do not name the images", own->origin,
                    own->items[0]);
    }
    return check_index(pairer, array, err);
}

bool ds_pair_rows(ds_pairer *pairer, const ds_array *array, const ds_names *beside, ds_arena *arena,
                  ds_pairing *pairing, ds_error *err)
{
    const ds_names *names = NULL;
    if (!pairer->in_order && !choose_names(pairer, array, beside, &names, err))
        return false;
    return names ? pair_by_name(pairer, array, names, arena, pairing, err)
                 : pair_in_order(pairer, array, arena, pairing, err);
}

void ds_pairing_show(const ds_pairer *pairer, const ds_pairing *pairing)
{
    for (size_t image = 0, seen = 0; image < pairer->images->count; image++)
        if (pairing->row_of_image[image] != DS_NONE && (++seen < SHOWN || seen == pairing->paired))
            ds_note(pairer->progress, "  row %zu is %s", pairing->row_of_image[image], pairer->paths[image]);
}
