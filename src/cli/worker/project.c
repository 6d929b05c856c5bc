#include "compute/project.h"

#include <math.h>

#include "base/file.h"
#include "cli/arrays.h"
#include "format/npy.h"
#include "import/arrays/pairing.h"
#include "study/tables.h"

static bool read_array(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    ds_array *array = context;
    ds_arena arena = {0};
    void *elements = ds_arena_alloc(&arena, count * array->columns, ds_dtype_size(array->type), err);
    bool ok = elements && ds_array_read(array, first, count, elements, err);
    if (ok)
        ds_dtype_to_double(array->type, elements, count * array->columns, out);
    for (size_t i = 0; ok && i < count; i++)
        ok = ds_check_finite(array, first + i, out + i * array->columns, err);
    ds_arena_free(&arena);
    return ok;
}

/* Their count stays 0 if the rows have none. */
static bool find_names(ds_call *call, const ds_array *array, ds_names *names, ds_error *err)
{
    const char *path, *variable, *list = ds_call_text(call, "rows");
    for (size_t i = 0; !list && i < array->row_names_count; i++) {
        if (array->row_names[i].trust == DS_NAMES_GIVEN) {
            *names = array->row_names[i].names;
            return true;
        }
    }
    if (!list && !(ds_array_split_path(call->operands[1], &call->arena, &path, &variable, err) &&
                   ds_find_row_list(path, &call->arena, &list, err)))
        return false;
    return !list || (ds_names_read(list, &call->arena, names, err) &&
                     ds_require_rows(array, names->count, names->origin, "names", "; see --rows", err));
}

static ds_table *tabulate(ds_call *call, const ds_model *model, const double *loadings, size_t rows,
                          const ds_names *names, size_t top, ds_error *err)
{
    static const ds_column columns[] = {
        {"row", "the picture's row in the file, from 0", DS_COLUMN_INTEGER, 0},
        {"filename", "the picture", DS_COLUMN_TEXT, 0},
        {"dim", "the dimension's number, from 0", DS_COLUMN_INTEGER, 0},
        {"loading", "the weight on the dimension", DS_COLUMN_NUMBER, 4},
        {"z", "standard deviations above the mean of the store's images", DS_COLUMN_NUMBER, 1},
        {"universality", "the dimension's u", DS_COLUMN_NUMBER, 3},
        {"top_categories", "the categories that load highest on it", DS_COLUMN_TEXT, 0},
    };
    size_t width = model->fit->width;
    ds_table *table = ds_table_new(&call->arena, columns, DS_COUNT(columns), err);
    const char **titles = ds_new(&call->arena, const char *, width, err);
    size_t *order = ds_new(&call->arena, size_t, width, err);
    for (size_t k = 0; titles && k < width; k++)
        if (!(titles[k] = ds_dim_name(call->study, (ds_address){model, k}, &call->arena, err)))
            return NULL;
    if (!table || !titles || !order)
        return NULL;
    for (size_t row = 0; row < rows; row++, loadings += width) {
        for (size_t k = 0, at; k < width; order[at] = k++)
            for (at = k; at && loadings[order[at - 1]] < loadings[k]; at--)
                order[at] = order[at - 1];
        for (const size_t *k = order; k < order + DS_MIN(top, width); k++) {
            const ds_dim_summary *dim = &model->fit->dims[*k];
            ds_table_add_row(table);
            ds_table_put_number(table, (double)row);
            ds_table_put_text(table, names->count ? names->items[row] : NULL);
            ds_table_put_number(table, (double)*k);
            ds_table_put_number(table, loadings[*k]);
            ds_table_put_number(table, (loadings[*k] - dim->mean) / dim->deviation);
            ds_table_put_number(table, model->scores ? model->scores->universality[*k] : NAN);
            ds_table_put_text(table, titles[*k]);
        }
    }
    return ds_table_check(table, err) ? table : NULL;
}

static bool write_loadings(ds_call *call, const double *loadings, size_t rows, size_t width, ds_error *err)
{
    float *values = ds_new(&call->arena, float, (rows * width), err);
    for (size_t i = 0; values && i < rows * width; i++)
        values[i] = (float)loadings[i];
    return values && ds_npy_write(ds_call_text(call, "output"), DS_FLOAT32, values, rows, width, err);
}

static bool project(ds_call *call, const ds_model *model, ds_array *array, ds_error *err)
{
    ds_names names = {0};
    size_t top = SIZE_MAX;
    ds_feature_source fresh = {array->rows, array->columns, read_array, array};
    ds_pool *pool = ds_call_pool(call, err);
    bool prints = !ds_call_has(call, "output");
    if (!pool || !ds_call_count(call, "top", 1, SIZE_MAX, &top, err) ||
        (prints && !find_names(call, array, &names, err)))
        return false;
    const double *loadings =
        ds_model_project(call->study, model, &fresh, array->name, pool, call->progress, &call->arena, err);
    if (!loadings || !ds_array_verify(array, err))
        return false;
    return prints ? ds_call_print(call, tabulate(call, model, loadings, array->rows, &names, top, err), err)
                  : write_loadings(call, loadings, array->rows, model->fit->width, err);
}

static bool run(ds_call *call, ds_error *err)
{
    const char *output = ds_call_text(call, "output");
    if (output && (!ds_text_ends(output, ".npy") || ds_is_same_file(output, call->operands[1])))
        return ds_fail_usage(err,
                             "-o takes a .npy file other than the features; for a table, use --format csv");
    const ds_study *study = ds_call_study(call, DS_READ, err);
    const ds_model *model = study ? ds_study_model(study, call->operands[0], err) : NULL;
    ds_array_import given = ds_call_array_import(call);
    ds_array_options options = {.pooling = given.pooling, .transpose = given.transpose};
    ds_array *array = model ? ds_array_open(call->operands[1], &options, err) : NULL;
    bool ok = array && project(call, model, array, err);
    ds_array_close(array);
    return ok;
}

const ds_command ds_command_project = {
    .operands = "MODEL FEATURES",
    .least = 2,
    .most = 2,
    .details =
        "FEATURES is an array with a row for each new picture, from the same network and layer as the "
        "model's "
        "own. Each picture's loadings are listed, the highest first. They are the non-negative least-squares "
        "fit to its similarities with the store's images, at the fitted bandwidth.\n\n"
        "  dimscope extract timm/resnet18.a1_in1k --images new -o new-features\n"
        "  dimscope project resnet18.a1_in1k new-features/resnet18.a1_in1k.npy --top 3",
    .options =
        (const ds_option[]){{"top", "N", "list only each picture's N highest loadings", 0},
                            {"output", "FILE", "write pictures by dimensions as .npy, and list nothing", 'o'},
                            {"rows", "LIST", "the name of each row", 0},
                            {"transpose", NULL, "the file has a column, not a row, for each picture", 0},
                            DS_OPTION_POOL,
                            DS_OPTION_RANK,
                            DS_OPTION_THREADS,
                            DS_OPTIONS_TABLE,
                            {0}},
    .run = run,
};
