#include "store/codec.h"

#include <string.h>
#include <time.h>

#include "base/small.h"

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "dimscope needs a 64-bit machine");

static bool can_read(ds_codec *codec, size_t count, size_t size)
{
    if (codec->failed)
        return false;
    if (count <= codec->left / size)
        return true;

    ds_error_set(codec->err, DS_DAMAGED, "a record ends early");
    codec->failed = true;
    return false;
}

/* The next bytes, or NULL if there are fewer. */
static const char *take(ds_codec *codec, size_t size)
{
    if (!can_read(codec, size, 1))
        return NULL;

    const char *bytes = codec->in;
    codec->in += size;
    codec->left -= size;
    return bytes;
}

/* configure admits little-endian machines only, so a number's bytes are its stored form. */
static inline void code_bytes(ds_codec *codec, void *bytes, size_t size)
{
    if (codec->out) {
        ds_buffer_add(codec->out, bytes, size);
        return;
    }

    const char *stored = take(codec, size);
    if (stored)
        memcpy(bytes, stored, size);
    else
        memset(bytes, 0, size);
}

void ds_code_bool(ds_codec *codec, bool *value)
{
    uint8_t byte = 0;
    if (codec->out)
        byte = *value;

    code_bytes(codec, &byte, 1);
    if (!codec->out)
        *value = byte;
}

void ds_code_u32(ds_codec *codec, uint32_t *value)
{
    code_bytes(codec, value, sizeof *value);
}

void ds_code_u64(ds_codec *codec, uint64_t *value)
{
    code_bytes(codec, value, sizeof *value);
}

void ds_code_size(ds_codec *codec, size_t *value)
{
    code_bytes(codec, value, sizeof *value);
}

void ds_code_double(ds_codec *codec, double *value)
{
    code_bytes(codec, value, sizeof *value);
}

void ds_code_text(ds_codec *codec, const char **text)
{
    if (codec->out) {
        const char *given = *text ? *text : "";
        ds_buffer_add(codec->out, given, strlen(given) + 1);
        return;
    }

    size_t length = strnlen(codec->in, codec->left);
    *text = take(codec, length + 1);
}

void ds_code_blob(ds_codec *codec, ds_blob *blob)
{
    ds_code_u64(codec, &blob->id);
    ds_code_u64(codec, &blob->size);
    ds_code_u64(codec, &blob->hash);

    if (blob->id && !codec->failed)
        ds_append(codec->arena, codec->blobs, codec->blob_count, *blob);
}

/* Each item takes at least `stored_size` bytes, which bounds what a wrong count can ask for. */
static void *make_room(ds_codec *codec, void *pointer, size_t count, size_t size, size_t stored_size)
{
    void *items = NULL;
    if (codec->out) {
        memcpy(&items, pointer, sizeof items);
        return items;
    }

    if (can_read(codec, count, stored_size))
        items = ds_arena_alloc(codec->arena, count, size, codec->err);
    codec->failed = !items;
    memcpy(pointer, &items, sizeof items);
    return items;
}

/* A NULL array is written as zeros, or as empty texts. */
static void write_zeros(ds_codec *codec, size_t size)
{
    if (!codec->out)
        return;

    for (size_t i = 0; i < size; i++)
        ds_buffer_add(codec->out, "", 1);
}

void ds_code_numbers(ds_codec *codec, void *array_pointer, size_t count, size_t size)
{
    void *numbers = make_room(codec, array_pointer, count, size, size);
    if (numbers)
        code_bytes(codec, numbers, count * size);
    else
        write_zeros(codec, count * size);
}

void ds_code_texts(ds_codec *codec, const char ***texts, size_t count)
{
    if (!make_room(codec, (void *)texts, count, sizeof **texts, 1)) {
        write_zeros(codec, count);
        return;
    }

    for (size_t i = 0; i < count; i++)
        ds_code_text(codec, &(*texts)[i]);
}

void ds_code_structs(ds_codec *codec, void *items_pointer, size_t *count, size_t size)
{
    ds_code_size(codec, count);

    void *items = make_room(codec, items_pointer, *count, size, 1);
    if (!items && !codec->out)
        *count = 0;
}

bool ds_code_has_more(const ds_codec *codec)
{
    return codec->out || codec->left;
}

ds_provenance ds_provenance_now(uint64_t inputs, uint32_t method, const char *cpu)
{
    return (ds_provenance){.inputs = inputs,
                           .method = method,
                           .program = PACKAGE_VERSION,
                           .cpu = cpu,
                           .time = (uint64_t)time(NULL)};
}

void ds_code_provenance(ds_codec *codec, ds_provenance *made)
{
    ds_code_u64(codec, &made->inputs);
    ds_code_u32(codec, &made->method);
    ds_code_text(codec, &made->program);
    ds_code_text(codec, &made->cpu);
    ds_code_u64(codec, &made->time);
}
