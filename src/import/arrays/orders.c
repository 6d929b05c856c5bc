/* The orders in which programs list a folder: by bytes (1, 10, 2), or naturally (1, 2, 10). */
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/order.h"
#include "import/arrays/pairing.h"
#include "table/query.h"

enum { SHOWN_NAMES = 4 };

typedef struct {
    const ds_images_record *images;
    int (*compare)(const char *a, const char *b);
} sorting;

static const char *category_of(const ds_images_record *images, size_t image)
{
    const char *category = ds_labelling_class(&images->categories, image);
    return category ? category : "";
}

static int compare_images(const void *left, const void *right, void *context)
{
    const sorting *by = context;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;

    int order = by->compare(category_of(by->images, a), category_of(by->images, b));
    if (!order)
        order = by->compare(by->images->filenames[a], by->images->filenames[b]);
    return order ? order : DS_COMPARE(a, b);
}

size_t *ds_images_in_order(const ds_images_record *images, ds_row_order order, ds_arena *arena, ds_error *err)
{
    size_t *sorted = ds_new(arena, size_t, images->count, err);
    if (!sorted)
        return NULL;
    for (size_t image = 0; image < images->count; image++)
        sorted[image] = image;

    sorting by = {images, order == DS_ORDER_NATURAL ? ds_compare_naturally : strcmp};
    if (order == DS_ORDER_NATURAL || order == DS_ORDER_BYTE)
        qsort_r(sorted, images->count, sizeof *sorted, compare_images, &by);
    return sorted;
}

static size_t first_moved(const size_t *order, size_t count)
{
    size_t row = 0;
    while (row < count && order[row] == row)
        row++;
    return row;
}

/* A few categories from that row on, or else a few file names. */
static void list_some(ds_buffer *out, const ds_images_record *images, const size_t *order, size_t first,
                      bool categories)
{
    const char *previous = NULL;
    size_t shown = 0;
    for (size_t row = first; row < images->count && shown < SHOWN_NAMES; row++) {
        const char *name = categories ? category_of(images, order[row]) : images->filenames[order[row]];
        if (previous && !strcmp(name, previous))
            continue;

        ds_buffer_format(out, "%s%s", shown ? ", " : "", name);
        previous = name;
        shown++;
    }
}

static void warn_if_they_differ(const ds_pairer *pairer, const size_t *byte, const size_t *natural)
{
    const ds_images_record *images = pairer->images;
    size_t row = first_moved(natural, images->count);
    if (row == images->count || first_moved(byte, images->count) < images->count)
        return;

    bool categories = strcmp(category_of(images, row), category_of(images, natural[row])) != 0;
    size_t first = row ? row - 1 : 0;
    ds_buffer by_bytes = {0};
    ds_buffer naturally = {0};
    list_some(&by_bytes, images, byte, first, categories);
    list_some(&naturally, images, natural, first, categories);

    ds_warn(pairer->progress,
            "the rows are taken to be in byte order (%s), not in natural order (%s); if they are not, give "
            "--order natural, or --rows LIST",
            ds_buffer_string(&by_bytes), ds_buffer_string(&naturally));
    ds_buffer_free(&by_bytes);
    ds_buffer_free(&naturally);
}

bool ds_warn_of_natural_order(const ds_pairer *pairer, ds_error *err)
{
    ds_arena scratch = {0};
    const size_t *byte = ds_images_in_order(pairer->images, DS_ORDER_BYTE, &scratch, err);
    const size_t *natural = ds_images_in_order(pairer->images, DS_ORDER_NATURAL, &scratch, err);
    bool ok = byte && natural;
    if (ok)
        warn_if_they_differ(pairer, byte, natural);

    ds_arena_free(&scratch);
    return ok;
}
