/* dimscope-worker: the commands that compute or write. dimscope starts it. */
#include <gsl/gsl_errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/frame.h"
#include "math/blas.h"

#define FRONT(symbol, name, summary) {name, summary, NULL},
#define WORKER(symbol, name, summary) {name, summary, &ds_command_##symbol},
const ds_listed_command ds_commands[] = {
#include "cli/commands.def"
#include "cli/unlisted_commands.def"
};
const size_t ds_command_count = DS_COUNT(ds_commands);

/* OpenBLAS before 0.3.25 takes some recent Intel CPUs for a Prescott, and reads its settings only once. */
static void restart_if_misjudged(char **argv)
{
#ifdef __x86_64__
    if (strcmp(ds_blas_core(), "Prescott") != 0 || getenv("OPENBLAS_CORETYPE") ||
        !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return;
    setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 1);
    execv(ds_part_path(DS_WORKER_PROGRAM), argv);
#else
    (void)argv;
#endif
}

int main(int argc, char **argv)
{
    ds_found_command found = ds_find_command(argc, argv);
    if (!found.listed || !found.listed->command) {
        fputs("dimscope-worker: not one of its commands; run dimscope instead\n", stderr);
        return DS_EXIT_USAGE;
    }

    restart_if_misjudged(argv);
    ds_blas_use_one_thread();
    gsl_set_error_handler_off();
    ds_catch_signals();
    return ds_call_main(argc, argv, found, NULL);
}
