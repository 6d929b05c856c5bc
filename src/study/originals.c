#include "study/originals.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "format/picture.h"

typedef struct {
    const char *start; /* of its members' paths: its own, and a slash */
    ds_tree *tree;     /* NULL if it cannot be opened */
} further_zip;

struct ds_originals {
    ds_arena arena;
    ds_store *store;
    pthread_mutex_t store_lock; /* a store serves one thread at a time */
    const ds_images_record *images;
    const char *root;
    const char **paths;
    ds_tree *zip; /* NULL for a folder */
    size_t further_count;
    further_zip *further;
};

/* A file that is named like a picture is one, however broken, so that it keeps its row. */
static bool is_picture(ds_tree *tree, size_t index)
{
    if (ds_name_is_picture(ds_tree_path(tree, index)))
        return true;

    ds_error ignored;
    ds_source *source = ds_tree_source(tree, index, &ignored);
    ds_file_type type = source ? ds_source_type(source) : DS_FILE_UNKNOWN;
    ds_source_close(source);
    return ds_picture_can_decode(type);
}

static bool sort_out_files(ds_tree *tree, ds_arena *arena, ds_picture_files *files, ds_error *err)
{
    const char **paths = ds_new(arena, const char *, ds_tree_count(tree), err);
    if (!paths)
        return false;
    files->paths.items = paths;

    for (size_t i = 0; i < ds_tree_count(tree); i++) {
        if (!is_picture(tree, i)) {
            if (!files->other)
                files->other = ds_copy_text(arena, ds_tree_path(tree, i));
            files->other_count++;
            continue;
        }

        const char *path = ds_arena_text(arena, ds_tree_path(tree, i), err);
        if (!path)
            return false;
        paths[files->paths.count++] = path;
    }
    return true;
}

bool ds_picture_files_list(const char *root, ds_arena *arena, ds_picture_files *files, ds_error *err)
{
    ds_tree *tree = ds_tree_open(root, err);
    if (!tree)
        return false;

    *files = (ds_picture_files){.paths.origin = root, .hidden = ds_tree_hidden(tree)};
    bool ok = sort_out_files(tree, arena, files, err);
    ds_tree_close(tree);

    if (ok && !files->paths.count)
        return ds_fail(err, "%s holds no JPEG or PNG pictures, nor any in BMP, TIFF, WebP or GIF", root);
    return ok;
}

ds_name_index *ds_images_index(const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    const char **names = ds_images_names(images, arena, err);
    if (!names)
        return NULL;
    return ds_name_index_new(names, images->count, arena, err);
}

bool ds_images_join(const ds_images_record *images, const ds_names *names, ds_arena *arena, ds_join *join,
                    ds_error *err)
{
    const ds_name_index *index = ds_images_index(images, arena, err);
    if (!index)
        return false;
    return ds_names_join(index, names, arena, join, err);
}

/* They may have been zipped or unzipped on the way, so they are found by name and not by their old paths. */
static bool find_moved(ds_originals *originals, ds_error *err)
{
    const ds_images_record *images = originals->images;
    ds_picture_files files;
    if (!ds_picture_files_list(originals->root, &originals->arena, &files, err))
        return false;

    ds_join join;
    if (!ds_images_join(images, &files.paths, &originals->arena, &join, err))
        return false;
    if (!join.paired)
        return ds_fail(err, "%s holds none of the store's pictures, such as %s", originals->root,
                       images->filenames[0]);

    originals->paths = ds_new(&originals->arena, const char *, images->count, err);
    if (!originals->paths)
        return false;
    for (size_t row = 0; row < images->count; row++) {
        size_t file = join.row_of_image[row];
        const char *elsewhere = *images->paths[row] == '/' ? images->paths[row] : "";
        originals->paths[row] = file == DS_NONE ? elsewhere : files.paths.items[file];
    }
    return true;
}

static const further_zip *find_further_zip(const ds_originals *originals, const char *path)
{
    for (size_t i = 0; i < originals->further_count; i++)
        if (ds_text_starts(path, originals->further[i].start))
            return &originals->further[i];
    return NULL;
}

/* Before any thread needs them. One that has gone fails only the pictures that it held. */
static void open_further_zips(ds_originals *originals)
{
    for (size_t row = 0; row < originals->images->count; row++) {
        const char *path = originals->paths[row];
        const char *ending = *path == '/' ? strcasestr(path, DS_ZIP_ENDING "/") : NULL;
        if (!ending || find_further_zip(originals, path))
            continue;

        int length = (int)(ending + strlen(DS_ZIP_ENDING) - path);
        const char *file = ds_format(&originals->arena, "%.*s", length, path);
        ds_error ignored;
        further_zip zip = {.start = ds_format(&originals->arena, "%s/", file)};
        if (ds_is_regular_file(file))
            zip.tree = ds_tree_open(file, &ignored);
        ds_append(&originals->arena, originals->further, originals->further_count, zip);
    }
}

