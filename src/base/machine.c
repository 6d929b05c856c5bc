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

/* A thread reserves 128 MiB for OpenBLAS, which hangs if it cannot, and more for its stack and heap. */
static const double ADDRESSES_PER_THREAD = 200 << 20;
/* Threads may take one part in this many of the free addresses. The rest is for the work. */
static const double ADDRESS_PARTS = 3;
static const double KIB = 1024;

/* Where a version of cgroups keeps one limit. */
typedef struct {
    const char *mount;
    const char *controller; /* what comes before the group's path in /proc/self/cgroup */
    const char *limit_file;
    const char *period_file; /* NULL unless the limit is to be divided by what this holds */
} cgroup_setting;

static const cgroup_setting CPU_V2 = {"/sys/fs/cgroup", "0::", "cpu.max", NULL};
static const cgroup_setting CPU_V1 = {"/sys/fs/cgroup/cpu", "cpuacct:", "cpu.cfs_quota_us",
                                      "cpu.cfs_period_us"};
static const cgroup_setting MEMORY_V2 = {"/sys/fs/cgroup", "0::", "memory.max", NULL};
static const cgroup_setting MEMORY_V1 = {"/sys/fs/cgroup/memory", ":memory:", "memory.limit_in_bytes", NULL};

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

/* From a line such as "VmSize: 1234 kB". */
static double read_bytes(const char *path, const char *field, double otherwise)
{
    char line[PATH_MAX];
    const char *value = find_line(path, field, line);
    if (!value)
        return otherwise;
    return KIB * strtod(value, NULL);
}

/* A limit file holds "max", -1, a number, or a quota and its period. */
static double read_limit(const char *folder, const char *name)
{
    char path[PATH_MAX];
    char line[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!find_line(path, "", line))
        return INFINITY;

    char *rest = NULL;
    double limit = strtod(line, &rest);
    double period = strtod(rest, NULL);
    return limit > 0 ? limit / fmax(period, 1) : INFINITY;
}

/* The tightest limit from this process's cgroup up to the root. */
static double cgroup_limit(const cgroup_setting *setting)
{
    char line[PATH_MAX];
    char folder[PATH_MAX];
    const char *group = find_line("/proc/self/cgroup", setting->controller, line);
    snprintf(folder, sizeof folder, "%s%s", setting->mount, group ? group : "");

    double least = INFINITY;
    while (strlen(folder) >= strlen(setting->mount)) {
        double limit = read_limit(folder, setting->limit_file);
        if (setting->period_file && isfinite(limit))
            limit /= read_limit(folder, setting->period_file);
        least = fmin(least, limit);

        *strrchr(folder, '/') = '\0';
    }
    return least;
}

/* What `ulimit -v` still allows. */
static double free_addresses(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - read_bytes("/proc/self/status", "VmSize:", 0);
}

static double allowed_cpus(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return (double)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT(&allowed);
}

static double slurm_cpus(void)
{
    const char *text = getenv("SLURM_CPUS_PER_TASK");
    uint64_t granted = 0;
    if (!text || !ds_parse_count(text, &granted))
        return INFINITY;
    return (double)granted;
}

size_t ds_machine_threads(void)
{
    double threads = allowed_cpus();
    threads = fmin(threads, cgroup_limit(&CPU_V2));
    threads = fmin(threads, cgroup_limit(&CPU_V1));
    threads = fmin(threads, slurm_cpus());
    threads = fmin(threads, floor(free_addresses() / (ADDRESS_PARTS * ADDRESSES_PER_THREAD)));
    return (size_t)fmax(1, ceil(threads));
}

uint64_t ds_machine_memory(size_t threads)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);

    double bytes = read_bytes("/proc/meminfo", "MemAvailable:", installed);
    bytes = fmin(bytes, cgroup_limit(&MEMORY_V2));
    bytes = fmin(bytes, cgroup_limit(&MEMORY_V1));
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
