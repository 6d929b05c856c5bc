/* Finding and running the other parts of this installation. */
#include "frame.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dimscope/base/file.h"

static const struct {
    const char *folder, *name, *in_build_tree;
} PARTS[] = {
    [DS_FRONT_PROGRAM] = {DS_BINDIR, "/dimscope", "/dimscope"},
    [DS_WORKER_PROGRAM] = {DS_LIBEXECDIR, "/dimscope-worker", "/dimscope-worker"},
    [DS_DATA_DIRECTORY] = {DS_DATADIR, "", "/share"},
};

static const char *below_prefix(const char *folder)
{
    return ds_text_starts(folder, DS_PREFIX) ? folder + strlen(DS_PREFIX) : NULL;
}

static void locate(ds_part part, char path[PATH_MAX])
{
    char here[PATH_MAX] = "";
    snprintf(path, PATH_MAX, "%s%s", PARTS[part].folder, PARTS[part].name);
    if (readlink("/proc/self/exe", here, sizeof here - 1) <= 0)
        return;
    *strrchr(here, '/') = '\0';

    char marker[PATH_MAX];
    snprintf(marker, sizeof marker, "%s/config.status", here);
    if (!access(marker, F_OK)) {
        snprintf(path, PATH_MAX, "%s%s", here, PARTS[part].in_build_tree);
        return;
    }
    /* The installation may have been moved as a whole. */
    const char *wanted = below_prefix(PARTS[part].folder);
    for (size_t program = DS_FRONT_PROGRAM; wanted && program <= DS_WORKER_PROGRAM; program++) {
        const char *own = below_prefix(PARTS[program].folder);
        if (own && ds_text_ends(here, own))
            snprintf(path, PATH_MAX, "%.*s%s%s", (int)(strlen(here) - strlen(own)), here, wanted,
                     PARTS[part].name);
    }
}

const char *ds_part_path(ds_part part)
{
    static char paths[DS_COUNT(PARTS)][PATH_MAX];
    if (!*paths[part])
        locate(part, paths[part]);
    return paths[part];
}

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
