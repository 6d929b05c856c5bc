#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dimscope/base/memory.h"

static bool reserve(ds_buffer *buffer, size_t more)
{
    if (buffer->failed)
        return false;
    if (buffer->data && more < buffer->capacity - buffer->size)
        return true;
    size_t capacity = DS_MAX(2 * buffer->capacity, buffer->size + more + 64);
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void ds_buffer_add(ds_buffer *buffer, const void *bytes, size_t size)
{
    if (!reserve(buffer, size))
        return;
    if (size)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void ds_buffer_text(ds_buffer *buffer, const char *text)
{
    ds_buffer_add(buffer, text, strlen(text));
}

void ds_buffer_format(ds_buffer *buffer, const char *format, ...)
{
    enum { USUAL_SIZE = 256 };
    char usual[USUAL_SIZE];

    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);

    if (size < sizeof usual) {
        ds_buffer_add(buffer, usual, size);
    } else if (reserve(buffer, size)) {
        va_start(arguments, format);
        vsnprintf(buffer->data + buffer->size, size + 1, format, arguments);
        va_end(arguments);
        buffer->size += size;
    }
}

const char *ds_buffer_string(const ds_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

bool ds_buffer_check(const ds_buffer *buffer, ds_error *err)
{
    if (buffer->failed)
        return ds_fail(err, "out of memory");
    return true;
}

void ds_buffer_clear(ds_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void ds_buffer_free(ds_buffer *buffer)
{
    free(buffer->data);
    *buffer = (ds_buffer){0};
}
