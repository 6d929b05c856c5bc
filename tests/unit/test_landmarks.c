/* The distances of a set that is large enough to be shuffled. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "solver/plan.h"
#include "solver/strays.h"

enum { ROWS = 6200, COLUMNS = 3, GROUP = 12, MEMORY = 1 << 30 };

static bool read_rows(void *is_in_group, size_t first, size_t count, double *out, ds_error *err)
{
    (void)err;
    for (size_t row = first; row < first + count; row++) {
        ds_random random = ds_random_start(0, row);
        for (size_t j = 0; j < COLUMNS; j++)
            *out++ = ds_random_uniform(&random) + (((const bool *)is_in_group)[row] ? 10 : 0);
    }
    return true;
}

static ds_distances *new_distances(bool *is_in_group, ds_pool *pool)
{
    ds_error err;
    ds_feature_source source = {ROWS, COLUMNS, read_rows, is_in_group};
    ds_distances *distances = ds_distances_new(&source, MEMORY, pool, NULL, &err);

    assert_non_null(distances);
    return distances;
}

static size_t landmarks_in_group(const ds_distances *distances, const bool *is_in_group)
{
    size_t count = 0;
    for (size_t row = 0; row < DS_LANDMARKS; row++)
        count += is_in_group[distances->order[row]];
    return count;
}

static void a_group_without_landmarks_gets_some(void **state)
{
    (void)state;
    const double median = 0.66; /* in a unit cube */
    ds_error err;
    ds_pool *pool = ds_pool_new(2, &err);
    bool is_in_group[ROWS] = {0};
    uint32_t order[ROWS];

    ds_distances *plain = new_distances(is_in_group, pool);
    memcpy(order, plain->order, sizeof order);
    assert_true(ds_adopt_strays(plain, median, &err));
    assert_memory_equal(order, plain->order, sizeof order);
    ds_distances_free(plain);

    for (size_t row = ROWS - GROUP; row < ROWS; row++)
        is_in_group[order[row]] = true;
    ds_distances *grouped = new_distances(is_in_group, pool);
    assert_int_equal(landmarks_in_group(grouped, is_in_group), 0);
    assert_true(ds_adopt_strays(grouped, median, &err));
    assert_in_range(landmarks_in_group(grouped, is_in_group), 1, GROUP / 2);

    ds_distances_free(grouped);
    ds_pool_free(pool);
}

static void every_tile_has_a_slot_of_its_own(void **state)
{
    (void)state;
    bool is_taken[ROWS] = {0};

    for (size_t across = 0; across < ds_block_count(ROWS); across++) {
        for (size_t down = 0; down <= across; down++) {
            size_t slot = ds_strip_index(ROWS, (ds_tile_place){down, across});
            assert_in_range(slot, 0, ds_tile_count(ROWS) - 1);
            assert_false(is_taken[slot]);
            is_taken[slot] = true;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_without_landmarks_gets_some),
        cmocka_unit_test(every_tile_has_a_slot_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
