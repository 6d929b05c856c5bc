/* Small allocations, which need no check. When the heap refuses one, it is served from a reserve. Until that
 * is given back, every checked allocation and progress report fails, so the work ends with an ordinary error.
 *
 * Small is a struct, a name, a message, or an array with an entry for each model, dimension, column, option
 * or thread. Whatever grows with the images, the features or the size of a file goes through ds_new. */
#ifndef DIMSCOPE_BASE_SMALL_H
#define DIMSCOPE_BASE_SMALL_H

#include <stdarg.h>

#include "dimscope/base/memory.h"

/* Zeroed, and never NULL. */
void *ds_small_alloc(ds_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ds_one(arena, type) ((type *)ds_small_alloc(arena, 1, sizeof(type)))
#define ds_few(arena, type, count) ((type *)ds_small_alloc(arena, count, sizeof(type)))

/* Adds an item to a list that starts as NULL and 0, and grows only through here. */
#define ds_append(arena, items, count, ...)                                                                  \
    do {                                                                                                     \
        (items) = ds_small_grow(arena, items, count, sizeof *(items));                                       \
        (items)[count] = __VA_ARGS__;                                                                        \
        (count)++;                                                                                           \
    } while (0)
void *ds_small_grow(ds_arena *arena, void *items, size_t count, size_t size) __attribute__((returns_nonnull));

char *ds_copy_text(ds_arena *arena, const char *text) __attribute__((returns_nonnull));
char *ds_format(ds_arena *arena, const char *format, ...) DS_PRINTF(2) __attribute__((returns_nonnull));
char *ds_format_list(ds_arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));

/* Fails while any of the reserve is in use. */
bool ds_check_reserve(ds_error *err);
/* For a program to say what happens once the reserve is spent too. Without that, the allocation waits. */
void ds_on_reserve_spent(void (*handler)(void));

#endif
