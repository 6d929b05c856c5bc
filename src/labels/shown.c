#include "labels/shown.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"

static const uint64_t SIGNATURE = 0x6e776f6873736430;

/* The loadings follow it. */
typedef struct {
    uint64_t signature, model, rank, dim, hash, rows;
} file_header;

ds_shown_column ds_shown_column_at(ds_address dim)
{
    const ds_fit_record *fit = dim.model->fit;
    return (ds_shown_column){
        .model = fit->model, .rank = fit->rank, .dim = dim.dim, .hash = fit->dims[dim.dim].hash};
}

bool ds_shown_column_read(const ds_study *study, ds_address dim, ds_arena *arena, ds_shown_column *column,
                          ds_error *err)
{
    *column = ds_shown_column_at(dim);
    column->loadings = ds_fit_read_column(study->store, dim.model->fit, dim.dim, arena, err);
    if (!column->loadings)
        return false;

    column->rows = dim.model->fit->rows;
    return true;
}

bool ds_shown_column_hand_over(const ds_shown_column *column, char path[PATH_MAX], ds_error *err)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !ds_is_directory(folder))
        folder = P_tmpdir;
    if (!ds_path_join(path, folder, "dimscope-column-XXXXXX", err))
        return false;

    int file = mkstemp(path);
    if (file < 0)
        return ds_fail_errno(err, "cannot write in %s", folder);

    file_header header = {SIGNATURE, column->model, column->rank, column->dim, column->hash, column->rows};
    size_t size = column->rows * sizeof *column->loadings;
    bool ok = write(file, &header, sizeof header) == (ssize_t)sizeof header;
    if (ok && size)
        ok = write(file, column->loadings, size) == (ssize_t)size;

    if (!ok) {
        ds_error_set_errno(err, "cannot write %s", path);
        unlink(path);
    }
    close(file);
    return ok;
}

static bool read_column(FILE *file, ds_arena *arena, ds_shown_column *column, ds_error *err)
{
    file_header header;
    if (fread(&header, sizeof header, 1, file) != 1 || header.signature != SIGNATURE)
        return ds_fail(err, "it is not a column that the explorer handed over");

    *column = (ds_shown_column){header.model, header.rank, header.dim, header.hash, header.rows, NULL};
    if (!column->rows)
        return true;

    column->loadings = ds_new(arena, float, column->rows, err);
    if (!column->loadings)
        return false;

    size_t size = fread(column->loadings, sizeof(float), column->rows, file) * sizeof(float);
    if (ds_hash_bytes(0, column->loadings, size) != column->hash)
        return ds_fail(err, "its loadings are damaged");
    return true;
}

bool ds_shown_column_take_over(const char *path, ds_arena *arena, ds_shown_column *column, ds_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ds_fail_errno(err, "cannot read %s", path);

    bool ok = read_column(file, arena, column, err);
    fclose(file);
    if (!ok)
        return ds_fail_in(err, "%s", path);

    unlink(path);
    return true;
}
