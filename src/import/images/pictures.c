/* Finding the picture of each row. */
#include "import/images/private.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "study/originals.h"

bool ds_pictures_list(ds_image_importer *importer, const char *root, ds_names *files, ds_error *err)
{
    ds_picture_files found;
    if (!ds_picture_files_list(root, &importer->arena, &found, err))
        return false;

    if (found.hidden)
        ds_note(importer->progress, "skipped %s hidden or system file%s", ds_count_text(found.hidden).text,
                ds_plural(found.hidden));
    if (found.other_count)
        ds_note(importer->progress, "skipped %s other file%s, such as %s",
                ds_count_text(found.other_count).text, ds_plural(found.other_count), found.other);
    *files = found.paths;
    return true;
}

bool ds_pictures_place(ds_image_importer *importer, const char *root, const char **paths, ds_error *err)
{
    char absolute[PATH_MAX];
    if (!realpath(root, absolute))
        return ds_fail_errno(err, "cannot find %s", root);

    importer->images.root = ds_copy_text(&importer->arena, absolute);
    importer->images.paths = paths;
    for (size_t row = 0; row < importer->images.count; row++)
        if (*paths[row])
            importer->pictured++;
    return true;
}

bool ds_pictures_attach(ds_image_importer *importer, const ds_names *files, ds_join *join, ds_error *err)
{
    if (!ds_images_join(&importer->images, files, &importer->arena, join, err))
        return false;
    if (!ds_importer_report_join(importer, files, join, "picture", err))
        return false;

    const char **paths = ds_new(&importer->arena, const char *, importer->images.count, err);
    if (!paths)
        return false;
    for (size_t row = 0; row < importer->images.count; row++) {
        size_t file = join->row_of_image[row];
        paths[row] = file == DS_NONE ? "" : files->items[file];
    }
    return ds_pictures_place(importer, files->origin, paths, err);
}

static bool is_there(const char *folder, const char *path)
{
    if (*path == '/')
        return access(path, F_OK) == 0;

    char whole[PATH_MAX];
    ds_error ignored;
    return ds_path_join(whole, folder, path, &ignored) && access(whole, F_OK) == 0;
}

/* A table's names are composed, but each part of a path on disk may have its accents apart. */
static const char *respell_as_on_disk(const char *folder, const char *path, ds_arena *arena)
{
    const char *found = "";
    for (char *rest = ds_copy_text(arena, path); rest;) {
        const char *part = strsep(&rest, "/");
        const char *longer = ds_format(arena, "%s%s", found, part);
        if (!is_there(folder, longer))
            longer = ds_format(arena, "%s%s", found, ds_decompose(arena, part));
        found = rest ? ds_format(arena, "%s/", longer) : longer;
    }
    return found;
}

/* The path as the disk spells it, or "". */
static const char *find_file(const char *folder, const char *path, ds_arena *arena)
{
    if (!*path || is_there(folder, path))
        return path;
    if (ds_is_ascii(path))
        return "";

    ds_arena scratch = {0};
    const char *respelled = respell_as_on_disk(folder, path, &scratch);
    const char *found = is_there(folder, respelled) ? ds_copy_text(arena, respelled) : "";
    ds_arena_free(&scratch);
    return found;
}

static const char *find_picture(const char *folder, const ds_images_record *table, size_t row,
                                const char *name, ds_arena *arena)
{
    const char *found = find_file(folder, table->paths[row], arena);
    if (!*found)
        found = find_file(folder, name, arena);
    if (!*found && !*table->paths[row])
        found = find_file(folder, table->filenames[row], arena);
    return found;
}

bool ds_pictures_find_beside(ds_image_importer *importer, const ds_images_record *table, ds_error *err)
{
    ds_arena *arena = &importer->arena;
    const char *path = importer->request->path;
    const char *folder = ds_format(arena, "%.*s.", (int)(ds_path_name(path) - path), path);
    const char **names = ds_images_names(table, arena, err);
    const char **paths = ds_new(arena, const char *, importer->images.count, err);
    if (!names || !paths)
        return false;

    size_t found = 0, lost = 0;
    const char *example = NULL;
    for (size_t image = importer->images.count; image-- > 0;) {
        size_t row = importer->old ? importer->label_row_of_image[image] : image;
        paths[image] = row == DS_NONE ? "" : find_picture(folder, table, row, names[row], arena);
        if (*paths[image]) {
            found++;
        } else if (row != DS_NONE) {
            lost++;
            example = names[row];
        }
    }
    if (!found)
        return true;

    if (lost)
        ds_warn(importer->progress, "found no picture for %s image%s, such as %s", ds_count_text(lost).text,
                ds_plural(lost), example);
    return ds_pictures_place(importer, folder, paths, err);
}
