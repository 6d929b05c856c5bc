#include "meaning/room.h"

#include "base/small.h"
#include "base/text.h"
#include "meaning/blocks.h"
#include "meaning/chance.h"
#include "meaning/look.h"

/* The square matrices of doubles that stand at once: products, axes, and LAPACK's workspace. */
enum { SQUARES = 5 };

typedef struct {
    uint64_t shared, each_fit, features;
} needs;

/* Any label column may be numeric, and any of its values a class. */
static needs needs_of(const ds_naming_task *task)
{
    const ds_images_record *images = task->images;
    uint64_t rows = images->count, labellings = images->labelling_count + 1;
    uint64_t look = images->thumbnails.id ? DS_LOOK_MEASURES : 0;
    uint64_t features = task->words ? task->words->columns : 0;
    uint64_t words = task->words ? task->words->word_count : 0;
    uint64_t measures = look + labellings, columns = measures + features;

    uint64_t categories = images->categories.class_count, classes = categories;
    for (size_t i = 0; i < images->labelling_count; i++)
        classes += DS_MIN(images->labellings[i].class_count, rows / 2);

    uint64_t of_images = rows * ((look + measures + labellings) * sizeof(float) + sizeof(double));
    uint64_t of_words = 2 * words * features * sizeof(float);
    uint64_t of_shares = (SQUARES * columns + DS_MIN(categories, rows / 2)) * columns * sizeof(double);
    uint64_t block = 2 * features * DS_BLOCK_ROWS * sizeof(float);

    uint64_t correlated = task->width + DS_SHUFFLES_AT_ONCE;
    uint64_t of_column = (rows + words + columns) * sizeof(float) + 2 * classes * sizeof(double);
    return (needs){
        .shared = of_images + of_words + of_shares + block,
        .each_fit = correlated * of_column,
        .features = features ? rows * columns * sizeof(float) : 0,
    };
}

bool ds_naming_room_choose(const ds_naming_task *task, ds_naming_room *room, ds_error *err)
{
    needs need = needs_of(task);
    uint64_t least = need.shared + need.each_fit;
    if (least > task->memory)
        return ds_fail(err,
                       "naming the dimensions needs at least %s of memory, and %s is allowed; see --memory",
                       ds_size_text(least).text, ds_size_text(task->memory).text);

    /* Only one thread may read the store. */
    *room = (ds_naming_room){.fits_at_once = 1, .bytes = least};
    if (least + need.features > task->memory)
        return true;

    uint64_t held = need.shared + need.features;
    size_t useful = DS_MIN(task->threads, (size_t)DS_MOST_FITS_AT_ONCE);
    room->holds_features = true;
    room->fits_at_once = DS_MIN(useful, (task->memory - held) / need.each_fit);
    room->bytes = held + room->fits_at_once * need.each_fit;
    return true;
}
