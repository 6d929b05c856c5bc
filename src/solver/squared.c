/* As ‖a‖² + ‖b‖² − 2a·b. BLAS would spend a quarter of its time on repacking blocks this small. */
#include "solver/squared.h"

#include <string.h>

enum { COLUMNS_AT_ONCE = 512 };

/* That sum loses the digits of a pair that is far closer together than to the origin. */
static const float CLOSE_SHARE = 1.0F / 256;

/* Turns `count` columns of up to DS_LANES rows into lines. */
static void make_lines(float *lines, ds_feature_block part, size_t first, size_t count,
                       const ds_vectors *vectors)
{
    const float *values = part.values + first;
    size_t done = 0;

    for (; part.rows == DS_LANES && done + DS_LANES <= count; done += DS_LANES)
        vectors->transpose(lines + done * DS_LANES, values + done, part.columns);

    memset(lines + done * DS_LANES, 0, (count - done) * DS_LANES * sizeof *lines);
    for (size_t i = 0; i < part.rows; i++)
        for (size_t j = done; j < count; j++)
            lines[j * DS_LANES + i] = values[i * part.columns + j];
}

/* A line of products for each row of `down`. */
static void multiply(float *products, ds_feature_block down, ds_feature_block part, float *lines,
                     const ds_vectors *vectors)
{
    for (size_t first = 0; first < down.columns; first += COLUMNS_AT_ONCE) {
        size_t count = DS_MIN((size_t)COLUMNS_AT_ONCE, down.columns - first);
        ds_weights by_row = {down.values + first, down.columns, 1};

        make_lines(lines, part, first, count, vectors);
        vectors->combine(products, down.rows, lines, count, by_row, first > 0);
    }
}

static void mend_close_pairs(float *line, const float *row, float norm, ds_feature_block part,
                             const ds_vectors *vectors)
{
    for (size_t j = 0; j < part.rows; j++)
        if (line[j] <= CLOSE_SHARE * (norm + part.norms[j]))
            line[j] = vectors->squared_distance(row, part.values + j * part.columns, part.columns);
}

static void fill_part(float *cells, ds_feature_block down, ds_feature_block part, float *room,
                      const ds_vectors *vectors)
{
    float *products = room + (size_t)COLUMNS_AT_ONCE * DS_LANES;
    multiply(products, down, part, room, vectors);

    float norms[DS_LANES] = {0};
    memcpy(norms, part.norms, part.rows * sizeof *norms);

    for (size_t i = 0; i < down.rows; i++) {
        float *line = cells + i * DS_TILE;
        if (vectors->add_norms(line, products + i * DS_LANES, norms, down.norms[i], CLOSE_SHARE))
            mend_close_pairs(line, down.values + i * down.columns, down.norms[i], part, vectors);
    }
}

void ds_squared_distances(float *tile, ds_feature_block down, ds_feature_block across, float *room,
                          const ds_vectors *vectors)
{
    for (size_t first = 0; first < across.rows; first += DS_LANES) {
        ds_feature_block part = {
            .rows = DS_MIN((size_t)DS_LANES, across.rows - first),
            .columns = across.columns,
            .values = across.values + first * across.columns,
            .norms = across.norms + first,
        };
        fill_part(tile + first, down, part, room, vectors);
    }
}
