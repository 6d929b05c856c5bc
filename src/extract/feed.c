#include "extract/feed.h"

#include "base/hash.h"
#include "base/small.h"

enum { FINGERPRINTED_PICTURES = 64 };

static bool list_store(ds_feed *feed, ds_store *store, ds_error *err)
{
    if (!ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &feed->arena, &feed->images, err))
        return false;
    if (!feed->images)
        return ds_fail(err, "%s has no images yet; start with `dimscope import images`",
                       ds_store_path(store));

    feed->names = ds_images_names(feed->images, &feed->arena, err);
    return feed->names != NULL;
}

static bool list_folder(ds_feed *feed, const char *root, ds_error *err)
{
    ds_picture_files files;
    if (!ds_picture_files_list(root, &feed->arena, &files, err))
        return false;

    feed->names = (const char **)files.paths.items;
    feed->images = ds_one(&feed->arena, ds_images_record);
    *feed->images = (ds_images_record){
        .count = files.paths.count, .root = root, .filenames = feed->names, .paths = feed->names};
    return true;
}

static bool fail_without_column(ds_feed *feed, const char *column, ds_error *err)
{
    const ds_images_record *images = feed->images;
    const char *known = images->categories.class_count ? "category" : "";
    for (size_t i = 0; i < images->labelling_count; i++)
        known = ds_format(&feed->arena, "%s%s%s", known, *known ? ", " : "", images->labellings[i].name);

    if (!*known)
        return ds_fail(err,
                       "the images have no labels to read; add some with `dimscope import images TABLE`");
    return ds_fail(err, "the images have no label column '%s'; there are: %s", column, known);
}

static bool read_labels(ds_feed *feed, const char *column, ds_error *err)
{
    const ds_labelling *labelling = ds_images_labelling(feed->images, column);
    if (!labelling)
        return fail_without_column(feed, column, err);

    feed->text_column = labelling == &feed->images->categories ? "category" : labelling->name;
    feed->texts = ds_new(&feed->arena, const char *, feed->count, err);
    if (!feed->texts)
        return false;

    for (size_t row = 0; row < feed->count; row++) {
        feed->texts[row] = ds_labelling_class(labelling, row);
        if (!feed->texts[row])
            return ds_fail(err, "%s has no %s, and a text model needs a text for every image",
                           feed->names[row], feed->text_column);
    }
    return true;
}

static bool open_pictures(ds_feed *feed, ds_store *store, const char *moved_to, ds_error *err)
{
    feed->originals = ds_originals_of(store, feed->images, moved_to, err);
    if (!feed->originals)
        return false;

    feed->warned = ds_new(&feed->arena, bool, feed->count, err);
    return feed->warned != NULL;
}

bool ds_feed_is_of_pictures(const ds_feed *feed)
{
    if (feed->images->are_texts)
        return false;
    if (*feed->images->root)
        return true;

    for (size_t row = 0; row < feed->count; row++)
        if (!ds_name_is_picture(feed->images->filenames[row]))
            return false;
    return true;
}

bool ds_feed_open(ds_feed *feed, ds_store *store, const ds_extract_request *request, ds_error *err)
{
    bool listed = request->images ? list_folder(feed, request->images, err) : list_store(feed, store, err);
    if (!listed)
        return false;
    feed->count = feed->images->count;

    if (request->text)
        return read_labels(feed, request->text, err);

    /* Pictures that are not attached are an error: an image-text model must not read their file names. */
    if (request->root || ds_feed_is_of_pictures(feed))
        return open_pictures(feed, request->images ? NULL : store, request->root, err);

    feed->texts = feed->images->filenames;
    feed->text_column = "name";
    return true;
}

bool ds_feed_choose(ds_feed *feed, const size_t *rows, size_t row_count, const char *const *files,
                    size_t file_count, ds_error *err)
{
    size_t count = row_count + file_count;
    size_t *chosen = ds_new(&feed->arena, size_t, count, err);
    const char **names = ds_new(&feed->arena, const char *, count, err);
    feed->warned = ds_new(&feed->arena, bool, count, err);
    if (!chosen || !names || !feed->warned)
        return false;

    for (size_t i = 0; i < row_count; i++) {
        chosen[i] = rows[i];
        names[i] = feed->names[rows[i]];
    }
    for (size_t i = 0; i < file_count; i++) {
        chosen[row_count + i] = DS_NONE;
        names[row_count + i] = files[i];
    }

    feed->count = count;
    feed->rows = chosen;
    feed->names = names;
    return true;
}

void ds_feed_close(ds_feed *feed)
{
    ds_originals_close(feed->originals);
    ds_arena_free(&feed->arena);
}

static uint64_t hash_picture(uint64_t hash, const ds_feed *feed, size_t row)
{
    ds_arena arena = {0};
    ds_error ignored; /* the pass over all pictures reports it */
    size_t size = 0;
    const void *bytes = ds_originals_load(feed->originals, row, &arena, &size, &ignored);
    if (bytes)
        hash = ds_hash_bytes(hash, bytes, size);

    ds_arena_free(&arena);
    return hash;
}

uint64_t ds_feed_fingerprint(const ds_feed *feed)
{
    uint64_t hash = 0;
    if (feed->texts) {
        for (size_t row = 0; row < feed->count; row++)
            hash = ds_hash_text(hash, feed->texts[row]);
        return hash;
    }

    size_t sampled = DS_MIN(feed->count, (size_t)FINGERPRINTED_PICTURES);
    for (size_t i = 0; i < sampled; i++)
        hash = hash_picture(hash, feed, i * feed->count / sampled);
    return hash;
}
