/* Running another command of this installation. */
#include "cli/frame.h"

#include <string.h>
#include <sys/wait.h>

#include "base/process.h"
#include "base/small.h"

static pid_t start_command(const int *streams, const char *store_path, const char *const *words,
                           ds_error *err)
{
    ds_arena arena = {0};
    const char **argv = NULL;
    size_t count = 0;

    ds_append(&arena, argv, count, ds_part_path(DS_FRONT_PROGRAM));
    ds_append(&arena, argv, count, "-s");
    ds_append(&arena, argv, count, store_path);
    for (; *words; words++)
        ds_append(&arena, argv, count, *words);
    ds_append(&arena, argv, count, NULL);

    ds_program program = {.argv = argv, .descriptors = streams};
    if (streams)
        program.descriptor_count = DS_STREAMS;

    fflush(stdout);
    pid_t child = ds_process_start(&program, err);
    ds_arena_free(&arena);
    return child;
}

bool ds_run_command(const char *store_path, const char *const *words, ds_error *err)
{
    return ds_run_command_on(NULL, store_path, words, err);
}

bool ds_run_command_on(const int *streams, const char *store_path, const char *const *words, ds_error *err)
{
    pid_t child = start_command(streams, store_path, words, err);
    if (!child)
        return false;

    int status = 0;
    if (!ds_process_wait(child, &status, err))
        return false;
    if (WIFSIGNALED(status))
        return ds_fail(err, "`dimscope %s` ended: %s", words[0], strsignal(WTERMSIG(status)));

    *err = (ds_error){.kind = WEXITSTATUS(status) == DS_EXIT_USAGE ? DS_USAGE : DS_FAILURE};
    return WEXITSTATUS(status) == 0;
}
