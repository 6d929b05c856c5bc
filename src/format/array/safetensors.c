/* .safetensors: the length of a JSON header, that header, and the tensors' bytes. */
#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "format/array/container.h"

enum { HEADER_LIMIT = 100 << 20 };

static ds_dtype type_of(const char *name)
{
    static const struct {
        const char *name;
        ds_dtype type;
    } types[] = {{"F16", DS_FLOAT16}, {"BF16", DS_BFLOAT16}, {"F32", DS_FLOAT32}, {"F64", DS_FLOAT64},
                 {"I8", DS_INT8},     {"I16", DS_INT16},     {"I32", DS_INT32},   {"I64", DS_INT64},
                 {"U8", DS_UINT8},    {"U16", DS_UINT16},    {"U32", DS_UINT32},  {"U64", DS_UINT64},
                 {"BOOL", DS_UINT8}};

    for (size_t i = 0; i < DS_COUNT(types); i++)
        if (!strcmp(name, types[i].name))
            return types[i].type;
    return DS_NO_DTYPE;
}

static bool describe(json_t *tensor, uint64_t data_at, ds_array_member *member)
{
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t start = 0;
    json_int_t end = 0;
    if (json_unpack(tensor, "{s:s, s:o, s:[II]}", "dtype", &type, "shape", &shape, "data_offsets", &start,
                    &end))
        return false;
    if (!json_is_array(shape) || json_array_size(shape) > DS_AXIS_LIMIT || start < 0 || end < start)
        return false;

    ds_layout *layout = &member->layout;
    layout->axes = json_array_size(shape);
    for (size_t axis = 0; axis < layout->axes; axis++)
        layout->shape[axis] = (size_t)json_integer_value(json_array_get(shape, axis));
    member->offset = data_at + (uint64_t)start;

    layout->type = type_of(type);
    if (!layout->type) {
        member->refusal =
            "has a type that is neither an integer nor a float of 16 bits or more; save x.float()";
        return true;
    }
    return ds_layout_bytes(layout) == (uint64_t)(end - start);
}

static bool list_tensors(ds_container *container, json_t *header, uint64_t data_at, ds_error *err)
{
    for (void *item = json_object_iter(header); item; item = json_object_iter_next(header, item)) {
        const char *name = json_object_iter_key(item);
        if (!strcmp(name, "__metadata__"))
            continue;

        ds_array_member *member = ds_container_add(container, name, err);
        if (!member)
            return false;
        if (!describe(json_object_iter_value(item), data_at, member))
            return ds_fail(err, "%s has a damaged header at the tensor '%s'; copy or save it again",
                           container->name, name);
    }
    return true;
}

static json_t *read_header(ds_container *container, uint64_t length, ds_error *err)
{
    char *text = ds_new(&container->arena, char, DS_MIN(length, ds_source_size(container->source)), err);
    if (!text || !ds_source_read(container->source, sizeof length, text, length, err))
        return NULL;

    json_error_t cause;
    json_t *header = json_loadb(text, length, JSON_REJECT_DUPLICATES, &cause);
    if (!header)
        ds_error_set(err, DS_FAILURE, "%s has a damaged header (%s); copy or save it again", container->name,
                     cause.text);
    return header;
}

static bool list(ds_container *container, ds_error *err)
{
    uint64_t length = 0;
    if (!ds_source_read(container->source, 0, &length, sizeof length, err))
        return false;
    if (length > HEADER_LIMIT)
        return ds_fail(err, "%s has a header past the limit of %s", container->name,
                       ds_size_text(HEADER_LIMIT).text);

    json_t *header = read_header(container, length, err);
    bool ok = header && list_tensors(container, header, sizeof length + length, err);
    json_decref(header);
    return ok;
}

const ds_reader ds_safetensors_reader = {.list = list};
