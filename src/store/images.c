#include "store/images.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/unicode.h"

static void code_labelling(ds_codec *codec, ds_labelling *labelling, size_t rows)
{
    ds_code_text(codec, &labelling->name);
    ds_code_size(codec, &labelling->class_count);
    ds_code_texts(codec, &labelling->classes, labelling->class_count);
    ds_code_array(codec, &labelling->of_row, rows);
}

static void code_images(ds_codec *codec, void *record)
{
    ds_images_record *images = record;
    ds_code_text(codec, &images->name);
    ds_code_size(codec, &images->count);
    ds_code_texts(codec, &images->filenames, images->count);

    code_labelling(codec, &images->categories, images->count);
    ds_code_list(codec, &images->labellings, &images->labelling_count);
    for (size_t i = 0; i < images->labelling_count; i++)
        code_labelling(codec, &images->labellings[i], images->count);

    ds_code_text(codec, &images->root);
    ds_code_texts(codec, &images->paths, images->count);
    ds_code_blob(codec, &images->thumbnails);
    ds_code_array(codec, &images->thumbnail_ends, images->count);
    if (ds_code_has_more(codec))
        ds_code_array(codec, &images->picture_hashes, images->count);
    if (ds_code_has_more(codec))
        ds_code_bool(codec, &images->are_texts);
}

const ds_record_type ds_images_type = {
    .tag = 'I', .name = "images", .size = sizeof(ds_images_record), .code = code_images};

bool ds_scene_set(ds_store *store, uint64_t *set, ds_error *err)
{
    ds_arena arena = {0};
    ds_key *keys = NULL;
    size_t count = 0;
    bool ok = ds_record_keys(store, &ds_images_type, &arena, &keys, &count, err);
    *set = ok && count ? keys[count - 1].part[0] : 0;
    ds_arena_free(&arena);
    return ok;
}

const char *ds_images_noun(const ds_images_record *images)
{
    return images->are_texts ? "item" : "image";
}

const ds_labelling *ds_images_labelling(const ds_images_record *images, const char *name)
{
    const ds_labelling *found = NULL;
    if (ds_same_word(name, "category"))
        found = &images->categories;
    for (size_t i = 0; !found && i < images->labelling_count; i++)
        if (ds_same_word(name, images->labellings[i].name))
            found = &images->labellings[i];
    return found && found->class_count ? found : NULL;
}

const char *ds_labelling_class(const ds_labelling *labelling, size_t row)
{
    bool labelled = labelling->class_count && labelling->of_row[row] != DS_UNLABELLED;
    return labelled ? labelling->classes[labelling->of_row[row]] : NULL;
}

/* The end of the path from the last folder of that name, or NULL. */
static const char *from_folder(const char *path, const char *folder)
{
    const char *found = NULL;
    size_t length = strlen(folder);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(path, '/')) {
        if ((size_t)(slash - path) == length && ds_text_starts(path, folder))
            found = path;
        path = slash + 1;
    }
    return found;
}

static const char *name_of(const ds_images_record *images, const ds_labelling *splits, size_t row,
                           ds_arena *arena, ds_error *err)
{
    const char *file = ds_compose(arena, images->filenames[row]);
    const char *category = ds_labelling_class(&images->categories, row);
    const char *name = file;
    if (category)
        name = ds_arena_format(arena, err, "%s/%s", ds_compose(arena, category), file);
    if (!name || !images->paths || !images->paths[row])
        return name;

    const char *path = ds_compose(arena, images->paths[row]);
    if (!strchr(path, '/') || !ds_text_ends(path, file))
        return name;

    /* A table may give categories that are not the pictures' folders; then the recorded path says more. */
    const char *split = splits ? ds_labelling_class(splits, row) : NULL;
    const char *within_split = split ? from_folder(path, split) : NULL;
    if (within_split && (!category || from_folder(within_split, category)))
        return within_split;
    if (within_split || !ds_text_ends(path, name))
        return path;
    return name;
}

const char **ds_images_names(const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    const char **names = ds_new(arena, const char *, images->count, err);
    if (!names)
        return NULL;

    const ds_labelling *splits = ds_images_labelling(images, DS_SPLIT_LABEL);
    for (size_t row = 0; row < images->count; row++) {
        names[row] = name_of(images, splits, row, arena, err);
        if (!names[row])
            return NULL;
    }
    return names;
}

uint64_t ds_images_category_hash(const ds_images_record *images)
{
    const ds_labelling *categories = &images->categories;
    if (!categories->class_count)
        return 0;
    return ds_hash_bytes(categories->class_count, categories->of_row,
                         images->count * sizeof *categories->of_row);
}

uint64_t ds_images_picture_hash(const ds_images_record *images, size_t row)
{
    return images->picture_hashes ? images->picture_hashes[row] : 0;
}

static uint64_t thumbnail_start(const ds_images_record *images, size_t row)
{
    return row ? images->thumbnail_ends[row - 1] : 0;
}

bool ds_images_has_thumbnail(const ds_images_record *images, size_t row)
{
    return images->thumbnails.id && images->thumbnail_ends[row] > thumbnail_start(images, row);
}

bool ds_thumbnail_read(ds_store *store, const ds_images_record *images, size_t row, ds_arena *arena,
                       void **bytes, size_t *size, ds_error *err)
{
    *bytes = NULL;
    *size = 0;
    if (!images->thumbnails.id)
        return true;

    uint64_t start = thumbnail_start(images, row);
    *size = images->thumbnail_ends[row] - start;
    *bytes = ds_arena_alloc(arena, *size, 1, err);
    if (!*bytes)
        return false;
    return ds_blob_read(store, &images->thumbnails, start, *size, *bytes, err);
}
