/* Whether the order of models holds on another store's images. */
#include "analysis/common/other_study.h"
#include "base/file.h"

/* At the run's rank or, if no model is scored at that, at the store's default. */
static ds_study *load_other(ds_run *run, ds_store *store)
{
    ds_study *other = ds_study_load(store, run->study->rank, run->err);
    if (!other || ds_run_count_shared(run, other) > 0)
        return other;

    ds_study_free(other);
    return ds_study_load(store, 0, run->err);
}

static bool compare_with(ds_run *run, ds_store *store, ds_study_agreement *agreement)
{
    ds_study *other = load_other(run, store);
    if (!other)
        return false;

    const char *where = ds_run_text(run, "in %s", ds_real_name(ds_store_path(store)).text);
    bool ok = ds_agreement_add(run, agreement, other, "other_store", where);
    ds_study_free(other);
    return ok;
}

bool ds_analyze_stores(ds_run *run)
{
    const char *path = ds_request_text(run->request, "with");
    if (ds_is_same_file(path, ds_store_path(run->study->store)))
        return ds_fail_usage(run->err, "%s is this store; --with takes another", path);

    ds_study_agreement agreement;
    if (!ds_agreement_start(run, &agreement))
        return false;

    ds_store *store = ds_store_open(path, DS_READ, run->resources.progress, run->err);
    if (!store)
        return false;
    bool ok = compare_with(run, store, &agreement);
    ds_store_close(store);

    if (ok)
        ds_agreement_finish(run, &agreement);
    return ok;
}
