/* The locks file: who has the store open, who writes, and which jobs are alive. The kernel drops a lock
 * with its holder, so none is ever stale. */
#include "store/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/machine.h"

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
    int locks = open(path, (store->read_only ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0666);
    if (locks < 0)
        ds_error_set_errno(err, "cannot open %s", path);
    return locks;
}

bool ds_lock(int locks, short type, uint64_t byte, bool wait)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)byte, .l_len = 1};
    return !fcntl(locks, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range);
}

bool ds_lock_is_held(int locks, uint64_t first, uint64_t count)
{
    struct flock range = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)first, .l_len = (off_t)count};
    return count && !fcntl(locks, F_OFD_GETLK, &range) && range.l_type != F_UNLCK;
}

static const char *network_file_system(int file)
{
    struct statfs status;
    if (fstatfs(file, &status))
        return NULL;
    for (size_t i = 0; i < DS_COUNT(NETWORK_FILE_SYSTEMS); i++)
        if ((uint32_t)status.f_type == NETWORK_FILE_SYSTEMS[i].magic)
            return NETWORK_FILE_SYSTEMS[i].name;
    return NULL;
}

/* LMDB's readers and writers meet in shared memory, which two hosts do not have. */
static bool admit_host(const ds_store *store, const char *file_system, const ds_progress *progress,
                       ds_error *err)
{
    uint64_t mine = DS_FIRST_HOST_BYTE +
                    ds_hash_text(0, ds_machine_host().text) % (DS_FIRST_JOB_BYTE - DS_FIRST_HOST_BYTE);
    ds_lock(store->locks, F_RDLCK, mine, false);
    if (ds_lock_is_held(store->locks, DS_FIRST_HOST_BYTE, mine - DS_FIRST_HOST_BYTE) ||
        ds_lock_is_held(store->locks, mine + 1, DS_FIRST_JOB_BYTE - mine - 1))
        return ds_fail(err, "%s is on %s and open on another host; close it there, or work on a copy",
                       store->path, file_system);
    ds_warn(progress,
            "%s is on a network file system (%s): one host at a time may use it, and a local disk "
            "is safer",
            store->path, file_system);
    return true;
}

bool ds_store_take_locks(ds_store *store, const ds_progress *progress, ds_error *err)
{
    store->locks = ds_locks_open(store, err);
    if (store->locks < 0)
        return store->read_only;
    bool alone = store->access == DS_ALONE;
    if (!ds_lock(store->locks, alone ? F_WRLCK : F_RDLCK, DS_USERS_BYTE, false)) {
        if (errno != EAGAIN && errno != EACCES)
            return ds_fail_errno(err, "cannot lock %s", store->path);
        if (alone)
            return ds_fail(err, "%s is in use; close its explorers, let its jobs end, and try again",
                           store->path);
        ds_note(progress, "waiting for %s to be compacted or repaired", store->path);
        if (!ds_lock(store->locks, F_RDLCK, DS_USERS_BYTE, true))
            return ds_fail_errno(err, "cannot lock %s", store->path);
    }
    if (store->access != DS_READ && !ds_lock(store->locks, F_RDLCK, DS_WRITERS_BYTE, true))
        return ds_fail_errno(err, "cannot lock %s", store->path);
    const char *file_system = network_file_system(store->locks);
    return !file_system || admit_host(store, file_system, progress, err);
}
