/* The `list` commands that print the study's own tables. */
#include "catalog/dims.h"
#include "cli/call.h"
#include "study/tables.h"

static const ds_option OPTIONS[] = {DS_OPTION_RANK, DS_OPTIONS_TABLE, {0}};

static const ds_model *fitted_operand(ds_call *call, ds_error *err)
{
    const ds_study *study = ds_call_study(call, DS_READ, err);
    const ds_model *model = study ? ds_study_model(study, call->operands[0], err) : NULL;
    return model && ds_study_need_fit(study, model, err) ? model : NULL;
}

static bool dim_operand(ds_call *call, ds_address *dim, ds_error *err)
{
    return ds_call_study(call, DS_READ, err) &&
           ds_address_parse_dim(call->study, call->operands[0], dim, err);
}

static bool list_images(ds_call *call, ds_error *err)
{
    return ds_call_study(call, DS_READ, err) &&
           ds_call_print(call, ds_images_table(call->study, &call->arena, err), err);
}

const ds_command ds_command_list_images = {.options = OPTIONS, .run = list_images};

static bool list_models(ds_call *call, ds_error *err)
{
    return ds_call_study(call, DS_READ, err) &&
           ds_call_print(call, ds_models_table(call->study, &call->arena, err), err);
}

const ds_command ds_command_list_models = {
    .details = "A model's state is missing until it is fitted and matched, and stale once something that its "
               "results came from has changed. `dimscope compute` mends both.",
    .options = OPTIONS,
    .run = list_models,
};

static void warn_unless_ready(const ds_call *call, const ds_model *only)
{
    size_t behind = 0;
    for (size_t i = 0; i < call->study->model_count; i++) {
        const ds_model *model = &call->study->models[i];
        behind += (!only || model == only) && (model->state == DS_MISSING || model->state == DS_STALE) &&
                  (model->fit || model->features);
    }
    if (behind)
        ds_warn(call->progress,
                "%zu model%s missing or stale results at rank %zu; run `dimscope compute --rank %zu`", behind,
                behind == 1 ? " has" : "s have", call->study->rank, call->study->rank);
}

static bool list_dims(ds_call *call, ds_error *err)
{
    const ds_model *model = NULL;
    if (call->operand_count ? !(model = fitted_operand(call, err)) : !ds_call_study(call, DS_READ, err))
        return false;
    const ds_table *table = ds_dims_table(call->study, model, true, &call->arena, err);
    if (!ds_call_print_first(call, table, ds_dim_column_count, err))
        return false;
    warn_unless_ready(call, model);
    return true;
}

const ds_command ds_command_list_dims = {
    .operands = "[MODEL]",
    .most = 1,
    .details = "--where, --sort and --columns may also name the models' metadata.\n\n"
               "  dimscope list dims --sort -universality\n"
               "  dimscope list dims --where 'universality > 0.3 and eta2 < 0.5'",
    .options = OPTIONS,
    .run = list_dims,
};

static bool list_top(ds_call *call, ds_error *err)
{
    ds_address dim;
    return dim_operand(call, &dim, err) &&
           ds_call_print(
               call, ds_top_table(call->study, dim, !ds_call_has(call, "no-cap"), &call->arena, err), err);
}

const ds_command ds_command_list_top = {
    .operands = "MODEL:K",
    .least = 1,
    .most = 1,
    .details =
        "At most one image of each category is listed or, with fewer than 64 categories, as few of each "
        "as will fill the grid.",
    .options =
        (const ds_option[]){{"no-cap", NULL, "take the highest loadings, whatever their categories", 0},
                            DS_OPTION_RANK,
                            DS_OPTIONS_TABLE,
                            {0}},
    .run = list_top,
};

static bool list_matches(ds_call *call, ds_error *err)
{
    ds_address dim;
    if (!dim_operand(call, &dim, err) ||
        !ds_call_print(call, ds_matches_table(call->study, dim, &call->arena, err), err))
        return false;
    warn_unless_ready(call, dim.model);
    return true;
}

const ds_command ds_command_list_matches = {
    .operands = "MODEL:K", .least = 1, .most = 1, .options = OPTIONS, .run = list_matches};

static bool list_bandwidths(ds_call *call, ds_error *err)
{
    const ds_model *model = fitted_operand(call, err);
    return model && ds_call_print(call, ds_bandwidths_table(model, &call->arena, err), err);
}

const ds_command ds_command_list_bandwidths = {
    .operands = "MODEL",
    .least = 1,
    .most = 1,
    .details = "An alpha with empty measures was skipped, since it could not have been chosen.",
    .options = OPTIONS,
    .run = list_bandwidths,
};

static bool list_changes(ds_call *call, ds_error *err)
{
    const ds_model *model = fitted_operand(call, err);
    return model && ds_call_print(call, ds_changes_table(call->study, model, &call->arena, err), err);
}

const ds_command ds_command_list_changes = {
    .operands = "MODEL", .least = 1, .most = 1, .options = OPTIONS, .run = list_changes};
