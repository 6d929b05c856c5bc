#include "extract/feed.h"

#include "base/hash.h"

enum { PLACEHOLDER_SIDE = 224, PICTURES_PER_THREAD = 2, FINGERPRINTED = 64 };

static bool list_store(ds_feed *feed, ds_store *store, ds_error *err)
{
    if (!ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &feed->arena, &feed->images, err))
        return false;
    if (!feed->images)
        return ds_fail(err, "%s has no images yet; start with `dimscope import images`",
                       ds_store_path(store));
    return (feed->names = ds_images_names(feed->images, &feed->arena, err)) != NULL;
}

static bool list_folder(ds_feed *feed, const char *root, ds_error *err)
{
    ds_picture_files files;
    if (!ds_picture_files_list(root, &feed->arena, &files, err) ||
        !(feed->images = ds_new(&feed->arena, ds_images_record, 1, err)))
        return false;
    feed->names = (const char **)files.paths.items;
    *feed->images = (ds_images_record){
        .count = files.paths.count, .root = root, .filenames = feed->names, .paths = feed->names};
    return true;
}

bool ds_feed_open(ds_feed *feed, ds_store *store, const ds_extract_request *request, ds_error *err)
{
    if (!(request->images ? list_folder(feed, request->images, err) : list_store(feed, store, err)))
        return false;
    feed->count = feed->images->count;
    return (feed->originals = ds_originals_open(feed->images, request->root, err)) &&
           (feed->warned = ds_new(&feed->arena, bool, feed->count, err));
}

void ds_feed_close(ds_feed *feed)
{
    ds_originals_close(feed->originals);
    ds_arena_free(&feed->arena);
}

uint64_t ds_feed_fingerprint(const ds_feed *feed)
{
    uint64_t hash = 0;
    for (size_t i = 0, count = DS_MIN(feed->count, (size_t)FINGERPRINTED); i < count; i++) {
        ds_arena arena = {0};
        ds_error ignored; /* the pass over all pictures reports it */
        size_t size = 0;
        const void *bytes =
            ds_originals_load(feed->originals, i * feed->count / count, &arena, &size, &ignored);
        hash = bytes ? ds_hash_bytes(hash, bytes, size) : hash;
        ds_arena_free(&arena);
    }
    return hash;
}

typedef struct {
    const ds_feed *feed;
    size_t row, side;
    ds_arena arena;
    ds_picture picture;
    bool ok, replaced;
    ds_error err; /* why it failed, or was replaced */
} slot;

static bool had_picture(const ds_images_record *images, size_t row)
{
    const uint64_t *ends = images->thumbnail_ends;
    return !ends || ends[row] > (row ? ends[row - 1] : 0);
}

static bool decode(slot *s)
{
    const ds_feed *feed = s->feed;
    size_t size = 0;
    const void *bytes = ds_originals_load(feed->originals, s->row, &s->arena, &size, &s->err);
    /* A file that has gone since the import would quietly spoil the features. */
    if (!bytes && had_picture(feed->images, s->row))
        return false;
    s->replaced = !bytes || !ds_picture_decode(bytes, size, 0, &s->arena, &s->picture, &s->err);
    if (s->replaced) {
        if (!ds_picture_new(PLACEHOLDER_SIDE, PLACEHOLDER_SIDE, &s->arena, &s->picture, &s->err))
            return false;
        ds_picture_fill(&s->picture, (ds_pixel){128, 128, 128, 255});
    }
    ds_picture_flatten(&s->picture, DS_PICTURE_MATTE);
    bool damaged = s->picture.damaged;
    if (s->side && !ds_picture_resample(&s->picture, ds_picture_whole(&s->picture), s->side, s->side,
                                        &s->arena, &s->picture, &s->err))
        return false;
    s->picture.damaged = damaged;
    return true;
}

static void fill_slot(void *slots, size_t index, size_t thread)
{
    (void)thread;
    slot *s = (slot *)slots + index;
    s->ok = decode(s);
}

static bool accept_slot(ds_feed *feed, const slot *s, const ds_progress *progress, ds_error *err)
{
    if (!s->ok) {
        *err = s->err;
        return false;
    }
    if (s->replaced && !feed->warned[s->row])
        ds_warn(progress, "%s: %s; its row is that of a plain grey picture", feed->names[s->row],
                s->err.message);
    else if (s->picture.damaged && !feed->warned[s->row])
        ds_warn(progress, "%s is cut off or corrupt; using what could be read", feed->names[s->row]);
    feed->warned[s->row] = true;
    return true;
}

bool ds_feed_read(ds_feed *feed, size_t first, size_t count, size_t side, ds_pool *pool,
                  ds_picture_taker *take, void *context, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    size_t most = PICTURES_PER_THREAD * ds_pool_threads(pool);
    slot *slots = ds_new(&arena, slot, most, err);
    bool ok = slots != NULL;
    for (size_t done = 0; ok && done < count; done += most) {
        size_t now = DS_MIN(most, count - done);
        for (size_t i = 0; i < now; i++)
            slots[i] = (slot){.feed = feed, .row = first + done + i, .side = side};
        ds_pool_run(pool, now, fill_slot, slots);
        for (size_t i = 0; i < now; i++) {
            ok = ok && accept_slot(feed, &slots[i], progress, err) && take(context, &slots[i].picture, err);
            ds_arena_free(&slots[i].arena);
        }
    }
    ds_arena_free(&arena);
    return ok;
}
