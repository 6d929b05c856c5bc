#include "dimscope/store/images.h"

#include <strings.h>

#include "dimscope/base/hash.h"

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

const ds_labelling *ds_images_labelling(const ds_images_record *images, const char *name)
{
    const ds_labelling *found = strcasecmp(name, "category") ? NULL : &images->categories;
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
