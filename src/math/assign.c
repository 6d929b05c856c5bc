/* The Hungarian method by shortest augmenting paths (Jonker and Volgenant 1987), on integer costs. The
 * shorter side is called the seekers, and the longer the places. */
#include "math/assign.h"

#include <string.h>

#include "base/small.h"
#include "math/lanes.h"

/* A key is a distance, then a place, then the seeker that it is reached from, in one number: a vector minimum
 * thus finds the nearest place and keeps the path, with no branch. */
enum { LANES = 8, INDEX_BITS = 12, INDEX_MASK = (1 << INDEX_BITS) - 1 };
static const int64_t distance_unit = INT64_C(1) << (2 * INDEX_BITS);
static const int64_t dearest = INT64_C(1) << 58; /* above every cost */
static const int64_t closed = INT64_C(1) << 62;  /* above every distance */

struct ds_assigner {
    size_t seekers, places, stride;
    int64_t *costs;      /* a row per seeker */
    int64_t *price;      /* per place: the dual variable */
    int64_t *toll;       /* per place, added to a cost to make its key; huge once it is passed */
    int64_t *keys;       /* per place, in the present search */
    int64_t *settled;    /* the keys of the places that it has passed, in order */
    int32_t *reached_by; /* per passed place */
    int32_t *place_of, *seeker_of;
};

static size_t padded(size_t count)
{
    return (count + LANES - 1) / LANES * LANES;
}

ds_assigner *ds_assigner_new(size_t most, ds_arena *arena, ds_error *err)
{
    if (most > DS_ASSIGN_MOST) {
        ds_error_set(err, DS_FAILURE, "cannot match %zu dimensions: the limit is %d", most, DS_ASSIGN_MOST);
        return NULL;
    }

    size_t stride = padded(most);
    ds_assigner *assigner = ds_one(arena, ds_assigner);
    assigner->reached_by = ds_few(arena, int32_t, stride);
    assigner->place_of = ds_few(arena, int32_t, stride);
    assigner->seeker_of = ds_few(arena, int32_t, stride);

    /* One block, so that every row starts on a vector's boundary. */
    int64_t *rows = ds_new(arena, int64_t, ((most + 4) * stride), err);
    if (!rows)
        return NULL;

    assigner->price = rows;
    assigner->toll = rows + stride;
    assigner->keys = rows + 2 * stride;
    assigner->settled = rows + 3 * stride;
    assigner->costs = rows + 4 * stride;
    return assigner;
}

/* Doubles in 4..8 are evenly spaced, so the leading bits of the fraction count in fixed steps. Unlike a cast,
 * this has vector instructions on every CPU, and is bounded for any input. */
DS_IN_LANES int64_t cost_of(double score)
{
    enum { ABOVE_FRACTION = 12, COST_BITS = 34 };
    union {
        double value;
        uint64_t bits;
    } shifted = {6 - score};

    uint64_t steps = shifted.bits << ABOVE_FRACTION >> (64 - COST_BITS);
    return (int64_t)(steps << (2 * INDEX_BITS));
}

DS_IN_LANES void load_row(int64_t *restrict costs, const double *restrict scores, size_t count, size_t step)
{
    size_t place = 0;
    for (; step == 1 && place + LANES <= count; place += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            costs[place + lane] = cost_of(scores[place + lane]);
    }
    for (; place < count; place++)
        costs[place] = cost_of(scores[place * step]);
}

/* Closes the place whose key is `passed`, lowers each other key to what it would be through one more seeker,
 * and returns the least. Closing it here, not by a store of one number, lets the vector loads run on. */
DS_IN_LANES int64_t relax(int64_t *restrict keys, int64_t *restrict toll, const int64_t *restrict costs,
                          int64_t base, int64_t passed, size_t stride)
{
    int64_t least = INT64_MAX;
    for (size_t place = 0; place < stride / LANES * LANES; place++) {
        int64_t closing = keys[place] == passed ? closed : 0;
        int64_t key = DS_MIN(costs[place] + toll[place] + base, keys[place]) + closing;

        toll[place] += closing;
        keys[place] = key;
        least = DS_MIN(key, least);
    }
    return least;
}

DS_IN_LANES int64_t cheapest(const int64_t *restrict costs, const int64_t *restrict price, size_t stride)
{
    int64_t least = INT64_MAX;
    for (size_t place = 0; place < stride / LANES * LANES; place++)
        least = DS_MIN(costs[place] - price[place], least);
    return least;
}

DS_IN_LANES void lower_keys(int64_t *restrict keys, const int64_t *restrict costs, int64_t base,
                            size_t stride)
{
    for (size_t place = 0; place < stride / LANES * LANES; place++)
        keys[place] = DS_MIN(costs[place] + base, keys[place]);
}

DS_IN_LANES void fill(int64_t *values, int64_t value, size_t stride)
{
    for (size_t place = 0; place < stride / LANES * LANES; place++)
        values[place] = value;
}

DS_IN_LANES void open_places(int64_t *restrict toll, const int64_t *restrict price, size_t stride)
{
    for (size_t place = 0; place < stride / LANES * LANES; place++)
        toll[place] = (int64_t)(place << INDEX_BITS) - price[place];
}

DS_IN_LANES size_t place_in(int64_t key)
{
    return (size_t)key >> INDEX_BITS & INDEX_MASK;
}

DS_IN_LANES int64_t distance_in(int64_t key)
{
    return key & -distance_unit;
}

