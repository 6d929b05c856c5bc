/* Figures made of pictures: one grid of top images, or many small ones side by side. */
#ifndef DIMSCOPE_EXPORT_MONTAGE_H
#define DIMSCOPE_EXPORT_MONTAGE_H

#include "analysis/analysis.h"
#include "export/stamp.h"
#include "export/tile.h"
#include "render/font.h"
#include "store/result.h"
#include "study/grid.h"
#include "table/query.h"

enum { DS_PANEL_LINES = 3 };

/* One grid. Any text may be NULL. */
typedef struct {
    const char *lines[DS_PANEL_LINES]; /* above it: whose it is, its scores, and what it shows */
    ds_top_list top;
    size_t cap;            /* per category, of a dimension's pictures; 0 for none */
    const ds_model *model; /* whose fit it shows, or NULL */
    size_t dim;
    const ds_heat *heat; /* NULL, or what to lay over its pictures */
    bool framed;
} ds_montage_panel;

typedef struct {
    const char *title, *note;
    size_t panel_count;
    ds_montage_panel *panels;
    size_t across; /* panels in a row; 0 is automatic */
    bool is_grid;  /* a single panel, with a caption under each picture */
} ds_montage;

/* How many pictures each panel shows unless --top says otherwise: the more panels, the fewer. */
size_t ds_montage_usual_top(const ds_montage *montage);

/* These fill `montage` from `arena`. */
bool ds_montage_grid(const ds_study *study, ds_address dim, ds_cap_rule rule, ds_montage *montage,
                     ds_arena *arena, ds_error *err);
/* A contact sheet of at least one dimension. */
bool ds_montage_sheet(const ds_study *study, const ds_address *dims, size_t count, ds_cap_rule rule,
                      ds_montage *montage, ds_arena *arena, ds_error *err);
/* A dimension, and then these rows of its ds_matches_table. */
bool ds_montage_matches(const ds_study *study, ds_address dim, const ds_table *matches, ds_selection rows,
                        ds_cap_rule rule, ds_montage *montage, ds_arena *arena, ds_error *err);

enum { DS_USUAL_PANELS = 24 };
/* Of the first `limit` rows for which `filter` holds. The result must not be stale. */
bool ds_montage_of_result(const ds_study *study, const ds_result_montage *kind, const ds_result *result,
                          const char *filter, size_t limit, ds_montage *montage, ds_arena *arena,
                          ds_error *err);

/* A number that is 0 is automatic. */
typedef struct {
    size_t tile;   /* a picture's side, in pixels */
    size_t top;    /* pictures in a panel */
    size_t across; /* panels in a row */
    bool plain;    /* no text, and no gaps within a panel */
    bool whole;    /* as for ds_tile */
} ds_montage_format;

/* As SVG if the path ends so, and else as PNG. Adds the panels' fits to the stamp. */
bool ds_montage_write(const char *path, const ds_montage *montage, ds_montage_format format, ds_tiles *tiles,
                      ds_font *font, ds_stamp *stamp, ds_error *err);

#endif
