#include "format/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"

/* A path, to be compared from its end. */
typedef struct {
    const char *start;
    const char *stem_end; /* where a picture's extension, or the text, ends the stem */
    size_t image;
} path;

struct ds_name_index {
    const char *const *images;
    size_t count;
    path *sorted; /* by their stems, read backwards */
};

static path path_of(const char *text, size_t image)
{
    static const char *const extensions[] = {".jpg",  ".jpeg", ".png", ".bmp", ".gif",  ".tif",
                                             ".tiff", ".webp", ".ppm", ".pgm", ".heic", ".avif"};
    while (text[0] == '.' && (text[1] == '/' || text[1] == '\\'))
        text += 2;

    size_t length = strlen(text);
    for (size_t i = 0; i < DS_COUNT(extensions); i++)
        if (ds_text_ends(text, extensions[i]))
            return (path){text, text + length - strlen(extensions[i]), image};
    return (path){text, text + length, image};
}

bool ds_name_is_picture(const char *name)
{
    return *path_of(name, 0).stem_end;
}

enum { PATH_START = 0, SLASH = 1 };

/* The stem's character at this distance from its end. */
static int from_end(const path *p, size_t distance)
{
    if (distance >= (size_t)(p->stem_end - p->start))
        return PATH_START;

    unsigned char c = (unsigned char)*(p->stem_end - 1 - distance);
    return c == '/' || c == '\\' ? SLASH : c + SLASH;
}

static int compare_paths(const void *a, const void *b)
{
    size_t at = 0;
    while (from_end(a, at) == from_end(b, at) && from_end(a, at) != PATH_START)
        at++;

    int order = from_end(a, at) - from_end(b, at);
    size_t first = ((const path *)a)->image, second = ((const path *)b)->image;
    return order ? order : DS_COMPARE(first, second);
}

ds_name_index *ds_name_index_new(const char *const *images, size_t count, ds_arena *arena, ds_error *err)
{
    path *sorted = ds_new(arena, path, count, err);
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = path_of(ds_compose(arena, images[i]), i);
    qsort(sorted, count, sizeof *sorted, compare_paths);

    ds_name_index *index = ds_one(arena, ds_name_index);
    *index = (ds_name_index){images, count, sorted};
    return index;
}

typedef struct {
    const path *first, *end;
} range;

/* The first in a range of paths, which all end alike up to `distance`, that has at least `character` there.
 */
static const path *lower_bound(range r, size_t distance, int character)
{
    while (r.first < r.end) {
        const path *middle = r.first + (r.end - r.first) / 2;
        if (from_end(middle, distance) < character)
            r.first = middle + 1;
        else
            r.end = middle;
    }
    return r.first;
}

static range narrow(range r, size_t distance, int least, int most)
{
    return (range){lower_bound(r, distance, least), lower_bound(r, distance, most + 1)};
}

/* The images whose whole path is the longest end of the name, or else those that end with all of the name. */
static range best_fits(const ds_name_index *index, const path *name, size_t *length)
{
    range alike = {index->sorted, index->sorted + index->count}, best = {NULL, NULL};
    for (size_t at = 0; alike.first < alike.end; at++) {
        int character = from_end(name, at);
        if (character <= SLASH) {
            range fits = narrow(alike, at, PATH_START, PATH_START);
            if (fits.first == fits.end && character == PATH_START)
                fits = narrow(alike, at, SLASH, SLASH);
            if (fits.first < fits.end) {
                best = fits;
                *length = at;
            }
        }
        if (character == PATH_START)
            break;
        alike = narrow(alike, at, character, character);
    }
    return best;
}

typedef struct {
    size_t image;     /* DS_NONE if none fits */
    size_t rival;     /* another that fits as well, or DS_NONE */
    size_t closeness; /* grows with the length of the fit, and with an extension that is the same */
} fit;

static fit closest(const ds_name_index *index, const char *text)
{
    ds_arena scratch = {0};
    path name = path_of(ds_compose(&scratch, text), 0);
    size_t length = 0;
    range candidates = best_fits(index, &name, &length);

    fit best = {DS_NONE, DS_NONE, 0};
    for (const path *candidate = candidates.first; candidate != candidates.end; candidate++) {
        bool same_extension = strcmp(candidate->stem_end, name.stem_end) == 0;
        size_t closeness = 2 * length + (same_extension ? 2 : 1);
        if (closeness > best.closeness)
            best = (fit){candidate->image, DS_NONE, closeness};
        else if (closeness == best.closeness && best.rival == DS_NONE)
            best.rival = candidate->image;
    }

    ds_arena_free(&scratch);
    return best;
}

static bool require_one_fit(const ds_name_index *index, const char *name, fit found, ds_error *err)
{
    if (found.rival == DS_NONE)
        return true;
    return ds_fail(err, "'%s' is ambiguous: it fits both %s and %s; give its folder and extension", name,
                   index->images[found.image], index->images[found.rival]);
}

