#include "solver/placing.h"

#include <string.h>

#include "solver/plan.h"

enum { ANCHOR_BLOCKS = DS_ANCHORS / DS_TILE };
/* Parts of a thread's room, in lines for each column. */
enum { TARGET, AHEAD, GRADIENT, SCRATCH, ROOM_PARTS = SCRATCH + 2 };

typedef struct {
    const ds_operator *kernel;
    size_t count, rank;
    const ds_panels *w;
    float *grams;   /* for each matrix, WᵀW over the anchors */
    ds_panels room; /* a panel for each thread */
    size_t first;   /* of the blocks at hand */
} placing;

/* `w` holds the products with the anchors' loadings, and gets the solution. */
static void solve_panel(const placing *job, float *w, const float *gram, size_t thread)
{
    enum { ROUNDS = 24, SLOW_START = 8 };
    const ds_vectors *vectors = job->kernel->vectors;
    size_t cells = job->rank * DS_LANES;
    float *room = ds_panel(job->room, thread);
    float *target = room + TARGET * cells;
    ds_descent_panel panel = {w, room + AHEAD * cells, room + GRADIENT * cells, room + SCRATCH * cells};

    for (size_t i = 0; i < cells; i++)
        target[i] = -w[i];
    memset(w, 0, cells * sizeof *w);
    memset(room + AHEAD * cells, 0, cells * sizeof *w);

    for (size_t round = 0; round < ROUNDS; round++) {
        vectors->extrapolate(panel.ahead, w, job->rank, (float)round / (float)(round + SLOW_START), 0);
        memcpy(panel.gradient, target, cells * sizeof *w);
        vectors->combine(panel.gradient, job->rank, panel.ahead, job->rank, (ds_weights){gram, 1, job->rank},
                         true);
        (void)vectors->relax(panel, gram, job->rank);
    }
}

static void place_block(void *context, size_t offset, size_t thread)
{
    const placing *job = context;
    size_t block = job->first + offset;

    for (size_t down = 0; down < ANCHOR_BLOCKS; down++) {
        ds_panels tile = ds_operator_tile(job->kernel, (ds_tile_place){down, block}, thread);
        for (size_t i = 0; i < job->count; i++)
            ds_operator_apply(job->kernel, ds_block_of(job->w[i], block), tile, ds_block_of(job->w[i], down));
    }

    for (size_t i = 0; i < job->count; i++) {
        ds_panels w = ds_block_of(job->w[i], block);
        for (size_t j = 0; j < w.count; j++)
            solve_panel(job, ds_panel(w, j), job->grams + i * job->rank * job->rank, thread);
    }
}

static bool find_grams(placing *job, ds_arena *arena, ds_error *err)
{
    /* Keeps a column that is dead among the anchors from dividing by 0. */
    const float least_squares = 1e-6F;
    size_t cells = job->rank * job->rank;

    double *gram = ds_new(arena, double, cells, err);
    job->grams = ds_new(arena, float, (job->count * cells), err);
    if (!gram || !job->grams)
        return false;

    for (size_t i = 0; i < job->count; i++) {
        ds_panels anchors = ds_panels_part(job->w[i], 0, DS_ANCHORS / DS_LANES);
        if (!ds_panels_cross(gram, anchors, anchors, job->kernel->pool, err))
            return false;

        float *narrowed = job->grams + i * cells;
        for (size_t j = 0; j < cells; j++)
            narrowed[j] = (float)gram[j];
        for (size_t j = 0; j < job->rank; j++)
            narrowed[j * job->rank + j] += least_squares;
    }
    return true;
}

static bool place_all(placing *job, double work, ds_arena *arena, ds_error *err)
{
    const size_t blocks_per_thread = 8;
    ds_pool *pool = job->kernel->pool;
    size_t threads = ds_pool_threads(pool);

    if (!find_grams(job, arena, err))
        return false;
    if (!ds_panels_new(&job->room, threads * DS_LANES, ROOM_PARTS * job->rank, arena, err))
        return false;

    size_t end = ds_block_count(job->kernel->rows);
    double block_work = work / (double)(end - job->first);
    while (job->first < end) {
        size_t blocks = DS_MIN(blocks_per_thread * threads, end - job->first);
        ds_pool_run(pool, blocks, place_block, job);
        job->first += blocks;

        if (!ds_meter_spend(job->kernel->meter, block_work * (double)blocks, err))
            return false;
    }
    return true;
}

bool ds_place_images(const ds_operator *kernel, size_t count, const ds_panels *w, double work, ds_error *err)
{
    ds_arena arena = {0};
    placing job = {.kernel = kernel, .count = count, .rank = w->width, .w = w, .first = DS_CORE / DS_TILE};
    bool ok = place_all(&job, work, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
