#include "export/grids.h"

#include "base/file.h"
#include "base/small.h"
#include "catalog/dims.h"
#include "study/outputs.h"
#include "study/tables.h"

enum { USUAL_MATCHES = 19 };

typedef struct {
    const ds_export *export;
    const ds_grid_request *request;
    bool into_folder;
    size_t dim_count;
    ds_address *dims;
    ds_tiles tiles;
    ds_font *font;
    bool stale;
} grid_work;

static bool choose_rows(const ds_grid_request *request, const ds_table *table, size_t usual,
                        ds_selection *rows, ds_error *err)
{
    if (!ds_select_where(rows, table, request->where, err))
        return false;
    if (!ds_select_sort(rows, table, request->sort, err))
        return false;

    rows->count = DS_MIN(rows->count, request->limit ? request->limit : usual);
    return true;
}

/* In the order of the table of all dimensions. */
static ds_address *all_dims(const ds_study *study, ds_arena *arena, ds_error *err)
{
    ds_address *all = ds_new(arena, ds_address, ds_study_count_dims(study), err);
    if (!all)
        return NULL;

    size_t row = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        for (size_t dim = 0; model->fit && dim < model->fit->width; dim++)
            all[row++] = (ds_address){model, dim};
    }
    return all;
}

static bool covers(ds_address operand, ds_address dim)
{
    return operand.model == dim.model && (operand.dim == DS_NONE || operand.dim == dim.dim);
}

/* From all rows to those that the operands name, in their order and each once. */
static bool keep_operands(const grid_work *work, const ds_address *all, ds_selection *rows, ds_error *err)
{
    size_t total = rows->count;
    bool *taken = ds_new(work->export->arena, bool, total, err);
    if (!taken)
        return false;

    rows->count = 0;
    for (size_t i = 0; i < work->request->operand_count; i++) {
        for (size_t row = 0; row < total; row++) {
            if (taken[row] || !covers(work->request->operands[i], all[row]))
                continue;
            taken[row] = true;
            rows->rows[rows->count++] = row;
        }
    }
    return true;
}

static bool choose_dims(grid_work *work, ds_error *err)
{
    const ds_study *study = work->export->study;
    const ds_grid_request *request = work->request;
    ds_arena *arena = work->export->arena;

    const ds_table *table = ds_dims_table(study, NULL, true, arena, err);
    if (!table)
        return false;
    if (!table->row_count)
        return ds_fail(err, "no model is fitted at rank %zu; run `dimscope compute`", study->rank);

    const ds_address *all = all_dims(study, arena, err);
    ds_selection rows;
    if (!all || !ds_select_all(&rows, table, arena, err))
        return false;
    if (request->operand_count && !keep_operands(work, all, &rows, err))
        return false;
    if (!request->of_matches && !choose_rows(request, table, SIZE_MAX, &rows, err))
        return false;
    if (!rows.count)
        return ds_fail(err, "--where leaves no dimension");

    work->dims = ds_new(arena, ds_address, rows.count, err);
    if (!work->dims)
        return false;
    for (size_t i = 0; i < rows.count; i++)
        work->dims[i] = all[rows.rows[i]];
    work->dim_count = rows.count;
    return true;
}

/* A single grid has been chosen already, and is remade without the options that chose it. */
static void stamp_options(ds_stamp *stamp, const ds_grid_request *request, bool with_choice)
{
    if (request->is_sheet)
        ds_stamp_option(stamp, "sheet", NULL);
    if (request->of_matches)
        ds_stamp_option(stamp, "matches", NULL);

    if (with_choice && request->where)
        ds_stamp_option(stamp, "where", request->where);
    if (with_choice && request->sort)
        ds_stamp_option(stamp, "sort", request->sort);
    if (with_choice)
        ds_stamp_count(stamp, "limit", request->limit);

    if (request->cap == DS_NO_CAP)
        ds_stamp_option(stamp, "no-cap", NULL);
    if (request->cap == DS_PAPER_CAP)
        ds_stamp_option(stamp, "paper-cap", NULL);
    if (request->make_heat)
        ds_stamp_option(stamp, "heat", NULL);
    ds_stamp_count(stamp, "tile", request->format.tile);
    ds_stamp_count(stamp, "top", request->format.top);
    ds_stamp_count(stamp, "across", request->format.across);
    if (request->format.plain)
        ds_stamp_option(stamp, "plain", NULL);
    if (request->format.whole)
        ds_stamp_option(stamp, "whole", NULL);

    if (request->root) {
        ds_stamp_option(stamp, "root", NULL);
        ds_stamp_path(stamp, request->root);
    }
}

/* The file that the user named or, in a folder, STEM.png. Fails if it must not be replaced. */
static bool find_path(const grid_work *work, const char *stem, char path[PATH_MAX], ds_error *err)
{
    const char *output = work->request->output;
    if (!work->into_folder) {
        snprintf(path, PATH_MAX, "%s", output);
        return ds_check_named_output(work->export->study->store, path, err);
    }

    if (!ds_path_join(path, output, ds_format(work->export->arena, "%s.png", stem), err))
        return false;
    return ds_check_side_output(path, err);
}

/* The models that were asked for must have heat maps; a match in a model without them is shown plain. */
static bool add_heat(const grid_work *work, ds_montage *montage, ds_arena *arena, ds_error *err)
{
    const ds_study *study = work->export->study;
    for (size_t i = 0; i < montage->panel_count; i++) {
        ds_montage_panel *panel = &montage->panels[i];
        if (!panel->model || !ds_model_has_heat(study, panel->model))
            continue;

        panel->heat = ds_heat_of(study, (ds_address){panel->model, panel->dim}, arena, err);
        if (!panel->heat)
            return false;
    }

    montage->note = ds_format(arena, "%s; " DS_HEAT_LEGEND, montage->note);
    return true;
}

