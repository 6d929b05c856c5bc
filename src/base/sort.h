/* Sorting by numbers in linear time. */
#ifndef DIMSCOPE_BASE_SORT_H
#define DIMSCOPE_BASE_SORT_H

#include <stdint.h>

#include "dimscope/base/memory.h"

typedef struct {
    uint64_t key;
    size_t index; /* of what the key belongs to */
} ds_keyed;

/* Keys that rise with the numbers, are equal where those are, and put NaN last. */
uint64_t ds_number_key(double number);

/* By rising key; items with one key keep their order. Takes as much memory again while it works. */
bool ds_sort_keyed(ds_keyed *items, size_t count, ds_error *err);

#endif
