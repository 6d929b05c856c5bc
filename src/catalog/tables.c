#include "catalog/tables.h"

#include <string.h>

#include "base/unicode.h"
#include "catalog/dims.h"
#include "meaning/explain.h"
#include "study/grid.h"
#include "study/tables.h"

static ds_table *models(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_models_table(subject->study, arena, err);
}

static ds_table *dims(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_dims_table(subject->study, subject->of->model, true, arena, err);
}

static ds_table *images(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_images_table(subject->study, arena, err);
}

static ds_table *grid_table(const ds_table_subject *subject, ds_cap_rule rule, ds_arena *arena, ds_error *err)
{
    ds_grid chosen;
    if (!ds_study_grid(subject->study, *subject->of, rule, DS_STORED_TOP, &chosen, err))
        return NULL;
    return ds_top_table(subject->study, &chosen.top, arena, err);
}

static ds_table *top(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return grid_table(subject, DS_PAPER_CAP, arena, err);
}

static ds_table *highest(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return grid_table(subject, DS_NO_CAP, arena, err);
}

static ds_table *tiles(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return grid_table(subject, DS_FITTING_CAP, arena, err);
}

static ds_table *evidence(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_explanation_table(subject->study, *subject->of, arena, err);
}

static ds_table *matches(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_matches_table(subject->study, *subject->of, arena, err);
}

static ds_table *loadings(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_loadings_table(subject->study, *subject->of, arena, err);
}

static ds_table *bandwidths(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_bandwidths_table(subject->of->model, arena, err);
}

static ds_table *distances(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_distances_table(subject->of->model, arena, err);
}

static ds_table *changes(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_changes_table(subject->study, subject->of->model, arena, err);
}

static ds_table *pairs(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    return ds_pairs_table(subject->study, subject->of[0].model, subject->of[1].model, arena, err);
}

static ds_table *image(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    uint64_t row = 0;
    if (ds_parse_count(subject->word, &row) && row < subject->study->images->count)
        return ds_image_dims_table(subject->study, row, SIZE_MAX, arena, err);

    ds_error_set(err, DS_FAILURE, "no image is in row '%s'; `dimscope list images` gives the rows",
                 subject->word);
    return NULL;
}

static ds_table *category(const ds_table_subject *subject, ds_arena *arena, ds_error *err)
{
    const ds_labelling *categories = &subject->study->images->categories;
    for (size_t i = 0; i < categories->class_count; i++) {
        if (ds_same_name(categories->classes[i], subject->word))
            return ds_category_dims_table(subject->study, i, SIZE_MAX, arena, err);
    }

    ds_error_set(err, DS_FAILURE, "no category is named '%s'; `dimscope list images` gives them",
                 subject->word);
    return NULL;
}

const ds_named_table ds_named_tables[] = {
    {"models", "", "the models, with their scores and metadata", 0, 0, DS_OPERAND_WORD, models},
    {"dims", "[MODEL]", "the dimensions, with their scores and metadata", 0, 1, DS_OPERAND_MODEL, dims},
    {"images", "", "the images", 0, 0, DS_OPERAND_WORD, images},
    {"top", "MODEL:K", "a dimension's top 64 images", 1, 1, DS_OPERAND_DIM, top},
    {"highest", "MODEL:K", "the same, whatever their categories", 1, 1, DS_OPERAND_DIM, highest},
    {"tiles", "MODEL:K", "the same, as its grid shows them", 1, 1, DS_OPERAND_DIM, tiles},
    {"evidence", "MODEL:K", "what `explain` prints of it", 1, 1, DS_OPERAND_DIM, evidence},
    {"matches", "MODEL:K", "its match in each other model", 1, 1, DS_OPERAND_DIM, matches},
    {"loadings", "MODEL:K", "every image's loading on it", 1, 1, DS_OPERAND_DIM, loadings},
    {"bandwidths", "MODEL", "a model's curve over alpha", 1, 1, DS_OPERAND_MODEL, bandwidths},
    {"distances", "MODEL", "the histogram of its distances", 1, 1, DS_OPERAND_MODEL, distances},
    {"changes", "MODEL", "what a refit made of each dimension", 1, 1, DS_OPERAND_MODEL, changes},
    {"pairs", "MODEL MODEL", "the matched dimensions of two models", 2, 2, DS_OPERAND_MODEL, pairs},
    {"image", "ROW", "how an image loads on each dimension", 1, 1, DS_OPERAND_WORD, image},
    {"category", "NAME", "the same for a category's mean", 1, 1, DS_OPERAND_WORD, category},
    {0},
};

const ds_named_table *ds_named_table_find(const char *name)
{
    for (const ds_named_table *table = ds_named_tables; table->name; table++) {
        if (strcmp(table->name, name) == 0)
            return table;
    }
    return NULL;
}

static bool parse_address(const ds_study *study, const ds_named_table *table, const char *word,
                          ds_address *address, ds_error *err)
{
    if (!ds_address_parse(study, word, address, err))
        return false;

    bool is_dim = address->dim != DS_NONE;
    if (is_dim != (table->takes == DS_OPERAND_DIM))
        return ds_fail_usage(err, "'%s' is %s; that table is asked for as: %s %s", word,
                             is_dim ? "a dimension" : "a whole model", table->name, table->operands);
    return ds_study_need_fit(study, address->model, err);
}

bool ds_table_subject_parse(const ds_study *study, const ds_named_table *table, const char *const *words,
                            size_t count, ds_table_subject *subject, ds_error *err)
{
    *subject = (ds_table_subject){.study = study, .count = count};
    if (count < table->least || count > table->most)
        return ds_fail_usage(err, "that table is asked for as: %s %s", table->name, table->operands);

    for (size_t i = 0; i < count; i++) {
        if (table->takes == DS_OPERAND_WORD)
            subject->word = words[i];
        else if (!parse_address(study, table, words[i], &subject->of[i], err))
            return false;
    }
    return true;
}
