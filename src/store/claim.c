/* One host at a time. LMDB's readers and writers meet in shared memory, which two hosts do not have, and on
 * many cluster file systems a lock is seen by its own host alone. So the claim relies on no lock between
 * hosts.
 *
 * It is a folder with one file, which is named after the holder. It is made under another name and renamed,
 * which fails while another holder's file is there. It is removed by that file's name, so a late removal
 * cannot hit a newer claim. Within a holder locks do work: each process shares DS_CLAIM_BYTE, and the last
 * one out removes the claim. One that is left by a killed process is taken over by the next. */
#include "store/environment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "store/holder.h"

#define CLAIM_FOLDER ".host"

/* Long enough for another host's short command to end. */
static const double PATIENCE_SECONDS = 2;
enum { RETRY_MICROSECONDS = 20000 };

/* What a claim's file holds, for processes of the same host that come through another mount. */
typedef struct {
    uint64_t mount_namespace;
    char store[PATH_MAX];
} route;

typedef struct {
    ds_store *store;
    ds_holder here;
    char name[NAME_MAX + 1];  /* of our file */
    char found[NAME_MAX + 1]; /* of the file that is there, or "" */
    ds_holder holder;         /* what `found` says */
    route route;              /* read only if the holder is another mount of this host */
    int failure;              /* errno, if no claim can be made */
} claiming;

static ds_store *volatile claimed_stores;

static bool join_path(char out[PATH_MAX], const char *folder, const char *name)
{
    ds_error ignored;
    return ds_path_join(out, folder, name, &ignored);
}

static uint64_t mount_namespace(void)
{
    struct stat status;
    if (stat("/proc/self/ns/mnt", &status) != 0)
        return 0;
    return status.st_ino;
}

static void find_holder(claiming *work)
{
    work->found[0] = '\0';
    DIR *folder = opendir(work->store->claim.folder);
    if (!folder)
        return;

    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (ds_holder_parse(entry->d_name, &work->holder)) {
            snprintf(work->found, sizeof work->found, "%s", entry->d_name);
            break;
        }
    }
    closedir(folder);
}

static bool holder_is_here(claiming *work)
{
    find_holder(work);
    return *work->found && ds_holders_are_one(&work->holder, &work->here);
}

/* The name alone makes the claim, so a route that finds no room is no failure. */
static bool write_route(const char *path, const ds_store *store)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return false;

    char folder[PATH_MAX];
    if (realpath(store->path, folder))
        dprintf(file, "%llu %s", (unsigned long long)mount_namespace(), folder);
    close(file);
    return true;
}

static bool read_route(const char *path, route *out)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    char text[PATH_MAX] = "";
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    if (size <= 0)
        return false;

    char *rest = NULL;
    out->mount_namespace = strtoull(text, &rest, 10);
    if (*rest != ' ')
        return false;
    snprintf(out->store, sizeof out->store, "%s", rest + 1);
    return true;
}

/* Whoever may write to the store may also remove its claim. */
static bool make_draft_folder(const char *draft, const ds_store *store)
{
    struct stat status;
    if (stat(store->path, &status) != 0)
        return false;
    if (mkdir(draft, 0777) != 0 && errno != EEXIST)
        return false;

    chmod(draft, status.st_mode & (ACCESSPERMS | S_ISGID));
    return true;
}

/* Sets `failure` unless it worked, or another holder was quicker. */
static void place_claim(claiming *work)
{
    const ds_store *store = work->store;
    char draft[PATH_MAX];
    char file[PATH_MAX];
    int length = snprintf(draft, sizeof draft, "%s-%s", store->claim.folder, work->name);
    if (length >= PATH_MAX || !join_path(file, draft, work->name)) {
        work->failure = ENAMETOOLONG;
        return;
    }

    /* Not every file system renames onto an empty folder. */
    rmdir(store->claim.folder);

    bool drafted = make_draft_folder(draft, store) && write_route(file, store);
    if (drafted && rename(draft, store->claim.folder) == 0)
        return;

    bool another_was_quicker = errno == ENOTEMPTY || errno == EEXIST;
    if (!another_was_quicker)
        work->failure = errno;

    unlink(file);
    rmdir(draft);
}

/* Either of the two may differ for one file: the inode between mounts, and the time after a chmod. */
static bool came_with_a_copy(const claiming *work)
{
    return work->holder.inode != work->here.inode && !ds_holders_share_time(&work->holder, &work->here);
}

/* A later claim under this host's name is that of another machine with the same name. */
static bool predates_this_boot(const char *file)
{
    struct stat status;
    struct timespec uptime;
    if (stat(file, &status) != 0 || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0)
        return false;
    return status.st_mtime < time(NULL) - uptime.tv_sec;
}

