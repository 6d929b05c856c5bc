/* Who counts in whose score. */
#include "study/study.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"

ds_row_pairing ds_model_pairing(const ds_model *model)
{
    if (model->fit && model->fit->imported)
        return (ds_row_pairing)model->fit->pairing;
    if (model->input)
        return (ds_row_pairing)model->input->pairing;
    return DS_PAIRING_UNKNOWN;
}

bool ds_model_is_on_trust(const ds_model *model)
{
    return ds_model_pairing(model) == DS_PAIRED_BY_POSITION && !model->record->vouched;
}

bool ds_model_is_peer(const ds_model *model, const ds_model *peer)
{
    return peer->fit && peer->votes && strcmp(model->network, peer->network) != 0;
}

static int by_network_and_name(const void *left, const void *right)
{
    const ds_model *a = *(const ds_model *const *)left, *b = *(const ds_model *const *)right;
    int order = strcmp(a->network, b->network);

    return order ? order : strcmp(a->name, b->name);
}

void ds_sort_by_network(const ds_model **models, size_t count)
{
    qsort((void *)models, count, sizeof *models, by_network_and_name);
}

size_t ds_network_run(const ds_model *const *models, size_t count)
{
    size_t size = 1;
    while (size < count && strcmp(models[size]->network, models[0]->network) == 0)
        size++;
    return size;
}

/* What the user has said since the last match goes before what that decided. */
static void apply_vote(const ds_study *study, ds_model *model)
{
    const ds_vote_record *vote = model->vote;
    const ds_model_record *record = model->record;

    model->twin_of = NULL;
    if (vote && vote->twin_of && !ds_model_metadata(record, "network"))
        model->twin_of = ds_study_find_id(study, vote->twin_of);
    model->network = ds_model_network(model->twin_of ? model->twin_of->record : record);

    model->doubted = vote && vote->doubted && ds_model_is_on_trust(model) && !record->outside;
    model->votes = !record->outside && !model->doubted;

    uint64_t fit = model->fit ? model->fit->w.hash : 0;
    model->identity = ds_hash_text(ds_hash_text(fit, model->name), model->network);
}

uint64_t ds_model_ballot(const ds_model *model)
{
    return model->fit && model->votes ? model->identity : 0;
}

static uint64_t sum_of_ballots(const ds_model *const *models, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += ds_model_ballot(models[i]);
    return sum;
}

void ds_study_apply_votes(ds_study *study)
{
    ds_arena scratch = {0};
    size_t count = study->model_count;
    const ds_model **sorted = ds_few(&scratch, const ds_model *, count);

    for (size_t i = 0; i < count; i++) {
        apply_vote(study, &study->models[i]);
        sorted[i] = &study->models[i];
    }
    ds_sort_by_network(sorted, count);

    uint64_t everyone = sum_of_ballots(sorted, count);
    for (size_t first = 0; first < count;) {
        size_t size = ds_network_run(sorted + first, count - first);
        uint64_t peers = everyone - sum_of_ballots(sorted + first, size);

        for (size_t i = first; i < first + size; i++)
            study->models[sorted[i] - study->models].peers = peers;
        first += size;
    }

    ds_arena_free(&scratch);
}

const char *ds_model_twins(const ds_study *study, const ds_model *model, ds_arena *arena)
{
    const ds_model *original = model->twin_of ? model->twin_of : model;
    const char *names = "";

    for (const ds_model *other = study->models; other < study->models + study->model_count; other++) {
        if (other != model && (other == original || other->twin_of == original))
            names = ds_format(arena, "%s%s%s", names, *names ? ", " : "", other->name);
    }
    return names;
}

uint64_t ds_study_match_inputs(const ds_model *model)
{
    uint64_t hash = ds_hash_number(model->identity, model->fit->other_seeds.hash);
    return ds_hash_number(hash, model->peers);
}
