#include "store/last_write.h"

#include <stdio.h>

#include "base/hash.h"
#include "store/environment.h"

uint64_t ds_store_last_write(const char *path)
{
    char data[PATH_MAX];
    snprintf(data, sizeof data, "%s/" DS_DATA_FILE, path);

    struct stat file;
    if (stat(data, &file) != 0)
        return 0;

    uint64_t hash = ds_hash_number(0, (uint64_t)file.st_size);
    hash = ds_hash_number(hash, (uint64_t)file.st_mtim.tv_sec);
    return ds_hash_number(hash, (uint64_t)file.st_mtim.tv_nsec);
}
