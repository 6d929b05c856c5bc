/* From a file of matrices, or from the store's trials, to staged models. */
#include "import/similarity/import.h"

#include <math.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/arrays/inputs.h"
#include "import/arrays/order_check.h"
#include "import/neural/stack.h"
#include "import/similarity/models.h"
#include "import/similarity/trials.h"
#include "import/similarity/values.h"

typedef struct {
    const ds_similarity_import *import;
    ds_matrix_models models;

    ds_column_choices choices;
    ds_matrix_stack stack;
    ds_pairing pairing;
    const char *source;
} importing;

static bool stage_trials(ds_matrix_models *models, ds_error *err)
{
    ds_triplets_record *triplets = NULL;
    if (!ds_record_get(models->store, &ds_triplets_type, DS_KEY(0), &models->arena, &triplets, err))
        return false;
    if (!triplets)
        return ds_fail(err, "%s has no odd-one-out trials; add them with `dimscope import triplets`",
                       ds_store_path(models->store));

    ds_given_matrix matrix = {.kind = DS_SOURCE_SIMILARITIES, .images = models->pairer.images};
    if (!ds_trials_source(&matrix.values, models->store, triplets, matrix.images->count, &models->arena, err))
        return false;

    ds_features_record origin = {
        .source = ds_format(&models->arena, "%s odd-one-out trials of %s",
                            ds_count_text(triplets->count).text, triplets->source),
        .pairing = DS_PAIRED_BY_NAME,
        .from_triplets = true,
    };
    models->family = models->import->name ? models->import->name : "triplets";
    return ds_matrix_models_stage(models, models->family, &matrix, origin, err);
}

/* Images that are alike have like rows. */
static bool check_order(const importing *work, const ds_matrix_values *values, const ds_feature_source *rows,
                        ds_arena *scratch, ds_error *err)
{
    const ds_matrix_models *models = &work->models;
    ds_order_check *check = ds_order_check_new(models->pairer.images, scratch, err);
    double *row = ds_new(scratch, double, rows->columns, err);
    if (!check || !row)
        return false;

    for (size_t image = 0; image < rows->rows; image++) {
        if (!rows->read(rows->context, image, 1, row, err))
            return false;

        for (size_t other = 0; other < rows->columns; other++)
            row[other] = isnan(row[other]) ? 0 : row[other] - values->mean;
        ds_order_check_offer(check, image, row, rows->columns);
    }

    if (!ds_order_check_add(check, models->staged->name, true, err))
        return false;
    return ds_order_check_judge(check, models->store, err);
}

static void note_rules(const ds_matrix_models *models, const char *name, const ds_matrix_values *values)
{
    if (values->drops_diagonal)
        ds_note(models->progress, "%s: the diagonal is below the other values, and is left out of the fit",
                name);
    if (values->negative)
        ds_note(models->progress,
                "%s: %s of %s similarities are negative; they are fitted as given, and 0 is the nearest that "
                "dimensions can come",
                name, ds_count_text(values->negative).text, ds_count_text(values->observed).text);
}

static bool stage_square(importing *work, const char *name, const char *title, ds_square square,
                         ds_arena *scratch, ds_error *err)
{
    ds_matrix_models *models = &work->models;
    ds_matrix_values values = {.title = title,
                               .square = square,
                               .size = work->stack.squares->size,
                               .images = work->pairing.paired,
                               .row_of_image = work->pairing.row_of_image};
    if (!ds_values_settle(&values, work->import->claim, err))
        return false;

    ds_given_matrix matrix = {values.kind, ds_values_source(&values), models->pairer.images};
    ds_features_record origin = {.source = work->source, .pairing = work->pairing.kind};
    if (!ds_matrix_models_stage(models, name, &matrix, origin, err))
        return false;
    note_rules(models, name, &values);

    /* The first matrix speaks for the order of all. */
    if (!work->pairing.assumed || models->count > 1)
        return true;
    return check_order(work, &values, &matrix.values, scratch, err);
}

static const char *name_model(ds_matrix_models *models, const char *subject, const char *region)
{
    char *name = ds_copy_text(&models->arena, models->family);
    if (*subject)
        name = ds_format(&models->arena, "%s.%s", name, subject);
    if (*region)
        name = ds_format(&models->arena, "%s.%s", name, region);

    ds_text_to_name(name);
    return name;
}

