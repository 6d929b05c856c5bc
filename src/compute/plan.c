/* From a request and a study to the work that is left. */
#include "compute/private.h"

#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "meaning/naming.h"
#include "store/earlier.h"

static const char *const SOLVERS[] = {[DS_SOLVER_FAST] = "fast", [DS_SOLVER_BSUM] = "bsum"};

ds_fit_recipe ds_recipe_of(const ds_fit_options *options)
{
    return (ds_fit_recipe){
        .alpha_count = options->may_skip ? 0 : options->alpha_count,
        .alphas = (double *)options->alphas,
        .seeds = options->seeds,
        .seed = options->seed,
        .solver = SOLVERS[options->solver],
    };
}

static uint64_t options_hash(const ds_fit_options *options)
{
    uint64_t hash = ds_hash_bytes(options->may_skip, options->alphas, options->alpha_count * sizeof(double));
    const uint64_t numbers[] = {options->rank, options->seeds, options->seed, options->solver};

    return ds_hash_bytes(hash, numbers, sizeof numbers);
}

uint64_t ds_model_work_inputs(const ds_model_work *work)
{
    uint64_t options = work->fit ? options_hash(&work->options) : 0;
    const uint64_t parts[] = {work->model->input->values.hash, DS_KERNEL_METHOD, DS_FIT_METHOD,
                              DS_FITTING_LAYOUT, options};

    return ds_hash_bytes(0, parts, sizeof parts);
}

double ds_model_work_median(const ds_model_work *work)
{
    const ds_kernel_record *kernel = work->model->kernel;
    return kernel && !work->kernel ? kernel->median : 0;
}

/* A recipe with no α means the paper's grid, of which the hopeless part may be skipped. */
static void apply_alphas(ds_fit_options *options, const ds_fit_recipe *recipe)
{
    ds_fit_options grid = ds_fit_defaults();
    const double *alphas = recipe->alphas;

    options->may_skip = !recipe->alpha_count;
    options->alpha_count = recipe->alpha_count;
    if (options->may_skip) {
        options->alpha_count = grid.alpha_count;
        alphas = grid.alphas;
    }

    memcpy(options->alphas, alphas, DS_MIN(options->alpha_count, (size_t)DS_MAX_ALPHAS) * sizeof *alphas);
}

static void apply_seeds_and_solver(ds_fit_options *options, const ds_fit_recipe *recipe)
{
    if (recipe->seeds)
        options->seeds = recipe->seeds;
    if (recipe->solver)
        options->solver = strcmp(recipe->solver, SOLVERS[DS_SOLVER_BSUM]) ? DS_SOLVER_FAST : DS_SOLVER_BSUM;
}

/* What that fit was made with, else the defaults. It may be NULL. */
static ds_fit_options options_of(const ds_fit_record *fit, size_t rank)
{
    ds_fit_options options = ds_fit_defaults();
    options.rank = rank;
    if (!fit || fit->imported)
        return options;

    apply_alphas(&options, &fit->recipe);
    apply_seeds_and_solver(&options, &fit->recipe);
    options.seed = fit->recipe.seed;
    return options;
}

/* After an append, and in a subset, a model is fitted as it was on the earlier images. */
static bool find_present_options(const ds_study *study, const ds_model *model, ds_fit_options *options,
                                 ds_error *err)
{
    ds_arena scratch = {0};
    const ds_fit_record *fit = model->fit;
    bool ok =
        fit || ds_earlier_fit_get(study->store, model->record->id, study->rank, &scratch, (void *)&fit, err);

    *options = options_of(fit, study->rank);
    ds_arena_free(&scratch);
    return ok;
}

static ds_fit_options requested_options(ds_fit_options options, const ds_compute_request *request)
{
    if (request->alphas_given)
        apply_alphas(&options, &request->fit);
    if (request->seed_given)
        options.seed = request->fit.seed;

    apply_seeds_and_solver(&options, &request->fit);
    return options;
}

/* Similarities are one kernel, and the α that stands for it is never used. */
static void drop_alphas(ds_fit_options *options)
{
    options->may_skip = false;
    options->alpha_count = 1;
    options->alphas[0] = 1;
}

static bool repeats_fits(const ds_compute_request *request)
{
    return request->again <= DS_STAGE_SYMNMF;
}

static bool asks_for_a_fit(const ds_compute_request *request)
{
    return repeats_fits(request) || request->alphas_given || request->fit.seeds || request->fit.solver;
}

static bool needs_fit(const ds_model *model, const ds_compute_request *request, bool options_differ)
{
    if (!model->fit)
        return true;

    /* An imported embedding cannot be made again here, so it gives way only if its model is named. */
    if (model->fit->imported)
        return request->name_count && asks_for_a_fit(request);

    return model->fit_stale || repeats_fits(request) || options_differ;
}

