/* Element types. In memory, elements are little-endian and need no alignment. */
#ifndef DIMSCOPE_FORMAT_DTYPE_H
#define DIMSCOPE_FORMAT_DTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stores record these codes, so they never change. */
typedef enum {
    DS_NO_DTYPE = 0,
    DS_FLOAT16 = 1,
    DS_FLOAT32 = 2,
    DS_FLOAT64 = 3,
    DS_BFLOAT16 = 4,
    DS_INT8 = 5,
    DS_INT16 = 6,
    DS_INT32 = 7,
    DS_INT64 = 8,
    DS_UINT8 = 9, /* booleans too */
    DS_UINT16 = 10,
    DS_UINT32 = 11,
    DS_UINT64 = 12,
} ds_dtype;

/* Whether a stored code is a type. The other functions take only those. */
bool ds_dtype_valid(uint64_t code);
size_t ds_dtype_size(ds_dtype type);
/* As NumPy spells it: "float16". */
const char *ds_dtype_name(ds_dtype type);
/* NumPy's kind: 'f', 'i' or 'u'; 'V' for bfloat16. */
char ds_dtype_kind(ds_dtype type);
/* DS_NO_DTYPE if there is none. */
ds_dtype ds_dtype_of(char kind, size_t size);

void ds_dtype_to_double(ds_dtype type, const void *elements, size_t count, double *out);
/* Reverses the bytes of each element, in place. */
void ds_dtype_swap(ds_dtype type, void *elements, size_t count);

#endif
