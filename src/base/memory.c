#include "dimscope/base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dimscope/base/text.h"

enum { VECTOR_ALIGNMENT = 64, ALIGNED_FROM = 1024, FIRST_CAPACITY = 8 };

/* One calloc each: big blocks cost nothing until touched, and ASan sees every overrun. */
struct ds_arena_block {
    struct ds_arena_block *next;
    _Alignas(max_align_t) char bytes[];
};

void *ds_arena_alloc(ds_arena *arena, size_t count, size_t size, ds_error *err)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        ds_error_set(err, DS_FAILURE, "out of memory: %zu items of %zu bytes", count, size);
        return NULL;
    }
    size_t slack = bytes >= ALIGNED_FROM ? VECTOR_ALIGNMENT - 1 : 0;
    struct ds_arena_block *block = calloc(1, sizeof *block + bytes + slack);
    if (!block) {
        ds_error_set(err, DS_FAILURE, "out of memory: could not get %s more", ds_size_label(bytes).text);
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes + (-(uintptr_t)block->bytes & slack);
}

void *ds_arena_grow(ds_arena *arena, void *items, size_t count, size_t size, ds_error *err)
{
    bool full = !items || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
    if (!full)
        return items;
    void *larger = ds_arena_alloc(arena, DS_MAX(2 * count, FIRST_CAPACITY), size, err);
    if (larger && items)
        memcpy(larger, items, count * size);
    return larger;
}

void *ds_arena_copy(ds_arena *arena, const void *bytes, size_t size, ds_error *err)
{
    void *copy = ds_arena_alloc(arena, size + 1, 1, err);
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}

char *ds_arena_text(ds_arena *arena, const char *text, ds_error *err)
{
    return ds_arena_copy(arena, text, strlen(text), err);
}

char *ds_arena_format(ds_arena *arena, ds_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ds_arena_alloc(arena, size, 1, err);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void ds_arena_free(ds_arena *arena)
{
    /* The arena itself may live in one of its blocks. */
    struct ds_arena_block *block = arena->blocks;
    arena->blocks = NULL;
    while (block) {
        struct ds_arena_block *next = block->next;
        free(block);
        block = next;
    }
}