static ds_model_work choose_stages(const ds_model *model, ds_fit_options before,
                                   const ds_compute_request *request)
{
    ds_fit_options after = requested_options(before, request);
    if (ds_model_is_of_similarities(model)) {
        drop_alphas(&before);
        drop_alphas(&after);
    }

    bool is_kernel_due = !model->kernel || model->kernel_stale || request->again == DS_STAGE_KERNEL;

    return (ds_model_work){
        .model = model,
        .kernel = is_kernel_due && !ds_model_is_of_similarities(model),
        .fit = needs_fit(model, request, options_hash(&before) != options_hash(&after)),
        .options = after,
    };
}

static bool estimate_work(ds_compute_plan *plan, ds_model_work *work, const ds_compute_request *request,
                          ds_error *err)
{
    const ds_model *model = work->model;
    work->workload = (ds_workload){
        .images = model->input->rows,
        .columns = model->input->columns,
        .fit = work->fit ? &work->options : NULL,
        .threads = request->threads,
        .memory = request->memory,
        .rate = request->rate,
        .kind = (ds_source_kind)model->input->kind,
        .observed_pairs = model->input->observed_pairs,
    };

    ds_cost cost = ds_cost_estimate(&work->workload);
    if (cost.least_bytes > request->memory)
        return ds_fail(err, "%s needs at least %s of memory, and %s is allowed; see --memory", model->name,
                       ds_size_text(cost.least_bytes).text, ds_size_text(request->memory).text);

    work->seconds = cost.distance_seconds + cost.fit_seconds;
    if (work->kernel)
        work->seconds += cost.summary_seconds;

    double later = cost.most_fit_seconds - cost.fit_seconds;
    work->most_seconds = work->seconds + later;
    plan->seconds += work->seconds;
    plan->seconds_sooner += cost.fit_seconds - cost.least_fit_seconds;
    plan->seconds_later += later;
    plan->peak_bytes = DS_MAX(plan->peak_bytes, cost.peak_bytes);
    return true;
}

static bool add_work(ds_compute_plan *plan, const ds_study *study, const ds_model *model,
                     const ds_compute_request *request, ds_error *err)
{
    ds_fit_options before;
    if (!find_present_options(study, model, &before, err))
        return false;

    ds_model_work chosen = choose_stages(model, before, request);
    if (!chosen.fit && repeats_fits(request))
        plan->kept_imported++;
    if (!chosen.fit && !chosen.kernel)
        return true;

    ds_model_work *work = &plan->work[plan->count++];
    *work = chosen;
    if (work->fit) {
        if (!ds_fit_options_check(&work->options, study->images->count, err))
            return false;
        plan->again[plan->again_count++] = model->record->id;
    }
    return estimate_work(plan, work, request, err);
}

static bool check_named(const ds_study *study, const char *name, const ds_compute_request *request,
                        ds_error *err)
{
    const ds_model *model = ds_study_model(study, name, err);
    if (!model)
        return false;
    if (request->again == DS_STAGE_MATCH)
        return ds_study_need_fit(study, model, err);

    bool needs_features = !model->fit || asks_for_a_fit(request);
    if (needs_features && !model->input)
        return ds_fail(err,
                       "%s has no features to fit at rank %zu; add them with `dimscope import features FILE "
                       "--name %s`",
                       model->name, study->rank, model->name);
    return true;
}

bool ds_compute_need_models(const ds_study *study, ds_error *err)
{
    if (study->model_count)
        return true;

    return ds_fail(err, "%s has no models; add some with `dimscope import features` or `dimscope extract`",
                   ds_store_path(study->store));
}

static bool check_request(const ds_study *study, const ds_compute_request *request, ds_error *err)
{
    if (!ds_study_need_images(study, err))
        return false;
    for (size_t i = 0; i < request->name_count; i++)
        if (!check_named(study, request->names[i], request, err))
            return false;
    if (!ds_compute_need_models(study, err))
        return false;

    size_t fitted = 0, fittable = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        fitted += study->models[i].fit != NULL;
        fittable += study->models[i].input != NULL;
    }

    if (request->again == DS_STAGE_MATCH && fitted < 2)
        return ds_fail(err,
                       "a match needs two fitted models, and rank %zu has %zu; add models and run "
                       "`dimscope compute` without --stage",
                       study->rank, fitted);

    bool needs_features = !fitted || asks_for_a_fit(request);
    if (needs_features && !fittable)
        return ds_fail(err,
                       "no model has features to fit at rank %zu; add them with `dimscope import features`",
                       study->rank);
    return true;
}

static bool is_chosen(const ds_compute_request *request, const ds_model *model)
{
    for (size_t i = 0; i < request->name_count; i++)
        if (!strcmp(request->names[i], model->name))
            return true;
    return !request->name_count;
}

/* That of the newest scores, else the default. */
static ds_match_recipe present_recipe(const ds_study *study)
{
    const ds_scores_record *newest = NULL;

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_scores_record *scores = study->models[i].last_scores;
        if (scores && (!newest || scores->made.time > newest->made.time))
            newest = scores;
    }

    if (newest)
        return newest->recipe;
    return ds_match_default_recipe(study->images->count);
}

