/* What damage means to a study, and what a repair may do about it. */
#ifndef DIMSCOPE_STUDY_REPAIR_H
#define DIMSCOPE_STUDY_REPAIR_H

#include "store/check.h"
#include "table/table.h"

/* damaged, model, rank, remedy: a row for each finding. *lost counts those that cannot be recomputed. */
ds_table *ds_damage_table(ds_store *store, const ds_store_audit *audit, size_t *lost, ds_arena *arena,
                          ds_error *err);

/* In one transaction, drops the damaged records that can be recomputed and, with `discard`, gives up what is
 * unreadable of the others. Then `audit` is made anew, in `arena`. The store must be open alone. */
bool ds_repair(ds_store *store, ds_store_audit *audit, bool discard, ds_arena *arena,
               const ds_progress *progress, ds_error *err);

#endif
