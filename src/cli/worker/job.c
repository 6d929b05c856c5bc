/* A worker as a job: its record, its place in the queue, and detaching. */
#include "cli/worker/job.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/process.h"
#include "cli/frame.h"

#define JOB_VARIABLE "DIMSCOPE_JOB"
enum { LIFE_DESCRIPTOR = 3, BACKGROUND_NICENESS = 10, LONGEST_LOG = 32768, QUEUE_POLL_MICROSECONDS = 50000 };

struct ds_job {
    ds_store *store;
    ds_job_record record;
    int life;
    ds_buffer log;
    char activity[sizeof((ds_error *)0)->message];
    ds_host host;
    double saved_at;
    bool unsaved_lines;
};

static bool save(struct ds_job *job, ds_error *err)
{
    job->record.log = ds_buffer_string(&job->log);
    job->record.activity = job->activity;
    job->saved_at = ds_clock();
    job->unsaved_lines = false;
    return ds_record_put(job->store, &ds_job_type, &job->record, err);
}

/* Work goes on if its progress cannot be recorded; it fails when its result cannot. */
static void save_after(struct ds_job *job, double seconds)
{
    ds_error ignored;
    if (ds_clock() - job->saved_at >= seconds)
        save(job, &ignored);
}

static void on_report(void *listener, double fraction, double seconds_left, const char *activity)
{
    struct ds_job *job = listener;
    job->record.fraction = fraction;
    job->record.seconds_left = seconds_left;
    snprintf(job->activity, sizeof job->activity, "%s", activity);
    save_after(job, job->unsaved_lines ? 0.1 : 1);
}

static void add_line(struct ds_job *job, const char *line)
{
    ds_buffer *log = &job->log;
    ds_buffer_text(log, line);
    ds_buffer_text(log, "\n");
    if (log->size > LONGEST_LOG && !log->failed) {
        const char *kept = strchr(log->data + log->size - LONGEST_LOG / 2, '\n') + 1;
        log->size -= (size_t)(kept - log->data);
        memmove(log->data, kept, log->size + 1);
    }
    job->unsaved_lines = true;
}

static void on_line(void *listener, const char *line)
{
    add_line(listener, line);
    save_after(listener, 0.1);
}

