/* Report cards along the layers or checkpoints of each network. */
#include <math.h>
#include <string.h>

#include "analysis/common/card.h"
#include "analysis/trajectory/steps.h"

/* What was last clear of a concept. A step near the threshold changes nothing, so that the jitter of fits
 * gains and loses nothing, while a slow rise is still seen. */
typedef enum { NOT_YET_CLEAR, ABSENT, PRESENT } last_seen;

typedef struct {
    ds_card card;
    last_seen *seen; /* per concept */
    ds_table *steps, *changes;
    bool unjudged, unconfirmed;
} trajectory;

static void put_change(const ds_run *run, trajectory *t, size_t concept, last_seen now)
{
    const ds_card *card = &t->card;

    ds_table_add_row(t->changes);
    ds_table_put_text(t->changes, run->models[card->m]->name);
    ds_table_put_text(t->changes, now == PRESENT ? "gained" : "lost");
    DS_PUT_NUMBERS(t->changes, (double)concept, card->shares[concept]);
    ds_put_dim_name(t->changes, run->study, card->concepts.representatives[concept]);
    ds_table_put_number(t->changes, ds_concept_presence(&card->concepts, concept, card->m));
    ds_put_name(t->changes, run->study, card->concepts.representatives[concept]);
}

/* Counts the concepts that become each of the two. */
static void follow_concepts(const ds_run *run, trajectory *t, double counts[PRESENT + 1])
{
    const ds_card *card = &t->card;

    for (size_t c = 0; c < card->concepts.count; c++) {
        double presence = ds_concept_presence(&card->concepts, c, card->m);
        last_seen now = t->seen[c];
        if (ds_is_clearly_held(presence))
            now = PRESENT;
        else if (ds_is_clearly_absent(presence))
            now = ABSENT;

        if (card->states[c] != DS_NOT_UNIVERSAL && t->seen[c] != NOT_YET_CLEAR && now != t->seen[c]) {
            put_change(run, t, c, now);
            counts[now]++;
        }
        t->seen[c] = now;
    }
}

static void put_step(ds_run *run, trajectory *t, const ds_track *track, size_t position)
{
    const ds_card *card = &t->card;
    const ds_model *model = run->models[card->m];
    ds_estimate u = ds_universality_of((ds_address){model, DS_NONE});
    ds_sorted peers;
    double above = ds_card_standing(run, card, ds_current_universality, &peers);

    ds_table_add_row(t->steps);
    ds_table_put_text(t->steps, ds_model_network(model->record));
    ds_table_put_number(t->steps, (double)position);
    ds_table_put_text(t->steps, model->name);
    DS_PUT_NUMBERS(t->steps, u.value, above, ds_mean_eta2(model));
    ds_table_put_text(t->steps, card->nearest == DS_NONE ? NULL : run->models[card->nearest]->name);

    size_t own = card->ownership_counts[DS_OWN] + card->ownership_counts[DS_UNCONFIRMED];
    DS_PUT_NUMBERS(t->steps, (double)card->state_counts[DS_CONCEPT_HELD],
                   (double)card->state_counts[DS_CONCEPT_LACKED],
                   ds_card_is_judged(run, card) ? (double)own : NAN);

    double counts[PRESENT + 1] = {0};
    follow_concepts(run, t, counts);
    if (position)
        DS_PUT_NUMBERS(t->steps, counts[PRESENT], counts[ABSENT]);
    else
        DS_PUT_NUMBERS(t->steps, NAN, NAN);

    DS_PUT_NUMBERS(t->steps, u.low, u.high);
    ds_table_put_text(t->steps, track->steps[position].label);
    ds_table_put_text(t->steps, track->name);
}

static void note_track(ds_run *run, const ds_track *track)
{
    const ds_model *first = run->models[track->steps[0].m];
    const ds_model *last = run->models[track->steps[track->count - 1].m];

    const char *from = ds_run_universality(run, ds_run_text(run, "universality_%s", first->name), first);
    const char *to = ds_run_universality(run, ds_run_text(run, "universality_%s", last->name), last);
    ds_run_note(run, "Universality is %s in %s, and %s in %s.", from, first->name, to, last->name);
}

