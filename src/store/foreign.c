/* Waiting for a writer that takes no turns, such as 0.1.0 or a script with LMDB. LMDB's own wait is silent,
 * and no signal ends it, so a scout waits in our place. */
#include "store/environment.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "base/machine.h"

enum { SCOUT_STACK_BYTES = 1 << 20, PAUSE_NANOSECONDS = 50000000, NANOSECONDS_IN_SECOND = 1000000000 };

/* Any failure will come again, and be reported, in the real transaction. */
static void *pass_through_lock(void *env)
{
    MDB_txn *txn = NULL;
    if (mdb_txn_begin(env, NULL, 0, &txn) == MDB_SUCCESS)
        mdb_txn_abort(txn);
    return NULL;
}

static bool send_scout(MDB_env *env, pthread_t *scout)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SCOUT_STACK_BYTES);

    /* It inherits the mask, which leaves signals to the caller. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    int failure = pthread_create(scout, &attributes, pass_through_lock, env);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);

    pthread_attr_destroy(&attributes);
    return !failure;
}

static bool returns_soon(pthread_t scout)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += PAUSE_NANOSECONDS;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_IN_SECOND;
    deadline.tv_nsec %= NANOSECONDS_IN_SECOND;
    return pthread_timedjoin_np(scout, NULL, &deadline) == 0;
}

/* The scout cannot be called back, so the environment stays open for it until the process ends. */
static void give_up(ds_store *store, pthread_t scout)
{
    pthread_detach(scout);
    store->gave_up = true;
    store->env = NULL;
    ds_store_unmap(store);
}

bool ds_store_wait_for_foreign_writer(ds_store *store, ds_error *err)
{
    /* Without a scout, LMDB still waits. */
    pthread_t scout;
    if (!store->env || !send_scout(store->env, &scout))
        return true;

    double quiet_until = ds_clock() + DS_QUIET_SECONDS;
    bool announced = false;
    while (!returns_soon(scout)) {
        if (!announced && ds_clock() > quiet_until) {
            ds_note(&store->progress,
                    "waiting for another program, such as dimscope 0.1.0, which is writing to %s",
                    store->path);
            announced = true;
        }
        if (announced && !ds_progress_report(&store->progress, 0, err, "waiting for the store")) {
            give_up(store, scout);
            return false;
        }
    }
    return true;
}
