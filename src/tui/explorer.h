/* The explorer. It reads the store, and starts `program` for whatever computes or writes. */
#ifndef DIMSCOPE_TUI_EXPLORER_H
#define DIMSCOPE_TUI_EXPLORER_H

#include <stdbool.h>
#include <stddef.h>

#include "dimscope/base/error.h"

typedef struct {
    const char *program;    /* the path of dimscope */
    const char *store_path; /* there need be no store yet */
    size_t rank;            /* 0 for the store's default */
    const char *address;    /* MODEL[:K] to open at, or NULL */
    bool welcomes;          /* the overview is laid out and explained for a newcomer */
    /* NULL, or a value that overrides the settings file. */
    const char *charset, *images, *colors, *mouse;
} ds_explorer_options;

/* Takes over the terminal, and returns when the user quits or the terminal has gone. */
bool ds_explore(const ds_explorer_options *options, ds_error *err);

#endif
