#include "solver/links.h"

bool ds_links_start(ds_links *links, size_t items, ds_arena *arena, ds_error *err)
{
    *links = (ds_links){.groups = items, .parent = ds_new(arena, size_t, items, err)};
    if (!links->parent)
        return false;

    for (size_t item = 0; item < items; item++)
        links->parent[item] = item;
    return true;
}

size_t ds_links_root(const ds_links *links, size_t item)
{
    size_t *parent = links->parent;

    /* Halving the path keeps later searches short. */
    while (parent[item] != item) {
        parent[item] = parent[parent[item]];
        item = parent[item];
    }
    return item;
}

bool ds_links_join(ds_links *links, size_t a, size_t b)
{
    if (links->groups == 1)
        return false;

    size_t root_a = ds_links_root(links, a);
    size_t root_b = ds_links_root(links, b);
    if (root_a == root_b)
        return false;

    links->parent[DS_MAX(root_a, root_b)] = DS_MIN(root_a, root_b);
    links->groups--;
    return true;
}
