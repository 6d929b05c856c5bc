#include "analysis/trajectory/steps.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/order.h"
#include "base/text.h"

/* Any value may be NULL. */
typedef struct {
    size_t m;
    const ds_model *model;
    const char *layer; /* if it tells the network's tracks apart */
    const char *key;
} candidate;

static const char *value_of(const candidate *each, const char *column)
{
    return ds_model_metadata(each->model->record, column);
}

/* Numbers come first, then words, then what is missing. */
static int compare_values(const char *a, const char *b)
{
    if (!a || !b)
        return DS_COMPARE(!a, !b);

    double x, y;
    bool a_counts = ds_parse_number(a, &x), b_counts = ds_parse_number(b, &y);
    if (a_counts != b_counts)
        return DS_COMPARE(b_counts, a_counts);
    return a_counts ? DS_COMPARE(x, y) : ds_compare_naturally(a, b);
}

static int in_order(const void *left, const void *right)
{
    const candidate *a = left, *b = right;

    int order = compare_values(a->layer, b->layer);
    if (!order)
        order = compare_values(a->key, b->key);
    if (!order)
        order = ds_compare_naturally(a->model->name, b->model->name);
    return order ? order : DS_COMPARE(a->m, b->m);
}

static bool varies(const candidate *models, size_t count, const char *column)
{
    for (size_t i = 1; i < count; i++)
        if (compare_values(value_of(&models[i], column), value_of(models, column)) != 0)
            return true;
    return false;
}

static bool all_have(const candidate *models, size_t count, const char *column)
{
    for (size_t i = 0; i < count; i++)
        if (!value_of(&models[i], column))
            return false;
    return true;
}

static bool tells_apart(const candidate *models, size_t count, const char *column)
{
    if (!all_have(models, count, column))
        return false;

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcasecmp(value_of(&models[i], column), value_of(&models[j], column)) == 0)
                return false;
    return true;
}

static ds_track make_track(ds_run *run, const candidate *models, size_t count)
{
    ds_track track = {
        .name = models->model->network,
        .of_checkpoints = varies(models, count, "checkpoint") || varies(models, count, "step"),
        .count = count,
        .steps = ds_few(run->arena, ds_step, count),
    };
    if (models->layer)
        track.name = ds_run_text(run, "%s.%s", track.name, models->layer);

    const char *naming = track.of_checkpoints ? "checkpoint" : "layer";
    bool is_named = tells_apart(models, count, naming);
    for (size_t i = 0; i < count; i++)
        track.steps[i] =
            (ds_step){models[i].m, is_named ? value_of(&models[i], naming) : models[i].model->name};
    return track;
}

/* NULL for the order of names. */
static const char *ordering_column(const ds_run *run, const candidate *models, size_t count)
{
    const char *along = ds_request_text(run->request, "along");
    if (along)
        return along;
    if (varies(models, count, "step"))
        return "step";
    return all_have(models, count, "depth") ? "depth" : NULL;
}

/* Sorts the models of one network, track by track. */
static void order_network(const ds_run *run, candidate *models, size_t count)
{
    const char *column = ordering_column(run, models, count);
    bool in_training = column && strcasecmp(column, "step") == 0;
    bool by_layer = in_training && varies(models, count, "layer") && !tells_apart(models, count, "step");

    for (size_t i = 0; i < count; i++) {
        models[i].key = column ? value_of(&models[i], column) : NULL;
        models[i].layer = by_layer ? value_of(&models[i], "layer") : NULL;
    }
    qsort(models, count, sizeof *models, in_order);
}

static size_t list_candidates(const ds_run *run, size_t network, candidate *models)
{
    const char *along = ds_request_text(run->request, "along");
    const char *wanted = ds_request_text(run->request, "network");
    size_t count = 0;

    for (size_t m = 0; m < run->model_count; m++) {
        candidate each = {.m = m, .model = run->models[m]};
        if (run->network_of[m] != network || (along && !value_of(&each, along)))
            continue;

        /* A copy joins the network of its twin, but is no step of it. */
        const char *named = value_of(&each, "network");
        if (each.model->twin_of && !named)
            continue;
        if (!wanted || strcmp(wanted, ds_model_network(each.model->record)) == 0)
            models[count++] = each;
    }
    return count;
}

ds_track *ds_run_tracks(ds_run *run, size_t *count)
{
    ds_track *tracks = ds_few(run->arena, ds_track, run->model_count);
    candidate *models = ds_few(run->arena, candidate, run->model_count);
    *count = 0;

    for (size_t network = 0; network < run->network_count; network++) {
        size_t size = list_candidates(run, network, models);
        order_network(run, models, size);

        for (size_t first = 0, end = 0; first < size; first = end) {
            while (end < size && compare_values(models[end].layer, models[first].layer) == 0)
                end++;
            if (end - first > 1)
                tracks[(*count)++] = make_track(run, models + first, end - first);
        }
    }
    return tracks;
}
