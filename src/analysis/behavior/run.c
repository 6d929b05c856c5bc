/* Whether a model finds the same images hard as the subjects do. */
#include <math.h>

#include "analysis/behavior/subjects.h"
#include "analysis/common/standings.h"
#include "base/hash.h"
#include "method/factorization.h"

/* A model's numbers are its scores for I1 and for I2, its accuracy, and its I1 for each tested image. */
typedef struct {
    ds_run *run;
    ds_subjects subjects;
    ds_sampling sampling;
    size_t i2_at, accuracy_at, images_at;
    double **values;
} experiment;

static void *load(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const experiment *e = context;
    return ds_load_feature_rows(e->run->study->store, e->run->models[m]->features, e->subjects.rows,
                                e->subjects.task.images, arena, err);
}

static bool score_model(void *context, size_t m, void *loaded, double *values, ds_pool *pool, ds_arena *arena,
                        ds_error *err)
{
    (void)pool;
    const experiment *e = context;
    const ds_model *model = e->run->models[m];
    const ds_task_images *task = &e->subjects.task;
    double *errors = ds_new(arena, double, (task->tested * task->objects), err);
    if (!errors)
        return false;

    if (!ds_classifier_errors(task, loaded, model->features->columns, errors, &values[e->accuracy_at], err))
        return ds_fail_in(err, "%s", model->name);
    if (!ds_score_signatures(task, errors, e->subjects.errors, values, values + e->i2_at, err))
        return false;
    return ds_signatures(task, errors, values + e->images_at, err);
}

static bool score_models(experiment *e)
{
    ds_run *run = e->run;
    const ds_task_images *task = &e->subjects.task;
    e->sampling = ds_signature_sampling(task);
    e->i2_at = ds_score_length(&e->sampling);
    e->accuracy_at = 2 * e->i2_at;
    e->images_at = e->accuracy_at + 1;

    size_t size = task->images * sizeof(uint32_t);
    uint64_t common = ds_hash_bytes(e->subjects.record->made.inputs, e->subjects.rows, size);
    common = ds_hash_bytes(common, task->object_of, size);
    size_t widest = ds_run_widest_features(run);

    ds_model_numbers work = {
        .subject = "behavior",
        .inputs = ds_run_feature_inputs(run, common),
        .count = e->images_at + task->tested,
        .bytes = 2 * ds_responses_bytes(task->images, widest) + ds_signature_bytes(task),
        .context = e,
        .load = load,
        .compute = score_model,
    };
    e->values = ds_run_each_model(run, &work, run->resources.progress);
    return e->values != NULL;
}

/* On the signature whose scores start at `offset`. It has no dataset if no model has a score. */
static ds_contest start_contest(const experiment *e, const char *column, const char *signature, size_t offset)
{
    ds_run *run = e->run;
    ds_dataset dataset = {.name = ds_run_text(run, "the subjects' %s", signature),
                          .origin = {DS_FROM_RECOGNITION},
                          .sampling = e->sampling,
                          .scores = ds_few(run->arena, double *, run->model_count)};
    for (size_t m = 0; m < run->model_count; m++)
        dataset.scores[m] = e->values[m] + offset;

    ds_contest contest = {.run = run,
                          .label = ds_run_text(run, "%s (r)", signature),
                          .symbol = "r",
                          .verb = "predicts",
                          .sampled = "images",
                          .enough = "trials of six images",
                          .prefix = column,
                          .least = -1,
                          .most = 1};
    ds_contest_enter(&contest, dataset);
    return contest;
}

static bool report_signature(const ds_contest *contest, ds_table *scores)
{
    ds_run *run = contest->run;
    const char *column = contest->prefix;
    if (!contest->count) {
        ds_run_withhold(run, contest->label,
                        "trials in which the subjects find some images harder than others");
        return true;
    }

    const char *low = ds_run_text(run, "%s_low", column);
    const char *high = ds_run_text(run, "%s_high", column);
    ds_contest_fill(contest, scores, column, low, high);
    ds_contest_chart(contest, ds_run_text(run, "%s_models", column), scores, column, low, high);
    ds_contest_report_best(contest);
    return ds_contest_relate(contest, scores, column);
}

