/* Opening and closing a store. */
#include "store/environment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"

enum { STAT_BLOCK_BYTES = 512 };

static const char *const OWN_FILES[] = {DS_DATA_FILE, "lock.mdb", DS_LOCKS_FILE};

bool ds_store_damaged(const ds_store *store, const char *what, ds_error *err)
{
    ds_error_set(err, DS_DAMAGED, "%s is damaged: %s; run `dimscope check`", store->path, what);
    return false;
}

bool ds_store_fail_absent(const ds_store *store, ds_error *err)
{
    return ds_fail(err,
                   "there is no store at %s; make one with `dimscope import images DIR`, name one with -s "
                   "or DIMSCOPE_STORE, or try `dimscope demo`",
                   store->path);
}

bool ds_store_status(ds_store *store, int status, ds_error *err)
{
    if (status == MDB_SUCCESS)
        return true;

    const char *cause = mdb_strerror(status);
    switch (status) {
    case MDB_MAP_FULL:
        store->map_full = true;
        return ds_fail(err, "%s: %s", store->path, cause);
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EIO: /* LMDB's answer to a short write */
        return ds_fail(err, "cannot write to %s: %s; check the free space, your quota and `ulimit -f`",
                       store->path, cause);
    case ENOMEM:
        return ds_fail(err, "cannot map %s: %s; `ulimit -v` must exceed the store's size", store->path,
                       cause);
    case MDB_INVALID:
    case MDB_VERSION_MISMATCH:
        return ds_fail(err, "%s is not a store, or its start is damaged: %s", store->path, cause);
    case MDB_CORRUPTED:
    case MDB_PAGE_NOTFOUND:
    case MDB_INCOMPATIBLE:
        ds_error_set(err, DS_DAMAGED, "%s" DS_BROKEN_PAGES " (%s)", store->path, cause);
        return false;
    default:
        return ds_fail(err, "%s: %s", store->path, cause);
    }
}

bool ds_fresh_status(const char *path, struct stat *status)
{
    struct statx from_server;
    statx(AT_FDCWD, path, AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &from_server);
    return stat(path, status) == 0;
}

static bool stat_data(const char *folder, struct stat *status)
{
    char data[PATH_MAX];
    ds_error ignored;
    if (!ds_path_join(data, folder, DS_DATA_FILE, &ignored))
        return false;
    return ds_fresh_status(data, status);
}

bool ds_store_exists(const char *path)
{
    struct stat status;
    return stat_data(path, &status);
}

static bool is_foreign(const char *name)
{
    for (size_t i = 0; i < DS_COUNT(OWN_FILES); i++)
        if (strcmp(name, OWN_FILES[i]) == 0)
            return false;
    return *name != '.';
}

static bool holds_other_files(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return true;

    const struct dirent *entry = readdir(folder);
    while (entry && !is_foreign(entry->d_name))
        entry = readdir(folder);

    bool found = entry != NULL;
    closedir(folder);
    return found;
}

static bool find_or_make_folder(ds_store *store, ds_error *err)
{
    struct stat status;
    if (stat_data(store->path, &status)) {
        if (status.st_size == 0 && store->access != DS_CREATE)
            return ds_fail(err, "%s is damaged: " DS_DATA_FILE " is empty; restore it from a copy",
                           store->path);
        return true;
    }
    if (errno == EACCES)
        return ds_fail_errno(err, "cannot open %s", store->path);

    bool present = stat(store->path, &status) == 0;
    if (present && holds_other_files(store->path))
        return ds_fail(err, "%s is not a store: it has no " DS_DATA_FILE "; name another with -s",
                       store->path);
    if (store->access != DS_CREATE)
        return ds_store_fail_absent(store, err);

    store->created = !present;
    return ds_make_directories(store->path, err);
}

static bool is_writable(const char *folder)
{
    for (size_t i = 0; i < DS_COUNT(OWN_FILES); i++) {
        char file[PATH_MAX];
        ds_error ignored;
        if (!ds_path_join(file, folder, OWN_FILES[i], &ignored))
            return false;

        bool exists = access(file, F_OK) == 0;
        if (access(exists ? file : folder, W_OK) != 0)
            return false;
    }
    return true;
}

/* Gives LMDB's status. */
static int map_files(ds_store *store)
{
    unsigned flags = MDB_NOTLS;
    if (store->access == DS_READ)
        flags |= MDB_RDONLY;
    if (store->lockless)
        flags |= MDB_NOLOCK;

    int status = mdb_env_create(&store->env);
    if (status != MDB_SUCCESS)
        return status;

    /* Unless told a size, LMDB maps as much as the last writer did. */
    struct stat data = {0};
    stat_data(store->path, &data);
    status = mdb_env_set_mapsize(store->env, DS_MAX((size_t)data.st_size, (size_t)DS_MAP_STEP));
    if (status != MDB_SUCCESS)
        return status;

    ds_store_take_in_hand(store);
    status = mdb_env_open(store->env, store->path, flags, 0666);
    ds_store_take_in_hand(NULL);
    if (status != MDB_SUCCESS)
        return status;

    mdb_env_get_fd(store->env, &store->data);
    fcntl(store->data, F_SETFD, FD_CLOEXEC);
    return MDB_SUCCESS;
}

