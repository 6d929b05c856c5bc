#include "import/images/private.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "study/originals.h"

enum { SHOWN_ROWS = 3 };

typedef struct {
    ds_store *store;
    const ds_image_import *import;
    const ds_progress *progress;
    ds_arena arena;
    const ds_images_record *old; /* NULL in a new store */
    ds_images_record images;     /* what will be put */
    size_t pictured;             /* rows that get a picture from this import */
} importer;

/* Starts a new record of where the pictures are. */
static bool set_root(importer *im, const char *root, ds_error *err)
{
    char absolute[PATH_MAX];
    if (!realpath(root, absolute))
        return ds_fail_errno(err, "cannot find %s", root);
    return (im->images.root = ds_arena_text(&im->arena, absolute, err)) &&
           (im->images.paths = ds_new(&im->arena, const char *, im->images.count, err));
}

static void report_join(const importer *im, const ds_names *names, const ds_join *join, const char *what)
{
    size_t spare = names->count - join->paired, bare = im->images.count - join->paired;
    ds_note(im->progress, "%s: %ss joined by name to %s of the %s images", names->origin, what,
            ds_count_text(join->paired).text, ds_count_text(im->images.count).text);
    size_t row = 0, image = 0;
    while (row < names->count && join->image_of_row[row] != DS_NONE)
        row++;
    while (image < im->images.count && join->row_of_image[image] != DS_NONE)
        image++;
    if (spare)
        ds_note(im->progress, "left out %s %s%s with no image in the store, such as %s",
                ds_count_text(spare).text, what, ds_plural(spare), names->items[row]);
    if (bare)
        ds_warn(im->progress, "%s has no %s for %s image%s, such as %s", names->origin, what,
                ds_count_text(bare).text, ds_plural(bare), im->images.filenames[image]);
}

static bool require_a_pair(const importer *im, const ds_names *names, const ds_join *join, ds_error *err)
{
    return join->paired ||
           ds_fail(err, "%s has names such as %s, and none fits the images, such as %s%s", names->origin,
                   names->items[0], im->images.filenames[0],
                   im->old ? "; a store keeps its images, so give other ones a new store with -s" : "");
}

static bool list_pictures(importer *im, const char *path, ds_names *files, ds_error *err)
{
    ds_picture_files found;
    if (!ds_picture_files_list(path, &im->arena, &found, err))
        return false;
    if (found.hidden)
        ds_note(im->progress, "skipped %s hidden or system file%s", ds_count_text(found.hidden).text,
                ds_plural(found.hidden));
    if (found.other_count)
        ds_note(im->progress, "skipped %s other file%s, such as %s", ds_count_text(found.other_count).text,
                ds_plural(found.other_count), found.other);
    *files = found.paths;
    return true;
}

static bool attach_pictures(importer *im, const ds_names *files, ds_join *join, ds_error *err)
{
    if (!ds_images_join(&im->images, files, &im->arena, join, err) || !require_a_pair(im, files, join, err) ||
        !set_root(im, files->origin, err))
        return false;
    report_join(im, files, join, "picture");
    for (size_t row = 0; row < im->images.count; row++)
        im->images.paths[row] =
            join->row_of_image[row] == DS_NONE ? "" : files->items[join->row_of_image[row]];
    im->pictured = join->paired;
    return true;
}

static bool import_tree(importer *im, ds_error *err)
{
    if (im->import->root)
        return ds_fail_usage(err,
                             "--root says where the pictures of a table are, but %s holds pictures itself",
                             im->import->path);
    ds_names files;
    ds_images_record listed;
    if (!list_pictures(im, im->import->path, &files, err) ||
        !ds_images_from_paths(&files, im->progress, &im->arena, &listed, err))
        return false;
    if (im->old) {
        ds_join join;
        return attach_pictures(im, &files, &join, err) &&
               (im->old->categories.class_count ||
                ds_images_take_labels(&im->images, &listed, join.row_of_image, &im->arena, err));
    }
    im->images = listed;
    im->pictured = listed.count;
    bool ok = set_root(im, im->import->path, err);
    im->images.paths = listed.paths;
    return ok;
}

