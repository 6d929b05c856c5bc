/* Tables and charts as files that say where they came from. */
#ifndef DIMSCOPE_EXPORT_FILES_H
#define DIMSCOPE_EXPORT_FILES_H

#include <limits.h>

#include "export/stamp.h"
#include "render/figure.h"
#include "table/write.h"

/* A copy of those rows and columns, in their order, in `arena`. NULL for either means all. */
ds_table *ds_table_part(const ds_table *table, const ds_selection *rows, const ds_column_choice *columns,
                        ds_arena *arena, ds_error *err);
/* The same for what a user typed: an expression, sort keys and names of columns, any of them NULL. */
ds_table *ds_table_query(const ds_table *table, const char *where, const char *sort, const char *columns,
                         ds_arena *arena, ds_error *err);

/* A copy without the user's folders, in the columns where dimscope keeps paths. */
ds_table *ds_table_for_sharing(const ds_table *table, ds_arena *arena, ds_error *err);

/* These two write such a copy, and leave it to the caller to check that `path` may be replaced. */
bool ds_csv_write_plain(const char *path, const ds_table *table, ds_error *err);
/* The stamp, which may be NULL, goes in the first row of two last columns, since CSV has no comments. */
bool ds_csv_write(const char *path, const ds_table *table, const ds_stamp *stamp, ds_error *err);
/* A user's table, or one written here, whose fits are then added to the stamp. */
ds_table *ds_csv_read(const char *path, ds_stamp *stamp, ds_arena *arena, ds_error *err);

/* Where the points of the figure at `path` go: "a.points.csv" for "a.svg". */
bool ds_points_path(char out[PATH_MAX], const char *path, ds_error *err);
/* Writes a figure and its points, unless a foreign file is in their way. The path ends with .png, or with
 * .svg, which has no use for a dpi. */
bool ds_plot_write(const char *path, const ds_plot *plot, ds_figure_format format, ds_font *font,
                   const ds_stamp *stamp, ds_error *err);

/* For a scratch folder. Follows no links. */
void ds_remove_tree(const char *folder);

#endif
