#include "method/simulation.h"

#include <math.h>
#ifdef HAVE_LIBLINEAR
#include <linear.h>
#endif

#include "method/factorization.h"

/* An example's nodes are its units, a constant for the intercept, and an end mark. */
enum { FEATURES = 10, FIRST_TARGET = FEATURES - 2, NODES = FEATURES + 2, TESTS = 100 };

static void embed(double alignment, double *values)
{
    values[FIRST_TARGET] += alignment * values[FIRST_TARGET + 1];
    values[FIRST_TARGET + 1] *= sqrt(1 - alignment * alignment);
}

#ifdef HAVE_LIBLINEAR

static void draw(const ds_simulation *simulation, size_t target, double label, ds_random *random,
                 struct feature_node *nodes)
{
    double values[FEATURES];
    for (size_t k = 0; k < FEATURES; k++)
        values[k] = k == target ? label : ds_random_below(random, 2) ? 1 : -1;
    embed(simulation->alignment, values);
    for (int k = 0; k < FEATURES; k++)
        nodes[k] = (struct feature_node){k + 1, values[k] + simulation->noise * ds_random_normal(random)};
    nodes[FEATURES] = (struct feature_node){FEATURES + 1, 1};
    nodes[FEATURES + 1] = (struct feature_node){-1, 0};
}

static void say_nothing(const char *text)
{
    (void)text;
}

static size_t count_correct(const ds_simulation *simulation, size_t target, ds_random *random)
{
    struct feature_node nodes[2 * DS_MOST_EXAMPLES][NODES], *rows[2 * DS_MOST_EXAMPLES];
    double labels[2 * DS_MOST_EXAMPLES];
    size_t count = 2 * simulation->examples, correct = 0;
    for (size_t i = 0; i < count; i++) {
        labels[i] = i % 2 ? 1 : -1;
        draw(simulation, target, labels[i], random, rows[i] = nodes[i]);
    }
    /* The primal solver draws no random numbers of its own. */
    struct model *machine =
        train(&(struct problem){.l = (int)count, .n = FEATURES + 1, .y = labels, .x = rows, .bias = -1},
              &(struct parameter){.solver_type = L2R_L2LOSS_SVC, .eps = 1e-3, .C = 1});
    for (size_t i = 0; i < TESTS; i++) {
        double label = i % 2 ? 1 : -1;
        draw(simulation, target, label, random, nodes[0]);
        correct += predict(machine, nodes[0]) * label > 0;
    }
    free_and_destroy_model(&machine);
    return correct;
}

bool ds_simulation_prepare(ds_error *err)
{
    (void)err;
    set_print_string_function(say_nothing);
    return true;
}

double ds_simulation_accuracy(const ds_simulation *simulation, ds_random *random)
{
    size_t correct = count_correct(simulation, FIRST_TARGET, random);
    return (double)(correct + count_correct(simulation, FIRST_TARGET + 1, random)) / (2 * TESTS);
}

#else

bool ds_simulation_prepare(ds_error *err)
{
    return ds_fail(err,
                   "this dimscope was built without liblinear; install liblinear-dev, and build it again");
}

double ds_simulation_accuracy(const ds_simulation *simulation, ds_random *random)
{
    (void)simulation, (void)random;
    return NAN;
}

#endif

bool ds_simulation_metrics(double alignment, double *metrics, ds_error *err)
{
    static const uint32_t group_of[] = {0, 0, 1, 1};
    double values[DS_COUNT(group_of) * FEATURES] = {0};
    for (size_t i = 0; i < DS_COUNT(group_of); i++) {
        values[i * FEATURES + FIRST_TARGET] = group_of[i] ? 1 : -1;
        values[i * FEATURES + FIRST_TARGET + 1] = i % 2 ? 1 : -1;
        embed(alignment, values + i * FEATURES);
    }
    ds_arena arena = {0};
    ds_responses responses;
    bool ok = ds_responses_make(&responses, values, DS_COUNT(group_of), FEATURES, group_of, 2, &arena, err) &&
              ds_factorization(&responses, 1, metrics, err);
    ds_arena_free(&arena);
    return ok;
}
