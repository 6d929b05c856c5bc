#include "format/dtype.h"

#include <string.h>

#include "dimscope/base/memory.h"

static float float_of_bits(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float from_float16(uint16_t half)
{
    enum { SIGN = 0x8000, LEAST_NORMAL = 0x0400, LEAST_NOT_FINITE = 0x7C00 };
    uint32_t sign = (uint32_t)(half & SIGN) << 16;
    uint32_t magnitude = half & (SIGN - 1);

    /* Subnormals are scaled as integers, which holds with denormals flushed to zero. */
    if (magnitude < LEAST_NORMAL)
        return (sign ? -0x1p-24F : 0x1p-24F) * (float)magnitude;

    /* The exponent moves from one bias to the other or, if it is all ones, stays all ones. */
    uint32_t exponent_shift = magnitude < LEAST_NOT_FINITE ? 127 - 15 : 255 - 31;
    return float_of_bits(sign | ((magnitude << 13) + (exponent_shift << 23)));
}

static float from_bfloat16(uint16_t bits)
{
    return float_of_bits((uint32_t)bits << 16);
}

#define WIDEN(name, stored, value)                                                                           \
    static void widen_##name(const char *elements, size_t count, double *out)                                \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++) {                                                                 \
            stored x;                                                                                        \
            memcpy(&x, elements + i * sizeof x, sizeof x);                                                   \
            out[i] = (double)(value);                                                                        \
        }                                                                                                    \
    }
WIDEN(float16, uint16_t, from_float16(x))
WIDEN(bfloat16, uint16_t, from_bfloat16(x))
WIDEN(float32, float, x)
WIDEN(float64, double, x)
WIDEN(int8, int8_t, x)
WIDEN(int16, int16_t, x)
WIDEN(int32, int32_t, x)
WIDEN(int64, int64_t, x)
WIDEN(uint8, uint8_t, x)
WIDEN(uint16, uint16_t, x)
WIDEN(uint32, uint32_t, x)
WIDEN(uint64, uint64_t, x)

static const struct {
    const char *name;
    char kind;
    size_t size;
    void (*widen)(const char *elements, size_t count, double *out);
} types[] = {
    [DS_FLOAT16] = {"float16", 'f', 2, widen_float16}, [DS_FLOAT32] = {"float32", 'f', 4, widen_float32},
    [DS_FLOAT64] = {"float64", 'f', 8, widen_float64}, [DS_BFLOAT16] = {"bfloat16", 'V', 2, widen_bfloat16},
    [DS_INT8] = {"int8", 'i', 1, widen_int8},          [DS_INT16] = {"int16", 'i', 2, widen_int16},
    [DS_INT32] = {"int32", 'i', 4, widen_int32},       [DS_INT64] = {"int64", 'i', 8, widen_int64},
    [DS_UINT8] = {"uint8", 'u', 1, widen_uint8},       [DS_UINT16] = {"uint16", 'u', 2, widen_uint16},
    [DS_UINT32] = {"uint32", 'u', 4, widen_uint32},    [DS_UINT64] = {"uint64", 'u', 8, widen_uint64},
};

bool ds_dtype_valid(uint64_t code)
{
    return code != DS_NO_DTYPE && code < DS_COUNT(types);
}

size_t ds_dtype_size(ds_dtype type)
{
    return types[type].size;
}

const char *ds_dtype_name(ds_dtype type)
{
    return types[type].name;
}

char ds_dtype_kind(ds_dtype type)
{
    return types[type].kind;
}

ds_dtype ds_dtype_of(char kind, size_t size)
{
    for (ds_dtype type = DS_FLOAT16; ds_dtype_valid(type); type++)
        if (types[type].kind == kind && types[type].size == size)
            return type;
    return DS_NO_DTYPE;
}

void ds_dtype_to_double(ds_dtype type, const void *elements, size_t count, double *out)
{
    types[type].widen(elements, count, out);
}

void ds_dtype_swap(ds_dtype type, void *elements, size_t count)
{
    size_t size = types[type].size;
    for (size_t index = 0; index < count; index++) {
        char *element = (char *)elements + index * size;
        for (size_t i = 0; i < size / 2; i++) {
            char byte = element[i];
            element[i] = element[size - 1 - i];
            element[size - 1 - i] = byte;
        }
    }
}
