/* How well raters agree. */
#include "analysis/agreement/chance.h"
#include "labels/rating.h"

static bool is_of_run(const ds_run *run, const ds_label_record *label)
{
    for (size_t m = 0; m < run->model_count; m++)
        if (run->models[m]->record->id == label->model)
            return true;
    return false;
}

/* Keeps the labels of the run's models, and catch trials, which have none. */
static void narrow_labels(const ds_run *run, ds_label_list *labels)
{
    size_t kept = 0;
    for (size_t i = 0; i < labels->count; i++)
        if (labels->records[i].trial == DS_TRIAL_CATCH || is_of_run(run, &labels->records[i]))
            labels->records[kept++] = labels->records[i];
    labels->count = kept;
}

static void note_agreement(ds_run *run, const ds_rater_agreement *found, ds_chance_agreement chance)
{
    ds_finding agreement = ds_finding_of("agreement", ds_get_number(found->classes, 0, "agreement"),
                                         "the share of ratings that are their dimension's majority");
    agreement.chance = chance.agreement;
    agreement.p = chance.p;

    ds_finding split_half = ds_finding_of("split_half", ds_get_number(found->classes, 0, "split_half"),
                                          "the median chance that two halves of the raters agree");
    split_half.chance = chance.split_half;

    const char *with_majority = ds_run_finding(run, agreement);
    const char *between_halves = ds_run_finding(run, split_half);
    const char *dims = ds_run_count(run, "dims", found->dims->row_count, "that have two or more raters");
    ds_run_note(run, "Over %s dimensions, agreement with the majority is %s and split-half agreement is %s.",
                dims, with_majority, between_halves);
}

static void add_charts(ds_run *run, const ds_rater_agreement *found, ds_chance_agreement chance)
{
    ds_run_chart(run, "classes", found->classes,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Agreement by majority label",
                            .x = {"label", "Label"},
                            .y = {"agreement,split_half", "Agreement", 0, 1}});
    ds_run_level(run, "classes", "agreement of all by chance", chance.agreement, 0);

    if (found->raters->row_count)
        ds_run_chart(run, "raters", found->raters,
                     (ds_chart){.kind = DS_CHART_HISTOGRAM,
                                .title = "Raters' agreement with the majority",
                                .x = {"agreement", "Agreement", 0, 1}});
}

bool ds_analyze_agreement(ds_run *run)
{
    ds_label_list labels;
    if (!ds_labels_load(run->study, run->arena, &labels, run->err))
        return false;
    narrow_labels(run, &labels);

    ds_rater_agreement found;
    if (!ds_rater_agreement_make(run->study, &labels, run->arena, &found, run->err))
        return false;
    if (!found.dims->row_count)
        return ds_fail(run->err, "analyze agreement needs dimensions that two or more raters have labelled; "
                                 "see `dimscope label --rater NAME`");

    ds_chance_agreement chance;
    if (!ds_agreement_by_chance(run, &labels, found.dims, &chance))
        return false;

    note_agreement(run, &found, chance);
    add_charts(run, &found, chance);
    ds_run_add_table(run, "classes", "Agreement by label", found.classes);
    ds_run_add_table(run, "raters", "Each rater", found.raters);
    ds_run_add_table(run, "dims", "Each dimension", found.dims);
    ds_run_add_table(run, "confusion", "Where dissenting votes went", found.confusion);
    return true;
}
