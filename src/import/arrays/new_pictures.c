#include "import/arrays/new_pictures.h"

#include <math.h>

#include "base/small.h"
#include "compute/project.h"
#include "format/npy.h"
#include "import/arrays/inputs.h"
#include "study/names.h"
#include "study/tables.h"

static bool read_rows(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    ds_array *array = context;
    if (!ds_array_read_doubles(array, first, count, out, err))
        return false;

    for (size_t i = 0; i < count; i++)
        if (!ds_check_finite(array, first + i, out + i * array->columns, err))
            return false;
    return true;
}

/* No images tell which list names the rows, so the one that looks most like names does. */
static int likeness_to_names(const ds_array_list *list)
{
    if (list->kind == DS_LIST_UNREADABLE || list->owner || ds_array_list_counts(list))
        return 0;

    size_t distinct = 0;
    ds_error ignored;
    if (!ds_count_distinct(&list->names, &distinct, &ignored) || 2 * distinct <= list->names.count)
        return 0;
    return 1 + (list->kind != DS_LIST_OF_NUMBERS) + ds_name_is_picture(list->names.items[0]);
}

static bool copy_own_names(const ds_array *array, ds_arena *arena, ds_names *names, ds_error *err)
{
    const ds_names *best = NULL;
    int best_likeness = 0;
    for (size_t i = 0; i < array->row_lists.count; i++) {
        int likeness = likeness_to_names(&array->row_lists.items[i]);
        if (likeness > best_likeness) {
            best = &array->row_lists.items[i].names;
            best_likeness = likeness;
        }
    }
    if (!best)
        return true;

    const char **items = ds_new(arena, const char *, best->count, err);
    if (!items)
        return false;
    for (size_t row = 0; row < best->count; row++) {
        items[row] = ds_arena_text(arena, best->items[row], err);
        if (!items[row])
            return false;
    }
    *names = (ds_names){.items = items, .count = best->count};
    return true;
}

static bool find_names(const ds_array *array, const ds_array_import *features, ds_arena *arena,
                       ds_names *names, ds_error *err)
{
    const char *list = features->rows;
    if (!list && !copy_own_names(array, arena, names, err))
        return false;
    if (!list && !names->count)
        list = ds_path_of_list_beside(ds_array_split(features->paths[0], arena).file, arena);
    if (!list)
        return true;

    if (!ds_names_read(list, arena, names, err))
        return false;
    return ds_require_rows(array, names->count, names->origin, "names", "; see --rows", err);
}

bool ds_new_pictures_project(ds_new_pictures *pictures, const ds_array_import *features, bool wants_names,
                             ds_pool *pool, const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_array_options options = ds_import_array_options(features, 0);
    ds_array *array = ds_array_open(features->paths[0], &options, err);
    if (!array)
        return false;
    if (array->column_use)
        ds_note(progress, "%s: %s", array->name, array->column_use);

    pictures->count = array->rows;
    pictures->loadings = NULL;
    if (!wants_names || find_names(array, features, arena, &pictures->names, err)) {
        ds_feature_source source = {array->rows, array->columns, read_rows, array};
        pictures->loadings = ds_model_project(pictures->study, pictures->model, &source, array->name, pool,
                                              progress, arena, err);
    }

    bool ok = pictures->loadings && ds_array_verify(array, err);
    ds_array_close(array);
    return ok;
}

/* Equal loadings keep the order of their dimensions. */
static void order_by_loading(const double *loadings, size_t width, size_t *order)
{
    for (size_t dim = 0; dim < width; dim++) {
        size_t at = dim;
        for (; at && loadings[order[at - 1]] < loadings[dim]; at--)
            order[at] = order[at - 1];
        order[at] = dim;
    }
}

static void add_row(ds_table *table, const ds_new_pictures *pictures, size_t row, size_t dim,
                    const char *title)
{
    const ds_model *model = pictures->model;
    const ds_dim_summary *summary = &model->fit->dims[dim];
    double loading = pictures->loadings[row * model->fit->width + dim];

    ds_table_add_row(table);
    ds_table_put_number(table, (double)row);
    ds_table_put_text(table, pictures->names.count ? pictures->names.items[row] : NULL);
    ds_table_put_number(table, (double)dim);
    ds_table_put_number(table, loading);
    ds_table_put_number(table, (loading - summary->mean) / summary->deviation);
    ds_table_put_number(table, model->scores ? model->scores->universality[dim] : NAN);
    ds_table_put_text(table, title);
    ds_put_name(table, pictures->study, (ds_address){model, dim});
}

ds_table *ds_new_pictures_table(const ds_new_pictures *pictures, size_t top, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"row", "the picture's row in the file, from 0", DS_COLUMN_INTEGER, 0},
        {"filename", "the picture", DS_COLUMN_TEXT, 0},
        {"dim", "the dimension's number, from 0", DS_COLUMN_INTEGER, 0},
        {"loading", "the weight on the dimension", DS_COLUMN_NUMBER, 4},
        {"z", "standard deviations above the mean of the store's images", DS_COLUMN_NUMBER, 1},
        {"universality", "the dimension's u", DS_COLUMN_NUMBER, 3},
        {"top_categories", "the categories that load highest on it", DS_COLUMN_TEXT, 0},
        NAME_COLUMN,
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    size_t width = pictures->model->fit->width;
    const char **titles = ds_few(arena, const char *, width);
    for (size_t dim = 0; dim < width; dim++) {
        titles[dim] = ds_dim_name(pictures->study, (ds_address){pictures->model, dim}, arena, err);
        if (!titles[dim])
            return NULL;
    }

    size_t *order = ds_few(arena, size_t, width);
    for (size_t row = 0; row < pictures->count; row++) {
        order_by_loading(pictures->loadings + row * width, width, order);
        for (size_t i = 0; i < DS_MIN(top, width); i++)
            add_row(table, pictures, row, order[i], titles[order[i]]);
    }
    return ds_table_check(table, err) ? table : NULL;
}

bool ds_new_pictures_write(const ds_new_pictures *pictures, const char *npy, ds_error *err)
{
    size_t width = pictures->model->fit->width;
    ds_arena scratch = {0};
    float *values = ds_new(&scratch, float, pictures->count *width, err);
    if (!values)
        return false;

    for (size_t i = 0; i < pictures->count * width; i++)
        values[i] = (float)pictures->loadings[i];
    bool ok = ds_npy_write(npy, DS_FLOAT32, values, pictures->count, width, err);
    ds_arena_free(&scratch);
    return ok;
}
