#include "math/pair_table.h"

#include <math.h>

#include "math/inference.h"

enum { SHUFFLES = 1999 };

/* Deviations that differ by a smaller share are the same sum, rounded differently. */
static const double TIE = 1e-9;

static double score_of(const ds_pair_table *table, ds_member_pair pair)
{
    return table->scores[pair.a * table->size + pair.b];
}

static void set_score(ds_pair_table *table, ds_member_pair pair, double score)
{
    table->scores[pair.a * table->size + pair.b] = score;
    table->scores[pair.b * table->size + pair.a] = score;
}

bool ds_pair_table_make(ds_pair_table *table, const double *matrix, size_t size, ds_arena *arena,
                        ds_error *err)
{
    *table = (ds_pair_table){
        .size = size,
        .scores = ds_new(arena, double, (size * size), err),
        .pairs = ds_new(arena, ds_member_pair, (size * size / 2), err),
    };
    if (!table->scores || !table->pairs)
        return false;

    for (uint32_t a = 0; a < size; a++) {
        table->scores[a * size + a] = NAN;

        for (uint32_t b = 0; b < a; b++) {
            ds_member_pair pair = {a, b};
            double score = (matrix[a * size + b] + matrix[b * size + a]) / 2;

            set_score(table, pair, score);
            if (!isnan(score))
                table->pairs[table->count++] = pair;
        }
    }
    return true;
}

void ds_pair_table_shuffle(ds_pair_table *table, ds_random *random)
{
    for (size_t left = table->count; left > 1; left--) {
        ds_member_pair last = table->pairs[left - 1];
        ds_member_pair drawn = table->pairs[ds_random_below(random, (uint32_t)left)];

        double kept = score_of(table, last);
        set_score(table, last, score_of(table, drawn));
        set_score(table, drawn, kept);
    }
}

double ds_pair_table_mean(const ds_pair_table *table, size_t member)
{
    const double *row = table->scores + member * table->size;
    double sum = 0, count = 0;

    for (size_t other = 0; other < table->size; other++) {
        if (isnan(row[other]))
            continue;
        sum += row[other];
        count++;
    }
    return count > 0 ? sum / count : NAN;
}

static double deviation_of_means(const ds_pair_table *table)
{
    ds_moments means = {0};
    for (size_t member = 0; member < table->size; member++)
        ds_moments_add(&means, ds_pair_table_mean(table, member));
    return ds_moments_deviation(means);
}

ds_member_spread ds_pair_table_test(ds_pair_table *table)
{
    if (table->count < 2)
        return (ds_member_spread){NAN, NAN, NAN};

    double observed = deviation_of_means(table);
    double sum = 0;
    size_t as_large = 0;

    ds_random random = ds_random_start(0, 0);
    for (int i = 0; i < SHUFFLES; i++) {
        ds_pair_table_shuffle(table, &random);
        double shuffled = deviation_of_means(table);

        sum += shuffled;
        as_large += shuffled >= observed * (1 - TIE);
    }
    return (ds_member_spread){observed, sum / SHUFFLES, (double)(as_large + 1) / (SHUFFLES + 1)};
}
