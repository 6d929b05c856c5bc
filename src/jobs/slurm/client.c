/* sbatch, squeue and scancel. */
#include "jobs/slurm/slurm.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/process.h"

enum { STREAMS = 3, MOST_WORDS = 16 };

static void read_back(int descriptor, ds_buffer *out)
{
    char piece[4096];
    for (ssize_t size; (size = pread(descriptor, piece, sizeof piece, (off_t)out->size)) > 0 && !out->failed;)
        ds_buffer_add(out, piece, (size_t)size);
    while (out->size && out->data[out->size - 1] == '\n')
        out->data[--out->size] = '\0';
}

/* A profile's SQUEUE_PARTITION or the like would hide the array, which would then pass for ended. */
static char **unfiltered_environment(ds_arena *arena, ds_error *err)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **kept = ds_new(arena, char *, count + 1, err);
    for (size_t i = 0, at = 0; kept && i < count; i++)
        if (!ds_text_starts(environ[i], "SQUEUE_") && !ds_text_starts(environ[i], "SCANCEL_"))
            kept[at++] = environ[i];
    return kept;
}

static bool spawn_and_wait(const char *const *argv, const int streams[STREAMS], int *status, ds_error *err)
{
    ds_arena arena = {0};
    char **environment = unfiltered_environment(&arena, err);
    if (!environment)
        return false;
    pid_t child = ds_process_start(&(ds_program){argv, environment, streams, STREAMS}, err);
    ds_arena_free(&arena);
    return child ? ds_process_wait(child, status, err)
                 : ds_fail(err, "%s; is this a host of a Slurm cluster?", err->message);
}

/* If the program fails, the message is what it wrote to stderr. */
static bool run(const char *const *argv, const char *input, ds_buffer *output, ds_error *err)
{
    int streams[STREAMS], status = 0;
    bool ok = true;
    for (int i = 0; i < STREAMS; i++)
        ok &= (streams[i] = memfd_create(argv[0], MFD_CLOEXEC)) >= 0;
    ok = (ok && pwrite(streams[0], input, strlen(input), 0) == (ssize_t)strlen(input)) ||
         ds_fail_errno(err, "cannot run %s", argv[0]);
    ok = ok && spawn_and_wait(argv, streams, &status, err);
    if (ok)
        read_back(streams[status ? STDERR_FILENO : STDOUT_FILENO], output);
    for (char *end; ok && status && (end = strchr(ds_buffer_string(output), '\n'));)
        *end = ' ';
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return ok && (!status || ds_fail(err, "%s", output->size ? output->data : argv[0]));
}

const char *ds_slurm_submit(const char *script, const ds_slurm_setup *setup, ds_arena *arena, ds_error *err)
{
    const char **words = ds_new(arena, const char *, setup->option_count + 3, err);
    if (!words)
        return NULL;
    words[0] = "sbatch";
    words[1] = "--parsable";
    /* A profile's SBATCH_ACCOUNT or the like would override the script, but not the command line. */
    for (size_t i = 0, count = 2; i < setup->option_count; i++)
        if (!strpbrk(setup->options[i], " \"'#\\"))
            words[count++] = setup->options[i];
    ds_buffer output = {0};
    const char *array = NULL;
    if (!run(words, script, &output, err)) {
        ds_error_locate(err, "nothing was submitted");
    } else {
        /* A site's own messages may come first. */
        const char *text = ds_buffer_string(&output), *end = strrchr(text, '\n'),
                   *last = end ? end + 1 : text;
        size_t digits = strspn(last, "0123456789");
        if (digits && (!last[digits] || last[digits] == ';'))
            array = ds_arena_text(arena, last, err);
        else
            ds_error_set(err, DS_FAILURE, "sbatch gave no job number, but '%s'", text);
    }
    ds_buffer_free(&output);
    return array;
}

/* Runs a command with the array as its last operand. */
static bool run_on(const char *const *command, size_t count, const char *array, ds_buffer *output,
                   ds_error *err)
{
    const char *words[MOST_WORDS] = {0};
    memcpy(words, command, count * sizeof *words);
    char id[32];
    const char *cluster = strchr(array, ';');
    snprintf(id, sizeof id, "%.*s", (int)strcspn(array, ";"), array);
    words[count++] = id;
    if (cluster) {
        words[count++] = "--clusters";
        words[count++] = cluster + 1;
    }
    /* Slurm forgets a job some minutes after its end. */
    if (run(words, "", output, err))
        return true;
    ds_buffer_clear(output);
    return strstr(err->message, "Invalid job id");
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
    for (size_t i = 0; i < DS_COUNT(mishaps); i++)
        if (!strcmp(state, mishaps[i])) {
            snprintf(status->mishap, sizeof status->mishap, "%s", state);
            return;
        }
    ++*(strcmp(state, "RUNNING") ? &status->waiting : &status->running);
}

bool ds_slurm_ask(const char *array, ds_slurm_status *status, ds_error *err)
{
    const char *words[] = {"squeue", "--noheader", "--array", "--states=all", "--format=%T", "--jobs"};
    ds_buffer output = {0};
    bool ok = run_on(words, DS_COUNT(words), array, &output, err) && ds_buffer_check(&output, err);
    *status = (ds_slurm_status){0};
    for (char *rest = output.data; ok && rest;)
        count_state(strsep(&rest, "\n"), status);
    ds_buffer_free(&output);
    return ok;
}
