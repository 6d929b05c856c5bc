/* The target of `extract -o`: arrays, the list of their rows, and a table of metadata. See target.h. */
#ifndef DIMSCOPE_EXTRACT_FOLDER_H
#define DIMSCOPE_EXTRACT_FOLDER_H

#include "extract/target.h"

bool ds_folder_check(ds_target *target, ds_error *err);
bool ds_folder_find(ds_target *target, const char *name, ds_namesake *namesake, ds_error *err);
bool ds_folder_keep(ds_target *target, const ds_product *product, ds_error *err);

#endif
