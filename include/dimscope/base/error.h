/* A function that can fail takes a ds_error last, and returns false or NULL after filling it. */
#ifndef DIMSCOPE_BASE_ERROR_H
#define DIMSCOPE_BASE_ERROR_H

#include <stdbool.h>

#define DS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef enum {
    DS_FAILURE,
    DS_USAGE,     /* the request itself is wrong: exit status 2 */
    DS_CANCELLED, /* the user asked to stop */
    DS_DAMAGED,   /* stored bytes are not what was written */
    DS_IN_USE,    /* another host has the store open; a later try may succeed */
} ds_error_kind;

typedef struct {
    ds_error_kind kind;
    char message[1024]; /* may hold users' text: pass it through ds_text_printable before showing it */
} ds_error;

void ds_error_set(ds_error *err, ds_error_kind kind, const char *format, ...) DS_PRINTF(3);
/* Appends ": " and the text of errno. */
void ds_error_set_errno(ds_error *err, const char *format, ...) DS_PRINTF(2);
/* Puts the place, and ": ", in front of the message that err holds. */
void ds_error_locate(ds_error *err, const char *format, ...) DS_PRINTF(2);

/* For `return ds_fail(...)`. Macros, so that the static analyser sees the false. */
#define ds_fail(err, ...) (ds_error_set(err, DS_FAILURE, __VA_ARGS__), false)
#define ds_fail_usage(err, ...) (ds_error_set(err, DS_USAGE, __VA_ARGS__), false)
#define ds_fail_errno(err, ...) (ds_error_set_errno(err, __VA_ARGS__), false)
#define ds_fail_in(err, ...) (ds_error_locate(err, __VA_ARGS__), false)

#endif
