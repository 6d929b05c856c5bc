/* Opening and closing a store. */
#include "store/environment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define FORMAT_PREFIX "dimscope "

static const char *const OWN_FILES[] = {DS_DATA_FILE, "lock.mdb", DS_LOCKS_FILE};

bool ds_store_damaged(const ds_store *store, const char *what, ds_error *err)
{
    ds_error_set(err, DS_DAMAGED, "%s is damaged: %s; run `dimscope check`", store->path, what);
    return false;
}

bool ds_store_status(ds_store *store, int status, ds_error *err)
{
    const char *cause = mdb_strerror(status);
    switch (status) {
    case MDB_SUCCESS:
        return true;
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

static bool stat_data(const char *path, struct stat *status)
{
    char data[PATH_MAX];
    ds_error ignored;
    return ds_path_join(data, path, DS_DATA_FILE, &ignored) && !stat(data, status);
}

bool ds_store_exists(const char *path)
{
    struct stat status;
    return stat_data(path, &status);
}

static bool holds_other_files(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    bool other = false;
    for (struct dirent *entry; !other && (entry = readdir(folder));) {
        other = *entry->d_name != '.';
        for (size_t i = 0; i < DS_COUNT(OWN_FILES); i++)
            other = other && strcmp(entry->d_name, OWN_FILES[i]) != 0;
    }
    closedir(folder);
    return other;
}

static bool fail_absent(const ds_store *store, ds_error *err)
{
    return ds_fail(err,
                   "there is no store at %s; make one with `dimscope import images DIR`, name one with -s "
                   "or DIMSCOPE_STORE, or try `dimscope demo`",
                   store->path);
}

static bool find_or_make_folder(ds_store *store, ds_error *err)
{
    struct stat status;
    if (stat_data(store->path, &status))
        return status.st_size > 0 || store->access == DS_CREATE ||
               ds_fail(err, "%s is damaged: " DS_DATA_FILE " is empty; restore it from a copy", store->path);
    if (errno == EACCES)
        return ds_fail_errno(err, "cannot open %s", store->path);
    bool present = !stat(store->path, &status);
    if (present && holds_other_files(store->path))
        return ds_fail(err, "%s is not a store: it has no " DS_DATA_FILE "; name another with -s",
                       store->path);
    if (store->access != DS_CREATE)
        return fail_absent(store, err);
    store->created = !present;
    return ds_make_directories(store->path, err);
}

static bool is_writable(const char *path)
{
    char file[PATH_MAX];
    ds_error ignored;
    for (size_t i = 0; i < DS_COUNT(OWN_FILES); i++)
        if (!ds_path_join(file, path, OWN_FILES[i], &ignored) ||
            access(access(file, F_OK) ? path : file, W_OK))
            return false;
    return true;
}

static int open_files(ds_store *store, unsigned flags)
{
    ds_store_take_in_hand(store);
    int status = mdb_env_open(store->env, store->path, flags, 0666);
    ds_store_take_in_hand(NULL);
    return status;
}

static bool open_environment(ds_store *store, ds_error *err)
{
    struct stat status = {0};
    stat_data(store->path, &status);
    unsigned flags =
        MDB_NOTLS | (store->access == DS_READ ? MDB_RDONLY : 0) | (store->read_only ? MDB_NOLOCK : 0);
    /* Unless told a size, LMDB maps as much as the last writer did. */
    size_t size = DS_MAX((size_t)status.st_size, (size_t)1 << 16);
    if (!ds_store_status(store, mdb_env_create(&store->env), err) ||
        !ds_store_status(store, mdb_env_set_mapsize(store->env, size), err) ||
        !ds_store_status(store, open_files(store, flags), err) ||
        !ds_store_status(store, mdb_env_get_fd(store->env, &store->data), err))
        return false;
    fcntl(store->data, F_SETFD, FD_CLOEXEC);

    /* Reading past the end of a mapped file is SIGBUS. */
    MDB_envinfo info;
    MDB_stat pages;
    mdb_env_info(store->env, &info);
    mdb_env_stat(store->env, &pages);
    if (fstat(store->data, &status) || (size_t)status.st_size / pages.ms_psize <= info.me_last_pgno)
        return ds_fail(err, "%s is damaged: " DS_DATA_FILE " is cut off (%s of %s); restore it from a copy",
                       store->path, ds_size_text(status.st_size).text,
                       ds_size_text((info.me_last_pgno + 1) * pages.ms_psize).text);
    return true;
}

/* Marks a new store if the transaction writes. */
static bool check_format(ds_store *store, void *context, ds_error *err)
{
    (void)context;
    char text[32] = "";
    MDB_val key = {strlen(DS_FORMAT_KEY), DS_FORMAT_KEY}, value;
    ds_store_take_in_hand(store);
    int status = mdb_get(store->txn, store->dbi, &key, &value);
    if (status == MDB_SUCCESS && value.mv_size < sizeof text)
        memcpy(text, value.mv_data, value.mv_size);
    ds_store_take_in_hand(NULL);
    if (status == MDB_NOTFOUND && mdb_txn_id(store->txn) == (store->writing ? 1 : 0)) {
        if (!store->writing)
            return fail_absent(store, err);
        value = (MDB_val){(size_t)snprintf(text, sizeof text, FORMAT_PREFIX "%d", DS_STORE_FORMAT), text};
        return ds_store_status(store, mdb_put(store->txn, store->dbi, &key, &value, 0), err);
    }
    if (status == MDB_NOTFOUND ? !ds_key_verify_absent(store, key, err)
                               : !ds_store_status(store, status, err))
        return false;
    uint64_t format = 0;
    if (!ds_text_starts(text, FORMAT_PREFIX) || !ds_parse_count(text + strlen(FORMAT_PREFIX), &format))
        return ds_fail(err, "%s is an LMDB database, but not a dimscope store", store->path);
    return format == DS_STORE_FORMAT ||
           ds_fail(err, "%s has store format %llu, and dimscope %s reads format %d; use a newer dimscope",
                   store->path, (unsigned long long)format, PACKAGE_VERSION, DS_STORE_FORMAT);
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

static void release(ds_store *store)
{
    ds_store_unmap(store);
    if (store->locks >= 0)
        close(store->locks);
    free(store);
}

static void remove_if_unused(ds_store *store)
{
    if (!store->created || !ds_lock(store->locks, F_WRLCK, DS_USERS_BYTE, false))
        return;
    char file[PATH_MAX];
    ds_error ignored;
    for (size_t i = 0; i < DS_COUNT(OWN_FILES); i++)
        if (ds_path_join(file, store->path, OWN_FILES[i], &ignored))
            unlink(file);
    rmdir(store->path);
}

static bool start(ds_store *store, const ds_progress *progress, ds_error *err)
{
    if (!find_or_make_folder(store, err))
        return false;
    store->read_only = !is_writable(store->path);
    if (store->read_only && store->access != DS_READ)
        return ds_fail(err, "%s is read-only for you; work on a copy (`cp -r`)", store->path);
    return ds_store_take_locks(store, progress, err) && open_environment(store, err) &&
           (store->access == DS_CREATE ? ds_store_write : ds_store_read)(store, check_format, NULL, err);
}

/* Clears away what killed writers left. Whatever fails, as on a full disk, is left to the next one. */
static void tidy(ds_store *store)
{
    char copy[PATH_MAX];
    ds_error ignored;
    if (ds_path_join(copy, store->path, DS_COPY_FILE, &ignored))
        unlink(copy);
    ds_blobs_sweep(store, &ignored);
}

ds_store *ds_store_open(const char *path, ds_access access, const ds_progress *progress, ds_error *err)
{
    ds_store *store = calloc(1, sizeof *store);
    if (!store) {
        ds_error_set(err, DS_FAILURE, "out of memory");
        return NULL;
    }
    store->access = access;
    store->locks = -1;
    snprintf(store->path, sizeof store->path, "%s", path);
    if (!start(store, progress, err)) {
        remove_if_unused(store);
        release(store);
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
    uint64_t generation = 0;
    if (store->access != DS_READ && store->env)
        ds_blobs_sweep(store, &ignored);
    if (store->created && ds_store_generation(store, &generation, &ignored) && generation == 0)
        remove_if_unused(store);
    release(store);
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
    return stat_data(store->path, &status) ? DS_MIN(status.st_size, status.st_blocks * 512) : 0;
}
