/* A model's report card, and the same along the layers or checkpoints of a network. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/clusters/concepts.h"
#include "analysis/common/across.h"
#include "analysis/common/binning.h"
#include "analysis/common/pairs.h"
#include "base/order.h"
#include "study/tables.h"
#include "table/query.h"
#include "table/stats.h"

/* How one model stands to its peers. */
typedef struct {
    ds_concepts concepts;
    size_t m;
    double *shares;   /* per concept: of the peers' networks that have it */
    double *likeness; /* per model */
    bool *is_peer, *seen;
    double least; /* the share that makes a concept universal */
    size_t universal, held, unique, nearest;
} card;

static bool start_card(ds_run *run, card *c)
{
    c->least = ds_request_number(run->request, "share");
    return ds_run_concepts(run, run->resources.progress, &c->concepts) &&
           (c->shares = ds_new(run->arena, double, c->concepts.count, run->err)) &&
           (c->likeness = ds_new(run->arena, double, run->model_count, run->err)) &&
           (c->is_peer = ds_new(run->arena, bool, run->model_count, run->err)) &&
           (c->seen = ds_new(run->arena, bool, run->network_count, run->err));
}

static bool has(const ds_run *run, const card *c, size_t cluster, size_t m)
{
    return c->concepts.has[cluster * run->model_count + m];
}

static bool is_universal(const card *c, size_t cluster)
{
    return c->shares[cluster] > 0 && c->shares[cluster] >= c->least;
}

static bool is_unique(const ds_run *run, const card *c, size_t k)
{
    size_t cluster = c->concepts.of_dim[run->first_dim[c->m] + k];
    return cluster != DS_NONE && c->shares[cluster] == 0;
}

static bool fill_card(ds_run *run, card *c, size_t m)
{
    for (size_t o = 0; o < run->model_count; o++)
        c->is_peer[o] = ds_run_is_peer(run, m, o);
    double peers = (double)ds_count_networks(run, c->is_peer, NULL, c->seen);
    if (peers == 0)
        return ds_fail(run->err, "%s needs a model of another network in the reference set to be set against",
                       run->models[m]->name);
    if (!ds_run_likeness(run, m, c->likeness))
        return false;
    c->m = m;
    c->universal = c->held = c->unique = 0;
    for (size_t cluster = 0; cluster < c->concepts.count; cluster++) {
        c->shares[cluster] = (double)ds_count_networks(run, c->concepts.has + cluster * run->model_count,
                                                       c->is_peer, c->seen) /
                             peers;
        c->universal += is_universal(c, cluster);
        c->held += is_universal(c, cluster) && has(run, c, cluster, m);
    }
    for (size_t k = 0; k < run->models[m]->fit->width; k++)
        c->unique += is_unique(run, c, k);
    c->nearest = DS_NONE;
    for (size_t o = 0; o < run->model_count; o++)
        if (c->is_peer[o] && !isnan(c->likeness[o]) &&
            (c->nearest == DS_NONE || c->likeness[o] > c->likeness[c->nearest]))
            c->nearest = o;
    return true;
}

typedef enum { UNIVERSALITY, ETA2, SPARSITY, CEILING, STABILITY, EXPLAINED_VARIANCE, MEASURES } measure;
static const char *const MEASURE_NAMES[MEASURES] = {"universality", "eta2",      "sparsity",
                                                    "ceiling",      "stability", "explained_variance"};

static double measure_of(const ds_model *model, measure which)
{
    ds_moments eta2 = {0}, sparsity = {0};
    for (size_t k = 0; k < model->fit->width; k++) {
        ds_moments_add(&eta2, model->description_stale ? NAN : model->fit->dims[k].eta2);
        ds_moments_add(&sparsity, model->fit->dims[k].sparsity);
    }
    const double values[MEASURES] = {
        model->universality,       ds_moments_mean(eta2),
        ds_moments_mean(sparsity), ds_mean(model->scores->ceiling, model->scores->width),
        model->fit->stability,     model->fit->explained_variance};
    return values[which];
}

/* The peers' values, one for each network, and the share of them that is below the model's; a tie is half. */
static bool stand_among_peers(ds_run *run, const card *c, measure which, ds_sorted *peers, double *below)
{
    double *values = ds_new(run->arena, double, run->model_count, run->err),
           own = measure_of(run->models[c->m], which);
    for (size_t o = 0; values && o < run->model_count; o++)
        values[o] = c->is_peer[o] ? measure_of(run->models[o], which) : NAN;
    if (!values || !(peers->values = ds_run_network_means(run, values)))
        return false;
    peers->count = ds_sort_numbers(peers->values, run->network_count);
    ds_moments share = {0};
    for (size_t i = 0; !isnan(own) && i < peers->count; i++)
        ds_moments_add(&share, peers->values[i] < own ? 1 : peers->values[i] == own ? 0.5 : 0);
    *below = ds_moments_mean(share);
    return true;
}

