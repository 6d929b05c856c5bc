/* Chooses the rows, and takes the images, the scenes and what describes the study as a whole. Fits, matches,
 * names, results and jobs are of all the images, and stay behind. */
#include "import/subset/private.h"

#include "base/file.h"
#include "import/images/rows.h"
#include "store/input.h"
#include "study/tables.h"
#include "table/query.h"

enum { LEAST_IMAGES = 3 };

static bool choose_rows(ds_subset *subset, const char *where, ds_error *err)
{
    const ds_images_record *images = subset->study->images;
    const ds_table *table = ds_images_table(subset->study, &subset->arena, err);
    ds_selection chosen;
    if (!table || !ds_select(&chosen, table, where, NULL, &subset->arena, err))
        return false;
    if (chosen.count < LEAST_IMAGES)
        return ds_fail(err, "--where leaves %zu of the %s %ss, and a study needs at least %d", chosen.count,
                       ds_count_text(images->count).text, ds_images_noun(images), LEAST_IMAGES);

    subset->rows = chosen.rows;
    subset->count = chosen.count;
    subset->place_of_row = ds_new(&subset->arena, size_t, images->count, err);
    if (!subset->place_of_row)
        return false;

    for (size_t row = 0; row < images->count; row++)
        subset->place_of_row[row] = DS_NONE;
    for (size_t i = 0; i < chosen.count; i++)
        subset->place_of_row[chosen.rows[i]] = i;
    return true;
}

static bool cut_thumbnails(ds_subset *subset, ds_error *err)
{
    const ds_images_record *all = subset->study->images;
    if (!all->thumbnails.id)
        return true;

    ds_blob_writer *writer = ds_blob_begin(subset->to, err);
    bool ok = writer != NULL;
    uint64_t end = 0;
    for (size_t i = 0; ok && i < subset->count; i++) {
        size_t row = subset->rows[i];
        uint64_t start = row ? all->thumbnail_ends[row - 1] : 0;
        uint64_t size = all->thumbnail_ends[row] - start;

        ok = ds_blob_append_from(writer, subset->from, &all->thumbnails, start, size, err);
        end += size;
        subset->images.thumbnail_ends[i] = end;
    }
    return ds_blob_end(writer, ok, &subset->images.thumbnails, err);
}

static bool take_images(ds_subset *subset, ds_error *err)
{
    const ds_images_record *all = subset->study->images;
    if (!ds_images_pick(all, subset->rows, subset->count, &subset->arena, &subset->images, err))
        return false;
    if (!cut_thumbnails(subset, err))
        return false;
    return ds_subset_stage(subset, &ds_images_type, &subset->images, err);
}

/* They are pictures of their own, and come whole. */
static bool take_scenes(ds_subset *subset, ds_error *err)
{
    uint64_t set = subset->study->scene_set;
    ds_images_record *scenes = NULL;
    if (set && !ds_record_get(subset->from, &ds_images_type, DS_KEY(set), &subset->arena, &scenes, err))
        return false;
    if (!scenes)
        return true;

    if (!ds_store_new_id(subset->to, &subset->scene_set, err))
        return false;
    scenes->set = subset->scene_set;
    if (!ds_subset_copy_blob(subset, &scenes->thumbnails, err))
        return false;
    return ds_subset_stage(subset, &ds_images_type, scenes, err);
}

static bool copy_plain_records(ds_subset *subset, const ds_record_type *type, ds_error *err)
{
    const char *records = NULL;
    size_t count = 0;
    if (!ds_record_list(subset->from, type, DS_KEY(0), 0, &subset->arena, (void *)&records, &count, err))
        return false;

    for (size_t i = 0; i < count; i++)
        if (!ds_subset_stage(subset, type, records + i * type->size, err))
            return false;
    return true;
}

/* The study's categories that the subset still has, in its own order of them. */
static size_t *list_categories(ds_subset *subset, ds_error *err)
{
    const ds_labelling *own = &subset->images.categories, *all = &subset->study->images->categories;
    return ds_find_equal_texts(own->classes, own->class_count, all->classes, all->class_count, &subset->arena,
                               err);
}

