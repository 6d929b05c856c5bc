#include "export/export.h"

#include <unistd.h>

#include "base/small.h"

bool ds_is_figure_path(const char *path)
{
    return ds_text_ends(path, ".png") || ds_text_ends(path, ".svg");
}

const char *ds_grid_stem(ds_address dim, bool of_matches, ds_arena *arena)
{
    return ds_format(arena, "%s__d%zu%s", dim.model->name, dim.dim, of_matches ? "_matches" : "");
}

const char *ds_unused_path(const char *stem, const char *ending, ds_arena *arena)
{
    const char *path = ds_format(arena, "%s.%s", stem, ending);
    for (unsigned number = 2; access(path, F_OK) == 0; number++)
        path = ds_format(arena, "%s-%u.%s", stem, number, ending);
    return path;
}

void ds_warn_of_stale_results(const ds_progress *progress)
{
    ds_warn(progress, "this shows stale results; `dimscope compute` brings them up to date");
}

void ds_warn_of_stale_fit(const ds_progress *progress, const ds_model *model)
{
    if (model->fit_stale)
        ds_warn(progress, "the fit of %s is stale; `dimscope compute` would renew it", model->name);
}
