/* Whether two models differ in universality, and the dimensions that set them apart. */
#include <math.h>
#include <stdlib.h>

#include "analysis/common/across.h"
#include "analysis/common/card.h"
#include "analysis/contrast/difference.h"
#include "base/order.h"

/* A dimension of one model, seen from the other. */
typedef struct {
    ds_address dim;
    const ds_model *other;
    double presence;
    ds_ownership ownership;
    size_t place; /* among its model's, from the least present */
    size_t side;
} judged_dim;

static bool list_difference(ds_run *run, const ds_model *const models[2], const ds_difference *difference)
{
    ds_table *table = ds_run_table(
        run, "difference", "The difference in universality",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("against", "the other model"),
                   DS_NUMBER("difference", "the model's U less the other's, over the same peers"),
                   DS_NUMBER("low", "the lower end of its 95% interval"), DS_NUMBER("high", "the upper end"),
                   DS_SMALL_NUMBER("p", "how often two equal models would differ as much"),
                   DS_INTEGER("networks", "the peers")));
    if (!table)
        return false;

    const ds_inferred *test = &difference->test;
    ds_table_add_row(table);
    ds_table_put_text(table, models[0]->name);
    ds_table_put_text(table, models[1]->name);
    DS_PUT_NUMBERS(table, test->value, test->low, test->high, test->p, (double)difference->peer_count);
    return true;
}

static bool list_peers(ds_run *run, const ds_model *const models[2], const ds_difference *difference)
{
    ds_table *table =
        ds_run_table(run, "peers", "Each peer's match with the two",
                     DS_COLUMNS(DS_TEXT("network", "the peer"),
                                DS_NUMBER("score", "the model's mean null-adjusted match in it"),
                                DS_NUMBER("other_score", "that of the other model"),
                                DS_NUMBER("difference", "the first less the second")));
    if (!table)
        return false;

    for (size_t n = 0; n < difference->peer_count; n++) {
        const double *scores = difference->peers[n].scores;
        ds_table_add_row(table);
        ds_table_put_text(table, difference->peers[n].name);
        DS_PUT_NUMBERS(table, scores[0], scores[1], scores[0] - scores[1]);
    }
    if (!difference->peer_count)
        return true;

    const ds_inferred *test = &difference->test;
    ds_run_chart(
        run, "peers", table,
        (ds_chart){.kind = DS_CHART_BARS,
                   .title = ds_run_text(run, "%s less %s", models[0]->name, models[1]->name),
                   .note = isnan(test->p) ? NULL : ds_copy_text(run->arena, ds_shown_p(test->p).text),
                   .x = {"network", "Peer"},
                   .y = {"difference", "Difference in universality"}});
    if (isnan(test->high))
        ds_run_level(run, "peers", "the mean", test->value, 0);
    else
        ds_run_level(run, "peers", "the mean, in its 95% interval", test->value, test->high - test->value);
    return true;
}

static void note_difference(ds_run *run, const ds_model *const models[2], const ds_difference *difference)
{
    if (!difference->peer_count) {
        ds_run_withhold(run, "The difference in universality", "a third network in the reference set");
        return;
    }

    const ds_inferred *test = &difference->test;
    ds_finding finding = ds_finding_of("difference", test->value, "the model's U less the other's");
    finding.low = test->low;
    finding.high = test->high;
    finding.p = test->p;
    finding.chance = 0;

    const char *size = ds_run_finding(run, finding);
    const char *first = ds_run_measure(run, "universality", difference->universality[0], "the model's U");
    const char *second =
        ds_run_measure(run, "other_universality", difference->universality[1], "the other's U");
    const char *peers = ds_run_count(run, "networks", difference->peer_count, "the peers that both are over");

    const char *verdict = "has no clear difference in universality from";
    if (test->p < DS_ALPHA)
        verdict = test->value > 0 ? "is more universal than" : "is less universal than";
    ds_run_note(run, "%s %s %s: %s against %s over %s common peer%s, a difference of %s.", models[0]->name,
                verdict, models[1]->name, first, second, peers, ds_plural(difference->peer_count), size);

    if (difference->peer_count < DS_LEAST_PEERS)
        ds_run_withhold(run, "A test of the difference", "three networks in the reference set besides these");
    else if (ds_model_matched_seeds(models[0]) == 1 && ds_model_matched_seeds(models[1]) == 1)
        ds_run_note(run,
                    "Each has one seed, so the interval leaves out how they would vary if fitted again.");
}

static int least_present_first(const void *left, const void *right)
{
    const judged_dim *a = left, *b = right;

    /* No presence is above 1, so a missing one comes last. */
    double first = fmin(a->presence, 2), second = fmin(b->presence, 2);
    if (ds_is_claimed(a->ownership) != ds_is_claimed(b->ownership))
        return DS_COMPARE(ds_is_claimed(b->ownership), ds_is_claimed(a->ownership));
    if (first != second)
        return DS_COMPARE(first, second);
    return DS_COMPARE(a->dim.dim, b->dim.dim);
}

static int in_turns(const void *left, const void *right)
{
    const judged_dim *a = left, *b = right;

    if (a->place != b->place)
        return DS_COMPARE(a->place, b->place);
    return DS_COMPARE(a->side, b->side);
}

