/* The methods paragraph. Every number in it is read from the records of the results. */
#include "export/report.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "method/score.h"
#include "solver/plan.h"

enum { MOST_NAMED = 4 };

/* Appends what is to be said of one model, after "For MODEL, ", or nothing. */
typedef void describer(ds_buffer *out, const ds_study *study, const ds_model *model);

/* What stands before an item of a list, as in "a, b and c". */
static const char *separator(size_t position, size_t count)
{
    if (position == 0)
        return "";
    return position + 1 < count ? ", " : " and ";
}

static void describe_matrix(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    (void)study;
    const ds_features_record *matrix = model->input;
    if (!matrix || model->features || !model->fit || model->fit->imported)
        return;

    if (matrix->from_triplets)
        ds_buffer_text(out, "S was the share of odd-one-out trials in which each pair was left together");
    else if (matrix->kind == DS_SOURCE_SIMILARITIES)
        ds_buffer_text(out, "S was a given matrix of similarities");
    else
        ds_buffer_text(out, "d was a given matrix of distances");

    if (matrix->observed_pairs > 0)
        ds_buffer_text(out, ", of which only the observed entries were fitted, with a ridge in proportion to "
                            "the residual");
    ds_buffer_text(out, ".");
}

static void describe_fit(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    (void)study;
    const ds_fit_record *fit = model->fit;
    if (fit && fit->imported)
        ds_buffer_format(out, "a ready-made non-negative embedding of %zu dimension%s was imported.",
                         fit->width, ds_plural(fit->width));
    if (!fit || fit->imported)
        return;

    const ds_fit_recipe *recipe = &fit->recipe;
    ds_fit_options usual = ds_fit_defaults();
    const double *alphas = recipe->alpha_count ? recipe->alphas : usual.alphas;
    size_t count = recipe->alpha_count ? recipe->alpha_count : usual.alpha_count;
    const char *solver = "accelerated block descent in single precision";
    if (strcmp(recipe->solver, "bsum") == 0)
        solver = "sBSUM (Shi et al., 2017)";

    ds_buffer_format(out, "the kernel was factorized at rank %zu by %s, from %zu random start%s (seed %llu)",
                     fit->width, solver, recipe->seeds, ds_plural(recipe->seeds),
                     (unsigned long long)recipe->seed);
    if (isnan(fit->alpha)) {
        ds_buffer_text(out, ".");
        return;
    }

    ds_buffer_text(out, " at α = ");
    for (size_t i = 0; i < count; i++)
        ds_buffer_format(out, "%s%g", separator(i, count), alphas[i]);
    ds_buffer_text(out, recipe->alpha_count ? "." : ", skipping any α that could not have been chosen.");
}

static void describe_null(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    (void)study;
    if (isnan(ds_scores_mean(model->scores)))
        return;

    const ds_match_recipe *recipe = &model->scores->recipe;
    ds_buffer_format(out, "the null had %s %s per source (seed %llu).",
                     ds_count_text(recipe->permutations).text,
                     !strcmp(recipe->null, "moments") ? "draws from the moments of shuffled images"
                                                      : "shuffles of the images",
                     (unsigned long long)recipe->seed);
}

static void describe_caveat(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    if (!model->fit)
        ds_buffer_format(out, "there was no fit at rank %zu.", study->rank);
    else if (model->state != DS_READY)
        ds_buffer_text(out, "the results were incomplete or out of date.");
}

static void describe_reference(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    (void)study;
    if (model->fit && model->record->outside)
        ds_buffer_text(out,
                       "scores were taken against the reference set without counting in any other model's.");
    else if (model->fit && model->doubted)
        ds_buffer_text(out, "the dimensions did not count in any other model's scores: " DS_DOUBT_REASON ".");
}

static void describe_twins(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    ds_arena arena = {0};
    const char *twins = ds_model_twins(study, model, &arena);
    if (model->fit && twins && *twins)
        ds_buffer_format(out, "one vote was shared with %s, as copies of one representation.", twins);
    ds_arena_free(&arena);
}

