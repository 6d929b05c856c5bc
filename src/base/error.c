#include "dimscope/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(ds_error *err, const char *cause, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* Goes through a copy, since the arguments may point into err. */
static void compose(ds_error *err, const char *cause, const char *format, va_list arguments)
{
    char message[sizeof err->message];
    vsnprintf(message, sizeof message, format, arguments);
    size_t used = strlen(message);
    if (*cause)
        snprintf(message + used, sizeof message - used, ": %s", cause);
    memcpy(err->message, message, strlen(message) + 1);
}

void ds_error_set(ds_error *err, ds_error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, "", format, arguments);
    va_end(arguments);
    err->kind = kind;
}

void ds_error_set_errno(ds_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, strerror(errno), format, arguments);
    va_end(arguments);
    err->kind = DS_FAILURE;
}

void ds_error_locate(ds_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(err, err->message, format, arguments);
    va_end(arguments);
}
