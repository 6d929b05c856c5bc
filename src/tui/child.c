#include "child.h"

#include <string.h>
#include <sys/wait.h>

#include "dimscope/base/process.h"
#include "dimscope/base/text.h"

pid_t ui_child_start(ui_children *children, const char *const *argv, const char *done, ds_error *err)
{
    if (children->count == UI_MAX_CHILDREN)
        return ds_fail(err, "%d commands have yet to finish; try again in a moment", UI_MAX_CHILDREN);
    /* Output goes to a file rather than a pipe, which would kill the child once the explorer had quit. */
    ui_child child = {.output = tmpfile(), .silent = !done};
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
