/* Content hashes and checksums (XXH3, 64 bits). They are stored, so they must never change. */
#ifndef DIMSCOPE_BASE_HASH_H
#define DIMSCOPE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Each continues from `hash`, which is 0 or an earlier result. */
uint64_t ds_hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t ds_hash_text(uint64_t hash, const char *text);
uint64_t ds_hash_number(uint64_t hash, uint64_t number);

#endif
