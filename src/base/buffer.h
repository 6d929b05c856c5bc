/* Growing bytes. Running out of memory is remembered, so that many appends need one check. */
#ifndef DIMSCOPE_BASE_BUFFER_H
#define DIMSCOPE_BASE_BUFFER_H

#include <stddef.h>

#include "dimscope/base/error.h"

/* Start with {0}. `data` is NULL or followed by a zero byte. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} ds_buffer;

void ds_buffer_add(ds_buffer *buffer, const void *bytes, size_t size);
void ds_buffer_text(ds_buffer *buffer, const char *text);
void ds_buffer_format(ds_buffer *buffer, const char *format, ...) DS_PRINTF(2);
/* The content as a string, never NULL; valid until the next change. */
const char *ds_buffer_string(const ds_buffer *buffer);
/* Fails if any append was lost. */
bool ds_buffer_check(const ds_buffer *buffer, ds_error *err);
/* Empties it and keeps the memory. */
void ds_buffer_clear(ds_buffer *buffer);
void ds_buffer_free(ds_buffer *buffer);

#endif
