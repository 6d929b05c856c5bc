#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The new file has the old one's group and mode before it has any content. Where the group cannot be kept,
 * what was granted to it is not passed on to another. */
static void inherit_access(int file, const struct stat *old)
{
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (fchown(file, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;

    /* Some file systems have no modes, and the file is then private as it was made. */
    (void)fchmod(file, mode);
}

/* `old` is the file that it will replace, or NULL. */
static FILE *create_temporary(const char *path, const struct stat *old)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (file < 0)
        return NULL;
    if (old)
        inherit_access(file, old);

    FILE *stream = fdopen(file, "wb");
    if (!stream) {
        close(file);
        unlink(path);
    }
    return stream;
}

bool ds_output_open(ds_output *output, const char *path, ds_error *err)
{
    *output = (ds_output){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool is_direct = exists && !S_ISREG(status.st_mode);

    /* Renaming onto a link would replace the link and leave its file as it was. */
    if (is_direct || !realpath(path, output->path))
        snprintf(output->path, sizeof output->path, "%s", path);
    if (exists && strcmp(ds_path_name(output->path), "data.mdb") == 0)
        return ds_fail(err, "%s holds a store; write to another file", path);

    if (is_direct) {
        output->stream = fopen(path, "wbe");
    } else {
        snprintf(output->temporary, sizeof output->temporary, "%s.%ld.part", output->path, (long)getpid());
        output->stream = create_temporary(output->temporary, exists ? &status : NULL);
    }
    if (!output->stream)
        return ds_fail_errno(err, "cannot write %s", path);
    return true;
}

bool ds_output_close(ds_output *output, bool ok, ds_error *err)
{
    bool is_whole = !ferror(output->stream);
    if (fclose(output->stream) != 0)
        is_whole = false;
    output->stream = NULL;

    bool is_temporary = *output->temporary;
    if (ok && is_whole && is_temporary)
        is_whole = rename(output->temporary, output->path) == 0;
    if (ok && !is_whole)
        ok = ds_fail_errno(err, "cannot write %s", output->path);

    if (!ok && is_temporary)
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

ds_file_name ds_real_name(const char *path)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        snprintf(real, sizeof real, "%s", path);

    size_t length = strlen(real);
    while (length > 1 && real[length - 1] == '/')
        real[--length] = '\0';

    ds_file_name name;
    snprintf(name.text, sizeof name.text, "%.*s", NAME_MAX, ds_path_name(real));
    return name;
}

bool ds_path_join(char out[PATH_MAX], const char *folder, const char *name, ds_error *err)
{
    bool ends_in_slash = *folder && !*ds_path_name(folder);
    int length = snprintf(out, PATH_MAX, "%s%s%s", folder, ends_in_slash ? "" : "/", name);
    if (length >= PATH_MAX)
        return ds_fail(err, "the path is too long: %.200s/%.200s", folder, name);
    return true;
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
