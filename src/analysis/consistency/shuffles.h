/* Whether random labels would relate consistency to u as strongly as the real ones. */
#ifndef DIMSCOPE_ANALYSIS_CONSISTENCY_SHUFFLES_H
#define DIMSCOPE_ANALYSIS_CONSISTENCY_SHUFFLES_H

#include "analysis/common/labelling.h"
#include "analysis/common/within.h"

/* Makes within->pooled pass that test too. */
bool ds_test_by_shuffled_labels(ds_run *run, const ds_image_label *label, ds_within *within,
                                const ds_progress *progress);

#endif
