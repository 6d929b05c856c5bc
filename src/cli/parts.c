/* Running another command of this installation. */
#include "frame.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool ds_run_command(const char *store_path, const char *const *words, ds_error *err)
{
    size_t count = 0;
    while (words[count])
        count++;
    ds_arena arena = {0};
    const char **argv = ds_new(&arena, const char *, count + 4, err);
    if (!argv)
        return false;
    argv[0] = ds_part_path(DS_FRONT_PROGRAM);
    argv[1] = "-s";
    argv[2] = store_path;
    memcpy(argv + 3, words, count * sizeof *words);
    fflush(stdout);
    pid_t child = 0;
    int status = posix_spawn(&child, argv[0], NULL, NULL, (char *const *)argv, environ);
    ds_arena_free(&arena);
    if (status)
        return ds_fail(err, "cannot run %s: %s", ds_part_path(DS_FRONT_PROGRAM), strerror(status));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return ds_fail_errno(err, "cannot wait for `dimscope %s`", words[0]);
    if (WIFSIGNALED(status))
        return ds_fail(err, "`dimscope %s` ended: %s", words[0], strsignal(WTERMSIG(status)));
    *err = (ds_error){.kind = WEXITSTATUS(status) == 2 ? DS_USAGE : DS_FAILURE};
    return WEXITSTATUS(status) == 0;
}