static bool judge_side(ds_run *run, const ds_model *const models[2], size_t side, judged_dim *dims)
{
    const ds_model *model = models[side], *other = models[1 - side];
    size_t width = model->fit->width;
    double *presence = ds_few(run->arena, double, width);
    if (!ds_read_presence(run->study, model, other, presence, run->err))
        return false;

    for (size_t k = 0; k < width; k++) {
        ds_address dim = {model, k};
        dims[k] = (judged_dim){dim, other, presence[k], ds_ownership_of(dim, presence[k]), .side = side};
    }

    qsort(dims, width, sizeof *dims, least_present_first);
    for (size_t i = 0; i < width; i++)
        dims[i].place = i;
    return true;
}

static ds_table *start_dims(ds_run *run, const char *name, const char *title)
{
    return ds_run_table(
        run, name, title,
        DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN, DS_NUMBER("presence", "in the other model"), NAME_COLUMN,
                   DS_VERDICT_COLUMN, NAMING_COLUMN, DS_TEXT("other_model", "the other model"),
                   RECURRENCE_COLUMN, DS_UNIVERSALITY_COLUMN, LOW_COLUMN, HIGH_COLUMN));
}

static void put_dim(const ds_run *run, const judged_dim *judged, ds_table *table)
{
    ds_estimate u = ds_universality_of(judged->dim);

    ds_table_add_row(table);
    ds_table_put_text(table, judged->dim.model->name);
    DS_PUT_NUMBERS(table, (double)judged->dim.dim, judged->presence);
    ds_put_name(table, run->study, judged->dim);
    ds_table_put_text(table, ds_ownership_name(judged->ownership));
    ds_put_dim_name(table, run->study, judged->dim);
    ds_table_put_text(table, judged->other->name);
    DS_PUT_NUMBERS(table, ds_dim_recurrence(judged->dim), u.value, u.low, u.high);
}

/* `counts` has each side's dimensions by ownership. */
static void note_dims(ds_run *run, const ds_model *const models[2], size_t counts[2][DS_OWNERSHIPS])
{
    const char *own[2];
    for (size_t side = 0; side < 2; side++)
        own[side] = ds_run_count(
            run, side ? "only_other" : "only_model", counts[side][DS_OWN] + counts[side][DS_UNCONFIRMED],
            ds_run_text(run, "dimensions of %s that the other lacks", models[side]->name));

    size_t unsure = 0;
    for (size_t side = 0; side < 2; side++)
        unsure += counts[side][DS_BORDERLINE] + counts[side][DS_FLEETING];
    const char *left_out =
        ds_run_count(run, "left_out", unsure, "that the other does not hold, but are borderline or fleeting");

    ds_run_note(run,
                "Dimensions that the other lacks: %s in %s and %s in %s (%s more too uncertain to claim).",
                own[0], models[0]->name, own[1], models[1]->name, left_out);
    for (size_t side = 0; side < 2; side++)
        if (counts[side][DS_UNCONFIRMED])
            ds_run_note(run, "Those of %s are unconfirmed: it has one seed.", models[side]->name);
}

/* The models take turns, so that the first rows, and the pictures made of them, show both. Sets *judged_dims
 * to the table of all, unless presence is unknown. */
static bool list_dims(ds_run *run, const ds_model *const models[2], const ds_table **judged_dims)
{
    size_t count = models[0]->fit->width + models[1]->fit->width;
    judged_dim *dims = ds_few(run->arena, judged_dim, count);
    if (!judge_side(run, models, 0, dims) || !judge_side(run, models, 1, dims + models[0]->fit->width))
        return false;
    qsort(dims, count, sizeof *dims, in_turns);

    ds_table *apart = start_dims(run, "dims", "The dimensions that each has and the other lacks");
    ds_table *all = start_dims(run, "all", "All the dimensions of both");
    if (!apart || !all)
        return false;

    size_t counts[2][DS_OWNERSHIPS] = {{0}};
    for (const judged_dim *judged = dims; judged < dims + count; judged++) {
        counts[judged->side][judged->ownership]++;
        put_dim(run, judged, all);
        if (ds_is_claimed(judged->ownership))
            put_dim(run, judged, apart);
    }

    if (counts[0][DS_UNJUDGED] + counts[1][DS_UNJUDGED] == count) {
        ds_run_withhold(run, "What each has and the other lacks", DS_TO_JUDGE);
        return true;
    }

    note_dims(run, models, counts);
    *judged_dims = all;
    return true;
}

static void chart_presence(ds_run *run, const ds_table *all)
{
    ds_run_chart(run, "presence", all,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "The dimensions of each model in the other",
                            .x = {"universality", "Universality"},
                            .y = {"presence", "Presence in the other model"},
                            .color = "model"});
    ds_run_level(run, "presence", "held from here", DS_HELD_FROM, 0);
}

bool ds_analyze_contrast(ds_run *run)
{
    const char *names[2] = {ds_request_text(run->request, "model"), ds_request_text(run->request, "against")};
    const ds_model *models[2];
    size_t pair[2];

    for (size_t side = 0; side < 2; side++) {
        pair[side] = ds_run_find_model(run, names[side]);
        if (pair[side] == DS_NONE)
            return ds_fail(run->err, "%s has no universality, or --where leaves it out", names[side]);
        models[side] = run->models[pair[side]];
    }

    ds_difference difference;
    if (!ds_run_difference(run, pair, &difference))
        return false;

    note_difference(run, models, &difference);
    const ds_table *dims = NULL;
    if (!list_difference(run, models, &difference) || !list_dims(run, models, &dims))
        return false;
    if (!list_peers(run, models, &difference))
        return false;

    if (dims)
        chart_presence(run, dims);
    return true;
}
