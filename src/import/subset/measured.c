/* Recordings and trials in a subset: each keeps what is about the chosen images alone. */
#include "import/subset/private.h"

#include "import/images/rows.h"
#include "store/behavior.h"
#include "store/recording.h"
#include "store/triplets.h"

enum { LEAST_RECORDED = 3, TRIALS_AT_ONCE = 1 << 16 };

/* Runs that have lost all their images go, so that no fold is empty. */
static bool renumber_runs(ds_recording_record *recording, ds_arena *arena, ds_error *err)
{
    if (!recording->run_count)
        return true;
    uint32_t *number = ds_new(arena, uint32_t, recording->run_count, err);
    if (!number)
        return false;
    for (size_t row = 0; row < recording->rows; row++)
        number[recording->runs[row]] = 1;

    uint32_t kept = 0;
    for (size_t run = 0; run < recording->run_count; run++)
        if (number[run])
            number[run] = kept++;

    for (size_t row = 0; row < recording->rows; row++)
        recording->runs[row] = number[recording->runs[row]];
    recording->run_count = kept;
    return true;
}

static bool cut_values(ds_subset *subset, ds_recording_record *recording, const size_t *rows, size_t count,
                       ds_error *err)
{
    if (recording->rdm)
        return ds_subset_cut_square(subset, &recording->values, recording->rows, rows, count, err);
    return ds_subset_cut_blob(subset, &recording->values, 1, recording->rows, rows, count, err);
}

static bool take_recording(ds_subset *subset, ds_recording_record *recording, ds_error *err)
{
    size_t *rows = ds_new(&subset->arena, size_t, recording->rows, err);
    if (!rows)
        return false;

    size_t count = 0;
    for (size_t row = 0; row < recording->rows; row++) {
        size_t place = subset->place_of_row[recording->images[row]];
        if (place == DS_NONE)
            continue;

        rows[count] = row;
        recording->images[count] = (uint32_t)place;
        recording->runs[count] = recording->runs[row];
        count++;
    }
    if (count < LEAST_RECORDED) {
        ds_warn(subset->progress, "left out the recording %s, which covers %zu of these images",
                recording->name, count);
        return true;
    }

    if (!cut_values(subset, recording, rows, count, err))
        return false;
    recording->rows = count;
    recording->made.inputs = ds_subset_inputs(subset, recording->made.inputs);
    if (!renumber_runs(recording, &subset->arena, err) || !ds_store_new_id(subset->to, &recording->id, err))
        return false;
    return ds_subset_stage(subset, &ds_recording_type, recording, err);
}

static bool take_recording_of_scenes(ds_subset *subset, ds_recording_record *recording, ds_error *err)
{
    recording->set = subset->scene_set;
    if (!ds_store_new_id(subset->to, &recording->id, err))
        return false;
    if (!ds_subset_copy_blob(subset, &recording->values, err))
        return false;
    return ds_subset_stage(subset, &ds_recording_type, recording, err);
}

static bool take_recordings(ds_subset *subset, ds_error *err)
{
    ds_recording_record *all = NULL;
    size_t count = 0;
    if (!ds_record_list(subset->from, &ds_recording_type, DS_KEY(0), 0, &subset->arena, &all, &count, err))
        return false;

    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (all[i].set == DS_MAIN_SET)
            ok = take_recording(subset, &all[i], err);
        else if (all[i].set == subset->study->scene_set)
            ok = take_recording_of_scenes(subset, &all[i], err);
    }
    return ok;
}

static void report_trials(const ds_subset *subset, size_t kept, size_t count, const char *kind)
{
    if (kept)
        ds_note(subset->progress, "kept %s of the %s %s", ds_count_text(kept).text, ds_count_text(count).text,
                kind);
    else
        ds_warn(subset->progress, "left out the %s, none of which is of these images alone", kind);
}

/* Each concept's number in the subset, or DS_NONE. The record gets the concepts that stay. */
static size_t *renumber_concepts(ds_subset *subset, ds_triplets_record *triplets, ds_error *err)
{
    size_t *number = ds_new(&subset->arena, size_t, triplets->concept_count, err);
    if (!number)
        return NULL;

    size_t kept = 0;
    for (size_t i = 0; i < triplets->concept_count; i++) {
        size_t place = subset->place_of_row[triplets->rows[i]];
        number[i] = DS_NONE;
        if (place == DS_NONE)
            continue;

        number[i] = kept;
        triplets->rows[kept++] = (uint32_t)place;
    }
    triplets->concept_count = kept;
    return number;
}

