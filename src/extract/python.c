#include "extract/python.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/process.h"
#include "format/array/convert.h"

#define HOW_TO_GET_IT                                                                                        \
    "run `./bootstrap extract` in dimscope's source folder, or set DIMSCOPE_PYTHON to a Python that has "    \
    "torch, timm and transformers"

enum { CHILD_CHANNEL = 3, POLL_MILLISECONDS = 100, LONGEST_REASON = 512 };

static bool spawn(ds_python *python, const char *const *arguments, ds_error *err)
{
    int ends[2];
    python->log = tmpfile();
    if (!python->log || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return ds_fail_errno(err, "cannot start Python");
    python->channel = ends[0];

    int log = fileno(python->log);
    const int descriptors[] = {DS_NULL_DEVICE, log, log, [CHILD_CHANNEL] = ends[1]};
    python->pid = ds_process_start(&(ds_program){arguments, NULL, descriptors, DS_COUNT(descriptors)}, err);
    close(ends[1]);

    if (!python->pid)
        return ds_fail(err, "%s; " HOW_TO_GET_IT, err->message);
    return true;
}

bool ds_python_start(ds_python *python, const char *program, const json_t *request, ds_error *err)
{
    python->channel = -1;

    char interpreter[PATH_MAX], script[PATH_MAX];
    if (!ds_python_interpreter(interpreter, err))
        return ds_fail_in(err, "networks run in Python");
    if (!ds_path_join(script, program, "main.py", err))
        return false;

    char *argument = json_dumps(request, JSON_ENSURE_ASCII);
    if (!argument)
        return ds_fail(err, "a name is not valid UTF-8");

    bool ok = spawn(python, (const char *const[]){interpreter, script, argument, NULL}, err);
    free(argument);
    return ok;
}

void ds_python_stop(ds_python *python)
{
    if (python->pid > 0) {
        ds_error ignored;
        kill(python->pid, SIGKILL);
        ds_process_wait(python->pid, NULL, &ignored);
    }

    /* Without a log it never started, and its channel means nothing. */
    if (python->log) {
        fclose(python->log);
        if (python->channel >= 0)
            close(python->channel);
    }
    *python = (ds_python){0};
}

static bool report(const ds_python *python, ds_error *err)
{
    return ds_progress_report(python->progress, python->fraction, err, "%s", python->activity);
}

static bool fail_with_last_line(FILE *log, ds_error *err)
{
    char line[LONGEST_REASON], last[LONGEST_REASON] = "it gave no reason";
    rewind(log);
    while (fgets(line, sizeof line, log))
        if (*line != '\n')
            snprintf(last, sizeof last, "%.*s", (int)strcspn(line, "\n"), line);

    return ds_fail(err, "Python ended early: %s", last);
}

/* Always fails. */
static bool explain_end(ds_python *python, ds_error *err)
{
    int status = 0;
    bool ended = ds_process_wait(python->pid, &status, err);
    python->pid = 0;
    if (!ended)
        return false;

    /* A signal for the whole process group reaches Python too, and is no failure of its own. */
    if (!report(python, err))
        return false;

    if (!WIFSIGNALED(status))
        return fail_with_last_line(python->log, err);
    const char *advice = WTERMSIG(status) == SIGKILL ? "; if memory ran out, lower --batch" : "";
    return ds_fail(err, "Python ended: %s%s", strsignal(WTERMSIG(status)), advice);
}

static bool await(ds_python *python, short events, ds_error *err)
{
    struct pollfd channel = {python->channel, events, 0};
    do {
        if (!report(python, err))
            return false;
    } while (poll(&channel, 1, POLL_MILLISECONDS) <= 0);
    return true;
}

bool ds_python_receive(ds_python *python, void *bytes, size_t size, ds_error *err)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = recv(python->channel, (char *)bytes + done, size - done, MSG_DONTWAIT);
        if (got > 0) {
            done += (size_t)got;
            continue;
        }

        if (got == 0 || errno != EAGAIN)
            return explain_end(python, err);
        if (!await(python, POLLIN, err))
            return false;
    }
    return true;
}

/* Byte by byte, since rows may follow it. */
static bool receive_line(ds_python *python, ds_buffer *line, ds_error *err)
{
    char byte = 0;
    while (ds_python_receive(python, &byte, 1, err)) {
        if (byte == '\n')
            return ds_buffer_check(line, err);
        ds_buffer_add(line, &byte, 1);
    }
    return false;
}

static json_t *receive_json(ds_python *python, ds_error *err)
{
    ds_buffer line = {0};
    json_t *message = NULL;
    if (receive_line(python, &line, err)) {
        message = json_loads(ds_buffer_string(&line), 0, NULL);
        if (!message)
            ds_error_set(err, DS_FAILURE, "Python's answer cannot be read: %.200s", ds_buffer_string(&line));
    }

    ds_buffer_free(&line);
    return message;
}

json_t *ds_python_message(ds_python *python, ds_error *err)
{
    json_t *message = receive_json(python, err);
    if (!message)
        return NULL;

    const json_t *warnings = json_object_get(message, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        ds_warn(python->progress, "%s", json_string_value(json_array_get(warnings, i)));

    const char *reason = json_string_value(json_object_get(message, "error"));
    if (!reason)
        return message;

    const char *advice = json_object_get(message, "environment") ? "; " HOW_TO_GET_IT : "";
    ds_error_set(err, DS_FAILURE, "%s%s", reason, advice);
    json_decref(message);
    return NULL;
}

/* It has stopped listening, and its last message says why. */
static bool fail_with_last_message(ds_python *python, ds_error *err)
{
    json_t *message = ds_python_message(python, err);
    while (message) {
        json_decref(message);
        message = ds_python_message(python, err);
    }
    return false;
}

bool ds_python_send(ds_python *python, const void *bytes, size_t size, ds_error *err)
{
    size_t done = 0;
    while (done < size) {
        ssize_t sent =
            send(python->channel, (const char *)bytes + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            done += (size_t)sent;
            continue;
        }

        if (errno != EAGAIN)
            return fail_with_last_message(python, err);
        if (!await(python, POLLOUT, err))
            return false;
    }
    return true;
}