static bool reach(ds_originals *originals, bool moved, ds_error *err)
{
    if (!*originals->root)
        return ds_fail(err, "the store has no pictures; attach them with `dimscope import images DIR`");
    if (!moved && access(originals->root, R_OK))
        return ds_fail(err, "the pictures are no longer in %s; say where they are with --root",
                       originals->root);
    if (moved && !find_moved(originals, err))
        return false;

    open_further_zips(originals);
    if (ds_is_directory(originals->root))
        return true;
    originals->zip = ds_tree_open(originals->root, err);
    return originals->zip != NULL;
}

ds_originals *ds_originals_of(ds_store *store, const ds_images_record *images, const char *root,
                              ds_error *err)
{
    ds_arena arena = {0};
    ds_originals *originals = ds_one(&arena, ds_originals);
    originals->root = ds_copy_text(&arena, root ? root : images->root);
    originals->arena = arena;
    originals->store = store;
    originals->images = images;
    originals->paths = images->paths;
    pthread_mutex_init(&originals->store_lock, NULL);

    if (reach(originals, root != NULL, err))
        return originals;
    ds_originals_close(originals);
    return NULL;
}

void ds_originals_close(ds_originals *originals)
{
    if (!originals)
        return;

    ds_tree_close(originals->zip);
    for (size_t i = 0; i < originals->further_count; i++)
        ds_tree_close(originals->further[i].tree);
    pthread_mutex_destroy(&originals->store_lock);
    ds_arena arena = originals->arena;
    ds_arena_free(&arena);
}

static void *load_file(ds_originals *originals, size_t row, ds_arena *arena, size_t *size, ds_error *err)
{
    const char *path = originals->paths[row];
    bool is_absolute = *path == '/';
    ds_tree *zip = is_absolute ? NULL : originals->zip;
    const further_zip *further = find_further_zip(originals, path);
    if (further && further->tree) {
        zip = further->tree;
        path += strlen(further->start);
    }

    size_t member = zip ? ds_tree_find(zip, path) : 0;
    if (!*path || member == DS_NONE) {
        ds_error_set(err, DS_FAILURE, "%s has no picture for %s", originals->root,
                     originals->images->filenames[row]);
        return NULL;
    }
    if (zip)
        return ds_tree_load(zip, member, DS_PICTURE_FILE_LIMIT, arena, size, err);

    if (!is_absolute)
        path = ds_format(arena, "%s/%s", originals->root, path);
    ds_source *source = ds_source_open(path, err);
    if (!source)
        return NULL;

    void *bytes = ds_source_load(source, DS_PICTURE_FILE_LIMIT, arena, size, err);
    ds_source_close(source);
    return bytes;
}

uint64_t ds_original_hash(const void *bytes, size_t size)
{
    uint64_t hash = ds_hash_bytes(0, bytes, size);
    return hash ? hash : 1;
}

static bool gives_its_thumbnail(ds_originals *originals, size_t row, const void *bytes, size_t size,
                                ds_arena *arena, bool *alike, ds_error *err)
{
    void *stored = NULL;
    size_t stored_size = 0;
    pthread_mutex_lock(&originals->store_lock);
    bool ok = ds_thumbnail_read(originals->store, originals->images, row, arena, &stored, &stored_size, err);
    pthread_mutex_unlock(&originals->store_lock);
    if (!ok)
        return false;

    ds_buffer fresh = {0};
    bool damaged = false;
    ok = ds_picture_thumbnail(bytes, size, &fresh, &damaged, err);
    if (ok)
        ok = ds_thumbnails_compare(stored, stored_size, fresh.data, fresh.size, alike, err);
    ds_buffer_free(&fresh);

    if (!ok)
        return ds_fail_in(err, "%s", originals->paths[row]);
    return true;
}

static bool verify(ds_originals *originals, size_t row, const void *bytes, size_t size, ds_arena *arena,
                   ds_error *err)
{
    const ds_images_record *images = originals->images;
    const char *path = originals->paths[row];
    uint64_t hash = ds_images_picture_hash(images, row);

    bool same = true;
    if (hash) {
        same = hash == ds_original_hash(bytes, size);
    } else if (ds_images_has_thumbnail(images, row)) {
        if (!gives_its_thumbnail(originals, row, bytes, size, arena, &same, err))
            return false;
    } else if (images->thumbnails.id) {
        return ds_fail(err, "%s could not be read at the import; `dimscope import images %s` attaches it",
                       path, originals->root);
    }

    if (!same)
        return ds_fail(err,
                       "%s is not the picture that was imported; say where that one is with --root, or take "
                       "the new one with `dimscope import images %s --replace`",
                       path, originals->root);
    return true;
}

void *ds_originals_load(ds_originals *originals, size_t row, ds_arena *arena, size_t *size, ds_error *err)
{
    void *bytes = load_file(originals, row, arena, size, err);
    if (!bytes || !verify(originals, row, bytes, *size, arena, err))
        return NULL;
    return bytes;
}
