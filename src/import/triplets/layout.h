/* Which cells of a file's rows are the parts of a trial, and which rows stand above the trials. */
#ifndef DIMSCOPE_IMPORT_TRIPLETS_LAYOUT_H
#define DIMSCOPE_IMPORT_TRIPLETS_LAYOUT_H

#include "format/sheet.h"
#include "import/concepts.h"

enum { DS_PART_ODD = 2, DS_PART_CHOICE, DS_TRIAL_PARTS };

/* The headings or numbers of --columns; NULL after the last. */
typedef struct {
    const char *parts[DS_TRIAL_PARTS];
} ds_asked_columns;

/* `text` may be NULL. */
bool ds_asked_columns_parse(const char *text, ds_arena *arena, ds_asked_columns *asked, ds_error *err);

typedef struct {
    size_t parts[DS_TRIAL_PARTS]; /* the pair and the odd one; or, with a choice, the three that were shown */
    size_t least_cells, most_cells;
    bool is_known; /* false while the headings of --columns have not been met */
    bool is_asked; /* through --columns */
    bool is_named; /* the header has been found, so no later row is one */
    ds_row header; /* the last row above the trials, in the arena; its count is 0 if there is none */

    const ds_asked_columns *asked;
    const ds_concept_finder *finder;
    ds_arena *arena;
} ds_trial_layout;

ds_trial_layout ds_trial_layout_start(const ds_asked_columns *asked, const ds_concept_finder *finder,
                                      ds_arena *arena);
/* Whether the row is a title or the header, which then changes the layout. */
bool ds_trial_layout_take(ds_trial_layout *layout, const ds_row *row);
/* For the comment above the first row. Fails if that could be either a header or prose. */
bool ds_trial_layout_take_comment(ds_trial_layout *layout, const ds_row *comment, ds_error *err);
/* Files that were joined with `cat` repeat it. */
bool ds_trial_layout_repeats_header(const ds_trial_layout *layout, const ds_row *row);

/* The cells of the pair and of the odd one. */
bool ds_trial_layout_cells(const ds_trial_layout *layout, const ds_row *row, const char *cells[3],
                           ds_error *err);
void ds_trial_layout_report(const ds_trial_layout *layout, const char *file, const ds_progress *progress);

#endif
