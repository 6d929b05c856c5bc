/* `export grid`: top images, as a grid for each dimension, a contact sheet, or beside their matches. */
#include "cli/front/export.h"

#include <string.h>

#include "base/file.h"
#include "catalog/dims.h"
#include "study/tables.h"

enum { USUAL_MATCHES = 19 };

typedef struct {
    ds_call *call;
    const char *output;
    bool into_folder, capped;
    size_t limit; /* 0 if not given */
    ds_montage_format format;
    ds_address *operands;
    size_t dim_count;
    ds_address *dims;
    ds_tiles tiles;
    ds_font *font;
    bool stale;
} grids;

static bool choose_rows(const grids *job, const ds_table *table, size_t usual, ds_selection *rows,
                        ds_error *err)
{
    bool ok = ds_select_where(rows, table, ds_call_text(job->call, "where"), err) &&
              ds_select_sort(rows, table, ds_call_text(job->call, "sort"), err);
    rows->count = DS_MIN(rows->count, job->limit ? job->limit : usual);
    return ok;
}

/* The rows of the table of all dimensions that the operands name, in their order and each once. */
static bool find_operands(grids *job, const ds_address *all, ds_selection *rows, ds_error *err)
{
    ds_call *call = job->call;
    size_t total = rows->count;
    bool *taken = ds_new(&call->arena, bool, total, err);
    if (!taken || !(job->operands = ds_new(&call->arena, ds_address, call->operand_count, err)))
        return false;
    rows->count = call->operand_count ? 0 : total;
    for (size_t i = 0; i < call->operand_count; i++) {
        ds_address *named = &job->operands[i];
        if (!ds_address_parse(call->study, call->operands[i], named, err) ||
            !ds_study_need_fit(call->study, named->model, err))
            return false;
        for (size_t row = 0; row < total; row++) {
            if (all[row].model == named->model && (named->dim == DS_NONE || named->dim == all[row].dim) &&
                !taken[row]) {
                taken[row] = true;
                rows->rows[rows->count++] = row;
            }
        }
    }
    return true;
}

static bool choose_dims(grids *job, ds_error *err)
{
    ds_call *call = job->call;
    const ds_study *study = call->study;
    const ds_table *table = ds_dims_table(study, NULL, true, &call->arena, err);
    ds_address *all = table ? ds_new(&call->arena, ds_address, table->row_count, err) : NULL;
    ds_selection rows;
    if (!all || !ds_select_all(&rows, table, &call->arena, err))
        return false;
    for (size_t i = 0, row = 0; i < study->model_count; i++) {
        for (size_t dim = 0; study->models[i].fit && dim < study->models[i].fit->width; dim++)
            all[row++] = (ds_address){&study->models[i], dim};
    }
    if (!find_operands(job, all, &rows, err) ||
        (!ds_call_has(call, "matches") && !choose_rows(job, table, SIZE_MAX, &rows, err)) ||
        !(job->dims = ds_new(&call->arena, ds_address, rows.count, err)))
        return false;
    for (job->dim_count = 0; job->dim_count < rows.count; job->dim_count++)
        job->dims[job->dim_count] = all[rows.rows[job->dim_count]];
    return rows.count ||
           (table->row_count
                ? ds_fail(err, "--where leaves no dimension")
                : ds_fail(err, "no model is fitted at rank %zu; run `dimscope compute`", study->rank));
}

/* Frees the stamp. `name` is the file's, if the output is a folder. */
static bool write_montage(grids *job, const ds_montage *montage, ds_stamp *stamp, const char *name,
                          ds_error *err)
{
    char joined[PATH_MAX];
    const char *path = job->into_folder ? joined : job->output;
    bool ok = name &&
              (!job->into_folder ||
               (ds_path_join(joined, job->output, name, err) && ds_make_directories(job->output, err))) &&
              ds_montage_write(path, montage, job->format, &job->tiles, job->font, stamp, err);
    if (ok)
        ds_call_wrote(job->call, path);
    job->stale |= stamp->stale;
    ds_stamp_free(stamp);
    return ok;
}

static bool write_sheet(grids *job, ds_error *err)
{
    ds_call *call = job->call;
    ds_montage montage;
    if (!ds_montage_sheet(call->study, job->dims, job->dim_count, job->capped, &montage, &call->arena, err))
        return false;
    ds_stamp stamp = ds_stamp_start(call->study, "grid");
    for (size_t i = 0; i < call->operand_count; i++)
        ds_stamp_address(&stamp, job->operands[i]);
    ds_stamp_call(&stamp, call, NULL);
    const char *name = call->operand_count == 1
                           ? ds_arena_format(&call->arena, err, "%s_sheet.png", job->operands[0].model->name)
                           : "sheet.png";
    return write_montage(job, &montage, &stamp, name, err);
}

