#include "extract/plan.h"

#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "extract/naming.h"
#include "format/array/convert.h"
#include "import/arrays/inputs.h"
#include "study/extraction.h"

/* Not every model has these, so one that is replaced could keep them wrongly. */
static const char *const OPTIONAL_COLUMNS[] = {DS_TEXT_COLUMN, DS_CHECKPOINT_COLUMN, DS_STEP_COLUMN,
                                               DS_INPUTS_COLUMN};

static bool hash_file(const char *path, uint64_t *hash, ds_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ds_fail_errno(err, "cannot read %s", path);

    char piece[1 << 16];
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(piece, 1, sizeof piece, file);
        *hash = ds_hash_bytes(*hash, piece, size);
    }

    bool failed = ferror(file);
    if (failed)
        ds_error_set(err, DS_FAILURE, "cannot read %s", path);
    fclose(file);
    return !failed;
}

/* Of the feed's first `rows`. *text is "" for a published network on pictures. */
static bool hash_inputs(ds_extract_plan *plan, const char *checkpoint_file, size_t rows, const char **text,
                        ds_error *err)
{
    *text = "";
    if (!checkpoint_file && !plan->feed.texts)
        return true;

    ds_feed texts = {.count = rows, .texts = plan->feed.texts};
    uint64_t hash = texts.texts ? ds_feed_fingerprint(&texts) : 0;
    if (checkpoint_file && !hash_file(checkpoint_file, &hash, err))
        return false;

    *text = ds_copy_text(&plan->arena, ds_inputs_text(hash).text);
    return true;
}

static bool claim_name(ds_extract_plan *plan, const char *name, ds_error *err)
{
    if (!ds_check_name(name, err))
        return false;

    for (size_t i = 0; i < plan->name_count; i++)
        if (!strcmp(plan->names[i], name))
            return ds_fail_usage(err, "two of the models would be called %s; extract one apart, with --name",
                                 name);

    ds_append(&plan->arena, plan->names, plan->name_count, name);
    return true;
}

/* What the products of one network and checkpoint share. */
typedef struct {
    ds_pass pass;
    const char *file;   /* NULL, or the checkpoint's */
    const char *inputs; /* see hash_inputs */
} source;

/* Decides between keeping the features that have the product's name, adding rows, redoing and refusing. */
static bool weigh_namesake(ds_extract_plan *plan, ds_product *product, const ds_namesake *namesake,
                           const source *from, bool *is_needed, ds_error *err)
{
    *is_needed = true;
    product->replaces = plan->target.request->replace;
    if (product->replaces || !namesake->recipe)
        return true;

    if (strcmp(namesake->recipe, product->recipe) != 0)
        return ds_fail(err, "there is already a model %s, from `%s`; add --replace, or choose another --name",
                       product->name, *namesake->recipe ? namesake->recipe : "elsewhere");

    const char *inputs = from->inputs;
    bool read_fewer_texts = namesake->earlier && plan->feed.texts;
    if (read_fewer_texts && !hash_inputs(plan, from->file, namesake->earlier->rows, &inputs, err))
        return false;

    const char *earlier_inputs = ds_model_metadata(namesake->model, DS_INPUTS_COLUMN);
    if (strcmp(earlier_inputs ? earlier_inputs : "", inputs) != 0)
        return ds_fail(err,
                       "the weights or the texts have changed since %s was extracted; add --replace, or "
                       "choose another --name",
                       product->name);

    if (ds_extraction_age_of(namesake->model) == DS_EXTRACTION_CURRENT) {
        product->earlier = namesake->earlier;
        *is_needed = product->earlier != NULL;
        if (!*is_needed)
            ds_note(plan->progress, "%s: extracted already", product->name);
        return true;
    }

    ds_note(plan->progress, "%s: extracting again, since an earlier version took its features otherwise",
            product->name);
    product->replaces = true;
    return true;
}

static void describe(ds_extract_plan *plan, const ds_pass *pass, ds_product *product,
                     const ds_model_record *earlier, const char *inputs)
{
    ds_arena *arena = &plan->arena;
    const ds_extract_request *request = plan->target.request;

    /* A model that is redone unasked stays in the network in which the user may have put it. */
    bool is_redone = product->replaces && !request->replace;
    if (!is_redone)
        ds_product_describe(product, "network", ds_network_name_for(request, pass, arena), arena);

    bool had_optional_columns = earlier && ds_model_metadata(earlier, DS_INPUTS_COLUMN);
    for (size_t i = 0; had_optional_columns && i < DS_COUNT(OPTIONAL_COLUMNS); i++)
        if (ds_model_metadata(earlier, OPTIONAL_COLUMNS[i]))
            ds_product_describe(product, OPTIONAL_COLUMNS[i], "", arena);

    if (plan->feed.texts)
        ds_product_describe(product, DS_TEXT_COLUMN, plan->feed.text_column, arena);
    if (pass->weights)
        ds_product_describe(product, DS_CHECKPOINT_COLUMN, ds_checkpoint_name(pass->weights, arena), arena);
    if (*inputs)
        ds_product_describe(product, DS_INPUTS_COLUMN, inputs, arena);
}

/* Among words, imported features may be of anything; among pictures they are taken to be of vision. */
static bool is_vision_network(const ds_extract_plan *plan, const ds_model_record *model)
{
    if (ds_model_metadata(model, DS_TEXT_COLUMN))
        return false;
    return ds_feed_is_of_pictures(&plan->feed) || ds_model_metadata(model, DS_RECIPE_COLUMN);
}

