/* A network's pass: each of the runner's taps is written to its product. */
#include "extract/pass.h"

#include "base/small.h"
#include "extract/runner.h"
#include "study/extraction.h"

static bool begin_product(ds_target *target, ds_product *product, const ds_tap *tap, ds_error *err)
{
    product->columns = tap->columns;
    for (size_t i = 0; i < tap->described.metadata_count; i++) {
        const ds_metadatum *datum = &tap->described.metadata[i];
        ds_product_describe(product, datum->column, datum->value, target->arena);
    }
    ds_product_describe(product, DS_REVISION_COLUMN, DS_EXTRACT_REVISION, target->arena);

    return ds_target_begin(target, product, DS_FLOAT32, err);
}

static bool write_row(void *products, size_t tap, const float *row, ds_error *err)
{
    const ds_product *product = (const ds_product *)products + tap;
    if (fwrite(row, sizeof *row, product->columns, product->rows) < product->columns)
        return ds_fail_errno(err, "cannot write the features of %s", product->name);
    return true;
}

static bool fill_products(ds_runner *runner, const ds_pass *pass, ds_target *target, ds_error *err)
{
    if (!ds_runner_start(runner, err))
        return false;

    for (size_t i = 0; i < pass->count; i++)
        if (!begin_product(target, &pass->products[i], &runner->taps[i], err))
            return false;

    return ds_runner_run(runner, write_row, pass->products, err);
}

bool ds_run_network(const ds_pass *pass, ds_target *target, ds_pool *pool, const ds_progress *progress,
                    ds_error *err)
{
    ds_runner runner = {
        .options = target->request,
        .network = pass->network,
        .weights = pass->weights,
        .tap_count = pass->count,
        .taps = ds_few(target->arena, ds_tap, pass->count),
        .feed = target->feed,
        .pool = pool,
        .progress = progress,
    };
    for (size_t i = 0; i < pass->count; i++)
        runner.taps[i].layer = pass->products[i].layer;

    bool ok = fill_products(&runner, pass, target, err);
    ds_runner_stop(&runner);
    return ok;
}
