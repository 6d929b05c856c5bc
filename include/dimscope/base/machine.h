/* What this process may use of the machine. */
#ifndef DIMSCOPE_BASE_MACHINE_H
#define DIMSCOPE_BASE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The least of CPU affinity, the cgroup's quota and SLURM_CPUS_PER_TASK. */
size_t ds_machine_threads(void);
/* Bytes: the least of available memory, the cgroup's limit and `ulimit -v`. */
uint64_t ds_machine_memory(void);
/* Seconds on a clock that never steps. */
double ds_clock(void);

#endif
