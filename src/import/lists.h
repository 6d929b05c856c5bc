/* A user's list of names, read in the way that fits the store's images. */
#ifndef DIMSCOPE_IMPORT_LISTS_H
#define DIMSCOPE_IMPORT_LISTS_H

#include "format/row_list.h"
#include "import/concepts.h"

/* For --rows: any form of list, with concepts replaced by their images' names. In the arena. */
bool ds_list_read(const ds_images_record *images, const char *path, const ds_progress *progress,
                  ds_arena *arena, ds_names *names, ds_error *err);

/* If the names are not of images but of categories, each once, replaces them by their images' names. */
bool ds_list_resolve_concepts(const ds_images_record *images, ds_names *names, const ds_progress *progress,
                              ds_arena *arena, ds_error *err);

/* The likeliest reading if it fits anything, and else the one that fits most. Says which columns it used. */
bool ds_list_choose(const ds_row_list *list, const ds_concept_finder *finder, const ds_progress *progress,
                    ds_names *names, ds_error *err);

#endif