/* Universality is about vision networks wherever there are any, so text models then start outside. */
static bool starts_outside(const ds_extract_plan *plan)
{
    if (!plan->feed.texts)
        return false;

    for (size_t i = 0; i < plan->model_count; i++)
        if (!plan->models[i].outside && is_vision_network(plan, &plan->models[i]))
            return true;
    return false;
}

/* An outdated model is redone under the name that it has, whatever the user called it. */
static const char *name_of_outdated(const ds_extract_plan *plan, const char *recipe)
{
    for (size_t i = 0; i < plan->model_count; i++) {
        const ds_model_record *model = &plan->models[i];
        const char *its_recipe = ds_model_metadata(model, DS_RECIPE_COLUMN);
        if (ds_extraction_age_of(model) == DS_EXTRACTION_OUTDATED && !strcmp(its_recipe, recipe))
            return model->name;
    }
    return NULL;
}

static bool plan_product(ds_extract_plan *plan, source *from, const char *layer, ds_error *err)
{
    ds_pass *pass = &from->pass;
    const ds_extract_request *request = plan->target.request;
    ds_product product = {
        .name = ds_model_name_for(request, pass, layer, &plan->arena),
        .layer = layer,
        .recipe = ds_recipe_for(request, pass, layer, &plan->arena, err),
    };
    if (!product.recipe)
        return false;

    const char *outdated = name_of_outdated(plan, product.recipe);
    if (outdated && !request->name)
        product.name = outdated;
    if (request->continued)
        product.name = request->continued;
    if (!claim_name(plan, product.name, err))
        return false;

    ds_namesake namesake;
    if (!ds_target_find(&plan->target, product.name, &namesake, err))
        return false;

    bool is_needed = false;
    if (!weigh_namesake(plan, &product, &namesake, from, &is_needed, err))
        return false;
    if (!is_needed)
        return true;

    product.outside = request->outside || (!namesake.model && starts_outside(plan));
    describe(plan, pass, &product, namesake.model, from->inputs);
    ds_append(&plan->arena, pass->products, pass->count, product);
    return true;
}

static bool check_runnable(const ds_extract_plan *plan, const ds_pass *pass, ds_error *err)
{
    bool needs_pictures = ds_pass_is_pixels(pass) || plan->target.request->size;
    if (needs_pictures && plan->feed.images->are_texts)
        return ds_fail(err, "the store's items are texts, so it takes text models, and no --size");
    if (needs_pictures && plan->feed.texts)
        return ds_fail(err, "the store has no pictures; attach them with `dimscope import images DIR`");

    char interpreter[PATH_MAX];
    if (!ds_pass_is_pixels(pass) && !ds_python_interpreter(interpreter, err))
        return ds_fail_in(err, "networks run in Python");
    return true;
}

/* Products that lack the same rows are made in one pass. */
static void add_to_pass(ds_extract_plan *plan, size_t first_pass, const ds_pass *like, ds_product product)
{
    size_t kept_rows = product.earlier ? product.earlier->rows : 0;
    size_t at = first_pass;
    while (at < plan->pass_count && plan->passes[at].kept_rows != kept_rows)
        at++;

    if (at == plan->pass_count) {
        ds_pass pass = {.network = like->network, .weights = like->weights, .kept_rows = kept_rows};
        ds_append(&plan->arena, plan->passes, plan->pass_count, pass);
    }
    ds_append(&plan->arena, plan->passes[at].products, plan->passes[at].count, product);
}

static bool plan_pass(ds_extract_plan *plan, const char *network, const char *checkpoint, ds_error *err)
{
    source from = {.pass.network = ds_locate_network(network, &plan->arena)};
    if (checkpoint) {
        from.pass.weights = ds_locate_checkpoint(checkpoint, &from.file, &plan->arena);
        if (!from.pass.weights)
            return ds_fail(err, "--weights: there is no file %s", checkpoint);
    }
    if (!hash_inputs(plan, from.file, plan->feed.count, &from.inputs, err))
        return false;

    const ds_extract_request *request = plan->target.request;
    for (size_t i = 0; i < request->layer_count; i++)
        if (!plan_product(plan, &from, request->layers[i], err))
            return false;
    if (from.pass.count && !check_runnable(plan, &from.pass, err))
        return false;

    size_t first_pass = plan->pass_count;
    for (size_t i = 0; i < from.pass.count; i++)
        add_to_pass(plan, first_pass, &from.pass, from.pass.products[i]);
    return true;
}

bool ds_extract_plan_make(ds_extract_plan *plan, ds_store *store, const ds_extract_request *request,
                          const ds_progress *progress, ds_error *err)
{
    plan->target =
        (ds_target){.request = request, .store = store, .feed = &plan->feed, .arena = &plan->arena};
    plan->progress = progress;

    if (request->name && !ds_check_name(request->name, err))
        return false;
    if (!ds_feed_open(&plan->feed, store, request, err))
        return false;
    if (!ds_target_check(&plan->target, err))
        return false;
    if (!request->output && !ds_record_list(store, &ds_model_type, DS_KEY(0), 0, &plan->arena, &plan->models,
                                            &plan->model_count, err))
        return false;

    for (size_t i = 0; i < request->weight_count; i++)
        if (!plan_pass(plan, request->networks[0], request->weights[i], err))
            return false;
    if (request->weight_count)
        return true;

    for (size_t i = 0; i < request->network_count; i++)
        if (!plan_pass(plan, request->networks[i], NULL, err))
            return false;
    return true;
}

void ds_extract_plan_free(ds_extract_plan *plan)
{
    ds_feed_close(&plan->feed);
    ds_arena_free(&plan->arena);
}
