#include "dimscope/base/pool.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

struct ds_pool {
    pthread_mutex_t mutex;
    pthread_cond_t started, finished;
    size_t threads, numbered, busy;
    uint64_t round;
    bool stopping;
    ds_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_t helpers[];
};

/* A narrow RBF kernel is full of denormals, which slow a product a hundredfold. */
#if defined(__x86_64__)
enum { FLUSH_DENORMALS = 0x8040 };

static uint64_t float_mode(void)
{
    return _mm_getcsr();
}

static void set_float_mode(uint64_t mode)
{
    _mm_setcsr((unsigned)mode);
}
#elif defined(__aarch64__)
enum { FLUSH_DENORMALS = 1 << 24 };

static uint64_t float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void set_float_mode(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#else
#error "dimscope runs on x86-64 and 64-bit Arm"
#endif

static void take_tasks(ds_pool *pool, size_t thread)
{
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->task(pool->context, index, thread);
}

static void *serve(void *argument)
{
    ds_pool *pool = argument;
    set_float_mode(float_mode() | FLUSH_DENORMALS);
    pthread_mutex_lock(&pool->mutex);
    size_t thread = ++pool->numbered;
    for (uint64_t served = 0;; served++) {
        while (pool->round == served && !pool->stopping)
            pthread_cond_wait(&pool->started, &pool->mutex);
        if (pool->stopping)
            break;
        pthread_mutex_unlock(&pool->mutex);
        take_tasks(pool, thread);
        pthread_mutex_lock(&pool->mutex);
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->finished);
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

ds_pool *ds_pool_new(size_t threads, ds_error *err)
{
    ds_pool *pool = calloc(1, sizeof *pool + threads * sizeof *pool->helpers);
    if (!pool) {
        ds_error_set(err, DS_FAILURE, "out of memory");
        return NULL;
    }
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->started, NULL);
    pthread_cond_init(&pool->finished, NULL);

    /* Helpers inherit the mask, which leaves signals to the caller. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    int failure = 0;
    for (pool->threads = 1; pool->threads < threads && !failure; pool->threads += !failure)
        failure = pthread_create(&pool->helpers[pool->threads - 1], NULL, serve, pool);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!failure)
        return pool;
    ds_pool_free(pool);
    errno = failure;
    ds_error_set_errno(err, "cannot start %zu threads (ask for fewer with --threads)", threads);
    return NULL;
}

void ds_pool_free(ds_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->mutex);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->mutex);
    for (size_t i = 1; i < pool->threads; i++)
        pthread_join(pool->helpers[i - 1], NULL);
    pthread_cond_destroy(&pool->started);
    pthread_cond_destroy(&pool->finished);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

size_t ds_pool_threads(const ds_pool *pool)
{
    return pool ? pool->threads : 1;
}

static void share_tasks(ds_pool *pool, size_t count, ds_task *task, void *context)
{
    pthread_mutex_lock(&pool->mutex);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->next = 0;
    pool->busy = pool->threads - 1;
    pool->round++;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->mutex);

    take_tasks(pool, 0);

    pthread_mutex_lock(&pool->mutex);
    while (pool->busy)
        pthread_cond_wait(&pool->finished, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

void ds_pool_run(ds_pool *pool, size_t count, ds_task *task, void *context)
{
    uint64_t mode = float_mode();
    set_float_mode(mode | FLUSH_DENORMALS);
    if (ds_pool_threads(pool) > 1 && count > 1) {
        share_tasks(pool, count, task, context);
    } else {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
    }
    set_float_mode(mode);
}
