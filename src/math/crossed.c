/* The variance of a correlation is that of a jackknife over both kinds of group: leave out each network, then
 * each concept, add the two variances, and take off that of single points, which both hold. A few large
 * groups can agree by luck, and so hide their variance from a jackknife. Hence it is never taken to be less
 * than unrelated measures would have in groups of these sizes. */
#include "math/crossed.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "base/small.h"

/* Keeps Fisher's z finite. */
static const double HIGHEST_R = 1 - 1e-9;
/* Of a sum of squares of standard scores: less is rounding error. */
static const double LEAST_SQUARES = 1e-9;
static const double TAIL = 0.025;

typedef struct {
    double n, x, y, xx, yy, xy;
} sums;

static void add_point(sums *to, double x, double y)
{
    to->n += 1;
    to->x += x;
    to->y += y;
    to->xx += x * x;
    to->yy += y * y;
    to->xy += x * y;
}

static sums without(sums all, sums part)
{
    return (sums){all.n - part.n,   all.x - part.x,   all.y - part.y,
                  all.xx - part.xx, all.yy - part.yy, all.xy - part.xy};
}

/* 0 if either side is constant. */
static double fisher_z(sums of)
{
    double xx = of.xx - of.x * of.x / of.n;
    double yy = of.yy - of.y * of.y / of.n;
    if (!(xx > LEAST_SQUARES && yy > LEAST_SQUARES))
        return 0;

    double r = (of.xy - of.x * of.y / of.n) / sqrt(xx * yy);
    return atanh(fmax(-HIGHEST_R, fmin(r, HIGHEST_R)));
}

/* Standard scores over the points that have both values, and NaN for the others. NULL if they are equal. */
static double *standardise(const double *values, const double *others, size_t count, ds_arena *arena)
{
    double n = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i] + others[i]))
            continue;

        double step = values[i] - mean;
        n += 1;
        mean += step / n;
        squares += step * (values[i] - mean);
    }
    if (!(squares > 0))
        return NULL;

    double *scores = ds_few(arena, double, count);
    for (size_t i = 0; i < count; i++)
        scores[i] = isnan(others[i]) ? NAN : (values[i] - mean) / sqrt(squares / n);
    return scores;
}

/* One for each number below `count`. Without `group_of`, each point is a group. */
static sums *sum_groups(ds_paired set, size_t count, const size_t *group_of, ds_arena *arena)
{
    sums *groups = ds_few(arena, sums, count);
    for (size_t i = 0; i < count; i++)
        if (!isnan(set.x[i]))
            add_point(&groups[group_of ? group_of[i] : i], set.x[i], set.y[i]);
    return groups;
}

static sums sum_all(ds_paired set, size_t count)
{
    sums all = {0};
    for (size_t i = 0; i < count; i++)
        if (!isnan(set.x[i]))
            add_point(&all, set.x[i], set.y[i]);
    return all;
}

/* Over the ordered pairs of two points in one group: their number, and the sums of their products. */
typedef struct {
    double count, x, y;
} pairs_within;

static pairs_within pair_up(const sums *groups, size_t count)
{
    pairs_within pairs = {0};
    for (const sums *group = groups; group < groups + count; group++) {
        pairs.count += group->n * (group->n - 1);
        pairs.x += group->x * group->x - group->xx;
        pairs.y += group->y * group->y - group->yy;
    }
    return pairs;
}

static double resemblance_of_y(pairs_within pairs)
{
    if (pairs.count == 0)
        return 0;
    return fmax(0, fmin(pairs.y / pairs.count, 1));
}

/* How many groups of equal size these are worth in estimating a variance. A group's share of it goes with the
 * square of its size, so a few large ones decide it, however many small ones there are. */
static double count_as_equal(const sums *groups, size_t count)
{
    double shares = 0, squared_shares = 0;
    for (const sums *group = groups; group < groups + count; group++) {
        double share = group->n * group->n;
        shares += share;
        squared_shares += share * share;
    }
    return shares * shares / squared_shares;
}

/* What one kind of group says about the z of standard scores. */
typedef struct {
    double variance;      /* the jackknife's */
    double null_variance; /* what the groups add to that of independent points, where x and y are unrelated */
    double groups;
    double equal_groups;
} spread;

static spread leave_groups_out(ds_paired scores, size_t count, const size_t *group_of, ds_arena *arena)
{
    sums all = sum_all(scores, count);
    const sums *groups = sum_groups(scores, count, group_of, arena);

    spread found = {0};
    for (const sums *group = groups; group < groups + count; group++) {
        if (group->n == 0)
            continue;

        double shift = fisher_z(without(all, *group)) - fisher_z(all);
        found.groups += 1;
        found.variance += shift * shift;
    }
    found.variance *= (found.groups - 1) / found.groups;
    found.equal_groups = count_as_equal(groups, count);

    pairs_within pairs = pair_up(groups, count);
    found.null_variance = fmax(pairs.x, 0) * resemblance_of_y(pairs) / (all.n * all.n);
    return found;
}