static void describe_pairing(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    (void)study;
    if (ds_model_pairing(model) == DS_PAIRED_BY_POSITION)
        ds_buffer_text(out, "the rows had no names, and were assumed to be in the order of the images.");
}

static void name_models(ds_buffer *out, const ds_study *study, const char *const *said, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < study->model_count; i++)
        count += strcmp(said[i], text) == 0;

    if (count > 1 && count == study->model_count) {
        ds_buffer_text(out, "every model");
        return;
    }
    if (count > MOST_NAMED) {
        ds_buffer_format(out, "%zu models", count);
        return;
    }

    size_t named = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        if (strcmp(said[i], text) != 0)
            continue;
        ds_buffer_format(out, "%s%s", separator(named, count), study->models[i].name);
        named++;
    }
}

static bool was_said_before(const char *const *said, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(said[i], said[index]) == 0)
            return true;
    }
    return false;
}

/* One sentence for each group of models of which the same is to be said. */
static void add_sentences(ds_buffer *out, const ds_study *study, describer *describe)
{
    ds_arena arena = {0};
    const char **said = ds_few(&arena, const char *, study->model_count);
    for (size_t i = 0; i < study->model_count; i++) {
        ds_buffer text = {0};
        describe(&text, study, &study->models[i]);
        said[i] = ds_copy_text(&arena, ds_buffer_string(&text));
        out->failed |= text.failed;
        ds_buffer_free(&text);
    }

    for (size_t i = 0; i < study->model_count; i++) {
        if (!*said[i] || was_said_before(said, i))
            continue;
        ds_buffer_text(out, " For ");
        name_models(out, study, said, said[i]);
        ds_buffer_format(out, ", %s", said[i]);
    }
    ds_arena_free(&arena);
}

typedef struct {
    double least, most;
} range;

static void widen(range *values, double value)
{
    *values = (range){fmin(values->least, value), fmax(values->most, value)};
}

static void add_range(ds_buffer *out, const char *before, range values)
{
    if (isnan(values.least))
        return;
    ds_buffer_format(out, "%s%.2f", before, values.least);
    if (round(100 * values.most) > round(100 * values.least))
        ds_buffer_format(out, " to %.2f", values.most);
}

/* What the models have among them. */
typedef struct {
    size_t fitted, with_rbf, scored, with_choice, with_seeds, siblings;
    size_t with_sampled_median, with_dropped, with_core, with_sampled_variance;
    range alpha, stability, explained;
} totals;

static void count_own_fit(totals *all, const ds_model *model)
{
    const ds_fit_record *fit = model->fit;
    all->fitted++;
    all->with_rbf += !isnan(fit->alpha);
    all->with_choice += fit->curve_count > 1;
    all->with_seeds += fit->recipe.seeds > 1;

    all->with_sampled_median += model->kernel && model->kernel->median_error > 0;
    bool is_sampled = ds_fit_sampling(fit, fit->alpha).variance_error > 0;
    all->with_sampled_variance += is_sampled;
    all->with_core += is_sampled && fit->rows > DS_CORE;
    for (size_t i = 0; i < fit->sampling_count; i++)
        all->with_dropped += fit->sampling[i].dropped_at > 0;

    widen(&all->alpha, fit->alpha);
    widen(&all->stability, fit->stability);
    widen(&all->explained, fit->explained_variance);
}

static totals add_up(const ds_study *study)
{
    totals all = {.alpha = {NAN, NAN}, .stability = {NAN, NAN}, .explained = {NAN, NAN}};
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        all.scored += !isnan(ds_scores_mean(model->scores));
        if (!model->fit)
            continue;

        for (const ds_model *earlier = study->models; earlier < model; earlier++)
            all.siblings += earlier->fit && strcmp(earlier->network, model->network) == 0;
        if (!model->fit->imported)
            count_own_fit(&all, model);
    }
    return all;
}

