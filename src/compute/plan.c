/* From a request and a study to the work that is left. */
#include "compute/private.h"

#include <string.h>

#include "base/hash.h"

static const char *const SOLVERS[] = {[DS_SOLVER_FAST] = "fast", [DS_SOLVER_BSUM] = "bsum"};

ds_fit_recipe ds_recipe_of(const ds_fit_options *options)
{
    return (ds_fit_recipe){options->may_skip ? 0 : options->alpha_count, (double *)options->alphas,
                           options->seeds, options->seed, SOLVERS[options->solver]};
}

static uint64_t options_hash(const ds_fit_options *options)
{
    uint64_t hash = ds_hash_bytes(options->may_skip, options->alphas, options->alpha_count * sizeof(double));
    const uint64_t numbers[] = {options->rank, options->seeds, options->seed, options->solver};
    return ds_hash_bytes(hash, numbers, sizeof numbers);
}

uint64_t ds_model_work_inputs(const ds_model_work *work)
{
    const uint64_t parts[] = {work->model->features->values.hash, DS_KERNEL_METHOD, DS_FIT_METHOD,
                              work->fit ? options_hash(&work->options) : 0};
    return ds_hash_bytes(0, parts, sizeof parts);
}

static void apply_recipe(ds_fit_options *options, const ds_fit_recipe *recipe, bool alphas, bool seed)
{
    if (alphas) {
        ds_fit_options grid = ds_fit_defaults();
        options->may_skip = !recipe->alpha_count;
        options->alpha_count = options->may_skip ? grid.alpha_count : recipe->alpha_count;
        memcpy(options->alphas, options->may_skip ? grid.alphas : recipe->alphas,
               DS_MIN(options->alpha_count, (size_t)DS_MAX_ALPHAS) * sizeof(double));
    }
    if (seed)
        options->seed = recipe->seed;
    if (recipe->seeds)
        options->seeds = recipe->seeds;
    if (recipe->solver)
        options->solver = strcmp(recipe->solver, SOLVERS[DS_SOLVER_BSUM]) ? DS_SOLVER_FAST : DS_SOLVER_BSUM;
}

static bool asks_for_a_fit(const ds_compute_request *request)
{
    return request->again <= DS_STAGE_SYMNMF || request->alphas_given || request->fit.seeds ||
           request->fit.solver;
}

static void choose_stages(ds_model_work *work, size_t rank, const ds_compute_request *request)
{
    const ds_model *model = work->model;
    const ds_fit_record *fit = model->fit;
    ds_fit_options before = ds_fit_defaults();
    before.rank = rank;
    if (fit && !fit->imported)
        apply_recipe(&before, &fit->recipe, true, true);
    work->options = before;
    apply_recipe(&work->options, &request->fit, request->alphas_given, request->seed_given);

    /* An imported embedding cannot be made again here, so it gives way only to a clear request. */
    if (fit && fit->imported)
        work->fit = request->again <= DS_STAGE_SYMNMF || (request->name_count && asks_for_a_fit(request));
    else
        work->fit = !fit || model->fit_stale || request->again <= DS_STAGE_SYMNMF ||
                    options_hash(&before) != options_hash(&work->options);
    work->kernel = !model->kernel || model->kernel_stale || request->again == DS_STAGE_KERNEL;
}

static bool add_work(ds_compute_plan *plan, const ds_study *study, const ds_model *model,
                     const ds_compute_request *request, ds_error *err)
{
    ds_model_work *work = &plan->work[plan->count];
    *work = (ds_model_work){.model = model};
    choose_stages(work, study->rank, request);
    if (!work->fit && !work->kernel)
        return true;
    if (work->fit && !ds_fit_options_check(&work->options, study->images->count, err))
        return false;
    work->workload = (ds_workload){
        .images = model->features->rows,
        .columns = model->features->columns,
        .fit = work->fit ? &work->options : NULL,
        .threads = request->threads,
        .memory = request->memory,
        .rate = request->rate,
    };
    ds_cost cost = ds_cost_estimate(&work->workload);
    if (cost.least_bytes > request->memory)
        return ds_fail(err, "%s needs at least %s of memory, and %s is allowed; see --memory", model->name,
                       ds_size_text(cost.least_bytes).text, ds_size_text(request->memory).text);
    work->seconds = cost.distance_seconds + (work->kernel ? cost.summary_seconds : 0) + cost.fit_seconds;
    plan->seconds += work->seconds;
    plan->peak_bytes = DS_MAX(plan->peak_bytes, cost.peak_bytes);
    plan->count++;
    if (work->fit)
        plan->again[plan->again_count++] = model->record->id;
    return true;
}

static bool check_named(const ds_study *study, const ds_compute_request *request, ds_error *err)
{
    for (size_t i = 0; i < request->name_count; i++) {
        const ds_model *model = ds_study_model(study, request->names[i], err);
        if (!model)
            return false;
        if (request->again == DS_STAGE_MATCH) {
            if (!ds_study_need_fit(study, model, err))
                return false;
        } else if (!model->features && (!model->fit || asks_for_a_fit(request))) {
            return ds_fail(err,
                           "%s has no features to fit at rank %zu; add them with `dimscope import features "
                           "FILE --name %s`",
                           model->name, study->rank, model->name);
        }
    }
    return true;
}