/* Satterthwaite's, for a variance of which each kind of group gives its part. */
static double degrees_of_freedom(double variance, spread networks, spread concepts)
{
    double of_networks = networks.variance / variance;
    double of_concepts = 1 - of_networks;
    return 1 / (of_networks * of_networks / fmax(networks.equal_groups - 1, 1) +
                of_concepts * of_concepts / fmax(concepts.equal_groups - 1, 1));
}

ds_inferred ds_crossed_correlation(const ds_crossing *crossing, ds_paired pairs, ds_arena *arena)
{
    ds_inferred r = {NAN, NAN, NAN, NAN};
    size_t count = crossing->count;
    ds_paired scores = {standardise(pairs.x, pairs.y, count, arena),
                        standardise(pairs.y, pairs.x, count, arena)};
    if (!scores.x || !scores.y)
        return r;

    double z = fisher_z(sum_all(scores, count));
    r.value = tanh(z);

    spread networks = leave_groups_out(scores, count, crossing->network_of, arena);
    spread concepts = leave_groups_out(scores, count, crossing->concept_of, arena);
    spread points = leave_groups_out(scores, count, NULL, arena);
    if (networks.groups < DS_LEAST_GROUPS || concepts.groups < DS_LEAST_GROUPS)
        return r;

    double shared = fmin(points.variance, fmin(networks.variance, concepts.variance));
    double least = 1 / (points.groups - 1) + networks.null_variance + concepts.null_variance;
    double variance = fmax(networks.variance + concepts.variance - shared, least);
    double df = degrees_of_freedom(variance, networks, concepts);

    double margin = gsl_cdf_tdist_Qinv(TAIL, df) * sqrt(variance);
    r.low = tanh(z - margin);
    r.high = tanh(z + margin);
    /* By way of F = t²: GSL's own t distribution is only an approximation above 30 degrees of freedom. */
    r.p = gsl_cdf_fdist_Q(z * z / variance, 1, df);
    return r;
}

static pairs_within pairs_of(const double *values, size_t count, const size_t *group_of, ds_arena *arena)
{
    return pair_up(sum_groups((ds_paired){values, values}, count, group_of, arena), count);
}

/* As how many independent points the values count. */
static double worth_of(const ds_crossing *crossing, const double *values, ds_resemblance resemblance,
                       ds_arena *arena)
{
    size_t count = crossing->count;
    double n = sum_all((ds_paired){values, values}, count).n;
    double alike = resemblance.in_network * pairs_of(values, count, crossing->network_of, arena).count +
                   resemblance.in_concept * pairs_of(values, count, crossing->concept_of, arena).count;
    return fmax(n * n / (n + alike), 1);
}

ds_resemblance ds_crossed_resemblance(const ds_crossing *crossing, const double *values, ds_arena *arena)
{
    size_t count = crossing->count;
    ds_resemblance found = {.points = fmax(sum_all((ds_paired){values, values}, count).n, 1)};
    const double *scores = standardise(values, values, count, arena);
    if (scores) {
        found.in_network = resemblance_of_y(pairs_of(scores, count, crossing->network_of, arena));
        found.in_concept = resemblance_of_y(pairs_of(scores, count, crossing->concept_of, arena));
    }

    const sums *concepts = sum_groups((ds_paired){values, values}, count, crossing->concept_of, arena);
    found.df = fmin(worth_of(crossing, values, found, arena), count_as_equal(concepts, count));
    return found;
}

ds_inferred ds_crossed_share(const ds_crossing *crossing, const double *values, ds_resemblance resemblance,
                             ds_arena *arena)
{
    sums all = sum_all((ds_paired){values, values}, crossing->count);
    if (all.n == 0)
        return (ds_inferred){NAN, NAN, NAN, NAN};

    /* The resemblance is only an estimate, so the points count for as much less as Student's t is wider. */
    double doubt = gsl_cdf_tdist_Qinv(TAIL, resemblance.df) / gsl_cdf_tdist_Qinv(TAIL, resemblance.points);
    double n = worth_of(crossing, values, resemblance, arena) / (doubt * doubt);

    double share = all.x / all.n;
    double z = gsl_cdf_ugaussian_Qinv(TAIL);
    double centre = (n * share + z * z / 2) / (n + z * z);
    double half = z * sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z);
    return (ds_inferred){share, fmax(fmin(centre - half, share), 0), fmin(fmax(centre + half, share), 1),
                         NAN};
}
