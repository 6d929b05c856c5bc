#include "format/array/view.h"

#include <string.h>

#include "base/text.h"

enum { SLAB_BYTES = 16 << 20 };

static bool refuse(const ds_layout *layout, const char *problem, ds_error *err)
{
    ds_buffer shape = {0};
    ds_shape_text(&shape, layout);
    ds_error_set(err, DS_FAILURE, "is %s%s", ds_buffer_string(&shape), problem);
    ds_buffer_free(&shape);
    return false;
}

static bool check_limits(const ds_layout *layout, size_t rows, ds_error *err)
{
    uint64_t bytes = ds_layout_bytes(layout);
    if (!bytes)
        return refuse(layout, ", and so empty", err);
    if (rows > DS_ARRAY_ROW_LIMIT)
        return refuse(layout, ", past the limit of 10,000,000 rows", err);
    if (bytes / ds_dtype_size(layout->type) / rows > DS_ARRAY_COLUMN_LIMIT)
        return refuse(layout, ", past the limit of 16,777,216 values in a row", err);
    return bytes <= DS_INFLATED_LIMIT || refuse(layout, ", past the limit of 256 GiB in an array", err);
}

static size_t choose_row_axis(const ds_container *container, const ds_layout *layout,
                              const ds_array_options *options, bool *transposed)
{
    size_t first = 0, last = layout->axes - 1;
    while (first + 2 <= last && layout->shape[first] == 1 && options->rows > 1)
        first++;
    while (last > first + 1 && layout->shape[last] == 1)
        last--;
    bool down = layout->shape[first] == options->rows, across = layout->shape[last] == options->rows;
    *transposed = container->either_way && down != across ? across : options->transpose;
    /* MATLAB has no vectors but matrices of one row, or of one column. */
    *transposed |= last == 1 && layout->shape[0] == 1 && across && !down;
    return *transposed ? last : first;
}

/* T×D are tokens. More axes are maps, with their channels first unless they are H×H×C. */
static bool plan_columns(ds_view *view, const ds_array_axis *axes, size_t count, ds_pooling pooling,
                         ds_error *err)
{
    for (; count && axes->length == 1; count--)
        axes++;
    size_t long_axes = 0;
    for (size_t i = 0; i < count; i++)
        long_axes += axes[i].length > 1;
    view->pooling = long_axes > 1 ? pooling : DS_POOL_UNSET;
    if (long_axes > 1 && !pooling)
        return refuse(&view->layout,
                      ": each image has tokens or maps, not one row; choose --pool mean, first (the class "
                      "token) or flatten",
                      err);
    view->tokens = count == 2;
    bool channels_last =
        view->tokens || (count == 3 && axes[0].length == axes[1].length && axes[1].length != axes[2].length);
    bool pools = view->pooling == DS_POOL_MEAN || view->pooling == DS_POOL_FIRST;
    view->columns = 1;
    for (size_t i = 0; i < count; i++) {
        if (!pools || i == (channels_last ? count - 1 : 0)) {
            view->kept[view->kept_count++] = axes[i];
            view->columns *= axes[i].length;
        } else {
            view->pooled[view->pooled_count++] = axes[i];
        }
    }
    if (view->pooling == DS_POOL_MEAN)
        view->type = view->type == DS_FLOAT32 || ds_dtype_size(view->type) <= 2 ? DS_FLOAT32 : DS_FLOAT64;
    return true;
}

bool ds_view_plan(const ds_container *container, const ds_array_member *member,
                  const ds_array_options *options, bool one_row, ds_view *view, ds_error *err)
{
    const ds_layout *layout = &member->layout;
    *view = (ds_view){.layout = *layout, .type = layout->type, .rows = 1, .outer = 1};
    size_t row_axis = DS_NONE;
    if (!one_row && layout->axes) {
        row_axis = choose_row_axis(container, layout, options, &view->transposed);
        view->rows = layout->shape[row_axis];
    }
    if (!check_limits(layout, view->rows, err))
        return false;
    ds_array_axis axes[DS_AXIS_LIMIT] = {0};
    size_t elements = 1, count = 0;
    for (size_t i = 0; i < layout->axes; i++) {
        size_t axis = layout->column_major ? i : layout->axes - 1 - i;
        axes[axis] = (ds_array_axis){layout->shape[axis], elements};
        view->outer *= view->inner ? layout->shape[axis] : 1;
        view->inner = axis == row_axis ? elements : view->inner;
        elements *= layout->shape[axis];
    }
    view->inner = view->inner ? view->inner : elements;
    /* Transposing reverses all the axes, as NumPy's .T does. */
    ds_array_axis others[DS_AXIS_LIMIT];
    for (size_t i = 0; i < layout->axes; i++) {
        size_t axis = view->transposed ? layout->axes - 1 - i : i;
        if (axis != row_axis)
            others[count++] = axes[axis];
    }
    return plan_columns(view, others, count, options->pooling, err);
}

void ds_view_describe(ds_buffer *out, const ds_view *view)
{
    ds_buffer_format(out, "%s, ", ds_dtype_name(view->layout.type));
    ds_shape_text(out, &view->layout);
    ds_buffer_text(out, view->transposed ? ", transposed" : "");
    ds_buffer_text(out, view->pooling == DS_POOL_FLATTEN ? ", flattened" : "");
    if (!view->pooled_count)
        return;
    ds_buffer_text(out, view->pooling == DS_POOL_MEAN ? ", mean over " : ", first of ");
    for (size_t i = 0; i < view->pooled_count; i++)
        ds_buffer_format(out, "%s%zu", i ? "×" : "", view->pooled[i].length);
    ds_buffer_text(out, view->tokens ? " tokens" : " positions");
}

