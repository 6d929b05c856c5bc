/* The files are written under a scratch folder beside the target, which is then renamed or zipped. */
#include "export/release.h"

#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "export/release_tables.h"
#include "format/npy.h"
#include "study/tables.h"
#include "table/write.h"

typedef struct {
    ds_arena arena;
    const ds_study *study;
    const char *dataset;
    const char *top;    /* within the scratch folder, so that it gets the usual permissions */
    const char **files; /* whole paths */
    size_t file_count;
} release;

/* The whole path of a new file, whose folders are made. `folder` is NULL after a failure. */
static const char *add_file(release *r, const char *folder, const char *name, ds_error *err)
{
    char *parent = folder ? ds_arena_format(&r->arena, err, "%s/data/%s", r->top, folder) : NULL;
    char *path = parent && name ? ds_arena_format(&r->arena, err, "%s/%s", parent, name) : NULL;
    if (!path || !ds_make_directories(parent, err))
        return NULL;
    r->files = ds_arena_grow(&r->arena, r->files, r->file_count, sizeof *r->files, err);
    return r->files ? r->files[r->file_count++] = path : NULL;
}

static zip_t *start_zip(const char *path, ds_error *err)
{
    int code = 0;
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, &code);
    if (!zip) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        ds_error_set(err, DS_FAILURE, "cannot write %s: %s", path, zip_error_strerror(&error));
        zip_error_fini(&error);
    }
    return zip;
}

/* Takes the source, which may be NULL after a failure. */
static bool add_member(zip_t *zip, const char *name, zip_source_t *source, bool deflate)
{
    zip_int64_t index = source ? zip_file_add(zip, name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(zip, (zip_uint64_t)index, deflate ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 1) ==
           0;
}

static bool end_zip(zip_t *zip, bool ok, const char *path, ds_error *err)
{
    if (ok && zip_close(zip) == 0)
        return true;
    ds_error_set(err, DS_FAILURE, "cannot write %s: %s", path, zip_strerror(zip));
    zip_discard(zip);
    return false;
}

static bool write_npz(const char *path, const float *w, size_t rows, size_t width, ds_error *err)
{
    char header[DS_NPY_HEADER_SIZE];
    ds_npy_header(header, DS_FLOAT32, rows, width);
    zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)header, sizeof header},
                                     {(zip_uint8_t *)w, rows * width * sizeof *w}};
    zip_t *zip = start_zip(path, err);
    return zip && end_zip(zip, add_member(zip, "w.npy", zip_source_buffer_fragment(zip, parts, 2, 0), true),
                          path, err);
}

/* Stored seed 0 is the central one, and the others follow in order of their numbers. */
static bool write_seed(release *r, const ds_model *model, size_t seed, ds_error *err)
{
    const ds_fit_record *fit = model->fit;
    size_t number = seed == 0 ? fit->central_seed : seed - (seed <= fit->central_seed);
    ds_short_text alpha = {"unknown"};
    if (!isnan(fit->alpha))
        snprintf(alpha.text, sizeof alpha.text, fit->alpha == floor(fit->alpha) ? "%.1f" : "%.9g",
                 fit->alpha);
    const char *folder = ds_arena_format(&r->arena, err, "embeddings/%s/%s/rank_%zu/sigma_%s/seed_%zu",
                                         r->dataset, model->name, r->study->rank, alpha.text, number);
    const char *path = add_file(r, folder, "w.npz", err);
    ds_arena arena = {0};
    const float *w = path ? ds_fit_read(r->study->store, fit, seed, &arena, err) : NULL;
    bool ok = w && write_npz(path, w, fit->rows, fit->width, err);
    ds_arena_free(&arena);
    return ok;
}

static bool write_embeddings(release *r, const ds_progress *progress, ds_error *err)
{
    for (size_t i = 0; i < r->study->model_count; i++) {
        const ds_model *model = &r->study->models[i];
        if (!ds_progress_report(progress, (double)i / (double)r->study->model_count, err, "%s", model->name))
            return false;
        for (size_t seed = 0; model->fit && seed <= model->fit->other_seed_count; seed++) {
            if (!write_seed(r, model, seed, err))
                return false;
        }
    }
    return true;
}

