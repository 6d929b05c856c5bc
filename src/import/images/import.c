#include "import/images/private.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "study/originals.h"

enum { SHOWN_ROWS = 3 };

static size_t first_unpaired(const size_t *partners)
{
    size_t at = 0;
    while (partners[at] != DS_NONE)
        at++;
    return at;
}

bool ds_importer_report_join(const ds_image_importer *importer, const ds_names *names, const ds_join *join,
                             const char *what, ds_error *err)
{
    const ds_images_record *images = &importer->images;
    const char *noun = ds_images_noun(images);
    if (!join->paired)
        return ds_fail(err, "%s has names such as %.100s, and none fits the %ss, such as %.100s%s",
                       names->origin, names->items[0], noun, images->filenames[0],
                       importer->old ? "; add them with --append, or give them a new store with -s" : "");
    ds_note(importer->progress, "%s: %ss joined by name to %s of the %s %ss", names->origin, what,
            ds_count_text(join->paired).text, ds_count_text(images->count).text, noun);

    size_t spare = names->count - join->paired;
    if (spare)
        ds_note(importer->progress, "left out %s %s%s with no %s in the store, such as %s%s",
                ds_count_text(spare).text, what, ds_plural(spare), noun,
                names->items[first_unpaired(join->image_of_row)],
                importer->old ? "; --append adds such" : "");

    size_t bare = images->count - join->paired;
    if (bare)
        ds_warn(importer->progress, "%s has no %s for %s %s%s, such as %s", names->origin, what,
                ds_count_text(bare).text, noun, ds_plural(bare),
                images->filenames[first_unpaired(join->row_of_image)]);
    return true;
}

static bool add_labels(ds_image_importer *importer, ds_images_record *images, size_t *kept, ds_error *err)
{
    /* Folders only make up for categories that are missing. */
    bool has_its_own = importer->labels_are_folders && images->categories.class_count;
    if (!importer->label_row_of_image || has_its_own)
        return true;

    ds_label_merge merge = {.from = &importer->labels,
                            .row_of_image = importer->label_row_of_image,
                            .erase = importer->request->replace && !importer->labels_are_folders};
    bool ok = ds_images_take_labels(images, &merge, &importer->arena, err);
    *kept = merge.kept;
    return ok;
}

static bool import_tree(ds_image_importer *importer, ds_error *err)
{
    const ds_image_import *request = importer->request;
    if (request->root)
        return ds_fail_usage(err,
                             "--root says where the pictures of a table are, but %s holds pictures itself",
                             request->path);

    ds_names files;
    if (!ds_pictures_list(importer, request->path, &files, err))
        return false;
    ds_images_record listed;
    if (!ds_images_from_paths(&files, importer->progress, &importer->arena, &listed, err))
        return false;

    importer->labels_are_folders = true;
    if (!importer->old) {
        importer->images = listed;
        return ds_pictures_place(importer, request->path, listed.paths, err);
    }

    ds_join join;
    if (!ds_pictures_attach(importer, &files, &join, err))
        return false;
    importer->labels = listed;
    importer->label_row_of_image = join.row_of_image;
    return true;
}

/* A table may be there to change the categories, so they help to name a row only where they have to. */
static bool join_table(ds_image_importer *importer, const ds_images_record *table, ds_names *names,
                       ds_join *join, ds_error *err)
{
    *names = (ds_names){table->filenames, table->count, importer->request->path};
    if (table->are_texts)
        return ds_items_join(importer->old, table, &importer->arena, join, err);

    bool has_folders = strchr(table->paths[0], '/') != NULL;
    if (!has_folders && ds_images_join(importer->old, names, &importer->arena, join, err))
        return true;

    names->items = ds_images_names(table, &importer->arena, err);
    if (!names->items)
        return false;
    return ds_images_join(importer->old, names, &importer->arena, join, err);
}

