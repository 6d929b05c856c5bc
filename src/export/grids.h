/* Top images as files: a grid for each dimension, a contact sheet, or a dimension beside its matches. */
#ifndef DIMSCOPE_EXPORT_GRIDS_H
#define DIMSCOPE_EXPORT_GRIDS_H

#include "export/export.h"
#include "export/montage.h"

/* NULL and 0 are what was not given. */
typedef struct {
    size_t operand_count; /* with none, the dimensions are chosen from all models */
    const ds_address *operands;
    bool is_sheet, of_matches;
    ds_cap_rule cap;
    const char *where, *sort; /* of the dimensions or, with `of_matches`, of each one's matches */
    size_t limit;
    ds_montage_format format;
    /* NULL, or heat maps are wanted, and this has them made for a model that lacks them. */
    bool (*make_heat)(void *context, const ds_model *model, ds_error *err);
    void *context;
    const char *root;
    const char *output; /* a .png or .svg, or else a folder */
} ds_grid_request;

bool ds_export_grids(const ds_export *export, const ds_grid_request *request, ds_error *err);

#endif
