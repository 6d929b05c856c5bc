#include "method/consistency.h"

#include <math.h>
#include <string.h>

#include "dimscope/base/memory.h"
#include "math/inference.h"
#include "math/lanes.h"

/* Columns are taken this many at a time, so that all deals find them in the cache. */
enum { LANES = 16 };

static void standardise(const float *column, size_t rows, size_t stride, float *lane)
{
    ds_moments moments = {0};
    for (size_t row = 0; row < rows; row++)
        ds_moments_add(&moments, column[row * stride]);

    double scale = moments.squares > 0 ? 1 / sqrt(moments.squares) : 0;
    for (size_t row = 0; row < rows; row++)
        lane[row * LANES] = (float)((column[row * stride] - moments.mean) * scale);
}

DS_VECTORISED static void explain_band(const ds_label_design *design, const float *restrict band,
                                       const uint32_t *deal, float *restrict shares)
{
    size_t place = 0;
    for (size_t group = 0; group < design->group_count; group++) {
        float sums[LANES] = {0};
        for (; place < design->ends[group]; place++) {
            const float *row = band + (size_t)deal[place] * LANES;
            float weight = design->weights[place];
            for (size_t k = 0; k < LANES; k++)
                sums[k] += weight * row[k];
        }

        for (size_t k = 0; k < LANES; k++)
            shares[k] += sums[k] * sums[k];
    }
}

bool ds_explained_by_deals(const ds_label_design *design, const float *w, size_t width, const uint32_t *deals,
                           size_t count, float *shares, size_t stride, ds_error *err)
{
    ds_arena arena = {0};
    float *band = ds_new(&arena, float, (design->places * LANES), err);
    if (!band)
        return false;

    for (size_t first = 0; first < width; first += LANES) {
        size_t used = DS_MIN((size_t)LANES, width - first);
        for (size_t k = 0; k < used; k++)
            standardise(w + first + k, design->places, width, band + k);

        for (size_t d = 0; d < count; d++) {
            float of_band[LANES] = {0};
            explain_band(design, band, deals + d * design->places, of_band);
            memcpy(shares + d * stride + first, of_band, used * sizeof *shares);
        }
    }

    ds_arena_free(&arena);
    return true;
}
