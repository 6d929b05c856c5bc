/* A radix sort, from the lowest byte of the keys to the highest. */
#include "base/sort.h"

#include <math.h>
#include <string.h>

enum { KEY_BITS = 64, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
/* Below this, the passes over the counts of digits would take longer than sorting by insertion. */
enum { FEWEST_FOR_RADIX = 64 };

uint64_t ds_number_key(double number)
{
    const uint64_t sign = UINT64_C(1) << (KEY_BITS - 1);
    if (isnan(number))
        return UINT64_MAX;

    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);

    /* Sizes sort as their bits do. A difference keeps the low zeros of a float32, which then need no pass. */
    uint64_t size = bits & ~sign;
    return bits & sign ? sign - size : sign + size;
}

static void sort_by_insertion(ds_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        ds_keyed item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static uint64_t differing_bits(const ds_keyed *items, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 1; i < count; i++)
        bits |= items[i].key ^ items[0].key;
    return bits;
}

static void sort_by_digit(const ds_keyed *from, size_t count, int shift, ds_keyed *to)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGITS]++;

    size_t start = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        size_t size = next[digit];
        next[digit] = start;
        start += size;
    }

    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

bool ds_sort_keyed(ds_keyed *items, size_t count, ds_error *err)
{
    if (count < FEWEST_FOR_RADIX) {
        sort_by_insertion(items, count);
        return true;
    }

    ds_arena scratch = {0};
    ds_keyed *sorted = items;
    ds_keyed *spare = ds_new(&scratch, ds_keyed, count, err);
    if (!spare)
        return false;

    uint64_t differing = differing_bits(items, count);
    for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0)
            continue;

        ds_keyed *before = sorted;
        sort_by_digit(before, count, shift, spare);
        sorted = spare;
        spare = before;
    }

    if (sorted != items)
        memcpy(items, sorted, count * sizeof *items);
    ds_arena_free(&scratch);
    return true;
}
