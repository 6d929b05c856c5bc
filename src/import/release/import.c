/* The steps of the import: say what there is, stage each model, then publish all in one transaction. */
#include <stdio.h>

#include "base/small.h"
#include "base/text.h"
#include "compute/embedding.h"
#include "import/arrays/features.h"
#include "import/release/release.h"
#include "store/published.h"

ds_sheet *ds_release_sheet(ds_release *release, size_t file, const char *key, ds_error *err)
{
    ds_source *source = ds_tree_source(release->layout.tree, file, err);
    ds_sheet *sheet = source ? ds_sheet_load(source, key, &release->arena, err) : NULL;
    ds_source_close(source);
    return sheet;
}

static void list_features(ds_release *release)
{
    const ds_tree *tree = release->layout.tree;
    for (size_t i = 0; i < release->model_count; i++) {
        size_t file = ds_release_features(&release->layout, release->models[i].folder);
        if (file == DS_NONE)
            continue;
        if (ds_tree_is_zip(tree)) {
            ds_warn(release->progress, "features are read from a folder only; unpack %s to import them",
                    ds_tree_name(tree));
            return;
        }

        const char *path =
            ds_format(&release->arena, "%s/%s", release->request->path, ds_tree_path(tree, file));
        ds_append(&release->arena, release->features, release->feature_count, path);
    }
}

static void say_lacking(const ds_release *release, size_t having, const char *what, const char *so)
{
    if (having == 0)
        ds_note(release->progress, "  no %s, so %s", what, so);
    else if (having < release->model_count)
        ds_note(release->progress, "  no %s for %zu of the models, so for those %s", what,
                release->model_count - having, so);
}

static void say_contents(const ds_release *release)
{
    const ds_release_layout *layout = &release->layout;
    size_t all = release->model_count, with_seeds = 0;
    for (size_t i = 0; i < all; i++)
        if (release->models[i].seed_count > 1)
            with_seeds++;

    ds_note(release->progress, "%s: %zu model%s at rank %zu, on the %s images of %s",
            ds_tree_name(layout->tree), all, ds_plural(all), layout->rank,
            ds_count_text(release->listed_images).text, layout->dataset);

    say_lacking(release, release->images->thumbnails.id ? all : 0, "pictures",
                "grids are empty until `dimscope import images DIR` attaches them");
    say_lacking(release, release->feature_count, "features",
                "there is no refit, delta_r2, CKA or RSA until `dimscope import features` adds them");
    say_lacking(release, with_seeds, "other seeds", "there is no stability ceiling");
    say_lacking(release, layout->selection == DS_NONE ? 0 : all, "table of bandwidths",
                "stability and explained variance are unknown");
    say_lacking(release, release->metadata ? all : 0, "metadata",
                "models cannot be grouped until `dimscope import metadata` adds it");
    say_lacking(release, layout->ratings_count ? all : 0, "ratings", "no dimension has a label yet");
}

static bool stage_models(ds_release *release, double share, ds_error *err)
{
    for (size_t i = 0; i < release->model_count; i++) {
        ds_release_model *model = &release->models[i];
        double fraction = share * (double)i / (double)release->model_count;
        if (!ds_progress_report(release->progress, fraction, err, "%s", model->name))
            return false;
        if (!ds_release_stage_model(release, model, err))
            return false;
    }
    return true;
}

static bool publish_fit(const ds_release *release, ds_release_model *model, ds_error *err)
{
    if (model->unchanged)
        return true;

    bool may_replace = release->request->replace;
    if (!may_replace &&
        !ds_record_require_unchanged(release->store, &ds_fit_type, model->fit.key, model->seen, err))
        return false;
    return ds_embedding_publish(release->store, &model->fit, err);
}

static bool publish_model(const ds_release *release, ds_release_model *model, ds_arena *scratch,
                          ds_error *err)
{
    ds_store *store = release->store;
    ds_model_record *record = NULL;
    if (!ds_model_ensure(store, model->name, false, scratch, &record, err))
        return false;
    if (model->is_new) {
        record->outside = model->outside;
        if (!ds_record_put(store, &ds_model_type, record, err))
            return false;
    }

    model->fit.model = record->id;
    if (!publish_fit(release, model, err))
        return false;
    if (!model->published)
        return true;

    ds_published_record published = {.key = model->fit.key,
                                     .fit = model->fit.w.hash,
                                     .width = model->fit.width,
                                     .universality = model->published};
    return ds_record_put(store, &ds_published_type, &published, err);
}

static bool publish_images(const ds_release *release, ds_arena *scratch, ds_error *err)
{
    ds_images_record *present = NULL;
    if (!ds_record_get(release->store, &ds_images_type, DS_KEY(DS_MAIN_SET), scratch, &present, err))
        return false;
    if (present)
        return ds_fail(err, "the store got its images during the import; run it again");
    return ds_record_put(release->store, &ds_images_type, release->images, err);
}

