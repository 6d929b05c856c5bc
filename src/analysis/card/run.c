/* A model's report card. */
#include <math.h>
#include <stdlib.h>

#include "analysis/common/across.h"
#include "analysis/common/card.h"
#include "base/order.h"
#include "table/stats.h"

enum { CHARTED_MODELS = 20 };

static double mean_sparsity(const ds_model *model)
{
    ds_moments sparsity = {0};
    for (size_t k = 0; k < model->fit->width; k++)
        ds_moments_add(&sparsity, model->fit->dims[k].sparsity);
    return ds_moments_mean(sparsity);
}

static double mean_ceiling(const ds_model *model)
{
    return ds_mean(model->scores->ceiling, model->scores->width);
}

static double stability(const ds_model *model)
{
    return model->fit->stability;
}

static double explained_variance(const ds_model *model)
{
    return model->fit->explained_variance;
}

static const struct {
    const char *name;
    ds_model_measure *of;
} MEASURES[] = {
    {"universality", ds_current_universality},
    {"eta2", ds_mean_eta2},
    {"sparsity", mean_sparsity},
    {"ceiling", mean_ceiling},
    {"stability", stability},
    {"explained_variance", explained_variance},
};

static bool list_standing(ds_run *run, const ds_card *card)
{
    const ds_model *model = run->models[card->m];
    ds_table *table =
        ds_run_table(run, "standing", ds_run_text(run, "%s among the reference set", model->name),
                     DS_COLUMNS(DS_TEXT("measure", "of the model, or the mean of its dimensions"),
                                DS_NUMBER("value", "the model's"),
                                DS_NUMBER("above", "the share of the other networks that it is above"),
                                DS_NUMBER("least", "of the others"), DS_NUMBER("median", "of the others"),
                                DS_NUMBER("most", "of the others"),
                                DS_NUMBER("low", "the lower end of the value's 95% interval"),
                                DS_NUMBER("high", "the upper end")));
    if (!table)
        return false;

    for (size_t i = 0; i < DS_COUNT(MEASURES); i++) {
        double value = MEASURES[i].of(model);
        if (isnan(value))
            continue;

        ds_sorted peers;
        double above = ds_card_standing(run, card, MEASURES[i].of, &peers);
        ds_table_add_row(table);
        ds_table_put_text(table, MEASURES[i].name);
        DS_PUT_NUMBERS(table, value, above, ds_sorted_at(peers, 0), ds_sorted_at(peers, 0.5),
                       ds_sorted_at(peers, 1));

        if (MEASURES[i].of == ds_current_universality) {
            ds_estimate u = ds_universality_of((ds_address){model, DS_NONE});
            DS_PUT_NUMBERS(table, u.low, u.high);
        }
    }
    return true;
}

typedef struct {
    const ds_model *model;
    double likeness, adjusted;
} neighbour;

static int nearest_first(const void *left, const void *right)
{
    const neighbour *a = left, *b = right;

    /* No presence is below -1, so a missing one comes last. */
    double first = fmax(a->likeness, -2), second = fmax(b->likeness, -2);
    if (first != second)
        return DS_COMPARE(second, first);
    if (a->adjusted != b->adjusted)
        return DS_COMPARE(b->adjusted, a->adjusted);
    return DS_COMPARE(a->model, b->model);
}

static neighbour *find_neighbours(ds_run *run, const ds_card *card, size_t *count)
{
    neighbour *neighbours = ds_few(run->arena, neighbour, run->model_count);
    *count = 0;

    for (size_t other = 0; other < run->model_count; other++) {
        ds_peer_scores scores;
        if (!ds_scores_against(run->study, run->models[card->m], run->models[other], run->arena, &scores,
                               run->err))
            return NULL;

        if (!isnan(scores.mean))
            neighbours[(*count)++] = (neighbour){run->models[other], card->likeness[other], scores.mean};
    }

    qsort(neighbours, *count, sizeof *neighbours, nearest_first);
    return neighbours;
}

static bool list_nearest(ds_run *run, const ds_card *card)
{
    size_t count;
    const neighbour *neighbours = find_neighbours(run, card, &count);
    ds_table *table = ds_run_table(
        run, "nearest", "The other models, the nearest first",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_NUMBER("likeness", "the mean presence of the dimensions in it"),
                   DS_UNIVERSALITY_COLUMN, DS_NUMBER("adjusted", "their mean null-adjusted match in it")));
    if (!neighbours || !table)
        return false;

    for (const neighbour *at = neighbours; at < neighbours + count; at++) {
        ds_table_add_row(table);
        ds_table_put_text(table, at->model->name);
        DS_PUT_NUMBERS(table, at->likeness, at->model->universality, at->adjusted);
    }
    if (!count || isnan(neighbours->likeness))
        return true;

    ds_chart chart = {.kind = DS_CHART_BARS,
                      .title = ds_run_text(run, "The models nearest to %s", run->models[card->m]->name),
                      .x = {"model", "Model"},
                      .y = {"likeness", "Mean presence of its dimensions"}};
    if (count > CHARTED_MODELS && !isnan(neighbours[CHARTED_MODELS].likeness))
        chart.where = ds_run_text(run, "likeness >= %.17g", neighbours[CHARTED_MODELS - 1].likeness);
    ds_run_chart(run, "nearest", table, chart);
    return true;
}

