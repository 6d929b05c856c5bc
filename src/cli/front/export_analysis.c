/* Has the worker compute a result that an export needs. */
#include "cli/front/export.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool run_worker(ds_call *call, const ds_request *request, const char *last_word, ds_error *err)
{
    const char **asked = ds_request_words(request, &call->arena, err);
    const char *rank = asked ? ds_arena_format(&call->arena, err, "--rank=%zu", call->study->rank) : NULL;
    size_t count = 0;
    while (rank && asked[count])
        count++;
    const char **words = rank ? ds_new(&call->arena, const char *, count + 3, err) : NULL;
    if (!words)
        return false;
    memcpy(words, asked, count * sizeof *words);
    words[count] = rank;
    words[count + 1] = last_word;
    return ds_run_command(call->store_path, words, err);
}

/* The worker inherits a file in memory, and leaves the result there. */
static ds_result_record *take_over(ds_call *call, const ds_request *request, ds_error *err)
{
    int file = memfd_create("result", 0);
    if (file < 0) {
        ds_error_set_errno(err, "cannot make room for the result");
        return NULL;
    }
    const char *option = ds_arena_format(&call->arena, err, "--hand-over=%d", file);
    bool ok = option && run_worker(call, request, option, err);
    off_t size = lseek(file, 0, SEEK_END);
    char *bytes = ok ? ds_new(&call->arena, char, (size_t)size, err) : NULL;
    ok = bytes &&
         (pread(file, bytes, (size_t)size, 0) == size || ds_fail_errno(err, "cannot read the result"));
    close(file);
    return ok ? ds_result_unpack(bytes, (size_t)size, &call->arena, err) : NULL;
}

bool ds_call_analyze(ds_call *call, ds_analysis_status *status, ds_error *err)
{
    ds_request request = status->request;
    if (!ds_store_is_read_only(call->store))
        return run_worker(call, &request, "--quiet", err) && ds_call_study(call, DS_READ, err) &&
               ds_request_status(call->study, &request, status, &call->arena, err);
    const ds_result_record *result = take_over(call, &request, err);
    if (!result)
        return false;
    if (result->made.inputs != status->inputs)
        return ds_fail(err, "%s changed during %s; run this again", call->store_path, request.analysis->name);
    status->result = result;
    status->state = DS_READY;
    return true;
}
