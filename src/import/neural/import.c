/* Names the recordings that the steps of neural.h have made, and publishes them with the models made of them.
 */
#include <math.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "compute/recording_model.h"
#include "import/neural/neural.h"

enum { RECORDING_METHOD = 1, LEAST_IMAGES = 3, SHOWN_ROWS = 3 };

typedef struct {
    ds_recording_record *items;
    size_t count;
} recording_list;

typedef struct {
    ds_neural neural;
    recording_list before;       /* the store's, when the import began */
    ds_recording_model *renewed; /* the models that were made of recordings that these replace */
    size_t renewed_count;
} importing;

static bool list_stored(const ds_neural *neural, ds_arena *arena, recording_list *list, ds_error *err)
{
    return ds_recordings_list(neural->store, neural->pairer.images->set, arena, &list->items, &list->count,
                              err);
}

static const ds_recording_record *find_named(recording_list list, const char *name)
{
    for (size_t i = 0; i < list.count; i++)
        if (!strcmp(list.items[i].name, name))
            return &list.items[i];
    return NULL;
}

/* A subject or region that the store has in another spelling keeps that one. */
static void adopt_spellings(importing *work, ds_recording_record *recording)
{
    recording->subject = ds_compose(&work->neural.arena, recording->subject);
    recording->region = ds_compose(&work->neural.arena, recording->region);

    for (size_t i = 0; i < work->before.count; i++) {
        const ds_recording_record *stored = &work->before.items[i];
        if (ds_same_tag(recording->subject, stored->subject))
            recording->subject = stored->subject;
        if (ds_same_tag(recording->region, stored->region))
            recording->region = stored->region;
    }
}

static bool name_recording(ds_neural *neural, size_t index, ds_error *err)
{
    ds_recording_record *recording = &neural->recordings[index];
    char *name = ds_copy_text(&neural->arena, recording->family);
    if (*recording->subject)
        name = ds_format(&neural->arena, "%s.%s", name, recording->subject);
    if (*recording->region)
        name = ds_format(&neural->arena, "%s.%s", name, recording->region);
    ds_text_to_name(name);
    recording->name = name;

    const ds_recording_record *other = find_named((recording_list){neural->recordings, index}, name);
    if (other)
        return ds_fail(err,
                       "'%s %s' and '%s %s' would both be the recording %s; spell one of them otherwise%s",
                       other->subject, other->region, recording->subject, recording->region, name,
                       recording->rdm ? ", or number the matrices with --columns subject=" : "");
    if (recording->rows < LEAST_IMAGES)
        return ds_fail(err, "%s would cover only %zu of the store's images, and needs at least %d", name,
                       recording->rows, LEAST_IMAGES);
    return ds_check_name(name, err);
}

static bool complete(importing *work, ds_array_path path, ds_error *err)
{
    ds_neural *neural = &work->neural;
    const char *source = ds_input_source(path.file, path.variable, &neural->arena, err);
    if (!source)
        return false;
    const char *family = neural->import->array.name;
    if (!family)
        family = ds_name_of_path(path.file, &neural->arena);

    for (size_t i = 0; i < neural->count; i++) {
        ds_recording_record *recording = &neural->recordings[i];
        recording->set = neural->pairer.images->set;
        recording->family = family;
        recording->source = source;
        recording->made =
            ds_provenance_now(ds_recording_hash(recording, recording->made.inputs), RECORDING_METHOD, "");

        adopt_spellings(work, recording);
        if (!name_recording(neural, i, err))
            return false;
    }
    return true;
}

/* The recording of that name once the import is done, or NULL. */
static const ds_recording_record *find_newest(const importing *work, const char *name)
{
    const ds_neural *neural = &work->neural;
    const ds_recording_record *imported =
        find_named((recording_list){neural->recordings, neural->count}, name);
    return imported ? imported : find_named(work->before, name);
}

