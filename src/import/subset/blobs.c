/* The steps that every kind of record needs on its way into a subset. */
#include "import/subset/private.h"

#include <string.h>

#include "base/hash.h"

bool ds_subset_stage(ds_subset *subset, const ds_record_type *type, const void *record, ds_error *err)
{
    const void *copy = ds_arena_copy(&subset->arena, record, type->size, err);
    subset->staged =
        ds_arena_grow(&subset->arena, subset->staged, subset->staged_count, sizeof *subset->staged, err);
    if (!copy || !subset->staged)
        return false;

    subset->staged[subset->staged_count++] = (ds_staged_record){type, copy};
    return true;
}

size_t ds_subset_count_within(const ds_subset *subset, size_t rows)
{
    size_t count = subset->count;
    while (count && subset->rows[count - 1] >= rows)
        count--;
    return count;
}

uint64_t ds_subset_inputs(const ds_subset *subset, uint64_t inputs)
{
    return ds_hash_bytes(inputs, subset->rows, subset->count * sizeof *subset->rows);
}

bool ds_subset_copy_blob(ds_subset *subset, ds_blob *blob, ds_error *err)
{
    return ds_subset_cut_blob(subset, blob, 1, 1, &(size_t){0}, 1, err);
}

static size_t count_neighbours(const size_t *rows, size_t count)
{
    size_t run = 1;
    while (run < count && rows[run] == rows[0] + run)
        run++;
    return run;
}

bool ds_subset_cut_blob(ds_subset *subset, ds_blob *blob, size_t tables, size_t height, const size_t *rows,
                        size_t count, ds_error *err)
{
    if (!blob->id)
        return true;
    if (!count || !tables) {
        *blob = (ds_blob){0};
        return true;
    }

    uint64_t row_size = blob->size / tables / height;
    ds_blob_writer *writer = ds_blob_begin(subset->to, err);
    bool ok = writer != NULL;
    for (size_t table = 0; table < tables; table++) {
        for (size_t i = 0; ok && i < count;) {
            size_t run = count_neighbours(rows + i, count - i);
            uint64_t offset = (table * height + rows[i]) * row_size;
            ok = ds_blob_append_from(writer, subset->from, blob, offset, run * row_size, err);
            i += run;
        }
    }
    return ds_blob_end(writer, ok, blob, err);
}

bool ds_subset_cut_square(ds_subset *subset, ds_blob *blob, size_t side, const size_t *rows, size_t count,
                          ds_error *err)
{
    size_t cell = blob->size / side / side;
    ds_arena scratch = {0};
    char *line = ds_arena_alloc(&scratch, side, cell, err);
    ds_blob_writer *writer = line ? ds_blob_begin(subset->to, err) : NULL;

    bool ok = writer != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok = ds_blob_read(subset->from, blob, rows[i] * side * cell, side * cell, line, err);
        for (size_t j = 0; ok && j < count; j++)
            memmove(line + j * cell, line + rows[j] * cell, cell);
        if (ok)
            ok = ds_blob_append(writer, line, count * cell, err);
    }

    ds_arena_free(&scratch);
    return ds_blob_end(writer, ok, blob, err);
}
