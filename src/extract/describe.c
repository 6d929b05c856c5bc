#include "extract/describe.h"

#include <string.h>

#include "base/parts.h"
#include "base/small.h"
#include "base/text.h"
#include "extract/description.h"
#include "extract/embed.h"
#include "extract/naming.h"
#include "format/array/convert.h"

enum { WORDS_METHOD = 1, TEXTS_PER_PICTURE = 3 /* in time, to share out the progress bar */ };

static const char *const ITEM_NOUNS[] = {
    [DS_DESCRIBED_PICTURES] = "pictures",
    [DS_DESCRIBED_CATEGORIES] = "category names",
    [DS_DESCRIBED_NAMES] = "names",
};

typedef struct {
    ds_store *store;
    const ds_words_request *request;
    ds_arena arena;
    ds_images_record *images;
    ds_feed feed;

    ds_words_record *old; /* NULL, or what the store has, stale or not */
    bool keeps_items;
    size_t kept_words; /* the first of the vocabulary */
    ds_description made;
} describing;

static bool find_images(describing *work, ds_error *err)
{
    if (work->request->run.images) {
        if (!ds_feed_open(&work->feed, NULL, &work->request->run, err))
            return false;
        work->images = work->feed.images;
        return true;
    }

    if (!ds_record_get(work->store, &ds_images_type, DS_KEY(DS_MAIN_SET), &work->arena, &work->images, err))
        return false;
    if (!work->images)
        return ds_fail(err, "%s has no images yet; start with `dimscope import images`",
                       ds_store_path(work->store));
    return true;
}

static bool choose_items(const describing *work, ds_described *described, ds_error *err)
{
    const ds_images_record *images = work->images;
    const ds_extract_request *run = &work->request->run;
    const ds_words_record *old = work->old;

    /* Features of the pictures may have come by --from, into a store that lacks the pictures themselves. */
    bool has_features = old && old->described == DS_DESCRIBED_PICTURES &&
                        old->made.inputs == ds_words_inputs(images, DS_DESCRIBED_PICTURES);
    bool has_pictures =
        images->thumbnails.id || run->images || run->root || (has_features && work->kept_words);

    if (has_pictures && !images->are_texts)
        *described = DS_DESCRIBED_PICTURES;
    else if (images->categories.class_count && !images->are_texts)
        *described = DS_DESCRIBED_CATEGORIES;
    else if (images->are_texts || !ds_name_is_picture(images->filenames[0]))
        *described = DS_DESCRIBED_NAMES;
    else
        return ds_fail(err, "the store has neither pictures nor categories; attach them with `dimscope "
                            "import images`");
    return true;
}

/* The store's words stay, and stay first, so that the user's are not lost and their rows can be kept. */
static bool gather_words(describing *work, ds_error *err)
{
    ds_vocabulary *vocabulary = &work->made.vocabulary;
    const ds_words_record *old = work->old;
    for (size_t i = 0; old && i < old->word_count; i++)
        if (!ds_vocabulary_add(vocabulary, old->words[i], old->kinds[i], &work->arena, err))
            return false;

    const char *bundled = ds_format(&work->arena, "%s/words/vocabulary.csv", ds_part_path(DS_DATA_DIRECTORY));
    if (!old && !ds_vocabulary_add_file(vocabulary, bundled, &work->arena, err))
        return false;

    for (size_t i = 0; i < work->request->given_count; i++)
        if (!ds_vocabulary_add_given(vocabulary, work->request->given[i], &work->arena, err))
            return false;
    return ds_vocabulary_drop_repeats(vocabulary, err);
}

static bool choose_network(describing *work, ds_error *err)
{
    const ds_words_request *request = work->request;
    bool has_store = !request->run.images;
    if (has_store && !ds_record_get(work->store, &ds_words_type, DS_KEY(0), &work->arena, &work->old, err))
        return false;

    const char *earlier = work->old ? work->old->network : DS_DEFAULT_DESCRIBER;
    work->made.network = request->network ? ds_locate_network(request->network, &work->arena) : earlier;
    if (request->run.replace)
        work->old = NULL;

    if (work->old && !strcmp(work->made.network, earlier)) {
        work->kept_words = work->old->word_count;
        work->made.columns = work->old->columns;
    }
    return true;
}

static bool has_nothing_to_run(const describing *work)
{
    return work->keeps_items && work->kept_words == work->made.vocabulary.count;
}

static bool plan(describing *work, ds_error *err)
{
    const ds_extract_request *run = &work->request->run;
    ds_described described = DS_DESCRIBED_PICTURES;
    if (!choose_network(work, err) || !gather_words(work, err) || !choose_items(work, &described, err))
        return false;
    if (!ds_description_list_items(&work->made, work->images, described, &work->arena, err))
        return false;

    work->keeps_items = work->kept_words && work->old->described == described &&
                        work->old->made.inputs == ds_words_inputs(work->images, described);
    if (run->output && !ds_description_check_folder(&work->made, run->output, err))
        return false;
    if (has_nothing_to_run(work))
        return true;

    char interpreter[PATH_MAX];
    if (!ds_python_interpreter(interpreter, err))
        return ds_fail_in(err, "networks run in Python");

    bool needs_originals = described == DS_DESCRIBED_PICTURES && !work->keeps_items && !run->images;
    return !needs_originals || ds_feed_open(&work->feed, work->store, run, err);
}

