/* The files are written under a scratch folder beside the target, which is then renamed or zipped. */
#include "export/release.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "base/small.h"
#include "export/export.h"
#include "export/files.h"
#include "export/release_tables.h"
#include "format/npy.h"
#include "study/outputs.h"
#include "study/tables.h"

enum { FASTEST_DEFLATE = 1 };

typedef struct {
    ds_arena arena;
    const ds_study *study;
    const char *dataset;
    const char *top;    /* within the scratch folder, so that it gets the usual permissions */
    const char **files; /* whole paths */
    size_t file_count;
} release_work;

/* The whole path of a new file, whose folders are made. */
static const char *add_file(release_work *work, const char *folder, const char *name, ds_error *err)
{
    const char *parent = ds_format(&work->arena, "%s/data/%s", work->top, folder);
    if (!ds_make_directories(parent, err))
        return NULL;

    const char *path = ds_format(&work->arena, "%s/%s", parent, name);
    ds_append(&work->arena, work->files, work->file_count, path);
    return path;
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

    zip_int32_t method = deflate ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
    return zip_set_file_compression(zip, (zip_uint64_t)index, method, FASTEST_DEFLATE) == 0;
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
    if (!zip)
        return false;

    zip_source_t *source = zip_source_buffer_fragment(zip, parts, DS_COUNT(parts), 0);
    bool ok = add_member(zip, "w.npy", source, true);
    return end_zip(zip, ok, path, err);
}

/* Stored seed 0 is the central one, and the others follow in order of their numbers. */
static size_t seed_number(const ds_fit_record *fit, size_t stored)
{
    if (stored == 0)
        return fit->central_seed;
    return stored <= fit->central_seed ? stored - 1 : stored;
}

/* As Python writes a float. */
static ds_short_text alpha_text(double alpha)
{
    ds_short_text text = {"unknown"};
    if (!isnan(alpha))
        snprintf(text.text, sizeof text.text, alpha == floor(alpha) ? "%.1f" : "%.9g", alpha);
    return text;
}

static bool write_seed(release_work *work, const ds_model *model, size_t seed, ds_error *err)
{
    const ds_fit_record *fit = model->fit;
    const char *folder =
        ds_format(&work->arena, "embeddings/%s/%s/rank_%zu/sigma_%s/seed_%zu", work->dataset, model->name,
                  work->study->rank, alpha_text(fit->alpha).text, seed_number(fit, seed));
    const char *path = add_file(work, folder, "w.npz", err);
    if (!path)
        return false;

    ds_arena arena = {0};
    const float *w = ds_fit_read(work->study->store, fit, seed, &arena, err);
    bool ok = w && write_npz(path, w, fit->rows, fit->width, err);
    ds_arena_free(&arena);
    return ok;
}

static bool write_embeddings(release_work *work, const ds_progress *progress, ds_error *err)
{
    const ds_study *study = work->study;
    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (!ds_progress_report(progress, (double)i / (double)study->model_count, err, "%s", model->name))
            return false;

        for (size_t seed = 0; model->fit && seed <= model->fit->other_seed_count; seed++) {
            if (!write_seed(work, model, seed, err))
                return false;
        }
    }
    return true;
}

static bool write_tables(release_work *work, ds_error *err)
{
    const char *meta = ds_format(&work->arena, "meta/%s", work->dataset);
    const char *images = strcmp(work->dataset, "things22k") == 0 ? "image_info_22k.csv" : "image_info.csv";
    const char *selection = ds_format(&work->arena, "bandwidth_selection_rank_%zu.csv", work->study->rank);
    const struct {
        const char *folder, *name;
        ds_table *(*make)(const ds_study *study, ds_arena *arena, ds_error *err);
    } tables[] = {
        {meta, images, ds_images_table},
        {meta, selection, ds_release_selection_table},
        {meta, "model_metadata.csv", ds_release_metadata_table},
        {"ratings", "dimension_ratings.csv", ds_release_ratings_table},
    };

    for (size_t i = 0; i < DS_COUNT(tables); i++) {
        const ds_table *table = tables[i].make(work->study, &work->arena, err);
        if (!table)
            return false;
        if (!table->row_count)
            continue;

        const char *path = add_file(work, tables[i].folder, tables[i].name, err);
        if (!path || !ds_csv_write_plain(path, table, err))
            return false;
    }
    return true;
}

/* libzip writes beside the target and renames, and keeps the mode of what it replaces. */
static bool zip_files(const release_work *work, const char *path, ds_error *err)
{
    zip_t *zip = start_zip(path, err);
    if (!zip)
        return false;

    bool ok = true;
    for (size_t i = 0; ok && i < work->file_count; i++) {
        const char *file = work->files[i];
        const char *member = file + strlen(work->top) + 1;
        ok = add_member(zip, member, zip_source_file(zip, file, 0, -1), !ds_text_ends(file, ".npz"));
    }
    return end_zip(zip, ok, path, err);
}

static size_t count_fitted(const ds_study *study)
{
    size_t count = 0;
    for (size_t i = 0; i < study->model_count; i++)
        count += study->models[i].fit != NULL;
    return count;
}

static bool check_request(const ds_study *study, const char *path, const char *dataset, ds_error *err)
{
    if (!ds_text_is_name(dataset) || dataset[0] == '.')
        return ds_fail_usage(err, "the dataset's name is letters, digits and ._+-, and starts with no dot");
    if (!count_fitted(study))
        return ds_fail(err, "no model is fitted at rank %zu; run `dimscope compute` first", study->rank);

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (model->fit && model->name[0] == '.')
            return ds_fail(err, "the model %s would be a hidden folder; change that with `dimscope rename`",
                           model->name);
    }

    if (!ds_text_ends(path, ".zip") && access(path, F_OK) == 0)
        return ds_fail(err, "%s is there already; name a new folder, or a .zip", path);
    return ds_check_named_output(study->store, path, err);
}

static bool write_release(release_work *work, const char *path, const ds_progress *progress, ds_error *err)
{
    if (!write_tables(work, err))
        return false;
    if (!write_embeddings(work, progress, err))
        return false;

    if (ds_text_ends(path, ".zip"))
        return zip_files(work, path, err);
    if (rename(work->top, path) != 0)
        return ds_fail_errno(err, "cannot write %s", path);
    return true;
}

static bool write_in_scratch(release_work *work, const char *path, const ds_progress *progress, ds_error *err)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;

    char *scratch = ds_format(&work->arena, "%.*s.part-XXXXXX", (int)length, path);
    if (!mkdtemp(scratch))
        return ds_fail_errno(err, "cannot write %s", path);

    work->top = ds_format(&work->arena, "%s/release", scratch);
    bool ok = write_release(work, path, progress, err);
    ds_remove_tree(scratch);
    return ok;
}

bool ds_export_release(const ds_study *study, const char *path, const char *dataset,
                       const ds_progress *progress, ds_error *err)
{
    if (!check_request(study, path, dataset, err))
        return false;

    release_work work = {.study = study, .dataset = dataset};
    bool ok = write_in_scratch(&work, path, progress, err);
    ds_arena_free(&work.arena);
    if (!ok)
        return false;

    for (size_t i = 0; i < study->model_count; i++)
        ds_warn_of_stale_fit(progress, &study->models[i]);
    ds_note(progress, "wrote %s: %zu of %zu models, at rank %zu", path, count_fitted(study),
            study->model_count, study->rank);
    return true;
}
