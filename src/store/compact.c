/* A compacting copy, put in place by one rename: a crash leaves the old file or the new one.
 * The static functions give an LMDB status, which may be an errno. */
#include "store/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "store/check.h"

static int copy_permissions(int from, int to)
{
    struct stat old;
    if (fstat(from, &old) != 0)
        return errno;
    if (fchmod(to, old.st_mode & ACCESSPERMS) != 0)
        return errno;

    /* Only root may keep another's ownership, but a store shared by a group must stay in it. */
    if (fchown(to, old.st_uid, old.st_gid) == 0)
        return MDB_SUCCESS;
    if (fchown(to, (uid_t)-1, old.st_gid) != 0 && errno != EPERM)
        return errno;
    return MDB_SUCCESS;
}

static int fill_copy(const ds_store *store, int copy)
{
    int status = copy_permissions(store->data, copy);
    if (status != MDB_SUCCESS)
        return status;

    ds_store_take_in_hand(store);
    status = mdb_env_copyfd2(store->env, copy, MDB_CP_COMPACT);
    ds_store_take_in_hand(NULL);

    if (status == MDB_SUCCESS && fsync(copy) != 0)
        return errno;
    return status;
}

static int replace_by_copy(const ds_store *store, int folder)
{
    int copy = openat(folder, DS_COPY_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (copy < 0)
        return errno;

    int status = fill_copy(store, copy);
    bool closed = close(copy) == 0;
    if (status != MDB_SUCCESS)
        return status;
    if (!closed)
        return errno;

    if (renameat(folder, DS_COPY_FILE, folder, DS_DATA_FILE) != 0)
        return errno;
    if (fsync(folder) != 0)
        return errno;
    return MDB_SUCCESS;
}

bool ds_store_compact(ds_store *store, ds_error *err)
{
    if (store->access != DS_ALONE || !store->env)
        return ds_fail(err, "%s must be open alone to be compacted", store->path);

    int folder = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return ds_store_status(store, errno, err);

    int status = replace_by_copy(store, folder);
    unlinkat(folder, DS_COPY_FILE, 0);
    close(folder);

    ds_store_unmap(store);
    return ds_store_status(store, status, err);
}
