/* Whether a store has changed, without opening it and so claiming it for this host. */
#ifndef DIMSCOPE_STORE_LAST_WRITE_H
#define DIMSCOPE_STORE_LAST_WRITE_H

#include <stdint.h>

/* A hash that any write changes. 0 if there is no store at that path. */
uint64_t ds_store_last_write(const char *path);

#endif