static bool make_items(describing *work, ds_embedder *embedder, const ds_progress *progress, ds_error *err)
{
    ds_description *made = &work->made;
    if (work->keeps_items) {
        made->items = ds_arena_alloc(&work->arena, made->item_count, made->columns * sizeof(float), err);
        return made->items &&
               ds_words_read_items(work->store, work->old, 0, made->item_count, made->items, err);
    }

    const char **texts = made->described == DS_DESCRIBED_NAMES ? work->images->filenames : made->item_names;
    if (made->described == DS_DESCRIBED_PICTURES)
        made->items = ds_embed_feed(embedder, &work->feed, progress, &work->arena, err);
    else
        made->items = ds_embed_words(embedder, texts, NULL, made->item_count, progress, &work->arena, err);
    return made->items != NULL;
}

static bool make_words(describing *work, ds_embedder *embedder, const ds_progress *progress, ds_error *err)
{
    ds_description *made = &work->made;
    const ds_vocabulary *all = &made->vocabulary;
    size_t kept = work->kept_words;

    const float *fresh = NULL;
    if (kept < all->count) {
        fresh = ds_embed_words(embedder, all->words + kept, all->kinds + kept, all->count - kept, progress,
                               &work->arena, err);
        if (!fresh)
            return false;
    }

    made->columns = embedder->columns;
    size_t row_size = made->columns * sizeof(float);
    made->words = ds_arena_alloc(&work->arena, all->count, row_size, err);
    if (!made->words)
        return false;

    if (fresh)
        memcpy(made->words + kept * made->columns, fresh, (all->count - kept) * row_size);
    return !kept || ds_words_read_vocabulary(work->store, work->old, 0, kept, made->words, err);
}

/* The words come first: they are the lesser work in a large study, and a fault then shows early. */
static bool run_network(describing *work, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    const ds_description *made = &work->made;
    size_t word_cost = made->vocabulary.count - work->kept_words;
    size_t item_cost = work->keeps_items ? 0 : made->item_count;
    if (made->described == DS_DESCRIBED_PICTURES)
        item_cost *= TEXTS_PER_PICTURE;
    double between = (double)word_cost / (double)DS_MAX(word_cost + item_cost, 1);

    ds_progress of_words = ds_progress_part(progress, 0, between);
    ds_progress of_items = ds_progress_part(progress, between, 1);
    of_words.subject = "words";
    of_items.subject = ITEM_NOUNS[made->described];

    ds_embedder embedder = {made->network, &work->request->run, pool, made->columns};
    if (!make_words(work, &embedder, &of_words, err))
        return false;
    return make_items(work, &embedder, &of_items, err);
}

static int32_t item_of_image(const ds_images_record *images, ds_described described, size_t image)
{
    if (described == DS_DESCRIBED_CATEGORIES)
        return images->categories.of_row[image];

    bool lacks_picture = images->thumbnails.id && !ds_images_has_thumbnail(images, image);
    return described == DS_DESCRIBED_PICTURES && lacks_picture ? DS_UNLABELLED : (int32_t)image;
}

static bool keep_in_store(describing *work, ds_error *err)
{
    const ds_description *made = &work->made;
    const ds_images_record *images = work->images;
    ds_words_record record = {
        .made = ds_provenance_now(ds_words_inputs(images, made->described), WORDS_METHOD, ""),
        .network = made->network,
        .columns = made->columns,
        .described = made->described,
        .item_count = made->item_count,
        .image_count = images->count,
        .item_of_image = ds_new(&work->arena, int32_t, images->count, err),
        .word_count = made->vocabulary.count,
        .words = made->vocabulary.words,
        .kinds = made->vocabulary.kinds,
    };
    if (!record.item_of_image)
        return false;
    for (size_t image = 0; image < images->count; image++)
        record.item_of_image[image] = item_of_image(images, made->described, image);

    size_t row_size = made->columns * sizeof(float);
    if (!ds_blob_write(work->store, made->items, record.item_count * row_size, &record.items, err))
        return false;
    if (!ds_blob_write(work->store, made->words, record.word_count * row_size, &record.vocabulary, err))
        return false;
    return ds_record_put(work->store, &ds_words_type, &record, err);
}

static bool describe(describing *work, ds_pool *pool, const ds_progress *progress, ds_error *err)
{
    const ds_words_request *request = work->request;
    const char *output = request->run.output;
    const ds_description *made = &work->made;
    if (!find_images(work, err))
        return false;

    if (request->from) {
        if (!ds_description_read(&work->made, request->from, work->images, &work->arena, err))
            return false;
    } else {
        if (!plan(work, err))
            return false;
        if (has_nothing_to_run(work) && !output) {
            ds_note(progress, "%s: described already", made->network);
            return true;
        }
        if (!run_network(work, pool, progress, err))
            return false;
    }

    bool kept = output ? ds_description_write(made, output, err) : keep_in_store(work, err);
    if (kept)
        ds_note(progress, "%s: features of %s %s and %s words", made->network,
                ds_count_text(made->item_count).text, ITEM_NOUNS[made->described],
                ds_count_text(made->vocabulary.count).text);
    return kept;
}

static void finish(describing *work)
{
    ds_feed_close(&work->feed);
    ds_arena_free(&work->arena);
}

bool ds_words_check(ds_store *store, const ds_words_request *request, ds_error *err)
{
    describing work = {.store = store, .request = request};
    bool ok = find_images(&work, err);
    if (ok && !request->from)
        ok = plan(&work, err);

    finish(&work);
    return ok;
}

bool ds_words_make(ds_store *store, const ds_words_request *request, ds_pool *pool,
                   const ds_progress *progress, ds_error *err)
{
    describing work = {.store = store, .request = request};
    bool ok = describe(&work, pool, progress, err);
    finish(&work);
    return ok;
}
