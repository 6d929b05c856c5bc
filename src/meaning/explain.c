#include "meaning/explain.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "base/small.h"
#include "meaning/terms.h"
#include "method/describe.h"
#include "study/columns.h"

enum { TERMS_SHOWN = 5, MOST_SUCCESSORS = 3 };

/* Beside the best dimension at another rank, those that correlate this much are pieces of it too. */
static const double LEAST_FOR_A_PIECE = 0.4;

static void add_row(ds_table *table, const char *source, const char *term, double strength)
{
    ds_table_add_row(table);
    ds_table_put_text(table, source);
    ds_table_put_text(table, term);
    ds_table_put_number(table, strength);
}

static int strongest_first(const void *left, const void *right)
{
    const ds_term *a = left, *b = right;

    if (a->strength != b->strength)
        return DS_COMPARE(b->strength, a->strength);
    if (a->source != b->source)
        return DS_COMPARE(a->source, b->source);
    if (a->column != b->column)
        return DS_COMPARE(a->column, b->column);
    return DS_COMPARE(a->item, b->item);
}

static bool add_terms(ds_table *table, const ds_study *study, ds_address dim, ds_arena *scratch,
                      ds_error *err)
{
    ds_evidence evidence;
    if (!ds_blob_read(study->store, &dim.model->meaning->evidence, dim.dim * sizeof evidence, sizeof evidence,
                      &evidence, err))
        return false;

    ds_term terms[DS_EVIDENCE_SOURCES * TERMS_SHOWN];
    size_t count = 0;
    for (size_t source = 0; source < DS_EVIDENCE_SOURCES; source++) {
        for (size_t i = 0; i < TERMS_SHOWN && evidence.of[source][i].strength > 0; i++)
            terms[count++] = evidence.of[source][i];
    }
    qsort(terms, count, sizeof *terms, strongest_first);

    for (const ds_term *term = terms; term < terms + count; term++)
        add_row(table, ds_name_source_text(term->source),
                ds_term_text(*term, study->images, study->words, scratch), term->strength);
    return true;
}

static void add_share(ds_table *table, const char *of, double share)
{
    if (!isnan(share))
        add_row(table, "share", of, share);
}

/* Pearson's r of each of the other fit's dimensions with the loadings. */
static float *correlate(const ds_study *study, const ds_fit_record *other, const float *loadings,
                        const ds_dim_summary *summary, ds_arena *scratch, ds_error *err)
{
    const float *w = ds_fit_read(study->store, other, 0, scratch, err);
    if (!w)
        return NULL;

    double *sums = ds_few(scratch, double, other->width);
    for (size_t row = 0; row < other->rows; row++) {
        double centred = loadings[row] - summary->mean;
        for (size_t k = 0; k < other->width; k++)
            sums[k] += centred * w[row * other->width + k];
    }

    float *r = ds_few(scratch, float, other->width);
    for (size_t k = 0; k < other->width; k++) {
        double scale = (double)other->rows * summary->deviation * other->dims[k].deviation;
        r[k] = scale > 0 ? (float)fmin(sums[k] / scale, 1) : 0;
    }
    return r;
}

static bool add_rank(ds_table *table, const ds_study *study, ds_address dim, size_t rank,
                     const float *loadings, ds_arena *scratch, ds_error *err)
{
    ds_model there = {.name = dim.model->name, .record = dim.model->record};
    ds_key key = DS_KEY(there.record->id, rank);
    if (!ds_record_get(study->store, &ds_fit_type, key, scratch, (void *)&there.fit, err))
        return false;
    if (!there.fit)
        return true;
    if (!ds_model_load_meaning(study, &there, scratch, err))
        return false;

    const float *r = correlate(study, there.fit, loadings, &dim.model->fit->dims[dim.dim], scratch, err);
    if (!r)
        return false;

    uint32_t best[MOST_SUCCESSORS];
    size_t count = ds_top_positions(r, there.fit->width, 1, MOST_SUCCESSORS, best);
    for (size_t i = 0; i < count && (i == 0 || r[best[i]] >= LEAST_FOR_A_PIECE); i++) {
        const char *title = ds_dim_title(study, (ds_address){&there, best[i]}, scratch);
        add_row(table, ds_format(scratch, "rank %zu", rank),
                ds_format(scratch, "%s:%u %s", there.name, (unsigned)best[i], title), r[best[i]]);
    }
    return true;
}

static bool add_ranks(ds_table *table, const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    if (study->rank_count < 2)
        return true;

    const float *loadings = ds_fit_read_column(study->store, dim.model->fit, dim.dim, arena, err);
    if (!loadings)
        return false;

    for (size_t i = 0; i < study->rank_count; i++) {
        if (study->ranks[i] == study->rank)
            continue;

        ds_arena scratch = {0};
        bool ok = add_rank(table, study, dim, study->ranks[i], loadings, &scratch, err);
        ds_arena_free(&scratch);
        if (!ok)
            return false;
    }
    return true;
}

static bool fill(ds_table *table, const ds_study *study, ds_address dim, ds_arena *scratch, ds_error *err)
{
    ds_name name = ds_name_of(study, dim);
    if (name.source == DS_FROM_NOTE)
        add_row(table, ds_name_source_text(name.source), name.text, NAN);
    if (dim.model->meaning && !add_terms(table, study, dim, scratch, err))
        return false;

    add_share(table, "look", ds_look_share(dim));
    add_share(table, "meaning", ds_meaning_share(dim));
    return add_ranks(table, study, dim, scratch, err);
}

ds_table *ds_explanation_table(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    static const ds_column columns[] = {
        {"source", "note, category, label, look, words, share, or another rank", DS_COLUMN_TEXT, 0},
        {"term", "what may describe it, or what it becomes at that rank", DS_COLUMN_TEXT, 0},
        {"strength", "the correlation with its loadings, or the share of their variance", DS_COLUMN_NUMBER,
         2},
    };
    ds_table *table = ds_table_new(arena, columns, DS_COUNT(columns), err);
    if (!table)
        return NULL;

    ds_arena scratch = {0};
    bool ok = fill(table, study, dim, &scratch, err);
    ds_arena_free(&scratch);
    return ok ? ds_table_finished(table, err) : NULL;
}

const char *ds_explain_name(const ds_study *study, ds_address dim, ds_arena *arena)
{
    const char *title = ds_dim_title(study, dim, arena);
    ds_name name = ds_name_of(study, dim);

    if (name.source == DS_FROM_NOTHING)
        return title;
    if (name.source == DS_FROM_NOTE)
        return ds_format(arena, "%s (note)", title);
    return ds_format(arena, "%s (%s, r = %.2f)", title, ds_name_source_text(name.source), name.strength);
}
