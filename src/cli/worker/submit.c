#include "cli/worker/submit.h"

#include <string.h>

#include "base/small.h"
#include "cli/frame.h"

static void show_options(ds_call *call, ds_job_request *request)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const ds_option *option = call->given[i].option;
        if (!strcmp(option->name, "store") || !strcmp(option->name, "background"))
            continue;

        const char *value = option->value ? call->given[i].value : NULL;
        ds_job_request_show_option(request, option->name, value, &call->arena);
    }
}

/* The call as a user could type it again, without --store and --background. */
static void show_call(ds_call *call, ds_job_request *request)
{
    ds_arena *arena = &call->arena;
    size_t shown = 0;

    ds_job_request_show(request, call->name, arena);
    while (shown < call->operand_count && *call->operands[shown] != '-')
        ds_job_request_show(request, call->operands[shown++], arena);

    show_options(call, request);

    if (shown < call->operand_count)
        ds_job_request_show(request, "--", arena);
    while (shown < call->operand_count)
        ds_job_request_show(request, call->operands[shown++], arena);
}

bool ds_call_read_job(ds_call *call, ds_job_request *request, ds_error *err)
{
    if (!call->command->read_job(call, request, err))
        return false;

    if (!ds_call_read_allowance(call, request, err))
        return false;
    if (!ds_call_count(call, "rank", 1, SIZE_MAX, &request->rank, err))
        return false;

    show_call(call, request);
    return true;
}

/* Release 0.1 stored a job as its command's words, which still mean what they did. */
static bool migrate(ds_call *old, const ds_job_record *record, ds_job_request *request, ds_error *err)
{
    int argc = (int)record->word_count + 1;
    char **argv = ds_few(&old->arena, char *, argc + 1);
    argv[0] = "dimscope";
    for (int i = 1; i < argc; i++)
        argv[i] = ds_copy_text(&old->arena, record->words[i - 1]);

    ds_found_command found = ds_find_command(argc, argv);
    if (!found.listed || !found.listed->command || !found.listed->command->read_job)
        return ds_fail(err, "this version of dimscope has no job of the kind '%s'", record->kind);

    old->name = found.listed->name;
    old->command = found.listed->command;
    if (!ds_parse(old, argc, argv, found, err))
        return false;
    if (!ds_check_operands(old, err))
        return false;
    return ds_call_read_job(old, request, err);
}

bool ds_call_stored_job(ds_call *call, const ds_job_record *record, ds_job_request *request, ds_error *err)
{
    if (record->request_size)
        return ds_job_request_read(request, record->request, record->request_size, &call->arena, err);

    /* The request has to outlive the old call, which therefore borrows the arena. */
    ds_call old = {.arena = call->arena, .progress = call->progress};
    bool ok = migrate(&old, record, request, err);
    call->arena = old.arena;
    return ok;
}

ds_job_mode ds_call_job_mode(const ds_call *call)
{
    if (ds_call_has(call, "dry-run"))
        return DS_RUN_DRY;
    if (ds_call_has(call, "background"))
        return DS_RUN_DETACHED;
    return DS_RUN_HERE;
}

static void start_timing(void *reporter, double seconds)
{
    ds_reporter_expect(reporter, seconds);
}

ds_job_caller ds_call_as_caller(ds_call *call)
{
    return (ds_job_caller){
        .store = call->store,
        .arena = &call->arena,
        .progress = call->progress,
        .on_start = start_timing,
    };
}

bool ds_call_submit(ds_call *call, const ds_job_request *request, ds_job_mode mode, void **outcome,
                    ds_error *err)
{
    ds_job_answer answer;
    bool ok = ds_job_submit(request, mode, ds_call_as_caller(call), &answer, err);

    ds_study_free(call->study);
    call->study = answer.study;

    if (ok && answer.preview)
        fputs(answer.preview, stdout);
    if (outcome)
        *outcome = answer.outcome;
    return ok;
}
