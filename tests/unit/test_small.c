/* Small allocations when the heap has run out. Each case runs in a child, under a limit on its addresses. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/small.h"
#include "dimscope/base/progress.h"

enum { PIECE = 4096, SPENT_STATUS = 2, MOST_SECONDS = 60 };

/* The exit status names the check that failed, since cmocka cannot report from a child. */
static void require(bool condition, int line)
{
    if (!condition)
        _exit(line);
}

/* Takes all that the heap has left, down to its smallest pieces. */
static void exhaust_heap(ds_arena *hoard)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = 1;
    require(setrlimit(RLIMIT_AS, &limit) == 0, __LINE__);

    ds_error err;
    for (size_t size = PIECE; size > 0; size--)
        while (ds_new(hoard, char, size, &err))
            continue;
}

static void run_out_and_recover(void)
{
    ds_error err;
    ds_arena hoard = {0};
    exhaust_heap(&hoard);
    require(ds_check_reserve(&err), __LINE__);

    ds_arena small = {0};
    int *numbers = NULL;
    size_t count = 0;
    for (int i = 0; i < 100; i++)
        ds_append(&small, numbers, count, i);
    require(count == 100 && numbers[0] == 0 && numbers[99] == 99, __LINE__);
    require(strcmp(ds_format(&small, "%s:%d", ds_copy_text(&small, "ant"), 3), "ant:3") == 0, __LINE__);

    /* Even with room on the heap again, work must end while the reserve is in use. */
    ds_arena_free(&hoard);
    require(!ds_new(&hoard, char, 1, &err), __LINE__);
    require(strstr(err.message, "out of memory"), __LINE__);
    require(!ds_progress_report(NULL, 0, &err, "working"), __LINE__);

    ds_arena_free(&small);
    require(ds_new(&hoard, char, PIECE, &err), __LINE__);
    require(ds_progress_report(NULL, 0, &err, "working"), __LINE__);

    /* The reserve is whole, and zeroed, the next time. */
    exhaust_heap(&hoard);
    const char *again = ds_few(&small, char, 1 << 20);
    for (size_t i = 0; i < PIECE; i++)
        require(again[i] == 0, __LINE__);
}

static void on_spent(void)
{
    _exit(SPENT_STATUS);
}

static void spend_the_reserve(void)
{
    ds_arena arena = {0};
    ds_on_reserve_spent(on_spent);
    exhaust_heap(&arena);

    for (;;)
        ds_few(&arena, char, PIECE);
}

static int status_of_child(void (*body)(void))
{
#ifdef DS_SANITIZED
    skip(); /* ASan needs terabytes of address space. */
#endif
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        alarm(MOST_SECONDS);
        body();
        _exit(0);
    }

    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void small_allocations_outlast_the_heap(void **state)
{
    (void)state;
    assert_int_equal(status_of_child(run_out_and_recover), 0);
}

static void a_spent_reserve_calls_the_handler(void **state)
{
    (void)state;
    assert_int_equal(status_of_child(spend_the_reserve), SPENT_STATUS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_allocations_outlast_the_heap),
        cmocka_unit_test(a_spent_reserve_calls_the_handler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
