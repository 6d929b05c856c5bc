#include "tui/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "base/small.h"
#include "base/text.h"

/* Children of one subject take turns without the explorer, which must not wait and may quit. Each holds the
 * writing end of a pipe until it exits, and the next one starts by reading that pipe to its end. */
static const char *const WAIT_FOR_TURN[] = {"/bin/sh", "-c", "read -r _; exec \"$@\"", "sh"};
enum { NO_PIPE = -1 };

static bool check_room(const ui_children *children, ds_error *err)
{
    if (children->count < UI_MAX_CHILDREN)
        return true;
    return ds_fail(err, "%d commands have yet to finish; try again in a moment", UI_MAX_CHILDREN);
}

/* `held` is a descriptor for the child to keep open, or DS_NULL_DEVICE. Returns NULL on failure. */
static ui_child *launch(ui_children *children, const char *const *argv, int input, int held, const char *done,
                        ds_error *err)
{
    /* Output goes to a file rather than a pipe, which would kill the child once the explorer had quit. */
    FILE *output = tmpfile();
    if (!output) {
        ds_error_set_errno(err, "cannot make a temporary file");
        return NULL;
    }

    const int descriptors[] = {input, fileno(output), fileno(output), held};
    ds_program program = {
        .argv = argv,
        .descriptors = descriptors,
        .descriptor_count = DS_COUNT(descriptors),
        .detached = true,
    };
    pid_t pid = ds_process_start(&program, err);
    if (!pid) {
        fclose(output);
        return NULL;
    }

    ui_child *child = &children->running[children->count++];
    *child = (ui_child){.pid = pid, .output = output, .turn = NO_PIPE, .silent = !done};
    if (done)
        snprintf(child->done, sizeof child->done, "%s", done);
    return child;
}

static ui_child *last_of_subject(ui_children *children, uint64_t subject)
{
    for (size_t i = 0; i < children->count; i++) {
        ui_child *child = &children->running[i];
        if (child->subject == subject && child->turn != NO_PIPE)
            return child;
    }
    return NULL;
}

static void close_turn(ui_child *child)
{
    if (child->turn != NO_PIPE)
        close(child->turn);
    child->turn = NO_PIPE;
}

static ui_child *launch_behind(ui_children *children, ui_child *earlier, const char *const *argv, int held,
                               const char *done, ds_error *err)
{
    ds_arena arena = {0};
    const char **words = NULL;
    size_t count = 0;

    for (size_t i = 0; i < DS_COUNT(WAIT_FOR_TURN); i++)
        ds_append(&arena, words, count, WAIT_FOR_TURN[i]);
    for (; *argv; argv++)
        ds_append(&arena, words, count, *argv);
    ds_append(&arena, words, count, NULL);

    ui_child *child = launch(children, words, earlier->turn, held, done, err);
    if (child)
        close_turn(earlier);

    ds_arena_free(&arena);
    return child;
}

static ui_child *launch_in_turn(ui_children *children, const char *const *argv, uint64_t subject,
                                const char *done, ds_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) {
        ds_error_set_errno(err, "cannot make a pipe");
        return NULL;
    }

    ui_child *earlier = last_of_subject(children, subject);
    ui_child *child = NULL;
    if (earlier)
        child = launch_behind(children, earlier, argv, ends[1], done, err);
    else
        child = launch(children, argv, DS_NULL_DEVICE, ends[1], done, err);

    close(ends[1]);
    if (!child) {
        close(ends[0]);
        return NULL;
    }

    child->subject = subject;
    child->turn = ends[0];
    return child;
}

pid_t ui_child_start(ui_children *children, const char *const *argv, uint64_t subject, const char *done,
                     ds_error *err)
{
    if (!check_room(children, err))
        return 0;

    const ui_child *child = NULL;
    if (subject)
        child = launch_in_turn(children, argv, subject, done, err);
    else
        child = launch(children, argv, DS_NULL_DEVICE, DS_NULL_DEVICE, done, err);
    return child ? child->pid : 0;
}

pid_t ui_child_feed(ui_children *children, const char *const *argv, const ds_buffer *input, const char *done,
                    ds_error *err)
{
    if (!check_room(children, err))
        return 0;

    /* A file, since a pipe that is full would hold the screen. */
    FILE *file = tmpfile();
    if (!file)
        return ds_fail_errno(err, "cannot make a temporary file");

    const ui_child *child = NULL;
    if (pwrite(fileno(file), input->data, input->size, 0) == (ssize_t)input->size)
        child = launch(children, argv, fileno(file), DS_NULL_DEVICE, done, err);
    else
        ds_error_set_errno(err, "cannot write a temporary file");

    fclose(file);
    return child ? child->pid : 0;
}

/* The last line that is a message from the program or, with no such line, the last of all. */
static void read_last_message(FILE *output, ui_outcome *outcome)
{
    static const char prefix[] = "dimscope: ";
    char line[sizeof outcome->text];
    bool has_message = false;

    rewind(output);
    while (fgets(line, sizeof line, output)) {
        line[strcspn(line, "\n")] = '\0';

        if (ds_text_starts(line, prefix)) {
            snprintf(outcome->text, sizeof outcome->text, "%s", line + strlen(prefix));
            has_message = true;
        } else if (*line && !has_message) {
            snprintf(outcome->text, sizeof outcome->text, "%s", line);
        }
    }
}

static void add_first_warning(FILE *output, ui_outcome *outcome)
{
    static const char prefix[] = "warning: ";
    char line[sizeof outcome->text];

    rewind(output);
    while (!outcome->warned && fgets(line, sizeof line, output))
        outcome->warned = ds_text_starts(line, prefix);
    if (!outcome->warned)
        return;

    size_t used = strlen(outcome->text);
    line[strcspn(line, "\n")] = '\0';
    snprintf(outcome->text + used, sizeof outcome->text - used, "; %s", line + strlen(prefix));
}

static void describe(const ui_child *child, int status, ui_outcome *outcome)
{
    *outcome = (ui_outcome){.pid = child->pid, .ok = status == 0, .silent = child->silent};

    if (outcome->ok && *child->done) {
        snprintf(outcome->text, sizeof outcome->text, "%s", child->done);
        add_first_warning(child->output, outcome);
        return;
    }

    if (!outcome->ok)
        snprintf(outcome->text, sizeof outcome->text, "the command was killed");
    read_last_message(child->output, outcome);
}

/* The others keep their order, so that those of one subject are heard of in turn. */
static void forget(ui_children *children, size_t at)
{
    ui_child *child = &children->running[at];

    fclose(child->output);
    close_turn(child);

    children->count--;
    memmove(child, child + 1, (children->count - at) * sizeof *child);
}

bool ui_child_reap(ui_children *children, ui_outcome *outcome)
{
    for (size_t i = 0; i < children->count; i++) {
        int status = -1;
        if (waitpid(children->running[i].pid, &status, WNOHANG) == 0)
            continue;

        describe(&children->running[i], status, outcome);
        forget(children, i);
        return true;
    }
    return false;
}

void ui_children_release(ui_children *children)
{
    while (children->count)
        forget(children, children->count - 1);
}
