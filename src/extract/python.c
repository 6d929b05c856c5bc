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

#define HOW_TO_GET_IT                                                                                        \
    "run `./bootstrap extract` in dimscope's source folder, or set DIMSCOPE_PYTHON to a Python that has "    \
    "torch, timm and transformers"

enum { CHILD_CHANNEL = 3, POLL_MILLISECONDS = 100 };

bool ds_python_find(char path[PATH_MAX], ds_error *err)
{
    const char *chosen = getenv("DIMSCOPE_PYTHON");
    char folder[PATH_MAX];
    if (chosen && *chosen) {
        snprintf(path, PATH_MAX, "%s", chosen);
        return !strchr(path, '/') || !access(path, X_OK) || ds_fail_errno(err, "DIMSCOPE_PYTHON is %s", path);
    }
    return ds_user_directory(folder, "XDG_DATA_HOME", ".local/share", err) &&
           ds_path_join(path, folder, "python/bin/python", err) &&
           (!access(path, X_OK) ||
            ds_fail(err, "networks run in Python, and there is no environment in %s/python; " HOW_TO_GET_IT,
                    folder));
}

static bool spawn(ds_python *python, char *const *argv, int channel, ds_error *err)
{
    int log = fileno(python->log);
    const int descriptors[] = {DS_NULL_DEVICE, log, log, [CHILD_CHANNEL] = channel};
    python->pid = ds_process_start(
        &(ds_program){(const char *const *)argv, NULL, descriptors, DS_COUNT(descriptors)}, err);
    return python->pid || ds_fail(err, "%s; " HOW_TO_GET_IT, err->message);
}

bool ds_python_start(ds_python *python, const char *program, const json_t *request, ds_error *err)
{
    char interpreter[PATH_MAX], script[PATH_MAX];
    int ends[2];
    python->channel = -1;
    if (!ds_python_find(interpreter, err) || !ds_path_join(script, program, "main.py", err))
        return false;
    if (!(python->log = tmpfile()) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return ds_fail_errno(err, "cannot start Python");
    python->channel = ends[0];
    char *argv[] = {interpreter, script, json_dumps(request, JSON_ENSURE_ASCII), NULL};
    bool ok = argv[2] ? spawn(python, argv, ends[1], err) : ds_fail(err, "a name is not valid UTF-8");
    free(argv[2]);
    close(ends[1]);
    return ok;
}

void ds_python_stop(ds_python *python)
{
    if (python->pid > 0) {
        kill(python->pid, SIGKILL);
        ds_error ignored;
        ds_process_wait(python->pid, NULL, &ignored);
    }
    if (python->log) {
        fclose(python->log);
        if (python->channel >= 0)
            close(python->channel);
    }
    *python = (ds_python){0};
}

static bool explain_end(ds_python *python, ds_error *err)
{
    int status = 0;
    bool ended = ds_process_wait(python->pid, &status, err);
    python->pid = 0;
    /* A signal for the whole process group reaches Python too, and is no failure of its own. */
    if (!ended || !ds_progress_report(python->progress, python->fraction, err, "%s", python->activity))
        return false;
    if (WIFSIGNALED(status))
        return ds_fail(err, "Python ended: %s%s", strsignal(WTERMSIG(status)),
                       WTERMSIG(status) == SIGKILL ? "; if memory ran out, lower --batch" : "");
    char line[512], last[sizeof line] = "it gave no reason";
    rewind(python->log);
    while (fgets(line, sizeof line, python->log))
        if (*line != '\n')
            snprintf(last, sizeof last, "%.*s", (int)strcspn(line, "\n"), line);
    return ds_fail(err, "Python ended early: %s", last);
}

static bool await(ds_python *python, short events, ds_error *err)
{
    struct pollfd channel = {python->channel, events, 0};
    do {
        if (!ds_progress_report(python->progress, python->fraction, err, "%s", python->activity))
            return false;
    } while (poll(&channel, 1, POLL_MILLISECONDS) <= 0);
    return true;
}

bool ds_python_receive(ds_python *python, void *bytes, size_t size, ds_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(python->channel, (char *)bytes + done, size - done, MSG_DONTWAIT);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EAGAIN)
            return explain_end(python, err);
        else if (!await(python, POLLIN, err))
            return false;
    }
    return true;
}

json_t *ds_python_message(ds_python *python, ds_error *err)
{
    ds_buffer line = {0};
    char byte = 0;
    bool ok = true;
    while ((ok = ds_python_receive(python, &byte, 1, err)) && byte != '\n')
        ds_buffer_add(&line, &byte, 1);
    json_t *message = ok ? json_loads(ds_buffer_string(&line), 0, NULL) : NULL;
    const char *reason = json_string_value(json_object_get(message, "error"));
    if (ok && !message)
        ok = ds_fail(err, "Python's answer cannot be read: %.200s", ds_buffer_string(&line));
    else if (reason)
        ok = ds_fail(err, "%s%s", reason, json_object_get(message, "environment") ? "; " HOW_TO_GET_IT : "");
    ds_buffer_free(&line);
    if (!ok)
        json_decref(message);
    return ok ? message : NULL;
}

bool ds_python_send(ds_python *python, const void *bytes, size_t size, ds_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            send(python->channel, (const char *)bytes + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            done += (size_t)sent;
        } else if (errno != EAGAIN) {
            /* It has stopped listening, and its last message says why. */
            for (json_t *message; (message = ds_python_message(python, err));)
                json_decref(message);
            return false;
        } else if (!await(python, POLLOUT, err)) {
            return false;
        }
    }
    return true;
}
