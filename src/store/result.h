/* The stored results of analyses: a small record, and behind it the tables and charts. */
#ifndef DIMSCOPE_STORE_RESULT_H
#define DIMSCOPE_STORE_RESULT_H

#include "chart/chart.h"
#include "store/record.h"
#include "table/table.h"

typedef struct {
    const char *name, *value;
} ds_setting;

/* Some rows of a table within a result's content. Stored as it stands: all fields are 8 bytes wide. */
typedef struct {
    uint64_t offset, size, row_count;
    double least, most; /* of their first column */
} ds_result_page;

typedef struct {
    DS_KEYED_BY(analysis, rank, request); /* hashes of the name and of the options, and the rank */
    ds_provenance made;
    uint64_t order; /* later results have higher ones */
    const char *where;
    size_t setting_count;
    ds_setting *settings;
    size_t note_count;
    const char **notes; /* the findings and caveats, a sentence each, the chief one first */
    ds_blob content;
    const char *unstored; /* the content's bytes, in a record from ds_result_unpack */

    /* The longest table that no chart draws and that starts with numbers can be read a part at a time. */
    const char *paged_table;
    size_t page_count; /* 0 if there is none */
    ds_result_page *pages;
} ds_result_record;

/* Wherever a row is about a model, a dimension or an image, the columns are `model`, `dim` and `row`. */
typedef struct {
    const char *name; /* one word, for --table */
    const char *title;
    const ds_table *table;
} ds_result_table;

typedef struct {
    const char *name; /* one word, unique within the result */
    ds_chart chart;
    const ds_table *table; /* one of the result's */
} ds_result_chart;

typedef struct {
    size_t table_count; /* at least 1; the first is the one to show */
    ds_result_table *tables;
    size_t chart_count;
    ds_result_chart *charts;
} ds_result;

/* Numbers that one model cost much time to give, kept so that a run can resume, or add a model cheaply. */
typedef struct {
    DS_KEYED_BY(model, rank, subject); /* subject: a hash of what they are */
    uint64_t inputs;
    size_t count;
    double *values;
} ds_partial_record;

extern const ds_record_type ds_result_type, ds_partial_type;

/* In `arena`. Fails if the record has since been replaced. */
bool ds_result_read(ds_store *store, const ds_result_record *record, ds_result *result, ds_arena *arena,
                    ds_error *err);
/* The same, but a paged table that is among `names` ("a|b", or NULL) comes without its rows. */
bool ds_result_read_sparing(ds_store *store, const ds_result_record *record, const char *names,
                            ds_result *result, ds_arena *arena, ds_error *err);
/* For a table of such a result: its rows whose first column has `value`, among others. */
const ds_table *ds_result_read_around(ds_store *store, const ds_result_record *record,
                                      const ds_result_table *table, double value, ds_arena *arena,
                                      ds_error *err);
/* Sets record->content and record->order, puts it, and forgets that analysis's oldest results. */
bool ds_result_write(ds_store *store, ds_result_record *record, const ds_result *result, ds_error *err);

/* A result as bytes, for one that a read-only store cannot keep. The record that comes back points into
 * them, and serves ds_result_read. */
bool ds_result_pack(ds_buffer *out, ds_result_record record, ds_result result, ds_error *err);
ds_result_record *ds_result_unpack(const char *bytes, size_t size, ds_arena *arena, ds_error *err);

/* By name, or the first for NULL. Fails with DS_USAGE and the names that there are. */
const ds_result_table *ds_result_find_table(const ds_result *result, const char *name, ds_error *err);

#endif
