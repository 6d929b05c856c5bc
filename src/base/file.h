/* Paths, and output files that appear whole or not at all. */
#ifndef DIMSCOPE_BASE_FILE_H
#define DIMSCOPE_BASE_FILE_H

#include <limits.h>
#include <stdio.h>

#include "dimscope/base/error.h"

typedef struct {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty when the path is a device or a pipe, which is written directly */
} ds_output;

/* A file that is replaced keeps its mode. study/outputs.h says which may be. */
bool ds_output_open(ds_output *output, const char *path, ds_error *err);
/* Ends every opened output. With `ok`, checks the writes and puts the file in place; without, discards
 * it, leaves err alone and returns false. */
bool ds_output_close(ds_output *output, bool ok, ds_error *err);
bool ds_file_write(const char *path, const void *bytes, size_t size, ds_error *err);

bool ds_is_directory(const char *path);
/* Unlike a pipe, it can be read twice. */
bool ds_is_regular_file(const char *path);
/* False if either does not exist. */
bool ds_is_same_file(const char *a, const char *b);
/* As `mkdir -p`. */
bool ds_make_directories(const char *path, ds_error *err);
/* What follows the last '/', pointing into path. */
const char *ds_path_name(const char *path);
/* What a shared file calls a file or folder: its own name, also for "." or "a/", and no folder above it. */
typedef struct {
    char text[NAME_MAX + 1];
} ds_file_name;
ds_file_name ds_real_name(const char *path);
bool ds_path_join(char out[PATH_MAX], const char *folder, const char *name, ds_error *err);
/* "$variable/dimscope", or "$HOME/fallback/dimscope": ("XDG_CACHE_HOME", ".cache"). Not created. */
bool ds_user_directory(char out[PATH_MAX], const char *variable, const char *fallback, ds_error *err);

#endif
