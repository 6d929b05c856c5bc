#include "study/names.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/small.h"
#include "study/scores.h"

/* The latest on one column. */
struct ds_dim_note {
    uint64_t model, column, time;
    const char *text;
};

static int by_column(const void *left, const void *right)
{
    const struct ds_dim_note *a = left, *b = right;

    if (a->model != b->model)
        return DS_COMPARE(a->model, b->model);
    return DS_COMPARE(a->column, b->column);
}

/* Labels arrive in key order, so those of one column follow each other. */
static void keep_note(ds_study *study, const ds_label_record *label)
{
    struct ds_dim_note note = {label->model, label->column, label->time,
                               ds_copy_text(&study->arena, label->note)};
    struct ds_dim_note *last = study->note_count ? &study->notes[study->note_count - 1] : NULL;

    if (!last || by_column(last, &note) != 0)
        ds_append(&study->arena, study->notes, study->note_count, note);
    else if (note.time >= last->time)
        *last = note;
}

static bool load_notes(ds_study *study, ds_error *err)
{
    ds_arena scratch = {0};
    ds_label_record *labels = NULL;
    size_t count = 0;
    bool ok = ds_record_list(study->store, &ds_label_type, DS_KEY(0), 0, &scratch, &labels, &count, err);

    study->notes = NULL;
    study->note_count = 0;
    for (size_t i = 0; ok && i < count; i++) {
        if (*labels[i].note)
            keep_note(study, &labels[i]);
    }

    ds_arena_free(&scratch);
    return ok;
}

bool ds_study_load_name_sources(ds_study *study, ds_error *err)
{
    ds_words_record *words = NULL;
    if (!ds_words_get(study->store, study->images, &study->arena, &words, err))
        return false;

    study->words = words;
    study->meaning_inputs = ds_meaning_inputs(study->images, words);
    return load_notes(study, err);
}

static uint64_t hash_labelling(uint64_t hash, const ds_labelling *labelling, size_t rows)
{
    if (!labelling->class_count)
        return hash;

    hash = ds_hash_text(hash, labelling->name);
    for (size_t i = 0; i < labelling->class_count; i++)
        hash = ds_hash_text(hash, labelling->classes[i]);
    return ds_hash_bytes(hash, labelling->of_row, rows * sizeof *labelling->of_row);
}

uint64_t ds_meaning_inputs(const ds_images_record *images, const ds_words_record *words)
{
    uint64_t hash = hash_labelling(images->thumbnails.hash, &images->categories, images->count);

    for (size_t i = 0; i < images->labelling_count; i++)
        hash = hash_labelling(ds_hash_number(hash, i), &images->labellings[i], images->count);
    if (!words)
        return hash;

    hash = ds_hash_number(hash, words->items.hash);
    return ds_hash_number(hash, words->vocabulary.hash);
}

bool ds_meaning_is_current(const ds_meaning_record *meaning, const ds_fit_record *fit, uint64_t inputs)
{
    if (!meaning || meaning->fit != fit->w.hash || meaning->width != fit->width)
        return false;
    return meaning->made.inputs == inputs && meaning->made.method == DS_MEANING_METHOD;
}

bool ds_model_load_meaning(const ds_study *study, ds_model *model, ds_arena *arena, ds_error *err)
{
    model->meaning = NULL;
    if (!model->fit)
        return true;

    ds_meaning_record *meaning = NULL;
    if (!ds_record_get(study->store, &ds_meaning_type, model->fit->key, arena, &meaning, err))
        return false;

    if (ds_meaning_is_current(meaning, model->fit, study->meaning_inputs))
        model->meaning = meaning;
    return true;
}

static bool has_name_sources(const ds_study *study)
{
    return study->meaning_inputs != DS_NO_NAME_SOURCES;
}

bool ds_model_awaits_names(const ds_study *study, const ds_model *model)
{
    return model->fit && !model->meaning && has_name_sources(study);
}

static const char *note_on(const ds_study *study, ds_address dim)
{
    if (!study->note_count)
        return NULL;

    struct ds_dim_note wanted = {dim.model->record->id, dim.model->fit->dims[dim.dim].hash};
    const struct ds_dim_note *found =
        bsearch(&wanted, study->notes, study->note_count, sizeof wanted, by_column);
    return found ? found->text : NULL;
}

ds_name ds_name_of(const ds_study *study, ds_address dim)
{
    const char *note = note_on(study, dim);
    if (note)
        return (ds_name){note, DS_FROM_NOTE, NAN};
    if (ds_model_awaits_names(study, dim.model))
        return (ds_name){"", DS_FROM_NOTHING, NAN};

    const ds_meaning_record *meaning = dim.model->meaning;
    if (!meaning || !*meaning->dims[dim.dim].name)
        return (ds_name){ds_unclear, DS_FROM_NOTHING, NAN};

    const ds_dim_meaning *earned = &meaning->dims[dim.dim];
    return (ds_name){earned->name, earned->source, earned->strength};
}

void ds_put_name(ds_table *table, const ds_study *study, ds_address dim)
{
    ds_table_put_text(table, ds_name_of(study, dim).text);
}

const char *ds_dim_title(const ds_study *study, ds_address dim, ds_arena *arena)
{
    const char *name = ds_name_of(study, dim).text;

    if (!*name && dim.model->fit->dims[dim.dim].dead)
        return "no image loads on it";
    if (!*name)
        name = name == ds_unclear ? DS_UNCLEAR_WORD : "not named yet";

    if (ds_dim_is_fleeting(dim))
        return ds_format(arena, "(does not recur) %s", name);
    return name;
}

double ds_look_share(ds_address dim)
{
    return dim.model->meaning ? dim.model->meaning->dims[dim.dim].look_share : NAN;
}

double ds_meaning_share(ds_address dim)
{
    return dim.model->meaning ? dim.model->meaning->dims[dim.dim].meaning_share : NAN;
}

ds_label_class ds_computed_class(ds_address dim)
{
    double look = ds_look_share(dim), meaning = ds_meaning_share(dim);

    if (isnan(look) || isnan(meaning))
        return DS_NO_CLASS;
    if (look >= DS_LEAST_SHARE)
        return meaning >= DS_LEAST_SHARE ? DS_BOTH : DS_VISUAL;
    return meaning >= DS_LEAST_SHARE ? DS_SEMANTIC : DS_NEITHER;
}

uint64_t ds_study_names_hash(const ds_study *study)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        hash = ds_hash_number(hash, model->meaning ? model->meaning->made.inputs : 0);
    }
    for (size_t i = 0; i < study->note_count; i++) {
        hash = ds_hash_number(hash, study->notes[i].column);
        hash = ds_hash_text(hash, study->notes[i].text);
    }
    return hash;
}
