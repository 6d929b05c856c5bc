/* The nearest-neighbour chain (Murtagh 1983). Distances only grow as clusters merge, so one that has no
 * neighbour within the cut is finished and can be set aside. */
#include "math/linkage.h"

#include <math.h>
#include <string.h>

#include "dimscope/base/memory.h"

typedef struct {
    float *distances;
    size_t *open; /* the clusters that may still merge, each known by its first item; rising */
    size_t open_count;
} forest;

static float *between(const forest *trees, size_t a, size_t b)
{
    return &trees->distances[ds_triangle_at(DS_MAX(a, b), DS_MIN(a, b))];
}

/* A tie goes to `previous`, which keeps the chain from going round in a circle. */
static size_t nearest(const forest *trees, size_t cluster, size_t previous)
{
    size_t best = previous;
    float least = previous == DS_NONE ? INFINITY : *between(trees, cluster, previous);
    for (size_t i = 0; i < trees->open_count; i++) {
        size_t other = trees->open[i];
        if (other != cluster && *between(trees, cluster, other) < least) {
            least = *between(trees, cluster, other);
            best = other;
        }
    }
    return best;
}

static void set_aside(forest *trees, size_t cluster)
{
    size_t at = 0;
    while (trees->open[at] != cluster)
        at++;
    memmove(trees->open + at, trees->open + at + 1, (--trees->open_count - at) * sizeof *trees->open);
}

static void merge(forest *trees, size_t kept, size_t gone)
{
    set_aside(trees, gone);
    for (size_t i = 0; i < trees->open_count; i++) {
        size_t other = trees->open[i];
        if (other != kept)
            *between(trees, kept, other) = DS_MAX(*between(trees, kept, other), *between(trees, gone, other));
    }
}

bool ds_complete_linkage(float *distances, size_t count, double cut, size_t *cluster_of,
                         size_t *cluster_count, ds_error *err)
{
    ds_arena arena = {0};
    size_t *memory = ds_new(&arena, size_t, 2 * count, err);
    if (!memory)
        return false;
    forest trees = {distances, memory, count};
    size_t *chain = memory + count, length = 0;
    for (size_t i = 0; i < count; i++)
        trees.open[i] = cluster_of[i] = i;

    while (trees.open_count) {
        if (!length)
            chain[length++] = trees.open[0];
        size_t last = chain[length - 1], previous = length > 1 ? chain[length - 2] : DS_NONE;
        size_t next = nearest(&trees, last, previous);
        if (next == DS_NONE || *between(&trees, last, next) > cut) {
            set_aside(&trees, last);
            length--;
        } else if (next == previous) {
            merge(&trees, DS_MIN(last, next), DS_MAX(last, next));
            cluster_of[DS_MAX(last, next)] = DS_MIN(last, next);
            length -= 2;
        } else {
            chain[length++] = next;
        }
    }

    /* Each item points to itself or to an earlier one, which has its number already. */
    *cluster_count = 0;
    for (size_t i = 0; i < count; i++)
        cluster_of[i] = cluster_of[i] == i ? (*cluster_count)++ : cluster_of[cluster_of[i]];
    ds_arena_free(&arena);
    return true;
}
