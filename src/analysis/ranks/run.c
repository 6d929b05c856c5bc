/* Whether the order of models holds at other ranks. */
#include "analysis/common/other_study.h"

enum { FEWEST_SHARED = 3 };

static bool add_rank(ds_run *run, ds_study_agreement *agreement, size_t rank)
{
    ds_study *other = ds_study_load(run->study->store, rank, run->err);
    if (!other)
        return false;

    bool ok = true;
    if (ds_run_count_shared(run, other) >= FEWEST_SHARED)
        ok = ds_agreement_add(run, agreement, other, ds_run_text(run, "rank_%zu", rank),
                              ds_run_text(run, "at rank %zu", rank));

    ds_study_free(other);
    return ok;
}

bool ds_analyze_ranks(ds_run *run)
{
    ds_study_agreement agreement;
    if (!ds_agreement_start(run, &agreement))
        return false;

    for (size_t i = 0; i < run->study->rank_count; i++) {
        size_t rank = run->study->ranks[i];
        if (rank != run->study->rank && !add_rank(run, &agreement, rank))
            return false;
    }
    if (!agreement.overall->row_count)
        return ds_fail(run->err,
                       "analyze ranks needs 3 models that vote and have scores at a second rank; see "
                       "`dimscope compute --rank R`");

    ds_agreement_finish(run, &agreement);
    return true;
}
