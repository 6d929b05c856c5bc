/* Fits three made-up models that share four groups of images, and scores their dimensions.
 *
 *     cc universality.c $(pkg-config --cflags --libs dimscope) -o universality */
#include <dimscope/dimscope.h>
#include <stdio.h>

enum { MODELS = 3, IMAGES = 120, UNITS = 16, GROUPS = 4 };

/* Each unit answers to one group, in noise that is the model's own. */
static void make_features(unsigned model, float *values)
{
    for (unsigned i = 0; i < IMAGES * UNITS; i++) {
        unsigned noise = (i * i * (7 + model) + i) % 251;
        values[i] = (i / UNITS % GROUPS == (i + model) % GROUPS) + (float)noise / 256;
    }
}

static bool run(ds_pool *pool, ds_arena *arena, ds_error *err)
{
    ds_fit_options options = ds_fit_defaults();
    options.rank = GROUPS;
    ds_scored_embedding models[MODELS] = {{.name = "a"}, {.name = "b"}, {.name = "c"}};
    for (unsigned m = 0; m < MODELS; m++) {
        float values[IMAGES * UNITS];
        make_features(m, values);
        ds_fit fit;
        if (!ds_fit_features(&fit, &(ds_feature_matrix){IMAGES, UNITS, values}, &options, pool, NULL, arena,
                             err))
            return false;
        models[m].width = fit.rank;
        models[m].w = fit.embeddings + fit.central * fit.images * fit.rank;
    }
    if (!ds_score_embeddings(models, MODELS, IMAGES, (ds_score_options){.permutations = 1000}, pool, arena,
                             err))
        return false;
    for (unsigned m = 0; m < MODELS; m++)
        for (size_t k = 0; k < models[m].width; k++)
            printf("%s:%zu %.6f\n", models[m].name, k, models[m].universality[k]);
    return true;
}

int main(void)
{
    ds_error err;
    ds_arena arena = {0};
    ds_pool *pool = ds_pool_new(2, &err);
    bool ok = pool && run(pool, &arena, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    ds_pool_free(pool);
    ds_arena_free(&arena);
    return !ok;
}
