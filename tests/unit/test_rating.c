#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "labels/rating.h"

enum { WIDTH = 61, DEAD = 5, LIVE = WIDTH - 1, EXTRA = LIVE / 15 };

static ds_arena arena;
static ds_error err;
static ds_dim_summary summaries[WIDTH];
static const ds_fit_record fit = {.width = WIDTH, .dims = summaries};
static const ds_model_record record = {.id = 1};
static const ds_model model = {.name = "m", .record = &record, .fit = &fit};

static int release(void **state)
{
    (void)state;
    ds_arena_free(&arena);
    return 0;
}

static ds_rating_plan plan_for(const char *rater, uint64_t seed, bool reversed, ds_label_list labels)
{
    ds_address dims[WIDTH];
    for (size_t k = 0; k < WIDTH; k++) {
        summaries[k] = (ds_dim_summary){.hash = 100 + k, .dead = k == DEAD};
        dims[k] = (ds_address){&model, reversed ? WIDTH - 1 - k : k};
    }
    ds_rating_plan plan;
    ds_rating_options options = {rater, seed, 1.0 / 15, 1.0 / 15};
    assert_true(ds_rating_plan_make(&labels, dims, WIDTH, &options, &arena, &plan, &err));
    return plan;
}

static bool same_order(ds_rating_plan a, ds_rating_plan b)
{
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = a.trials[i].kind == b.trials[i].kind && a.trials[i].dim.dim == b.trials[i].dim.dim &&
               a.trials[i].grid == b.trials[i].grid;
    return same;
}

static void shows_each_live_dimension_once_and_repeats_later(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        ds_rating_plan plan = plan_for("ada", seed, false, (ds_label_list){0});
        size_t shown_at[WIDTH] = {0}, kinds[3] = {0};
        for (size_t i = 0; i < plan.count; i++) {
            ds_rating_trial trial = plan.trials[i];
            kinds[trial.kind]++;
            if (trial.kind == DS_TRIAL_REPEAT)
                assert_in_range(shown_at[trial.dim.dim], 1, i - 2);
            if (trial.kind == DS_TRIAL_FIRST) {
                assert_int_equal(shown_at[trial.dim.dim], 0);
                shown_at[trial.dim.dim] = i + 1;
            }
        }
        assert_int_equal(shown_at[DEAD], 0);
        assert_memory_equal(kinds, ((size_t[]){LIVE, EXTRA, EXTRA}), sizeof kinds);
    }
}

static void order_follows_seed_and_rater_only(void **state)
{
    (void)state;
    ds_label_list none = {0};
    ds_rating_plan plan = plan_for("ada", 1, false, none);
    assert_true(same_order(plan, plan_for("ada", 1, true, none)));
    assert_false(same_order(plan, plan_for("ada", 2, false, none)));
    assert_false(same_order(plan, plan_for("bo", 1, false, none)));
}

static void resumes_after_the_raters_own_answers(void **state)
{
    (void)state;
    ds_rating_plan fresh = plan_for("ada", 1, false, (ds_label_list){0});
    assert_int_equal(fresh.trials[0].kind, DS_TRIAL_FIRST);
    ds_label_record label = {.key = {{1, summaries[fresh.trials[0].dim.dim].hash}}, .class = DS_BOTH};
    label.trial = DS_TRIAL_FIRST;
    label.rater = "bo";
    assert_int_equal(plan_for("ada", 1, false, (ds_label_list){1, &label}).next, 0);
    label.rater = "ada";
    ds_rating_plan resumed = plan_for("ada", 1, false, (ds_label_list){1, &label});
    assert_int_equal(resumed.next, 1);
    assert_int_equal(resumed.trials[0].answer, DS_BOTH);
    assert_true(same_order(fresh, resumed));
}

static void catch_grids_have_different_images(void **state)
{
    (void)state;
    enum { ROWS = 200 };
    int32_t of_row[ROWS];
    for (int32_t row = 0; row < ROWS; row++)
        of_row[row] = row / 2;
    for (size_t count = 10; count <= ROWS; count += ROWS - 10) {
        ds_images_record images = {.count = count,
                                   .categories = {.class_count = count / 2, .of_row = of_row}};
        ds_top_list top;
        ds_catch_grid(&(ds_study){.images = &images}, 3, &top);
        assert_int_equal(top.count, DS_MIN(count, 64));
        bool seen[ROWS] = {0};
        for (size_t i = 0; i < top.count; i++) {
            size_t thing = count == ROWS ? top.rows[i] / 2 : top.rows[i];
            assert_false(seen[thing]);
            seen[thing] = true;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_each_live_dimension_once_and_repeats_later),
        cmocka_unit_test(order_follows_seed_and_rater_only),
        cmocka_unit_test(resumes_after_the_raters_own_answers),
        cmocka_unit_test(catch_grids_have_different_images),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
