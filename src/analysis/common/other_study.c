#include "analysis/common/other_study.h"

#include <math.h>

#include "analysis/common/order.h"

static double universality_in(const ds_study *other, const ds_model *model)
{
    const ds_model *namesake = ds_study_find(other, model->name);
    return namesake ? ds_current_universality(namesake) : NAN;
}

size_t ds_run_count_shared(const ds_run *run, const ds_study *other)
{
    size_t count = 0;
    for (size_t m = 0; m < run->model_count; m++)
        count += ds_run_is_tested(run, m) && !isnan(universality_in(other, run->models[m]));
    return count;
}

bool ds_agreement_start(ds_run *run, ds_study_agreement *agreement)
{
    agreement->overall =
        ds_run_table(run, "overall", "Agreement in universality",
                     DS_COLUMNS(DS_INTEGER("rank", "of this study"), DS_INTEGER("other_rank", "of the other"),
                                DS_RELATION_COLUMNS));
    agreement->models = ds_run_models_table(run, "models", "Each model", NULL, 0);
    if (!agreement->overall || !agreement->models)
        return false;

    return ds_run_test_stored_order(run, &agreement->order);
}

static void note_stale(ds_run *run, const ds_study *other, const char *column, const char *where)
{
    size_t stale = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model *namesake = ds_study_find(other, run->models[m]->name);
        if (namesake && !isnan(ds_current_universality(namesake)))
            stale += namesake->fit_stale || namesake->scores_stale;
    }
    if (!stale)
        return;

    const char *count = ds_run_count(run, ds_run_text(run, "%s_stale", column), stale, "stale models there");
    ds_run_note(
        run,
        "The fits or scores of %s of the models %s are stale: `dimscope compute --rank %zu` renews them.",
        count, where, other->rank);
}

bool ds_agreement_add(ds_run *run, ds_study_agreement *agreement, const ds_study *other, const char *column,
                      const char *where)
{
    const char *help = ds_run_text(run, "its universality %s", where);
    size_t at = ds_table_add_column(agreement->models, &(ds_column)DS_NUMBER(column, help));
    double *theirs = ds_few(run->arena, double, run->model_count);
    for (size_t m = 0; m < run->model_count; m++) {
        theirs[m] = universality_in(other, run->models[m]);
        ds_table_set_number(agreement->models, m, at, theirs[m]);
    }

    ds_relation relation;
    if (!ds_run_relate_models(run, ds_run_universalities(run), theirs, &relation))
        return false;
    if (isnan(relation.spearman))
        return ds_fail(run->err, "analyze %s needs 3 %s that vote, and differ in universality %s (has %zu)",
                       run->request->analysis->name, ds_run_unit(run), where, relation.count);
    ds_relation_require(&relation, agreement->order.p);

    ds_table_add_row(agreement->overall);
    DS_PUT_NUMBERS(agreement->overall, (double)run->study->rank, (double)other->rank);
    ds_put_relation(agreement->overall, &relation);

    const char *label = ds_run_text(run, "Universality %s", where);
    ds_run_note(run, "%s %s universality here: %s.", label, ds_relation_verdict(&relation),
                ds_run_relation_findings(run, column, &relation));
    note_stale(run, other, column, where);

    ds_chart chart = {
        .title = label, .x = {"universality", "Universality"}, .y = {column, label}, .diagonal = true};
    ds_run_relation_chart(run, column, agreement->models, chart, &relation);
    return true;
}

void ds_agreement_finish(ds_run *run, const ds_study_agreement *agreement)
{
    ds_run_note_order(run, agreement->order);
    ds_run_note_untested(run);
}
