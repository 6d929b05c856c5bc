/* What the parts of the HDF5 reader share. NetCDF 4 is HDF5, and so is MATLAB v7.3, with the axes reversed.
 */
#ifndef DIMSCOPE_FORMAT_ARRAY_HDF5_FILE_H
#define DIMSCOPE_FORMAT_ARRAY_HDF5_FILE_H

#include "format/array/container.h"

#ifdef HAVE_HDF5
#include <hdf5.h>

/* A dataset or an attribute. Its id is 0 when it is closed. */
typedef struct {
    hid_t id, type, space;
    int axes;
    hsize_t shape[H5S_MAX_RANK];
} ds_hdf5_set;

/* Slices along the open dataset's first axis: whole chunks, so that each is unpacked once. */
typedef struct {
    char *bytes;
    uint64_t slice_bytes, slices;
    uint64_t start, end; /* the bytes of the dataset that it holds */
} ds_hdf5_band;

typedef struct {
    ds_container *container;
    hid_t id;
    bool matlab;

    ds_hdf5_set open;
    ds_arena open_arena;
    ds_hdf5_band band;
} ds_hdf5_file;

/* Takes the object, which may be a failure's -1 or neither a dataset nor an attribute. */
bool ds_hdf5_adopt(hid_t object, ds_hdf5_set *set);
void ds_hdf5_close(ds_hdf5_set *set);
/* With the cause that the library gives. */
bool ds_hdf5_fail(const ds_hdf5_file *file, ds_error *err);

/* It has no type unless the set holds plain numbers. */
ds_layout ds_hdf5_layout(const ds_hdf5_file *file, const ds_hdf5_set *set);
bool ds_hdf5_is_matlab_text(const ds_hdf5_set *set);
/* Whether it refers to other sets, as MATLAB's cell arrays and the fields of its struct arrays do. */
bool ds_hdf5_is_cells(const ds_hdf5_set *set);
/* NetCDF's way to keep texts: a row of single characters for each. */
bool ds_hdf5_is_character_matrix(const ds_hdf5_set *set);
/* All of it as `type`, in the arena. */
void *ds_hdf5_read_all(const ds_hdf5_file *file, const ds_hdf5_set *set, hid_t type, ds_arena *arena,
                       ds_error *err);

/* As in ds_reader. */
ds_source *ds_hdf5_open_member(ds_container *container, const ds_array_member *member, ds_error *err);
bool ds_hdf5_read_texts(ds_container *container, const ds_array_member *member, const char **texts,
                        ds_arena *arena, ds_error *err);
#endif

#endif
