#include "export/export.h"

#include <unistd.h>

#include "base/file.h"
#include "base/small.h"
#include "format/npy.h"
#include "format/source.h"
#include "study/outputs.h"

/* An .npy has no room for a stamp. It is known by its numbers: those of one of the model's fits, or of the
 * fit that one replaced. */
static bool is_earlier_export(const ds_export *export, const ds_model *model, const char *path)
{
    enum { LARGEST = 1 << 30 };
    ds_error ignored;
    ds_source *source = ds_is_regular_file(path) ? ds_source_open(path, &ignored) : NULL;
    if (!source)
        return false;

    size_t size = 0;
    const char *bytes = ds_source_load(source, LARGEST, export->arena, &size, &ignored);
    ds_source_close(source);
    if (!bytes || size <= DS_NPY_HEADER_SIZE)
        return false;

    ds_fit_record *fits = NULL;
    size_t count = 0;
    ds_key key = DS_KEY(model->record->id);
    if (!ds_record_list(export->study->store, &ds_fit_type, key, 1, export->arena, &fits, &count, &ignored))
        return false;

    uint64_t hash = ds_blob_hash_of(bytes + DS_NPY_HEADER_SIZE, size - DS_NPY_HEADER_SIZE);
    for (size_t i = 0; i < count; i++) {
        if (fits[i].w.hash == hash || fits[i].previous.hash == hash)
            return true;
    }
    return false;
}

bool ds_export_embedding(const ds_export *export, const ds_model *model, const char *path, ds_error *err)
{
    const ds_study *study = export->study;
    if (!ds_study_need_fit(study, model, err))
        return false;

    if (!path) {
        path = ds_format(export->arena, "%s.w.npy", model->name);
        if (access(path, F_OK) == 0 && !is_earlier_export(export, model, path))
            return ds_fail(err,
                           "%s is in the way, and is no recent fit of %s; to replace it, name it with -o",
                           path, model->name);
    }
    if (!ds_check_named_output(study->store, path, err))
        return false;

    const ds_fit_record *fit = model->fit;
    const float *w = ds_fit_read(study->store, fit, 0, export->arena, err);
    if (!w || !ds_npy_write(path, DS_FLOAT32, w, fit->rows, fit->width, err))
        return false;

    ds_warn_of_stale_fit(export->progress, model);
    ds_note(export->progress, "wrote %s: %s images × %zu dimensions, fit %s", path,
            ds_count_text(fit->rows).text, fit->width, ds_fit_text(fit).text);
    return true;
}
