#include "store/images.h"

#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"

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

const ds_labelling *ds_images_labelling(const ds_images_record *images, const char *name)
{
    if (!strcasecmp(name, "category"))
        return images->categories.class_count ? &images->categories : NULL;
    const ds_labelling *found = NULL;
    for (size_t i = 0; !found && i < images->labelling_count; i++)
        if (!strcasecmp(name, images->labellings[i].name))
            found = &images->labellings[i];
    return found && found->class_count ? found : NULL;
}

const char *ds_labelling_class(const ds_labelling *labelling, size_t row)
{
    bool labelled = labelling->class_count && labelling->of_row[row] != DS_UNLABELLED;
    return labelled ? labelling->classes[labelling->of_row[row]] : NULL;
}

/* A table may give categories that are not the pictures' folders; then the recorded path says more. */
static const char *name_of(const ds_images_record *images, size_t row, ds_arena *arena, ds_error *err)
{
    const char *name = images->filenames[row], *category = ds_labelling_class(&images->categories, row);
    const char *original = images->paths && images->paths[row] ? images->paths[row] : "";
    const char *path =
        category && !strchr(name, '/') ? ds_arena_format(arena, err, "%s/%s", category, name) : name;
    return path && strchr(original, '/') && ds_text_ends(original, name) && !ds_text_ends(original, path)
               ? original
               : path;
}

const char **ds_images_names(const ds_images_record *images, ds_arena *arena, ds_error *err)
{
    const char **names = ds_new(arena, const char *, images->count, err);
    for (size_t row = 0; names && row < images->count; row++)
        if (!(names[row] = name_of(images, row, arena, err)))
            return NULL;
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

bool ds_thumbnail_read(ds_store *store, const ds_images_record *images, size_t row, ds_arena *arena,
                       void **bytes, size_t *size, ds_error *err)
{
    *bytes = NULL;
    *size = 0;
    if (!images->thumbnails.id)
        return true;
    uint64_t start = row ? images->thumbnail_ends[row - 1] : 0;
    *size = images->thumbnail_ends[row] - start;
    return (*bytes = ds_arena_alloc(arena, *size, 1, err)) &&
           ds_blob_read(store, &images->thumbnails, start, *size, *bytes, err);
}
