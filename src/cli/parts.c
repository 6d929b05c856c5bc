/* Running another command of this installation. */
#include "cli/frame.h"

#include <string.h>
#include <sys/wait.h>

#include "base/process.h"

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
    pid_t child = ds_process_start(&(ds_program){.argv = argv}, err);
    ds_arena_free(&arena);
    int status = 0;
    if (!child || !ds_process_wait(child, &status, err))
        return false;
    if (WIFSIGNALED(status))
        return ds_fail(err, "`dimscope %s` ended: %s", words[0], strsignal(WTERMSIG(status)));
    *err = (ds_error){.kind = WEXITSTATUS(status) == 2 ? DS_USAGE : DS_FAILURE};
    return WEXITSTATUS(status) == 0;
}
