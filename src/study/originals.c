#include "study/originals.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "format/picture.h"

struct ds_originals {
    ds_arena arena;
    const ds_images_record *images;
    const char *root;
    const char **paths;
    ds_tree *zip; /* NULL for a folder */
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
    return type == DS_FILE_JPEG || type == DS_FILE_PNG || type == DS_FILE_OTHER_PICTURE;
}

bool ds_picture_files_list(const char *root, ds_arena *arena, ds_picture_files *files, ds_error *err)
{
    ds_tree *tree = ds_tree_open(root, err);
    if (!tree)
        return false;
    const char **paths = ds_new(arena, const char *, ds_tree_count(tree), err);
    *files = (ds_picture_files){.paths = {paths, 0, root}, .hidden = ds_tree_hidden(tree)};
    bool ok = paths;
    for (size_t i = 0; ok && i < ds_tree_count(tree); i++) {
        if (is_picture(tree, i))
            ok = (paths[files->paths.count++] = ds_arena_text(arena, ds_tree_path(tree, i), err));
        else if (!files->other_count++)
            ok = (files->other = ds_arena_text(arena, ds_tree_path(tree, i), err));
    }
    ds_tree_close(tree);
    return ok && (files->paths.count || ds_fail(err, "%s holds no JPEG or PNG pictures", root));
}

bool ds_images_join(const ds_images_record *images, const ds_names *names, ds_arena *arena, ds_join *join,
                    ds_error *err)
{
    const char **own = ds_images_names(images, arena, err);
    const ds_name_index *index = own ? ds_name_index_new(own, images->count, arena, err) : NULL;
    return index && ds_names_join(index, names, arena, join, err);
}

/* They may have been zipped or unzipped on the way, so they are found by name and not by their old paths. */
static bool find_moved(ds_originals *originals, ds_error *err)
{
    const ds_images_record *images = originals->images;
    ds_picture_files files;
    ds_join join;
    if (!ds_picture_files_list(originals->root, &originals->arena, &files, err) ||
        !ds_images_join(images, &files.paths, &originals->arena, &join, err) ||
        !(originals->paths = ds_new(&originals->arena, const char *, images->count, err)))
        return false;
    for (size_t row = 0; row < images->count; row++)
        originals->paths[row] =
            join.row_of_image[row] == DS_NONE ? "" : files.paths.items[join.row_of_image[row]];
    return join.paired || ds_fail(err, "%s holds none of the store's pictures, such as %s", originals->root,
                                  images->filenames[0]);
}

static bool reach(ds_originals *originals, bool moved, ds_error *err)
{
    if (!*originals->root)
        return ds_fail(err, "the store has no pictures; attach them with `dimscope import images DIR`");
    if (!moved && access(originals->root, R_OK))
        return ds_fail(err, "the pictures are no longer in %s; say where they are with --root",
                       originals->root);
    return (!moved || find_moved(originals, err)) &&
           (ds_is_directory(originals->root) || (originals->zip = ds_tree_open(originals->root, err)));
}

ds_originals *ds_originals_open(const ds_images_record *images, const char *root, ds_error *err)
{
    ds_arena arena = {0};
    const char *copy = ds_arena_text(&arena, root ? root : images->root, err);
    ds_originals *originals = copy ? ds_new(&arena, ds_originals, 1, err) : NULL;
    if (!originals) {
        ds_arena_free(&arena);
        return NULL;
    }
    *originals = (ds_originals){.arena = arena, .images = images, .root = copy, .paths = images->paths};
    if (reach(originals, root, err))
        return originals;
    ds_originals_close(originals);
    return NULL;
}

void ds_originals_close(ds_originals *originals)
{
    if (!originals)
        return;
    ds_tree_close(originals->zip);
    ds_arena arena = originals->arena;
    ds_arena_free(&arena);
}

void *ds_originals_load(ds_originals *originals, size_t row, ds_arena *arena, size_t *size, ds_error *err)
{
    const char *path = originals->paths[row];
    bool zipped = originals->zip && *path != '/';
    size_t member = zipped ? ds_tree_find(originals->zip, path) : 0;
    if (!*path || member == DS_NONE) {
        ds_error_set(err, DS_FAILURE, "%s has no picture for %s", originals->root,
                     originals->images->filenames[row]);
        return NULL;
    }
    if (zipped)
        return ds_tree_load(originals->zip, member, DS_PICTURE_FILE_LIMIT, arena, size, err);
    char whole[PATH_MAX];
    if (*path != '/' && !ds_path_join(whole, originals->root, path, err))
        return NULL;
    ds_source *source = ds_source_open(*path == '/' ? path : whole, err);
    void *bytes = source ? ds_source_load(source, DS_PICTURE_FILE_LIMIT, arena, size, err) : NULL;
    ds_source_close(source);
    return bytes;
}
