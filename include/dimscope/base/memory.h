/* Arenas: allocations that are released together, so that an error path has one thing to free. */
#ifndef DIMSCOPE_BASE_MEMORY_H
#define DIMSCOPE_BASE_MEMORY_H

#include <stddef.h>

#include "dimscope/base/error.h"

#define DS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define DS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define DS_MAX(a, b) ((a) > (b) ? (a) : (b))
/* The index of something that is absent. */
#define DS_NONE ((size_t)-1)

/* Start with {0}. Not for use by two threads at once. */
typedef struct {
    struct ds_arena_block *blocks;
} ds_arena;

/* Zeroed, checked for overflow, and aligned to 64 bytes from 1 KiB up. A count of 0 is no failure. */
void *ds_arena_alloc(ds_arena *arena, size_t count, size_t size, ds_error *err);
#define ds_new(arena, type, count, err) ((type *)ds_arena_alloc(arena, count, sizeof(type), err))

/* For a list that grows one item at a time from NULL: returns `items`, or a larger copy, with room for
 * items[count]. The capacity is implied by count, so all of the list's growth must come through here. */
void *ds_arena_grow(ds_arena *arena, void *items, size_t count, size_t size, ds_error *err);

/* The copy is followed by a zero byte. */
void *ds_arena_copy(ds_arena *arena, const void *bytes, size_t size, ds_error *err);
char *ds_arena_text(ds_arena *arena, const char *text, ds_error *err);
char *ds_arena_format(ds_arena *arena, ds_error *err, const char *format, ...) DS_PRINTF(3);

/* Leaves the arena empty and usable. */
void ds_arena_free(ds_arena *arena);

#endif