static ds_match_recipe choose_recipe(const ds_study *study, const ds_compute_request *request)
{
    ds_match_recipe recipe = present_recipe(study);

    if (request->match.null)
        recipe.null = request->match.null;
    if (request->match.permutations)
        recipe.permutations = request->match.permutations;
    if (request->seed_given)
        recipe.seed = request->match.seed;
    return recipe;
}

static bool is_same_recipe(const ds_match_recipe *a, const ds_match_recipe *b)
{
    return a->seed == b->seed && a->permutations == b->permutations && !strcmp(a->null, b->null);
}

static bool needs_scores(const ds_model *model, const ds_match_recipe *recipe)
{
    if (!model->fit)
        return false;
    if (!model->scores || model->scores_stale || model->description_stale)
        return true;
    return !is_same_recipe(&model->scores->recipe, recipe);
}

bool *ds_plan_again_flags(const ds_compute_plan *plan, const ds_study *study, ds_arena *arena)
{
    bool *again = ds_few(arena, bool, study->model_count);

    for (size_t i = 0; i < plan->again_count; i++) {
        const ds_model *model = ds_study_find_id(study, plan->again[i]);
        if (model)
            again[model - study->models] = true;
    }
    return again;
}

/* Whether the model will have an imported embedding, and the kernel stage to measure it on. */
static bool will_be_measured(const ds_compute_plan *plan, const ds_model *model)
{
    if (!ds_imported_is_unmeasured(model))
        return false;

    for (size_t i = 0; i < plan->count; i++)
        if (plan->work[i].model == model)
            return !plan->work[i].fit;
    return model->kernel && !model->kernel_stale;
}

static void add_measure(ds_compute_plan *plan, const ds_model *model, const ds_compute_request *request)
{
    ds_workload workload = ds_imported_workload(model, request->threads, request->memory);
    workload.rate = request->rate;

    ds_cost cost = ds_cost_estimate(&workload);
    plan->measure_seconds += cost.distance_seconds + cost.summary_seconds;
    plan->peak_bytes = DS_MAX(plan->peak_bytes, cost.peak_bytes);
}

static bool add_naming(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                       ds_error *err)
{
    ds_naming_request naming = {
        .threads = request->threads, .memory = request->memory, .rate = request->rate};
    for (size_t i = 0; i < plan->count; i++)
        naming.new_fits += plan->work[i].fit;

    ds_naming_cost cost;
    if (!ds_naming_estimate(study, &naming, &cost, err))
        return false;

    plan->naming_seconds = cost.seconds;
    plan->seconds += cost.seconds;
    plan->peak_bytes = DS_MAX(plan->peak_bytes, cost.bytes);

    plan->only_names = cost.is_due && !plan->match;
    plan->match |= cost.is_due;
    return true;
}

static bool add_match(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                      ds_arena *arena, ds_error *err)
{
    plan->recipe = choose_recipe(study, request);

    ds_match_request match = {
        .recipe = plan->recipe,
        .again = ds_plan_again_flags(plan, study, arena),
        .memory = request->memory,
    };
    uint64_t bytes = 0;
    if (!ds_match_estimate(study, &match, request->threads, request->rate, &plan->match_seconds, &bytes, err))
        return false;

    for (size_t i = 0; i < study->model_count; i++)
        if (will_be_measured(plan, &study->models[i]))
            add_measure(plan, &study->models[i], request);
    plan->match_seconds += plan->measure_seconds;
    plan->seconds += plan->match_seconds;

    plan->match = plan->again_count || plan->match_seconds > 0;
    for (size_t i = 0; i < study->model_count; i++)
        plan->match |= needs_scores(&study->models[i], &plan->recipe);
    if (plan->match)
        plan->peak_bytes = DS_MAX(plan->peak_bytes, bytes);

    return add_naming(plan, study, request, err);
}

bool ds_compute_plan_make(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                          ds_arena *arena, ds_error *err)
{
    if (!check_request(study, request, err))
        return false;

    *plan = (ds_compute_plan){
        .work = ds_few(arena, ds_model_work, study->model_count),
        .again = ds_few(arena, uint64_t, study->model_count),
        .memory = request->memory,
    };

    for (size_t i = 0; i < study->model_count; i++) {
        const ds_model *model = &study->models[i];
        if (!is_chosen(request, model))
            continue;

        if (request->again == DS_STAGE_MATCH) {
            if (model->fit)
                plan->again[plan->again_count++] = model->record->id;
        } else if (model->input && !add_work(plan, study, model, request, err)) {
            return false;
        }
    }

    return add_match(plan, study, request, arena, err);
}

bool ds_compute_plan_match(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                           ds_arena *arena, ds_error *err)
{
    *plan = (ds_compute_plan){.memory = request->memory};
    return add_match(plan, study, request, arena, err);
}
