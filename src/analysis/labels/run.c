/* What raters see in dimensions, by universality. */
#include <math.h>
#include <string.h>

#include "analysis/common/dimensions.h"
#include "analysis/labels/rated.h"
#include "labels/labels.h"
#include "study/names.h"
#include "table/stats.h"

/* Sets of classes have a bit for each. */
enum { MEANINGFUL = 1 << DS_SEMANTIC | 1 << DS_BOTH };

typedef struct {
    ds_run *run;
    ds_rated_dims rated;
    size_t bin_count;
    size_t *bin_of; /* per dimension; DS_NONE if it does not count */
    ds_crossing crossing;
} tally;

static void add_dim(ds_rated_dims *rated, ds_address dim, size_t index, ds_verdict verdict)
{
    double u = dim.model->scores->universality[dim.dim];
    rated->class_of[index] = isnan(u) ? DS_NO_CLASS : verdict.class;
    if (rated->class_of[index] == DS_NO_CLASS)
        return;

    rated->tied += verdict.tied;
    ds_table_add_row(rated->table);
    ds_table_put_text(rated->table, dim.model->name);
    DS_PUT_NUMBERS(rated->table, (double)dim.dim, u);
    ds_table_put_text(rated->table, ds_label_class_name(verdict.class));
}

/* Models without a vote are left out only if others are labelled. */
static void pool_rated(ds_run *run, ds_rated_dims *rated)
{
    rated->u = ds_run_pooled(run, rated->table, "universality");
    rated->has_no_voter = isnan(ds_mean(rated->u, run->dim_count));
    for (size_t m = 0; rated->has_no_voter && m < run->model_count; m++)
        for (size_t i = run->first_dim[m]; i < run->first_dim[m + 1]; i++)
            if (rated->class_of[i] != DS_NO_CLASS)
                rated->u[i] = run->models[m]->scores->universality[i - run->first_dim[m]];

    rated->sorted.values = ds_few(run->arena, double, run->dim_count);
    memcpy(rated->sorted.values, rated->u, run->dim_count * sizeof *rated->u);
    rated->sorted.count = ds_sort_numbers(rated->sorted.values, run->dim_count);
}

static bool list_rated(ds_run *run, ds_rated_dims *rated)
{
    rated->is_computed = ds_request_text(run->request, "computed") != NULL;
    rated->class_of = ds_few(run->arena, ds_label_class, run->dim_count);
    rated->table = ds_run_table(run, "dims", "The labelled dimensions",
                                DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN, DS_UNIVERSALITY_COLUMN,
                                           CLASS_COLUMN, DS_INTEGER("bin", "of universality, from 1")));
    ds_label_list labels;
    if (!rated->table || !ds_labels_load(run->study, run->arena, &labels, run->err))
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t k = 0; k < run->models[m]->fit->width; k++) {
            ds_address dim = {run->models[m], k};
            ds_verdict verdict = {.class = ds_computed_class(dim)};
            if (!rated->is_computed)
                verdict = ds_labels_verdict(&labels, dim);
            add_dim(rated, dim, run->first_dim[m] + k, verdict);
        }
    }
    if (!ds_table_check(rated->table, run->err))
        return false;
    if (!rated->table->row_count)
        return ds_fail(
            run->err,
            "analyze labels needs dimensions of these fits that are labelled semantic, visual, both "
            "or neither; see `dimscope label` and `dimscope import ratings TABLE`");

    pool_rated(run, rated);
    return true;
}

static void assign_bins(tally *t)
{
    const ds_rated_dims *rated = &t->rated;
    t->bin_of = ds_few(t->run->arena, size_t, t->run->dim_count);
    for (size_t i = 0; i < t->run->dim_count; i++)
        t->bin_of[i] = isnan(rated->u[i]) ? DS_NONE : ds_sorted_bin(rated->sorted, t->bin_count, rated->u[i]);

    for (size_t row = 0; row < rated->table->row_count; row++) {
        double u = ds_get_number(rated->table, row, "universality");
        ds_set_number(rated->table, row, "bin", (double)ds_sorted_bin(rated->sorted, t->bin_count, u) + 1);
    }
}

/* 1 for a dimension in one of those classes, 0 for another, and NaN outside the bin. DS_NONE is all bins. */
static double *mark(const tally *t, unsigned classes, size_t bin, ds_arena *arena)
{
    double *marks = ds_few(arena, double, t->run->dim_count);
    for (size_t i = 0; i < t->run->dim_count; i++) {
        bool is_in_bin = t->bin_of[i] != DS_NONE && (bin == DS_NONE || t->bin_of[i] == bin);
        bool is_in_class = classes & 1U << t->rated.class_of[i];
        marks[i] = is_in_bin ? (double)is_in_class : NAN;
    }
    return marks;
}

/* Its chance level is the share in all bins together. */
static ds_finding share_of(const tally *t, unsigned classes, size_t bin)
{
    ds_arena scratch = {0};
    const double *everywhere = mark(t, classes, DS_NONE, &scratch);
    ds_resemblance resemblance = ds_crossed_resemblance(&t->crossing, everywhere, &scratch);
    ds_inferred share =
        ds_crossed_share(&t->crossing, mark(t, classes, bin, &scratch), resemblance, &scratch);

    ds_finding finding = ds_finding_from(NULL, share, NULL);
    finding.chance = ds_mean(everywhere, t->run->dim_count);
    finding.style = DS_AS_SHARE;
    ds_arena_free(&scratch);
    return finding;
}

