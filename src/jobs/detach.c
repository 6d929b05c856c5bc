#include "jobs/detach.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/parts.h"
#include "base/process.h"

enum { LIFE_DESCRIPTOR = 3, BACKGROUND_NICENESS = 10 };

bool ds_job_detach(const ds_store *store, uint64_t id, int life, ds_error *err)
{
    char number[32];
    snprintf(number, sizeof number, "%" PRIu64, id);

    const char *worker = ds_part_path(DS_WORKER_PROGRAM);
    const char *argv[] = {worker, "-s", ds_store_path(store), "jobs", "work", number, NULL};
    const int descriptors[] = {DS_NULL_DEVICE, DS_NULL_DEVICE, DS_NULL_DEVICE, [LIFE_DESCRIPTOR] = life};
    ds_program program = {
        .argv = argv,
        .descriptors = descriptors,
        .descriptor_count = DS_COUNT(descriptors),
        .detached = true,
    };

    pid_t child = ds_process_start(&program, err);
    close(life);
    return child != 0;
}

/* Where Linux groups processes by session, niceness counts only within one, so the group needs it too. */
static void give_way(void)
{
    if (getpriority(PRIO_PROCESS, 0) < BACKGROUND_NICENESS)
        setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);

    FILE *group = fopen("/proc/self/autogroup", "we");
    if (!group)
        return;
    fprintf(group, "%d", BACKGROUND_NICENESS);
    fclose(group);
}

int ds_job_settle_in(void)
{
    /* A program that the job starts must not keep it alive. */
    if (fcntl(LIFE_DESCRIPTOR, F_SETFD, FD_CLOEXEC))
        return -1;

    give_way();
    return LIFE_DESCRIPTOR;
}
