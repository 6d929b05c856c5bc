#include "study/heat.h"

#include <math.h>

#include "base/small.h"
#include "render/palette.h"
#include "study/extraction.h"

enum { MOST_CELLS = DS_LARGEST_HEAT_SIDE * DS_LARGEST_HEAT_SIDE, SHADES = 64, UNSEEN_GREY = 0x606060 };

/* The share of the map's colour in a pixel; the rest is the picture's own. */
static const double OPACITY = 0.55;

bool ds_model_has_heat(const ds_study *study, const ds_model *model)
{
    ds_arena arena = {0};
    ds_error ignored;
    ds_heat_record *record = NULL;
    ds_heat_get(study->store, model->features, &arena, &record, &ignored);

    bool found = record != NULL;
    ds_arena_free(&arena);
    return found;
}

bool ds_model_is_of_network(const ds_model_record *model)
{
    /* `pixels` has no layer. */
    return ds_model_metadata(model, DS_RECIPE_COLUMN) && ds_model_metadata(model, "layer") &&
           !ds_model_metadata(model, DS_TEXT_COLUMN);
}

/* A ridge regression, whose penalty is the directions' mean sum of squares. Principal directions are
 * uncorrelated, so each has its weight apart from the others. `means` has a row every `stride` numbers. */
static void regress(const ds_heat_record *record, const float *loadings, const float *means, size_t stride,
                    double *weights)
{
    double mean_loading = 0;
    for (size_t row = 0; row < record->rows; row++)
        mean_loading += loadings[row] / (double)record->rows;

    double squares[DS_MOST_HEAT_DIRECTIONS] = {0};
    for (size_t row = 0; row < record->rows; row++) {
        for (size_t k = 0; k < record->directions; k++) {
            double mean = means[row * stride + k];
            weights[k] += (loadings[row] - mean_loading) * mean;
            squares[k] += mean * mean;
        }
    }

    double penalty = 0;
    for (size_t k = 0; k < record->directions; k++)
        penalty += squares[k] / (double)record->directions;
    for (size_t k = 0; penalty > 0 && k < record->directions; k++)
        weights[k] /= squares[k] + penalty;
}

static bool find_weights(ds_heat *heat, ds_address dim, ds_arena *scratch, ds_error *err)
{
    const ds_heat_record *record = heat->record;
    const float *loadings = ds_fit_read_column(heat->store, dim.model->fit, dim.dim, scratch, err);
    if (!loadings)
        return false;

    size_t stride = record->layers * record->directions;
    size_t row_size = stride * sizeof(float);
    float *means = ds_arena_alloc(scratch, record->rows, row_size, err);
    if (!means || !ds_blob_read(heat->store, &record->means, 0, record->rows * row_size, means, err))
        return false;

    for (size_t layer = 0; layer < record->layers; layer++)
        regress(record, loadings, means + layer * record->directions, stride, heat->weights[layer]);
    return true;
}

ds_heat *ds_heat_of(const ds_study *study, ds_address dim, ds_arena *arena, ds_error *err)
{
    ds_heat_record *record = NULL;
    if (!ds_heat_get(study->store, dim.model->features, arena, &record, err))
        return NULL;
    if (!record) {
        ds_error_set(err, DS_FAILURE, "%s has no heat maps", dim.model->name);
        return NULL;
    }

    ds_heat *heat = ds_one(arena, ds_heat);
    heat->store = study->store;
    heat->record = record;

    ds_arena scratch = {0};
    bool ok = find_weights(heat, dim, &scratch, err);
    ds_arena_free(&scratch);
    return ok ? heat : NULL;
}

/* The hottest cell becomes 1. The coolest becomes 0, as does any that does no more than an average cell. */
static void normalise(double *map, size_t count)
{
    double least = INFINITY, most = 0;
    for (size_t cell = 0; cell < count; cell++) {
        map[cell] = fmax(map[cell], 0);
        least = fmin(least, map[cell]);
        most = fmax(most, map[cell]);
    }

    for (size_t cell = 0; cell < count; cell++)
        map[cell] = most > least ? (map[cell] - least) / (most - least) : most > 0;
}

