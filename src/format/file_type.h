/* What a file is, by its first bytes and never by its name. */
#ifndef DIMSCOPE_FORMAT_FILE_TYPE_H
#define DIMSCOPE_FORMAT_FILE_TYPE_H

#include <stddef.h>

typedef enum {
#define FILE_TYPE(type, name, advice) DS_FILE_##type,
#include "format/file_types.def"
} ds_file_type;

enum { DS_FILE_HEAD = 1024 };

/* `head` is the first DS_FILE_HEAD bytes or more, or all of a shorter file. */
ds_file_type ds_file_type_of(const void *head, size_t size);
/* For "it is %s": "a PNG picture". */
const char *ds_file_type_name(ds_file_type type);
/* For a reader that refuses this type: "; " and the way out, or "" if there is no general one. */
const char *ds_file_type_advice(ds_file_type type);

#endif
