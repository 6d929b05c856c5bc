/* `export grid`: top images, as a grid for each dimension, a contact sheet, or beside their matches. */
#include "cli/front/export.h"

#include "base/small.h"
#include "cli/delegate.h"
#include "export/grids.h"
#include "jobs/kinds/heat.h"

static bool check_request(const ds_call *call, const ds_grid_request *request, ds_error *err)
{
    static const char *const other_types[] = {".jpg",  ".jpeg", ".pdf", ".tif",
                                              ".tiff", ".eps",  ".gif", ".webp"};
    if (!request->output || !*request->output)
        return ds_fail_usage(err, "export grid needs -o FILE.png, or -o FOLDER");

    bool chooses_dims = !request->of_matches && (request->where || ds_call_has(call, "limit"));
    if (!call->operand_count && !chooses_dims)
        return ds_fail_usage(err, "export grid needs MODEL:K or MODEL");
    if (request->of_matches && request->is_sheet)
        return ds_fail_usage(err, "choose --sheet or --matches, not both");
    if (ds_call_has(call, "no-cap") && ds_call_has(call, "paper-cap"))
        return ds_fail_usage(err, "choose --no-cap or --paper-cap, not both");

    for (size_t i = 0; i < DS_COUNT(other_types); i++) {
        if (ds_text_ends(request->output, other_types[i]))
            return ds_fail_usage(err, "%s: grids are written as .png or .svg", request->output);
    }
    return true;
}

static ds_cap_rule cap_rule(const ds_call *call)
{
    if (ds_call_has(call, "no-cap"))
        return DS_NO_CAP;
    return ds_call_has(call, "paper-cap") ? DS_PAPER_CAP : DS_FITTING_CAP;
}

static bool read_options(const ds_call *call, ds_grid_request *request, ds_error *err)
{
    *request = (ds_grid_request){
        .is_sheet = ds_call_has(call, "sheet"),
        .of_matches = ds_call_has(call, "matches"),
        .cap = cap_rule(call),
        .where = ds_call_text(call, "where"),
        .sort = ds_call_text(call, "sort"),
        .root = ds_call_text(call, "root"),
        .output = ds_call_text(call, "output"),
    };
    if (!check_request(call, request, err))
        return false;
    if (!ds_call_montage_format(call, &request->format, err))
        return false;
    return ds_call_count(call, "limit", 1, SIZE_MAX, &request->limit, err);
}

static bool read_operands(ds_call *call, ds_grid_request *request, ds_error *err)
{
    ds_address *operands = ds_few(&call->arena, ds_address, call->operand_count);
    for (size_t i = 0; i < call->operand_count; i++) {
        if (!ds_address_parse(call->study, call->operands[i], &operands[i], err))
            return false;
        if (!ds_study_need_fit(call->study, operands[i].model, err))
            return false;
    }

    request->operands = operands;
    request->operand_count = call->operand_count;
    return true;
}

static bool make_heat(void *context, const ds_model *model, ds_error *err)
{
    ds_call *call = context;
    if (ds_store_is_read_only(call->store))
        return ds_fail(err, "%s has no heat maps, and this store is read-only for you; copy it with cp -r",
                       model->name);

    ds_job_request job = ds_heat_job_new(model, ds_call_text(call, "root"), &call->arena);
    return ds_delegate_job(call, &job, err);
}

static bool run(ds_call *call, ds_error *err)
{
    ds_grid_request request;
    if (!read_options(call, &request, err))
        return false;
    if (!ds_call_study(call, DS_READ, err))
        return false;
    if (!read_operands(call, &request, err))
        return false;

    if (ds_call_has(call, "heat")) {
        request.make_heat = make_heat;
        request.context = call;
    }
    return ds_export_grids(ds_call_export(call), &request, err);
}

const ds_command ds_command_export_grid = {
    .operands = "MODEL:K...|MODEL",
    .most = DS_NONE,
    .details =
        "Writes a dimension's top 64 images as a captioned grid. Several dimensions give a file each if "
        "-o names a folder, and a contact sheet if it names a .png or .svg file. With --where or --limit "
        "and no model, the dimensions are chosen from all models.\n\n"
        "  dimscope export grid resnet18:3 -o grid.png\n"
        "  dimscope export grid resnet18 -o grids\n"
        "  dimscope export grid resnet18 --sheet --sort -universality -o sheet.png\n"
        "  dimscope export grid resnet18:3 --matches -o matches.png",
    .options =
        (const ds_option[]){
            {"output", "PATH", "a .png or .svg file, or a folder", 'o'},
            {"sheet", NULL, "put all the dimensions on one contact sheet", 0},
            {"matches", NULL, "show each dimension beside its matches in other models", 0},
            {"where", "EXPRESSION", "keep these rows of `list dims` or, with --matches, of `list matches`",
             0},
            {"sort", "COLUMNS", "order those rows; a leading - reverses", 0},
            {"limit", "N", "keep the first N of them (default: all dimensions, or 19 matches)", 0},
            {"no-cap", NULL, "take the highest loadings, whatever their categories", 0},
            {"paper-cap", NULL, "keep to one image of each category, even if few categories load", 0},
            {"heat", NULL, "show what drives the dimension; the first time, this runs the network", 0},
            DS_OPTIONS_MONTAGE,
            DS_OPTION_RANK,
            {0}},
    .run = run,
};