/* Some rows as the file has them, and where in those each value of the first row is. */
typedef struct {
    char *elements;
    size_t *kept, *pooled;
    size_t pooled_count;
    char *values; /* one pooled position of one row */
    double *wide, *sums;
} slab;

/* The offset of each combination of the axes, the last varying fastest, in a slab of `rows` rows. */
static size_t *list_offsets(const ds_view *view, const ds_array_axis *axes, size_t count, size_t rows,
                            size_t *total, ds_arena *arena, ds_error *err)
{
    *total = 1;
    for (size_t i = 0; i < count; i++)
        *total *= axes[i].length;
    size_t *offsets = ds_new(arena, size_t, *total, err), filled = 1;
    for (size_t i = count; offsets && i--; filled *= axes[i].length) {
        size_t stride = axes[i].stride < view->inner ? axes[i].stride : axes[i].stride / view->rows * rows;
        for (size_t at = filled; at < filled * axes[i].length; at++)
            offsets[at] = offsets[at - filled] + stride;
    }
    return offsets;
}

static inline void gather_sized(const char *from, const size_t *offsets, size_t count, size_t size, char *out)
{
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * size, from + offsets[i] * size, size);
}

/* Constant sizes turn each memcpy into one move. */
static void gather(const char *from, const size_t *offsets, size_t count, size_t size, char *out)
{
    if (size == 2)
        gather_sized(from, offsets, count, 2, out);
    else if (size == 4)
        gather_sized(from, offsets, count, 4, out);
    else if (size == 8)
        gather_sized(from, offsets, count, 8, out);
    else
        gather_sized(from, offsets, count, 1, out);
}

static void average_row(const ds_view *view, const slab *s, const char *row, char *out)
{
    size_t size = ds_dtype_size(view->layout.type);
    memset(s->sums, 0, view->columns * sizeof *s->sums);
    for (size_t p = 0; p < s->pooled_count; p++) {
        gather(row + s->pooled[p] * size, s->kept, view->columns, size, s->values);
        ds_dtype_to_double(view->layout.type, s->values, view->columns, s->wide);
        for (size_t c = 0; c < view->columns; c++)
            s->sums[c] += s->wide[c];
    }
    for (size_t c = 0; c < view->columns; c++) {
        double mean = s->sums[c] / (double)s->pooled_count;
        if (view->type == DS_FLOAT64)
            memcpy(out + c * sizeof mean, &mean, sizeof mean);
        else
            memcpy(out + c * sizeof(float), &(float){(float)mean}, sizeof(float));
    }
}

static bool read_runs(const ds_view *view, ds_source *source, uint64_t offset, size_t first, size_t count,
                      char *out, ds_error *err)
{
    size_t size = ds_dtype_size(view->layout.type), run = count * view->inner * size;
    size_t runs = view->outer;
    if (count == view->rows) {
        run *= runs;
        runs = 1;
    }
    for (size_t i = 0; i < runs; i++)
        if (!ds_source_read(source, offset + (i * view->rows + first) * view->inner * size, out + i * run,
                            run, err))
            return false;
    if (view->layout.big_endian)
        ds_dtype_swap(view->layout.type, out, count * view->inner * view->outer);
    return true;
}

static bool read_slab(const ds_view *view, ds_source *source, uint64_t offset, size_t first, size_t count,
                      char *out, ds_arena *arena, ds_error *err)
{
    size_t size = ds_dtype_size(view->layout.type), columns = 0;
    size_t averaged = view->pooling == DS_POOL_MEAN ? view->columns : 0;
    slab s = {.elements = ds_arena_alloc(arena, count * view->inner * view->outer, size, err),
              .values = ds_arena_alloc(arena, averaged, size, err),
              .wide = ds_new(arena, double, averaged, err),
              .sums = ds_new(arena, double, averaged, err)};
    s.kept = list_offsets(view, view->kept, view->kept_count, count, &columns, arena, err);
    s.pooled = list_offsets(view, view->pooled, view->pooled_count, count, &s.pooled_count, arena, err);
    if (!s.elements || !s.values || !s.wide || !s.sums || !s.kept || !s.pooled ||
        !read_runs(view, source, offset, first, count, s.elements, err))
        return false;
    for (size_t i = 0; i < count; i++, out += columns * ds_dtype_size(view->type)) {
        const char *row = s.elements + i * view->inner * size;
        if (averaged)
            average_row(view, &s, row, out);
        else
            gather(row, s.kept, columns, size, out);
    }
    return true;
}

static bool is_as_stored(const ds_view *view)
{
    size_t stride = 1;
    for (size_t i = view->kept_count; i--; stride *= view->kept[i].length)
        if (view->kept[i].length > 1 && view->kept[i].stride != stride)
            return false;
    return !view->pooled_count && (view->outer == 1 || view->rows == 1);
}

bool ds_view_read(const ds_view *view, ds_source *source, uint64_t offset, size_t first, size_t count,
                  void *out, ds_error *err)
{
    if (is_as_stored(view))
        return read_runs(view, source, offset, first, count, out, err);
    size_t step = DS_MAX(SLAB_BYTES / (ds_layout_bytes(&view->layout) / view->rows), 1);
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += step) {
        ds_arena arena = {0};
        ok = read_slab(view, source, offset, first + done, DS_MIN(step, count - done),
                       (char *)out + done * view->columns * ds_dtype_size(view->type), &arena, err);
        ds_arena_free(&arena);
    }
    return ok;
}
