/* Runs each fuzz target on its seeds and on what fuzzing has found, and on each of those cut short. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../fuzz/targets.h"
#include "base/file.h"
#include "format/source.h"

enum { INPUT_LIMIT = 1 << 16, CUTS = 50 };

static void replay(void **state)
{
    const fuzz_target *target = *state;
    ds_error err;
    char folder[PATH_MAX];
    assert_true(ds_path_join(folder, DS_FUZZ_INPUTS, target->name, &err));
    ds_tree *tree = ds_tree_open(folder, &err);
    assert_true(tree && ds_tree_count(tree));
    for (size_t i = 0; i < ds_tree_count(tree); i++) {
        ds_arena arena = {0};
        size_t size = 0;
        const char *bytes = ds_tree_load(tree, i, INPUT_LIMIT, &arena, &size, &err);
        assert_non_null(bytes);
        for (size_t cut = 0; cut <= size; cut += size / CUTS + 1)
            target->run(bytes, size - cut, &arena);
        ds_arena_free(&arena);
    }
    ds_tree_close(tree);
}

int main(void)
{
    int failures = 0;
    for (size_t i = 0; i < fuzz_target_count; i++) {
        const struct CMUnitTest tests[] = {
            {.name = fuzz_targets[i].name, .test_func = replay, .initial_state = (void *)&fuzz_targets[i]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures != 0;
}
