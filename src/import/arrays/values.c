/* What every import asks of an array. */
#include <math.h>

#include "format/array/squares.h"
#include "import/arrays/inputs.h"

ds_array_options ds_import_array_options(const ds_array_import *import, size_t rows)
{
    return (ds_array_options){.rows = rows,
                              .pooling = import->pooling,
                              .transpose = import->transpose,
                              .axes = import->axes,
                              .values = import->values};
}

bool ds_check_finite(const ds_array *array, size_t row, const double *values, ds_error *err)
{
    size_t column = 0;
    while (column < array->columns && isfinite(values[column]))
        column++;
    if (column == array->columns)
        return true;

    const char *fault = "NaN or a missing value";
    const char *advice = "every value must be a finite number";
    if (isinf(values[column]))
        fault = "an infinite value";
    if (isinf(values[column]) && array->type == DS_FLOAT16)
        advice = "float16 ends at 65,504, so save it as float32";
    return ds_fail(err, "%s has %s at row %zu, column %zu (counted from 0); %s", array->name, fault, row,
                   column, advice);
}

bool ds_check_not_symmetric(ds_array *array, const ds_array_import *import, const char *columns,
                            ds_error *err)
{
    bool symmetric = false;
    if (import->axes || import->in_order)
        return true;
    if (!ds_array_is_symmetric(array, &symmetric, err))
        return false;
    if (!symmetric)
        return true;

    return ds_fail(err,
                   "%s is square and symmetric, so it seems to have a value for each pair of images; import "
                   "it as a model with `import similarity`, as a recording with `import neural --rdm` or, if "
                   "its columns are %s, add --axes images,%s",
                   array->name, columns, columns);
}
