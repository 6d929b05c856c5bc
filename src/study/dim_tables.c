/* Tables with a row per dimension. */
#include "study/columns.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

static void add_name(ds_buffer *out, const ds_study *study, ds_address dim)
{
    const ds_dim_summary *summary = &dim.model->fit->dims[dim.dim];
    const ds_labelling *categories = &study->images->categories;
    /* Numbers that were worked out for other categories would name the wrong ones. */
    for (size_t i = 0; !dim.model->description_stale && i < summary->naming_count; i++) {
        uint32_t index = summary->naming[i];
        ds_buffer_text(out, i ? ", " : "");
        ds_buffer_text(out, categories->class_count ? categories->classes[index]
                                                    : study->images->filenames[index]);
    }
}

const char *ds_dim_name(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    ds_buffer name = {0};
    add_name(&name, study, dim);
    const char *copy =
        ds_buffer_check(&name, err) ? ds_arena_text(arena, ds_buffer_string(&name), err) : NULL;
    ds_buffer_free(&name);
    return copy;
}

void ds_put_dim_name(ds_table *table, const ds_study *study, ds_address dim)
{
    ds_buffer name = {0};
    add_name(&name, study, dim);
    table->failed |= name.failed;
    ds_table_put_text(table, ds_buffer_string(&name));
    ds_buffer_free(&name);
}

double ds_dim_universality(ds_address dim)
{
    return dim.model->scores ? dim.model->scores->universality[dim.dim] : NAN;
}

size_t ds_study_count_dims(const ds_study *study)
{
    size_t count = 0;
    for (size_t i = 0; i < study->model_count; i++)
        count += study->models[i].fit ? study->models[i].fit->width : 0;
    return count;
}

typedef struct {
    ds_address dim;
    double loading, z;
} response;

static int by_falling_z(const void *left, const void *right)
{
    const response *a = left, *b = right;
    if (a->z != b->z)
        return a->z < b->z ? 1 : -1;
    if (a->dim.model != b->dim.model)
        return DS_COMPARE(a->dim.model, b->dim.model);
    return DS_COMPARE(a->dim.dim, b->dim.dim);
}

/* Row `row` of each model's W or, with `of_category`, of its mean loadings. */
static bool gather_responses(const ds_study *study, bool of_category, size_t row, response *responses,
                             size_t *count, ds_arena *scratch, ds_error *err)
{
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        const ds_fit_record *fit = model->fit;
        if (!fit || (of_category && model->description_stale))
            continue;
        size_t size = fit->width * sizeof(float);
        float *values = ds_new(scratch, float, fit->width, err);
        if (!values || !ds_blob_read(study->store, of_category ? &fit->profiles : &fit->w, row * size, size,
                                     values, err))
            return false;
        for (size_t dim = 0; dim < fit->width; dim++)
            if (fit->dims[dim].deviation > 0)
                responses[(*count)++] =
                    (response){{model, dim},
                               values[dim],
                               (values[dim] - fit->dims[dim].mean) / fit->dims[dim].deviation};
    }
    qsort(responses, *count, sizeof *responses, by_falling_z);
    return true;
}

static ds_table *responses_table(const ds_study *study, bool of_category, size_t row, size_t limit,
                                 ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        MODEL_COLUMN,   DIM_COLUMN,
        LOADING_COLUMN, {"z", "standard deviations above the dimension's mean", DS_COLUMN_NUMBER, 1},
        NAMING_COLUMN,  U_COLUMN,
    };
    ds_arena scratch = {0};
    size_t count = 0;
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    response *responses = ds_new(&scratch, response, ds_study_count_dims(study), err);
    bool ok =
        table && responses && gather_responses(study, of_category, row, responses, &count, &scratch, err);
    for (size_t i = 0; ok && i < DS_MIN(count, limit); i++) {
        ds_table_add_row(table);
        ds_table_put_text(table, responses[i].dim.model->name);
        ds_table_put_number(table, (double)responses[i].dim.dim);
        ds_table_put_number(table, responses[i].loading);
        ds_table_put_number(table, responses[i].z);
        ds_put_dim_name(table, study, responses[i].dim);
        ds_table_put_number(table, ds_dim_universality(responses[i].dim));
    }
    ds_arena_free(&scratch);
    return ok ? ds_table_finished(table, err) : NULL;
}

ds_table *ds_image_dims_table(const ds_study *study, size_t row, size_t limit, ds_arena *arena, ds_error *err)
{
    return responses_table(study, false, row, limit, arena, err);
}

ds_table *ds_category_dims_table(const ds_study *study, size_t category, size_t limit, ds_arena *arena,
                                 ds_error *err)
{
    return responses_table(study, true, category, limit, arena, err);
}
