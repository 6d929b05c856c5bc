#include "cli/worker/import_rows.h"

static bool run(ds_call *call, ds_error *err)
{
    return ds_call_import_rows(call, (ds_image_import){.root = ds_call_text(call, "root")}, err);
}

const ds_command ds_command_import_images = {
    .operands = "DIR|ZIP|TABLE",
    .least = 1,
    .most = 1,
    .details =
        "Creates the store from the pictures (JPEG, PNG, BMP, TIFF, WebP, GIF) in a folder or a zip: one "
        "folder for each category, or all in one. Folders such as train and val become the label `split`. "
        "Rows are in byte order of folder, then of file. Thumbnails go into the store.\n\n"
        "A table gives the rows in its own order. It has the column `filename` and, all optional, "
        "`category`, `path` and further labels. Its pictures are looked for beside it, or in --root; a study "
        "works without them.\n\n"
        "On a store that has its images, the rows stay as they are: pictures and labels are attached by "
        "name, and the dimensions are named anew. --append adds the images that it lacks; `dimscope extract` "
        "and `dimscope compute` then bring the models up to date.\n\n"
        "  dimscope import images photos/\n"
        "  dimscope import images images.csv --root photos.zip\n"
        "  dimscope import images more/ --append",
    .options =
        (const ds_option[]){{"root", "DIR|ZIP", "where the pictures of a table are", 0},
                            {"append", NULL, "add the images that the store lacks, after its own", 0},
                            {"replace", NULL,
                             "take pictures that differ from the store's, and let empty cells erase labels",
                             0},
                            DS_OPTION_DRY_RUN,
                            DS_OPTION_THREADS,
                            {0}},
    .run = run,
};
