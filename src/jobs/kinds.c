/* From a request to its kind. */
#include <string.h>

#include "jobs/engine.h"

#define KIND(name) &ds_##name##_kind,
static const ds_job_kind *const KINDS[] = {
#include "jobs/kinds.def"
};

static const ds_job_kind *find_kind(const char *name)
{
    for (size_t i = 0; i < DS_COUNT(KINDS); i++)
        if (!strcmp(KINDS[i]->form->name, name))
            return KINDS[i];
    return NULL;
}

static const ds_job_form *find_form(const char *name)
{
    const ds_job_kind *kind = find_kind(name);

    return kind ? kind->form : NULL;
}

const ds_job_kind *ds_job_kind_of(const ds_job_request *request)
{
    return find_kind(request->form->name);
}

bool ds_job_request_read(ds_job_request *request, const void *bytes, size_t size, ds_arena *arena,
                         ds_error *err)
{
    return ds_job_request_decode(request, bytes, size, find_form, arena, err);
}