static bool put_lacking(ds_run *run, const ds_card *card, size_t concept, ds_table *table)
{
    const ds_model *model = run->models[card->m];
    ds_address representative = card->concepts.representatives[concept];
    ds_arena scratch = {0};
    ds_pair_side side;
    bool ok = ds_study_pair(run->study, representative.model, model, &scratch, &side, run->err);

    ds_table_add_row(table);
    DS_PUT_NUMBERS(table, (double)concept, card->shares[concept]);
    ds_table_put_text(table, representative.model->name);
    ds_table_put_number(table, (double)representative.dim);
    ds_put_dim_name(table, run->study, representative);
    ds_table_put_text(table, model->name);

    if (side.partner && side.partner[representative.dim] >= 0)
        DS_PUT_NUMBERS(table, side.partner[representative.dim], side.cos2[representative.dim]);
    else
        DS_PUT_NUMBERS(table, NAN, NAN);
    ds_table_put_number(table, ds_concept_presence(&card->concepts, concept, card->m));
    ds_put_name(table, run->study, representative);

    ds_arena_free(&scratch);
    return ok;
}

static bool list_lacking(ds_run *run, const ds_card *card)
{
    ds_table *table = ds_run_table(
        run, "lacking", "The universal concepts that it lacks",
        DS_COLUMNS(DS_CONCEPT_COLUMN, DS_NUMBER("share", "of the other networks that have it"),
                   DS_TEXT("model", "of its representative"), DS_INTEGER("dim", "its representative"),
                   DS_TEXT("top_categories", "of its representative"),
                   DS_TEXT("other_model", "the model of this card"),
                   DS_INTEGER("other_dim", "the representative's match in it"),
                   DS_NUMBER("cos2", "of that match"),
                   DS_NUMBER("presence", "of the representative in the model of this card"), NAME_COLUMN));
    if (!table)
        return false;

    for (size_t c = 0; c < card->concepts.count; c++)
        if (card->states[c] == DS_CONCEPT_LACKED && !put_lacking(run, card, c, table))
            return false;
    return true;
}

static ds_table *start_dims(ds_run *run, const char *name, const char *title)
{
    return ds_run_table(run, name, title,
                        DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN, DS_UNIVERSALITY_COLUMN, DS_CONCEPT_COLUMN,
                                   DS_NUMBER("share", "of the other networks that have that concept"),
                                   DS_TEXT("top_categories", "what it responds to"), NAME_COLUMN,
                                   DS_VERDICT_COLUMN, DS_NUMBER("presence", "the highest in another network"),
                                   DS_TEXT("holder", "the model that has that presence"), RECURRENCE_COLUMN,
                                   LOW_COLUMN, HIGH_COLUMN));
}

static void put_dim(const ds_run *run, const ds_card *card, size_t k, ds_table *table)
{
    ds_address dim = {run->models[card->m], k};
    ds_estimate u = ds_universality_of(dim);
    size_t concept = card->concepts.of_dim[run->first_dim[card->m] + k];

    ds_table_add_row(table);
    ds_table_put_text(table, dim.model->name);
    DS_PUT_NUMBERS(table, (double)k, u.value);
    if (concept == DS_NONE)
        DS_PUT_NUMBERS(table, NAN, NAN);
    else
        DS_PUT_NUMBERS(table, (double)concept, card->shares[concept]);

    ds_put_dim_name(table, run->study, dim);
    ds_put_name(table, run->study, dim);
    ds_table_put_text(table, ds_ownership_name(card->ownership[k]));
    ds_table_put_number(table, card->highest[k]);
    ds_table_put_text(table, isnan(card->highest[k]) ? NULL : run->models[card->holder[k]]->name);
    DS_PUT_NUMBERS(table, ds_dim_recurrence(dim), u.low, u.high);
}