/* `table` is NULL after a failure. One without rows is left out. */
static bool write_table(release *r, const char *folder, const char *name, const ds_table *table,
                        ds_error *err)
{
    if (!table || table->row_count == 0)
        return table != NULL;
    const char *path = add_file(r, folder, name, err);
    ds_output output;
    return path && ds_output_open(&output, path, err) &&
           ds_output_close(&output, ds_table_write(output.stream, table, NULL, NULL, DS_TABLE_CSV, err), err);
}

static bool write_tables(release *r, ds_error *err)
{
    const ds_study *study = r->study;
    ds_arena *arena = &r->arena;
    const char *meta = ds_arena_format(arena, err, "meta/%s", r->dataset);
    const char *images = strcmp(r->dataset, "things22k") == 0 ? "image_info_22k.csv" : "image_info.csv";
    const char *selection = ds_arena_format(arena, err, "bandwidth_selection_rank_%zu.csv", study->rank);
    return write_table(r, meta, images, ds_images_table(study, arena, err), err) &&
           write_table(r, meta, selection, ds_release_selection_table(study, arena, err), err) &&
           write_table(r, meta, "model_metadata.csv", ds_release_metadata_table(study, arena, err), err) &&
           write_table(r, "ratings", "dimension_ratings.csv", ds_release_ratings_table(study, arena, err),
                       err);
}

static bool zip_files(const release *r, const char *path, ds_error *err)
{
    zip_t *zip = start_zip(path, err);
    bool ok = true;
    for (size_t i = 0; zip && ok && i < r->file_count; i++)
        ok = add_member(zip, r->files[i] + strlen(r->top) + 1, zip_source_file(zip, r->files[i], 0, -1),
                        !ds_text_ends(r->files[i], ".npz"));
    return zip && end_zip(zip, ok, path, err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool check_request(const ds_study *study, const char *path, const char *dataset, size_t *fitted,
                          ds_error *err)
{
    if (!ds_text_is_name(dataset) || dataset[0] == '.')
        return ds_fail_usage(err, "the dataset's name is letters, digits and ._+-, and starts with no dot");
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        *fitted += model->fit != NULL;
        if (model->fit && model->name[0] == '.')
            return ds_fail(err, "the model %s would be a hidden folder; change that with `dimscope rename`",
                           model->name);
    }
    if (*fitted == 0)
        return ds_fail(err, "no model is fitted at rank %zu; run `dimscope compute` first", study->rank);
    if (!ds_text_ends(path, ".zip") && access(path, F_OK) == 0)
        return ds_fail(err, "%s is there already; name a new folder, or a .zip", path);
    return true;
}

static bool write_release(release *r, const char *path, const ds_progress *progress, ds_error *err)
{
    if (!r->top || !write_tables(r, err) || !write_embeddings(r, progress, err))
        return false;
    if (ds_text_ends(path, ".zip"))
        return zip_files(r, path, err);
    return rename(r->top, path) == 0 || ds_fail_errno(err, "cannot write %s", path);
}

bool ds_export_release(const ds_study *study, const char *path, const char *dataset,
                       const ds_progress *progress, ds_error *err)
{
    size_t fitted = 0, length = strlen(path);
    if (!check_request(study, path, dataset, &fitted, err))
        return false;
    while (length > 1 && path[length - 1] == '/')
        length--;
    release r = {.study = study, .dataset = dataset};
    char *scratch = ds_arena_format(&r.arena, err, "%.*s.part-XXXXXX", (int)length, path);
    bool ok = scratch && (mkdtemp(scratch) || ds_fail_errno(err, "cannot write %s", path));
    if (ok) {
        r.top = ds_arena_format(&r.arena, err, "%s/release", scratch);
        ok = write_release(&r, path, progress, err);
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    ds_arena_free(&r.arena);
    for (const ds_model *model = study->models; ok && model < study->models + study->model_count; model++)
        if (model->fit_stale)
            ds_warn(progress, "the fit of %s is stale; `dimscope compute` would renew it", model->name);
    if (ok)
        ds_note(progress, "wrote %s: %zu of %zu models, at rank %zu", path, fitted, study->model_count,
                study->rank);
    return ok;
}