static bool make_lacking_heat(const grid_work *work, ds_error *err)
{
    const ds_grid_request *request = work->request;
    for (size_t i = 0; request->make_heat && i < work->dim_count; i++) {
        const ds_model *model = work->dims[i].model;
        if (!ds_model_has_heat(work->export->study, model) &&
            !request->make_heat(request->context, model, err))
            return false;
    }
    return true;
}

/* Frees the stamp. */
static bool write_montage(grid_work *work, ds_montage *montage, ds_stamp *stamp, const char *path,
                          ds_error *err)
{
    bool ok = !work->into_folder || ds_make_directories(work->request->output, err);
    if (ok && work->request->make_heat)
        ok = add_heat(work, montage, work->export->arena, err);
    if (ok)
        ok = ds_montage_write(path, montage, work->request->format, &work->tiles, work->font, stamp, err);
    if (ok)
        work->export->wrote(work->export->context, path);

    work->stale |= stamp->stale;
    ds_stamp_free(stamp);
    return ok;
}

static bool write_sheet(grid_work *work, ds_error *err)
{
    const ds_export *export = work->export;
    const ds_grid_request *request = work->request;
    const char *stem = "sheet";
    if (request->operand_count == 1)
        stem = ds_format(export->arena, "%s_sheet", request->operands->model->name);

    char path[PATH_MAX];
    if (!find_path(work, stem, path, err))
        return false;

    ds_montage montage;
    if (!ds_montage_sheet(export->study, work->dims, work->dim_count, request->cap, &montage, export->arena,
                          err))
        return false;

    ds_stamp stamp = ds_stamp_start(export->study, "grid");
    for (size_t i = 0; i < request->operand_count; i++)
        ds_stamp_address(&stamp, request->operands[i]);
    stamp_options(&stamp, request, true);
    return write_montage(work, &montage, &stamp, path, err);
}

static bool make_montage(const grid_work *work, ds_address dim, ds_montage *montage, ds_arena *arena,
                         ds_error *err)
{
    const ds_study *study = work->export->study;
    ds_cap_rule cap = work->request->cap;
    if (!work->request->of_matches)
        return ds_montage_grid(study, dim, cap, montage, arena, err);

    const ds_table *matches = ds_matches_table(study, dim, arena, err);
    ds_selection rows;
    if (!matches || !ds_select(&rows, matches, "dim is not missing", NULL, arena, err))
        return false;
    if (!rows.count)
        return ds_fail(err, "%s:%zu has no matches; with two or more models, `dimscope compute` finds them",
                       dim.model->name, dim.dim);

    if (!choose_rows(work->request, matches, USUAL_MATCHES, &rows, err))
        return false;
    return ds_montage_matches(study, dim, matches, rows, cap, montage, arena, err);
}

static bool find_dim_path(const grid_work *work, ds_address dim, char path[PATH_MAX], ds_error *err)
{
    return find_path(work, ds_grid_stem(dim, work->request->of_matches, work->export->arena), path, err);
}

static bool write_dim(grid_work *work, ds_address dim, ds_arena *arena, ds_error *err)
{
    char path[PATH_MAX];
    if (!find_dim_path(work, dim, path, err))
        return false;

    ds_montage montage;
    if (!make_montage(work, dim, &montage, arena, err))
        return false;

    ds_stamp stamp = ds_stamp_start(work->export->study, "grid");
    ds_stamp_address(&stamp, dim);
    stamp_options(&stamp, work->request, work->request->of_matches);
    return write_montage(work, &montage, &stamp, path, err);
}

static bool write_each(grid_work *work, ds_error *err)
{
    /* A file that is in the way stops the export before any is written. */
    for (size_t i = 0; i < work->dim_count; i++) {
        char path[PATH_MAX];
        if (!find_dim_path(work, work->dims[i], path, err))
            return false;
    }

    const ds_progress *whole = work->export->progress;
    double count = (double)work->dim_count;
    bool ok = true;
    for (size_t i = 0; ok && i < work->dim_count; i++) {
        ds_arena arena = {0};
        ds_progress part = ds_progress_part(whole, (double)i / count, (double)(i + 1) / count);
        work->tiles.progress = &part;
        ok = write_dim(work, work->dims[i], &arena, err);
        work->tiles.progress = whole;
        ds_arena_free(&arena);
    }
    return ok;
}

static bool write_all(grid_work *work, ds_error *err)
{
    bool share_one_file = work->dim_count > 1 && !work->into_folder;
    if (share_one_file && work->request->of_matches)
        return ds_fail_usage(err, "--matches writes a file for each dimension, so -o must name a folder");

    if (share_one_file || work->request->is_sheet)
        return write_sheet(work, err);
    return write_each(work, err);
}

bool ds_export_grids(const ds_export *export, const ds_grid_request *request, ds_error *err)
{
    grid_work work = {.export = export, .request = request};
    work.into_folder = !ds_is_figure_path(request->output) || ds_is_directory(request->output);
    if (!choose_dims(&work, err))
        return false;
    if (!make_lacking_heat(&work, err))
        return false;
    if (!ds_tiles_open(&work.tiles, export->study, request->root, export->progress, err))
        return false;

    work.font = ds_font_open(err);
    bool ok = work.font && write_all(&work, err);
    if (ok && work.stale)
        ds_warn_of_stale_results(export->progress);

    ds_font_close(work.font);
    ds_tiles_close(&work.tiles);
    return ok;
}
