/* Centred kernel alignment between the models' features. The paper's estimator is biased upwards: unrelated
 * wide features come near 1. By default the kernels are U-centred instead (Székely and Rizzo 2014), which
 * gives Song et al.'s unbiased HSIC. */
#include <math.h>

#include "analysis/common/order.h"
#include "dimscope/method/kernel.h"
#include "math/blas.h"
#include "math/linkage.h"
#include "table/stats.h"

/* Of a kernel's entries, multiplied in float32 before the sum goes on in double. */
enum { SPAN = 4096 };
enum { FEWEST_IMAGES = 4 };
/* Of the work on one kernel. */
static const double DISTANCES_SHARE = 0.7;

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
    ds_progress measuring = ds_progress_part(progress, 0, DISTANCES_SHARE);
    ds_progress summarising = ds_progress_part(progress, DISTANCES_SHARE, 1);

    ds_distances *distances = ds_distances_new(&source, memory, run->resources.pool, &measuring, run->err);
    if (!distances)
        return false;

    ds_distance_summary summary;
    bool ok = ds_distances_summarise(distances, &summary, &summarising, run->err);
    if (ok)
        ok = ds_distances_kernel(distances, summary.median, kernel, run->err);

    ds_distances_free(distances);
    return ok;
}

/* One triangle of the centred kernel, with the entries off the diagonal times √2, so that it has the same
 * inner products. U-centring leaves out the diagonal. */
static void pack_centred(const float *kernel, size_t n, bool is_biased, double *means, float *packed)
{
    double per_row = (double)(is_biased ? n : n - 2);
    double rows = (double)(is_biased ? n : n - 1);

    double grand = 0;
    for (size_t i = 0; i < n; i++) {
        double sum = is_biased ? 0 : -kernel[i * n + i];
        for (size_t j = 0; j < n; j++)
            sum += kernel[i * n + j];

        means[i] = sum / per_row;
        grand += means[i] / rows;
    }

    for (size_t i = 0; i < n; i++) {
        float *row = packed + ds_triangle_at(i + 1, 0);
        for (size_t j = 0; j < i; j++)
            row[j] = (float)((kernel[i * n + j] - means[i] - means[j] + grand) * M_SQRT2);
        row[i] = is_biased ? (float)(kernel[i * n + i] - 2 * means[i] + grand) : 0;
    }
}

/* Models × the entries of one triangle. */
static float *pack_kernels(ds_run *run, size_t n, ds_arena *arena)
{
    size_t count = run->model_count;
    size_t length = ds_triangle_at(n + 1, 0);
    double kept = ((double)count * (double)length + (double)n * (double)n) * sizeof(float);
    if (!ds_run_check_memory(run, kept + (double)length * sizeof(float), "lower --images"))
        return NULL;

    sample s = {.store = run->study->store, .count = n, .rows = ds_new(arena, uint32_t, n, run->err)};
    float *packed = ds_new(arena, float, (count * length), run->err);
    float *kernel = ds_new(arena, float, (n * n), run->err);
    double *means = ds_new(arena, double, n, run->err);
    if (!s.rows || !packed || !kernel || !means)
        return NULL;

    ds_draw_rows(s.rows, n, run->study->images->count, ds_run_seed(run));
    for (size_t m = 0; m < count; m++) {
        ds_progress progress = ds_progress_part(run->resources.progress, (double)m / (double)count,
                                                (double)(m + 1) / (double)count);
        progress.subject = run->models[m]->name;
        s.features = run->models[m]->features;

        if (!make_kernel(run, &s, run->resources.memory - (uint64_t)kept, &progress, kernel)) {
            ds_error_locate(run->err, "%s", run->models[m]->name);
            return NULL;
        }
        pack_centred(kernel, n, run->as_published, means, packed + m * length);
    }
    return packed;
}

/* Fills `cka`, which is models × models. */
static bool align_kernels(ds_run *run, size_t n, double *cka, ds_arena *arena)
{
    size_t count = run->model_count;
    size_t length = ds_triangle_at(n + 1, 0);
    const float *packed = pack_kernels(run, n, arena);
    if (!packed)
        return false;

    float *part = ds_new(arena, float, (count * count), run->err);
    double *products = ds_new(arena, double, (count * count), run->err);
    if (!part || !products)
        return false;

    for (size_t first = 0; first < length; first += SPAN) {
        ds_sgemm(DS_A_BT, count, count, DS_MIN((size_t)SPAN, length - first), 1, packed + first, length,
                 packed + first, length, 0, part, count);
        for (size_t i = 0; i < count * count; i++)
            products[i] += part[i];
    }

    for (size_t m = 0; m < count; m++)
        for (size_t o = 0; o < count; o++)
            cka[m * count + o] = products[DS_MAX(m, o) * count + DS_MIN(m, o)] /
                                 sqrt(products[m * count + m] * products[o * count + o]);
    return true;
}

