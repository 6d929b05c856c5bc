#include "store/heat.h"

#include <math.h>

enum { HEAT_METHOD = 1 };

static void code_heat(ds_codec *codec, void *record)
{
    ds_heat_record *heat = record;

    ds_code_provenance(codec, &heat->made);
    ds_code_size(codec, &heat->rows);
    ds_code_size(codec, &heat->side);
    ds_code_size(codec, &heat->directions);
    ds_code_blob(codec, &heat->values);
    ds_code_blob(codec, &heat->regions);
    ds_code_blob(codec, &heat->means);
    ds_code_size(codec, &heat->layers);
}

const ds_record_type ds_heat_type = {.tag = 'X',
                                     .name = "cells for heat maps",
                                     .size = sizeof(ds_heat_record),
                                     .code = code_heat,
                                     .model_parts = 1,
                                     .derived = true};

static uint64_t inputs_of(const ds_features_record *features)
{
    return features->fingerprint ? features->fingerprint : features->values.hash;
}

/* Twice a square is never a square. */
bool ds_heat_cells_arrange(ds_heat_cells *cells, size_t count)
{
    for (size_t layers = 1; layers <= DS_MOST_HEAT_LAYERS; layers++) {
        cells->layers = layers;
        cells->side = (size_t)lround(sqrt((double)count / (double)layers));
        if (layers * cells->side * cells->side == count)
            return cells->side > 1 && cells->side <= DS_LARGEST_HEAT_SIDE;
    }
    return false;
}

static size_t picture_size(const ds_heat_cells *cells)
{
    return cells->layers * cells->side * cells->side * cells->directions;
}

bool ds_heat_cells_allocate(ds_heat_cells *cells, ds_arena *arena, ds_error *err)
{
    cells->values = ds_arena_alloc(arena, cells->rows, picture_size(cells), err);
    cells->regions = ds_new(arena, ds_seen_region, cells->rows, err);
    return cells->values && cells->regions;
}

static bool write_means(ds_store *store, const ds_heat_cells *cells, ds_blob *blob, ds_error *err)
{
    size_t count = cells->side * cells->side;
    size_t row_size = cells->layers * cells->directions * sizeof(float);
    ds_arena scratch = {0};
    float *means = ds_arena_alloc(&scratch, cells->rows, row_size, err);
    if (!means)
        return false;

    for (size_t cell = 0; cell < cells->rows * cells->layers * count; cell++) {
        float *mean = means + cell / count * cells->directions;
        for (size_t k = 0; k < cells->directions; k++)
            mean[k] += (float)cells->values[cell * cells->directions + k] / (float)count;
    }

    bool ok = ds_blob_write(store, means, cells->rows * row_size, blob, err);
    ds_arena_free(&scratch);
    return ok;
}

bool ds_heat_stage(ds_store *store, const ds_heat_cells *cells, const ds_features_record *features,
                   ds_heat_record *record, ds_error *err)
{
    *record = (ds_heat_record){
        .key = DS_KEY(features->model),
        .made = ds_provenance_now(inputs_of(features), HEAT_METHOD, ""),
        .rows = cells->rows,
        .layers = cells->layers,
        .side = cells->side,
        .directions = cells->directions,
    };

    size_t size = cells->rows * picture_size(cells);
    if (!ds_blob_write(store, cells->values, size, &record->values, err))
        return false;
    if (!ds_blob_write(store, cells->regions, cells->rows * sizeof *cells->regions, &record->regions, err))
        return false;
    return write_means(store, cells, &record->means, err);
}

bool ds_heat_get(ds_store *store, const ds_features_record *features, ds_arena *arena,
                 ds_heat_record **record, ds_error *err)
{
    *record = NULL;
    if (!features)
        return true;
    if (!ds_record_get(store, &ds_heat_type, DS_KEY(features->model), arena, record, err))
        return false;

    if (*record && (*record)->made.inputs != inputs_of(features))
        *record = NULL;
    return true;
}