/* Reading past the end of a mapped file is SIGBUS. */
static bool verify_length(const ds_store *store, ds_error *err)
{
    MDB_envinfo info;
    MDB_stat pages;
    struct stat data = {0};
    mdb_env_info(store->env, &info);
    mdb_env_stat(store->env, &pages);
    fstat(store->data, &data);

    if ((size_t)data.st_size / pages.ms_psize > info.me_last_pgno)
        return true;
    return ds_fail(err, "%s is damaged: " DS_DATA_FILE " is cut off (%s of %s); restore it from a copy",
                   store->path, ds_size_text(data.st_size).text,
                   ds_size_text((info.me_last_pgno + 1) * pages.ms_psize).text);
}

static bool verify_format(ds_store *store, void *context, ds_error *err)
{
    (void)context;
    return ds_format_verify(store, err);
}

static bool start(ds_store *store, ds_error *err)
{
    if (!find_or_make_folder(store, err))
        return false;

    store->read_only = !is_writable(store->path);
    store->lockless = store->read_only;
    if (store->read_only && store->access != DS_READ)
        return ds_fail(err, "%s is read-only for you; work on a copy (`cp -r`)", store->path);

    if (!ds_store_take_locks(store, err))
        return false;
    if (!ds_store_status(store, map_files(store), err))
        return false;
    if (!verify_length(store, err))
        return false;

    if (store->access == DS_CREATE)
        return ds_store_write(store, verify_format, NULL, err);
    return ds_store_read(store, verify_format, NULL, err);
}

void ds_store_unmap(ds_store *store)
{
    if (store->reader)
        mdb_txn_abort(store->reader);
    if (store->env)
        mdb_env_close(store->env);

    store->reader = NULL;
    store->env = NULL;
}

static void remove_file(const ds_store *store, const char *name)
{
    char file[PATH_MAX];
    ds_error ignored;
    if (ds_path_join(file, store->path, name, &ignored))
        unlink(file);
}

/* With `unwanted`, the store goes too, unless somebody else has come to use it. */
static void release(ds_store *store, bool unwanted)
{
    /* LMDB's files are closed, and so sent to their server, before another host can come in. */
    ds_store_unmap(store);

    bool remove = unwanted && store->claim.held && ds_lock(store->locks, F_WRLCK, DS_USERS_BYTE, false);
    for (size_t i = 0; remove && i < DS_COUNT(OWN_FILES); i++)
        remove_file(store, OWN_FILES[i]);

    ds_claim_leave(store);
    if (remove)
        rmdir(store->path);
    if (store->locks >= 0)
        close(store->locks);
    ds_arena_free(&store->arena);
}

/* Clears away what killed writers left. Whatever fails, as on a full disk, is left to the next one. */
static void tidy(ds_store *store)
{
    ds_error ignored;
    remove_file(store, DS_COPY_FILE);
    ds_blobs_sweep(store, &ignored);
}

/* Whether this process made the folder, and nothing has been put into it. */
static bool is_unused(ds_store *store)
{
    ds_error ignored;
    uint64_t generation = 0;
    if (!store->created || !ds_store_generation(store, &generation, &ignored))
        return false;
    return generation == 0;
}

ds_store *ds_store_open(const char *path, ds_access access, const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    ds_store *store = ds_one(&arena, ds_store);
    store->arena = arena;
    store->access = access;
    store->locks = -1;
    snprintf(store->path, sizeof store->path, "%s", path);
    if (progress)
        store->progress = *progress;

    if (!start(store, err)) {
        /* One that was only waited for is being filled by another command. */
        release(store, store->created && !store->gave_up);
        return NULL;
    }

    if (access != DS_READ)
        tidy(store);
    return store;
}

void ds_store_close(ds_store *store)
{
    if (!store)
        return;

    ds_error ignored;
    if (store->access != DS_READ && store->env)
        ds_blobs_sweep(store, &ignored);
    release(store, is_unused(store));
}

const char *ds_store_path(const ds_store *store)
{
    return store->path;
}

bool ds_store_is_read_only(const ds_store *store)
{
    return store->read_only;
}

uint64_t ds_store_bytes(const ds_store *store)
{
    struct stat status;
    if (!stat_data(store->path, &status))
        return 0;
    return DS_MIN(status.st_size, status.st_blocks * STAT_BLOCK_BYTES);
}
