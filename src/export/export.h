/* One run of an export: what it reads, and whom it tells of the files that it writes. */
#ifndef DIMSCOPE_EXPORT_EXPORT_H
#define DIMSCOPE_EXPORT_EXPORT_H

#include "dimscope/base/progress.h"
#include "study/study.h"

typedef struct {
    const ds_study *study;
    ds_arena *arena;
    const ds_progress *progress;
    void (*wrote)(void *context, const char *path);
    void *context;
} ds_export;

/* Whether it ends with .png or .svg. */
bool ds_is_figure_path(const char *path);
/* "MODEL__dK", or "MODEL__dK_matches": the name of a dimension's grid, without its ending. */
const char *ds_grid_stem(ds_address dim, bool of_matches, ds_arena *arena);
/* "STEM.ENDING" or, if that exists, "STEM-2.ENDING" and so on. */
const char *ds_unused_path(const char *stem, const char *ending, ds_arena *arena);

void ds_warn_of_stale_results(const ds_progress *progress);
/* Says nothing of a fit that is up to date. */
void ds_warn_of_stale_fit(const ds_progress *progress, const ds_model *model);

/* W as .npy. A NULL path is MODEL.w.npy. */
bool ds_export_embedding(const ds_export *export, const ds_model *model, const char *path, ds_error *err);

#endif