static ds_moments universality_in(const tally *t, size_t bin)
{
    ds_moments u = {0};
    for (size_t i = 0; i < t->run->dim_count; i++)
        if (t->bin_of[i] == bin)
            ds_moments_add(&u, t->rated.u[i]);
    return u;
}

/* Returns the last bin that has any dimension. */
static size_t fill_shares(const tally *t, ds_table *shares)
{
    size_t last = 0;
    for (size_t bin = 0; bin < t->bin_count; bin++) {
        ds_moments u = universality_in(t, bin);
        if (!u.count)
            continue;

        last = bin;
        for (ds_label_class class = 0; class < DS_NO_CLASS; class ++) {
            ds_finding share = share_of(t, 1U << class, bin);
            ds_table_add_row(shares);
            DS_PUT_NUMBERS(shares, (double)bin + 1, u.mean, (double)u.count);
            ds_table_put_text(shares, ds_label_class_name(class));
            DS_PUT_NUMBERS(shares, round(share.value * (double)u.count), share.value, share.low, share.high,
                           share.chance);
        }
    }
    return last;
}

static const char *state_share(const tally *t, size_t bin, const char *end, unsigned classes,
                               const char *name)
{
    ds_finding share = share_of(t, classes, bin);
    share.measure = ds_run_text(t->run, "%s_%s", end, name);
    share.meaning = ds_run_text(t->run, "the share of the %s bin with that label", end);
    return ds_run_finding(t->run, share);
}

/* `end` is "top" or "bottom". */
static void note_bin(const tally *t, size_t bin, const char *end)
{
    const char *meaningful = state_share(t, bin, end, MEANINGFUL, "semantic_or_both");
    const char *visual = state_share(t, bin, end, 1U << DS_VISUAL, "visual");
    const char *neither = state_share(t, bin, end, 1U << DS_NEITHER, "neither");
    const char *count = ds_run_count(t->run, ds_run_text(t->run, "%s_dims", end),
                                     universality_in(t, bin).count, "how many dimensions are in that bin");
    ds_run_note(t->run,
                "In the %s bin of universality (n = %s), %s are labelled semantic or both, %s visual and %s "
                "neither.",
                end, count, meaningful, visual, neither);
}

static bool report_trend(const tally *t)
{
    ds_paired pairs = {t->rated.u, mark(t, MEANINGFUL, DS_NONE, t->run->arena)};
    ds_dim_relation relation;
    if (!ds_relate_dims(t->run, &t->crossing, pairs, &relation))
        return false;

    ds_dim_measure measure = {"semantic_or_both", "Being labelled semantic or both", NULL};
    return ds_report_dim_relation(t->run, NULL, measure, &relation);
}

void ds_mark_computed(const ds_rated_dims *rated, ds_table *table)
{
    static const ds_column mark = {"computed", "1, as no rater gave the label", DS_COLUMN_INTEGER, 0};
    if (!rated->is_computed)
        return;

    size_t column = ds_table_add_column(table, &mark);
    for (size_t row = 0; row < table->row_count; row++)
        ds_table_set_number(table, row, column, 1);
}

static void add_charts(ds_run *run, const ds_table *shares, const ds_rated_dims *rated)
{
    const char *note = rated->is_computed ? "computed from look and meaning, not rated" : NULL;

    ds_run_chart(run, "shares", shares,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = "Labels by universality",
                            .note = note,
                            .x = {"universality", "Universality"},
                            .y = {"share", "Share of dimensions", 0, 1},
                            .color = "label",
                            .low = "low",
                            .high = "high"});
    ds_run_chart(run, "dims", rated->table,
                 (ds_chart){.kind = DS_CHART_BOXES,
                            .title = "Universality by label",
                            .note = note,
                            .x = {"label", "Label"},
                            .y = {"universality", "Universality"}});
}

bool ds_analyze_labels(ds_run *run)
{
    ds_table *shares = ds_run_table(
        run, "shares", "Labels by bin of universality",
        DS_COLUMNS(DS_INTEGER("bin", "1 is the least universal"), DS_NUMBER("universality", "the bin's mean"),
                   DS_INTEGER("dims", "how many are in the bin"), DS_TEXT("label", "a class"),
                   DS_INTEGER("count", "how many have it"), DS_NUMBER("share", "of the bin"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "its upper end"),
                   DS_NUMBER("chance", "the label's share in all bins together")));
    tally t = {.run = run, .bin_count = (size_t)ds_request_number(run->request, "bins")};
    if (!shares || !list_rated(run, &t.rated) || !ds_run_crossing(run, &t.crossing))
        return false;

    if (t.rated.is_computed)
        ds_run_note(run,
                    "These labels are computed from the shares of look and meaning. No rater gave them.");

    assign_bins(&t);
    size_t last = fill_shares(&t, shares);
    if (!report_trend(&t))
        return false;

    note_bin(&t, last, "top");
    if (last > 0)
        note_bin(&t, 0, "bottom");
    if (t.rated.tied)
        ds_run_note(run,
                    "The raters are tied on %s of the dimensions, which have the latest of the tied labels.",
                    ds_run_count(run, "tied", t.rated.tied, "dimensions on which the raters are tied"));
    if (!t.rated.has_no_voter)
        ds_run_note_unpooled(run);

    ds_mark_computed(&t.rated, shares);
    ds_mark_computed(&t.rated, t.rated.table);
    add_charts(run, shares, &t.rated);
    return ds_tabulate_examples(run, &t.rated);
}
