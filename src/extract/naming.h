/* What extracted models are called, and the words that make them again. Results are in `arena`. */
#ifndef DIMSCOPE_EXTRACT_NAMING_H
#define DIMSCOPE_EXTRACT_NAMING_H

#include "extract/pass.h"

/* These spell a folder or file in full, since a relative path may mean another one next time. */
const char *ds_locate_network(const char *network, ds_arena *arena);
/* *file is the checkpoint without any :KEY. NULL if there is no such file. */
const char *ds_locate_checkpoint(const char *address, const char **file, ds_arena *arena);

/* "epoch10" for runs/epoch10.pt, and "checkpoint-500" for checkpoint-500/model.safetensors. */
const char *ds_checkpoint_name(const char *address, ds_arena *arena);

const char *ds_model_name_for(const ds_extract_request *request, const ds_pass *pass, const char *layer,
                              ds_arena *arena);
/* For the column `network`, which the layers and the checkpoints of a network share. */
const char *ds_network_name_for(const ds_extract_request *request, const ds_pass *pass, ds_arena *arena);
const char *ds_recipe_for(const ds_extract_request *request, const ds_pass *pass, const char *layer,
                          ds_arena *arena, ds_error *err);

#endif
