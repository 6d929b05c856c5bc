#include "dimscope/base/memory.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "base/text.h"

enum { VECTOR_ALIGNMENT = 64, ALIGNED_FROM = 1024, FIRST_CAPACITY = 8, RESERVE_BYTES = 4 << 20 };

/* One calloc each: big blocks cost nothing until touched, and ASan sees every overrun. */
struct ds_arena_block {
    struct ds_arena_block *next;
    _Alignas(max_align_t) char bytes[];
};

/* Handed out from its start, and whole again once every block is back. */
static struct {
    _Alignas(VECTOR_ALIGNMENT) char bytes[RESERVE_BYTES];
    size_t used;
    atomic_size_t blocks_out;
    void (*on_spent)(void);
} reserve;
static pthread_mutex_t reserve_lock = PTHREAD_MUTEX_INITIALIZER;

static struct ds_arena_block *borrow_block(size_t size)
{
    struct ds_arena_block *block = NULL;

    pthread_mutex_lock(&reserve_lock);
    if (reserve.blocks_out == 0)
        reserve.used = 0;
    if (size <= RESERVE_BYTES - reserve.used) {
        block = memset(reserve.bytes + reserve.used, 0, size);
        reserve.used += (size + VECTOR_ALIGNMENT - 1) / VECTOR_ALIGNMENT * VECTOR_ALIGNMENT;
        reserve.blocks_out++;
    }
    pthread_mutex_unlock(&reserve_lock);

    return block;
}

static void release_block(struct ds_arena_block *block)
{
    bool borrowed = (uintptr_t)block - (uintptr_t)reserve.bytes < RESERVE_BYTES;
    if (borrowed)
        reserve.blocks_out--;
    else
        free(block);
}

bool ds_check_reserve(ds_error *err)
{
    if (reserve.blocks_out)
        return ds_fail(err, "out of memory");
    return true;
}

void ds_on_reserve_spent(void (*handler)(void))
{
    reserve.on_spent = handler;
}

static size_t alignment_slack(size_t bytes)
{
    return bytes >= ALIGNED_FROM ? VECTOR_ALIGNMENT - 1 : 0;
}

/* SIZE_MAX for more than could ever be had. */
static size_t block_size(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return SIZE_MAX;
    return sizeof(struct ds_arena_block) + bytes + alignment_slack(bytes);
}

static void *add_block(ds_arena *arena, struct ds_arena_block *block, size_t bytes)
{
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes + (-(uintptr_t)block->bytes & alignment_slack(bytes));
}

void *ds_arena_alloc(ds_arena *arena, size_t count, size_t size, ds_error *err)
{
    size_t needed = block_size(count, size);
    if (needed == SIZE_MAX) {
        ds_error_set(err, DS_FAILURE, "out of memory: %zu items of %zu bytes", count, size);
        return NULL;
    }
    if (!ds_check_reserve(err))
        return NULL;

    struct ds_arena_block *block = calloc(1, needed);
    if (!block) {
        ds_error_set(err, DS_FAILURE, "out of memory: could not get %s more", ds_size_text(needed).text);
        return NULL;
    }
    return add_block(arena, block, count * size);
}

void *ds_small_alloc(ds_arena *arena, size_t count, size_t size)
{
    size_t needed = block_size(count, size);
    for (;;) {
        struct ds_arena_block *block = needed == SIZE_MAX ? NULL : calloc(1, needed);
        if (!block)
            block = borrow_block(needed);
        if (block)
            return add_block(arena, block, count * size);

        if (reserve.on_spent)
            reserve.on_spent();
        sleep(1);
    }
}

/* A list's capacity is the least power of two that holds it. */
static bool list_is_full(const void *items, size_t count)
{
    return !items || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
}

void *ds_arena_grow(ds_arena *arena, void *items, size_t count, size_t size, ds_error *err)
{
    if (!list_is_full(items, count))
        return items;

    void *larger = ds_arena_alloc(arena, DS_MAX(2 * count, FIRST_CAPACITY), size, err);
    if (larger && items)
        memcpy(larger, items, count * size);
    return larger;
}

void *ds_small_grow(ds_arena *arena, void *items, size_t count, size_t size)
{
    if (!list_is_full(items, count))
        return items;

    void *larger = ds_small_alloc(arena, DS_MAX(2 * count, FIRST_CAPACITY), size);
    if (items)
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

char *ds_copy_text(ds_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(ds_few(arena, char, size), text, size);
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

char *ds_format(ds_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = ds_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *ds_format_list(ds_arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);

    char *text = ds_few(arena, char, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

void ds_arena_free(ds_arena *arena)
{
    /* The arena itself may live in one of its blocks. */
    struct ds_arena_block *block = arena->blocks;
    arena->blocks = NULL;

    while (block) {
        struct ds_arena_block *next = block->next;
        release_block(block);
        block = next;
    }
}
