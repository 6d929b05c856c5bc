#include "store/holder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "dimscope/base/memory.h"

static uint64_t this_boot(void)
{
    char id[64] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return 0;

    size_t size = fread(id, 1, sizeof id, file);
    fclose(file);
    return ds_hash_bytes(0, id, size);
}

ds_holder ds_holder_here(const struct stat *locks)
{
    ds_holder here = {
        .host = ds_machine_host(),
        .boot = this_boot(),
        .device = locks->st_dev,
        .inode = locks->st_ino,
        .changed_seconds = (uint64_t)locks->st_ctim.tv_sec,
        .changed_nanoseconds = (uint64_t)locks->st_ctim.tv_nsec,
    };
    ds_text_to_name(here.host.text);
    return here;
}

void ds_holder_spell(const ds_holder *holder, char name[NAME_MAX + 1])
{
    snprintf(name, NAME_MAX + 1, "%s@%" PRIx64 "@%" PRIx64 "@%" PRIx64 "@%" PRIx64 "@%" PRIx64,
             holder->host.text, holder->boot, holder->device, holder->inode, holder->changed_seconds,
             holder->changed_nanoseconds);
}

bool ds_holder_parse(const char *name, ds_holder *holder)
{
    *holder = (ds_holder){0};
    size_t length = strcspn(name, "@");
    snprintf(holder->host.text, sizeof holder->host.text, "%.*s", (int)length, name);

    uint64_t *numbers[] = {&holder->boot, &holder->device, &holder->inode, &holder->changed_seconds,
                           &holder->changed_nanoseconds};
    const char *rest = name + length;
    for (size_t i = 0; i < DS_COUNT(numbers); i++) {
        if (*rest != '@')
            return false;

        char *end = NULL;
        *numbers[i] = strtoull(rest + 1, &end, 16);
        rest = end;
    }
    return true;
}

bool ds_holders_share_host(const ds_holder *a, const ds_holder *b)
{
    return strcmp(a->host.text, b->host.text) == 0;
}

bool ds_holders_are_one(const ds_holder *a, const ds_holder *b)
{
    return ds_holders_share_host(a, b) && a->boot == b->boot && a->device == b->device &&
           a->inode == b->inode;
}

bool ds_holders_share_time(const ds_holder *a, const ds_holder *b)
{
    if (a->changed_seconds != b->changed_seconds)
        return false;

    /* Some mounts show whole seconds only. */
    if (a->changed_nanoseconds == 0 || b->changed_nanoseconds == 0)
        return true;
    return a->changed_nanoseconds == b->changed_nanoseconds;
}