/* Through the holder's own mount, its locks can be seen. */
static void clear_if_mount_is_idle(claiming *work, const char *file)
{
    char path[PATH_MAX];
    if (!read_route(file, &work->route) || !join_path(path, work->route.store, DS_LOCKS_FILE))
        return;

    struct stat status = {0};
    ds_fresh_status(path, &status);
    ds_holder there = ds_holder_here(&status);
    if (!ds_holders_are_one(&there, &work->holder)) {
        /* The mount is gone, unless it is one that only a container has. */
        if (work->route.mount_namespace == mount_namespace())
            unlink(file);
        return;
    }

    int locks = open(path, O_RDWR | O_CLOEXEC);
    if (locks < 0)
        return;

    bool is_another_store = !ds_holders_share_time(&there, &work->here);
    if (is_another_store || ds_lock(locks, F_WRLCK, DS_CLAIM_BYTE, false))
        unlink(file);
    close(locks);
}

/* Whether another host is dead cannot be known from here; that is left to the user. */
static void clear_if_void(claiming *work)
{
    char file[PATH_MAX];
    if (!join_path(file, work->store->claim.folder, work->found))
        return;

    if (came_with_a_copy(work)) {
        unlink(file);
        return;
    }
    if (!ds_holders_share_host(&work->holder, &work->here))
        return;

    if (work->holder.boot == work->here.boot)
        clear_if_mount_is_idle(work, file);
    else if (predates_this_boot(file))
        unlink(file);
}

/* On success the claim is this host's, and this process shares it. */
static bool try_to_claim(claiming *work, ds_error *err)
{
    ds_store *store = work->store;
    if (!ds_store_wait_to_share(store, DS_CLAIM_BYTE, "closing", err))
        return false;

    if (!holder_is_here(work)) {
        if (!ds_store_wait_for_turn(store, DS_CLAIMING_TURN, "opening", err))
            return false;

        if (!holder_is_here(work) && *work->found)
            clear_if_void(work);
        find_holder(work);
        if (!*work->found)
            place_claim(work);
        ds_store_end_turn(store, DS_CLAIMING_TURN);

        if (!holder_is_here(work)) {
            ds_lock(store->locks, F_UNLCK, DS_CLAIM_BYTE, false);
            return true;
        }
    }

    store->claim.held = true;
    store->claim.next = claimed_stores;
    join_path(store->claim.file, store->claim.folder, work->found);
    claimed_stores = store;
    return true;
}

static bool refuse(const claiming *work, ds_error *err)
{
    const ds_store *store = work->store;
    ds_buffer holder = {0};
    if (!*work->found)
        ds_buffer_text(&holder, "another host");
    else if (ds_holders_share_host(&work->holder, &work->here) && *work->route.store)
        ds_buffer_format(&holder, "%s through another mount (%s)", work->holder.host.text, work->route.store);
    else
        ds_buffer_text(&holder, work->holder.host.text);

    ds_buffer folder = {0};
    ds_text_shell_word(&folder, store->claim.folder);
    ds_error_set(
        err, DS_IN_USE,
        "%s is in use on %s, and one host at a time may open it; work there, or close it there. If you "
        "are sure that no dimscope has it open, clear the claim with `rm -r %s`",
        store->path, ds_buffer_string(&holder), ds_buffer_string(&folder));

    ds_buffer_free(&folder);
    ds_buffer_free(&holder);
    return false;
}

bool ds_claim_take(ds_store *store, ds_error *err)
{
    char locks[PATH_MAX];
    struct stat status;
    if (!ds_path_join(store->claim.folder, store->path, CLAIM_FOLDER, err))
        return false;
    if (!ds_path_join(locks, store->path, DS_LOCKS_FILE, err))
        return false;
    if (!ds_fresh_status(locks, &status))
        return ds_fail_errno(err, "cannot open %s", locks);

    claiming work = {.store = store, .here = ds_holder_here(&status)};
    ds_holder_spell(&work.here, work.name);

    double deadline = ds_clock() + PATIENCE_SECONDS;
    for (;;) {
        if (!try_to_claim(&work, err))
            return false;
        if (store->claim.held)
            return true;
        if (work.failure)
            break;
        if (ds_clock() > deadline)
            return refuse(&work, err);
        usleep(RETRY_MICROSECONDS);
    }

    /* As on a full disk. A reader that writes nothing, not even to LMDB's lock file, can harm nobody. */
    if (store->access != DS_READ)
        return ds_store_status(store, work.failure, err);
    store->lockless = true;
    return true;
}

/* Safe in a signal handler. Unlocking first ensures that of two who leave at once, one finds itself alone. */
static void remove_if_last(const ds_store *store)
{
    ds_lock(store->locks, F_UNLCK, DS_CLAIM_BYTE, false);
    if (!ds_lock(store->locks, F_WRLCK, DS_CLAIM_BYTE, false))
        return;

    unlink(store->claim.file);
    rmdir(store->claim.folder);
    ds_lock(store->locks, F_UNLCK, DS_CLAIM_BYTE, false);
}

void ds_claim_leave(ds_store *store)
{
    if (!store->claim.held)
        return;

    ds_store *volatile *link = &claimed_stores;
    while (*link != store)
        link = &(*link)->claim.next;
    *link = store->claim.next;

    store->claim.held = false;
    remove_if_last(store);
}

void ds_store_give_up_claims(void)
{
    /* Another host must not come in while a write may still be on its way. */
    for (const ds_store *store = claimed_stores; store; store = store->claim.next)
        if (!store->writing)
            remove_if_last(store);
}
