#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"
#include "import/arrays/inputs.h"
#include "import/neural/neural.h"

enum { RECORDING_METHOD = 1, LEAST_IMAGES = 3, SHOWN = 3 };

static uint64_t content_hash(const ds_recording_record *r)
{
    uint64_t hash = ds_hash_number(r->made.inputs, r->rdm);
    hash = ds_hash_bytes(hash, r->images, r->rows * sizeof *r->images);
    hash = ds_hash_bytes(hash, r->runs, r->rows * sizeof *r->runs);
    hash = ds_hash_bytes(hash, r->sites, r->site_count * sizeof *r->sites);
    return ds_hash_bytes(hash, r->reliability, r->site_count * sizeof *r->reliability);
}

/* A subject or region that the store has in another letter case keeps that spelling. */
static bool adopt_spellings(ds_neural *neural, ds_error *err)
{
    ds_recording_record *present = NULL;
    size_t count = 0;
    if (!ds_recordings_list(neural->store, neural->pairer.images->set, &neural->arena, &present, &count, err))
        return false;
    for (ds_recording_record *own = neural->recordings; own < neural->recordings + neural->count; own++) {
        for (size_t i = 0; i < count; i++) {
            own->subject = strcasecmp(own->subject, present[i].subject) ? own->subject : present[i].subject;
            own->region = strcasecmp(own->region, present[i].region) ? own->region : present[i].region;
        }
    }
    return true;
}

static bool name_recording(ds_neural *neural, ds_recording_record *recording, ds_error *err)
{
    char *name =
        ds_arena_format(&neural->arena, err, "%s%s%s%s%s", recording->family, *recording->subject ? "." : "",
                        recording->subject, *recording->region ? "." : "", recording->region);
    if (!name)
        return false;
    ds_text_to_name(name);
    recording->name = name;
    for (const ds_recording_record *other = neural->recordings; other < recording; other++)
        if (!strcmp(other->name, name))
            return ds_fail(err,
                           "'%s %s' and '%s %s' would both be the recording %s; spell one of them otherwise",
                           other->subject, other->region, recording->subject, recording->region, name);
    return ds_check_name(name, err) &&
           (recording->rows >= LEAST_IMAGES ||
            ds_fail(err, "%s would cover only %zu of the store's images, and needs at least %d", name,
                    recording->rows, LEAST_IMAGES));
}

static bool complete(ds_neural *neural, ds_error *err)
{
    const char *path = NULL, *variable = NULL, *family = neural->import->array.name;
    if (!ds_array_split_path(neural->import->array.paths[0], &neural->arena, &path, &variable, err))
        return false;
    const char *source = ds_input_source(path, variable, &neural->arena, err);
    bool ok = source && adopt_spellings(neural, err) &&
              (family || (family = ds_name_of_path(path, &neural->arena, err)));
    for (size_t i = 0; ok && i < neural->count; i++) {
        ds_recording_record *recording = &neural->recordings[i];
        recording->set = neural->pairer.images->set;
        recording->family = family;
        recording->source = source;
        recording->made = ds_provenance_now(content_hash(recording), RECORDING_METHOD, "");
        ok = name_recording(neural, recording, err);
    }
    return ok;
}

/* A recording that is replaced keeps its id. */
static bool put(const ds_neural *neural, ds_recording_record *recording, const ds_recording_record *present,
                size_t present_count, ds_error *err)
{
    const ds_array_import *import = &neural->import->array;
    size_t at = 0;
    while (at < present_count && strcmp(present[at].name, recording->name) != 0)
        at++;
    if (at < present_count && !import->replace)
        return present[at].made.inputs == recording->made.inputs ||
               ds_fail(err,
                       "the store already has another recording %s, from %s; add --replace, or choose "
                       "another --name",
                       recording->name, present[at].source);
    if (at < present_count)
        recording->id = present[at].id;
    return import->dry_run || ((at < present_count || ds_store_new_id(neural->store, &recording->id, err)) &&
                               ds_record_put(neural->store, &ds_recording_type, recording, err));
}

static bool stage_model(ds_neural *neural, const ds_study *study, const ds_recording_record *recording,
                        ds_error *err)
{
    const ds_model *model = ds_study_find_of_recording(study, recording->name);
    if (!model || model->features->made.inputs == recording->made.inputs)
        return true;
    if (!neural->import->array.replace)
        return ds_fail(
            err, "the model %s was made of another recording %s; add --replace, or choose another --name",
            model->name, recording->name);
    if (!ds_recording_model_check(study, recording, err))
        return ds_fail(err, "%s; `dimscope remove %s` first, or choose another --name", err->message,
                       model->name);
    return neural->import->array.dry_run ||
           ds_recording_model_stage(&neural->renewed[neural->renewed_count++], study, recording,
                                    &neural->arena, neural->progress, err);
}

