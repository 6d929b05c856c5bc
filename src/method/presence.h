/* Whether one embedding holds a column of another at all: whole, in pieces, or mixed with others. All of it
 * is on centred columns, and comes from the cosines that their match has. */
#ifndef DIMSCOPE_METHOD_PRESENCE_H
#define DIMSCOPE_METHOD_PRESENCE_H

#include "method/pair.h"

/* The share of a column's variance from which it counts as held. */
#define DS_HELD_FROM 0.5

/* These values are stored. */
typedef enum {
    DS_RELATION_UNKNOWN, /* the column is constant, or there are too few images for the other's width */
    DS_SAME,             /* one column gives half its variance */
    DS_SPLIT,            /* else a non-negative sum of columns does */
    DS_MIXED,            /* else any sum does */
    DS_ABSENT,
} ds_relation_kind;

/* How another embedding holds each column. */
typedef struct {
    float *presence;       /* the adjusted R² on all its columns, or NaN */
    uint8_t *relation;     /* a ds_relation_kind */
    uint16_t *piece_count; /* 1 for DS_SAME, more for DS_SPLIT, else 0 */
    size_t piece_total;
    uint16_t *pieces; /* each column's in turn, the largest first */
} ds_holdings;

/* What is needed of each embedding, however many it meets. */
typedef struct {
    size_t rows, width;
    double *sums;
    double *inverse_spread; /* 1 over each column's length once centred, or 0 if it is constant */

    size_t rank;
    double *correlations; /* width × width */
    double
        *whitening; /* likewise: turns correlations with the columns into those with an orthonormal basis */
} ds_span;

bool ds_span_start(ds_span *span, size_t most, ds_arena *arena, ds_error *err);
uint64_t ds_span_bytes(size_t most);
/* The first group of fields, which is enough for ds_centred_r2. */
void ds_span_centre(ds_span *span, const ds_unit_columns *columns);
/* Then the others. */
void ds_span_factor(ds_span *span, const ds_unit_columns *columns, ds_matcher *matcher);
/* The last two, for a span whose rows, width, inverse_spread and correlations were set by other means. */
void ds_span_whiten(ds_span *span);

/* The presence of `count` columns, from a row each of correlations with the holder's. `projections` is
 * scratch of that size. NaN with too few rows for the holder's rank. */
void ds_span_presence(const ds_span *holder, const double *correlations, size_t count, double *projections,
                      float *presence);

/* The squared correlation of column i of `a` with column j of `b`, from their cos². It is 0 if they correlate
 * negatively, and NaN if the first is constant. */
double ds_centred_r2(const ds_span *a, size_t i, const ds_span *b, size_t j, double cos2);

/* One thread's workspace. */
typedef struct ds_presence_meter ds_presence_meter;

ds_presence_meter *ds_presence_meter_new(size_t most, ds_arena *arena, ds_error *err);
uint64_t ds_presence_meter_bytes(size_t most);

/* How the other side holds the columns of `side`, after ds_matcher_compare on the two. `holdings` has room
 * for each column, and for the product of the widths in `pieces`. */
void ds_measure_presence(ds_presence_meter *meter, const ds_matcher *matcher, const ds_span *const spans[2],
                         size_t side, ds_holdings *holdings);

#endif
