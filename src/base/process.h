/* Starting other programs, and waiting for them. */
#ifndef DIMSCOPE_BASE_PROCESS_H
#define DIMSCOPE_BASE_PROCESS_H

#include <sys/types.h>

#include "dimscope/base/error.h"
#include "dimscope/base/memory.h"

enum { DS_NULL_DEVICE = -1 };

typedef struct {
    const char *const *argv;  /* the first is looked for in PATH, unless it has a slash */
    char *const *environment; /* NULL for ours */
    /* What its descriptors 0, 1, ... are copies of. It then has no others; with none, it inherits ours. */
    const int *descriptors;
    int descriptor_count;
    bool detached; /* in a session of its own, with no signal blocked or ignored */
} ds_program;

/* The process id, or 0. */
pid_t ds_process_start(const ds_program *program, ds_error *err);
/* `status` is waitpid's. */
bool ds_process_wait(pid_t child, int *status, ds_error *err);

#endif
