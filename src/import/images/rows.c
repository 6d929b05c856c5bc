#include "import/images/rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/small.h"
#include "import/images/labelling.h"
#include "import/images/listing.h"

static bool start_set(const ds_images_record *like, size_t count, ds_arena *arena, ds_images_record *images,
                      ds_error *err)
{
    if (!ds_images_new(count, "the study", arena, images, err))
        return false;

    images->root = like->root;
    images->are_texts = like->are_texts;
    images->picture_hashes = ds_new(arena, uint64_t, count, err);
    return images->picture_hashes != NULL;
}

static void copy_row(const ds_images_record *from, size_t row, ds_images_record *to, size_t place)
{
    to->filenames[place] = from->filenames[row];
    to->paths[place] = from->paths[row];
    to->picture_hashes[place] = ds_images_picture_hash(from, row);
}

static bool pick_labels(const ds_labelling *labelling, const size_t *rows, size_t count, ds_arena *arena,
                        ds_labelling *picked, ds_error *err)
{
    const char **texts = ds_new(arena, const char *, count, err);
    if (!texts)
        return false;

    for (size_t i = 0; i < count; i++) {
        const char *text = ds_labelling_class(labelling, rows[i]);
        texts[i] = text ? text : "";
    }
    return ds_labelling_make(labelling->name, texts, count, arena, picked, err);
}

bool ds_images_pick(const ds_images_record *images, const size_t *rows, size_t count, ds_arena *arena,
                    ds_images_record *picked, ds_error *err)
{
    if (!start_set(images, count, arena, picked, err))
        return false;
    for (size_t i = 0; i < count; i++)
        copy_row(images, rows[i], picked, i);

    picked->labelling_count = images->labelling_count;
    picked->labellings = ds_few(arena, ds_labelling, images->labelling_count);
    for (size_t i = 0; i < images->labelling_count; i++)
        if (!pick_labels(&images->labellings[i], rows, count, arena, &picked->labellings[i], err))
            return false;
    return pick_labels(&images->categories, rows, count, arena, &picked->categories, err);
}

static bool add_part(const ds_images_record *part, size_t first, uint64_t first_byte, ds_arena *arena,
                     ds_images_record *both, ds_error *err)
{
    size_t *row_of_image = ds_new(arena, size_t, both->count, err);
    if (!row_of_image)
        return false;
    for (size_t image = 0; image < both->count; image++)
        row_of_image[image] = DS_NONE;

    for (size_t row = 0; row < part->count; row++) {
        copy_row(part, row, both, first + row);
        both->thumbnail_ends[first + row] = first_byte + part->thumbnail_ends[row];
        row_of_image[first + row] = row;
    }

    ds_label_merge merge = {.from = part, .row_of_image = row_of_image};
    return ds_images_take_labels(both, &merge, arena, err);
}

bool ds_images_concatenate(const ds_images_record *first, const ds_images_record *second, ds_arena *arena,
                           ds_images_record *both, ds_error *err)
{
    if (!start_set(first, first->count + second->count, arena, both, err))
        return false;
    if (!add_part(first, 0, 0, arena, both, err))
        return false;
    return add_part(second, first->count, first->thumbnails.size, arena, both, err);
}

typedef struct {
    const char *text;
    size_t place;
} placed_text;

static int by_text(const void *left, const void *right)
{
    const placed_text *a = left, *b = right;
    return strcmp(a->text, b->text);
}

static int by_text_and_place(const void *left, const void *right)
{
    const placed_text *a = left, *b = right;
    int order = by_text(a, b);
    return order ? order : DS_COMPARE(a->place, b->place);
}

size_t *ds_find_equal_texts(const char *const *texts, size_t count, const char *const *among,
                            size_t among_count, ds_arena *arena, ds_error *err)
{
    placed_text *sorted = ds_new(arena, placed_text, among_count, err);
    size_t *places = ds_new(arena, size_t, count, err);
    if (!sorted || !places)
        return NULL;

    for (size_t i = 0; i < among_count; i++)
        sorted[i] = (placed_text){among[i], i};
    qsort(sorted, among_count, sizeof *sorted, by_text_and_place);

    size_t distinct = 0;
    for (size_t i = 0; i < among_count; i++)
        if (!distinct || by_text(&sorted[distinct - 1], &sorted[i]) != 0)
            sorted[distinct++] = sorted[i];

    for (size_t i = 0; i < count; i++) {
        placed_text wanted = {.text = texts[i]};
        const placed_text *found = bsearch(&wanted, sorted, distinct, sizeof *sorted, by_text);
        places[i] = found ? found->place : DS_NONE;
    }
    return places;
}
