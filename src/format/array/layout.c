/* How a member's numbers, or its characters, lie in a file. */
#include <iconv.h>
#include <string.h>

#include "base/text.h"
#include "format/array/container.h"

enum { WIDEST_CHARACTER = 4 };

void ds_shape_text(ds_buffer *out, const ds_layout *layout)
{
    for (size_t axis = 0; axis < layout->axes; axis++)
        ds_buffer_format(out, "%s%s", axis ? "×" : "", ds_count_text(layout->shape[axis]).text);
    if (!layout->axes)
        ds_buffer_text(out, "one number");
}

uint64_t ds_layout_bytes(const ds_layout *layout)
{
    uint64_t bytes = ds_dtype_size(layout->type);
    for (size_t axis = 0; axis < layout->axes; axis++)
        if (__builtin_mul_overflow(bytes, layout->shape[axis], &bytes))
            return UINT64_MAX;
    return bytes;
}

size_t ds_layout_long_axes(const ds_layout *layout)
{
    size_t count = 0;
    for (size_t axis = 0; axis < layout->axes; axis++)
        count += layout->shape[axis] > 1;
    return count;
}

size_t ds_layout_axes_of(const ds_layout *layout, size_t length)
{
    size_t count = 0;
    for (size_t axis = 0; axis < layout->axes; axis++)
        count += layout->shape[axis] == length;
    return count;
}

size_t ds_layout_vector_length(const ds_layout *layout)
{
    if (!layout->type || ds_layout_long_axes(layout) != 1)
        return 0;
    return ds_layout_bytes(layout) / ds_dtype_size(layout->type);
}

bool ds_layout_equals(const ds_layout *a, const ds_layout *b)
{
    return a->type == b->type && a->axes == b->axes &&
           !memcmp(a->shape, b->shape, a->axes * sizeof *a->shape);
}

ds_layout ds_layout_stacked(const ds_layout *each, size_t count)
{
    ds_layout stack = {.axes = 1, .shape = {count}, .column_major = true, .big_endian = each->big_endian};
    if (ds_layout_long_axes(each) == DS_AXIS_LIMIT)
        return stack;

    stack.type = each->type;
    for (size_t axis = 0; axis < each->axes; axis++)
        if (each->shape[axis] != 1 && stack.axes < DS_AXIS_LIMIT)
            stack.shape[stack.axes++] = each->shape[axis];
    return stack;
}

void ds_layout_put_in_stack(const ds_layout *stack, size_t index, const char *elements, char *all)
{
    size_t size = ds_dtype_size(stack->type);
    size_t arrays = stack->shape[0];
    size_t count = ds_layout_bytes(stack) / size / arrays;

    for (size_t i = 0; i < count; i++)
        memcpy(all + (i * arrays + index) * size, elements + i * size, size);
}

char *ds_padded_text(ds_characters characters, ds_arena *arena, ds_error *err)
{
    char packed[WIDEST_CHARACTER * DS_NAME_LIMIT];
    size_t count = DS_MIN(characters.count, DS_NAME_LIMIT);
    for (size_t i = 0; i < count; i++)
        memcpy(packed + i * characters.size, (const char *)characters.first + i * characters.stride,
               characters.size);

    char text[WIDEST_CHARACTER * DS_NAME_LIMIT];
    char *end = text;
    if (characters.size == 1) {
        end = mempcpy(text, packed, count);
    } else {
        iconv_t converter = iconv_open("UTF-8", characters.encoding);
        if ((intptr_t)converter == -1) {
            ds_error_set_errno(err, "cannot convert from %s", characters.encoding);
            return NULL;
        }

        /* A name with an invalid character ends there, and so fits no image. */
        char *in = packed;
        size_t in_left = count * characters.size;
        size_t out_left = sizeof text;
        iconv(converter, &in, &in_left, &end, &out_left);
        iconv_close(converter);
    }

    size_t length = strnlen(text, (size_t)(end - text));
    while (length && text[length - 1] == ' ')
        length--;
    return ds_arena_copy(arena, text, length, err);
}