static void attach(ds_call *call, struct ds_job *job)
{
    job->store = call->store;
    job->record.pid = (uint64_t)getpid();
    job->host = ds_machine_host();
    job->record.host = job->host.text;
    call->job = job;
    call->reporter->listener = job;
    call->reporter->on_report = on_report;
    call->reporter->on_line = on_line;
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

bool ds_job_adopt(ds_call *call, ds_error *err)
{
    const char *variable = getenv(JOB_VARIABLE);
    uint64_t id = 0;
    if (!variable || !ds_parse_count(variable, &id))
        return true;
    unsetenv(JOB_VARIABLE);
    fcntl(LIFE_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    give_way();
    ds_job_record *record = NULL;
    struct ds_job *job = ds_new(&call->arena, struct ds_job, 1, err);
    if (!job || !ds_call_store(call, DS_WRITE, err) ||
        !ds_record_get(call->store, &ds_job_type, DS_KEY(id), &call->arena, &record, err))
        return false;
    if (!record)
        return ds_fail(err, "there is no job %s", variable);
    *job = (struct ds_job){.record = *record, .life = LIFE_DESCRIPTOR};
    ds_buffer_text(&job->log, record->log);
    attach(call, job);
    return save(job, err);
}

/* The call as words again, without --store and --background. */
static bool spell(ds_call *call, ds_job_record *record, ds_error *err)
{
    const char **words =
        ds_new(&call->arena, const char *, 2 * call->given_count + call->operand_count + 3, err);
    char *name = ds_arena_text(&call->arena, call->name, err);
    if (!words || !name)
        return false;
    size_t count = 0, plain = 0;
    while (name)
        words[count++] = strsep(&name, " ");
    while (plain < call->operand_count && *call->operands[plain] != '-')
        words[count++] = call->operands[plain++];
    for (const ds_given *given = call->given; given < call->given + call->given_count; given++) {
        if (!strcmp(given->option->name, "store") || !strcmp(given->option->name, "background"))
            continue;
        if (!(words[count++] = ds_arena_format(&call->arena, err, "--%s", given->option->name)))
            return false;
        if (given->option->value)
            words[count++] = given->value;
    }
    if (plain < call->operand_count)
        words[count++] = "--";
    while (plain < call->operand_count)
        words[count++] = call->operands[plain++];
    record->words = words;
    record->word_count = count;
    return true;
}

static struct ds_job *add_job(ds_call *call, const ds_job_plan *plan, ds_error *err)
{
    struct ds_job *job = ds_new(&call->arena, struct ds_job, 1, err);
    char *directory = ds_new(&call->arena, char, PATH_MAX, err);
    if (!job || !directory || !ds_call_store(call, DS_WRITE, err))
        return NULL;
    job->record = (ds_job_record){
        .state = plan->task_count ? DS_JOB_RUNNING : DS_JOB_QUEUED,
        .started = plan->task_count ? (uint64_t)time(NULL) : 0,
        .array = plan->array,
        .task_count = plan->task_count,
        .tasks = plan->tasks,
        .directory = getcwd(directory, PATH_MAX),
        .model_count = plan->model_count,
        .models = plan->models,
        .created = (uint64_t)time(NULL),
        .seconds_left = plan->seconds > 0 ? plan->seconds : NAN,
    };
    return spell(call, &job->record, err) && ds_job_add(call->store, &job->record, &job->life, err) ? job
                                                                                                    : NULL;
}

static bool detach(ds_call *call, const ds_job_record *record, int life, ds_error *err)
{
    const char **argv = ds_new(&call->arena, const char *, record->word_count + 4, err);
    const char *id = ds_arena_format(&call->arena, err, "%llu", (unsigned long long)record->id);
    if (!argv || !id)
        return false;
    argv[0] = ds_part_path(DS_WORKER_PROGRAM);
    argv[1] = "-s";
    argv[2] = call->store_path;
    memcpy(argv + 3, record->words, record->word_count * sizeof *argv);
    setenv(JOB_VARIABLE, id, 1);
    const int descriptors[] = {DS_NULL_DEVICE, DS_NULL_DEVICE, DS_NULL_DEVICE, [LIFE_DESCRIPTOR] = life};
    pid_t child = ds_process_start(&(ds_program){argv, NULL, descriptors, DS_COUNT(descriptors), true}, err);
    unsetenv(JOB_VARIABLE);
    close(life);
    return child != 0;
}

static bool start_detached(ds_call *call, const struct ds_job *job, ds_error *err)
{
    if (!detach(call, &job->record, job->life, err))
        return false;
    ds_note(call->progress, "started job %llu; `dimscope jobs` shows it, and `dimscope jobs wait` waits",
            (unsigned long long)job->record.id);
    return true;
}

static bool wait_for_turn(ds_call *call, ds_error *err)
{
    struct ds_job *job = call->job;
    if (!ds_job_is_first(call->store, job->record.id)) {
        ds_note(call->progress, "waiting for earlier jobs to end");
        if (!save(job, err))
            return false;
    }
    while (!ds_job_is_first(call->store, job->record.id) && !ds_caught_signal())
        usleep(QUEUE_POLL_MICROSECONDS);
    if (ds_caught_signal()) {
        ds_error_set(err, DS_CANCELLED, "cancelled");
        return false;
    }
    job->record.state = DS_JOB_RUNNING;
    job->record.started = (uint64_t)time(NULL);
    return save(job, err);
}

bool ds_call_become_job(ds_call *call, const ds_job_plan *plan, bool *here, ds_error *err)
{
    *here = false;
    if (!call->job) {
        struct ds_job *job = add_job(call, plan, err);
        if (!job)
            return false;
        if (ds_call_has(call, "background") || plan->task_count)
            return start_detached(call, job, err);
        attach(call, job);
    }
    /* The plan may live in a study that the command is about to replace. */
    ds_job_record *record = &call->job->record;
    record->models = ds_arena_copy(&call->arena, plan->models, plan->model_count * sizeof *plan->models, err);
    record->model_count = record->models ? plan->model_count : 0;
    if (!record->models || !wait_for_turn(call, err))
        return false;
    ds_reporter_expect(call->reporter, plan->seconds);
    *here = true;
    return true;
}

static void record_outcome(struct ds_job *job, bool ok, const ds_error *err)
{
    ds_job_record *record = &job->record;
    record->state = ok ? DS_JOB_DONE : err->kind == DS_CANCELLED ? DS_JOB_CANCELLED : DS_JOB_FAILED;
    record->ended = (uint64_t)time(NULL);
    record->seconds_left = NAN;
    record->fraction = ok ? 1 : record->fraction;
    snprintf(job->activity, sizeof job->activity, "%s", record->state == DS_JOB_FAILED ? err->message : "");
    if (!ok)
        add_line(job, err->message);
    save_after(job, 0);
}

void ds_job_end(ds_call *call, bool ok, const ds_error *err)
{
    struct ds_job *job = call->job;
    if (!job)
        return;
    /* A signal may be a logout, which must not end the work on the cluster; `jobs cancel` does that. */
    if (!ok && err->kind == DS_CANCELLED && job->record.task_count)
        save_after(job, 0);
    else
        record_outcome(job, ok, err);
    ds_buffer_free(&job->log);
    call->reporter->on_line = NULL;
    call->reporter->on_report = NULL;
}
