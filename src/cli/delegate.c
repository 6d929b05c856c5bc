#include "cli/delegate.h"

#include <sys/mman.h>
#include <unistd.h>

#include "cli/frame.h"
#include "cli/request.h"
#include "jobs/kinds/analysis.h"

static int make_memory_file(ds_error *err)
{
    int file = memfd_create("dimscope", MFD_CLOEXEC);

    if (file < 0)
        ds_error_set_errno(err, "cannot make a file in memory");
    return file;
}

static bool write_request(int file, const ds_job_request *request, ds_error *err)
{
    ds_buffer bytes = {0};
    bool ok = ds_job_request_encode(request, &bytes, err);

    if (ok && pwrite(file, bytes.data, bytes.size, 0) != (ssize_t)bytes.size)
        ok = ds_fail_errno(err, "cannot hand over the request");
    ds_buffer_free(&bytes);
    return ok;
}

/* `flag` may be NULL. */
static bool hand_over(ds_call *call, const ds_job_request *request, const char *flag, int output,
                      ds_error *err)
{
    int input = make_memory_file(err);
    if (input < 0)
        return false;

    const char *words[] = {"jobs", "submit", flag, NULL};
    const int streams[] = {input, output, STDERR_FILENO};
    bool ok = write_request(input, request, err);
    if (ok)
        ok = ds_run_command_on(streams, call->store_path, words, err);

    close(input);
    return ok;
}

bool ds_delegate_job(ds_call *call, const ds_job_request *request, ds_error *err)
{
    return hand_over(call, request, NULL, STDOUT_FILENO, err);
}

static bool delegate(ds_call *call, const ds_request *analysis, const char *flag, int output, ds_error *err)
{
    ds_job_request request;
    if (!ds_analysis_job_at_rank(&request, analysis, call->study->rank, &call->arena, err))
        return false;
    if (!ds_call_read_allowance(call, &request, err))
        return false;
    return hand_over(call, &request, flag, output, err);
}

bool ds_delegate_analysis(ds_call *call, const ds_request *analysis, ds_error *err)
{
    return delegate(call, analysis, NULL, STDOUT_FILENO, err);
}

static ds_result_record *read_result(int file, ds_arena *arena, ds_error *err)
{
    off_t size = lseek(file, 0, SEEK_END);
    char *bytes = ds_new(arena, char, (size_t)size, err);
    if (!bytes)
        return NULL;

    if (pread(file, bytes, (size_t)size, 0) != size) {
        ds_error_set_errno(err, "cannot read the result");
        return NULL;
    }
    return ds_result_unpack(bytes, (size_t)size, arena, err);
}

ds_result_record *ds_delegate_unstored_analysis(ds_call *call, const ds_request *analysis, ds_error *err)
{
    int output = make_memory_file(err);
    if (output < 0)
        return NULL;

    ds_result_record *result = NULL;
    if (delegate(call, analysis, "--hand-over", output, err))
        result = read_result(output, &call->arena, err);

    close(output);
    return result;
}