static bool list_dims(ds_run *run, const ds_card *card)
{
    const ds_model *model = run->models[card->m];
    const char *title = "The dimensions that only it has";
    if (card->ownership_counts[DS_UNCONFIRMED])
        title = "The dimensions that only it has (unconfirmed: one seed)";

    ds_table *own = start_dims(run, "unique", title);
    ds_table *all = start_dims(run, "dims", "All of its dimensions");
    if (!own || !all)
        return false;

    for (size_t k = 0; k < model->fit->width; k++) {
        put_dim(run, card, k, all);
        if (ds_is_claimed(card->ownership[k]))
            put_dim(run, card, k, own);
    }

    ds_chart chart = {.kind = DS_CHART_SCATTER,
                      .title = ds_run_text(run, "The dimensions of %s", model->name),
                      .x = {"presence", "Highest presence in another network"},
                      .y = {"universality", "Universality"},
                      .low = "universality_low",
                      .high = "universality_high",
                      .color = "verdict"};
    if (!ds_card_is_judged(run, card))
        chart.x = (ds_chart_axis){.columns = "share", .label = "Share of the others with its concept"};
    ds_run_chart(run, "dims", all, chart);
    return true;
}

static void note_standing(ds_run *run, const ds_card *card)
{
    const ds_model *model = run->models[card->m];
    ds_sorted peers;
    double share = ds_card_standing(run, card, ds_current_universality, &peers);

    const char *u = ds_run_universality(run, "universality", model);
    const char *above = ds_run_share(run, "above", share, "of the other networks, that have a lower U");
    const char *others = ds_run_count(run, "networks", peers.count, "the others of the reference set");
    ds_run_note(run, "%s has universality %s, above %s of the %s other %s.", model->name, u, above, others,
                ds_run_unit(run));
}

static void note_nearest(ds_run *run, const ds_card *card)
{
    if (card->nearest == DS_NONE) {
        ds_run_note(run, "None of them is near it.");
        return;
    }

    ds_finding likeness = ds_finding_of("nearest", card->likeness[card->nearest],
                                        "the mean presence of its dimensions in the nearest model");
    likeness.chance = 0;
    ds_run_note(run, "The nearest is %s, where its dimensions have a mean presence of %s.",
                run->models[card->nearest]->name, ds_run_finding(run, likeness));
}

static void note_concepts(ds_run *run, const ds_card *card)
{
    const size_t *counts = card->state_counts;
    size_t universal = card->concepts.count - counts[DS_NOT_UNIVERSAL];

    const char *all = ds_run_count(run, "universal", universal, "concepts that enough of the others have");
    const char *share = ds_run_share(run, "share", ds_request_number(run->request, "share"), "from --share");
    const char *held = ds_run_count(run, "held", counts[DS_CONCEPT_HELD], "of those, that it has");
    const char *lacked = ds_run_count(run, "lacking", counts[DS_CONCEPT_LACKED], "that it clearly lacks");
    const char *near = ds_run_count(run, "borderline_concepts", counts[DS_CONCEPT_BORDERLINE],
                                    "that are too near the threshold to say");
    ds_run_note(
        run,
        "Of the %s concepts that %s or more of them have, it has %s and lacks %s (%s too close to call).",
        all, share, held, lacked, near);
}

static void note_own(ds_run *run, const ds_card *card)
{
    const size_t *counts = card->ownership_counts;
    size_t width = run->models[card->m]->fit->width;

    const char *all = ds_run_count(run, "dimensions", width, "how many it has");
    const char *own = ds_run_count(run, "own", counts[DS_OWN] + counts[DS_UNCONFIRMED],
                                   "dimensions that no other network holds");
    const char *left_out = ds_run_text(
        run, "%s too close to call",
        ds_run_count(run, "borderline_dims", counts[DS_BORDERLINE], "that are too near a threshold to say"));
    if (counts[DS_FLEETING])
        left_out = ds_run_text(run, "%s, and %s not found again at other seeds", left_out,
                               ds_run_count(run, "fleeting", counts[DS_FLEETING],
                                            "that no other network holds, and that do not recur"));

    ds_run_note(run, "Of its %s dimensions, it alone has %s (%s).", all, own, left_out);
    if (counts[DS_UNCONFIRMED])
        ds_run_note(run, "These are unconfirmed: with one seed, they may be accidents of the fit.");
}

bool ds_analyze_card(ds_run *run)
{
    const char *name = ds_request_text(run->request, "model");
    size_t m = ds_run_find_model(run, name);
    if (m == DS_NONE)
        return ds_fail(run->err, "%s has no universality, or --where leaves it out", name);

    ds_card card;
    if (!ds_card_start(run, &card) || !ds_card_fill(run, &card, m))
        return false;
    if (!list_standing(run, &card) || !list_nearest(run, &card))
        return false;
    if (!list_lacking(run, &card) || !list_dims(run, &card))
        return false;

    note_standing(run, &card);
    if (ds_card_is_judged(run, &card))
        note_nearest(run, &card);
    note_concepts(run, &card);
    if (ds_card_is_judged(run, &card))
        note_own(run, &card);
    else
        ds_run_withhold(run, "What is nearest to it, and what only it has,", DS_TO_JUDGE);
    return true;
}