static bool attach_labels(ds_image_importer *importer, const ds_images_record *table, ds_error *err)
{
    ds_names names;
    ds_join join;
    if (!join_table(importer, table, &names, &join, err))
        return false;
    if (!ds_importer_report_join(importer, &names, &join, "row", err))
        return false;

    importer->labels = *table;
    importer->label_row_of_image = join.row_of_image;
    size_t kept = 0;
    if (!add_labels(importer, &importer->images, &kept, err))
        return false;
    if (kept)
        ds_note(importer->progress, "kept %s label%s where the table has none; --replace erases such labels",
                ds_count_text(kept).text, ds_plural(kept));
    return true;
}

static bool import_table(ds_image_importer *importer, ds_source *source, ds_error *err)
{
    ds_images_record table;
    if (!ds_images_from_source(source, importer->progress, &importer->arena, &table, err))
        return false;
    if (!importer->old)
        importer->images = table;
    else if (!attach_labels(importer, &table, err))
        return false;

    if (importer->request->root) {
        ds_names files;
        ds_join join;
        if (!ds_pictures_list(importer, importer->request->root, &files, err))
            return false;
        return ds_pictures_attach(importer, &files, &join, err);
    }
    if (importer->images.thumbnails.id)
        return true;
    return ds_pictures_find_beside(importer, &table, err);
}

static bool import_texts(ds_image_importer *importer, ds_error *err)
{
    const ds_image_import *request = importer->request;
    ds_images_record table;
    if (!ds_items_read(request->path, request->column, importer->progress, &importer->arena, &table, err))
        return false;

    if (importer->old)
        return attach_labels(importer, &table, err);
    importer->images = table;
    return true;
}

/* `stored` is the store's main set, or NULL. */
static bool read_input(ds_image_importer *importer, const ds_images_record *stored, ds_error *err)
{
    const ds_image_import *request = importer->request;
    if (stored && request->are_texts && !stored->are_texts)
        return ds_fail(err,
                       "%s is a study of images; give the items a new store with -s, or make them a label "
                       "of the images for `dimscope extract --text`",
                       ds_store_path(importer->store));

    bool has_texts = stored && stored->are_texts;
    if (has_texts && (request->root || ds_is_directory(request->path)))
        return ds_fail(err, "%s is a study of texts; give pictures a new store with -s",
                       ds_store_path(importer->store));
    if (has_texts || request->are_texts)
        return import_texts(importer, err);

    if (ds_is_directory(importer->request->path))
        return import_tree(importer, err);

    ds_source *source = ds_source_open(importer->request->path, err);
    if (!source)
        return false;

    bool is_zip = ds_source_type(source) == DS_FILE_ZIP;
    bool ok = is_zip ? import_tree(importer, err) : import_table(importer, source, err);
    ds_source_close(source);
    return ok;
}

static bool is_in_conflict(const ds_image_importer *importer, const ds_images_record *now)
{
    if (!importer->old || !now)
        return importer->old != now;
    return importer->pictured && now->thumbnails.id != importer->old->thumbnails.id;
}

/* Reading pictures takes minutes, so what this import brings is laid over the record as it is by now. */
static bool publish(ds_store *store, void *context, ds_error *err)
{
    ds_image_importer *importer = context;
    ds_images_record *now = NULL;
    if (!ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &importer->arena, &now, err))
        return false;
    if (is_in_conflict(importer, now))
        return ds_fail(err, "another command changed the images of %s meanwhile; run this one again",
                       ds_store_path(store));
    if (!now)
        return ds_record_put(store, &ds_images_type, &importer->images, err);

    if (importer->pictured) {
        now->root = importer->images.root;
        now->paths = importer->images.paths;
        now->thumbnails = importer->images.thumbnails;
        now->thumbnail_ends = importer->images.thumbnail_ends;
        now->picture_hashes = importer->images.picture_hashes;
    }
    size_t kept = 0;
    if (!add_labels(importer, now, &kept, err))
        return false;

    importer->images = *now;
    return ds_record_put(store, &ds_images_type, now, err);
}

