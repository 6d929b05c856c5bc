/* A release's ratings: the labels, and the universality that was published beside them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/small.h"
#include "base/text.h"
#include "import/release/release.h"

static bool find_staged(void *context, const char *name, size_t rank, const ds_fit_record **fit,
                        ds_error *err)
{
    (void)err;
    const ds_release *release = context;
    const ds_release_model *model = ds_release_find(release, name);
    size_t rated_rank = rank ? rank : release->layout.rated_rank;
    *fit = model && rated_rank == release->layout.rank ? &model->fit : NULL;
    return true;
}

/* The model of MODEL__dK, or NULL. */
static ds_release_model *parse_dim_id(const ds_release *release, const char *id, uint64_t *dim)
{
    char name[512];
    snprintf(name, sizeof name, "%s", id);
    const char *number = ds_text_cut(name, "__d");
    if (!number || !ds_parse_count(number, dim))
        return NULL;

    ds_release_model *model = ds_release_find(release, name);
    return model && *dim < model->fit.width ? model : NULL;
}

static bool keep_published(ds_release *release, const ds_sheet *sheet, ds_error *err)
{
    size_t ids = ds_sheet_find(sheet, "dim_id"), values = ds_sheet_find(sheet, "universality");
    for (size_t row = 0; values != DS_NONE && row < sheet->row_count; row++) {
        uint64_t dim = 0;
        ds_release_model *model = parse_dim_id(release, ds_sheet_text(sheet, row, ids), &dim);
        if (!model)
            continue;

        if (!model->published) {
            model->published = ds_few(&release->arena, double, model->fit.width);
            for (size_t k = 0; k < model->fit.width; k++)
                model->published[k] = NAN;
        }
        if (!ds_sheet_number(sheet, row, values, &model->published[dim], err))
            return false;
    }
    return true;
}

static bool stage_table(ds_release *release, size_t file, ds_ratings *ratings, ds_error *err)
{
    const ds_sheet *sheet = ds_release_sheet(release, file, DS_RATINGS_KEY, err);
    if (!sheet)
        return false;
    size_t rank = DS_NONE;
    if (sheet->row_count > 0 && !ds_sheet_count(sheet, 0, ds_sheet_find(sheet, "rank"), &rank, err))
        return false;

    const char *reason = NULL;
    if (ds_sheet_find(sheet, DS_RATINGS_KEY) == DS_NONE)
        reason = "it has no column dim_id";
    else if (release->layout.rated_rank == 0 && rank == DS_NONE)
        reason = "it rates the dimensions of another dataset";
    else if ((rank == DS_NONE ? release->layout.rated_rank : rank) != release->layout.rank)
        reason = "it rates the dimensions of another rank";
    if (reason) {
        ds_note(release->progress, "left out %s: %s", sheet->name, reason);
        return true;
    }

    if (!ds_ratings_stage(release->store, sheet, NULL, find_staged, release, release->progress,
                          &release->arena, ratings, err))
        return false;
    return keep_published(release, sheet, err);
}

bool ds_release_stage_ratings(ds_release *release, ds_error *err)
{
    release->ratings = ds_few(&release->arena, ds_ratings, release->layout.ratings_count);
    for (size_t i = 0; i < release->layout.ratings_count; i++) {
        if (!stage_table(release, release->layout.ratings[i], &release->ratings[i], err))
            return false;
        release->rating_count += release->ratings[i].count;
    }
    return true;
}
