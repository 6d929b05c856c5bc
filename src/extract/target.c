#include "extract/target.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "extract/folder.h"
#include "format/npy.h"
#include "import/arrays/features.h"
#include "store/earlier.h"
#include "study/extraction.h"

void ds_product_describe(ds_product *product, const char *column, const char *value, ds_arena *arena)
{
    ds_metadatum datum = {ds_copy_text(arena, column), ds_copy_text(arena, value)};
    for (size_t i = 0; i < product->metadata_count; i++) {
        if (!strcmp(product->metadata[i].column, column)) {
            product->metadata[i] = datum;
            return;
        }
    }
    ds_append(arena, product->metadata, product->metadata_count, datum);
}

bool ds_target_check(ds_target *target, ds_error *err)
{
    if (!target->request->output)
        return true;
    return ds_folder_check(target, err);
}

bool ds_target_find(ds_target *target, const char *name, ds_namesake *namesake, ds_error *err)
{
    *namesake = (ds_namesake){0};
    if (target->request->output)
        return ds_folder_find(target, name, namesake, err);

    ds_model_record *model = NULL;
    if (!ds_model_find(target->store, name, target->arena, &model, err))
        return false;
    if (!model)
        return true;

    ds_features_record *features = NULL;
    ds_key key = DS_KEY(model->id, DS_MAIN_SET);
    if (!ds_record_get(target->store, &ds_features_type, key, target->arena, &features, err))
        return false;

    if (!features) {
        if (!ds_earlier_features_get(target->store, model->id, target->arena, &features, err))
            return false;
        namesake->earlier = features;
    }

    namesake->model = model;
    namesake->recipe = features ? features->source : NULL;
    return true;
}

bool ds_target_begin(ds_target *target, ds_product *product, ds_dtype type, ds_error *err)
{
    /* Beside its destination, since /tmp is often small. */
    const char *folder = target->request->output ? target->request->output : ds_store_path(target->store);
    if (!ds_make_directories(folder, err))
        return false;

    char *path = ds_format(target->arena, "%s/.extract-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return ds_fail_errno(err, "cannot write in %s", folder);
    unlink(path);

    product->rows = fdopen(file, "w+");
    if (!product->rows) {
        close(file);
        return ds_fail_errno(err, "cannot write in %s", folder);
    }

    char header[DS_NPY_HEADER_SIZE];
    ds_npy_header(header, type, target->feed->count, product->columns);
    fwrite(header, 1, sizeof header, product->rows);
    return true;
}

static bool keep_in_store(ds_target *target, const ds_product *product, const ds_progress *progress,
                          ds_error *err)
{
    const char *path = ds_format(target->arena, "/dev/fd/%d", fileno(product->rows));
    ds_array_import import = {
        .path_count = 1,
        .paths = &path,
        .name = product->name,
        .in_order = true,
        .replace = product->replaces,
        .outside = product->outside,
        .source = product->recipe,
        .metadata_count = product->metadata_count,
        .metadata = product->metadata,
    };
    return ds_import_features(target->store, &import, progress, err);
}

/* The rest of a continued model's metadata stays as the user may have changed it. */
static void keep_only_inputs(ds_product *product)
{
    size_t kept = 0;
    for (size_t i = 0; i < product->metadata_count; i++)
        if (!strcmp(product->metadata[i].column, DS_INPUTS_COLUMN))
            product->metadata[kept++] = product->metadata[i];
    product->metadata_count = kept;
}

bool ds_target_keep(ds_target *target, ds_product *product, const ds_progress *progress, ds_error *err)
{
    if (fflush(product->rows) || ferror(product->rows))
        return ds_fail_errno(err, "cannot write the features of %s", product->name);

    ds_product_describe(product, DS_RECIPE_COLUMN, product->recipe, target->arena);
    if (product->earlier)
        keep_only_inputs(product);

    if (target->request->output)
        return ds_folder_keep(target, product, err);
    return keep_in_store(target, product, progress, err);
}
