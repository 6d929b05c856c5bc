#include "tui/child.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"

/* Leaves it to be reaped. */
static bool ends_soon(pid_t pid)
{
    enum { TRIES = 1000, MICROSECONDS = 5000 };
    siginfo_t ended = {0};
    for (int i = 0;
         i < TRIES && !waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) && !ended.si_pid; i++)
        usleep(MICROSECONDS);
    return ended.si_pid != 0;
}

pid_t ui_child_start(ui_children *children, const char *const *argv, uint64_t subject, const char *done,
                     ds_error *err)
{
    if (children->count == UI_MAX_CHILDREN)
        return ds_fail(err, "%d commands have yet to finish; try again in a moment", UI_MAX_CHILDREN);
    for (size_t i = 0; subject && i < children->count; i++)
        if (children->running[i].subject == subject && !ends_soon(children->running[i].pid))
            return ds_fail(err, "the last change to this is still being saved; try again in a moment");
    /* Output goes to a file rather than a pipe, which would kill the child once the explorer had quit. */
    ui_child child = {.output = tmpfile(), .subject = subject, .silent = !done};
    if (!child.output)
        return ds_fail_errno(err, "cannot make a temporary file");
    const int streams[] = {DS_NULL_DEVICE, fileno(child.output), fileno(child.output)};
    if (!(child.pid = ds_process_start(&(ds_program){argv, NULL, streams, DS_COUNT(streams), true}, err))) {
        fclose(child.output);
        return 0;
    }
    snprintf(child.done, sizeof child.done, "%s", done ? done : "");
    children->running[children->count++] = child;
    return child.pid;
}

/* The last line that is a message from the program or, with no such line, the last of all. */
static void read_last_message(FILE *output, char *text, size_t size)
{
    static const char prefix[] = "dimscope: ";
    char line[1024];
    bool prefixed = false;
    rewind(output);
    while (fgets(line, sizeof line, output)) {
        line[strcspn(line, "\n")] = 0;
        bool is_message = ds_text_starts(line, prefix);
        if (*line && (is_message || !prefixed))
            snprintf(text, size, "%s", line + (is_message ? strlen(prefix) : 0));
        prefixed |= is_message;
    }
}

static void add_warning(FILE *output, ui_outcome *outcome)
{
    static const char prefix[] = "warning: ";
    char line[sizeof outcome->text];
    rewind(output);
    while (!outcome->warned && fgets(line, sizeof line, output))
        outcome->warned = ds_text_starts(line, prefix);
    size_t used = strlen(outcome->text);
    if (outcome->warned)
        snprintf(outcome->text + used, sizeof outcome->text - used, "; %.*s",
                 (int)strcspn(line + strlen(prefix), "\n"), line + strlen(prefix));
}

bool ui_child_reap(ui_children *children, ui_outcome *outcome)
{
    for (size_t i = 0; i < children->count; i++) {
        ui_child *child = &children->running[i];
        int status = -1;
        if (waitpid(child->pid, &status, WNOHANG) == 0)
            continue;
        *outcome = (ui_outcome){.pid = child->pid, .ok = status == 0, .silent = child->silent};
        snprintf(outcome->text, sizeof outcome->text, "%s",
                 outcome->ok ? child->done : "the command was killed");
        if (!outcome->ok || !*child->done)
            read_last_message(child->output, outcome->text, sizeof outcome->text);
        else
            add_warning(child->output, outcome);
        fclose(child->output);
        *child = children->running[--children->count];
        return true;
    }
    return false;
}

void ui_children_release(ui_children *children)
{
    while (children->count)
        fclose(children->running[--children->count].output);
}
