/* Threads that share out numbered tasks. */
#ifndef DIMSCOPE_BASE_POOL_H
#define DIMSCOPE_BASE_POOL_H

#include <stddef.h>

#include "dimscope/base/error.h"

typedef struct ds_pool ds_pool;

/* `thread` is below ds_pool_threads and picks a workspace. For equal bits at any thread count, a result
 * may depend on `index` only. Thread 0 is the caller, and alone may report progress. */
typedef void ds_task(void *context, size_t index, size_t thread);

ds_pool *ds_pool_new(size_t threads, ds_error *err);
void ds_pool_free(ds_pool *pool);
size_t ds_pool_threads(const ds_pool *pool);

/* Runs tasks 0..count-1, handed out in order, with denormals flushed to zero, and returns when all have
 * ended. A NULL pool is the calling thread alone. A task may not use the pool that runs it. */
void ds_pool_run(ds_pool *pool, size_t count, ds_task *task, void *context);

#endif
