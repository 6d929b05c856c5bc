#include <string.h>

#include "analysis/common/holders.h"
#include "analysis/needs.h"

/* `wanted` is NULL for any network. */
static bool has_two_steps(const ds_study *study, const char *wanted)
{
    for (size_t m = 0; m < study->model_count; m++) {
        const char *network = ds_model_metadata(study->models[m].record, "network");
        if (!network || (wanted && strcmp(wanted, network) != 0))
            continue;

        for (size_t other = 0; other < m; other++)
            if (strcmp(network, ds_model_network(study->models[other].record)) == 0)
                return true;
    }
    return false;
}

static bool refine(const ds_study *study, const ds_request *request, ds_inputs *inputs, ds_arena *arena,
                   ds_error *err)
{
    (void)err;
    const char *along = ds_request_text(request, "along");
    const char *wanted = ds_request_text(request, "network");

    if (!has_two_steps(study, wanted)) {
        const char *lack = "2 models of one network";
        if (wanted)
            lack = ds_format(arena, "2 models of the network '%s'", wanted);
        ds_lack(inputs, lack, "import metadata TABLE");
    } else if (along) {
        ds_need_metadata(study, along, inputs, arena);
    }

    ds_use_presence_and_names(study, inputs);
    return true;
}

const ds_analysis ds_analysis_trajectory = {
    .name = "trajectory",
    .question = DS_QUESTION_STANDING,
    .group = "atlas",
    .method = 3,
    .is_long = true,
    .summary = "report cards along layers or checkpoints",
    .details =
        "The report card of each model of a network, which the metadata column `network` names, in order, "
        "with the universal concepts that each step gains and loses.",
    .options = DS_OPTIONS({"network", "NAME", "only this network"},
                          {"along", "COLUMN", "order by this metadata column, not by step, depth and name"},
                          DS_OPTION_CUT, DS_OPTION_UNIVERSAL),
    .needs = DS_INPUT_SCORES,
    .uses = DS_INPUT_CATEGORIES | DS_INPUT_METADATA,
    .least_models = 2,
    .refine = refine,
    .tables_first = true,
};
