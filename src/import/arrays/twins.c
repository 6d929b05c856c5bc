#include "import/arrays/twins.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "store/images.h"

static const double ROUNDED_CORRELATION = 0.999;
/* Units of unrelated networks do not correspond at all. Another crop leaves those of ResNet-50 at about 0.88.
 */
static const double RELATED_CORRELATION = 0.7;

static size_t sketch_rows(const ds_twin_sketch *sketch)
{
    return DS_MIN(sketch->rows, DS_SKETCH_ROWS);
}

static size_t sketched_row(const ds_twin_sketch *sketch, size_t i)
{
    return i * sketch->rows / sketch_rows(sketch);
}

void ds_sketch_row(ds_twin_sketch *sketch, size_t row, const double *values)
{
    size_t i = (row * sketch_rows(sketch) + sketch->rows - 1) / sketch->rows;
    if (i >= sketch_rows(sketch) || sketched_row(sketch, i) != row)
        return;

    size_t columns = DS_MIN(sketch->columns, DS_SKETCH_COLUMNS);
    for (size_t j = 0; j < columns; j++)
        sketch->values[i][j] = values[j * sketch->columns / columns];
}

/* Of the differences between successive rows, so that what all images share does not count. */
static double correlate(const ds_twin_sketch *a, const ds_twin_sketch *b)
{
    double ab = 0, aa = 0, bb = 0;
    size_t differing = 0;

    for (size_t i = 1; i < sketch_rows(a); i++) {
        for (size_t j = 0; j < DS_SKETCH_COLUMNS; j++) {
            double x = a->values[i][j] - a->values[i - 1][j];
            double y = b->values[i][j] - b->values[i - 1][j];

            ab += x * y;
            aa += x * x;
            bb += y * y;
            differing += x != 0;
        }
    }

    if (differing < DS_SKETCH_ROWS || bb == 0)
        return 0;
    return ab / (sqrt(aa) * sqrt(bb));
}

/* NULL unless they are twins. */
static const char *likeness_of(const ds_twin_sketch *a, const ds_twin_sketch *b)
{
    if (a->columns != b->columns || strcmp(a->name, b->name) == 0)
        return NULL;
    if (a->fingerprint == b->fingerprint)
        return "the same features";

    double correlation = correlate(a, b);
    if (correlation > ROUNDED_CORRELATION)
        return "almost the same features";

    /* A few units may well correspond by design, and so do the layers of one network. */
    if (a->columns < DS_SKETCH_COLUMNS || strcmp(a->network, b->network) == 0)
        return NULL;
    if (correlation > RELATED_CORRELATION)
        return "units that respond alike, as if from the same weights";
    return NULL;
}

static void remember(ds_twins *twins, ds_twin_sketch *sketch)
{
    for (size_t i = 0; i < twins->count; i++) {
        if (strcmp(twins->known[i]->name, sketch->name) == 0) {
            twins->known[i] = sketch;
            return;
        }
    }

    twins->known = ds_small_grow(twins->arena, (void *)twins->known, twins->count, sizeof(ds_twin_sketch *));
    twins->known[twins->count++] = sketch;
}

static bool load_sketch(ds_twins *twins, const ds_model_record *model, ds_arena *scratch, ds_error *err)
{
    ds_features_record *features = NULL;
    if (!ds_record_get(twins->store, &ds_features_type, DS_KEY(model->id, DS_MAIN_SET), scratch, &features,
                       err))
        return false;
    if (!features || features->kind != DS_SOURCE_FEATURES)
        return true;

    double *values = ds_new(scratch, double, features->columns, err);
    if (!values)
        return false;

    ds_twin_sketch *sketch = ds_one(twins->arena, ds_twin_sketch);
    sketch->name = model->name;
    sketch->network = ds_model_network(model);
    sketch->fingerprint = features->fingerprint;
    sketch->rows = features->rows;
    sketch->columns = features->columns;

    for (size_t i = 0; i < sketch_rows(sketch); i++) {
        size_t row = sketched_row(sketch, i);
        if (!ds_features_read(twins->store, features, row, 1, values, err))
            return false;
        ds_sketch_row(sketch, row, values);
    }

    remember(twins, sketch);
    return true;
}

static bool load(ds_twins *twins, ds_error *err)
{
    ds_model_record *models = NULL;
    size_t count = 0;
    if (!ds_record_list(twins->store, &ds_model_type, DS_KEY(0), 0, twins->arena, &models, &count, err))
        return false;

    for (size_t i = 0; i < count; i++) {
        ds_arena scratch = {0};
        bool loaded = load_sketch(twins, &models[i], &scratch, err);
        ds_arena_free(&scratch);

        /* Damaged features must not stand in the way of the import that replaces them. */
        if (!loaded && err->kind != DS_DAMAGED)
            return false;
    }

    twins->loaded = true;
    return true;
}

void ds_twins_warn(const ds_progress *progress, const char *name, const char *other, const char *likeness)
{
    ds_warn(progress,
            "%s and %s have %s; `compute` gives twins one vote if they are close enough, and the same value "
            "in the "
            "metadata column `network` makes sure of it",
            name, other, likeness);
}

bool ds_twins_check(ds_twins *twins, ds_twin_sketch *sketch, const ds_progress *progress, ds_error *err)
{
    if (!twins->loaded && !load(twins, err))
        return false;

    for (size_t i = 0; i < twins->count; i++) {
        const char *likeness = likeness_of(sketch, twins->known[i]);
        if (likeness) {
            ds_twins_warn(progress, sketch->name, twins->known[i]->name, likeness);
            break;
        }
    }

    remember(twins, sketch);
    return true;
}