static bool stage_one(importing *work, size_t index, ds_arena *scratch, ds_error *err)
{
    const ds_matrix_stack *stack = &work->stack;
    double done = (double)index / (double)stack->squares->count;
    if (!ds_progress_report(work->models.progress, done, err, "reading"))
        return false;

    ds_square square;
    if (!ds_squares_load(stack->squares, index, scratch, &square, err))
        return false;

    const char *name =
        name_model(&work->models, ds_stack_subject(stack, index), ds_stack_region(stack, index));
    return stage_square(work, name, ds_stack_title(stack, index), square, scratch, err);
}

static bool stage_each(importing *work, ds_error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < work->stack.squares->count; i++) {
        ds_arena scratch = {0};
        if (ds_stack_is_asked_for(&work->stack, i))
            ok = stage_one(work, i, &scratch, err);
        ds_arena_free(&scratch);
    }
    return ok;
}

/* Subjects are averaged, and regions never. */
static bool stage_mean(importing *work, ds_error *err)
{
    const ds_matrix_stack *stack = &work->stack;
    const char *file = stack->squares->array->name;
    const char *region = NULL;
    size_t count = 0;

    for (size_t i = 0; i < stack->squares->count; i++) {
        if (!ds_stack_is_asked_for(stack, i))
            continue;
        if (region && !ds_same_word(region, ds_stack_region(stack, i)))
            return ds_fail(err,
                           "%s has several regions, such as %s and %s; choose one to average with --region",
                           file, region, ds_stack_region(stack, i));

        region = ds_stack_region(stack, i);
        count++;
    }

    ds_square mean;
    if (!ds_stack_mean(stack, &mean, err))
        return false;

    ds_note(work->models.progress, "%s: %zu of its matrices are averaged; without --pool, each is a model",
            file, count);
    const char *name = name_model(&work->models, "", region ? region : "");
    return stage_square(work, name, file, mean, &work->models.arena, err);
}

static bool stage_stack(importing *work, const ds_names *beside, ds_error *err)
{
    ds_matrix_models *models = &work->models;
    const ds_array *array = work->stack.squares->array;
    if (!ds_stack_pair(&work->stack, &models->pairer, beside, &work->pairing, err))
        return false;

    ds_note(models->progress, "%s (%s); %s", array->name, array->description, work->pairing.how);
    if (models->import->dry_run)
        ds_pairing_show(&models->pairer, &work->pairing);

    if (!ds_stack_identify(&work->stack, models->progress, err))
        return false;
    if (!ds_column_choices_check(&work->choices, err))
        return false;

    if (models->import->pooling == DS_POOL_MEAN && work->stack.squares->count > 1)
        return stage_mean(work, err);
    return stage_each(work, err);
}

static bool stage_file(importing *work, ds_error *err)
{
    const ds_similarity_import *import = work->import;
    ds_matrix_models *models = &work->models;
    ds_array_path path = ds_array_split(import->array.paths[0], &models->arena);
    models->family = import->array.name ? import->array.name : ds_name_of_path(path.file, &models->arena);

    ds_names beside;
    if (!ds_column_choices_parse(import->columns, &models->arena, &work->choices, err))
        return false;
    if (!ds_read_list_beside(&models->pairer, path.file, &models->arena, &beside, err))
        return false;

    ds_squares *squares =
        ds_squares_open(import->array.paths[0], ds_expected_rows(&models->pairer, &beside), err);
    if (!squares)
        return false;
    work->stack = (ds_matrix_stack){.squares = squares,
                                    .arena = &models->arena,
                                    .choices = &work->choices,
                                    .subject = import->subject,
                                    .region = import->region};

    work->source = ds_input_source(path.file, path.variable, &models->arena, err);
    bool ok = work->source != NULL;
    if (ok)
        ok = stage_stack(work, &beside, err);

    ds_squares_close(squares);
    return ok;
}

static bool run(importing *work, ds_error *err)
{
    ds_matrix_models *models = &work->models;
    const ds_array_import *import = models->import;
    if (import->name && !ds_check_name(import->name, err))
        return false;
    if (!ds_pairer_for_import(models->store, import, &models->arena, models->progress, &models->pairer, err))
        return false;

    bool is_staged = import->path_count ? stage_file(work, err) : stage_trials(models, err);
    if (!is_staged)
        return false;
    return ds_matrix_models_publish(models, err);
}

bool ds_import_similarity(ds_store *store, const ds_similarity_import *import, const ds_progress *progress,
                          ds_error *err)
{
    importing work = {.import = import,
                      .models = {.store = store, .import = &import->array, .progress = progress}};
    bool ok = run(&work, err);

    ds_arena_free(&work.models.arena);
    return ok;
}
