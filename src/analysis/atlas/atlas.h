/* What the parts of the atlas share. */
#ifndef DIMSCOPE_ANALYSIS_ATLAS_ATLAS_H
#define DIMSCOPE_ANALYSIS_ATLAS_ATLAS_H

#include "analysis/clusters/concepts.h"

#define CONCEPT_NAME_COLUMN DS_TEXT("name", "that of its representative")

typedef struct {
    ds_concepts concepts;
    size_t count;                /* the first concepts, which enough networks have */
    const char **top_categories; /* of each one's consensus */
} ds_atlas;

/* consensus.c: sets top_categories, adds the table `top`, and writes the file of --embedding. */
bool ds_atlas_describe(ds_run *run, ds_atlas *atlas, ds_table *top);
/* holders.c: the tables and charts of which models have each concept. */
bool ds_atlas_map(ds_run *run, const ds_atlas *atlas);

#endif