/* Whether the import changes a recording that the model was made of, and what it will then be made of. */
static bool is_outdated(importing *work, const ds_model *model, ds_recording_group *group)
{
    ds_neural *neural = &work->neural;
    const ds_features_record *input = model->input;
    *group = (ds_recording_group){.name = model->recording, .is_mean = input->averaged_count > 0};

    bool is_touched = false;
    for (size_t i = 0; i < DS_MAX(input->averaged_count, (size_t)1); i++) {
        const char *name = group->is_mean ? input->averaged[i] : model->recording;
        const ds_recording_record *recording = find_newest(work, name);
        if (recording)
            ds_append(&neural->arena, group->recordings, group->count, *recording);
        is_touched |= recording != find_named(work->before, name);
    }
    return is_touched && ds_recording_group_hash(group) != input->made.inputs;
}

static bool stage_model(importing *work, const ds_study *study, const ds_model *model, ds_error *err)
{
    ds_neural *neural = &work->neural;
    ds_recording_group group;
    if (!model->recording || !is_outdated(work, model, &group))
        return true;

    if (!neural->import->array.replace)
        return ds_fail(
            err, "the model %s was made of another recording %s; add --replace, or choose another --name",
            model->name, model->recording);
    if (!ds_recording_model_check(study, &group, err))
        return ds_fail(err, "%s; `dimscope remove %s` first, or choose another --name", err->message,
                       model->name);
    if (neural->import->array.dry_run)
        return true;

    ds_recording_model *renewed = &work->renewed[work->renewed_count++];
    return ds_recording_model_stage(renewed, study, &group, &neural->arena, neural->progress, err);
}

/* A model that was made of a recording changes with it. */
static bool stage_models(importing *work, ds_error *err)
{
    ds_neural *neural = &work->neural;
    ds_study *study = ds_study_load(neural->store, 0, err);
    if (!study)
        return false;

    work->renewed = ds_few(&neural->arena, ds_recording_model, study->model_count);
    bool ok = true;
    for (size_t i = 0; ok && i < study->model_count; i++)
        ok = stage_model(work, study, &study->models[i], err);
    ds_study_free(study);
    return ok;
}

/* `present` is the store's recording of that name now, or NULL. */
static bool check_replaceable(const importing *work, const ds_recording_record *recording,
                              const ds_recording_record *present, ds_error *err)
{
    if (present && present->made.inputs == recording->made.inputs)
        return true;
    if (present && !work->neural.import->array.replace)
        return ds_fail(
            err,
            "the store already has another recording %s, from %s; add --replace, or choose another --name",
            recording->name, present->source);

    const ds_recording_record *before = find_named(work->before, recording->name);
    uint64_t was = before ? before->made.inputs : 0;
    uint64_t is = present ? present->made.inputs : 0;
    if (was != is)
        return ds_fail(err, "another command changed the recording %s during the import; run this one again",
                       recording->name);
    return true;
}

static bool put(const importing *work, ds_recording_record *recording, recording_list stored, ds_error *err)
{
    const ds_neural *neural = &work->neural;
    const ds_recording_record *present = find_named(stored, recording->name);
    if (!check_replaceable(work, recording, present, err))
        return false;
    if (neural->import->array.dry_run || (present && !neural->import->array.replace))
        return true;

    /* A recording that is replaced keeps its id. */
    if (present)
        recording->id = present->id;
    else if (!ds_store_new_id(neural->store, &recording->id, err))
        return false;
    return ds_record_put(neural->store, &ds_recording_type, recording, err);
}

static bool publish(ds_store *store, void *context, ds_error *err)
{
    const importing *work = context;
    const ds_neural *neural = &work->neural;
    if (!ds_pairer_require_same_images(&neural->pairer, store, err))
        return false;

    ds_arena scratch = {0};
    recording_list stored;
    bool ok = list_stored(neural, &scratch, &stored, err);
    for (size_t i = 0; ok && i < neural->count; i++)
        ok = put(work, &neural->recordings[i], stored, err);
    ds_arena_free(&scratch);

    for (size_t i = 0; ok && i < work->renewed_count; i++)
        ok = ds_recording_model_publish(store, &work->renewed[i], err);
    return ok;
}

