#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool ds_output_open(ds_output *output, const char *path, ds_error *err)
{
    *output = (ds_output){0};
    struct stat status;
    bool direct = !stat(path, &status) && !S_ISREG(status.st_mode);
    /* Renaming onto a link would replace the link and leave its file as it was. */
    if (direct || !realpath(path, output->path))
        snprintf(output->path, sizeof output->path, "%s", path);
    if (!strcmp(ds_path_name(output->path), "data.mdb") && !access(path, F_OK))
        return ds_fail(err, "%s holds a store; write to another file", path);
    if (!direct)
        snprintf(output->temporary, sizeof output->temporary, "%s.%ld.part", output->path, (long)getpid());
    output->stream = fopen(direct ? path : output->temporary, direct ? "wbe" : "wbxe");
    return output->stream || ds_fail_errno(err, "cannot write %s", path);
}

bool ds_output_close(ds_output *output, bool ok, ds_error *err)
{
    bool written = !ferror(output->stream);
    written = !fclose(output->stream) && written;
    output->stream = NULL;
    if (ok && (!written || (*output->temporary && rename(output->temporary, output->path))))
        ok = ds_fail_errno(err, "cannot write %s", output->path);
    if (!ok && *output->temporary)
        unlink(output->temporary);
    return ok;
}

bool ds_file_write(const char *path, const void *bytes, size_t size, ds_error *err)
{
    ds_output output;
    if (!ds_output_open(&output, path, err))
        return false;
    fwrite(bytes, 1, size, output.stream);
    return ds_output_close(&output, true, err);
}

bool ds_is_directory(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool ds_is_regular_file(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

bool ds_is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool ds_make_directories(const char *path, ds_error *err)
{
    char partial[PATH_MAX];
    if (!ds_path_join(partial, path, "", err))
        return false;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!ds_is_directory(partial) && mkdir(partial, 0777) &&
            !(errno == EEXIST && ds_is_directory(partial)))
            return ds_fail_errno(err, "cannot make the folder %s", partial);
        *slash = '/';
    }
    return true;
}

const char *ds_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ds_path_join(char out[PATH_MAX], const char *folder, const char *name, ds_error *err)
{
    const char *slash = *folder && !*ds_path_name(folder) ? "" : "/";
    return snprintf(out, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX ||
           ds_fail(err, "the path is too long: %.200s/%.200s", folder, name);
}

bool ds_user_directory(char out[PATH_MAX], const char *variable, const char *fallback, ds_error *err)
{
    const char *chosen = getenv(variable), *home = getenv("HOME");
    if (chosen && *chosen == '/')
        return ds_path_join(out, chosen, "dimscope", err);
    if (!home || !*home)
        return ds_fail(err, "neither %s nor HOME is set", variable);
    char base[PATH_MAX];
    return ds_path_join(base, home, fallback, err) && ds_path_join(out, base, "dimscope", err);
}