static bool publish_images_and_models(ds_release *release, ds_error *err)
{
    ds_arena scratch = {0};
    bool ok = !release->new_images || publish_images(release, &scratch, err);
    for (size_t i = 0; ok && i < release->model_count; i++)
        ok = publish_model(release, &release->models[i], &scratch, err);
    ds_arena_free(&scratch);
    return ok;
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    ds_release *release = context;
    if (!publish_images_and_models(release, err))
        return false;

    for (size_t i = 0; i < release->layout.ratings_count; i++)
        if (!ds_ratings_publish(store, &release->ratings[i], err))
            return false;
    if (release->metadata &&
        !ds_metadata_apply(store, release->metadata, (ds_metadata_mode){0}, &release->described, err))
        return false;

    ds_settings_record settings;
    if (!ds_settings_get(store, &settings, err))
        return false;
    settings.from_release = true;
    return ds_record_put(store, &ds_settings_type, &settings, err);
}

static bool publish_with_features(ds_release *release, double from, ds_error *err)
{
    ds_array_import import = {.path_count = release->feature_count,
                              .paths = release->features,
                              .row_names = release->new_images ? NULL : &release->row_names,
                              .in_order = release->new_images,
                              .replace = release->request->replace,
                              .images = release->images,
                              .also = publish,
                              .context = release};
    ds_progress part = ds_progress_part(release->progress, from, 1);
    return ds_import_features(release->store, &import, &part, err);
}

static void warn_of_dead_columns(const ds_release *release)
{
    size_t count = 0, first = 0;
    const char *model = NULL;
    for (size_t i = release->model_count; i-- > 0;) {
        for (size_t dim = release->models[i].fit.width; dim-- > 0;) {
            if (release->models[i].fit.dims[dim].dead) {
                count++;
                model = release->models[i].name;
                first = dim;
            }
        }
    }

    if (model)
        ds_warn(release->progress, "%zu dead (all-zero) dimension%s, such as %s:%zu, will score 0", count,
                ds_plural(count), model, first);
}

/* Models that the store had before stay in the reference set, and so move the published scores. */
static bool warn_of_other_peers(ds_release *release, ds_error *err)
{
    ds_model_record *models = NULL;
    size_t count = 0, others = 0;
    const char *name = NULL;
    if (!ds_record_list(release->store, &ds_model_type, DS_KEY(0), 0, &release->arena, &models, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        if (models[i].outside || ds_release_find(release, models[i].name))
            continue;
        if (!name)
            name = models[i].name;
        others++;
    }

    if (name)
        ds_warn(release->progress,
                "the reference set also has %zu model%s that the release lacks, so its scores will differ "
                "from the published ones; see `dimscope reference remove %s`",
                others, ds_plural(others), name);
    return true;
}

static bool say_outcome(ds_release *release, ds_error *err)
{
    ds_settings_record settings;
    if (!ds_settings_get(release->store, &settings, err) || !warn_of_other_peers(release, err))
        return false;
    warn_of_dead_columns(release);
    if (release->metadata)
        ds_metadata_report(release->metadata, &release->described, release->progress);

    size_t changed = 0, rank = release->layout.rank;
    for (size_t i = 0; i < release->model_count; i++)
        if (!release->models[i].unchanged)
            changed++;
    if (changed < release->model_count)
        ds_note(release->progress, "the store had %zu of these embeddings already",
                release->model_count - changed);

    ds_short_text option = {""};
    if (rank != settings.default_rank)
        snprintf(option.text, sizeof option.text, " --rank %zu", rank);
    ds_note(release->progress,
            "imported %zu embedding%s and %s rating%s; `dimscope compute%s%s` matches them", changed,
            ds_plural(changed), ds_count_text(release->rating_count).text, ds_plural(release->rating_count),
            option.text, release->match_options);
    return true;
}

static bool survey(ds_release *release, ds_error *err)
{
    if (!ds_release_choose_models(release, err) || !ds_release_read_images(release, err))
        return false;

    if (release->layout.metadata != DS_NONE) {
        release->metadata = ds_release_sheet(release, release->layout.metadata, DS_METADATA_KEY, err);
        if (!release->metadata)
            return false;
    }
    if (!release->request->no_features)
        list_features(release);
    return true;
}

static bool stage_and_publish(ds_release *release, ds_error *err)
{
    /* A model's features take some ten times as long to read as its embedding. */
    double share =
        (double)release->model_count / (double)(release->model_count + 10 * release->feature_count);
    if (!stage_models(release, share, err) || !ds_release_stage_ratings(release, err))
        return false;

    if (release->feature_count)
        return publish_with_features(release, share, err);
    return ds_store_write(release->store, publish, release, err);
}

static bool run(ds_release *release, ds_tree *tree, ds_error *err)
{
    const ds_release_import *request = release->request;
    if (!ds_release_layout_find(&release->layout, tree, request->dataset, request->rank, &release->arena,
                                err))
        return false;
    if (!survey(release, err))
        return false;

    say_contents(release);
    if (request->dry_run)
        return true;

    if (!stage_and_publish(release, err))
        return false;
    return say_outcome(release, err);
}

bool ds_import_release(ds_store *store, const ds_release_import *import, const ds_progress *progress,
                       ds_error *err)
{
    ds_tree *tree = ds_tree_open(import->path, err);
    if (!tree)
        return false;

    ds_release release = {.store = store, .request = import, .progress = progress};
    bool ok = run(&release, tree, err);
    ds_arena_free(&release.arena);
    ds_tree_close(tree);
    return ok;
}
