/* Checks a request, and carries out its plan pass by pass. */
#include "extract/extract.h"

#include <string.h>

#include "base/file.h"
#include "base/parts.h"
#include "base/small.h"
#include "base/text.h"
#include "extract/continuation.h"
#include "extract/heat.h"
#include "extract/plan.h"
#include "extract/runner.h"

const char *ds_extract_program(ds_arena *arena)
{
    return ds_format(arena, "%s/extract", ds_part_path(DS_DATA_DIRECTORY));
}

static bool has_pixels(const ds_extract_request *request)
{
    for (size_t i = 0; i < request->network_count; i++)
        if (!strcmp(request->networks[i], DS_PIXELS_NETWORK))
            return true;
    return false;
}

static bool has_inner_layer(const ds_extract_request *request)
{
    for (size_t i = 0; i < request->layer_count; i++)
        if (strcmp(request->layers[i], DS_DEFAULT_LAYER) != 0)
            return true;
    return false;
}

static bool check_places(const ds_extract_request *request, ds_error *err)
{
    if (request->images && !request->output)
        return ds_fail_usage(err, "--images needs -o DIR, the folder for the features");
    if (request->output && !*request->output)
        return ds_fail_usage(err, "-o needs a folder's name");
    if (request->output && request->outside)
        return ds_fail_usage(err, "--outside is for a store; give it to `import features`");
    if (request->images && request->root)
        return ds_fail_usage(err, "--root is for the store's pictures, and does not go with --images");
    if (request->text && request->cells)
        return ds_fail_usage(err, "--cells is for pictures, and does not go with --text");
    if (request->text && (request->images || request->root || request->size))
        return ds_fail_usage(err, "--text reads labels, so it does not go with --images, --root or --size");
    return true;
}

static bool check_networks(const ds_extract_request *request, ds_error *err)
{
    if (request->name && request->network_count > 1)
        return ds_fail_usage(err, "--name is for one network");
    if (request->weight_count && !request->network_count)
        return ds_fail_usage(err, "--weights needs the network that they are for, such as resnet18");
    if (request->weight_count && request->network_count > 1)
        return ds_fail_usage(err, "--weights is for one network, and neither %s nor %s is a file",
                             request->networks[0], request->networks[1]);
    if (request->weight_count && request->untrained)
        return ds_fail_usage(err, "--weights does not go with --untrained");

    if (!has_pixels(request))
        return true;
    if (request->untrained || request->weight_count || has_inner_layer(request))
        return ds_fail_usage(err, "pixels has no layers and no weights; extract it apart");
    if (request->text)
        return ds_fail_usage(err, "pixels cannot read text; extract it apart");
    return true;
}

bool ds_extract_check_usage(const ds_extract_request *request, ds_error *err)
{
    if (!check_places(request, err))
        return false;
    return check_networks(request, err);
}

bool ds_extract_check(ds_store *store, const ds_extract_request *request, ds_error *err)
{
    if (!ds_extract_check_usage(request, err))
        return false;

    ds_extract_plan plan = {0};
    size_t count = 0;
    bool ok = request->network_count
                  ? ds_extract_plan_make(&plan, store, request, NULL, err)
                  : ds_continuation_requests(store, request, &plan.arena, &count, err) != NULL;
    ds_extract_plan_free(&plan);
    return ok;
}

static bool keep_products(ds_target *target, const ds_pass *pass, size_t images, const ds_progress *progress,
                          ds_error *err)
{
    ds_progress at_the_end = ds_progress_part(progress, 1, 1);
    size_t made = images - pass->kept_rows;
    const char *item = target->feed->texts ? "text" : "picture";

    for (size_t i = 0; i < pass->count; i++) {
        ds_product *product = &pass->products[i];
        if (product->earlier && !ds_continuation_check(target, product, images, err))
            return false;
        if (!ds_target_keep(target, product, &at_the_end, err))
            return false;

        ds_note(progress, "%s: %s features of %s %s%s%s", product->name, ds_count_text(product->columns).text,
                ds_count_text(made).text, pass->kept_rows ? "new " : "", item, ds_plural(made));
        if (product->outside && !target->request->outside)
            ds_note(progress, "%s is outside the reference set; `dimscope reference add %s` lets it count",
                    product->name, product->name);
    }
    return true;
}