/* A table may be there to change the categories, so they help to name a row only where they have to. */
static bool attach_labels(importer *im, const ds_images_record *table, ds_join *join, ds_error *err)
{
    ds_names names = {table->filenames, table->count, im->import->path};
    bool joined = !strchr(table->paths[0], '/') && ds_images_join(&im->images, &names, &im->arena, join, err);
    if (!joined && !((names.items = ds_images_names(table, &im->arena, err)) &&
                     ds_images_join(&im->images, &names, &im->arena, join, err)))
        return false;
    if (!require_a_pair(im, &names, join, err))
        return false;
    report_join(im, &names, join, "row");
    return ds_images_take_labels(&im->images, table, join->row_of_image, &im->arena, err);
}

static bool is_there(const char *folder, const char *path)
{
    char whole[PATH_MAX];
    ds_error ignored;
    return *path == '/' ? !access(path, F_OK)
                        : *path && ds_path_join(whole, folder, path, &ignored) && !access(whole, F_OK);
}

/* Looks where the table's own names lead from its folder. Finding none is no failure. */
static bool find_pictures_beside(importer *im, const ds_images_record *table, const size_t *row_of_image,
                                 ds_error *err)
{
    const char *path = im->import->path;
    const char *folder = ds_arena_format(&im->arena, err, "%.*s.", (int)(ds_path_name(path) - path), path);
    const char **names = ds_images_names(table, &im->arena, err);
    const char **found = ds_new(&im->arena, const char *, im->images.count, err);
    if (!folder || !names || !found)
        return false;
    const char *lost = NULL;
    size_t lost_count = 0;
    for (size_t image = 0; image < im->images.count; image++) {
        size_t row = row_of_image ? row_of_image[image] : image;
        found[image] = "";
        if (row == DS_NONE)
            continue;
        const char *tries[] = {table->paths[row], names[row],
                               *table->paths[row] ? "" : table->filenames[row]};
        for (size_t i = 0; !*found[image] && i < DS_COUNT(tries); i++)
            if (is_there(folder, tries[i]))
                found[image] = tries[i];
        if (*found[image])
            im->pictured++;
        else if (!lost_count++)
            lost = names[row];
    }
    if (!im->pictured)
        return true;
    if (lost)
        ds_warn(im->progress, "found no picture for %s image%s, such as %s", ds_count_text(lost_count).text,
                ds_plural(lost_count), lost);
    bool ok = set_root(im, folder, err);
    im->images.paths = found;
    return ok;
}

static bool read_list(importer *im, ds_source *source, ds_images_record *table, ds_error *err)
{
    ds_names list;
    const char **paths = NULL;
    if (!ds_names_load(source, &im->arena, &list, err) ||
        !(paths = ds_new(&im->arena, const char *, list.count, err)))
        return false;
    for (size_t i = 0; i < list.count; i++)
        if (!(paths[i] = ds_path_with_slashes(list.items[i], &im->arena, err)))
            return false;
    list.items = paths;
    return ds_images_from_paths(&list, im->progress, &im->arena, table, err) &&
           ds_images_check_distinct(table, list.origin, &im->arena, err);
}

/* A row list has no header, so its first line is a picture already. */
static bool read_table(importer *im, ds_source *source, ds_images_record *table, ds_error *err)
{
    char head[PATH_MAX] = {0};
    if (!ds_source_read(source, 0, head, DS_MIN(ds_source_size(source), sizeof head - 1), err))
        return false;
    head[strcspn(head, "\r\n")] = '\0';
    if (ds_source_type(source) == DS_FILE_TEXT && ds_name_is_picture(head) && !strpbrk(head, ",;\t"))
        return read_list(im, source, table, err);
    const ds_sheet *sheet = ds_sheet_load(source, DS_IMAGES_KEY "|path", &im->arena, err);
    return sheet && ds_images_from_sheet(sheet, im->progress, &im->arena, table, err);
}

