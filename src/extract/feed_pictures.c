/* Decodes a feed's pictures, a few for each thread at a time. */
#include "extract/feed.h"

#include "base/small.h"

enum { PLACEHOLDER_SIDE = 224, PICTURES_PER_THREAD = 2 };

static const ds_pixel PLACEHOLDER_GREY = {128, 128, 128, 255};

/* One picture on its way. */
typedef struct {
    const ds_feed *feed;
    size_t item, side;
    ds_arena arena;
    ds_picture picture;
    bool ok, replaced, damaged;
    ds_error err; /* why it failed, or was replaced */
} slot;

static bool had_picture(const ds_images_record *images, size_t row)
{
    const uint64_t *ends = images->thumbnail_ends;
    if (!ends)
        return true;

    uint64_t start = row ? ends[row - 1] : 0;
    return ends[row] > start;
}

/* A file that the user named gets no stand-in. */
static bool load_file(slot *s)
{
    const char *path = s->feed->names[s->item];
    ds_source *source = ds_source_open(path, &s->err);
    if (!source)
        return false;

    size_t size = 0;
    const void *bytes = ds_source_load(source, DS_PICTURE_FILE_LIMIT, &s->arena, &size, &s->err);
    ds_source_close(source);
    if (!bytes)
        return false;

    if (!ds_picture_decode(bytes, size, 0, &s->arena, &s->picture, &s->err))
        return ds_fail_in(&s->err, "%s", path);
    s->damaged = s->picture.damaged;
    return true;
}

static bool load(slot *s)
{
    size_t row = s->feed->rows ? s->feed->rows[s->item] : s->item;
    if (row == DS_NONE)
        return load_file(s);

    size_t size = 0;
    const void *bytes = ds_originals_load(s->feed->originals, row, &s->arena, &size, &s->err);

    /* A file that has gone or changed since the import would quietly spoil the features. */
    if (!bytes && had_picture(s->feed->images, row))
        return false;
    if (bytes && ds_picture_decode(bytes, size, 0, &s->arena, &s->picture, &s->err)) {
        s->damaged = s->picture.damaged;
        return true;
    }

    s->replaced = true;
    if (!ds_picture_new(PLACEHOLDER_SIDE, PLACEHOLDER_SIDE, &s->arena, &s->picture, &s->err))
        return false;
    ds_picture_fill(&s->picture, PLACEHOLDER_GREY);
    return true;
}

static void fill_slot(void *slots, size_t index, size_t thread)
{
    (void)thread;
    slot *s = (slot *)slots + index;
    s->ok = load(s);
    if (!s->ok)
        return;

    ds_picture_flatten(&s->picture, DS_PICTURE_MATTE);
    if (s->side)
        s->ok = ds_picture_resample(&s->picture, ds_picture_whole(&s->picture), s->side, s->side, &s->arena,
                                    &s->picture, &s->err);
}

static void warn_once(ds_feed *feed, const slot *s, const ds_progress *progress)
{
    if (feed->warned[s->item])
        return;
    feed->warned[s->item] = true;

    const char *name = feed->names[s->item];
    if (s->replaced)
        ds_warn(progress, "%s: %s; its row is that of a plain grey picture", name, s->err.message);
    else if (s->damaged)
        ds_warn(progress, "%s is cut off or corrupt; using what could be read", name);
}

static bool hand_over(ds_feed *feed, const slot *slots, size_t count, ds_picture_taker *take, void *context,
                      const ds_progress *progress, ds_error *err)
{
    for (const slot *s = slots; s < slots + count; s++) {
        if (!s->ok) {
            *err = s->err;
            return false;
        }

        warn_once(feed, s, progress);
        if (!take(context, &s->picture, err))
            return false;
    }
    return true;
}

bool ds_feed_read(ds_feed *feed, size_t first, size_t count, size_t side, ds_pool *pool,
                  ds_picture_taker *take, void *context, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    size_t most = PICTURES_PER_THREAD * ds_pool_threads(pool);
    slot *slots = ds_few(&arena, slot, most);

    bool ok = true;
    for (size_t done = 0; ok && done < count; done += most) {
        size_t now = DS_MIN(most, count - done);
        for (size_t i = 0; i < now; i++)
            slots[i] = (slot){.feed = feed, .item = first + done + i, .side = side};

        ds_pool_run(pool, now, fill_slot, slots);
        ok = hand_over(feed, slots, now, take, context, progress, err);

        for (size_t i = 0; i < now; i++)
            ds_arena_free(&slots[i].arena);
    }

    ds_arena_free(&arena);
    return ok;
}