/* Dijkstra's search from a new seeker to the nearest free place. Returns how many places it passed. */
DS_IN_LANES size_t search(ds_assigner *assigner, size_t seeker)
{
    size_t stride = assigner->stride;
    fill(assigner->keys, INT64_MAX, stride);
    open_places(assigner->toll, assigner->price, stride);

    int64_t base = 0, key = INT64_MIN;
    for (size_t passed = 0;; passed++) {
        const int64_t *costs = assigner->costs + seeker * stride;
        key = relax(assigner->keys, assigner->toll, costs, base + (int64_t)seeker, key, stride);

        size_t place = place_in(key);
        assigner->settled[passed] = key;
        assigner->reached_by[place] = (int32_t)(key & INDEX_MASK);
        if (assigner->seeker_of[place] < 0)
            return passed + 1;

        seeker = (size_t)assigner->seeker_of[place];
        base = distance_in(key) - assigner->costs[seeker * stride + place] + assigner->price[place];
    }
}

/* Reprices the places that the search passed, and moves each seeker on its path up by one place. */
DS_IN_LANES void augment(ds_assigner *assigner, size_t passed)
{
    int64_t last = assigner->settled[passed - 1];
    for (const int64_t *key = assigner->settled; key < assigner->settled + passed; key++)
        assigner->price[place_in(*key)] += distance_in(*key) - distance_in(last);

    int32_t place = (int32_t)place_in(last);
    while (place >= 0) {
        int32_t seeker = assigner->reached_by[place];
        int32_t vacated = assigner->place_of[seeker];

        assigner->seeker_of[place] = seeker;
        assigner->place_of[seeker] = place;
        place = vacated;
    }
}

/* Raises each price until some seeker finds that place as cheap as any, and seats that seeker if it is free.
 * From good prices this settles most of a square without a search. */
DS_IN_LANES void seat_greedily(ds_assigner *assigner)
{
    size_t stride = assigner->stride;
    fill(assigner->keys, INT64_MAX, stride);
    for (size_t seeker = 0; seeker < assigner->seekers; seeker++) {
        const int64_t *costs = assigner->costs + seeker * stride;
        lower_keys(assigner->keys, costs, (int64_t)seeker - cheapest(costs, assigner->price, stride), stride);
    }

    for (size_t place = 0; place < assigner->places; place++) {
        int32_t seeker = (int32_t)(assigner->keys[place] & INDEX_MASK);
        assigner->price[place] = distance_in(assigner->keys[place]);
        if (assigner->place_of[seeker] < 0) {
            assigner->place_of[seeker] = (int32_t)place;
            assigner->seeker_of[place] = seeker;
        }
    }
}

DS_VECTORISED static void assign_seekers(ds_assigner *assigner, const double *scores, size_t seeker_step,
                                         size_t place_step)
{
    for (size_t place = 0; place < assigner->stride; place++) {
        assigner->seeker_of[place] = -1;
        assigner->place_of[place] = -1;
        if (place >= assigner->places)
            assigner->price[place] = -closed;
    }

    for (size_t seeker = 0; seeker < assigner->seekers; seeker++)
        load_row(assigner->costs + seeker * assigner->stride, scores + seeker * seeker_step, assigner->places,
                 place_step);

    if (assigner->seekers == assigner->places)
        seat_greedily(assigner);
    for (size_t seeker = 0; seeker < assigner->seekers; seeker++) {
        if (assigner->place_of[seeker] < 0)
            augment(assigner, search(assigner, seeker));
    }
}

/* Only differences of prices matter, and left alone they would all sink until they overflow. */
static void level_prices(ds_assigner *assigner)
{
    int64_t highest = INT64_MIN;
    for (size_t place = 0; place < assigner->places; place++)
        highest = DS_MAX(highest, assigner->price[place]);

    for (size_t place = 0; place < assigner->places; place++)
        assigner->price[place] = DS_MAX(assigner->price[place] - highest, -dearest);
}

static void assign(ds_assigner *assigner, size_t rows, size_t columns, const double *scores, bool warm,
                   int32_t *of_row, int32_t *of_column)
{
    assigner->seekers = DS_MIN(rows, columns);
    assigner->places = DS_MAX(rows, columns);
    assigner->stride = padded(assigner->places);

    /* A place that stays free must have the highest price, so only a square can start from others. */
    if (warm && rows == columns)
        level_prices(assigner);
    else
        memset(assigner->price, 0, assigner->places * sizeof *assigner->price);

    const int32_t *for_rows = assigner->place_of, *for_columns = assigner->seeker_of;
    if (rows <= columns) {
        assign_seekers(assigner, scores, columns, 1);
    } else {
        assign_seekers(assigner, scores, 1, columns);
        for_rows = assigner->seeker_of;
        for_columns = assigner->place_of;
    }

    if (of_row)
        memcpy(of_row, for_rows, rows * sizeof *of_row);
    if (of_column)
        memcpy(of_column, for_columns, columns * sizeof *of_column);
}

void ds_assign(ds_assigner *assigner, size_t rows, size_t columns, const double *scores, int32_t *of_row,
               int32_t *of_column)
{
    assign(assigner, rows, columns, scores, false, of_row, of_column);
}

void ds_assign_again(ds_assigner *assigner, size_t rows, size_t columns, const double *scores,
                     int32_t *of_row, int32_t *of_column)
{
    assign(assigner, rows, columns, scores, true, of_row, of_column);
}
