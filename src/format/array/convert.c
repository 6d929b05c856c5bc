#include "format/array/convert.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parts.h"
#include "base/process.h"
#include "format/source_private.h"

#define HOW_TO_GET_PYTHON                                                                                    \
    "run `./bootstrap extract` in dimscope's source folder, or set DIMSCOPE_PYTHON to a Python that has "    \
    "the libraries"

enum { PIECE_BYTES = 1 << 16 };

typedef struct {
    ds_source *source;
    const char *verb, *argument; /* for convert.py */
    int input;
    int output[2]; /* a pipe */
    FILE *log;
} conversion;

bool ds_python_interpreter(char path[PATH_MAX], ds_error *err)
{
    const char *chosen = getenv("DIMSCOPE_PYTHON");
    if (chosen && *chosen) {
        snprintf(path, PATH_MAX, "%s", chosen);
        if (strchr(path, '/') && access(path, X_OK))
            return ds_fail_errno(err, "DIMSCOPE_PYTHON is %s", path);
        return true;
    }

    char folder[PATH_MAX];
    if (!ds_user_directory(folder, "XDG_DATA_HOME", ".local/share", err))
        return false;
    if (!ds_path_join(path, folder, "python/bin/python", err))
        return false;
    if (access(path, X_OK))
        return ds_fail(err, "there is no Python environment in %s/python; " HOW_TO_GET_PYTHON, folder);
    return true;
}

static bool open_channels(conversion *job, ds_error *err)
{
    const char *path = ds_source_path(job->source, err);
    if (!path)
        return false;

    job->input = open(path, O_RDONLY | O_CLOEXEC);
    job->log = tmpfile();
    if (job->input < 0 || !job->log || pipe2(job->output, O_CLOEXEC))
        return ds_fail_errno(err, "cannot start Python");
    return true;
}

static void close_channel(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static pid_t start_python(const conversion *job, ds_error *err)
{
    char interpreter[PATH_MAX];
    char script[PATH_MAX];
    if (!ds_python_interpreter(interpreter, err))
        return 0;
    if (!ds_path_join(script, ds_part_path(DS_DATA_DIRECTORY), "convert/convert.py", err))
        return 0;

    const char *words[] = {interpreter, script, job->verb, job->argument, NULL};
    int descriptors[] = {job->input, job->output[1], fileno(job->log)};
    ds_program program = {
        .argv = words, .descriptors = descriptors, .descriptor_count = DS_COUNT(descriptors)};
    return ds_process_start(&program, err);
}

static bool collect_output(int channel, ds_source *converted, ds_error *err)
{
    char piece[PIECE_BYTES];
    for (;;) {
        ssize_t size = read(channel, piece, sizeof piece);
        if (size == 0)
            return true;
        if (size < 0 && errno != EINTR)
            return ds_fail_errno(err, "cannot read from Python");
        if (size > 0 && !ds_source_append(converted, piece, (size_t)size, err))
            return false;
    }
}

/* The script's last line is its message. */
static bool fail_as_logged(FILE *log, int status, ds_error *err)
{
    if (WIFSIGNALED(status))
        return ds_fail(err, "Python ended: %s", strsignal(WTERMSIG(status)));

    char line[sizeof err->message];
    ds_error_set(err, DS_FAILURE, "Python ended without a message");
    rewind(log);
    while (fgets(line, sizeof line, log)) {
        line[strcspn(line, "\n")] = '\0';
        if (*line)
            ds_error_set(err, DS_FAILURE, "%s", line);
    }
    return false;
}

static bool run_python(conversion *job, ds_source *converted, ds_error *err)
{
    if (!open_channels(job, err))
        return false;
    pid_t python = start_python(job, err);
    if (!python)
        return false;

    close_channel(&job->output[1]);
    bool collected = collect_output(job->output[0], converted, err);
    close_channel(&job->output[0]);

    int status = 0;
    if (!ds_process_wait(python, &status, err) || !collected)
        return false;
    if (status)
        return fail_as_logged(job->log, status, err);
    return true;
}

static ds_source *convert(ds_source *source, const char *verb, const char *argument, ds_error *err)
{
    ds_source *converted = ds_source_temporary(ds_source_name(source), err);
    if (!converted)
        return NULL;

    conversion job = {.source = source, .verb = verb, .argument = argument, .input = -1, .output = {-1, -1}};
    bool ok = run_python(&job, converted, err);
    close_channel(&job.input);
    close_channel(&job.output[0]);
    close_channel(&job.output[1]);
    if (job.log)
        fclose(job.log);
    if (ok)
        return converted;

    ds_source_close(converted);
    const char *kind = ds_file_type_name(ds_source_type(source));
    if (argument)
        kind = "compressed with LZF";
    ds_error_locate(err, "%s is %s, which Python has to read", ds_source_name(source), kind);
    return NULL;
}

ds_source *ds_convert_to_table(ds_source *source, ds_error *err)
{
    bool is_parquet = ds_source_type(source) == DS_FILE_PARQUET;
    return convert(source, is_parquet ? "parquet-table" : "workbook", NULL, err);
}

ds_source *ds_convert_to_arrays(ds_source *source, ds_error *err)
{
    bool is_parquet = ds_source_type(source) == DS_FILE_PARQUET;
    return convert(source, is_parquet ? "parquet-arrays" : "torch", NULL, err);
}

ds_source *ds_convert_dataset(ds_source *source, const char *dataset, ds_error *err)
{
    return convert(source, "dataset", dataset, err);
}
