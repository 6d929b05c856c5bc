#include "import/arrays/cell_files.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "base/text.h"
#include "format/array.h"
#include "format/npy.h"
#include "study/outputs.h"

enum { REGION_VALUES = sizeof(ds_seen_region) / sizeof(float) };

typedef struct {
    char folder[PATH_MAX], values[PATH_MAX], regions[PATH_MAX];
} cell_paths;

/* With the features' own extension, so that a folder may be repacked as .npz. */
static cell_paths paths_beside(const char *features)
{
    char stem[NAME_MAX + 1];
    const char *name = ds_path_name(features);
    snprintf(stem, sizeof stem, "%s", name);
    const char *extension = ds_text_cut(stem, ".");
    if (!extension)
        extension = "npy";

    cell_paths paths;
    snprintf(paths.folder, PATH_MAX, "%.*scells", (int)(name - features), features);
    snprintf(paths.values, PATH_MAX, "%s/%s.%s", paths.folder, stem, extension);
    snprintf(paths.regions, PATH_MAX, "%s/%s.regions.%s", paths.folder, stem, extension);
    return paths;
}

bool ds_cell_files_exist(const char *features)
{
    cell_paths paths = paths_beside(features);
    return ds_is_regular_file(paths.values) && ds_is_regular_file(paths.regions);
}

void ds_cell_files_remove(const char *features)
{
    cell_paths paths = paths_beside(features);
    if (!ds_cell_files_exist(features))
        return;

    unlink(paths.values);
    unlink(paths.regions);
}

bool ds_cell_files_check(const char *features, ds_error *err)
{
    cell_paths paths = paths_beside(features);
    if (!access(paths.values, F_OK) && !ds_cell_files_exist(features))
        return ds_fail_foreign_output(paths.values, err);
    return true;
}

bool ds_cell_files_write(const char *features, const ds_heat_cells *cells, ds_error *err)
{
    cell_paths paths = paths_beside(features);
    if (!ds_make_directories(paths.folder, err))
        return false;
    if (!ds_npy_write(paths.regions, DS_FLOAT32, cells->regions, cells->rows, REGION_VALUES, err))
        return false;
    return ds_npy_write_stack(paths.values, DS_INT8, cells->values, cells->rows,
                              cells->layers * cells->side * cells->side, cells->directions, err);
}

static bool read_shape(const char *path, const ds_array *values, ds_heat_cells *cells, ds_error *err)
{
    ds_array *one_cell = ds_array_open(path, &(ds_array_options){.pooling = DS_POOL_FIRST}, err);
    if (!one_cell)
        return false;
    cells->directions = one_cell->columns;
    ds_array_close(one_cell);

    bool has_squares = ds_heat_cells_arrange(cells, values->columns / cells->directions);
    if (values->type != DS_INT8 || !has_squares || cells->directions > DS_MOST_HEAT_DIRECTIONS)
        return ds_fail(
            err,
            "%s must be int8: pictures by one or two squares of at most %d×%d cells by at most %d directions",
            path, DS_LARGEST_HEAT_SIDE, DS_LARGEST_HEAT_SIDE, DS_MOST_HEAT_DIRECTIONS);
    return true;
}

static bool read_region(ds_array *regions, size_t row, ds_seen_region *region, ds_error *err)
{
    double read[REGION_VALUES];
    if (!ds_array_read_doubles(regions, row, 1, read, err))
        return false;

    *region = (ds_seen_region){(float)read[0], (float)read[1], (float)read[2], (float)read[3]};
    bool is_finite = isfinite(region->left + region->top + region->width + region->height);
    if (!is_finite || region->width <= 0 || region->height <= 0)
        return ds_fail(err, "row %zu of %s is no region", row, regions->name);
    return true;
}

static bool read_rows(ds_array *values, ds_array *regions, const size_t *row_of_image, ds_heat_cells *cells,
                      ds_error *err)
{
    for (size_t image = 0; image < cells->rows; image++) {
        if (!ds_array_read(values, row_of_image[image], 1, cells->values + image * values->columns, err))
            return false;
        if (!read_region(regions, row_of_image[image], &cells->regions[image], err))
            return false;
    }
    return ds_array_verify(values, err);
}

bool ds_cell_files_read(const char *features, size_t file_rows, const size_t *row_of_image,
                        ds_heat_cells *cells, ds_arena *arena, ds_error *err)
{
    cell_paths paths = paths_beside(features);
    ds_array *values = ds_array_open(paths.values, &(ds_array_options){.pooling = DS_POOL_FLATTEN}, err);
    if (!values)
        return false;

    ds_array *regions = ds_array_open(paths.regions, &(ds_array_options){0}, err);
    bool ok = regions != NULL;
    if (ok && (values->rows != file_rows || regions->rows != file_rows || regions->columns != REGION_VALUES))
        ok = ds_fail(err, "%s and its regions are not of the %zu pictures of %s", paths.values, file_rows,
                     features);

    if (ok)
        ok = read_shape(paths.values, values, cells, err);
    if (ok)
        ok = ds_heat_cells_allocate(cells, arena, err);
    if (ok)
        ok = read_rows(values, regions, row_of_image, cells, err);

    ds_array_close(regions);
    ds_array_close(values);
    return ok;
}