static bool cut_described_items(ds_subset *subset, ds_words_record *words, ds_error *err)
{
    bool of_categories = words->described == DS_DESCRIBED_CATEGORIES;
    const size_t *items = of_categories ? list_categories(subset, err) : subset->rows;
    size_t count = of_categories ? subset->images.categories.class_count : subset->count;
    int32_t *item_of_image = ds_new(&subset->arena, int32_t, subset->count, err);
    if (!items || !item_of_image)
        return false;
    if (!ds_subset_cut_blob(subset, &words->items, 1, words->item_count, items, count, err))
        return false;

    for (size_t i = 0; i < subset->count; i++) {
        item_of_image[i] = of_categories ? subset->images.categories.of_row[i] : (int32_t)i;
        if (words->item_of_image[subset->rows[i]] == DS_UNLABELLED)
            item_of_image[i] = DS_UNLABELLED;
    }

    words->item_count = count;
    words->image_count = subset->count;
    words->item_of_image = item_of_image;
    words->made.inputs = ds_words_inputs(&subset->images, words->described);
    return true;
}

/* A stale record stays so, and is taken for the sake of the user's vocabulary. */
static bool take_words(ds_subset *subset, ds_error *err)
{
    ds_words_record *words = NULL;
    if (!ds_record_get(subset->from, &ds_words_type, DS_KEY(0), &subset->arena, &words, err))
        return false;
    if (!words)
        return true;

    bool loses_its_items =
        words->described == DS_DESCRIBED_CATEGORIES && !subset->images.categories.class_count;
    if (subset->study->words && !loses_its_items) {
        if (!cut_described_items(subset, words, err))
            return false;
    } else {
        words->made.inputs = ds_subset_inputs(subset, words->made.inputs);
        if (!ds_subset_copy_blob(subset, &words->items, err))
            return false;
    }

    if (!ds_subset_copy_blob(subset, &words->vocabulary, err))
        return false;
    return ds_subset_stage(subset, &ds_words_type, words, err);
}

/* One that a killed `subset` has left has no records, and may be filled. */
static bool require_empty(ds_store *store, ds_error *err)
{
    uint64_t generation = 0;
    if (!ds_store_generation(store, &generation, err))
        return false;
    if (generation)
        return ds_fail(err, "there is already a store %s; give -o a new name", ds_store_path(store));
    return true;
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    const ds_subset *subset = context;
    if (!require_empty(store, err))
        return false;

    for (size_t i = 0; i < subset->staged_count; i++)
        if (!ds_record_put(store, subset->staged[i].type, subset->staged[i].record, err))
            return false;
    return true;
}

static bool fill(ds_subset *subset, ds_error *err)
{
    if (!require_empty(subset->to, err))
        return false;
    if (!take_images(subset, err) || !take_scenes(subset, err) || !take_words(subset, err))
        return false;
    if (!copy_plain_records(subset, &ds_settings_type, err))
        return false;
    if (!copy_plain_records(subset, &ds_input_file_type, err))
        return false;

    if (!ds_subset_take_measured(subset, err) || !ds_subset_take_models(subset, err))
        return false;
    return ds_store_write(subset->to, publish, subset, err);
}

static bool make(ds_subset *subset, const char *where, const char *path, ds_error *err)
{
    if (!ds_study_need_images(subset->study, err) || !choose_rows(subset, where, err))
        return false;
    if (ds_is_same_file(path, ds_store_path(subset->from)))
        return ds_fail(err, "%s is this very store; give -o a new name", path);

    subset->to = ds_store_open(path, DS_CREATE, subset->progress, err);
    if (!subset->to)
        return false;
    bool ok = fill(subset, err);
    ds_store_close(subset->to);
    return ok;
}

bool ds_subset_make(const ds_study *study, const char *where, const char *path, const ds_progress *progress,
                    ds_error *err)
{
    ds_subset subset = {.study = study, .from = study->store, .progress = progress};
    bool ok = make(&subset, where, path, err);
    if (ok)
        ds_note(progress, "%s: %s of the %s %ss, and %zu model%s; `dimscope compute` there fits and matches",
                path, ds_count_text(subset.count).text, ds_count_text(study->images->count).text,
                ds_images_noun(study->images), study->model_count, ds_plural(study->model_count));

    ds_arena_free(&subset.arena);
    return ok;
}
