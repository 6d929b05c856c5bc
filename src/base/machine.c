#include "base/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

/* Leaves in `line` the first line of the file that holds `needle`, and points behind the needle. */
static char *find_line(const char *path, const char *needle, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *found = NULL;
    while (!found && fgets(line, PATH_MAX, file))
        found = strstr(line, needle);
    fclose(file);
    if (!found)
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    return found + strlen(needle);
}

/* A limit file holds "max", -1, a number, or a quota and its period. */
static double read_limit(const char *folder, const char *name)
{
    char path[PATH_MAX], line[PATH_MAX], *rest = NULL;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!find_line(path, "", line))
        return INFINITY;
    double limit = strtod(line, &rest), period = strtod(rest, NULL);
    return limit > 0 ? limit / fmax(period, 1) : INFINITY;
}

/* The tightest limit from this process's cgroup up to the root. */
static double cgroup_limit(const char *mount, const char *controller, const char *name, const char *period)
{
    char line[PATH_MAX], folder[PATH_MAX];
    const char *group = find_line("/proc/self/cgroup", controller, line);
    snprintf(folder, sizeof folder, "%s%s", mount, group ? group : "");
    double least = INFINITY;
    while (strlen(folder) >= strlen(mount)) {
        double limit = read_limit(folder, name);
        if (period && isfinite(limit))
            limit /= read_limit(folder, period);
        least = fmin(least, limit);
        *strrchr(folder, '/') = '\0';
    }
    return least;
}

/* A thread reserves 128 MiB for OpenBLAS, which hangs if it cannot, and more for its stack and heap. */
static const double ADDRESSES_PER_THREAD = 200 << 20;

/* What `ulimit -v` still allows. */
static double free_addresses(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    char line[PATH_MAX];
    const char *mapped = find_line("/proc/self/status", "VmSize:", line);
    return (double)limit.rlim_cur - (mapped ? 1024 * strtod(mapped, NULL) : 0);
}

size_t ds_machine_threads(void)
{
    cpu_set_t allowed;
    double threads = sched_getaffinity(0, sizeof allowed, &allowed) ? (double)sysconf(_SC_NPROCESSORS_ONLN)
                                                                    : CPU_COUNT(&allowed);
    threads = fmin(threads, cgroup_limit("/sys/fs/cgroup", "0::", "cpu.max", NULL));
    threads = fmin(threads,
                   cgroup_limit("/sys/fs/cgroup/cpu", "cpuacct:", "cpu.cfs_quota_us", "cpu.cfs_period_us"));
    threads = fmin(threads, floor(free_addresses() / (3 * ADDRESSES_PER_THREAD)));
    const char *slurm = getenv("SLURM_CPUS_PER_TASK");
    uint64_t granted = 0;
    if (slurm && ds_parse_count(slurm, &granted))
        threads = fmin(threads, (double)granted);
    return (size_t)fmax(1, ceil(threads));
}

uint64_t ds_machine_memory(size_t threads)
{
    char line[PATH_MAX];
    const char *available = find_line("/proc/meminfo", "MemAvailable:", line);
    double bytes = available ? 1024 * strtod(available, NULL)
                             : (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = fmin(bytes, cgroup_limit("/sys/fs/cgroup", "0::", "memory.max", NULL));
    bytes = fmin(bytes, cgroup_limit("/sys/fs/cgroup/memory", ":memory:", "memory.limit_in_bytes", NULL));
    bytes = fmin(bytes, free_addresses() - (double)threads * ADDRESSES_PER_THREAD);
    return (uint64_t)fmax(bytes, 0);
}

ds_host ds_machine_host(void)
{
    ds_host host = {""};
    gethostname(host.text, HOST_NAME_MAX);
    return host;
}

double ds_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