static bool add_track(ds_run *run, trajectory *t, const ds_track *track)
{
    memset(t->seen, 0, t->card.concepts.count * sizeof *t->seen);

    for (size_t i = 0; i < track->count; i++) {
        if (!ds_card_fill(run, &t->card, track->steps[i].m))
            return false;

        put_step(run, t, track, i);
        t->unjudged |= !ds_card_is_judged(run, &t->card);
        t->unconfirmed |= t->card.ownership_counts[DS_UNCONFIRMED] > 0;
    }

    note_track(run, track);
    return true;
}

/* Whether one axis of labels suits all tracks. */
static bool have_same_labels(const ds_track *tracks, size_t count)
{
    for (const ds_track *track = tracks + 1; track < tracks + count; track++) {
        if (track->count != tracks->count)
            return false;

        for (size_t i = 0; i < track->count; i++)
            if (strcmp(track->steps[i].label, tracks->steps[i].label) != 0)
                return false;
    }
    return true;
}

static void add_charts(ds_run *run, const ds_table *steps, const ds_track *tracks, size_t count)
{
    ds_chart chart = {.kind = DS_CHART_LINES, .color = "track"};
    if (have_same_labels(tracks, count)) {
        chart.x =
            (ds_chart_axis){.columns = "label", .label = tracks->of_checkpoints ? "Checkpoint" : "Step"};
    } else {
        chart.x = (ds_chart_axis){.columns = "step", .label = "Layer or checkpoint"};
        chart.names = "label";
    }

    ds_chart universality = chart;
    universality.title = "Universality along each network";
    universality.y = (ds_chart_axis){.columns = "universality", .label = "Universality"};
    universality.low = "universality_low";
    universality.high = "universality_high";
    ds_run_chart(run, "universality", steps, universality);

    chart.title = "Universal concepts along each network";
    chart.y = (ds_chart_axis){.columns = "concepts", .label = "Universal concepts"};
    ds_run_chart(run, "concepts", steps, chart);
}

static bool start_tables(ds_run *run, trajectory *t)
{
    t->steps = ds_run_table(
        run, "steps", "Each layer or checkpoint",
        DS_COLUMNS(DS_TEXT("network", "its name"), DS_INTEGER("step", "the model's place in it, from 0"),
                   DS_MODEL_COLUMN, DS_UNIVERSALITY_COLUMN,
                   DS_NUMBER("above", "the share of the other networks that it is above"),
                   DS_NUMBER("eta2", "the mean of its dimensions"),
                   DS_TEXT("nearest", "the model of another network that is most like it"),
                   DS_INTEGER("concepts", "the universal concepts that it has"),
                   DS_INTEGER("lacking", "those that it clearly lacks"),
                   DS_INTEGER("unique", "the dimensions that no other network holds"),
                   DS_INTEGER("gained", "universal concepts that it has, and clearly lacked before"),
                   DS_INTEGER("lost", "the reverse"), LOW_COLUMN, HIGH_COLUMN,
                   DS_TEXT("label", "its checkpoint, its layer or its name"),
                   DS_TEXT("track", "the network, and its layer if checkpoints have several")));
    t->changes =
        ds_run_table(run, "changes", "The universal concepts that each step gains and loses",
                     DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("change", "gained or lost"), DS_CONCEPT_COLUMN,
                                DS_NUMBER("share", "of the other networks that have it"),
                                DS_TEXT("top_categories", "of its representative"),
                                DS_NUMBER("presence", "of that in the model"), NAME_COLUMN));
    return t->steps && t->changes;
}

bool ds_analyze_trajectory(ds_run *run)
{
    size_t count;
    const ds_track *tracks = ds_run_tracks(run, &count);
    if (!count)
        return ds_fail(run->err,
                       "analyze trajectory needs scores of 2 models of one network; see `dimscope compute`");

    trajectory t = {0};
    if (!start_tables(run, &t) || !ds_card_start(run, &t.card))
        return false;

    t.seen = ds_few(run->arena, last_seen, t.card.concepts.count);
    for (size_t i = 0; i < count; i++)
        if (!add_track(run, &t, &tracks[i]))
            return false;

    ds_run_note(run, "`dimscope analyze contrast` tests whether two steps differ.");
    if (t.unconfirmed)
        ds_run_note(run, "Where a model has one seed, the dimensions that only it has are unconfirmed.");
    if (t.unjudged)
        ds_run_withhold(run, "What is nearest to a step, and what only it has,", DS_TO_JUDGE);

    add_charts(run, t.steps, tracks, count);
    return true;
}
