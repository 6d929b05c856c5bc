/* One function for each of our own parsers. It takes any bytes, and aborts if a promise is broken. */
#ifndef DIMSCOPE_TESTS_FUZZ_TARGETS_H
#define DIMSCOPE_TESTS_FUZZ_TARGETS_H

#include "dimscope/base/memory.h"

typedef struct {
    const char *name; /* also that of its folder in tests/fuzz/inputs */
    void (*run)(const char *bytes, size_t size, ds_arena *arena);
} fuzz_target;

extern const fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

#endif
