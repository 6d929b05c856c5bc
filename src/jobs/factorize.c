#include "jobs/factorize.h"

#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "scenes/import.h"
#include "scenes/scenes.h"
#include "study/outputs.h"

enum { DEFAULT_BLOCKS = 4 };

static const char *table_path(const ds_factorize_request *request, ds_arena *arena)
{
    return ds_format(arena, "%s/" DS_SCENES_TABLE, request->folder);
}

static const char *features_path(const ds_factorize_request *request, ds_arena *arena)
{
    if (request->extract.output)
        return request->extract.output;
    return ds_format(arena, "%s/features", request->folder);
}

typedef struct {
    const ds_factorize_request *request;
    ds_pool *pool;
    const ds_progress *progress;
    ds_arena arena;
} preparation;

static bool render(preparation *work, ds_error *err)
{
    const ds_factorize_request *request = work->request;
    const char *table = table_path(request, &work->arena);

    if (!access(table, F_OK)) {
        if (request->objects)
            ds_note(work->progress, "%s: rendered already", request->folder);
        return true;
    }
    if (!request->objects || !request->backgrounds)
        return ds_fail_usage(
            err, "there is no %s; give --objects DIR and --backgrounds DIR to render the scenes", table);

    ds_scenes_request scenes = ds_scenes_defaults();
    scenes.objects = request->objects;
    scenes.backgrounds = request->backgrounds;
    scenes.output = request->folder;
    return ds_scenes_render(&scenes, work->pool, work->progress, err);
}

/* A numbered module that is inside no other: blocks.7, or layer2.0. */
static bool is_block(const char *layer)
{
    const char *part = layer;

    for (;;) {
        size_t length = strcspn(part, ".");
        bool is_last = !part[length];
        bool is_number = length && strspn(part, "0123456789") == length;

        if (is_number || is_last)
            return is_number && is_last;
        part += length + 1;
    }
}

/* The last block is left out: the default output follows it closely. */
static bool choose_layers(preparation *work, ds_extract_request *extract, ds_error *err)
{
    const ds_table *all = ds_extract_layers(extract, &work->arena, work->progress, err);
    if (!all)
        return false;

    const char **blocks = ds_few(&work->arena, const char *, all->row_count);
    size_t count = 0;
    for (size_t row = 0; row < all->row_count; row++)
        if (is_block(ds_table_text(all, row, 0)))
            blocks[count++] = ds_table_text(all, row, 0);

    size_t taken = count ? DS_MIN(count - 1, (size_t)DEFAULT_BLOCKS) : 0;
    const char **layers = ds_few(&work->arena, const char *, taken + 1);
    for (size_t i = 0; i < taken; i++)
        layers[i] = blocks[(i + 1) * count / (taken + 1) - 1];
    layers[taken] = DS_DEFAULT_LAYER;

    extract->layers = layers;
    extract->layer_count = taken + 1;
    return true;
}

static bool extract_network(preparation *work, const char *network, ds_error *err)
{
    static const char *const DEFAULT_LAYERS[] = {DS_DEFAULT_LAYER};
    const ds_factorize_request *request = work->request;
    bool learns = strcmp(network, DS_PIXELS_NETWORK) != 0;
    bool has_layers = request->extract.layer_count > 0;

    ds_extract_request extract = request->extract;
    extract.network_count = 1;
    extract.networks = &network;
    extract.images = request->folder;
    extract.output = features_path(request, &work->arena);
    if (!learns || !has_layers) {
        extract.layer_count = DS_COUNT(DEFAULT_LAYERS);
        extract.layers = DEFAULT_LAYERS;
    }
    if (learns && !has_layers && !choose_layers(work, &extract, err))
        return false;

    if (!ds_extract(NULL, &extract, work->pool, work->progress, err))
        return false;
    if (!learns || !request->twins)
        return true;

    extract.untrained = true;
    return ds_extract(NULL, &extract, work->pool, work->progress, err);
}

bool ds_factorize_prepare(const ds_factorize_request *request, ds_pool *pool, const ds_progress *progress,
                          ds_error *err)
{
    preparation work = {.request = request, .pool = pool, .progress = progress};

    bool ok = render(&work, err);
    for (size_t i = 0; ok && i < request->extract.network_count; i++)
        ok = extract_network(&work, request->extract.networks[i], err);

    ds_arena_free(&work.arena);
    return ok;
}

bool ds_factorize_import(ds_store *store, const ds_factorize_request *request, const ds_progress *progress,
                         ds_error *err)
{
    ds_arena arena = {0};
    const char *table = table_path(request, &arena);
    const char *folder = features_path(request, &arena);
    ds_array_import features = {
        .path_count = 1,
        .paths = &folder,
        .pooling = DS_POOL_UNSET,
        .replace = request->extract.replace,
    };

    bool ok = ds_import_scenes(store, table, &features, progress, err);
    if (ok)
        ok = ds_remember_input(store, table, err);
    if (ok)
        ok = ds_remember_input(store, folder, err);

    ds_arena_free(&arena);
    return ok;
}
