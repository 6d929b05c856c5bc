/* Writing NumPy's .npy. Any type but bfloat16, which NumPy lacks. */
#ifndef DIMSCOPE_FORMAT_NPY_H
#define DIMSCOPE_FORMAT_NPY_H

#include "dimscope/base/error.h"
#include "format/dtype.h"

enum { DS_NPY_HEADER_SIZE = 128 };

/* What precedes the row-major elements. */
void ds_npy_header(char header[DS_NPY_HEADER_SIZE], ds_dtype type, size_t rows, size_t columns);
/* The file appears whole or not at all. */
bool ds_npy_write(const char *path, ds_dtype type, const void *elements, size_t rows, size_t columns,
                  ds_error *err);
/* The same for `count` matrices. */
bool ds_npy_write_stack(const char *path, ds_dtype type, const void *elements, size_t count, size_t rows,
                        size_t columns, ds_error *err);

#endif
