/* `--append`: the rows that the store lacks go after its own, which keep their numbers. */
#include "import/images/private.h"

#include <string.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "import/images/set_aside.h"
#include "study/originals.h"

typedef struct {
    ds_image_importer *importer; /* its images are the incoming ones, under their own root */
    ds_arena *arena;
    const ds_images_record *old;
    ds_images_record placed; /* the incoming ones, under the store's root */
    size_t *new_rows;        /* of those */
    size_t new_count;
    ds_images_record both;
} appending;

/* Relative to the store's root if it lies there, and else absolute. */
static const char *rebase(const appending *work, const char *path, ds_error *err)
{
    if (!*path || *path == '/')
        return path;
    const char *whole = ds_arena_format(work->arena, err, "%s/%s", work->importer->images.root, path);
    if (!whole)
        return NULL;

    size_t length = strlen(work->old->root);
    bool is_within = ds_text_starts(whole, work->old->root) && whole[length] == '/';
    return is_within ? whole + length + 1 : whole;
}

static bool place_paths(appending *work, ds_error *err)
{
    const ds_images_record *incoming = &work->importer->images;
    work->placed = *incoming;
    if (!*incoming->root || !*work->old->root || strcmp(incoming->root, work->old->root) == 0)
        return true;
    if (!ds_is_directory(incoming->root) && !ds_text_ends(incoming->root, DS_ZIP_ENDING))
        return ds_fail(err, "%s must be named *" DS_ZIP_ENDING ", for its pictures to be found again",
                       incoming->root);

    work->placed.paths = ds_new(work->arena, const char *, incoming->count, err);
    if (!work->placed.paths)
        return false;
    for (size_t row = 0; row < incoming->count; row++) {
        work->placed.paths[row] = rebase(work, incoming->paths[row], err);
        if (!work->placed.paths[row])
            return false;
    }
    return true;
}

static bool has_class(const ds_labelling *labelling, const char *name)
{
    for (size_t i = 0; i < labelling->class_count; i++)
        if (strcmp(labelling->classes[i], name) == 0)
            return true;
    return false;
}

/* The one folder that holds all incoming pictures, if it can be meant as a category; else "". */
static const char *lone_category(const appending *work)
{
    const ds_images_record *incoming = &work->importer->images;
    char *folder = ds_format(work->arena, "%s/%s", incoming->root, incoming->paths[0]);
    ds_text_cut(folder, "/");
    const char *name = ds_path_name(folder);

    const char *placed = work->placed.paths[0];
    bool is_subfolder = strchr(incoming->paths[0], '/') || (*placed != '/' && strchr(placed, '/'));
    return is_subfolder || has_class(&work->old->categories, name) ? name : "";
}

/* A first import takes a single folder for a wrapper, but here it is one more category. */
static bool give_lone_category(appending *work, ds_error *err)
{
    ds_images_record *placed = &work->placed;
    if (!work->importer->labels_are_folders || placed->categories.class_count)
        return true;
    if (!work->old->categories.class_count)
        return true;

    const char **texts = ds_new(work->arena, const char *, placed->count, err);
    if (!texts)
        return false;
    const char *name = lone_category(work);
    for (size_t row = 0; row < placed->count; row++)
        texts[row] = name;
    return ds_labelling_make("category", texts, placed->count, work->arena, &placed->categories, err);
}

/* A picture that has the name of one of the store's must be that one. */
static bool check_namesake(const appending *work, ds_originals *files, size_t row, size_t known,
                           ds_error *err)
{
    uint64_t hash = ds_images_picture_hash(work->old, known);
    const char *path = work->importer->images.paths[row];
    if (!files || !hash || !*path)
        return true;

    ds_arena scratch = {0};
    size_t size = 0;
    const void *bytes = ds_originals_load(files, row, &scratch, &size, err);
    bool ok = bytes != NULL;
    if (ok && ds_original_hash(bytes, size) != hash)
        ok = ds_fail(err, "%s is not the picture that the store has under that name; rename it", path);

    ds_arena_free(&scratch);
    return ok;
}

static bool sort_out_rows(appending *work, ds_originals *files, ds_error *err)
{
    const ds_images_record *old = work->old, *placed = &work->placed;
    const char **old_names = ds_images_names(old, work->arena, err);
    const char **names = ds_images_names(placed, work->arena, err);
    if (!old_names || !names)
        return false;

    size_t *by_name = ds_find_equal_texts(names, placed->count, old_names, old->count, work->arena, err);
    size_t *by_path =
        ds_find_equal_texts(placed->paths, placed->count, old->paths, old->count, work->arena, err);
    work->new_rows = ds_new(work->arena, size_t, placed->count, err);
    if (!by_name || !by_path || !work->new_rows)
        return false;

    for (size_t row = 0; row < placed->count; row++) {
        bool is_same_file = *placed->paths[row] && by_path[row] != DS_NONE;
        if (is_same_file)
            continue;

        if (by_name[row] == DS_NONE)
            work->new_rows[work->new_count++] = row;
        else if (!check_namesake(work, files, row, by_name[row], err))
            return false;
    }
    return true;
}

