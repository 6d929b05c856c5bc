/* Reading rows through a view. Unless they lie in the file as they are wanted, a slab of them is read as it
 * is, and each row's values are gathered from there. */
#include "format/array/view.h"

#include <string.h>

enum { SLAB_BYTES = 16 << 20 };

/* Where in a slab each combination of some axes is, for the first row, in elements. */
typedef struct {
    size_t *at;
    size_t count;
} offset_list;

typedef struct {
    char *elements;
    offset_list kept, pooled;

    /* For a mean; each has a value for every column. */
    char *values;
    double *wide, *sums;
} slab;

typedef struct {
    const ds_view *view;
    ds_source *source;
    uint64_t offset;
} member_bytes;

/* The last axis varies fastest. The slab has `rows` rows. */
static offset_list list_offsets(const ds_view *view, const ds_array_axis *axes, size_t axis_count,
                                size_t rows, ds_arena *arena, ds_error *err)
{
    offset_list offsets = {.count = 1};
    for (size_t i = 0; i < axis_count; i++)
        offsets.count *= axes[i].length;
    offsets.at = ds_new(arena, size_t, offsets.count, err);
    if (!offsets.at)
        return offsets;

    size_t filled = 1;
    for (size_t i = axis_count; i--;) {
        /* An axis outside that of the rows steps over the slab's rows, not over all. */
        size_t stride = axes[i].stride;
        if (stride >= view->inner)
            stride = stride / view->rows * rows;

        for (size_t at = filled; at < filled * axes[i].length; at++)
            offsets.at[at] = offsets.at[at - filled] + stride;
        filled *= axes[i].length;
    }
    return offsets;
}

static inline void gather_sized(const char *from, offset_list offsets, size_t size, char *out)
{
    for (size_t i = 0; i < offsets.count; i++)
        memcpy(out + i * size, from + offsets.at[i] * size, size);
}

/* Constant sizes turn each memcpy into one move. */
static void gather(const char *from, offset_list offsets, size_t size, char *out)
{
    if (size == 2)
        gather_sized(from, offsets, 2, out);
    else if (size == 4)
        gather_sized(from, offsets, 4, out);
    else if (size == 8)
        gather_sized(from, offsets, 8, out);
    else
        gather_sized(from, offsets, 1, out);
}

static void average_row(const ds_view *view, const slab *rows, const char *row, char *out)
{
    size_t size = ds_dtype_size(view->layout.type);
    memset(rows->sums, 0, view->columns * sizeof *rows->sums);
    for (size_t position = 0; position < rows->pooled.count; position++) {
        gather(row + rows->pooled.at[position] * size, rows->kept, size, rows->values);
        ds_dtype_to_double(view->layout.type, rows->values, view->columns, rows->wide);
        for (size_t column = 0; column < view->columns; column++)
            rows->sums[column] += rows->wide[column];
    }

    for (size_t column = 0; column < view->columns; column++) {
        double mean = rows->sums[column] / (double)rows->pooled.count;
        float narrow = (float)mean;
        if (view->type == DS_FLOAT64)
            memcpy(out + column * sizeof mean, &mean, sizeof mean);
        else
            memcpy(out + column * sizeof narrow, &narrow, sizeof narrow);
    }
}

static bool read_runs(const member_bytes *member, size_t first, size_t count, char *out, ds_error *err)
{
    const ds_view *view = member->view;
    size_t size = ds_dtype_size(view->layout.type);
    size_t run_bytes = count * view->inner * size;
    size_t runs = view->outer;
    if (count == view->rows) {
        run_bytes *= runs;
        runs = 1;
    }

    for (size_t run = 0; run < runs; run++) {
        uint64_t at = member->offset + (run * view->rows + first) * view->inner * size;
        if (!ds_source_read(member->source, at, out + run * run_bytes, run_bytes, err))
            return false;
    }

    if (view->layout.big_endian)
        ds_dtype_swap(view->layout.type, out, count * view->inner * view->outer);
    return true;
}

static bool allocate_slab(const ds_view *view, size_t count, slab *rows, ds_arena *arena, ds_error *err)
{
    size_t size = ds_dtype_size(view->layout.type);
    size_t averaged = view->pooling == DS_POOL_MEAN ? view->columns : 0;

    rows->elements = ds_arena_alloc(arena, count * view->inner * view->outer, size, err);
    rows->kept = list_offsets(view, view->kept, view->kept_count, count, arena, err);
    rows->pooled = list_offsets(view, view->pooled, view->pooled_count, count, arena, err);
    rows->values = ds_arena_alloc(arena, averaged, size, err);
    rows->wide = ds_new(arena, double, averaged, err);
    rows->sums = ds_new(arena, double, averaged, err);
    return rows->elements && rows->kept.at && rows->pooled.at && rows->values && rows->wide && rows->sums;
}

static bool read_slab(const member_bytes *member, size_t first, size_t count, char *out, ds_arena *arena,
                      ds_error *err)
{
    const ds_view *view = member->view;
    slab rows;
    if (!allocate_slab(view, count, &rows, arena, err))
        return false;
    if (!read_runs(member, first, count, rows.elements, err))
        return false;

    size_t size = ds_dtype_size(view->layout.type);
    for (size_t i = 0; i < count; i++) {
        const char *row = rows.elements + i * view->inner * size;
        if (view->pooling == DS_POOL_MEAN)
            average_row(view, &rows, row, out);
        else
            gather(row, rows.kept, size, out);
        out += view->columns * ds_dtype_size(view->type);
    }
    return true;
}

static bool is_as_stored(const ds_view *view)
{
    size_t stride = 1;
    for (size_t i = view->kept_count; i--;) {
        if (view->kept[i].length > 1 && view->kept[i].stride != stride)
            return false;
        stride *= view->kept[i].length;
    }
    return !view->pooled_count && (view->outer == 1 || view->rows == 1);
}

bool ds_view_read(const ds_view *view, ds_source *source, uint64_t offset, size_t first, size_t count,
                  void *out, ds_error *err)
{
    member_bytes member = {view, source, offset};
    if (is_as_stored(view))
        return read_runs(&member, first, count, out, err);

    size_t step = DS_MAX(SLAB_BYTES / (ds_layout_bytes(&view->layout) / view->rows), 1);
    size_t row_bytes = view->columns * ds_dtype_size(view->type);
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += step) {
        ds_arena arena = {0};
        ok = read_slab(&member, first + done, DS_MIN(step, count - done), (char *)out + done * row_bytes,
                       &arena, err);
        ds_arena_free(&arena);
    }
    return ok;
}
