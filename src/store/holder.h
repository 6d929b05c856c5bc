/* Who holds a claim: the processes of one host that reach the store through one mount. Those, and only those,
 * are sure to see each other's locks and LMDB's shared memory. */
#ifndef DIMSCOPE_STORE_HOLDER_H
#define DIMSCOPE_STORE_HOLDER_H

#include <stdbool.h>
#include <sys/stat.h>

#include "base/machine.h"

typedef struct {
    ds_host host;
    uint64_t boot; /* differs each time that the host starts */
    /* Of the locks file, as the holder sees it. */
    uint64_t device, inode;
    uint64_t changed_seconds, changed_nanoseconds;
} ds_holder;

/* This process, for the locks file with that status. */
ds_holder ds_holder_here(const struct stat *locks);

/* As the name of a file, which needs no free space and outlasts a power failure. */
void ds_holder_spell(const ds_holder *holder, char name[NAME_MAX + 1]);
bool ds_holder_parse(const char *name, ds_holder *holder);

bool ds_holders_share_host(const ds_holder *a, const ds_holder *b);
bool ds_holders_are_one(const ds_holder *a, const ds_holder *b);
/* Whether their locks files were last changed at one moment, as two views of one file were. */
bool ds_holders_share_time(const ds_holder *a, const ds_holder *b);

#endif