static bool fill_images(const experiment *e, ds_table *table)
{
    ds_run *run = e->run;
    const ds_images_record *images = run->study->images;
    const ds_task_images *task = &e->subjects.task;
    double *i2 =
        ds_arena_copy(run->arena, e->subjects.errors, task->tested * task->objects * sizeof *i2, run->err);
    double *i1 = ds_new(run->arena, double, task->tested, run->err);
    if (!i2 || !i1 || !ds_signatures(task, i2, i1, run->err))
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        for (size_t i = 0; i < task->tested; i++) {
            uint32_t row = e->subjects.rows[i];
            ds_table_add_row(table);
            ds_table_put_text(table, run->models[m]->name);
            ds_table_put_number(table, row);
            ds_table_put_text(table, images->filenames[row]);
            ds_table_put_text(table, ds_labelling_class(&images->categories, row));
            DS_PUT_NUMBERS(table, e->values[m][e->images_at + i], i1[i]);
        }
    }
    return true;
}

static void describe(const experiment *e)
{
    ds_run *run = e->run;
    const ds_task_images *task = &e->subjects.task;
    const char *trials = ds_run_count(run, "trials", e->subjects.record->count, "choices of the subjects");
    const char *images = ds_run_count(run, "images", task->tested, "that have trials");
    const char *objects = ds_run_count(run, "objects", task->objects, "that are shown or offered");

    const char *training = "is cross-validated: some object has fewer than two images without trials";
    if (!task->cross_validated)
        training =
            ds_run_text(run, "is trained on the %s images without trials",
                        ds_run_count(run, "training_images", task->images - task->tested, "without trials"));
    ds_run_note(run, "There are %s trials of %s images and %s objects. The classifier %s.", trials, images,
                objects, training);
}

static void chart_agreement(const ds_contest *i1, const ds_table *scores, const ds_table *images)
{
    ds_run *run = i1->run;
    ds_run_chart(run, "scores", scores,
                 (ds_chart){.kind = DS_CHART_BARS,
                            .title = "Agreement with the subjects",
                            .x = {"model", "Model"},
                            .y = {"i1,i2", "Pearson's r"}});
    ds_run_level(run, "scores", "chance", i1->chance, 0);
    if (!i1->count)
        return;

    const char *name = run->models[ds_contest_best(i1)]->name;
    ds_run_chart(run, "images", images,
                 (ds_chart){.kind = DS_CHART_SCATTER,
                            .title = "How well each image is recognised",
                            .where = ds_run_text(run, "model = '%s'", name),
                            .x = {"subjects_i1", "I1 of the subjects"},
                            .y = {"i1", ds_run_text(run, "I1 of %s", name)},
                            .trend = true});
}

bool ds_analyze_behavior(ds_run *run)
{
    experiment e = {.run = run};
    if (!ds_run_subjects(run, &e.subjects) || !score_models(&e))
        return false;

    ds_table *scores =
        ds_run_models_table(run, "scores", "Agreement with the subjects",
                            DS_COLUMNS(DS_NUMBER("i1", "Pearson's r over images"),
                                       DS_NUMBER("i2", "the same over images and distractors"),
                                       DS_NUMBER("accuracy", "of the classifier, among all objects")));
    ds_table *images =
        ds_run_table(run, "images", "I1 of each image",
                     DS_COLUMNS(DS_MODEL_COLUMN, DS_INTEGER("row", "the image's row, from 0"),
                                DS_TEXT("filename", "the image"), DS_TEXT("category", "its object"),
                                DS_NUMBER("i1", "the model's d', averaged over distractors"),
                                DS_NUMBER("subjects_i1", "the subjects'")));
    if (!scores || !images || !fill_images(&e, images))
        return false;
    for (size_t m = 0; m < run->model_count; m++)
        ds_set_number(scores, m, "accuracy", e.values[m][e.accuracy_at]);

    ds_contest i1 = start_contest(&e, "i1", "I1", 0);
    ds_contest i2 = start_contest(&e, "i2", "I2", e.i2_at);
    if (!report_signature(&i1, scores) || !report_signature(&i2, scores))
        return false;

    describe(&e);
    chart_agreement(&i1, scores, images);
    return true;
}
