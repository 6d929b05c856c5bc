/* The Python process that runs one network. share/extract/main.py describes what the two say. */
#ifndef DIMSCOPE_EXTRACT_PYTHON_H
#define DIMSCOPE_EXTRACT_PYTHON_H

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

#include "dimscope/base/progress.h"

/* Start with {0} but for `progress` and `activity`. */
typedef struct {
    pid_t pid;
    int channel;
    FILE *log; /* its stdout and stderr */
    /* Reported for as long as it keeps us waiting. */
    const ds_progress *progress;
    const char *activity;
    double fraction;
} ds_python;

bool ds_python_start(ds_python *python, const char *program, const json_t *request, ds_error *err);
/* Also for one that never started. */
void ds_python_stop(ds_python *python);

/* If the process has ended, these fail with its reason. */
bool ds_python_send(ds_python *python, const void *bytes, size_t size, ds_error *err);
bool ds_python_receive(ds_python *python, void *bytes, size_t size, ds_error *err);
/* The caller releases it. Its warnings have gone to `progress`. */
json_t *ds_python_message(ds_python *python, ds_error *err);

#endif