static void report_contents(const ds_image_importer *importer)
{
    const ds_images_record *images = &importer->images;
    ds_buffer line = {0};
    ds_buffer_format(&line, "%s %s%s", ds_count_text(images->count).text, ds_images_noun(images),
                     ds_plural(images->count));

    size_t classes = images->categories.class_count;
    if (classes)
        ds_buffer_format(&line, " in %s categor%s", ds_count_text(classes).text, classes == 1 ? "y" : "ies");
    else
        ds_buffer_text(&line, " with no categories");

    for (size_t i = 0; i < images->labelling_count; i++)
        ds_buffer_format(&line, "%s%s", i ? ", " : "; further labels: ", images->labellings[i].name);
    if (!importer->pictured && !images->thumbnails.id && !images->are_texts)
        ds_buffer_text(&line, "; no pictures (`dimscope import images DIR` attaches them)");

    ds_note(importer->progress, "%s", ds_buffer_string(&line));
    ds_buffer_free(&line);
}

static void show_row(const ds_images_record *images, size_t row, const ds_progress *progress)
{
    ds_buffer line = {0};
    ds_buffer_format(&line, "  row %zu is %s", row, images->filenames[row]);
    const char *category = ds_labelling_class(&images->categories, row);
    if (category)
        ds_buffer_format(&line, " in %s", category);
    if (*images->paths[row])
        ds_buffer_format(&line, ", from %s", images->paths[row]);

    ds_note(progress, "%s", ds_buffer_string(&line));
    ds_buffer_free(&line);
}

static void report(const ds_image_importer *importer)
{
    const ds_images_record *images = &importer->images;
    report_contents(importer);

    if (importer->replaced)
        ds_warn(importer->progress,
                "replaced %s picture%s; the models' features are still of the earlier ones",
                ds_count_text(importer->replaced).text, ds_plural(importer->replaced));
    if (importer->old && ds_images_category_hash(importer->old) != ds_images_category_hash(images))
        ds_note(importer->progress,
                "the categories are new; `dimscope compute` describes existing fits with them");

    for (size_t row = 0; importer->request->dry_run && row < images->count; row++)
        if (row < SHOWN_ROWS || row + 1 == images->count)
            show_row(images, row, importer->progress);
}

static bool append(ds_image_importer *importer, const ds_images_record *old, ds_pool *pool, ds_error *err)
{
    if (!old)
        return ds_fail(err, "%s has no images yet, so leave out --append", ds_store_path(importer->store));
    if (!read_input(importer, old, err))
        return false;
    return ds_importer_append(importer, old, pool, err);
}

static bool run(ds_image_importer *importer, ds_pool *pool, ds_error *err)
{
    ds_store *store = importer->store;
    ds_images_record *old = NULL;
    if (store && !ds_record_get(store, &ds_images_type, DS_KEY(DS_MAIN_SET), &importer->arena, &old, err))
        return false;
    if (importer->request->append)
        return append(importer, old, pool, err);

    importer->old = old;
    if (old)
        importer->images = *old;

    if (!read_input(importer, old, err))
        return false;
    if (importer->request->dry_run) {
        size_t kept = 0;
        return add_labels(importer, &importer->images, &kept, err);
    }

    if (importer->pictured && !ds_thumbnails_stage(importer, pool, err))
        return false;
    return ds_store_write(store, publish, importer, err);
}

bool ds_import_images(ds_store *store, const ds_image_import *import, ds_pool *pool,
                      const ds_progress *progress, ds_error *err)
{
    ds_image_importer importer = {.store = store, .request = import, .progress = progress};
    bool ok = run(&importer, pool, err);
    if (ok)
        report(&importer);
    ds_arena_free(&importer.arena);
    return ok;
}
