/* Which rank predicts the pairs that a fit has not seen. */
#include <math.h>

#include "analysis/holdout/curves.h"
#include "solver/holdout.h"

/* With more models than this, the sentences only count them. */
enum { MOST_TOLD = 12 };

typedef struct {
    size_t *items; /* rising */
    size_t count;
} rank_list;

static size_t fewest_images(const ds_run *run)
{
    size_t fewest = SIZE_MAX;
    for (size_t m = 0; m < run->model_count; m++)
        fewest = DS_MIN(fewest, ds_holdout_images(run, run->models[m]));
    return fewest;
}

static bool choose_usual_ranks(ds_run *run, rank_list *ranks)
{
    static const size_t usual[] = {2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50};
    const size_t highest_of_few = 30, many_images = 400;

    size_t images = fewest_images(run);
    size_t highest = images < many_images ? DS_MIN(highest_of_few, images / 2) : SIZE_MAX;
    for (size_t i = 0; i < DS_COUNT(usual) && usual[i] <= highest; i++)
        ds_append(run->arena, ranks->items, ranks->count, usual[i]);

    if (!ranks->count)
        return ds_fail(run->err, "analyze holdout needs %zu images (has %zu)", 2 * usual[0], images);
    return true;
}

static bool read_ranks(ds_run *run, rank_list *ranks)
{
    size_t count = 0;
    const char **words = ds_request_list(run->request, "ranks", &count, run->arena);
    if (!count)
        return ds_fail_usage(run->err, "the list of --ranks is empty; give some, such as 5,10,20");

    bool is_listed[DS_MAX_RANK + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = 0;
        if (!ds_parse_count(words[i], &rank) || rank < 1 || rank > DS_MAX_RANK)
            return ds_fail_usage(run->err, "--ranks takes whole numbers from 1 to %d, not '%s'", DS_MAX_RANK,
                                 words[i]);
        if (rank >= fewest_images(run))
            return ds_fail(run->err, "rank %zu is not below the number of images that are used, %zu",
                           (size_t)rank, fewest_images(run));
        is_listed[rank] = true;
    }

    for (size_t rank = 1; rank <= DS_MAX_RANK; rank++)
        if (is_listed[rank])
            ds_append(run->arena, ranks->items, ranks->count, rank);
    return true;
}

/* What one curve comes to. The first two are indexes. */
typedef struct {
    size_t best, lowest_near;
    bool predicts;      /* better than the mean of the pairs does */
    bool still_falling; /* the best is the largest of several */
} verdict;

static bool is_near_best(const ds_holdout_curve *curve, size_t index)
{
    const ds_holdout_point *point = &curve->points[index];
    return point->error - curve->points[(size_t)curve->best].error <=
           fmax(point->gap_margin, DS_HOLDOUT_RESOLUTION);
}

static verdict judge(const ds_holdout_curve *curve, size_t rank_count)
{
    size_t best = (size_t)curve->best;
    verdict found = {best, 0};
    found.predicts = curve->points[best].error + curve->points[best].margin < 1;
    found.still_falling = found.predicts && rank_count > 1 && best + 1 == rank_count;

    while (found.lowest_near < best && !is_near_best(curve, found.lowest_near))
        found.lowest_near++;
    return found;
}

#define ERROR_COLUMN DS_NUMBER("error", "the mean squared error on hidden pairs, over the pairs' variance")
#define STABILITY_COLUMN DS_NUMBER("stability", "the agreement of the five fits, each of other pairs")

static ds_table *tabulate_ranks(ds_run *run, const ds_holdout_curve **curves, rank_list ranks)
{
    ds_table *table = ds_run_table(
        run, "ranks", "Error on hidden pairs",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_INTEGER("rank", "the number of dimensions"), ERROR_COLUMN,
                   DS_INTEGER("best", "1 for the model's least error"),
                   DS_NUMBER("low", "the lower end of the error's 95% interval"),
                   DS_NUMBER("high", "its upper end"),
                   DS_INTEGER("near_best", "1 if the folds do not tell it from the best"), STABILITY_COLUMN));

    for (size_t m = 0; table && m < run->model_count; m++) {
        for (size_t i = 0; i < ranks.count; i++) {
            const ds_holdout_point *point = &curves[m]->points[i];

            ds_table_add_row(table);
            ds_table_put_text(table, run->models[m]->name);
            DS_PUT_NUMBERS(table, (double)ranks.items[i], point->error, i == (size_t)curves[m]->best,
                           fmax(point->error - point->margin, 0), point->error + point->margin,
                           is_near_best(curves[m], i), point->stability);
        }
    }
    return table;
}

static bool tabulate_models(ds_run *run, const ds_holdout_curve **curves, rank_list ranks)
{
    ds_table *table = ds_run_table(
        run, "models", "Each model's best rank",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_INTEGER("rank", "with the least error"), ERROR_COLUMN,
                   STABILITY_COLUMN,
                   DS_INTEGER("lowest_near_best", "the lowest rank that the folds do not tell from it"),
                   DS_INTEGER("predicts", "1 if the error's interval is below 1"),
                   DS_INTEGER("still_falling", "1 if it is the largest rank that was tried"),
                   DS_INTEGER("images", "that were used"), DS_INTEGER("pairs", "observed among them"),
                   DS_SMALL_NUMBER("alpha", "the kernel's bandwidth")));

    for (size_t m = 0; table && m < run->model_count; m++) {
        const ds_holdout_curve *curve = curves[m];
        verdict found = judge(curve, ranks.count);

        ds_table_add_row(table);
        ds_table_put_text(table, run->models[m]->name);
        DS_PUT_NUMBERS(table, (double)ranks.items[found.best], curve->points[found.best].error,
                       curve->points[found.best].stability, (double)ranks.items[found.lowest_near],
                       found.predicts, found.still_falling, curve->images, curve->pairs, curve->alpha);
    }
    return table != NULL;
}

