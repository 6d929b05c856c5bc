/* Tables with a row per dimension. */
#include "study/columns.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/sort.h"

static const char *name_of(const ds_study *study, ds_address dim, ds_arena *arena)
{
    static const char separator[] = ", ";

    /* Numbers that were worked out for other categories would name the wrong ones. */
    if (dim.model->description_stale)
        return "";

    const ds_dim_summary *summary = &dim.model->fit->dims[dim.dim];
    const ds_images_record *images = study->images;
    const char *const *words =
        images->categories.class_count ? images->categories.classes : images->filenames;

    size_t size = 1;
    for (size_t i = 0; i < summary->naming_count; i++)
        size += strlen(separator) + strlen(words[summary->naming[i]]);

    char *name = ds_few(arena, char, size);
    char *end = name;
    for (size_t i = 0; i < summary->naming_count; i++) {
        if (i > 0)
            end = stpcpy(end, separator);
        end = stpcpy(end, words[summary->naming[i]]);
    }
    return name;
}

const char *ds_dim_name(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    const char *name = name_of(study, dim, arena);
    return ds_check_reserve(err) ? name : NULL;
}

void ds_put_dim_name(ds_table *table, const ds_study *study, ds_address dim)
{
    ds_arena scratch = {0};

    ds_table_put_text(table, name_of(study, dim, &scratch));
    ds_arena_free(&scratch);
}

double ds_dim_universality(ds_address dim)
{
    return dim.model->scores ? dim.model->scores->universality[dim.dim] : NAN;
}

size_t ds_study_count_dims(const ds_study *study)
{
    size_t count = 0;

    for (size_t i = 0; i < study->model_count; i++) {
        if (study->models[i].fit)
            count += study->models[i].fit->width;
    }
    return count;
}

typedef enum { OF_IMAGE, OF_CATEGORY } stimulus;

typedef struct {
    ds_address dim;
    double loading, z;
} response;

typedef struct {
    ds_arena arena;
    response *items;
    size_t count;
} response_list;

/* From one row of the model's W or, for a category, of its mean loadings. */
static bool add_responses(response_list *list, ds_store *store, const ds_model *model, stimulus kind,
                          size_t row, ds_error *err)
{
    const ds_fit_record *fit = model->fit;
    if (!fit || (kind == OF_CATEGORY && model->description_stale))
        return true;

    const ds_blob *rows = kind == OF_CATEGORY ? &fit->profiles : &fit->w;
    float *loadings = ds_few(&list->arena, float, fit->width);
    size_t size = fit->width * sizeof *loadings;
    if (!ds_blob_read(store, rows, row * size, size, loadings, err))
        return false;

    for (size_t dim = 0; dim < fit->width; dim++) {
        const ds_dim_summary *summary = &fit->dims[dim];
        if (summary->deviation > 0) {
            double z = (loadings[dim] - summary->mean) / summary->deviation;
            list->items[list->count++] = (response){{model, dim}, loadings[dim], z};
        }
    }
    return true;
}

static void put_response(ds_table *table, const ds_study *study, const response *each)
{
    ds_table_add_row(table);
    ds_table_put_text(table, each->dim.model->name);
    ds_table_put_number(table, (double)each->dim.dim);
    ds_table_put_number(table, each->loading);
    ds_table_put_number(table, each->z);
    ds_put_dim_name(table, study, each->dim);
    ds_table_put_number(table, ds_dim_universality(each->dim));
    ds_put_name(table, study, each->dim);
}

/* By falling z. Ties stay in order of model and dimension. */
static bool put_strongest(ds_table *table, const ds_study *study, response_list *list, size_t limit,
                          ds_error *err)
{
    ds_keyed *order = ds_few(&list->arena, ds_keyed, list->count);
    for (size_t i = 0; i < list->count; i++)
        order[i] = (ds_keyed){ds_number_key(-list->items[i].z), i};
    if (!ds_sort_keyed(order, list->count, err))
        return false;

    size_t count = DS_MIN(list->count, limit);
    ds_table_reserve(table, count);
    for (size_t i = 0; i < count; i++)
        put_response(table, study, &list->items[order[i].index]);
    return true;
}

static ds_table *responses_table(const ds_study *study, stimulus kind, size_t row, size_t limit,
                                 ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        MODEL_COLUMN,   DIM_COLUMN,
        LOADING_COLUMN, {"z", "standard deviations above the dimension's mean", DS_COLUMN_NUMBER, 1},
        NAMING_COLUMN,  U_COLUMN,
        NAME_COLUMN,
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    response_list list = {0};
    list.items = ds_few(&list.arena, response, ds_study_count_dims(study));

    bool ok = true;
    for (size_t i = 0; ok && i < study->model_count; i++)
        ok = add_responses(&list, study->store, &study->models[i], kind, row, err);
    if (ok)
        ok = put_strongest(table, study, &list, limit, err);

    ds_arena_free(&list.arena);
    return ok ? ds_table_finished(table, err) : NULL;
}

ds_table *ds_image_dims_table(const ds_study *study, size_t row, size_t limit, ds_arena *arena, ds_error *err)
{
    return responses_table(study, OF_IMAGE, row, limit, arena, err);
}

ds_table *ds_category_dims_table(const ds_study *study, size_t category, size_t limit, ds_arena *arena,
                                 ds_error *err)
{
    return responses_table(study, OF_CATEGORY, category, limit, arena, err);
}