static bool find_new_rows(appending *work, ds_error *err)
{
    const ds_images_record *incoming = &work->importer->images;
    if (!work->importer->pictured)
        return sort_out_rows(work, NULL, err);

    ds_originals *files = ds_originals_of(NULL, incoming, NULL, err);
    if (!files)
        return false;
    bool ok = sort_out_rows(work, files, err);
    ds_originals_close(files);
    return ok;
}

/* Gives `added` thumbnails and hashes of its own, if any of its rows has a picture. */
static bool read_pictures(appending *work, ds_images_record *added, ds_pool *pool, ds_error *err)
{
    ds_image_importer *importer = work->importer;
    ds_images_record incoming = importer->images;
    if (!ds_images_pick(&incoming, work->new_rows, work->new_count, work->arena, &importer->images, err))
        return false;

    bool has_path = false;
    for (size_t row = 0; row < added->count; row++)
        has_path |= *added->paths[row] != '\0';
    if (!importer->pictured || !has_path) {
        if (work->old->thumbnails.id)
            ds_warn(importer->progress, "the new images have no pictures; --root says where they are");
        return true;
    }

    if (importer->request->dry_run)
        return true;
    if (!ds_thumbnails_stage(importer, pool, err))
        return false;

    added->thumbnails = importer->images.thumbnails;
    added->thumbnail_ends = importer->images.thumbnail_ends;
    added->picture_hashes = importer->images.picture_hashes;
    return true;
}

static bool join_thumbnails(appending *work, const ds_images_record *added, ds_error *err)
{
    ds_store *store = work->importer->store;
    const ds_blob *old = &work->old->thumbnails;
    work->both.thumbnails = *old;
    if (!added->thumbnails.id)
        return true;

    ds_blob_writer *writer = ds_blob_begin(store, err);
    bool ok = writer != NULL;
    if (ok)
        ok = ds_blob_append_from(writer, store, old, 0, old->size, err);
    if (ok)
        ok = ds_blob_append_from(writer, store, &added->thumbnails, 0, added->thumbnails.size, err);
    return ds_blob_end(writer, ok, &work->both.thumbnails, err);
}

static bool combine(appending *work, ds_pool *pool, ds_error *err)
{
    ds_images_record added;
    if (!ds_images_pick(&work->placed, work->new_rows, work->new_count, work->arena, &added, err))
        return false;
    if (!read_pictures(work, &added, pool, err))
        return false;

    if (!ds_images_concatenate(work->old, &added, work->arena, &work->both, err))
        return false;
    if (!*work->old->root)
        work->both.root = added.root;
    if (!ds_images_check_distinct(&work->both, work->importer->request->path, work->arena, err))
        return false;
    return join_thumbnails(work, &added, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    const appending *work = context;
    if (!ds_results_set_aside(store, err))
        return false;
    return ds_record_put(store, &ds_images_type, &work->both, err);
}

static void warn_of_missing_labels(const appending *work, const ds_labelling *labelling)
{
    size_t old_labelled = 0, new_labelled = 0;
    for (size_t row = 0; row < work->both.count; row++) {
        if (ds_labelling_class(labelling, row))
            ++*(row < work->old->count ? &old_labelled : &new_labelled);
    }

    if (old_labelled && !new_labelled)
        ds_warn(work->importer->progress, "the new rows have no %s; `dimscope import %s TABLE` attaches it",
                labelling->name, work->old->are_texts ? "items" : "images");
}

static void report(const appending *work)
{
    const ds_progress *progress = work->importer->progress;
    const ds_images_record *both = &work->both;
    size_t first = work->old->count;
    const char *category = ds_labelling_class(&both->categories, first);

    ds_note(progress, "%s %s %s%s; the first is row %zu, %.100s%s%s",
            work->importer->request->dry_run ? "would append" : "appended",
            ds_count_text(work->new_count).text, ds_images_noun(both), ds_plural(work->new_count), first,
            both->filenames[first], category ? " in " : "", category ? category : "");

    warn_of_missing_labels(work, &both->categories);
    for (size_t i = 0; i < both->labelling_count; i++)
        warn_of_missing_labels(work, &both->labellings[i]);
}

bool ds_importer_append(ds_image_importer *importer, const ds_images_record *old, ds_pool *pool,
                        ds_error *err)
{
    appending work = {.importer = importer, .arena = &importer->arena, .old = old};
    if (!place_paths(&work, err) || !give_lone_category(&work, err) || !find_new_rows(&work, err))
        return false;

    size_t known = work.placed.count - work.new_count;
    if (known)
        ds_note(importer->progress, "%s: passed over %s %s%s that the store has", importer->request->path,
                ds_count_text(known).text, ds_images_noun(old), ds_plural(known));
    if (!work.new_count) {
        importer->images = *old;
        return true;
    }

    if (!combine(&work, pool, err))
        return false;
    if (!importer->request->dry_run && !ds_store_write(importer->store, publish, &work, err))
        return false;

    importer->images = work.both;
    report(&work);
    return ds_results_tell_fate(importer->store, importer->progress, err);
}
