#include "base/hash.h"

#include <string.h>
#include <xxhash.h>

uint64_t ds_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}

uint64_t ds_hash_text(uint64_t hash, const char *text)
{
    return ds_hash_bytes(hash, text, strlen(text) + 1);
}

uint64_t ds_hash_number(uint64_t hash, uint64_t number)
{
    /* Hashed side by side: as a seed, a small `hash` would mix only weakly with so short an input. */
    const uint64_t both[] = {hash, number};
    return ds_hash_bytes(0, both, sizeof both);
}
