#include "scenes/import.h"

#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/metadata.h"
#include "import/removal.h"
#include "scenes/listing.h"
#include "study/extraction.h"

typedef struct {
    ds_arena arena;
    ds_images_record scenes;
    uint64_t old_set; /* 0 if the store has no scenes */
    size_t described_count;
    const ds_sheet **described; /* the tables that `extract` left beside the features */
    const char *otherwise;      /* a model whose other features were extracted in another way */
    size_t dropped;
} importer;

/* A label that either side lacks is no difference. */
static bool labels_agree(const ds_labelling *a, const ds_labelling *b, size_t count)
{
    for (size_t row = 0; b && row < count; row++) {
        const char *first = ds_labelling_class(a, row), *second = ds_labelling_class(b, row);
        if (first && second && !ds_same_name(first, second))
            return false;
    }
    return true;
}

static bool are_same(const ds_images_record *a, const ds_images_record *b)
{
    if (a->count != b->count)
        return false;
    for (size_t row = 0; row < a->count; row++)
        if (!ds_same_name(a->filenames[row], b->filenames[row]))
            return false;

    for (size_t i = 0; i < a->labelling_count; i++)
        if (!labels_agree(&a->labellings[i], ds_images_labelling(b, a->labellings[i].name), a->count))
            return false;
    return true;
}

static bool choose_set(importer *im, ds_store *store, const char *table, const ds_array_import *features,
                       ds_error *err)
{
    if (!ds_scene_set(store, &im->old_set, err))
        return false;
    ds_images_record *old = NULL;
    if (im->old_set && !ds_record_get(store, &ds_images_type, DS_KEY(im->old_set), &im->arena, &old, err))
        return false;

    if (old && are_same(old, &im->scenes)) {
        im->scenes.set = im->old_set;
        return true;
    }
    if (old && !features->replace)
        return ds_fail(err,
                       "the store has other scenes than %s, or has them in another order; --replace drops "
                       "those, and every model's features for them",
                       table);

    if (!features->dry_run)
        return ds_store_new_id(store, &im->scenes.set, err);
    im->scenes.set = UINT64_MAX; /* which no features have */
    return true;
}

static bool find_descriptions(importer *im, const ds_array_import *features, ds_error *err)
{
    for (size_t i = 0; i < features->path_count; i++) {
        const char *path = ds_format(&im->arena, "%s/" DS_EXTRACT_TABLE, features->paths[i]);
        if (access(path, F_OK) != 0)
            continue;

        const ds_sheet *sheet = ds_sheet_read(path, DS_METADATA_KEY, &im->arena, err);
        if (!sheet)
            return false;
        ds_append(&im->arena, im->described, im->described_count, sheet);
    }
    return true;
}

/* With the way in which the model's features for the main set were made. */
static bool compare_extraction(importer *im, const ds_model_record *model, const ds_sheet *sheet, size_t row,
                               ds_error *err)
{
    const char *revision = ds_sheet_text(sheet, row, ds_sheet_find(sheet, DS_REVISION_COLUMN));
    if (*revision && ds_extraction_age_of(model) == DS_EXTRACTION_OUTDATED)
        return ds_fail(
            err,
            "%s was extracted by earlier rules for the store's images than for these scenes; extract "
            "it again first, as `dimscope info %s` shows",
            model->name, model->name);

    const char *recipe = ds_sheet_text(sheet, row, ds_sheet_find(sheet, DS_RECIPE_COLUMN));
    const char *present = ds_model_metadata(model, DS_RECIPE_COLUMN);
    if (present && *recipe && strcmp(present, recipe) != 0)
        im->otherwise = model->name;
    return true;
}

/* What a model says of its features for the main set stands. */
static bool describe(importer *im, ds_store *store, const ds_sheet *sheet, size_t row, ds_error *err)
{
    size_t key = ds_sheet_find(sheet, DS_METADATA_KEY);
    ds_model_record *model = NULL;
    if (!ds_model_find(store, ds_sheet_typed(sheet, row, key), &im->arena, &model, err))
        return false;
    if (!model)
        return true;

    ds_features_record *others = NULL;
    if (!ds_record_get(store, &ds_features_type, DS_KEY(model->id, DS_MAIN_SET), &im->arena, &others, err))
        return false;
    if (others && !compare_extraction(im, model, sheet, row, err))
        return false;

    for (size_t column = 0; column < sheet->column_count; column++) {
        const char *name = sheet->header[column], *value = ds_sheet_text(sheet, row, column);
        if (column == key || !*name || !*value)
            continue;
        bool stands = others && (ds_model_metadata(model, name) || strcmp(name, DS_REVISION_COLUMN) == 0);
        if (!stands && !ds_model_set_metadata(model, name, value, &im->arena, err))
            return false;
    }
    return ds_record_put(store, &ds_model_type, model, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    importer *im = context;
    uint64_t now = 0;
    if (!ds_scene_set(store, &now, err))
        return false;
    if (now != im->old_set)
        return ds_fail(err, "other scenes were imported meanwhile; run this again");

    for (size_t i = 0; i < im->described_count; i++)
        for (size_t row = 0; row < im->described[i]->row_count; row++)
            if (!describe(im, store, im->described[i], row, err))
                return false;
    if (now == im->scenes.set)
        return true;

    if (now && !ds_scenes_count_models(store, now, &im->dropped, err))
        return false;
    if (!ds_imported_set_remove(store, DS_SCENES, err))
        return false;
    return ds_record_put(store, &ds_images_type, &im->scenes, err);
}

static void report(const importer *im, const char *table, const ds_progress *progress)
{
    size_t parameters = im->scenes.labellings[DS_SCENE_PARAMETER].class_count;
    size_t groups = im->scenes.labellings[DS_SCENE_GROUP].class_count;
    ds_note(progress, "%s: %s pictures in %s groups, and %zu parameter%s", table,
            ds_count_text(im->scenes.count).text, ds_count_text(groups).text, parameters,
            ds_plural(parameters));

    if (im->dropped)
        ds_note(progress, "dropped the earlier scenes, and the features of %zu model%s for them", im->dropped,
                ds_plural(im->dropped));
    if (im->otherwise)
        ds_warn(progress,
                "%s was extracted in another way for the store's images than for these scenes; see "
                "`dimscope info %s`",
                im->otherwise, im->otherwise);
}

static bool run(importer *im, ds_store *store, const char *table, const ds_array_import *features,
                const ds_progress *progress, ds_error *err)
{
    if (!ds_scenes_read_listing(table, progress, &im->arena, &im->scenes, err))
        return false;
    if (!choose_set(im, store, table, features, err) || !find_descriptions(im, features, err))
        return false;

    ds_array_import import = *features;
    import.images = &im->scenes;
    import.also = publish;
    import.context = im;
    return ds_import_features(store, &import, progress, err);
}

bool ds_import_scenes(ds_store *store, const char *table, const ds_array_import *features,
                      const ds_progress *progress, ds_error *err)
{
    importer im = {0};
    bool ok = run(&im, store, table, features, progress, err);
    if (ok)
        report(&im, table, progress);
    ds_arena_free(&im.arena);
    return ok;
}
