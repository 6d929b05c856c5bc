/* The cells of heat maps as files. Beside FOLDER/MODEL.npy, and with its rows, stand cells/MODEL.npy
 * (pictures × cells × directions, int8) and cells/MODEL.regions.npy (pictures × 4). Worker only. */
#ifndef DIMSCOPE_IMPORT_ARRAYS_CELL_FILES_H
#define DIMSCOPE_IMPORT_ARRAYS_CELL_FILES_H

#include "store/heat.h"

/* In each, `features` is the path of the model's own array. */

bool ds_cell_files_exist(const char *features);
void ds_cell_files_remove(const char *features);
/* Before the work: fails if something else is where they would go. */
bool ds_cell_files_check(const char *features, ds_error *err);
bool ds_cell_files_write(const char *features, const ds_heat_cells *cells, ds_error *err);
/* In `arena`, in the order of the images. Set cells->rows to their number; the features have `file_rows`. */
bool ds_cell_files_read(const char *features, size_t file_rows, const size_t *row_of_image,
                        ds_heat_cells *cells, ds_arena *arena, ds_error *err);

#endif
