/* A compacting copy, put in place by one rename: a crash leaves the old file or the new one. */
#include "store/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "store/check.h"

static int write_copy(const ds_store *store, int copy)
{
    struct stat old;
    if (fstat(store->data, &old) || fchmod(copy, old.st_mode & ACCESSPERMS))
        return errno;
    /* Only root may keep another's ownership, but a store shared by a group must stay in it. */
    if (fchown(copy, old.st_uid, old.st_gid) && fchown(copy, (uid_t)-1, old.st_gid) && errno != EPERM)
        return errno;
    ds_store_take_in_hand(store);
    int status = mdb_env_copyfd2(store->env, copy, MDB_CP_COMPACT);
    ds_store_take_in_hand(NULL);
    return status ? status : fsync(copy) ? errno : 0;
}

bool ds_store_compact(ds_store *store, ds_error *err)
{
    if (store->access != DS_ALONE || !store->env)
        return ds_fail(err, "%s must be open alone to be compacted", store->path);
    int folder = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return ds_store_status(store, errno, err);
    int copy = openat(folder, DS_COPY_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int status = copy < 0 ? errno : write_copy(store, copy);
    if (copy >= 0 && close(copy) && !status)
        status = errno;
    if (!status && (renameat(folder, DS_COPY_FILE, folder, DS_DATA_FILE) || fsync(folder)))
        status = errno;
    unlinkat(folder, DS_COPY_FILE, 0);
    close(folder);
    ds_store_unmap(store);
    return ds_store_status(store, status, err);
}
