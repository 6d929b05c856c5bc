#include "format/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/text.h"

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
    ds_name_index *index = ds_new(arena, ds_name_index, 1, err);
    path *sorted = index ? ds_new(arena, path, count, err) : NULL;
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = path_of(images[i], i);
    qsort(sorted, count, sizeof *sorted, compare_paths);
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

/* *closeness grows with the length of the fit, and with an extension that is the same. */
static bool find(const ds_name_index *index, const char *text, size_t *image, size_t *closeness,
                 ds_error *err)
{
    path name = path_of(text, 0);
    size_t length = 0, rival = DS_NONE;
    range fits = best_fits(index, &name, &length);
    *image = DS_NONE;
    *closeness = 0;
    for (const path *fit = fits.first; fit != fits.end; fit++) {
        size_t own = 2 * length + 1 + !strcmp(fit->stem_end, name.stem_end);
        if (own > *closeness) {
            *closeness = own;
            *image = fit->image;
            rival = DS_NONE;
        } else if (own == *closeness && rival == DS_NONE) {
            rival = fit->image;
        }
    }
    return rival == DS_NONE ||
           ds_fail(err, "'%s' is ambiguous: it fits both %s and %s; give its folder and extension", text,
                   index->images[*image], index->images[rival]);
}

bool ds_name_find(const ds_name_index *index, const char *name, size_t *image, ds_error *err)
{
    size_t closeness = 0;
    return find(index, name, image, &closeness, err);
}

static bool any_fits(const ds_name_index *index, const ds_names *names)
{
    for (size_t row = 0; row < names->count; row++) {
        path name = path_of(names->items[row], 0);
        size_t length = 0;
        if (best_fits(index, &name, &length).first)
            return true;
    }
    return false;
}

static const char *name_at(const ds_names *names, size_t row, bool with_folders)
{
    const char *name = names->items[row];
    for (const char *slash; !with_folders && (slash = strpbrk(name, "/\\"));)
        name = slash + 1;
    return name;
}

size_t *ds_names_find(const ds_name_index *index, const ds_names *names, ds_arena *arena, ds_error *err)
{
    size_t *images = ds_new(arena, size_t, names->count, err);
    bool with_folders = any_fits(index, names);
    for (size_t row = 0; images && row < names->count; row++) {
        if (!ds_name_find(index, name_at(names, row, with_folders), &images[row], err)) {
            ds_error_locate(err, "%s, name %zu", names->origin, row + 1);
            return NULL;
        }
    }
    return images;
}

bool ds_names_coverage(const ds_name_index *index, const ds_names *names, size_t *covered, ds_error *err)
{
    ds_arena arena = {0};
    bool *seen = ds_new(&arena, bool, index->count, err);
    bool with_folders = any_fits(index, names);
    *covered = 0;
    for (size_t row = 0; seen && row < names->count; row++) {
        size_t image = DS_NONE;
        bool ambiguous = !ds_name_find(index, name_at(names, row, with_folders), &image, err);
        if (image != DS_NONE && (ambiguous || !seen[image])) {
            seen[image] = true;
            *covered = DS_MIN(*covered + 1, index->count);
        }
    }
    bool ok = seen;
    ds_arena_free(&arena);
    return ok;
}

typedef struct {
    size_t closeness;
    size_t rival; /* a later row that fits as well, or 0 */
} claim;

bool ds_names_join(const ds_name_index *index, const ds_names *names, ds_arena *arena, ds_join *join,
                   ds_error *err)
{
    *join = (ds_join){ds_new(arena, size_t, names->count, err), ds_new(arena, size_t, index->count, err), 0};
    claim *claims = ds_new(arena, claim, index->count, err);
    if (!join->image_of_row || !join->row_of_image || !claims)
        return false;
    bool with_folders = any_fits(index, names);
    for (size_t row = 0; row < names->count; row++) {
        size_t image = 0, closeness = 0;
        if (!find(index, name_at(names, row, with_folders), &image, &closeness, err))
            return ds_fail_in(err, "%s, name %zu", names->origin, row + 1);
        join->image_of_row[row] = DS_NONE;
        if (image == DS_NONE)
            continue;
        if (closeness > claims[image].closeness) {
            claims[image] = (claim){closeness, 0};
            join->row_of_image[image] = row;
        } else if (closeness == claims[image].closeness && !claims[image].rival) {
            claims[image].rival = row;
        }
    }
    for (size_t image = 0; image < index->count; image++) {
        size_t row = join->row_of_image[image], rival = claims[image].rival;
        if (rival)
            return ds_fail(err, "%s names the image %s twice: as '%s' (name %zu) and as '%s' (name %zu)",
                           names->origin, index->images[image], names->items[row], row + 1,
                           names->items[rival], rival + 1);
        if (claims[image].closeness) {
            join->image_of_row[row] = image;
            join->paired++;
        } else {
            join->row_of_image[image] = DS_NONE;
        }
    }
    return true;
}

/* The combining accents, U+0300 to U+036F, start with these bytes. */
static bool has_loose_accent(const char *name)
{
    return strpbrk(name, "\xCC\xCD");
}

bool ds_join_require_all(const ds_name_index *index, const ds_names *names, const ds_join *join,
                         ds_error *err)
{
    if (join->paired == index->count)
        return true;
    size_t image = 0, row = 0, others = index->count - join->paired - 1;
    while (join->row_of_image[image] != DS_NONE)
        image++;
    while (row < names->count && join->image_of_row[row] != DS_NONE)
        row++;
    ds_buffer more = {0};
    if (others)
        ds_buffer_format(&more, " and %s more of the %s", ds_count_text(others).text,
                         ds_count_text(index->count).text);
    if (row < names->count)
        ds_buffer_format(&more, "; its '%s' (name %zu) fits no image", names->items[row], row + 1);
    if (row < names->count && has_loose_accent(names->items[row]) != has_loose_accent(index->images[image]))
        ds_buffer_text(&more,
                       "; one of the two keeps accents apart from their letters, as macOS does (Unicode's "
                       "NFD), so list the names from the same copy of the pictures");
    ds_error_set(err, DS_FAILURE, "%s is missing the image %s%s", names->origin, index->images[image],
                 ds_buffer_string(&more));
    ds_buffer_free(&more);
    return false;
}