static void add_fitting(ds_buffer *out, const ds_study *study, const totals *all)
{
    if (all->with_rbf)
        ds_buffer_text(out, " The Euclidean distances d between a model's features gave a kernel S = "
                            "exp(−d²/2σ²), with σ equal to α times the median distance, and symmetric "
                            "non-negative matrix factorization approximated S by WWᵀ.");
    else if (all->fitted)
        ds_buffer_text(
            out, " Symmetric non-negative matrix factorization approximated each model's kernel S by WWᵀ.");
    add_sentences(out, study, describe_matrix);
    add_sentences(out, study, describe_fit);

    if (all->with_choice)
        ds_buffer_text(out,
                       " We chose the α with the highest harmonic mean of explained variance and stability "
                       "(the Fisher-z mean correlation of matched dimensions between starts).");
    if (all->with_dropped)
        ds_buffer_text(out,
                       " Values of α that fell behind on samples of the images were not fitted further.");
    if (all->with_sampled_median)
        ds_buffer_text(out, " The median distance was estimated from a random sample of pairs.");
    if (all->with_core)
        ds_buffer_text(
            out, " A random core of the images was factorized, and the others were placed by non-negative "
                 "least squares.");
    if (all->with_sampled_variance)
        ds_buffer_text(out, " Explained variance was estimated with a sample of the pairs.");
    if (all->with_seeds)
        ds_buffer_text(out, " We kept the start that agreed best with the others.");

    if (!all->fitted)
        return;

    ds_buffer_text(out, " The kept fits had");
    add_range(out, " an α of ", all->alpha);
    add_range(out, all->with_rbf ? ", a stability of " : " a stability of ", all->stability);
    if (all->with_rbf || all->with_seeds)
        ds_buffer_text(out, " and");
    add_range(out, " an explained variance of ", all->explained);
    ds_buffer_text(out, ".");
}

static void add_matching(ds_buffer *out, const ds_study *study, const totals *all)
{
    if (!all->scored)
        return;

    ds_buffer_format(
        out,
        " The dimensions of each pair of models were matched one to one by the Hungarian "
        "algorithm on their squared cosines s. A dimension's universality is the mean over the "
        "other models of (s − a)/(1 − a), clipped to 0 and 1, where a is the 95th percentile of s "
        "under a null, averaged over up to %d source models.",
        DS_NULL_SOURCES);
    add_sentences(out, study, describe_null);

    if (all->siblings)
        ds_buffer_text(out, " Layers or checkpoints of one network did not count in each other's scores, and "
                            "each other network had the same weight.");
    add_sentences(out, study, describe_twins);
    add_sentences(out, study, describe_reference);
}

static void describe_program(ds_buffer *out, const ds_study *study, const ds_model *model)
{
    (void)study;
    if (model->fit && !model->fit->imported && strcmp(model->fit->made.program, PACKAGE_VERSION) != 0)
        ds_buffer_format(out, "the fit was made by version %s.", model->fit->made.program);
}

bool ds_methods_paragraph(ds_buffer *out, const ds_study *study, ds_error *err)
{
    totals all = add_up(study);
    size_t categories = study->images->categories.class_count;
    ds_buffer_format(out, "We analysed %zu model%s on %s %ss", study->model_count,
                     ds_plural(study->model_count), ds_count_text(study->images->count).text,
                     ds_images_noun(study->images));
    if (categories > 1)
        ds_buffer_format(out, " from %s categories", ds_count_text(categories).text);
    ds_buffer_text(out, " with " PACKAGE_STRING ", following Mahner et al. (2026, arXiv:2605.13675).");

    add_sentences(out, study, describe_pairing);
    add_fitting(out, study, &all);
    add_sentences(out, study, describe_program);
    add_matching(out, study, &all);
    add_sentences(out, study, describe_caveat);
    return ds_buffer_check(out, err);
}