static bool is_chosen(const ds_compute_request *request, const ds_model *model)
{
    for (size_t i = 0; i < request->name_count; i++)
        if (!strcmp(request->names[i], model->name))
            return true;
    return !request->name_count;
}

static ds_match_recipe choose_recipe(const ds_study *study, const ds_compute_request *request)
{
    const ds_scores_record *newest = NULL;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++)
        if (model->last_scores && (!newest || model->last_scores->made.time > newest->made.time))
            newest = model->last_scores;
    ds_match_recipe recipe = newest ? newest->recipe : ds_match_default_recipe(study->images->count);
    if (request->match.null)
        recipe.null = request->match.null;
    if (request->match.permutations)
        recipe.permutations = request->match.permutations;
    if (request->seed_given)
        recipe.seed = request->match.seed;
    return recipe;
}

static bool needs_scores(const ds_model *model, const ds_match_recipe *recipe)
{
    const ds_match_recipe *used = model->scores ? &model->scores->recipe : NULL;
    return model->fit &&
           (!used || model->scores_stale || model->description_stale || used->seed != recipe->seed ||
            used->permutations != recipe->permutations || strcmp(used->null, recipe->null) != 0);
}

bool *ds_plan_again_flags(const ds_compute_plan *plan, const ds_study *study, ds_arena *arena, ds_error *err)
{
    bool *again = ds_new(arena, bool, study->model_count, err);
    for (size_t i = 0; again && i < plan->again_count; i++) {
        const ds_model *model = ds_study_find_id(study, plan->again[i]);
        if (model)
            again[model - study->models] = true;
    }
    return again;
}

static void add_measures(ds_compute_plan *plan, const ds_model *model, const ds_compute_request *request)
{
    bool gets_kernel = false;
    for (const ds_model_work *work = plan->work; work < plan->work + plan->count; work++) {
        if (work->model == model && work->fit)
            return;
        gets_kernel |= work->model == model;
    }
    if (!ds_imported_is_unmeasured(model) || !(gets_kernel || (model->kernel && !model->kernel_stale)))
        return;
    ds_workload workload = ds_imported_workload(model, request->threads, request->memory);
    workload.rate = request->rate;
    ds_cost cost = ds_cost_estimate(&workload);
    plan->measure_seconds += cost.distance_seconds + cost.summary_seconds;
    plan->peak_bytes = DS_MAX(plan->peak_bytes, cost.peak_bytes);
}

static bool add_match(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                      ds_arena *arena, ds_error *err)
{
    plan->recipe = choose_recipe(study, request);
    ds_match_request match = {plan->recipe, ds_plan_again_flags(plan, study, arena, err), request->memory};
    uint64_t bytes = 0;
    if (!match.again ||
        !ds_match_estimate(study, &match, request->threads, request->rate, &plan->match_seconds, &bytes, err))
        return false;
    for (size_t i = 0; i < study->model_count; i++)
        add_measures(plan, &study->models[i], request);
    plan->match_seconds += plan->measure_seconds;
    plan->match = plan->again_count || plan->match_seconds > 0;
    for (size_t i = 0; i < study->model_count; i++)
        plan->match |= needs_scores(&study->models[i], &plan->recipe);
    plan->seconds += plan->match_seconds;
    plan->peak_bytes = DS_MAX(plan->peak_bytes, plan->match ? bytes : 0);
    return true;
}

static bool check_study(const ds_study *study, const ds_compute_request *request, ds_error *err)
{
    size_t fitted = 0, fittable = 0;
    for (size_t i = 0; i < study->model_count; i++) {
        fitted += study->models[i].fit != NULL;
        fittable += study->models[i].features != NULL;
    }
    if (!study->model_count)
        return ds_fail(err,
                       "%s has no models; add some with `dimscope import features` or `dimscope extract`",
                       ds_store_path(study->store));
    if (request->again == DS_STAGE_MATCH && fitted < 2)
        return ds_fail(err,
                       "a match needs two fitted models, and rank %zu has %zu; add models and run "
                       "`dimscope compute` without --stage",
                       study->rank, fitted);
    return fittable || (fitted && !asks_for_a_fit(request)) ||
           ds_fail(err, "no model has features to fit at rank %zu; add them with `dimscope import features`",
                   study->rank);
}

bool ds_compute_plan_make(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                          ds_arena *arena, ds_error *err)
{
    *plan = (ds_compute_plan){
        .work = ds_new(arena, ds_model_work, study->model_count, err),
        .again = ds_new(arena, uint64_t, study->model_count, err),
        .memory = request->memory,
    };
    if (!plan->work || !plan->again || !ds_study_need_images(study, err) ||
        !check_named(study, request, err) || !check_study(study, request, err))
        return false;
    for (const ds_model *model = study->models; model < study->models + study->model_count; model++) {
        if (!is_chosen(request, model))
            continue;
        if (request->again == DS_STAGE_MATCH && model->fit)
            plan->again[plan->again_count++] = model->record->id;
        if (request->again != DS_STAGE_MATCH && model->features &&
            !add_work(plan, study, model, request, err))
            return false;
    }
    return add_match(plan, study, request, arena, err);
}

bool ds_compute_plan_match(ds_compute_plan *plan, const ds_study *study, const ds_compute_request *request,
                           ds_arena *arena, ds_error *err)
{
    *plan = (ds_compute_plan){.work = ds_new(arena, ds_model_work, 0, err), .memory = request->memory};
    return plan->work && add_match(plan, study, request, arena, err);
}