static bool add_standing(ds_run *run, const card *c)
{
    const ds_model *model = run->models[c->m];
    ds_table *table =
        ds_run_table(run, "status", ds_run_text(run, "%s among the reference set", model->name),
                     DS_COLUMNS(DS_TEXT("measure", "of the model, or the mean of its dimensions"),
                                DS_NUMBER("value", "the model's"),
                                DS_NUMBER("above", "the share of the other networks that it is above"),
                                DS_NUMBER("least", "of the others"), DS_NUMBER("median", "of the others"),
                                DS_NUMBER("most", "of the others")));
    for (measure which = 0; table && which < MEASURES; which++) {
        ds_sorted peers;
        double below;
        if (!stand_among_peers(run, c, which, &peers, &below))
            return false;
        if (isnan(measure_of(model, which)))
            continue;
        ds_table_add_row(table);
        ds_table_put_text(table, MEASURE_NAMES[which]);
        DS_PUT_NUMBERS(table, measure_of(model, which), below, ds_sorted_at(peers, 0),
                       ds_sorted_at(peers, 0.5), ds_sorted_at(peers, 1));
        if (which == UNIVERSALITY)
            ds_run_note(run, "%s has universality %s, above %s of the %zu other %s.", model->name,
                        ds_shown(model->universality).text, ds_shown_percent(below).text, peers.count,
                        ds_run_unit(run));
    }
    return table != NULL;
}

static bool add_nearest(ds_run *run, const card *c)
{
    ds_table *table =
        ds_run_table(run, "nearest", "The other models, the nearest first",
                     DS_COLUMNS(DS_MODEL_COLUMN,
                                DS_NUMBER("likeness", "the mean null-adjusted match of the dimensions in it"),
                                DS_UNIVERSALITY_COLUMN));
    double *left = ds_arena_copy(run->arena, c->likeness, run->model_count * sizeof *left, run->err);
    if (!table || !left)
        return false;
    for (;;) {
        size_t best = DS_NONE;
        for (size_t o = 0; o < run->model_count; o++)
            best = !isnan(left[o]) && (best == DS_NONE || left[o] > left[best]) ? o : best;
        if (best == DS_NONE)
            break;
        ds_table_add_row(table);
        ds_table_put_text(table, run->models[best]->name);
        DS_PUT_NUMBERS(table, left[best], run->models[best]->universality);
        left[best] = NAN;
    }
    enum { CHARTED = 20 };
    double last = table->row_count > CHARTED ? ds_get_number(table, CHARTED, "likeness") : -1;
    ds_run_chart(run, "nearest", table,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = ds_run_text(run, "The models nearest to %s", run->models[c->m]->name),
                            .where = ds_run_text(run, "likeness > %.17g", last),
                            .x = {"model", "Model"},
                            .y = {"likeness", "Mean null-adjusted match"}});
    return true;
}

static bool add_lacking(ds_run *run, const card *c)
{
    ds_table *table = ds_run_table(run, "lacking", "The universal concepts that it lacks",
                                   DS_COLUMNS(DS_INTEGER("concept", "its number in the atlas"),
                                              DS_NUMBER("share", "of the other networks that have it"),
                                              DS_TEXT("model", "of its representative"),
                                              DS_INTEGER("dim", "its representative"),
                                              DS_TEXT("top_categories", "of its representative"),
                                              DS_TEXT("other_model", "the model of this card"),
                                              DS_INTEGER("other_dim", "the representative's match in it"),
                                              DS_NUMBER("cos2", "of that match")));
    const ds_table *clusters = c->concepts.clusters;
    for (size_t cluster = 0; table && cluster < c->concepts.count; cluster++) {
        if (!is_universal(c, cluster) || has(run, c, cluster, c->m))
            continue;
        const ds_model *holder =
            ds_study_find(run->study, ds_table_text(clusters, cluster, ds_table_find(clusters, "model")));
        size_t dim = (size_t)ds_get_number(clusters, cluster, "dim");
        ds_pair_side side;
        if (!ds_study_pair(run->study, holder, run->models[c->m], run->arena, &side, run->err))
            return false;
        ds_table_add_row(table);
        DS_PUT_NUMBERS(table, (double)cluster, c->shares[cluster]);
        ds_table_put_text(table, holder->name);
        ds_table_put_number(table, (double)dim);
        ds_table_put_text(table, ds_table_text(clusters, cluster, ds_table_find(clusters, "top_categories")));
        ds_table_put_text(table, run->models[c->m]->name);
        if (side.partner && side.partner[dim] >= 0)
            DS_PUT_NUMBERS(table, side.partner[dim], side.cos2[dim]);
    }
    return table != NULL;
}

