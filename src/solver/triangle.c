#include "solver/triangle.h"

#include <math.h>

#include "base/small.h"
#include "solver/centre.h"
#include "solver/distances.h"
#include "solver/work.h"

static int choose_exponent(double largest, ds_source_kind kind)
{
    if (kind == DS_SOURCE_DISTANCES)
        return ilogb(largest) - DS_WIDEST_EXPONENT;

    /* A power of four, so that embeddings scale back exactly. */
    return 2 * (int)ceil(log2(largest) / 2);
}

/* The entries above the diagonal arrive before their mirror images. */
static void store_row(const ds_triangle *triangle, size_t row, const double *values)
{
    double scale = ldexp(1, -triangle->exponent);

    for (size_t column = 0; column < triangle->rows; column++) {
        float *cell = ds_tiles_cell(triangle->tiles, DS_MIN(row, column), DS_MAX(row, column));
        float value = isnan(values[column]) ? INFINITY : (float)(values[column] * scale);

        if (column >= row || isinf(*cell))
            *cell = value;
        else if (!isinf(value))
            *cell = (*cell + value) / 2;
    }
}

static void finish_tile(ds_triangle *triangle, ds_tile_place place, ds_source_kind kind)
{
    float *cells = triangle->tiles + ds_tile_index(place) * DS_TILE_CELLS;
    bool on_diagonal = ds_tile_is_diagonal(place);

    for (size_t i = 0; i < ds_block_rows(triangle->rows, place.down); i++) {
        for (size_t j = on_diagonal ? i : 0; j < ds_block_rows(triangle->rows, place.across); j++) {
            float value = cells[i * DS_TILE + j];
            if (isinf(value))
                triangle->complete = false;
            else if (kind == DS_SOURCE_DISTANCES)
                value = on_diagonal && i == j ? 0 : value * value;

            cells[i * DS_TILE + j] = value;
            if (on_diagonal)
                cells[j * DS_TILE + i] = value;
        }
    }

    ds_tile_pad(cells, triangle->rows, place);
}

bool ds_triangle_read(ds_triangle *triangle, const ds_feature_source *matrix, ds_source_kind kind,
                      const ds_progress *progress, ds_arena *arena, ds_error *err)
{
    ds_matrix_survey survey;
    if (!ds_matrix_check(&survey, matrix, kind, NULL, err))
        return false;

    size_t rows = matrix->rows;
    *triangle =
        (ds_triangle){.rows = rows, .exponent = choose_exponent(survey.largest, kind), .complete = true};
    triangle->tiles = ds_new(arena, float, (ds_tile_count(rows) * DS_TILE_CELLS), err);
    double *values = ds_new(arena, double, rows, err);
    if (!triangle->tiles || !values)
        return false;

    for (size_t row = 0; row < rows; row++) {
        if (!ds_progress_report(progress, (double)row / (double)rows, err, "reading the matrix"))
            return false;
        if (!matrix->read(matrix->context, row, 1, values, err))
            return false;
        store_row(triangle, row, values);
    }

    for (size_t across = 0; across < ds_block_count(rows); across++)
        for (size_t down = 0; down <= across; down++)
            finish_tile(triangle, (ds_tile_place){down, across}, kind);
    return true;
}

ds_distances *ds_distances_given(const ds_feature_source *matrix, ds_pool *pool, const ds_progress *progress,
                                 ds_error *err)
{
    ds_arena own = {0};
    ds_triangle triangle;
    if (!ds_triangle_read(&triangle, matrix, DS_SOURCE_DISTANCES, progress, &own, err)) {
        ds_arena_free(&own);
        return NULL;
    }

    ds_distances *distances = ds_one(&own, ds_distances);
    *distances = (ds_distances){
        .arena = own,
        .pool = pool,
        .vectors = ds_vectors_choose(),
        .rows = triangle.rows,
        .exponent = triangle.exponent,
        .kept = ds_tile_count(triangle.rows),
        .tiles = triangle.tiles,
        .has_gaps = !triangle.complete,
    };
    return distances;
}

typedef struct {
    const float *tiles;
    const ds_vectors *vectors;
} similarities;

static void fill_tile(const void *source, const ds_tile_request *request, size_t thread)
{
    (void)thread;
    const similarities *kernel = source;
    const float *cells = kernel->tiles + ds_tile_index(request->place) * DS_TILE_CELLS;
    ds_panels tile = request->values;

    for (size_t i = 0; i < tile.count; i++)
        kernel->vectors->copy(ds_panel(tile, i), cells + i * DS_LANES, tile.width, DS_TILE, request->shift,
                              request->sums);
}

/* The mean of the observed pairs in the first row, which has at least one. */
static float typical_similarity(const ds_triangle *triangle)
{
    double sum = 0, count = 0;

    for (size_t column = 1; column < triangle->rows; column++) {
        float value = *ds_tiles_cell(triangle->tiles, 0, column);
        if (!isinf(value)) {
            sum += value;
            count++;
        }
    }
    return (float)(sum / count);
}

ds_operator *ds_similarities_new(const ds_triangle *triangle, ds_pool *pool, ds_meter *meter, ds_arena *arena,
                                 ds_error *err)
{
    float *diagonal = ds_new(arena, float, triangle->rows, err);
    if (!diagonal)
        return NULL;
    for (size_t row = 0; row < triangle->rows; row++)
        diagonal[row] = *ds_tiles_cell(triangle->tiles, row, row);

    similarities *source = ds_one(arena, similarities);
    *source = (similarities){triangle->tiles, ds_vectors_choose()};

    ds_operator *kernel = ds_one(arena, ds_operator);
    *kernel = (ds_operator){
        .rows = triangle->rows,
        .fill = fill_tile,
        .source = source,
        .diagonal = diagonal,
        .gaps = triangle->complete ? NULL : triangle->tiles,
        .typical = typical_similarity(triangle),
        .entry_work = DS_STORED_ENTRY_WORK,
        .pool = pool,
        .meter = meter,
    };
    return ds_operator_start(kernel, arena, err) ? kernel : NULL;
}
