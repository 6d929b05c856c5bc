/* Files that only a Python library can read. share/convert turns them into forms that we read ourselves,
 * in the optional Python environment. No code from a file is run. */
#ifndef DIMSCOPE_FORMAT_ARRAY_CONVERT_H
#define DIMSCOPE_FORMAT_ARRAY_CONVERT_H

#include <limits.h>

#include "format/source.h"

/* $DIMSCOPE_PYTHON, or else the environment that `./bootstrap extract` makes. A failure says how to get one.
 */
bool ds_python_interpreter(char path[PATH_MAX], ds_error *err);

/* Each gives a temporary source with the name of `source`, which stays open. */

/* A Parquet file, or the first sheet of a workbook that has any cells, as CSV. */
ds_source *ds_convert_to_table(ds_source *source, ds_error *err);
/* A PyTorch file as .npz; a Parquet file as .npz if it has a column of vectors, and else as CSV. */
ds_source *ds_convert_to_arrays(ds_source *source, ds_error *err);
/* One dataset of an HDF5 file, unpacked: numbers as they are stored, or texts that each end in a zero byte.
 */
ds_source *ds_convert_dataset(ds_source *source, const char *dataset, ds_error *err);

#endif