static void describe_responses(ds_buffer *text, const ds_neural *neural, const ds_recording_record *recording)
{
    ds_buffer_format(text, "%s site%s", ds_count_text(recording->site_count).text,
                     ds_plural(recording->site_count));
    if (recording->run_count)
        ds_buffer_format(text, ", %zu runs", recording->run_count);

    double sum = 0;
    for (size_t site = 0; site < recording->site_count; site++)
        sum += recording->reliability[site];
    if (!isnan(sum))
        ds_buffer_format(text, ", mean reliability %.3f (%s)", sum / (double)recording->site_count,
                         neural->reliability_given ? "as given" : "from the repeats");
}

static void report_recording(const ds_neural *neural, const ds_recording_record *recording)
{
    ds_buffer content = {0};
    if (recording->rdm)
        ds_buffer_text(&content, "dissimilarities");
    else
        describe_responses(&content, neural, recording);

    ds_note(neural->progress, "%s %s: %s of the %s images, %s",
            neural->import->array.dry_run ? "dry run: would import" : "imported", recording->name,
            ds_count_text(recording->rows).text, ds_count_text(neural->pairer.images->count).text,
            ds_buffer_string(&content));
    ds_buffer_free(&content);
}

static void report(const importing *work)
{
    const ds_neural *neural = &work->neural;
    ds_note(neural->progress, "%s; %s", neural->file_title, neural->how);
    for (size_t i = 0; neural->import->array.dry_run && i < neural->trial_count; i++)
        if (i < SHOWN_ROWS || i + 1 == neural->trial_count)
            ds_note(neural->progress, "  row %zu is %s", neural->trials[i].row,
                    neural->pairer.paths[neural->trials[i].image]);

    for (size_t i = 0; i < neural->count; i++)
        report_recording(neural, &neural->recordings[i]);
    for (size_t i = 0; i < work->renewed_count; i++)
        ds_note(neural->progress, "the model %s takes the new responses; `dimscope compute` refits it",
                work->renewed[i].name);
}

static bool start(importing *work, ds_array_path path, ds_error *err)
{
    ds_neural *neural = &work->neural;
    const ds_array_import *import = &neural->import->array;
    if (import->name && !ds_check_name(import->name, err))
        return false;
    if (!ds_column_choices_parse(neural->import->columns, &neural->arena, &neural->choices, err))
        return false;

    if (!ds_pairer_for_import(neural->store, import, &neural->arena, neural->progress, &neural->pairer, err))
        return false;
    neural->pairer.partial = true;
    if (!neural->import->trials &&
        !ds_read_list_beside(&neural->pairer, path.file, &neural->arena, &neural->beside, err))
        return false;

    return list_stored(neural, &neural->arena, &work->before, err);
}

static bool read_recordings(ds_neural *neural, ds_error *err)
{
    if (neural->import->rdm)
        return ds_neural_read_rdms(neural, err);

    if (!ds_neural_open(neural, err) || !ds_neural_choose_sites(neural, err))
        return false;
    return ds_neural_average(neural, err);
}

static bool check_order(const ds_neural *neural, ds_array_path path, ds_error *err)
{
    if (!neural->order_check)
        return true;

    if (!ds_order_check_add(neural->order_check, path.file, true, err))
        return false;
    return ds_order_check_judge(neural->order_check, neural->store, err);
}

static bool run(importing *work, ds_error *err)
{
    ds_neural *neural = &work->neural;
    ds_array_path path = ds_array_split(neural->import->array.paths[0], &neural->arena);
    if (!start(work, path, err) || !read_recordings(neural, err))
        return false;
    if (!ds_column_choices_check(&neural->choices, err) || !check_order(neural, path, err))
        return false;
    if (!complete(work, path, err) || !stage_models(work, err))
        return false;

    bool published = false;
    if (neural->import->array.dry_run)
        published = ds_store_read(neural->store, publish, work, err);
    else
        published = ds_store_write(neural->store, publish, work, err);

    if (published)
        report(work);
    return published;
}

bool ds_import_neural(ds_store *store, const ds_neural_import *import, const ds_progress *progress,
                      ds_error *err)
{
    importing work = {.neural = {.store = store, .import = import, .progress = progress}};
    bool ok = run(&work, err);
    ds_array_close(work.neural.array);
    ds_arena_free(&work.neural.arena);
    return ok;
}