static bool add_dims(ds_run *run, const card *c, bool unique)
{
    const ds_model *model = run->models[c->m];
    ds_table *table = ds_run_table(
        run, unique ? "unique" : "dims", unique ? "The dimensions that only it has" : "All of its dimensions",
        DS_COLUMNS(DS_MODEL_COLUMN, DS_DIM_COLUMN, DS_UNIVERSALITY_COLUMN,
                   DS_INTEGER("concept", "its number in the atlas"),
                   DS_NUMBER("share", "of the other networks that have that concept"),
                   DS_TEXT("top_categories", "what it responds to")));
    for (size_t k = 0; table && k < model->fit->width; k++) {
        if (unique && !is_unique(run, c, k))
            continue;
        size_t cluster = c->concepts.of_dim[run->first_dim[c->m] + k];
        const char *name = ds_dim_name(run->study, (ds_address){model, k}, run->arena, run->err);
        if (!name)
            return false;
        ds_table_add_row(table);
        ds_table_put_text(table, model->name);
        DS_PUT_NUMBERS(table, (double)k, model->scores->universality[k],
                       cluster == DS_NONE ? NAN : (double)cluster,
                       cluster == DS_NONE ? NAN : c->shares[cluster]);
        ds_table_put_text(table, name);
    }
    if (table && !unique)
        ds_run_chart(run, "dims", table,
                     (ds_chart){.kind = DS_CHART_SCATTER,
                                .title = ds_run_text(run, "The dimensions of %s", model->name),
                                .x = {"universality", "Universality"},
                                .y = {"share", "Share of the others with its concept"},
                                .names = "top_categories"});
    return table != NULL;
}

bool ds_analyze_card(ds_run *run)
{
    const char *name = ds_request_text(run->request, "model");
    size_t m = ds_run_find_model(run, name);
    if (m == DS_NONE)
        return ds_fail(run->err, "%s has no universality, or --where leaves it out", name);
    card c;
    if (!start_card(run, &c) || !fill_card(run, &c, m) || !add_standing(run, &c) || !add_nearest(run, &c) ||
        !add_lacking(run, &c) || !add_dims(run, &c, true) || !add_dims(run, &c, false))
        return false;
    if (c.nearest != DS_NONE)
        ds_run_note(run, "The nearest of them is %s (%s).", run->models[c.nearest]->name,
                    ds_shown(c.likeness[c.nearest]).text);
    ds_run_note(run,
                "It has %zu of the %zu concepts that %s or more of them have, and %zu of its %zu dimensions "
                "are its own.",
                c.held, c.universal, ds_shown_percent(c.least).text, c.unique, run->models[m]->fit->width);
    return true;
}

typedef struct {
    size_t m, network;
    const char *key, *name;
} step;

static int in_order(const void *a, const void *b)
{
    const step *first = a, *second = b;
    double x, y;
    if (first->network != second->network)
        return DS_COMPARE(first->network, second->network);
    bool x_counts = ds_parse_number(first->key, &x), y_counts = ds_parse_number(second->key, &y);
    int order = x_counts && y_counts   ? DS_COMPARE(x, y)
                : x_counts != y_counts ? y_counts - x_counts
                                       : ds_compare_naturally(first->key, second->key);
    order = order ? order : ds_compare_naturally(first->name, second->name);
    return order ? order : DS_COMPARE(first->m, second->m);
}

static step *list_steps(ds_run *run, size_t *count)
{
    const char *along = ds_request_text(run->request, "along"),
               *wanted = ds_request_text(run->request, "network");
    step *steps = ds_new(run->arena, step, run->model_count, run->err);
    size_t *sizes = ds_new(run->arena, size_t, run->network_count, run->err);
    bool *lacks_depth = ds_new(run->arena, bool, run->network_count, run->err);
    if (!steps || !sizes || !lacks_depth)
        return NULL;
    for (size_t m = 0; m < run->model_count; m++) {
        sizes[run->network_of[m]]++;
        lacks_depth[run->network_of[m]] |= !ds_model_metadata(run->models[m]->record, "depth");
    }
    *count = 0;
    for (size_t m = 0; m < run->model_count; m++) {
        const ds_model_record *record = run->models[m]->record;
        const char *key = !along && lacks_depth[run->network_of[m]]
                              ? ""
                              : ds_model_metadata(record, along ? along : "depth");
        if (key && sizes[run->network_of[m]] > 1 &&
            (!wanted || strcmp(wanted, ds_model_network(record)) == 0))
            steps[(*count)++] = (step){m, run->network_of[m], key, record->name};
    }
    qsort(steps, *count, sizeof *steps, in_order);
    return steps;
}

