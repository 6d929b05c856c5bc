#include "format/npy.h"

#include <string.h>

#include "base/file.h"

enum { SHAPE_SIZE = 64 };

static void write_header(char header[DS_NPY_HEADER_SIZE], ds_dtype type, const char *shape)
{
    /* The signature, the version and the length of what follows. */
    enum { PREFIX = 10 };
    int used = snprintf(header, DS_NPY_HEADER_SIZE,
                        "\x93NUMPY\1%c%c%c{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%s), }", 0,
                        DS_NPY_HEADER_SIZE - PREFIX, 0, ds_dtype_kind(type), ds_dtype_size(type), shape);

    memset(header + used, ' ', (size_t)(DS_NPY_HEADER_SIZE - used));
    header[DS_NPY_HEADER_SIZE - 1] = '\n';
}

void ds_npy_header(char header[DS_NPY_HEADER_SIZE], ds_dtype type, size_t rows, size_t columns)
{
    char shape[SHAPE_SIZE];
    snprintf(shape, sizeof shape, "%zu, %zu", rows, columns);
    write_header(header, type, shape);
}

static bool write_file(const char *path, const char *header, const void *elements, size_t size, ds_error *err)
{
    ds_output output;
    if (!ds_output_open(&output, path, err))
        return false;

    fwrite(header, 1, DS_NPY_HEADER_SIZE, output.stream);
    fwrite(elements, 1, size, output.stream);
    return ds_output_close(&output, true, err);
}

bool ds_npy_write(const char *path, ds_dtype type, const void *elements, size_t rows, size_t columns,
                  ds_error *err)
{
    char header[DS_NPY_HEADER_SIZE];
    ds_npy_header(header, type, rows, columns);
    return write_file(path, header, elements, rows * columns * ds_dtype_size(type), err);
}

bool ds_npy_write_stack(const char *path, ds_dtype type, const void *elements, size_t count, size_t rows,
                        size_t columns, ds_error *err)
{
    char shape[SHAPE_SIZE], header[DS_NPY_HEADER_SIZE];
    snprintf(shape, sizeof shape, "%zu, %zu, %zu", count, rows, columns);
    write_header(header, type, shape);
    return write_file(path, header, elements, count * rows * columns * ds_dtype_size(type), err);
}
