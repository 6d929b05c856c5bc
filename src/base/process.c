#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/small.h"
#include "base/text.h"

/* Nothing of ours, such as a caller's pipe, may live on in the child. Before 2.34, glibc has no call for it.
 */
static bool close_others(posix_spawn_file_actions_t *actions, int first, ds_error *err)
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return ds_fail_errno(err, "cannot list /proc/self/fd");

    for (struct dirent *entry = readdir(open_files); entry; entry = readdir(open_files)) {
        uint64_t descriptor = 0;
        if (ds_parse_count(entry->d_name, &descriptor) && (int)descriptor >= first)
            posix_spawn_file_actions_addclose(actions, (int)descriptor);
    }

    closedir(open_files);
    return true;
}

/* Each descriptor goes by way of a copy above all the targets, which the caller closes. Otherwise one might
 * be overwritten before its turn, or be copied onto itself, which before glibc 2.29 leaves it to close on
 * exec. */
static bool arrange_descriptors(posix_spawn_file_actions_t *actions, const ds_program *program, int *copies,
                                ds_error *err)
{
    int count = program->descriptor_count;
    if (count == 0)
        return true;

    for (int i = 0; i < count; i++) {
        if (program->descriptors[i] == DS_NULL_DEVICE) {
            posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
            continue;
        }

        copies[i] = fcntl(program->descriptors[i], F_DUPFD_CLOEXEC, count);
        if (copies[i] < 0)
            return ds_fail_errno(err, "cannot run %s", program->argv[0]);
        posix_spawn_file_actions_adddup2(actions, copies[i], i);
    }
    return close_others(actions, count, err);
}

static void detach(posix_spawnattr_t *attributes)
{
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(attributes, &none);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(attributes, &all);

    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static pid_t spawn(const ds_program *program, const posix_spawn_file_actions_t *actions, ds_error *err)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (program->detached)
        detach(&attributes);

    pid_t child = 0;
    char *const *argv = (char *const *)program->argv;
    char *const *environment = program->environment ? program->environment : environ;
    int failure = posix_spawnp(&child, argv[0], actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);

    if (failure) {
        ds_error_set(err, DS_FAILURE, "cannot run %s: %s", argv[0], strerror(failure));
        return 0;
    }
    return child;
}

pid_t ds_process_start(const ds_program *program, ds_error *err)
{
    ds_arena arena = {0};
    int *copies = ds_few(&arena, int, (size_t)program->descriptor_count);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);

    pid_t child = 0;
    if (arrange_descriptors(&actions, program, copies, err))
        child = spawn(program, &actions, err);

    for (int i = 0; i < program->descriptor_count; i++)
        if (copies[i] > 0)
            close(copies[i]);
    posix_spawn_file_actions_destroy(&actions);
    ds_arena_free(&arena);
    return child;
}

bool ds_process_wait(pid_t child, int *status, ds_error *err)
{
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return ds_fail_errno(err, "cannot wait for process %d", (int)child);
    return true;
}
