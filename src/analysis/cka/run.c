/* Centred kernel alignment between the models' features. */
#include <math.h>

#include "analysis/common/across.h"
#include "dimscope/method/kernel.h"
#include "math/blas.h"
#include "math/linkage.h"

/* Of a kernel's entries, multiplied in float32 before the sum goes on in double. */
enum { SPAN = 4096 };

typedef struct {
    ds_store *store;
    const ds_features_record *features;
    size_t count;
    uint32_t *rows; /* rising */
} sample;

static bool read_sample(void *context, size_t first, size_t count, double *out, ds_error *err)
{
    const sample *s = context;
    return ds_read_feature_rows(s->store, s->features, s->rows + first, count, out, err);
}

static bool make_kernel(const ds_run *run, sample *s, uint64_t memory, const ds_progress *progress,
                        float *kernel)
{
    ds_feature_source source = {s->count, s->features->columns, read_sample, s};
    ds_progress first = ds_progress_part(progress, 0, 0.7), second = ds_progress_part(progress, 0.7, 1);
    ds_distances *distances = ds_distances_new(&source, memory, run->resources.pool, &first, run->err);
    ds_distance_summary summary;
    bool ok = distances && ds_distances_summarise(distances, &summary, &second, run->err) &&
              ds_distances_kernel(distances, summary.median, kernel, run->err);
    ds_distances_free(distances);
    return ok;
}

/* One triangle of HKH, with the entries off the diagonal times √2, so that it has the same inner products. */
static void pack_centred(const float *kernel, size_t n, double *means, float *packed)
{
    double grand = 0;
    for (size_t i = 0; i < n; i++) {
        means[i] = 0;
        for (size_t j = 0; j < n; j++)
            means[i] += kernel[i * n + j];
        means[i] /= (double)n;
        grand += means[i] / (double)n;
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            *packed++ = (float)((kernel[i * n + j] - means[i] - means[j] + grand) * (i == j ? 1 : M_SQRT2));
}

/* Fills `products` (models × models) with ⟨HKH, HLH⟩. */
static bool multiply_kernels(ds_run *run, size_t n, double *products, ds_arena *arena)
{
    size_t count = run->model_count, length = ds_triangle_at(n + 1, 0);
    double kept = ((double)count * (double)length + (double)n * (double)n) * sizeof(float);
    if (!ds_run_check_memory(run, kept + (double)length * sizeof(float), "lower --images"))
        return false;
    sample s = {.store = run->study->store, .count = n, .rows = ds_new(arena, uint32_t, n, run->err)};
    float *packed = ds_new(arena, float, (count * length), run->err),
          *kernel = ds_new(arena, float, (n * n), run->err);
    float *part = ds_new(arena, float, (count * count), run->err);
    double *means = ds_new(arena, double, n, run->err);
    if (!s.rows || !packed || !kernel || !part || !means)
        return false;
    ds_draw_rows(s.rows, n, run->study->images->count, ds_run_seed(run));
    for (size_t m = 0; m < count; m++) {
        ds_progress progress = ds_progress_part(run->resources.progress, (double)m / (double)count,
                                                (double)(m + 1) / (double)count);
        progress.subject = run->models[m]->name;
        s.features = run->models[m]->features;
        if (!make_kernel(run, &s, run->resources.memory - (uint64_t)kept, &progress, kernel))
            return ds_fail_in(run->err, "%s", run->models[m]->name);
        pack_centred(kernel, n, means, packed + m * length);
    }
    for (size_t first = 0; first < length; first += SPAN) {
        ds_sgemm(DS_A_BT, count, count, DS_MIN((size_t)SPAN, length - first), 1, packed + first, length,
                 packed + first, length, 0, part, count);
        for (size_t i = 0; i < count * count; i++)
            products[i] += part[i];
    }
    return true;
}

bool ds_analyze_cka(ds_run *run)
{
    size_t count = run->model_count, images = run->study->images->count;
    size_t n = DS_MIN(images, (size_t)ds_request_number(run->request, "images"));
    ds_table *models = ds_run_models_table(run, "models", "Mean alignment with the other models",
                                           DS_COLUMNS(DS_NUMBER("cka", "the mean over the other models")));
    ds_table *pairs = ds_run_table(run, "pairs", "Each pair of models",
                                   DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("other_model", "the other's name"),
                                              DS_NUMBER("cka", "their alignment")));
    double *products = ds_new(run->arena, double, (count * count), run->err),
           *weights = ds_new(run->arena, double, count, run->err);
    ds_arena scratch = {0};
    bool ok = models && pairs && products && weights && ds_run_need_peers(run) &&
              multiply_kernels(run, n, products, &scratch);
    ds_arena_free(&scratch);
    if (!ok)
        return false;
    ds_moments overall = {0};
    for (size_t m = 0; m < count; m++) {
        double mean = ds_run_peer_weights(run, m, NULL, weights) ? 0 : NAN;
        for (size_t o = 0; o < count; o++) {
            double cka = products[DS_MAX(m, o) * count + DS_MIN(m, o)] /
                         sqrt(products[m * count + m] * products[o * count + o]);
            mean += weights[o] * cka;
            ds_table_add_row(pairs);
            ds_table_put_text(pairs, run->models[m]->name);
            ds_table_put_text(pairs, run->models[o]->name);
            ds_table_put_number(pairs, cka);
        }
        ds_set_number(models, m, "cka", mean);
        ds_moments_add(&overall, mean);
    }
    if (!ds_run_against_universality(run, models, "cka", "CKA"))
        return false;
    ds_run_note(run, "The mean CKA between models is %s.", ds_shown(overall.mean).text);
    if (n < images)
        ds_run_note(run, "This is on a sample of %s of the %s images; --images takes more.",
                    ds_count_text(n).text, ds_count_text(images).text);
    ds_run_chart(run, "pairs", pairs,
                 (ds_chart){.kind = DS_CHART_HEAT_MAP,
                            .title = "CKA between models",
                            .x = {"model", "Model"},
                            .y = {"other_model", "Model"},
                            .color = "cka"});
    return true;
}
