/* What a file is, by its first bytes and never by its name. */
#ifndef DIMSCOPE_FORMAT_FILE_TYPE_H
#define DIMSCOPE_FORMAT_FILE_TYPE_H

#include <stddef.h>

typedef enum {
    DS_FILE_UNKNOWN, /* binary, and none of the others */
    DS_FILE_EMPTY,
    DS_FILE_TEXT,
    DS_FILE_UTF16,
    DS_FILE_LFS_POINTER,
    DS_FILE_JPEG,
    DS_FILE_PNG,
    DS_FILE_OTHER_PICTURE, /* GIF, TIFF, WebP, BMP, HEIF */
    DS_FILE_NPY,
    DS_FILE_ZIP,         /* .npz too */
    DS_FILE_SPREADSHEET, /* .xls, .xlsx, .ods */
    DS_FILE_GZIP,
    DS_FILE_HDF5,
    DS_FILE_MATLAB5,
    DS_FILE_MATLAB73,
    DS_FILE_SAFETENSORS,
    DS_FILE_PICKLE, /* PyTorch's zipped pickles too */
    DS_FILE_R,      /* .rds and .RData, unless compressed */
} ds_file_type;

enum { DS_FILE_HEAD = 1024 };

/* `head` is the first DS_FILE_HEAD bytes or more, or all of a shorter file. */
ds_file_type ds_file_type_of(const void *head, size_t size);
/* For "it is %s": "a PNG picture". */
const char *ds_file_type_name(ds_file_type type);
/* For a reader that refuses this type: "; " and the way out, or "" if there is no general one. */
const char *ds_file_type_advice(ds_file_type type);

#endif
