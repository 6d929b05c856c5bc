/* The installed interface. test_install.py compares its numbers with the program's. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "dimscope/dimscope.h"

/* More models than a null has sources. */
enum { MODELS = 13, ROWS = 40, WIDEST = 4 };

static const ds_score_options OPTIONS = {.permutations = 40};
static float values[MODELS][ROWS * WIDEST];
static char names[MODELS][8];
static ds_error err;

static void make_models(ds_scored_embedding *models)
{
    ds_random random = ds_random_start(1, 0);
    for (size_t m = 0; m < MODELS; m++) {
        size_t width = WIDEST - m % 2;
        for (size_t i = 0; i < ROWS * width; i++)
            values[m][i] = (float)((i / width % WIDEST == i % width) + ds_random_uniform(&random) / 2);
        snprintf(names[m], sizeof names[m], "m%zu", m);
        models[m] = (ds_scored_embedding){.name = names[m], .width = width, .w = values[m]};
    }
}

static void scores_depend_on_neither_order_nor_threads(void **state)
{
    (void)state;
    ds_arena arena = {0};
    ds_scored_embedding models[MODELS], reversed[MODELS];
    make_models(models);
    for (size_t m = 0; m < MODELS; m++)
        reversed[MODELS - 1 - m] = models[m];
    ds_pool *pool = ds_pool_new(3, &err);
    assert_true(ds_score_embeddings(models, MODELS, ROWS, OPTIONS, NULL, &arena, &err));
    assert_true(ds_score_embeddings(reversed, MODELS, ROWS, OPTIONS, pool, &arena, &err));
    for (size_t m = 0; m < MODELS; m++) {
        assert_memory_equal(models[m].universality, reversed[MODELS - 1 - m].universality,
                            models[m].width * sizeof(double));
        assert_true(models[m].universality[0] > 0.3);
        assert_true(models[m].universality[0] < models[m].raw_universality[0]);
    }
    ds_pool_free(pool);
    ds_arena_free(&arena);
}

static void bad_input_is_named(void **state)
{
    (void)state;
    ds_arena arena = {0};
    ds_scored_embedding models[MODELS];
    make_models(models);
    assert_false(ds_score_embeddings(models, 1, ROWS, OPTIONS, NULL, &arena, &err));
    values[2][2 * WIDEST + 1] = NAN;
    assert_false(ds_score_embeddings(models, 3, ROWS, OPTIONS, NULL, &arena, &err));
    assert_string_equal(err.message, "m2: row 2, column 1 is negative or not finite");
    models[1].name = models[0].name;
    assert_false(ds_score_embeddings(models, 2, ROWS, OPTIONS, NULL, &arena, &err));
    assert_string_equal(err.message, "two models are named m0");

    ds_fit fit;
    ds_fit_options options = ds_fit_defaults();
    options.rank = 2;
    ds_feature_matrix features = {ROWS, WIDEST, values[2]};
    assert_false(ds_fit_features(&fit, &features, &options, NULL, NULL, &arena, &err));
    assert_string_equal(err.message, "row 2, column 1 of the features is not finite");
    ds_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_depend_on_neither_order_nor_threads),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
