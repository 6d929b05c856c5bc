/* What raters see in dimensions, and how well they agree. */
#include <math.h>

#include "analysis/common/binning.h"
#include "labels/rating.h"

typedef struct {
    ds_moments u;
    size_t counts[DS_CLASS_COUNT];
} bin_tally;

/* Row i of the table has the class classes[i]. */
static ds_table *list_labelled(ds_run *run, ds_label_class *classes, size_t *tied)
{
    ds_label_list labels;
    ds_table *dims = ds_run_table(run, "dims", "The labelled dimensions",
                                  DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN, DS_UNIVERSALITY_COLUMN,
                                             DS_TEXT("label", "the raters' commonest"),
                                             DS_INTEGER("bin", "of universality, from 1")));
    if (!dims || !ds_labels_load(run->study, run->arena, &labels, run->err))
        return NULL;
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t k = 0; k < run->models[m]->fit->width; k++) {
            ds_verdict verdict = ds_labels_verdict(&labels, (ds_address){run->models[m], k});
            if (verdict.class == DS_NO_CLASS)
                continue;
            classes[count++] = verdict.class;
            *tied += verdict.tied;
            ds_table_add_row(dims);
            ds_table_put_text(dims, run->models[m]->name);
            DS_PUT_NUMBERS(dims, (double)k, run->models[m]->scores->universality[k]);
            ds_table_put_text(dims, ds_label_class_name(verdict.class));
        }
    return dims;
}

static void add_shares(ds_table *shares, size_t bin, const bin_tally *tally)
{
    for (ds_label_class label = 0; tally->u.count && label < DS_NO_CLASS; label++) {
        double count = (double)tally->counts[label], all = (double)tally->u.count;
        ds_interval interval = ds_wilson_interval(tally->counts[label], tally->u.count);
        ds_table_add_row(shares);
        DS_PUT_NUMBERS(shares, (double)bin + 1, tally->u.mean, all);
        ds_table_put_text(shares, ds_label_class_name(label));
        DS_PUT_NUMBERS(shares, count, count / all, interval.low, interval.high);
    }
}

static void note_bin(ds_run *run, const char *which, const bin_tally *tally)
{
    double all = (double)tally->u.count;
    const size_t *counts = tally->counts;
    ds_run_note(
        run, "In the %s universal bin (n = %zu), %s are labelled semantic or both, %s visual and %s neither.",
        which, tally->u.count, ds_shown_percent((double)(counts[DS_SEMANTIC] + counts[DS_BOTH]) / all).text,
        ds_shown_percent((double)counts[DS_VISUAL] / all).text,
        ds_shown_percent((double)counts[DS_NEITHER] / all).text);
}

/* For each class and each third of the labelled dimensions, the one that is nearest to the third's middle. */
static bool add_montage(ds_run *run, const ds_table *dims, const ds_label_class *classes, ds_sorted sorted)
{
    static const char *const LEVELS[] = {"low", "middle", "high"};
    ds_table *montage = ds_run_table(
        run, "montage", "An example of each label at low, middle and high universality",
        DS_COLUMNS(DS_TEXT("group", "the level of universality"), DS_TEXT("label", "the raters' commonest"),
                   DS_MODEL_COLUMN, DS_DIM_COLUMN, DS_UNIVERSALITY_COLUMN));
    const double *u = montage ? ds_run_numbers(run, dims, "universality") : NULL;
    for (size_t i = 0; u && i < DS_COUNT(LEVELS) * DS_CLASS_COUNT; i++) {
        size_t level = i / DS_CLASS_COUNT, best = DS_NONE;
        double middle = ds_sorted_at(sorted, ((double)level + 0.5) / 3);
        for (size_t row = 0; row < dims->row_count; row++)
            if (classes[row] == i % DS_CLASS_COUNT &&
                ds_sorted_bin(sorted, DS_COUNT(LEVELS), u[row]) == level &&
                (best == DS_NONE || fabs(u[row] - middle) < fabs(u[best] - middle)))
                best = row;
        if (best == DS_NONE)
            continue;
        ds_table_add_row(montage);
        ds_table_put_text(montage, ds_run_text(run, "%s universality", LEVELS[level]));
        ds_table_put_text(montage, ds_label_class_name(classes[best]));
        ds_table_put_text(montage, ds_table_text(dims, best, ds_table_find(dims, "model")));
        DS_PUT_NUMBERS(montage, ds_get_number(dims, best, "dim"), u[best]);
    }
    return u != NULL;
}

