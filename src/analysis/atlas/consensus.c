/* The mean of each concept's members, which gives it top categories and top images. */
#include "analysis/atlas/atlas.h"
#include "format/npy.h"
#include "method/describe.h"
#include "study/grid.h"
#include "study/names.h"

/* `consensus` is images × concepts. */
static bool add_model(const ds_run *run, const ds_atlas *atlas, size_t m, float *consensus, ds_arena *arena)
{
    const ds_fit_record *fit = run->models[m]->fit;
    const size_t *concept_of = atlas->concepts.of_dim + run->first_dim[m];
    const float *w = ds_fit_read(run->study->store, fit, 0, arena, run->err);
    if (!w)
        return false;

    float *shares = ds_few(arena, float, fit->width);
    for (size_t k = 0; k < fit->width; k++)
        if (concept_of[k] < atlas->count)
            shares[k] = (float)(1 / ds_get_number(atlas->concepts.clusters, concept_of[k], "size"));

    for (size_t i = 0; i < fit->rows; i++)
        for (size_t k = 0; k < fit->width; k++)
            if (concept_of[k] < atlas->count)
                consensus[i * atlas->count + concept_of[k]] += shares[k] * w[i * fit->width + k];
    return true;
}

static float *average_members(ds_run *run, const ds_atlas *atlas, ds_arena *arena)
{
    const ds_images_record *images = run->study->images;
    size_t rows = images->count + 3 * images->categories.class_count;
    if (!ds_run_check_memory(run, (double)(rows * atlas->count * sizeof(float)), "raise --least"))
        return NULL;

    float *consensus = ds_new(arena, float, images->count * atlas->count, run->err);
    if (!consensus)
        return NULL;

    ds_progress progress = ds_progress_part(run->resources.progress, 0.9, 1);
    for (size_t m = 0; m < run->model_count; m++) {
        if (!ds_progress_report(&progress, (double)m / (double)run->model_count, run->err,
                                "averaging concepts"))
            return NULL;

        ds_arena scratch = {0};
        bool ok = add_model(run, atlas, m, consensus, &scratch);
        ds_arena_free(&scratch);
        if (!ok)
            return NULL;
    }
    return consensus;
}

/* One concept's consensus. */
typedef struct {
    size_t concept;
    float *loadings;
    ds_grid grid;
} profile;

static const char *join_names(ds_run *run, const char **names, const uint32_t *chosen, size_t count)
{
    const char *joined = "";
    for (size_t i = 0; i < count; i++)
        joined = ds_run_text(run, "%s%s%s", joined, i ? ", " : "", names[chosen[i]]);
    return joined;
}

/* `means` is categories × concepts. */
static const char *top_categories_of(ds_run *run, const ds_atlas *atlas, const profile *of,
                                     const float *means)
{
    const ds_images_record *images = run->study->images;
    size_t categories = images->categories.class_count;
    if (!categories)
        return join_names(run, images->filenames, of->grid.top.rows,
                          DS_MIN((size_t)of->grid.top.count, (size_t)DS_NAMING_COUNT));

    uint32_t best[DS_NAMING_COUNT];
    size_t count = ds_top_positions(means + of->concept, categories, atlas->count, DS_NAMING_COUNT, best);
    return join_names(run, images->categories.classes, best, count);
}

static void list_top(const ds_study *study, const profile *of, ds_address representative, ds_table *top)
{
    const ds_images_record *images = study->images;

    for (size_t i = 0; i < of->grid.top.count; i++) {
        uint32_t row = of->grid.top.rows[i];

        ds_table_add_row(top);
        DS_PUT_NUMBERS(top, (double)of->concept, (double)i + 1, row);
        ds_table_put_text(top, images->filenames[row]);
        ds_table_put_text(top, ds_labelling_class(&images->categories, row));
        ds_table_put_number(top, of->loadings[row]);
        ds_put_name(top, study, representative);
    }
}

static bool describe(ds_run *run, ds_atlas *atlas, ds_table *top, ds_arena *arena)
{
    const ds_images_record *images = run->study->images;
    const float *consensus = average_members(run, atlas, arena);
    if (!consensus)
        return false;

    const char *path = ds_request_text(run->request, "embedding");
    if (path && !ds_npy_write(path, DS_FLOAT32, consensus, images->count, atlas->count, run->err))
        return false;

    ds_classes classes = {images->categories.class_count, images->categories.of_row};
    float *means = ds_new(arena, float, classes.count * atlas->count, run->err);
    profile each = {.loadings = ds_new(arena, float, images->count, run->err)};
    if (!means || !each.loadings)
        return false;
    if (classes.count &&
        !ds_describe_classes(consensus, images->count, atlas->count, classes, means, NULL, run->err))
        return false;

    for (; each.concept < atlas->count; each.concept ++) {
        for (size_t i = 0; i < images->count; i++)
            each.loadings[i] = consensus[i * atlas->count + each.concept];
        if (!ds_grid_of_loadings(each.loadings, images, DS_STORED_TOP, &each.grid, run->err))
            return false;

        atlas->top_categories[each.concept] = top_categories_of(run, atlas, &each, means);
        list_top(run->study, &each, atlas->concepts.representatives[each.concept], top);
    }
    return true;
}

bool ds_atlas_describe(ds_run *run, ds_atlas *atlas, ds_table *top)
{
    atlas->top_categories = ds_few(run->arena, const char *, atlas->count);

    ds_arena scratch = {0};
    bool ok = describe(run, atlas, top, &scratch);
    ds_arena_free(&scratch);
    return ok;
}
