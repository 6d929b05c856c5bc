/* How long work tells its caller where it is, and learns that it should stop. NULL listens to nothing. */
#ifndef DIMSCOPE_BASE_PROGRESS_H
#define DIMSCOPE_BASE_PROGRESS_H

#include "dimscope/base/error.h"

typedef struct {
    /* Returns false to cancel. `fraction` is of the whole work's time. */
    bool (*report)(void *context, double fraction, const char *activity);
    void (*say)(void *context, bool warning, const char *message);
    void *context;
    double from, to;     /* the span of the whole that this part covers */
    const char *subject; /* NULL, or put before each activity: a model's name */
} ds_progress;

/* The part between two fractions of `whole`. */
ds_progress ds_progress_part(const ds_progress *whole, double from, double to);

/* Cheap enough for a thousand calls a second. Fails with DS_CANCELLED when the work should stop. */
bool ds_progress_report(const ds_progress *progress, double fraction, ds_error *err, const char *format, ...)
    DS_PRINTF(4);

/* One line for the user, without a line end. */
void ds_note(const ds_progress *progress, const char *format, ...) DS_PRINTF(2);
void ds_warn(const ds_progress *progress, const char *format, ...) DS_PRINTF(2);

#endif
