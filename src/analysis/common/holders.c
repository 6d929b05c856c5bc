#include "analysis/common/holders.h"

#include <math.h>

#include "base/hash.h"
#include "base/text.h"

/* Fitting the other model again moves 99 presences in 100 by less than this. */
static const double MARGIN = 0.05;

/* Those that such a table has, and those by which the explorer tells what a row is about. */
#define RESERVED_COLUMNS "concept|name|cluster|model|dim|row"

bool ds_is_held(double presence)
{
    return presence >= DS_HELD_FROM;
}

bool ds_is_clearly_held(double presence)
{
    return presence >= DS_HELD_FROM + MARGIN;
}

bool ds_is_clearly_absent(double presence)
{
    return presence < DS_HELD_FROM - MARGIN;
}

ds_ownership ds_ownership_of(ds_address dim, double presence)
{
    if (isnan(presence))
        return DS_UNJUDGED;
    if (ds_is_held(presence))
        return DS_SHARED;
    if (ds_dim_is_fleeting(dim))
        return DS_FLEETING;

    double recurrence = ds_dim_recurrence(dim);
    bool barely_recurs = recurrence <= DS_RECURS_FROM;
    if (barely_recurs || !ds_is_clearly_absent(presence))
        return DS_BORDERLINE;
    return isnan(recurrence) ? DS_UNCONFIRMED : DS_OWN;
}

bool ds_is_claimed(ds_ownership ownership)
{
    return ownership == DS_OWN || ownership == DS_UNCONFIRMED;
}

const char *ds_ownership_name(ds_ownership ownership)
{
    static const char *const NAMES[DS_OWNERSHIPS] = {
        [DS_UNJUDGED] = "",
        [DS_SHARED] = "shared",
        [DS_FLEETING] = "fleeting",
        [DS_BORDERLINE] = "borderline",
        [DS_UNCONFIRMED] = "unconfirmed",
        [DS_OWN] = "own",
    };
    return NAMES[ownership];
}

bool ds_read_presence(const ds_study *study, const ds_model *model, const ds_model *other, double *presence,
                      ds_error *err)
{
    ds_arena scratch = {0};
    ds_pair_side side;
    bool ok = ds_study_pair(study, model, other, &scratch, &side, err);

    for (size_t k = 0; ok && k < model->fit->width; k++)
        presence[k] = side.held.presence ? side.held.presence[k] : NAN;

    ds_arena_free(&scratch);
    return ok;
}

void ds_use_presence(const ds_study *study, ds_inputs *inputs)
{
    for (size_t m = 0; m < study->model_count; m++) {
        const ds_scores_record *scores = study->models[m].scores;
        if (!scores || !scores->has_intervals)
            continue;

        size_t size = scores->width * sizeof *scores->recurrence;
        inputs->other = ds_hash_bytes(inputs->other, scores->recurrence, size);
    }
}

void ds_use_presence_and_names(const ds_study *study, ds_inputs *inputs)
{
    ds_use_presence(study, inputs);
    inputs->other = ds_hash_number(inputs->other, ds_study_names_hash(study));
}

const char *ds_column_of_model(const ds_study *study, const char *name, ds_arena *arena)
{
    if (ds_choice_position(RESERVED_COLUMNS, name) == DS_NONE)
        return name;

    do
        name = ds_format(arena, "model_%s", name);
    while (ds_study_find(study, name));
    return name;
}