/* In units of its deviation over the picture, so that the layers count alike. */
static void add_layer(const ds_heat_record *record, const int8_t *cells, const double *weights, double *map)
{
    size_t count = record->side * record->side;
    double own[MOST_CELLS] = {0};
    double mean = 0;
    for (size_t cell = 0; cell < count; cell++) {
        for (size_t k = 0; k < record->directions; k++)
            own[cell] += cells[cell * record->directions + k] * weights[k];
        mean += own[cell] / (double)count;
    }

    double squares = 0;
    for (size_t cell = 0; cell < count; cell++)
        squares += (own[cell] - mean) * (own[cell] - mean);

    double deviation = squares > 0 ? sqrt(squares / (double)count) : 1;
    for (size_t cell = 0; cell < count; cell++)
        map[cell] += own[cell] / deviation;
}

static bool read_map(const ds_heat *heat, size_t row, double *map, ds_error *err)
{
    const ds_heat_record *record = heat->record;
    size_t count = record->side * record->side;
    size_t layer_size = count * record->directions;
    size_t size = record->layers * layer_size;
    ds_arena scratch = {0};
    int8_t *cells = ds_new(&scratch, int8_t, size, err);
    bool ok = cells && ds_blob_read(heat->store, &record->values, row * size, size, cells, err);

    for (size_t layer = 0; ok && layer < record->layers; layer++)
        add_layer(record, cells + layer * layer_size, heat->weights[layer], map);
    normalise(map, count);

    ds_arena_free(&scratch);
    return ok;
}

/* Bilinear between the cells' centres. `x` and `y` are shares of the map's side. */
static double map_at(const double *map, size_t side, double x, double y)
{
    double last = (double)side - 1;
    x = fmin(fmax(x * (double)side - 0.5, 0), last);
    y = fmin(fmax(y * (double)side - 0.5, 0), last);

    size_t left = (size_t)x, top = (size_t)y;
    size_t right = DS_MIN(left + 1, side - 1), bottom = DS_MIN(top + 1, side - 1);
    double across = x - (double)left, down = y - (double)top;

    double upper = map[top * side + left] * (1 - across) + map[top * side + right] * across;
    double lower = map[bottom * side + left] * (1 - across) + map[bottom * side + right] * across;
    return upper * (1 - down) + lower * down;
}

static ds_pixel film_of(uint32_t rgb)
{
    return (ds_pixel){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb,
                      (uint8_t)(OPACITY * UINT8_MAX)};
}

bool ds_heat_paint(const ds_heat *heat, size_t row, ds_picture *picture, ds_error *err)
{
    ds_seen_region seen;
    double map[MOST_CELLS] = {0};
    if (!ds_blob_read(heat->store, &heat->record->regions, row * sizeof seen, sizeof seen, &seen, err))
        return false;
    if (!read_map(heat, row, map, err))
        return false;

    ds_pixel films[SHADES + 1];
    for (size_t shade = 0; shade <= SHADES; shade++)
        films[shade] = film_of(ds_scale_color((double)shade / SHADES));
    ds_picture_flatten(picture, DS_PICTURE_MATTE);

    for (size_t line = 0; line < picture->height; line++) {
        double y = (((double)line + 0.5) / (double)picture->height - seen.top) / seen.height;
        for (size_t column = 0; column < picture->width; column++) {
            double x = (((double)column + 0.5) / (double)picture->width - seen.left) / seen.width;

            ds_pixel film = film_of(UNSEEN_GREY);
            if (x >= 0 && x <= 1 && y >= 0 && y <= 1)
                film = films[lround(SHADES * map_at(map, heat->record->side, x, y))];

            ds_pixel *pixel = &picture->pixels[line * picture->width + column];
            *pixel = ds_pixel_over(film, *pixel);
        }
    }
    return true;
}
