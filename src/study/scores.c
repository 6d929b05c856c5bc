#include "study/scores.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "table/stats.h"

/* NULL unless the scores are for the present fit, and have all their parts. */
static const ds_scores_record *full_scores(const ds_model *model)
{
    if (model->scores && model->scores->has_intervals)
        return model->scores;
    return NULL;
}

ds_estimate ds_universality_of(ds_address address)
{
    const ds_model *model = address.model;
    ds_estimate estimate = {.value = NAN, .low = NAN, .high = NAN, .seed_variance = NAN};

    if (address.dim == DS_NONE)
        estimate.value = model->universality;
    else if (model->scores)
        estimate.value = model->scores->universality[address.dim];

    const ds_scores_record *scores = full_scores(model);
    if (!scores)
        return estimate;

    size_t at = DS_MIN(address.dim, scores->width);
    estimate.low = scores->low[at];
    estimate.high = scores->high[at];
    estimate.seed_variance = scores->seed_variance[at];
    estimate.seeds = ds_model_matched_seeds(model);
    return estimate;
}

double ds_dim_presence(ds_address dim)
{
    const ds_scores_record *scores = full_scores(dim.model);
    return scores ? ds_exact_mean(scores->sums.tallies[dim.dim].presence) : NAN;
}

double ds_dim_recurrence(ds_address dim)
{
    const ds_scores_record *scores = full_scores(dim.model);
    return scores ? scores->recurrence[dim.dim] : NAN;
}

bool ds_dim_is_fleeting(ds_address dim)
{
    return ds_dim_recurrence(dim) < DS_RECURS_FROM;
}

/* Leaves *side as it is unless the pair is stored with `model` on side `own`, for the present fits. */
static bool read_side(const ds_study *study, const ds_model *model, const ds_model *other, size_t own,
                      ds_arena *arena, ds_pair_side *side, ds_error *err)
{
    ds_key key = DS_KEY(0, 0, study->rank);
    key.part[own] = model->record->id;
    key.part[1 - own] = other->record->id;

    ds_pair_record *pair = NULL;
    if (!ds_record_get(study->store, &ds_pair_type, key, arena, &pair, err))
        return false;

    if (pair && pair->side[own].fit == model->fit->w.hash && pair->side[1 - own].fit == other->fit->w.hash)
        *side = pair->side[own];
    return true;
}

bool ds_study_pair(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                   ds_pair_side *side, ds_error *err)
{
    *side = (ds_pair_side){0};
    if (!model->fit || !other->fit || model == other)
        return true;

    size_t own = strcmp(model->name, other->name) > 0;
    if (!read_side(study, model, other, own, arena, side, err))
        return false;
    if (side->partner)
        return true;

    /* Between a rename and the next match, a pair may be stored the other way round. */
    return read_side(study, model, other, 1 - own, arena, side, err);
}

bool ds_scores_against(const ds_study *study, const ds_model *model, const ds_model *other, ds_arena *arena,
                       ds_peer_scores *scores, ds_error *err)
{
    ds_arena scratch = {0};
    ds_pair_side side;
    if (!ds_study_pair(study, model, other, &scratch, &side, err)) {
        ds_arena_free(&scratch);
        return false;
    }

    size_t width = model->fit->width;
    ds_peer_match match = {.partner = side.partner, .cos2 = side.cos2};
    size_t match_count = side.partner != NULL;
    scores->dims = ds_few(arena, double, width);
    for (size_t k = 0; k < width; k++) {
        double threshold = model->scores ? model->scores->threshold[k] : NAN;
        scores->dims[k] = ds_vote_of_network(&match, match_count, k, threshold).adjusted;
    }
    scores->mean = ds_mean(scores->dims, width);

    ds_arena_free(&scratch);
    return true;
}

ds_holding ds_holding_of(const ds_pair_side *side, size_t dim)
{
    const ds_holdings *held = &side->held;
    if (!held->presence)
        return (ds_holding){.presence = NAN};

    size_t first_piece = 0;
    for (size_t k = 0; k < dim; k++)
        first_piece += held->piece_count[k];

    return (ds_holding){
        .presence = held->presence[dim],
        .relation = (ds_relation_kind)held->relation[dim],
        .piece_count = held->piece_count[dim],
        .pieces = held->piece_count[dim] ? held->pieces + first_piece : NULL,
    };
}

bool ds_study_holding(const ds_study *study, ds_address dim, const ds_model *other, ds_arena *arena,
                      ds_holding *holding, ds_error *err)
{
    ds_pair_side side;
    if (!ds_study_pair(study, dim.model, other, arena, &side, err))
        return false;

    *holding = ds_holding_of(&side, dim.dim);
    return true;
}

const char *ds_relation_name(ds_relation_kind relation)
{
    static const char *const names[] = {
        [DS_RELATION_UNKNOWN] = "", [DS_SAME] = "same",     [DS_SPLIT] = "split",
        [DS_MIXED] = "mixed",       [DS_ABSENT] = "absent",
    };
    return (size_t)relation < DS_COUNT(names) ? names[relation] : "";
}