static bool make_matches(const grids *job, ds_address dim, ds_montage *montage, ds_arena *arena,
                         ds_error *err)
{
    const ds_study *study = job->call->study;
    const ds_table *matches = ds_matches_table(study, dim, arena, err);
    ds_selection rows;
    if (!matches || !ds_select(&rows, matches, "dim is not missing", NULL, arena, err))
        return false;
    if (!rows.count)
        return ds_fail(err, "%s:%zu has no matches; with two or more models, `dimscope compute` finds them",
                       dim.model->name, dim.dim);
    return choose_rows(job, matches, USUAL_MATCHES, &rows, err) &&
           ds_montage_matches(study, dim, matches, rows, job->capped, montage, arena, err);
}

static bool write_dim(grids *job, ds_address dim, ds_error *err)
{
    static const char *const choosing_dims[] = {"where", "sort", "limit", NULL};
    bool matches = ds_call_has(job->call, "matches");
    ds_arena arena = {0};
    ds_montage montage;
    bool ok = matches ? make_matches(job, dim, &montage, &arena, err)
                      : ds_montage_grid(job->call->study, dim, job->capped, &montage, &arena, err);
    if (ok) {
        ds_stamp stamp = ds_stamp_start(job->call->study, "grid");
        ds_stamp_address(&stamp, dim);
        ds_stamp_call(&stamp, job->call, matches ? NULL : choosing_dims);
        const char *name = ds_arena_format(&arena, err, "%s__d%zu%s.png", dim.model->name, dim.dim,
                                           matches ? "_matches" : "");
        ok = write_montage(job, &montage, &stamp, name, err);
    }
    ds_arena_free(&arena);
    return ok;
}

static bool write_all(grids *job, ds_error *err)
{
    bool crowded = job->dim_count > 1 && !job->into_folder;
    if (crowded && ds_call_has(job->call, "matches"))
        return ds_fail_usage(err, "--matches writes a file for each dimension, so -o must name a folder");
    if (crowded || ds_call_has(job->call, "sheet"))
        return write_sheet(job, err);
    bool ok = true;
    for (size_t i = 0; ok && i < job->dim_count; i++) {
        double count = (double)job->dim_count;
        ds_progress part = ds_progress_part(job->call->progress, (double)i / count, (double)(i + 1) / count);
        job->tiles.progress = &part;
        ok = write_dim(job, job->dims[i], err);
        job->tiles.progress = job->call->progress;
    }
    return ok;
}

static bool read_options(grids *job, ds_error *err)
{
    static const char *const other_types[] = {".jpg",  ".jpeg", ".pdf", ".tif",
                                              ".tiff", ".eps",  ".gif", ".webp"};
    const ds_call *call = job->call;
    job->output = ds_call_text(call, "output");
    job->capped = !ds_call_has(call, "no-cap");
    if (!job->output || !*job->output)
        return ds_fail_usage(err, "export grid needs -o FILE.png, or -o FOLDER");
    bool matches = ds_call_has(call, "matches");
    if (!call->operand_count && (matches || (!ds_call_has(call, "where") && !ds_call_has(call, "limit"))))
        return ds_fail_usage(err, "export grid needs MODEL:K or MODEL");
    if (matches && ds_call_has(call, "sheet"))
        return ds_fail_usage(err, "choose --sheet or --matches, not both");
    for (size_t i = 0; i < DS_COUNT(other_types); i++) {
        if (ds_text_ends(job->output, other_types[i]))
            return ds_fail_usage(err, "%s: grids are written as .png or .svg", job->output);
    }
    job->into_folder = !ds_is_figure_path(job->output) || ds_is_directory(job->output);
    return ds_call_montage_format(call, &job->format, err) &&
           ds_call_count(call, "limit", 1, SIZE_MAX, &job->limit, err);
}

static bool run(ds_call *call, ds_error *err)
{
    grids job = {.call = call};
    bool ok = read_options(&job, err) && ds_call_study(call, DS_READ, err) && choose_dims(&job, err) &&
              ds_tiles_open(&job.tiles, call->study, ds_call_text(call, "root"), call->progress, err) &&
              (job.font = ds_font_open(err)) && write_all(&job, err);
    if (ok && job.stale)
        ds_warn_of_stale(call);
    ds_font_close(job.font);
    ds_tiles_close(&job.tiles);
    return ok;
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
            DS_OPTIONS_MONTAGE,
            DS_OPTION_RANK,
            {0}},
    .run = run,
};