bool ds_analyze_labels(ds_run *run)
{
    size_t bins = (size_t)ds_request_number(run->request, "bins"), tied = 0, last = 0;
    ds_table *shares = ds_run_table(
        run, "shares", "Labels by bin of universality",
        DS_COLUMNS(DS_INTEGER("bin", "1 is the least universal"), DS_NUMBER("universality", "the bin's mean"),
                   DS_INTEGER("dims", "how many are in the bin"), DS_TEXT("label", "a class"),
                   DS_INTEGER("count", "how many have it"), DS_NUMBER("share", "of the bin"),
                   DS_NUMBER("low", "the lower end of Wilson's 95% interval"),
                   DS_NUMBER("high", "its upper end")));
    ds_label_class *classes = ds_new(run->arena, ds_label_class, run->dim_count, run->err);
    bin_tally *tallies = ds_new(run->arena, bin_tally, bins, run->err);
    ds_table *dims = shares && classes && tallies ? list_labelled(run, classes, &tied) : NULL;
    ds_sorted sorted;
    if (!dims || !ds_run_sorted(run, dims, "universality", &sorted))
        return false;
    if (!sorted.count)
        return ds_fail(
            run->err,
            "analyze labels needs dimensions of these fits that are labelled semantic, visual, both "
            "or neither; see `dimscope label` and `dimscope import ratings TABLE`");
    for (size_t row = 0; row < dims->row_count; row++) {
        double u = ds_get_number(dims, row, "universality");
        size_t bin = ds_sorted_bin(sorted, bins, u);
        ds_set_number(dims, row, "bin", (double)bin + 1);
        ds_moments_add(&tallies[bin].u, u);
        tallies[bin].counts[classes[row]]++;
        last = DS_MAX(last, bin);
    }
    for (size_t bin = 0; bin < bins; bin++)
        add_shares(shares, bin, &tallies[bin]);
    note_bin(run, "most", &tallies[last]);
    if (last)
        note_bin(run, "least", &tallies[0]);
    if (tied)
        ds_run_note(run,
                    "The raters are tied on %zu of the dimensions, which have the latest of the tied labels.",
                    tied);
    ds_run_chart(run, "shares", shares,
                 (ds_chart){.kind = DS_CHART_LINES,
                            .title = "Labels by universality",
                            .x = {"universality", "Universality"},
                            .y = {"share", "Share of dimensions", 0, 1},
                            .color = "label",
                            .low = "low",
                            .high = "high"});
    ds_run_chart(run, "dims", dims,
                 (ds_chart){.kind = DS_CHART_BOXES,
                            .title = "Universality by label",
                            .x = {"label", "Label"},
                            .y = {"universality", "Universality"}});
    return add_montage(run, dims, classes, sorted);
}

/* Keeps the labels of the run's models, and catch trials, which have none. */
static void narrow_labels(const ds_run *run, ds_label_list *labels)
{
    size_t kept = 0;
    for (size_t i = 0; i < labels->count; i++) {
        bool wanted = labels->records[i].trial == DS_TRIAL_CATCH;
        for (size_t m = 0; !wanted && m < run->model_count; m++)
            wanted = run->models[m]->record->id == labels->records[i].model;
        if (wanted)
            labels->records[kept++] = labels->records[i];
    }
    labels->count = kept;
}

bool ds_analyze_agreement(ds_run *run)
{
    ds_label_list labels;
    ds_rater_agreement agreement;
    if (!ds_labels_load(run->study, run->arena, &labels, run->err))
        return false;
    narrow_labels(run, &labels);
    if (!ds_rater_agreement_make(run->study, &labels, run->arena, &agreement, run->err))
        return false;
    if (!agreement.dims->row_count)
        return ds_fail(run->err,
                       "analyze agreement needs dimensions that two or more raters have labelled; see "
                       "`dimscope label --rater NAME`");
    ds_run_note(run, "Over %zu dimensions, agreement with the majority is %s and split-half agreement is %s.",
                agreement.dims->row_count, ds_shown(ds_get_number(agreement.classes, 0, "agreement")).text,
                ds_shown(ds_get_number(agreement.classes, 0, "split_half")).text);
    ds_run_chart(run, "classes", agreement.classes,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Agreement by majority label",
                            .x = {"label", "Label"},
                            .y = {"agreement,split_half", "Agreement", 0, 1}});
    if (agreement.raters->row_count)
        ds_run_chart(run, "raters", agreement.raters,
                     (ds_chart){.kind = DS_CHART_HISTOGRAM,
                                .title = "Raters' agreement with the majority",
                                .x = {"agreement", "Agreement", 0, 1}});
    ds_run_add_table(run, "classes", "Agreement by label", agreement.classes);
    ds_run_add_table(run, "raters", "Each rater", agreement.raters);
    ds_run_add_table(run, "dims", "Each dimension", agreement.dims);
    ds_run_add_table(run, "confusion", "Where dissenting votes went", agreement.confusion);
    return true;
}