bool ds_name_find(const ds_name_index *index, const char *name, size_t *image, ds_error *err)
{
    fit found = closest(index, name);
    *image = found.image;
    return require_one_fit(index, name, found, err);
}

static bool any_fits(const ds_name_index *index, const ds_names *names)
{
    for (size_t row = 0; row < names->count; row++)
        if (closest(index, names->items[row]).image != DS_NONE)
            return true;
    return false;
}

static const char *name_at(const ds_names *names, size_t row, bool with_folders)
{
    const char *name = names->items[row];
    if (with_folders)
        return name;

    for (const char *slash = strpbrk(name, "/\\"); slash; slash = strpbrk(name, "/\\"))
        name = slash + 1;
    return name;
}

size_t *ds_names_find(const ds_name_index *index, const ds_names *names, ds_arena *arena, ds_error *err)
{
    size_t *images = ds_new(arena, size_t, names->count, err);
    if (!images)
        return NULL;

    bool with_folders = any_fits(index, names);
    for (size_t row = 0; row < names->count; row++) {
        if (!ds_name_find(index, name_at(names, row, with_folders), &images[row], err)) {
            ds_error_locate(err, "%s, name %zu", names->origin, row + 1);
            return NULL;
        }
    }
    return images;
}

bool ds_names_coverage(const ds_name_index *index, const ds_names *names, size_t *covered, ds_error *err)
{
    *covered = 0;
    ds_arena arena = {0};
    bool *seen = ds_new(&arena, bool, index->count, err);
    if (!seen)
        return false;

    bool with_folders = any_fits(index, names);
    for (size_t row = 0; row < names->count && *covered < index->count; row++) {
        fit found = closest(index, name_at(names, row, with_folders));
        if (found.image == DS_NONE)
            continue;
        if (found.rival != DS_NONE || !seen[found.image])
            ++*covered;
        seen[found.image] = true;
    }

    ds_arena_free(&arena);
    return true;
}

/* Of the rows that fit an image, the closest. */
typedef struct {
    size_t row;
    size_t closeness; /* 0 if no row fits */
    size_t rival;     /* a later row that fits as well, or 0 */
} claim;

static bool stake_claims(const ds_name_index *index, const ds_names *names, claim *claims, ds_error *err)
{
    bool with_folders = any_fits(index, names);
    for (size_t row = 0; row < names->count; row++) {
        const char *name = name_at(names, row, with_folders);
        fit found = closest(index, name);
        if (!require_one_fit(index, name, found, err))
            return ds_fail_in(err, "%s, name %zu", names->origin, row + 1);
        if (found.image == DS_NONE)
            continue;

        claim *held = &claims[found.image];
        if (found.closeness > held->closeness)
            *held = (claim){row, found.closeness, 0};
        else if (found.closeness == held->closeness && !held->rival)
            held->rival = row;
    }
    return true;
}

bool ds_names_join(const ds_name_index *index, const ds_names *names, ds_arena *arena, ds_join *join,
                   ds_error *err)
{
    *join = (ds_join){.image_of_row = ds_new(arena, size_t, names->count, err),
                      .row_of_image = ds_new(arena, size_t, index->count, err)};
    claim *claims = ds_new(arena, claim, index->count, err);
    if (!join->image_of_row || !join->row_of_image || !claims)
        return false;
    if (!stake_claims(index, names, claims, err))
        return false;

    for (size_t row = 0; row < names->count; row++)
        join->image_of_row[row] = DS_NONE;
    for (size_t image = 0; image < index->count; image++) {
        claim held = claims[image];
        if (held.rival)
            return ds_fail(err, "%s names the image %s twice: as '%s' (name %zu) and as '%s' (name %zu)",
                           names->origin, index->images[image], names->items[held.row], held.row + 1,
                           names->items[held.rival], held.rival + 1);

        join->row_of_image[image] = held.closeness ? held.row : DS_NONE;
        if (held.closeness) {
            join->image_of_row[held.row] = image;
            join->paired++;
        }
    }
    return true;
}

bool ds_join_require_all(const ds_name_index *index, const ds_names *names, const ds_join *join,
                         ds_error *err)
{
    if (join->paired == index->count)
        return true;

    size_t image = 0, row = 0;
    while (join->row_of_image[image] != DS_NONE)
        image++;
    while (row < names->count && join->image_of_row[row] != DS_NONE)
        row++;

    ds_buffer more = {0};
    size_t others = index->count - join->paired - 1;
    if (others)
        ds_buffer_format(&more, " and %s more of the %s", ds_count_text(others).text,
                         ds_count_text(index->count).text);
    if (row < names->count)
        ds_buffer_format(&more, "; its '%s' (name %zu) fits no image", names->items[row], row + 1);

    ds_error_set(err, DS_FAILURE, "%s is missing the image %s%s", names->origin, index->images[image],
                 ds_buffer_string(&more));
    ds_buffer_free(&more);
    return false;
}
