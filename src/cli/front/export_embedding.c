#include "cli/call.h"
#include "format/npy.h"

static bool run(ds_call *call, ds_error *err)
{
    const ds_study *study = ds_call_study(call, DS_READ, err);
    const ds_model *model = study ? ds_study_model(study, call->operands[0], err) : NULL;
    if (!model || !ds_study_need_fit(study, model, err))
        return false;
    const ds_fit_record *fit = model->fit;
    const char *path = ds_call_text(call, "output");
    if (!path && !(path = ds_arena_format(&call->arena, err, "%s.w.npy", model->name)))
        return false;
    const float *w = ds_fit_read(study->store, fit, 0, &call->arena, err);
    if (!w || !ds_npy_write(path, DS_FLOAT32, w, fit->rows, fit->width, err))
        return false;
    if (model->fit_stale)
        ds_warn(call->progress, "the fit of %s is stale; `dimscope compute` would renew it", model->name);
    ds_note(call->progress, "wrote %s: %s images × %zu dimensions, fit %s", path,
            ds_count_text(fit->rows).text, fit->width, ds_fit_text(fit).text);
    return true;
}

const ds_command ds_command_export_embedding = {
    .operands = "MODEL",
    .least = 1,
    .most = 1,
    .details =
        "Writes W as float32. Its rows are in the order of `dimscope list images`, and column K is the "
        "dimension MODEL:K.",
    .options = (const ds_option[]){{"output", "PATH", "write here (default: MODEL.w.npy)", 'o'},
                                   DS_OPTION_RANK,
                                   {0}},
    .run = run,
};
