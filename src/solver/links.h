/* Which items are connected by pairs: a forest in which each item points towards the root of its group. */
#ifndef DIMSCOPE_SOLVER_LINKS_H
#define DIMSCOPE_SOLVER_LINKS_H

#include "dimscope/base/memory.h"

typedef struct {
    size_t groups;
    size_t *parent;
} ds_links;

/* Each item in a group of its own. */
bool ds_links_start(ds_links *links, size_t items, ds_arena *arena, ds_error *err);
/* The first item of its group. */
size_t ds_links_root(const ds_links *links, size_t item);
/* Whether that joined two groups. */
bool ds_links_join(ds_links *links, size_t a, size_t b);

#endif