static bool make_models(ds_extract_plan *plan, const ds_pass *pass, ds_pool *pool,
                        const ds_progress *progress, ds_error *err)
{
    ds_target target = plan->target;
    ds_feed tail;
    if (pass->kept_rows) {
        if (!ds_continuation_feed(&plan->feed, pass, &tail, &plan->arena, err))
            return false;
        target.feed = &tail;
    }

    bool ok = ds_pass_is_pixels(pass) ? ds_run_pixels(pass, &target, pool, progress, err)
                                      : ds_run_network(pass, &target, pool, progress, err);
    if (ok)
        ok = keep_products(&target, pass, plan->feed.count, progress, err);

    for (size_t i = 0; i < pass->count; i++)
        if (pass->products[i].rows)
            fclose(pass->products[i].rows);

    if (!ok && err->kind != DS_CANCELLED)
        ds_error_locate(err, "%s", pass->weights ? pass->weights : pass->network);
    return ok;
}

static bool extract_networks(ds_store *store, const ds_extract_request *request, ds_pool *pool,
                             const ds_progress *progress, ds_error *err)
{
    ds_extract_plan plan = {0};
    bool ok = ds_extract_plan_make(&plan, store, request, progress, err);

    size_t cell_passes = request->cells ? plan.name_count : 0;
    double passes = (double)(plan.pass_count + cell_passes);

    for (size_t i = 0; ok && i < plan.pass_count; i++) {
        const ds_pass *pass = &plan.passes[i];
        ds_progress part = ds_progress_part(progress, (double)i / passes, (double)(i + 1) / passes);
        part.subject = ds_path_name(pass->weights ? pass->weights : pass->network);
        ok = make_models(&plan, pass, pool, &part, err);
    }

    for (size_t i = 0; ok && i < cell_passes; i++) {
        double before = (double)(plan.pass_count + i);
        ds_progress part = ds_progress_part(progress, before / passes, (before + 1) / passes);
        part.subject = plan.names[i];
        ok = ds_heat_make_in(&plan.target, plan.names[i], pool, &part, err);
    }

    ds_extract_plan_free(&plan);
    return ok;
}

/* One whose checkpoint has gone must not hold up the others. */
static bool continue_each(ds_store *store, const ds_extract_request *requests, size_t count, ds_pool *pool,
                          const ds_progress *progress, ds_error *err)
{
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        ds_progress part =
            ds_progress_part(progress, (double)i / (double)count, (double)(i + 1) / (double)count);
        if (extract_networks(store, &requests[i], pool, &part, err))
            continue;
        if (err->kind == DS_CANCELLED || count == 1)
            return false;

        ds_warn(progress, "%s: %s", requests[i].continued, err->message);
        failed++;
    }

    if (failed)
        return ds_fail(err, "%zu of the %zu models did not get the new rows", failed, count);
    return true;
}

bool ds_extract(ds_store *store, const ds_extract_request *request, ds_pool *pool,
                const ds_progress *progress, ds_error *err)
{
    if (!ds_extract_check_usage(request, err))
        return false;
    if (request->network_count)
        return extract_networks(store, request, pool, progress, err);

    ds_arena arena = {0};
    size_t count = 0;
    const ds_extract_request *requests = ds_continuation_requests(store, request, &arena, &count, err);
    bool ok = requests && continue_each(store, requests, count, pool, progress, err);

    ds_arena_free(&arena);
    return ok;
}

ds_table *ds_extract_layers(const ds_extract_request *request, ds_arena *arena, const ds_progress *progress,
                            ds_error *err)
{
    ds_runner runner = {.options = request, .network = request->networks[0], .progress = progress};
    if (request->weight_count)
        runner.weights = request->weights[0];

    ds_table *table = ds_runner_list_layers(&runner, arena, err);
    ds_runner_stop(&runner);
    if (!table)
        ds_error_locate(err, "%s", runner.network);
    return table;
}
