#include "study/grid.h"

#include <stdio.h>

#include "method/describe.h"
#include "study/tables.h"

static const float LEAST_PART_OF_BEST = 0.5F;

bool ds_grids_are_capped(const ds_images_record *images)
{
    return images->categories.class_count > 0 && !images->are_texts;
}

static size_t most_of_one_category(const ds_top_list *top, const int32_t *of_row)
{
    size_t most = 1;

    for (size_t i = 0; i < top->count; i++) {
        size_t same = 0;
        for (size_t j = i; j < top->count && of_row[top->rows[i]] >= 0; j++)
            same += of_row[top->rows[j]] == of_row[top->rows[i]];
        most = DS_MAX(most, same);
    }
    return most;
}

static bool hides(const ds_top_list *capped, const ds_top_list *best, size_t shown)
{
    for (size_t i = 0; i < DS_MIN(best->count, shown); i++) {
        if (i >= capped->count || capped->loadings[i] < LEAST_PART_OF_BEST * best->loadings[i])
            return true;
    }
    return false;
}

static bool top_within(const float *loadings, const ds_images_record *images, size_t cap, ds_top_list *top,
                       ds_error *err)
{
    ds_classes classes = {images->categories.class_count, images->categories.of_row};
    size_t found = 0;
    if (!ds_top_rows_within(loadings, images->count, classes, cap, DS_STORED_TOP, top->rows, &found, err))
        return false;

    top->count = (uint32_t)found;
    for (size_t i = 0; i < found; i++)
        top->loadings[i] = loadings[top->rows[i]];
    return true;
}

/* `grid` has the paper's cap. A looser cap never hides more, so the least that will do is found by halving.
 */
static bool loosen(const float *loadings, const ds_images_record *images, size_t shown, ds_grid *grid,
                   ds_error *err)
{
    ds_top_list best;
    if (!ds_top_list_make(loadings, 1, images, false, &best, err))
        return false;
    if (!hides(&grid->top, &best, shown))
        return true;

    size_t too_tight = grid->cap;
    *grid = (ds_grid){best, most_of_one_category(&best, images->categories.of_row), true};
    while (too_tight + 1 < grid->cap) {
        ds_grid tried = {.cap = (too_tight + grid->cap) / 2, .loosened = true};
        if (!top_within(loadings, images, tried.cap, &tried.top, err))
            return false;

        if (hides(&tried.top, &best, shown))
            too_tight = tried.cap;
        else
            *grid = tried;
    }
    return true;
}

bool ds_grid_of_loadings(const float *loadings, const ds_images_record *images, size_t shown, ds_grid *grid,
                         ds_error *err)
{
    *grid = (ds_grid){0};
    if (!ds_top_list_make(loadings, 1, images, true, &grid->top, err))
        return false;
    if (!ds_grids_are_capped(images))
        return true;

    grid->cap = most_of_one_category(&grid->top, images->categories.of_row);
    return loosen(loadings, images, shown, grid, err);
}

/* Then there is no need to read the other loadings. */
static bool is_plainly_strong(const ds_top_list *top, size_t shown)
{
    return top->count >= shown && top->loadings[shown - 1] >= LEAST_PART_OF_BEST * top->loadings[0];
}

bool ds_study_grid(const ds_study *study, ds_address dim, ds_cap_rule rule, size_t shown, ds_grid *grid,
                   ds_error *err)
{
    const ds_images_record *images = study->images;

    *grid = (ds_grid){0};
    if (!ds_study_top(study, dim, rule != DS_NO_CAP, &grid->top, err))
        return false;
    if (rule == DS_NO_CAP || !ds_grids_are_capped(images))
        return true;

    grid->cap = most_of_one_category(&grid->top, images->categories.of_row);
    if (rule == DS_PAPER_CAP || is_plainly_strong(&grid->top, shown))
        return true;

    ds_arena scratch = {0};
    const float *loadings = ds_fit_read_column(study->store, dim.model->fit, dim.dim, &scratch, err);
    bool ok = false;
    if (loadings)
        ok = loosen(loadings, images, shown, grid, err);

    ds_arena_free(&scratch);
    return ok;
}

ds_short_text ds_cap_text(const ds_study *study, const ds_grid *grid)
{
    if (!ds_grids_are_capped(study->images))
        return (ds_short_text){""};
    if (!grid->cap)
        return (ds_short_text){"no cap per category"};

    ds_short_text text;
    snprintf(text.text, sizeof text.text, "at most %zu per category", grid->cap);
    return text;
}

ds_short_text ds_loading_text(double loading)
{
    const double two_whole_digits = 9.95;
    ds_short_text text;

    if (loading >= two_whole_digits)
        snprintf(text.text, sizeof text.text, "%.0f", loading);
    else
        snprintf(text.text, sizeof text.text, "%#.2g", loading);
    return text;
}
