#include "cli/call.h"
#include "export/release.h"

static bool run(ds_call *call, ds_error *err)
{
    const char *path = ds_call_text(call, "output");
    if (!path || !*path)
        return ds_fail_usage(err, "say where to write, as in -o release.zip");
    if (!ds_call_study(call, DS_READ, err))
        return false;

    const char *dataset = ds_call_text(call, "dataset");
    return ds_export_release(call->study, path, dataset ? dataset : "study", call->progress, err);
}

const ds_command ds_command_export_release = {
    .details = "Writes the embeddings of one rank with all their seeds, the list of images, the chosen "
               "bandwidths, the models' metadata and the majority labels, in the layout of the authors' "
               "archive. `import release` and `compute` give the same scores from it. Pictures and features "
               "are left out.",
    .options = (const ds_option[]){{"output", "PATH", "a .zip to write, or a new folder", 'o'},
                                   {"dataset", "NAME", "what to call the set of images (default: study)", 0},
                                   DS_OPTION_RANK,
                                   {0}},
    .run = run,
};