/* A model that was made of a recording changes with it. */
static bool stage_models(ds_neural *neural, ds_error *err)
{
    ds_study *study = ds_study_load(neural->store, 0, err);
    bool ok = study && (neural->renewed = ds_new(&neural->arena, ds_recording_model, neural->count, err));
    for (size_t i = 0; ok && i < neural->count; i++)
        ok = stage_model(neural, study, &neural->recordings[i], err);
    ds_study_free(study);
    return ok;
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    const ds_neural *neural = context;
    ds_arena scratch = {0};
    ds_recording_record *present = NULL;
    size_t count = 0;
    bool ok = ds_recordings_list(store, neural->pairer.images->set, &scratch, &present, &count, err);
    for (size_t i = 0; ok && i < neural->count; i++)
        ok = put(neural, &neural->recordings[i], present, count, err);
    for (size_t i = 0; ok && i < neural->renewed_count; i++)
        ok = ds_recording_model_publish(store, &neural->renewed[i], err);
    ds_arena_free(&scratch);
    return ok;
}

static void describe(const ds_neural *neural, const ds_recording_record *recording)
{
    ds_buffer text = {0};
    ds_buffer_format(&text, "%s of the %s images, ", ds_count_text(recording->rows).text,
                     ds_count_text(neural->pairer.images->count).text);
    if (recording->rdm)
        ds_buffer_text(&text, "dissimilarities");
    else
        ds_buffer_format(&text, "%s site%s", ds_count_text(recording->site_count).text,
                         ds_plural(recording->site_count));
    if (recording->run_count)
        ds_buffer_format(&text, ", %zu runs", recording->run_count);
    double sum = 0;
    for (size_t site = 0; site < recording->site_count; site++)
        sum += recording->reliability[site];
    if (!recording->rdm && !isnan(sum))
        ds_buffer_format(&text, ", mean reliability %.3f (%s)", sum / (double)recording->site_count,
                         neural->reliability_given ? "as given" : "from the repeats");
    ds_note(neural->progress, "%s %s: %s",
            neural->import->array.dry_run ? "dry run: would import" : "imported", recording->name,
            ds_buffer_string(&text));
    ds_buffer_free(&text);
}

static bool read_list_beside(ds_neural *neural, ds_error *err)
{
    const char *path = NULL, *variable = NULL, *list = NULL;
    return neural->import->trials || neural->import->array.rows ||
           (ds_array_split_path(neural->import->array.paths[0], &neural->arena, &path, &variable, err) &&
            ds_find_row_list(path, &neural->arena, &list, err) &&
            (!list || ds_names_read(list, &neural->arena, &neural->beside, err)));
}

static bool run(ds_neural *neural, ds_error *err)
{
    const ds_array_import *import = &neural->import->array;
    if ((import->name && !ds_check_name(import->name, err)) ||
        !ds_pairer_start(neural->store, import->images, import->rows, &neural->arena, neural->progress,
                         &neural->pairer, err) ||
        !read_list_beside(neural, err))
        return false;
    neural->pairer.partial = true;
    bool read = neural->import->rdm ? ds_neural_read_rdm(neural, err)
                                    : ds_neural_open(neural, err) && ds_neural_choose_sites(neural, err) &&
                                          ds_neural_average(neural, err);
    if (!read || !complete(neural, err) || !stage_models(neural, err) ||
        !(import->dry_run ? ds_store_read : ds_store_write)(neural->store, publish, neural, err))
        return false;
    ds_note(neural->progress, "%s (%s); %s", neural->array->name, neural->array->description, neural->how);
    for (size_t i = 0; import->dry_run && i < neural->trial_count; i++)
        if (i < SHOWN || i + 1 == neural->trial_count)
            ds_note(neural->progress, "  row %zu is %s", neural->trials[i].row,
                    neural->pairer.paths[neural->trials[i].image]);
    for (size_t i = 0; i < neural->count; i++)
        describe(neural, &neural->recordings[i]);
    for (size_t i = 0; i < neural->renewed_count; i++)
        ds_note(neural->progress, "the model %s takes the new responses; `dimscope compute` refits it",
                neural->renewed[i].name);
    return true;
}

bool ds_import_neural(ds_store *store, const ds_neural_import *import, const ds_progress *progress,
                      ds_error *err)
{
    ds_neural neural = {.store = store, .import = import, .progress = progress};
    bool ok = run(&neural, err);
    ds_array_close(neural.array);
    ds_arena_free(&neural.arena);
    return ok;
}