/* Returns each model's mean over its peers. */
static double *tabulate(ds_run *run, const double *cka, ds_table *models, ds_table *pairs)
{
    size_t count = run->model_count;
    double *weights = ds_few(run->arena, double, count);
    double *means = ds_few(run->arena, double, count);

    for (size_t m = 0; m < count; m++) {
        ds_run_peer_weights(run, m, NULL, weights);
        means[m] = ds_weighted_mean(cka + m * count, weights, count);
        ds_set_number(models, m, "cka", means[m]);

        for (size_t o = 0; o < count; o++) {
            ds_table_add_row(pairs);
            ds_table_put_text(pairs, run->models[m]->name);
            ds_table_put_text(pairs, run->models[o]->name);
            ds_table_put_number(pairs, cka[m * count + o]);
        }
    }
    return means;
}

/* Two models that agree by luck raise each other's CKA and U alike. */
static bool relate_to_universality(ds_run *run, const double *means, const ds_table *models)
{
    const double *u = ds_run_universalities(run);
    if (!ds_pearson(u, means, run->model_count).count)
        return true;

    ds_relation relation;
    ds_finding order;
    if (!ds_run_relate_models(run, u, means, &relation) || !ds_run_test_stored_order(run, &order))
        return false;
    ds_relation_require(&relation, order.p);

    if (!ds_run_report_relation(run, models, "cka", "CKA", &relation))
        return false;
    if (!isnan(relation.spearman))
        ds_run_note_order(run, order);
    return true;
}

static void note_mean(ds_run *run, const double *means, size_t sampled)
{
    double over_networks = ds_mean(ds_run_tested_means(run, means), run->network_count);
    ds_finding mean = ds_finding_of("mean_cka", over_networks, "the mean over pairs of networks");
    if (!run->as_published)
        mean.chance = 0;

    if (isnan(mean.value))
        ds_run_withhold(run, "The mean CKA", "two networks that vote");
    else
        ds_run_note(run, "The mean CKA between %s is %s.", ds_run_unit(run), ds_run_finding(run, mean));
    ds_run_show_chance(run, "cka", mean);

    size_t images = run->study->images->count;
    if (sampled == images)
        return;

    const char *used = ds_run_count(run, "images_used", sampled, "in the sample");
    const char *all = ds_run_count(run, "images", images, "that the study has");
    ds_run_note(run, "This is on a sample of %s of the %s images; --images takes more.", used, all);
}

bool ds_analyze_cka(ds_run *run)
{
    size_t n = DS_MIN(run->study->images->count, (size_t)ds_request_number(run->request, "images"));
    if (n < FEWEST_IMAGES)
        return ds_fail(run->err, "analyze cka needs %d images (has %zu)", FEWEST_IMAGES, n);
    if (!ds_run_need_peers(run))
        return false;

    ds_table *models = ds_run_models_table(run, "models", "Mean alignment with the other models",
                                           DS_COLUMNS(DS_NUMBER("cka", "the mean over the other models")));
    ds_table *pairs = ds_run_table(run, "pairs", "Each pair of models",
                                   DS_COLUMNS(DS_MODEL_COLUMN, DS_TEXT("other_model", "the other's name"),
                                              DS_NUMBER("cka", "their alignment")));
    double *cka = ds_new(run->arena, double, (run->model_count * run->model_count), run->err);
    if (!models || !pairs || !cka)
        return false;

    ds_arena scratch = {0};
    bool ok = align_kernels(run, n, cka, &scratch);
    ds_arena_free(&scratch);
    if (!ok)
        return false;

    const double *means = tabulate(run, cka, models, pairs);
    if (!relate_to_universality(run, means, models))
        return false;
    note_mean(run, means, n);

    ds_run_chart(run, "pairs", pairs,
                 (ds_chart){.kind = DS_CHART_HEAT_MAP,
                            .title = "CKA between models",
                            .x = {"model", "Model"},
                            .y = {"other_model", "Model"},
                            .color = "cka"});
    return true;
}
