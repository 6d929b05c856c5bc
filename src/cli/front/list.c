/* The `list` commands that print the study's own tables. */
#include <string.h>

#include "catalog/dims.h"
#include "catalog/tables.h"
#include "cli/front/brief.h"
#include "import/metadata.h"
#include "study/extraction.h"
#include "study/names.h"

static const ds_option OPTIONS[] = {DS_OPTION_RANK, DS_OPTIONS_TABLE, {0}};

/* The catalogue's table of that name, of the operands. */
static const ds_table *make(ds_call *call, const char *name, ds_table_subject *subject, ds_error *err)
{
    if (!ds_call_study(call, DS_READ, err))
        return NULL;

    const ds_named_table *table = ds_named_table_find(name);
    if (!ds_table_subject_parse(call->study, table, call->operands, call->operand_count, subject, err))
        return NULL;
    return table->make(subject, &call->arena, err);
}

/* `list NAME` prints the table NAME. */
static bool list(ds_call *call, ds_error *err)
{
    const char *name = ds_call_has(call, "no-cap") ? "highest" : call->name + strlen("list ");
    ds_table_subject subject;
    return ds_call_print(call, make(call, name, &subject, err), err);
}

const ds_command ds_command_list_images = {.options = OPTIONS, .run = list};

static bool list_models(ds_call *call, ds_error *err)
{
    ds_table_subject subject;
    return ds_call_print_brief(call, make(call, "models", &subject, err), SIZE_MAX,
                               "model,state,universality,universality_low,universality_high,twins,doubt",
                               err);
}

const ds_command ds_command_list_models = {
    .details = "A model's state is missing until it is fitted and matched, and stale once something that its "
               "results came from has changed. `dimscope compute` mends both.",
    .options = OPTIONS,
    .run = list_models,
};

static bool is_behind(const ds_study *study, const ds_model *model)
{
    if (model->state == DS_READY)
        return ds_model_awaits_names(study, model);

    bool can_be_computed = model->fit || model->input;
    return can_be_computed && (model->state == DS_MISSING || model->state == DS_STALE);
}

static void warn_unless_ready(const ds_call *call, const ds_model *only)
{
    const ds_study *study = call->study;
    size_t behind = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (only && model != only)
            continue;

        if (is_behind(study, model))
            behind++;
        if (ds_extraction_age_of(model->record) == DS_EXTRACTION_OUTDATED)
            ds_warn(call->progress,
                    "%s is not its network's own representation; `dimscope extract %s` redoes it",
                    model->name, ds_model_metadata(model->record, DS_RECIPE_COLUMN));
    }

    if (behind)
        ds_warn(call->progress,
                "%zu model%s missing or stale results at rank %zu; run `dimscope compute --rank %zu`", behind,
                behind == 1 ? " has" : "s have", study->rank, study->rank);
}

static bool list_dims(ds_call *call, ds_error *err)
{
    ds_table_subject subject = {0};
    const ds_table *dims = make(call, "dims", &subject, err);
    if (!ds_call_print_brief(call, dims, ds_dim_column_count, "model,dim,name,universality", err))
        return false;

    warn_unless_ready(call, subject.of->model);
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
    .run = list,
};

static bool list_matches(ds_call *call, ds_error *err)
{
    ds_table_subject subject = {0};
    if (!ds_call_print(call, make(call, "matches", &subject, err), err))
        return false;

    warn_unless_ready(call, subject.of->model);
    return true;
}

const ds_command ds_command_list_matches = {
    .operands = "MODEL:K", .least = 1, .most = 1, .options = OPTIONS, .run = list_matches};

const ds_command ds_command_list_bandwidths = {
    .operands = "MODEL",
    .least = 1,
    .most = 1,
    .details = "An alpha with empty measures was skipped, since it could not have been chosen.",
    .options = OPTIONS,
    .run = list,
};

const ds_command ds_command_list_changes = {
    .operands = "MODEL", .least = 1, .most = 1, .options = OPTIONS, .run = list};
