#include "base/parts.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "dimscope/base/memory.h"

#define COMPLETER "/completion/candidates.bash"

static const struct {
    const char *installed, *in_build_tree, *last_resort;
} PARTS[] = {
    [DS_FRONT_PROGRAM] = {DS_BINDIR "/dimscope", "/dimscope", NULL},
    [DS_WORKER_PROGRAM] = {DS_LIBEXECDIR "/dimscope-worker", "/dimscope-worker", NULL},
    [DS_COMPLETION_PROGRAM] = {DS_DATADIR COMPLETER, "/share" COMPLETER, NULL},
    [DS_DATA_DIRECTORY] = {DS_DATADIR, "/share", NULL},
    [DS_FONT_FILE] = {DS_DATADIR "/font.ttf", NULL, DS_FONT},
};

static const char *below_prefix(const char *path)
{
    return ds_text_starts(path, DS_PREFIX) ? path + strlen(DS_PREFIX) : NULL;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool find_in_build_tree(ds_part part, const char *here, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/config.status", here);
    if (!exists(path))
        return false;

    if (PARTS[part].in_build_tree)
        snprintf(path, PATH_MAX, "%s%s", here, PARTS[part].in_build_tree);
    else
        snprintf(path, PATH_MAX, "%s", PARTS[part].last_resort);
    return true;
}

/* The installation may have been moved as a whole. `home` is the folder that this program was built for. */
static bool find_beside(ds_part part, const char *here, const char *home, char path[PATH_MAX])
{
    const char *own = below_prefix(home);
    const char *wanted = below_prefix(PARTS[part].installed);
    if (!own || !wanted || !ds_text_ends(here, own))
        return false;

    int prefix_length = (int)(strlen(here) - strlen(own));
    snprintf(path, PATH_MAX, "%.*s%s", prefix_length, here, wanted);
    return exists(path);
}

static bool find_from_this_program(ds_part part, char path[PATH_MAX])
{
    char here[PATH_MAX] = "";
    if (readlink("/proc/self/exe", here, sizeof here - 1) <= 0)
        return false;
    *strrchr(here, '/') = '\0';

    if (find_in_build_tree(part, here, path))
        return true;
    if (find_beside(part, here, DS_BINDIR, path))
        return true;
    return find_beside(part, here, DS_LIBEXECDIR, path);
}

static void locate(ds_part part, char path[PATH_MAX])
{
    if (find_from_this_program(part, path))
        return;

    const char *place = PARTS[part].installed;
    if (PARTS[part].last_resort && !exists(place))
        place = PARTS[part].last_resort;
    snprintf(path, PATH_MAX, "%s", place);
}

const char *ds_part_path(ds_part part)
{
    static char paths[DS_COUNT(PARTS)][PATH_MAX];
    if (!*paths[part])
        locate(part, paths[part]);
    return paths[part];
}
