#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void arrange_descriptors(posix_spawn_file_actions_t *files, const ds_program *program)
{
    for (int i = 0; i < program->descriptor_count; i++) {
        if (program->descriptors[i] == DS_NULL_DEVICE)
            posix_spawn_file_actions_addopen(files, i, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(files, program->descriptors[i], i);
    }
    /* Nothing of ours, such as the store's file or a caller's pipe, may live on in it. */
    if (program->descriptor_count)
        posix_spawn_file_actions_addclosefrom_np(files, program->descriptor_count);
}

static void detach(posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

pid_t ds_process_start(const ds_program *program, ds_error *err)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    arrange_descriptors(&files, program);
    if (program->detached)
        detach(&attributes);
    pid_t child = 0;
    int failure = posix_spawnp(&child, program->argv[0], &files, &attributes, (char *const *)program->argv,
                               program->environment ? program->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure ? ds_fail(err, "cannot run %s: %s", program->argv[0], strerror(failure)) : child;
}

bool ds_process_wait(pid_t child, int *status, ds_error *err)
{
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return ds_fail_errno(err, "cannot wait for process %d", (int)child);
    return true;
}
