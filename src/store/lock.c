/* The locks file: who has the store open, who writes, and which jobs are alive. The kernel drops a lock
 * with its holder, so none is ever stale. Locks order the processes of one host; claim.c keeps others out. */
#include "store/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

enum { FIRST_PAUSE_MICROSECONDS = 100, LONGEST_PAUSE_MICROSECONDS = 5000 };

static const struct {
    uint32_t magic;
    const char *name;
} NETWORK_FILE_SYSTEMS[] = {
    {0x6969, "NFS"},       {0xFF534D42, "CIFS"},   {0xFE534D42, "SMB"},  {0x0BD00BD0, "Lustre"},
    {0x47504653, "GPFS"},  {0x19830326, "BeeGFS"}, {0x00C36400, "Ceph"}, {0x5346414F, "AFS"},
    {0xAAD7AAEA, "PanFS"}, {0x65735546, "FUSE"},
};

int ds_locks_open(const ds_store *store, ds_error *err)
{
    char path[PATH_MAX];
    if (!ds_path_join(path, store->path, DS_LOCKS_FILE, err))
        return -1;

    int mode = store->read_only ? O_RDONLY : O_RDWR | O_CREAT;
    int locks = open(path, mode | O_CLOEXEC, 0666);
    if (locks < 0)
        ds_error_set_errno(err, "cannot open %s", path);
    return locks;
}

static struct flock byte_range(short type, uint64_t first, uint64_t count)
{
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)first, .l_len = (off_t)count};
}

bool ds_lock(int locks, short type, uint64_t byte, bool wait)
{
    struct flock range = byte_range(type, byte, 1);
    return fcntl(locks, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0;
}

/* The length of a lock that another description has on these bytes, or 0. */
static uint64_t length_held(int locks, uint64_t first, uint64_t count)
{
    struct flock range = byte_range(F_WRLCK, first, count);
    if (fcntl(locks, F_OFD_GETLK, &range) != 0 || range.l_type == F_UNLCK)
        return 0;
    return (uint64_t)range.l_len;
}

bool ds_lock_is_held(int locks, uint64_t first, uint64_t count)
{
    return count > 0 && length_held(locks, first, count) > 0;
}

static bool was_refused(void)
{
    return errno == EAGAIN || errno == EACCES;
}

static void say_who_is_awaited(const ds_store *store, const struct flock *wanted, const char *doing)
{
    bool is_turn = wanted->l_type == F_WRLCK;
    unsigned long long process = is_turn ? length_held(store->locks, (uint64_t)wanted->l_start, 1) : 0;

    if (process)
        ds_note(&store->progress,
                "waiting for process %llu, which is %s %s; if it is stopped, `kill -CONT %llu` resumes it",
                process, doing, store->path, process);
    else
        ds_note(&store->progress, "waiting for another command, which is %s %s", doing, store->path);
}

/* Polls, because a blocking lock could neither speak nor notice a signal that has been caught already. */
static bool poll_for_lock(ds_store *store, const struct flock *wanted, const char *doing, ds_error *err)
{
    double quiet_until = ds_clock() + DS_QUIET_SECONDS;
    bool announced = false;
    useconds_t pause = FIRST_PAUSE_MICROSECONDS;

    while (fcntl(store->locks, F_OFD_SETLK, wanted) != 0) {
        if (!was_refused())
            return ds_fail_errno(err, "cannot lock %s", store->path);

        /* What a cancelled command still writes on its way out must not wait all over again. */
        if (store->gave_up) {
            ds_error_set(err, DS_CANCELLED, "cancelled");
            return false;
        }

        if (!announced && ds_clock() > quiet_until) {
            say_who_is_awaited(store, wanted, doing);
            announced = true;
        }
        if (announced && !ds_progress_report(&store->progress, 0, err, "waiting for the store")) {
            store->gave_up = err->kind == DS_CANCELLED;
            return false;
        }

        usleep(pause);
        pause = DS_MIN(2 * pause, LONGEST_PAUSE_MICROSECONDS);
    }
    return true;
}

static bool wait_for_lock(ds_store *store, struct flock wanted, const char *doing, ds_error *err)
{
    /* A job records the reports of its wait in the store that it is waiting for. */
    if (store->waiting)
        return ds_fail(err, "%s is busy", store->path);

    store->waiting = true;
    bool ok = poll_for_lock(store, &wanted, doing, err);
    store->waiting = false;
    return ok;
}

bool ds_store_wait_to_share(ds_store *store, uint64_t byte, const char *doing, ds_error *err)
{
    return wait_for_lock(store, byte_range(F_RDLCK, byte, 1), doing, err);
}

/* The kernel does not say who holds this kind of lock, so its length is the process id. */
static struct flock turn_range(short type, uint64_t turn)
{
    return byte_range(type, turn, (uint64_t)getpid());
}

bool ds_store_wait_for_turn(ds_store *store, uint64_t turn, const char *doing, ds_error *err)
{
    return wait_for_lock(store, turn_range(F_WRLCK, turn), doing, err);
}

void ds_store_end_turn(const ds_store *store, uint64_t turn)
{
    struct flock range = turn_range(F_UNLCK, turn);
    fcntl(store->locks, F_OFD_SETLK, &range);
}

static void warn_of_network(const ds_store *store)
{
    struct statfs status;
    if (fstatfs(store->locks, &status) != 0)
        return;

    for (size_t i = 0; i < DS_COUNT(NETWORK_FILE_SYSTEMS); i++)
        if ((uint32_t)status.f_type == NETWORK_FILE_SYSTEMS[i].magic)
            ds_warn(&store->progress,
                    "%s is on a network file system (%s): one host at a time may use it, and a local disk is "
                    "safer",
                    store->path, NETWORK_FILE_SYSTEMS[i].name);
}

static bool join_users(ds_store *store, ds_error *err)
{
    if (store->access != DS_ALONE)
        return ds_store_wait_to_share(store, DS_USERS_BYTE, "compacting or repairing", err);

    if (ds_lock(store->locks, F_WRLCK, DS_USERS_BYTE, false))
        return true;
    if (!was_refused())
        return ds_fail_errno(err, "cannot lock %s", store->path);
    return ds_fail(err, "%s is in use; close its explorers, let its jobs end, and try again", store->path);
}

bool ds_store_take_locks(ds_store *store, ds_error *err)
{
    store->locks = ds_locks_open(store, err);
    if (store->locks < 0)
        return store->read_only;

    if (!join_users(store, err))
        return false;
    if (store->access != DS_READ && !ds_store_wait_to_share(store, DS_WRITERS_BYTE, "tidying", err))
        return false;
    if (!store->read_only && !ds_claim_take(store, err))
        return false;

    warn_of_network(store);
    return true;
}