/* Moves those that stay to the front, and returns how many they are. */
static size_t sift_triplets(ds_triplet *trials, size_t count, const size_t *number)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *concepts = trials[i].concept;
        size_t a = number[concepts[0]], b = number[concepts[1]], odd = number[concepts[2]];
        if (a != DS_NONE && b != DS_NONE && odd != DS_NONE)
            trials[kept++] = (ds_triplet){{(uint32_t)a, (uint32_t)b, (uint32_t)odd}};
    }
    return kept;
}

static bool take_triplets(ds_subset *subset, ds_error *err)
{
    ds_triplets_record *triplets = NULL;
    if (!ds_record_get(subset->from, &ds_triplets_type, DS_KEY(0), &subset->arena, &triplets, err))
        return false;
    if (!triplets)
        return true;

    const size_t *number = renumber_concepts(subset, triplets, err);
    ds_triplet *trials = ds_new(&subset->arena, ds_triplet, TRIALS_AT_ONCE, err);
    if (!number || !trials)
        return false;

    ds_blob_writer *writer = ds_blob_begin(subset->to, err);
    bool ok = writer != NULL;
    for (size_t first = 0; ok && first < triplets->count; first += TRIALS_AT_ONCE) {
        size_t count = DS_MIN(triplets->count - first, (size_t)TRIALS_AT_ONCE);
        ok = ds_triplets_read(subset->from, triplets, first, count, trials, err);
        if (ok)
            ok = ds_blob_append(writer, trials, sift_triplets(trials, count, number) * sizeof *trials, err);
    }
    if (!ds_blob_end(writer, ok, &triplets->trials, err))
        return false;

    size_t kept = triplets->trials.size / sizeof *trials;
    report_trials(subset, kept, triplets->count, "odd-one-out trials");
    if (!kept)
        return true;

    triplets->count = kept;
    triplets->made.inputs = ds_subset_inputs(subset, triplets->made.inputs);
    return ds_subset_stage(subset, &ds_triplets_type, triplets, err);
}

/* A classifier can be tested only on objects of which the subset has images. */
static bool stays(const ds_subset *subset, ds_choice trial, const size_t *category_of_object)
{
    if (subset->place_of_row[trial.image] == DS_NONE || category_of_object[trial.choice] == DS_NONE)
        return false;
    return trial.distractor == DS_NO_DISTRACTOR || category_of_object[trial.distractor] != DS_NONE;
}

static bool take_behavior(ds_subset *subset, ds_error *err)
{
    ds_behavior_record *behavior = NULL;
    if (!ds_record_get(subset->from, &ds_behavior_type, DS_KEY(0), &subset->arena, &behavior, err))
        return false;
    if (!behavior)
        return true;

    const ds_labelling *categories = &subset->images.categories;
    const size_t *category_of_object =
        ds_find_equal_texts(behavior->objects, behavior->object_count, categories->classes,
                            categories->class_count, &subset->arena, err);
    ds_choice *trials = ds_new(&subset->arena, ds_choice, behavior->count, err);
    if (!category_of_object || !trials)
        return false;
    if (!ds_blob_read(subset->from, &behavior->trials, 0, behavior->count * sizeof *trials, trials, err))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < behavior->count; i++) {
        ds_choice trial = trials[i];
        if (!stays(subset, trial, category_of_object))
            continue;
        trial.image = (uint32_t)subset->place_of_row[trial.image];
        trials[kept++] = trial;
    }
    report_trials(subset, kept, behavior->count, "trials of object recognition");
    if (!kept)
        return true;

    behavior->count = kept;
    behavior->made.inputs = ds_subset_inputs(subset, behavior->made.inputs);
    if (!ds_blob_write(subset->to, trials, kept * sizeof *trials, &behavior->trials, err))
        return false;
    return ds_subset_stage(subset, &ds_behavior_type, behavior, err);
}

bool ds_subset_take_measured(ds_subset *subset, ds_error *err)
{
    if (!take_recordings(subset, err) || !take_triplets(subset, err))
        return false;
    return take_behavior(subset, err);
}
