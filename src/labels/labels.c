#include "labels/labels.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/unicode.h"
#include "labels/rating.h"

bool ds_labels_load(const ds_study *study, ds_arena *arena, ds_label_list *labels, ds_error *err)
{
    return ds_record_list(study->store, &ds_label_type, DS_KEY(0), 0, arena, &labels->records, &labels->count,
                          err);
}

static bool comes_before(const ds_label_record *label, uint64_t model, uint64_t column)
{
    if (label->model != model)
        return label->model < model;
    return label->column < column;
}

static size_t lower_bound(const ds_label_list *labels, uint64_t model, uint64_t column)
{
    size_t low = 0;
    size_t high = labels->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (comes_before(&labels->records[middle], model, column))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static ds_label_list between(const ds_label_list *labels, size_t first, size_t end)
{
    if (end <= first || !labels->records)
        return (ds_label_list){0};
    return (ds_label_list){end - first, labels->records + first};
}

ds_label_list ds_labels_of_model(const ds_label_list *labels, uint64_t model)
{
    return between(labels, lower_bound(labels, model, 0), lower_bound(labels, model + 1, 0));
}

ds_label_list ds_labels_of_column(const ds_label_list *labels, uint64_t model, uint64_t column)
{
    size_t first = lower_bound(labels, model, column);
    size_t end = first;
    while (end < labels->count && labels->records[end].model == model &&
           labels->records[end].column == column)
        end++;

    return between(labels, first, end);
}

ds_label_list ds_labels_of(const ds_label_list *labels, ds_address dim)
{
    if (!dim.model->fit || dim.dim >= dim.model->fit->width)
        return (ds_label_list){0};
    return ds_labels_of_column(labels, dim.model->record->id, dim.model->fit->dims[dim.dim].hash);
}

const ds_label_record *ds_labels_by(const ds_label_list *of_dim, const char *rater, ds_trial_kind trial)
{
    for (size_t i = 0; i < of_dim->count; i++)
        if (of_dim->records[i].trial == trial && ds_same_name(of_dim->records[i].rater, rater))
            return &of_dim->records[i];
    return NULL;
}

/* The class with most votes and, among several, the one that was given last. */
static void elect(ds_verdict *verdict, const uint64_t latest[DS_CLASS_COUNT])
{
    size_t most = 0;
    for (size_t each = 0; each < DS_CLASS_COUNT; each++) {
        size_t votes = verdict->votes[each];
        if (!votes || votes < most)
            continue;

        verdict->tied = votes == most;
        if (!verdict->tied || latest[each] > latest[verdict->class])
            verdict->class = each;
        most = votes;
    }
}

ds_verdict ds_labels_verdict(const ds_label_list *labels, ds_address dim)
{
    ds_label_list own = ds_labels_of(labels, dim);
    ds_verdict verdict = {.class = DS_NO_CLASS, .note = ""};
    uint64_t latest[DS_CLASS_COUNT] = {0};
    uint64_t note_time = 0;

    for (size_t i = 0; i < own.count; i++) {
        const ds_label_record *label = &own.records[i];
        if (label->trial == DS_TRIAL_FIRST && label->class < DS_CLASS_COUNT) {
            verdict.votes[label->class]++;
            latest[label->class] = DS_MAX(latest[label->class], label->time);
        }
        if (*label->note && label->time >= note_time) {
            verdict.note = label->note;
            note_time = label->time;
        }
    }

    elect(&verdict, latest);
    return verdict;
}

const char *ds_default_rater(void)
{
    static const char *const variables[] = {"DIMSCOPE_RATER", "LOGNAME", "USER"};
    for (size_t i = 0; i < DS_COUNT(variables); i++) {
        const char *name = getenv(variables[i]);
        if (name && *name)
            return name;
    }

    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_name : "unknown";
}

uint64_t ds_labels_hash(const ds_label_list *labels)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < labels->count; i++) {
        const ds_label_record *label = &labels->records[i];
        uint64_t fields[] = {label->model,      label->column,      label->slot, label->class,
                             label->difficulty, label->rater_count, label->time};
        hash = ds_hash_bytes(hash, fields, sizeof fields);
        hash = ds_hash_bytes(hash, label->votes, sizeof label->votes);
    }
    return hash;
}