static bool import_table(importer *im, ds_source *source, ds_error *err)
{
    ds_images_record table;
    ds_join rows = {0}, pictures;
    ds_names files;
    if (!read_table(im, source, &table, err) || (im->old && !attach_labels(im, &table, &rows, err)))
        return false;
    if (!im->old)
        im->images = table;
    if (im->import->root)
        return list_pictures(im, im->import->root, &files, err) &&
               attach_pictures(im, &files, &pictures, err);
    return im->images.thumbnails.id || find_pictures_beside(im, &table, rows.row_of_image, err);
}

static bool read_input(importer *im, ds_error *err)
{
    if (ds_is_directory(im->import->path))
        return import_tree(im, err);
    ds_source *source = ds_source_open(im->import->path, err);
    bool ok = source &&
              (ds_source_type(source) == DS_FILE_ZIP ? import_tree(im, err) : import_table(im, source, err));
    ds_source_close(source);
    return ok;
}

/* Rows that this import has no picture for stay tied to their earlier originals, where a path can say so. */
static bool keep_old_paths(importer *im, ds_error *err)
{
    const ds_images_record *old = im->old;
    bool elsewhere = old && strcmp(old->root, im->images.root) != 0 && ds_is_directory(old->root);
    for (size_t row = 0; old && row < old->count; row++) {
        const char *path = old->paths[row];
        if (*im->images.paths[row] || !*path)
            continue;
        if (elsewhere && *path != '/' && !(path = ds_arena_format(&im->arena, err, "%s/%s", old->root, path)))
            return false;
        im->images.paths[row] = path;
    }
    return true;
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    importer *im = context;
    const ds_images_record *now = NULL;
    if (!ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &im->arena, (void *)&now, err))
        return false;
    if (now && (!im->old || now->thumbnails.id != im->old->thumbnails.id))
        return ds_fail(err, "another command changed the images of %s meanwhile; run this one again",
                       ds_store_path(store));
    return ds_record_put(store, &ds_images_type, &im->images, err);
}

static void report(const importer *im)
{
    const ds_images_record *images = &im->images;
    size_t classes = images->categories.class_count;
    ds_buffer line = {0};
    ds_buffer_format(&line, "%s image%s", ds_count_text(images->count).text, ds_plural(images->count));
    if (classes)
        ds_buffer_format(&line, " in %s categor%s", ds_count_text(classes).text, classes == 1 ? "y" : "ies");
    else
        ds_buffer_text(&line, " with no categories");
    for (size_t i = 0; i < images->labelling_count; i++)
        ds_buffer_format(&line, "%s%s", i ? ", " : "; further labels: ", images->labellings[i].name);
    if (!im->pictured && !images->thumbnails.id)
        ds_buffer_text(&line, "; no pictures (`dimscope import images DIR` attaches them)");
    ds_note(im->progress, "%s", ds_buffer_string(&line));
    ds_buffer_free(&line);
    if (im->old && ds_images_category_hash(im->old) != ds_images_category_hash(images))
        ds_note(im->progress, "the categories are new; `dimscope compute` describes existing fits with them");
    for (size_t row = 0; im->import->dry_run && row < images->count; row++) {
        const char *category = ds_labelling_class(&images->categories, row);
        if (row < SHOWN_ROWS || row + 1 == images->count)
            ds_note(im->progress, "  row %zu is %s%s%s%s%s", row, images->filenames[row],
                    category ? " in " : "", category ? category : "", *images->paths[row] ? ", from " : "",
                    images->paths[row]);
    }
}

bool ds_import_images(ds_store *store, const ds_image_import *import, ds_pool *pool,
                      const ds_progress *progress, ds_error *err)
{
    importer im = {.store = store, .import = import, .progress = progress};
    bool ok =
        !store || ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &im.arena, (void *)&im.old, err);
    if (im.old)
        im.images = *im.old;
    ok = ok && read_input(&im, err);
    if (ok && !import->dry_run)
        ok = (!im.pictured ||
              (ds_thumbnails_stage(store, &im.images, im.old, pool, progress, &im.arena, err) &&
               keep_old_paths(&im, err))) &&
             ds_store_write(store, publish, &im, err);
    if (ok)
        report(&im);
    ds_arena_free(&im.arena);
    return ok;
}