/* One model's sentence, while it is being worded. */
typedef struct {
    ds_run *run;
    const char *model;
    const ds_holdout_curve *curve;
    rank_list ranks;
} telling;

static const char *tell_rank(const telling *t, const char *measure, size_t index, const char *meaning)
{
    return ds_run_count(t->run, ds_run_text(t->run, "%s.%s", measure, t->model), t->ranks.items[index],
                        meaning);
}

static const char *tell_stability(const telling *t, const char *measure, size_t index)
{
    return ds_run_measure(t->run, ds_run_text(t->run, "%s.%s", measure, t->model),
                          t->curve->points[index].stability, "the agreement of the folds' fits");
}

static const char *tell_error(const telling *t, size_t index)
{
    const ds_holdout_point *point = &t->curve->points[index];
    ds_finding error = ds_finding_of(ds_run_text(t->run, "error.%s", t->model), point->error,
                                     "on hidden pairs, at the best rank");

    error.low = fmax(point->error - point->margin, 0);
    error.high = point->error + point->margin;
    error.chance = 1;
    return ds_run_finding(t->run, error);
}

static void tell_still_falling(const telling *t, const char *rank, const char *error)
{
    size_t last = t->ranks.count - 1, steadiest = 0;
    for (size_t i = 1; i <= last; i++)
        if (t->curve->points[i].stability > t->curve->points[steadiest].stability)
            steadiest = i;

    const char *now = tell_stability(t, "stability", last);
    const char *course = ds_run_text(t->run, "is highest there too, at %s", now);
    if (steadiest < last) {
        const char *most = tell_stability(t, "most_stability", steadiest);
        const char *where = tell_rank(t, "steadiest_rank", steadiest, "with the highest stability");
        course = ds_run_text(t->run, "falls from %s at rank %s to %s", most, where, now);
    }

    ds_run_note(t->run, "%s: the error still falls at the largest rank, %s, where it is %s. Stability %s.",
                t->model, rank, error, course);
}

static void tell_model(const telling *t)
{
    verdict found = judge(t->curve, t->ranks.count);
    const char *error = tell_error(t, found.best);
    if (!found.predicts) {
        ds_run_note(
            t->run,
            "%s: no rank predicts hidden pairs clearly better than their mean; the least error is %s.",
            t->model, error);
        return;
    }

    const char *rank = tell_rank(t, "best_rank", found.best, "with the least error");
    if (found.still_falling) {
        tell_still_falling(t, rank, error);
        return;
    }

    const char *others = "";
    if (found.lowest_near < found.best)
        others = ds_run_text(t->run, " The lowest that the folds do not tell from it is %s.",
                             tell_rank(t, "lowest_near_best", found.lowest_near, "not told from the best"));
    ds_run_note(t->run, "%s: rank %s predicts best, with an error of %s.%s", t->model, rank, error, others);
}

static void tell(ds_run *run, const ds_holdout_curve **curves, rank_list ranks)
{
    size_t falling = 0, sampled = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        falling += judge(curves[m], ranks.count).still_falling;
        if (curves[m]->images < (double)run->study->images->count)
            sampled = (size_t)curves[m]->images;

        if (run->model_count <= MOST_TOLD)
            tell_model(&(telling){run, run->models[m]->name, curves[m], ranks});
    }

    if (run->model_count > MOST_TOLD)
        ds_run_note(run, "The table `models` has the best rank of each of the %s models.",
                    ds_run_count(run, "models", run->model_count, "that this is of"));
    if (falling)
        ds_run_note(run,
                    "For %s of the models the error still falls at the largest rank, as it does for a kernel "
                    "without noise. Try larger --ranks, or choose by stability.",
                    ds_run_count(run, "still_falling", falling, "models whose best rank is the largest"));
    if (sampled)
        ds_run_note(
            run,
            "Features were sampled down to %s images, and more would support a higher rank; see --images.",
            ds_run_count(run, "images_used", sampled, "in the sample"));
}

static void draw(ds_run *run, const ds_table *table)
{
    ds_chart chart = {.kind = DS_CHART_LINES, .x = {"rank", "Rank"}, .color = "model", .chosen = "best"};

    ds_chart errors = chart;
    errors.title = "Error on hidden pairs";
    errors.note = "with 95% intervals; the best rank is ringed";
    errors.y = (ds_chart_axis){"error", "Error / variance"};
    errors.low = "low";
    errors.high = "high";
    ds_run_chart(run, "error", table, errors);

    chart.title = "Stability of the dimensions";
    chart.y = (ds_chart_axis){"stability", "Stability"};
    ds_run_chart(run, "stability", table, chart);
}

bool ds_analyze_holdout(ds_run *run)
{
    rank_list ranks = {0};
    bool has_ranks =
        ds_request_text(run->request, "ranks") ? read_ranks(run, &ranks) : choose_usual_ranks(run, &ranks);
    if (!has_ranks)
        return false;

    const ds_holdout_curve **curves = ds_holdout_curves(run, ranks.items, ranks.count);
    if (!curves)
        return false;

    const ds_table *table = tabulate_ranks(run, curves, ranks);
    if (!table || !tabulate_models(run, curves, ranks))
        return false;

    tell(run, curves, ranks);
    draw(run, table);
    return true;
}
