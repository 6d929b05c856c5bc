#include "format/npy.h"

#include <string.h>

#include "base/file.h"

void ds_npy_header(char header[DS_NPY_HEADER_SIZE], ds_dtype type, size_t rows, size_t columns)
{
    /* The signature, the version and the length of what follows. */
    enum { PREFIX = 10 };
    int used =
        snprintf(header, DS_NPY_HEADER_SIZE,
                 "\x93NUMPY\1%c%c%c{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%zu, %zu), }", 0,
                 DS_NPY_HEADER_SIZE - PREFIX, 0, ds_dtype_kind(type), ds_dtype_size(type), rows, columns);

    memset(header + used, ' ', (size_t)(DS_NPY_HEADER_SIZE - used));
    header[DS_NPY_HEADER_SIZE - 1] = '\n';
}

bool ds_npy_write(const char *path, ds_dtype type, const void *elements, size_t rows, size_t columns,
                  ds_error *err)
{
    ds_output output;
    if (!ds_output_open(&output, path, err))
        return false;

    char header[DS_NPY_HEADER_SIZE];
    ds_npy_header(header, type, rows, columns);
    fwrite(header, 1, sizeof header, output.stream);
    fwrite(elements, ds_dtype_size(type), rows * columns, output.stream);

    return ds_output_close(&output, true, err);
}
