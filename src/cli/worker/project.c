#include "base/file.h"
#include "cli/arrays.h"
#include "extract/projected.h"
#include "import/arrays/new_pictures.h"
#include "study/outputs.h"

/* One operand that is no picture is an array. */
static bool check_operands(const ds_call *call, ds_error *err)
{
    for (size_t i = 1; call->operand_count > 2 && i < call->operand_count; i++)
        if (!ds_name_is_picture(call->operands[i]))
            return ds_fail_usage(err, "project takes pictures, or one file of features, and %s is no picture",
                                 call->operands[i]);
    return true;
}

static bool project(ds_call *call, ds_new_pictures *pictures, bool wants_names, ds_error *err)
{
    ds_pool *pool = ds_call_pool(call, err);
    if (!pool)
        return false;

    if (ds_name_is_picture(call->operands[1]))
        return ds_project_picture_files(pictures, call->operands + 1, call->operand_count - 1, pool,
                                        call->progress, &call->arena, err);

    ds_array_import features = ds_call_array_import(call);
    features.paths = &call->operands[1];
    features.path_count = 1;
    return ds_new_pictures_project(pictures, &features, wants_names, pool, call->progress, &call->arena, err);
}

static bool run(ds_call *call, ds_error *err)
{
    if (!check_operands(call, err))
        return false;

    const char *output = ds_call_text(call, "output");
    const char *input = ds_array_split(call->operands[1], &call->arena).file;
    if (output && (!ds_text_ends(output, ".npy") || ds_is_same_file(output, input)))
        return ds_fail_usage(err,
                             "-o takes a .npy file other than the features; for a table, use --format csv");
    size_t top = SIZE_MAX;
    if (!ds_call_count(call, "top", 1, SIZE_MAX, &top, err))
        return false;

    const ds_study *study = ds_call_study(call, DS_READ, err);
    if (!study || (output && !ds_check_named_output(study->store, output, err)))
        return false;
    ds_new_pictures pictures = {.study = study, .model = ds_study_model(study, call->operands[0], err)};
    if (!pictures.model || !project(call, &pictures, !output, err))
        return false;

    if (output)
        return ds_new_pictures_write(&pictures, output, err);
    return ds_call_print(call, ds_new_pictures_table(&pictures, top, &call->arena, err), err);
}

const ds_command ds_command_project = {
    .operands = "MODEL PICTURE...|FEATURES",
    .least = 2,
    .most = DS_NONE,
    .details = "For a model that `extract` made, its network is run over the pictures. For any model, "
               "FEATURES is an array with a row for each new picture, from the same network and layer as the "
               "model's own. Each picture's loadings are listed, the highest first. They are the "
               "non-negative least-squares "
               "fit to its similarities with the store's images, at the fitted bandwidth.\n\n"
               "  dimscope project resnet18.a1_in1k photo.jpg --top 3\n"
               "  dimscope extract timm/resnet18.a1_in1k --images new -o new-features\n"
               "  dimscope project resnet18.a1_in1k new-features/resnet18.a1_in1k.npy --top 3",
    .options =
        (const ds_option[]){{"top", "N", "list only each picture's N highest loadings", 0},
                            {"output", "FILE", "write pictures by dimensions as .npy, and list nothing", 'o'},
                            {"rows", "LIST", "the name of each row", 0},
                            {"transpose", NULL, "the file has a column, not a row, for each picture", 0},
                            DS_OPTION_POOL,
                            DS_OPTION_AXES,
                            DS_OPTION_VALUES,
                            DS_OPTION_RANK,
                            DS_OPTION_THREADS,
                            DS_OPTIONS_TABLE,
                            {0}},
    .run = run,
};
