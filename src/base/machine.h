/* What this process may use of the machine. */
#ifndef DIMSCOPE_BASE_MACHINE_H
#define DIMSCOPE_BASE_MACHINE_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* The least of CPU affinity, the cgroup's quota, SLURM_CPUS_PER_TASK and what `ulimit -v` has room for. */
size_t ds_machine_threads(void);
/* Bytes: the least of available memory, the cgroup's limit and what the threads leave of `ulimit -v`. */
uint64_t ds_machine_memory(size_t threads);
typedef struct {
    char text[HOST_NAME_MAX + 1];
} ds_host;
ds_host ds_machine_host(void);
/* Seconds on a clock that never steps. */
double ds_clock(void);

#endif
