/* Concepts are found by leaders. Models take turns, the most universal first, and each dimension follows the
 * earlier leader that it matches best, or leads if none is close. Unlike linking every close pair, this
 * cannot chain all dimensions into one group. */
#include "analysis/common/kinship.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/common/across.h"
#include "method/score.h"
#include "study/scores.h"
#include "table/stats.h"

/* Null-adjusted matches. Many faint copies weigh as much as a few close ones, so a leader that nothing
 * follows joins another on a faint match too. */
static const double CLOSE_MATCH = 0.25;
static const double FAINT_MATCH = 0.05;

bool ds_run_pools_model(const ds_run *run, size_t m)
{
    if (run->as_published || run->models[m]->votes)
        return true;

    for (size_t other = 0; other < run->model_count; other++)
        if (run->models[other]->votes)
            return false;
    return true;
}

void ds_run_note_unpooled(ds_run *run)
{
    bool pools_all = true;
    for (size_t m = 0; m < run->model_count; m++)
        pools_all &= ds_run_pools_model(run, m);

    if (!pools_all)
        ds_run_note_untested(run);
}

double *ds_run_pooled(ds_run *run, const ds_table *dims, const char *column)
{
    double *values = ds_few(run->arena, double, run->dim_count);
    for (size_t i = 0; i < run->dim_count; i++)
        values[i] = NAN;

    const char *name = "";
    size_t m = DS_NONE;
    for (size_t row = 0; row < dims->row_count; row++) {
        if (strcmp(ds_get_text(dims, row, "model"), name) != 0) {
            name = ds_get_text(dims, row, "model");
            m = ds_run_find_model(run, name);
        }

        if (m != DS_NONE && ds_run_pools_model(run, m))
            values[run->first_dim[m] + (size_t)ds_get_number(dims, row, "dim")] =
                ds_get_number(dims, row, column);
    }
    return values;
}

ds_sorted ds_run_sorted_pool(ds_run *run, const ds_table *dims, const char *column)
{
    double *values = ds_run_pooled(run, dims, column);
    return (ds_sorted){values, ds_sort_numbers(values, run->dim_count)};
}

typedef struct {
    size_t m;
    double universality;
} turn;

typedef struct {
    size_t leader; /* the earlier one that it matches best */
    double match;
    bool is_followed;
} kin;

typedef struct {
    const ds_run *run;
    size_t turn_count;
    turn *turns;
    kin *dims;
} search;

static int compare_turns(const void *a, const void *b)
{
    const turn *first = a, *second = b;
    if (first->universality != second->universality)
        return first->universality > second->universality ? -1 : 1;
    return first->m < second->m ? -1 : 1;
}

static void order_turns(search *s, ds_arena *arena)
{
    s->turns = ds_few(arena, turn, s->run->model_count);
    for (size_t m = 0; m < s->run->model_count; m++) {
        double universality = ds_current_universality(s->run->models[m]);
        if (ds_run_pools_model(s->run, m) && !isnan(universality))
            s->turns[s->turn_count++] = (turn){m, universality};
    }
    qsort(s->turns, s->turn_count, sizeof *s->turns, compare_turns);
}

static bool meet_leaders(const search *s, size_t m, size_t earlier, ds_error *err)
{
    const ds_run *run = s->run;
    const ds_model *model = run->models[m];

    ds_arena arena = {0};
    ds_pair_side side;
    bool ok = ds_study_pair(run->study, model, run->models[earlier], &arena, &side, err);

    for (size_t k = 0; ok && side.partner && k < side.width; k++) {
        if (side.partner[k] < 0)
            continue;

        size_t partner = run->first_dim[earlier] + (size_t)side.partner[k];
        double match = ds_adjusted_score(side.cos2[k], model->scores->threshold[k]);
        kin *dim = &s->dims[run->first_dim[m] + k];
        if (s->dims[partner].match < CLOSE_MATCH && match > dim->match)
            *dim = (kin){.leader = partner, .match = match};
    }

    ds_arena_free(&arena);
    return ok;
}

static bool find_leaders(ds_store *store, void *context, ds_error *err)
{
    (void)store;
    const search *s = context;
    for (size_t now = 1; now < s->turn_count; now++)
        for (size_t earlier = 0; earlier < now; earlier++)
            if (!meet_leaders(s, s->turns[now].m, s->turns[earlier].m, err))
                return false;
    return true;
}

static void join_leaders(const search *s, size_t *concept_of)
{
    const size_t *first = s->run->first_dim;
    for (size_t i = 0; i < s->run->dim_count; i++)
        if (s->dims[i].match >= CLOSE_MATCH)
            s->dims[s->dims[i].leader].is_followed = true;

    for (const turn *now = s->turns; now < s->turns + s->turn_count; now++)
        for (size_t i = first[now->m]; i < first[now->m + 1]; i++)
            if (!s->dims[i].is_followed && s->dims[i].match >= FAINT_MATCH)
                concept_of[i] = concept_of[s->dims[i].leader];
}

bool ds_run_crossing(ds_run *run, ds_crossing *crossing)
{
    size_t *network_of = ds_few(run->arena, size_t, run->dim_count);
    size_t *concept_of = ds_few(run->arena, size_t, run->dim_count);
    *crossing = (ds_crossing){run->dim_count, network_of, concept_of};

    for (size_t i = 0; i < run->dim_count; i++) {
        network_of[i] = i;
        concept_of[i] = i;
    }
    if (run->as_published)
        return true;

    /* A network goes by the number of one of its dimensions. */
    size_t *number_of = ds_few(run->arena, size_t, run->network_count);
    for (size_t m = 0; m < run->model_count; m++)
        if (run->first_dim[m] < run->first_dim[m + 1])
            number_of[run->network_of[m]] = run->first_dim[m];
    for (size_t m = 0; m < run->model_count; m++)
        for (size_t i = run->first_dim[m]; i < run->first_dim[m + 1]; i++)
            network_of[i] = number_of[run->network_of[m]];

    search s = {.run = run, .dims = ds_few(run->arena, kin, run->dim_count)};
    order_turns(&s, run->arena);
    if (!ds_store_read(run->study->store, find_leaders, &s, run->err))
        return false;

    join_leaders(&s, concept_of);
    return true;
}
