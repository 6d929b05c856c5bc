/* Commands that the explorer starts and does not wait for. They outlive it and its terminal. */
#ifndef DIMSCOPE_TUI_CHILD_H
#define DIMSCOPE_TUI_CHILD_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"

enum { UI_MAX_CHILDREN = 64 };

typedef struct {
    pid_t pid;
    FILE *output;
    uint64_t subject;
    int turn; /* for the next child of its subject to wait on, or -1 */
    bool silent;
    char done[256]; /* what to say when it succeeds */
} ui_child;

typedef struct {
    size_t count;
    ui_child running[UI_MAX_CHILDREN];
} ui_children;

typedef struct {
    pid_t pid;
    bool ok, warned; /* a warning follows `done` in the text */
    bool silent;     /* only the view that started it is to hear of it */
    char text[1024]; /* `done` if it succeeded and that is not empty; otherwise its last line */
} ui_outcome;

/* `argv` ends with NULL. A NULL `done` makes it silent. Those with one `subject`, other than 0, run in turn.
 * Never waits. Returns its process id, or 0. */
pid_t ui_child_start(ui_children *children, const char *const *argv, uint64_t subject, const char *done,
                     ds_error *err);
/* The same, with no subject, for one that reads `input`. */
pid_t ui_child_feed(ui_children *children, const char *const *argv, const ds_buffer *input, const char *done,
                    ds_error *err);
/* Whether one has ended, which is then forgotten. */
bool ui_child_reap(ui_children *children, ui_outcome *outcome);
/* Lets those still running go on alone. */
void ui_children_release(ui_children *children);

#endif