/* The universal concepts that the card's model has and `previous` lacks, and the reverse. */
static void add_changes(ds_run *run, const card *c, size_t previous, ds_table *steps, ds_table *changes)
{
    const ds_table *clusters = c->concepts.clusters;
    double counts[2] = {0};
    for (size_t cluster = 0; cluster < c->concepts.count; cluster++) {
        bool now = has(run, c, cluster, c->m);
        if (!is_universal(c, cluster) || now == has(run, c, cluster, previous))
            continue;
        counts[now]++;
        ds_table_add_row(changes);
        ds_table_put_text(changes, run->models[c->m]->name);
        ds_table_put_text(changes, now ? "gained" : "lost");
        DS_PUT_NUMBERS(changes, (double)cluster, c->shares[cluster]);
        ds_table_put_text(changes,
                          ds_table_text(clusters, cluster, ds_table_find(clusters, "top_categories")));
    }
    DS_PUT_NUMBERS(steps, counts[true], counts[false]);
}

static bool add_step(ds_run *run, card *c, const step *at, size_t position, ds_table *steps,
                     ds_table *changes)
{
    const ds_model *model = run->models[at->m];
    ds_sorted peers;
    double below;
    if (!fill_card(run, c, at->m) || !stand_among_peers(run, c, UNIVERSALITY, &peers, &below))
        return false;
    ds_table_add_row(steps);
    ds_table_put_text(steps, ds_model_network(model->record));
    ds_table_put_number(steps, (double)position);
    ds_table_put_text(steps, model->name);
    DS_PUT_NUMBERS(steps, model->universality, below, measure_of(model, ETA2));
    ds_table_put_text(steps, c->nearest == DS_NONE ? NULL : run->models[c->nearest]->name);
    DS_PUT_NUMBERS(steps, (double)c->held, (double)(c->universal - c->held), (double)c->unique);
    if (position)
        add_changes(run, c, at[-1].m, steps, changes);
    return true;
}

bool ds_analyze_trajectory(ds_run *run)
{
    ds_table *table = ds_run_table(
        run, "steps", "Each layer or checkpoint",
        DS_COLUMNS(DS_TEXT("network", "its name"), DS_INTEGER("step", "the model's place in it, from 0"),
                   DS_MODEL_COLUMN, DS_UNIVERSALITY_COLUMN,
                   DS_NUMBER("above", "the share of the other networks that it is above"),
                   DS_NUMBER("eta2", "the mean of its dimensions"),
                   DS_TEXT("nearest", "the model of another network that is most like it"),
                   DS_INTEGER("concepts", "the universal concepts that it has"),
                   DS_INTEGER("lacking", "those that it lacks"),
                   DS_INTEGER("unique", "the dimensions that no other network has"),
                   DS_INTEGER("gained", "universal concepts, since the last step"),
                   DS_INTEGER("lost", "likewise")));
    ds_table *changes = ds_run_table(run, "changes", "The universal concepts that each step gains and loses",
                                     DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("change", "gained or lost"),
                                                DS_INTEGER("concept", "its number in the atlas"),
                                                DS_NUMBER("share", "of the other networks that have it"),
                                                DS_TEXT("top_categories", "of its representative")));
    size_t count;
    const step *steps = table && changes ? list_steps(run, &count) : NULL;
    if (steps && count < 2)
        return ds_fail(run->err,
                       "analyze trajectory needs scores of 2 models of one network; see `dimscope compute`");
    card c;
    if (!steps || !start_card(run, &c))
        return false;
    for (size_t i = 0, first = 0; i < count; i++) {
        first = steps[i].network == steps[first].network ? first : i;
        if (!add_step(run, &c, &steps[i], i - first, table, changes))
            return false;
        const ds_model *from = run->models[steps[first].m], *to = run->models[steps[i].m];
        if (i + 1 == count || steps[i + 1].network != steps[i].network)
            ds_run_note(run, "From %s to %s, universality goes from %s to %s.", from->name, to->name,
                        ds_shown(from->universality).text, ds_shown(to->universality).text);
    }
    ds_chart chart = {.kind = DS_CHART_LINES,
                      .title = "Universality along each network",
                      .x = {"step", "Layer or checkpoint"},
                      .y = {"universality", "Universality"},
                      .color = "network"};
    ds_run_chart(run, "universality", table, chart);
    chart.title = "Universal concepts along each network";
    chart.y = (ds_chart_axis){.columns = "concepts", .label = "Universal concepts"};
    ds_run_chart(run, "concepts", table, chart);
    return true;
}
