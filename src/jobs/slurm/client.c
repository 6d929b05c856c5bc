/* sbatch, squeue and scancel. */
#include "jobs/slurm/slurm.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/process.h"
#include "base/small.h"

enum { STREAMS = 3, MOST_WORDS = 16 };

/* Without its last line ends. */
static void read_back(int descriptor, ds_buffer *out)
{
    char piece[BUFSIZ];

    while (!out->failed) {
        ssize_t size = pread(descriptor, piece, sizeof piece, (off_t)out->size);
        if (size <= 0)
            break;
        ds_buffer_add(out, piece, (size_t)size);
    }

    while (out->size && out->data[out->size - 1] == '\n') {
        out->size--;
        out->data[out->size] = '\0';
    }
}

/* A profile's SQUEUE_PARTITION or the like would hide the array, which would then pass for ended. */
static char **unfiltered_environment(ds_arena *arena)
{
    char **kept = NULL;
    size_t count = 0;

    for (char **variable = environ; *variable; variable++)
        if (!ds_text_starts(*variable, "SQUEUE_") && !ds_text_starts(*variable, "SCANCEL_"))
            ds_append(arena, kept, count, *variable);
    ds_append(arena, kept, count, NULL);
    return kept;
}

static bool spawn_and_wait(const char *const *argv, const int streams[STREAMS], int *status, ds_error *err)
{
    ds_arena arena = {0};
    ds_program program = {
        .argv = argv,
        .environment = unfiltered_environment(&arena),
        .descriptors = streams,
        .descriptor_count = STREAMS,
    };
    pid_t child = ds_process_start(&program, err);
    ds_arena_free(&arena);

    if (!child)
        return ds_fail(err, "%s; is this a host of a Slurm cluster?", err->message);
    return ds_process_wait(child, status, err);
}

/* With what the program wrote to stderr, on one line. */
static bool fail_as_it_did(const char *program, int errors, ds_error *err)
{
    ds_buffer said = {0};
    read_back(errors, &said);
    for (size_t i = 0; i < said.size; i++)
        if (said.data[i] == '\n')
            said.data[i] = ' ';

    ds_error_set(err, DS_FAILURE, "%s", said.size ? said.data : program);
    ds_buffer_free(&said);
    return false;
}

static bool run_on_streams(const char *const *argv, const int streams[STREAMS], const char *input,
                           ds_buffer *output, ds_error *err)
{
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] < 0)
            return ds_fail_errno(err, "cannot run %s", argv[0]);
    if (pwrite(streams[STDIN_FILENO], input, strlen(input), 0) != (ssize_t)strlen(input))
        return ds_fail_errno(err, "cannot run %s", argv[0]);

    int status = 0;
    if (!spawn_and_wait(argv, streams, &status, err))
        return false;
    if (status)
        return fail_as_it_did(argv[0], streams[STDERR_FILENO], err);

    read_back(streams[STDOUT_FILENO], output);
    return ds_buffer_check(output, err);
}

static bool run(const char *const *argv, const char *input, ds_buffer *output, ds_error *err)
{
    int streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        streams[i] = memfd_create(argv[0], MFD_CLOEXEC);

    bool ok = run_on_streams(argv, streams, input, output, err);

    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return ok;
}

/* It is the last line, since a site's own messages may come first. */
static const char *read_array_name(const char *output, ds_arena *arena, ds_error *err)
{
    const char *line_end = strrchr(output, '\n');
    const char *last = line_end ? line_end + 1 : output;
    size_t digits = strspn(last, "0123456789");

    if (digits && (!last[digits] || last[digits] == ';'))
        return ds_copy_text(arena, last);

    ds_error_set(err, DS_FAILURE, "sbatch gave no job number, but '%s'", output);
    return NULL;
}

const char *ds_slurm_submit(const char *script, const ds_slurm_setup *setup, ds_arena *arena, ds_error *err)
{
    const char **words = NULL;
    size_t count = 0;
    ds_append(arena, words, count, "sbatch");
    ds_append(arena, words, count, "--parsable");

    /* A profile's SBATCH_ACCOUNT or the like would override the script, but not the command line. */
    for (size_t i = 0; i < setup->option_count; i++)
        if (!strpbrk(setup->options[i], DS_SBATCH_SPECIALS))
            ds_append(arena, words, count, setup->options[i]);
    ds_append(arena, words, count, NULL);

    ds_buffer output = {0};
    const char *array = NULL;
    if (run(words, script, &output, err))
        array = read_array_name(ds_buffer_string(&output), arena, err);
    else
        ds_error_locate(err, "nothing was submitted");

    ds_buffer_free(&output);
    return array;
}

/* Runs a command with the array as its last operand. */
static bool run_on(const char *const *command, size_t count, const char *array, ds_buffer *output,
                   ds_error *err)
{
    char id[32];
    snprintf(id, sizeof id, "%.*s", (int)strcspn(array, ";"), array);

    const char *words[MOST_WORDS] = {0};
    memcpy(words, command, count * sizeof *words);
    words[count++] = id;

    const char *cluster = strchr(array, ';');
    if (cluster) {
        words[count++] = "--clusters";
        words[count++] = cluster + 1;
    }

    if (run(words, "", output, err))
        return true;

    /* Slurm forgets a job some minutes after its end. */
    return strstr(err->message, "Invalid job id") != NULL;
}

bool ds_slurm_cancel(const char *array, ds_error *err)
{
    ds_buffer output = {0};
    bool ok = run_on((const char *[]){"scancel"}, 1, array, &output, err);
    ds_buffer_free(&output);
    return ok;
}

static void count_state(const char *state, ds_slurm_status *status)
{
    static const char *const mishaps[] = {"BOOT_FAIL", "CANCELLED",     "DEADLINE",  "FAILED",
                                          "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};

    if (!*state || ds_text_starts(state, "CLUSTER:") || !strcmp(state, "COMPLETED"))
        return;

    for (size_t i = 0; i < DS_COUNT(mishaps); i++) {
        if (!strcmp(state, mishaps[i])) {
            snprintf(status->mishap, sizeof status->mishap, "%s", state);
            return;
        }
    }

    if (!strcmp(state, "RUNNING"))
        status->running++;
    else
        status->waiting++;
}

bool ds_slurm_ask(const char *array, ds_slurm_status *status, ds_error *err)
{
    const char *words[] = {"squeue", "--noheader", "--array", "--states=all", "--format=%T", "--jobs"};
    ds_buffer output = {0};
    bool ok = run_on(words, DS_COUNT(words), array, &output, err);

    *status = (ds_slurm_status){0};
    for (char *rest = output.data; ok && rest;)
        count_state(strsep(&rest, "\n"), status);

    ds_buffer_free(&output);
    return ok;
}
