#include "solver/work.h"

#include <math.h>

#include "solver/plan.h"
#include "solver/tiles.h"

enum { TYPICAL_ROUNDS = 3 };

double ds_plan_entry_work(size_t rows, size_t columns, size_t kept)
{
    const double distance = 200;
    double recomputed = 1 - (double)kept / (double)ds_tile_count(rows);

    return DS_STORED_ENTRY_WORK + recomputed * ((double)columns + distance);
}

double ds_plan_pass_work(size_t rows, double entry_work, double vectors)
{
    return (double)rows * (double)rows * (entry_work + 2 * vectors);
}

double ds_plan_step_work(size_t rows, size_t rank, size_t width)
{
    const double per_entry = 200;
    return (double)rows * (double)rank * (4.0 * (double)width + 9.0 * (double)rank + per_entry);
}

double ds_plan_sweep_work(size_t rows, double entry_work, size_t rank)
{
    const double root = 5500, per_column = 40;
    double products = 2 * ds_plan_pass_work(rows, entry_work, (double)rank / 2);

    return products + (double)rows * (double)rank * (root + per_column * (double)rank);
}

double ds_plan_pairs_work(size_t pairs, size_t rank)
{
    const double per_pair = 200, per_register = 250;
    return (double)pairs * (per_pair + per_register * (double)ds_pieces(rank, DS_WIDEST_REGISTER));
}

double ds_plan_observed_work(size_t rows, size_t pairs, size_t rank)
{
    const double typical_steps = 250;
    return typical_steps * (ds_plan_pairs_work(pairs, rank) + ds_plan_step_work(rows, rank, 0));
}

/* A product with all seeds, or with a share of one. */
static double look_work(size_t rows, double entry_work, const ds_fit_options *options, double share)
{
    return ds_plan_pass_work(rows, entry_work, share * (double)(options->seeds * options->rank));
}

double ds_plan_flat_work(size_t rows, double entry_work, const ds_fit_options *options)
{
    double steps = DS_FLAT_SEARCH_STEPS + TYPICAL_ROUNDS * (double)ds_plan_round_steps(rows);
    double step = (double)options->seeds * ds_plan_step_work(rows, options->rank, 0);

    return steps * (step + look_work(rows, entry_work, options, 1)) +
           look_work(rows, entry_work, options, 0.5);
}

/* What the fast solver takes once it has its sketch, if it polishes for this many rounds. */
static double sketched_work(size_t rows, double entry_work, const ds_fit_options *options, double rounds)
{
    size_t rank = options->rank;
    size_t width = ds_plan_sketch_width(rows, rank);

    ds_search_plan search = ds_plan_search(rows, rank, false);
    double per_seed =
        rounds * (double)ds_plan_round_steps(rows) * ds_plan_step_work(rows, rank, width + rank);
    per_seed += (double)search.steps_on_all * ds_plan_step_work(rows, rank, width);
    for (size_t i = 0; i < search.legs; i++)
        per_seed += (double)search.steps[i] * ds_plan_step_work(search.rows[i], rank, width);

    double looks =
        rounds * look_work(rows, entry_work, options, 1) + look_work(rows, entry_work, options, 0.5);
    return (double)options->seeds * per_seed + looks;
}

double ds_plan_placing_work(size_t rows, size_t columns, const ds_fit_options *options)
{
    const double packing_and_solving = 750;
    double per_anchor = 2 * (double)(columns + options->seeds * options->rank) + packing_and_solving;

    return (double)rows * DS_ANCHORS * per_anchor;
}

static double landmark_sketch_work(size_t core, size_t rank)
{
    const double strip_products = 1.5;
    double strip = (double)core * (double)ds_plan_landmarks(core, rank);

    return strip_products * strip * (DS_STORED_ENTRY_WORK + 2 * (double)ds_plan_sketch_width(core, rank));
}

/* One bandwidth's leg on a shuffled set. */
static double leg_work(size_t core, const ds_fit_options *options, size_t leg)
{
    const double steps_to_measure = 3, share_before_settling = 0.6;
    size_t rank = options->rank;
    ds_search_plan search = ds_plan_search(core, rank, true);

    double steps = (double)search.steps[leg];
    if (leg + 1 == search.legs)
        steps *= share_before_settling;

    double searching = steps * ds_plan_step_work(search.rows[leg], rank, ds_plan_search_width(rank));
    double measuring =
        steps_to_measure * ds_plan_step_work(DS_RACE_ROWS, rank, ds_plan_sketch_width(core, rank));
    return (double)options->seeds * (searching + measuring);
}

double ds_plan_search_work(size_t rows, const ds_fit_options *options, size_t first_leg)
{
    size_t core = DS_MIN(rows, (size_t)DS_CORE);

    double work = first_leg == 0 ? landmark_sketch_work(core, options->rank) : 0;
    for (size_t leg = first_leg; leg < DS_MOST_LEGS; leg++)
        work += leg_work(core, options, leg);
    return work;
}

double ds_plan_race_work(size_t rows, const ds_fit_options *options)
{
    /* The share of the grid that typically takes each leg. A winner's last leg counts as its own. */
    static const double running[DS_MOST_LEGS] = {0.8, 0.5, 0.3, 0.25, 0.2, 0.05};
    size_t core = DS_MIN(rows, (size_t)DS_CORE);

    double work = running[0] * landmark_sketch_work(core, options->rank);
    for (size_t leg = 0; leg < DS_MOST_LEGS; leg++)
        work += running[leg] * leg_work(core, options, leg);
    return (double)options->alpha_count * work;
}

/* Among the networks tried, a higher rank needs a wider kernel before a sketch can stand in for it. */
bool ds_plan_is_flat(double alpha, size_t rank, ds_luck luck)
{
    const double always_below = 0.125, at_rank_one = 0.1, per_decade = 0.15;

    if (alpha < always_below)
        return true;
    return luck == DS_UNLUCKY && alpha < at_rank_one + per_decade * log10((double)rank);
}

double ds_plan_finish_work(size_t rows, size_t columns, const ds_fit_options *options, bool is_flat)
{
    size_t core = DS_MIN(rows, (size_t)DS_CORE);
    size_t width = ds_plan_sketch_width(core, options->rank);
    double placing = ds_plan_placing_work(rows - core, columns, options);
    if (is_flat)
        return placing + ds_plan_flat_work(core, DS_STORED_ENTRY_WORK, options);

    double entry_work = ds_plan_entry_work(core, columns, ds_plan_wanted_tiles(rows, columns, false));
    double steps = (double)ds_plan_search(core, options->rank, true).steps_on_all + DS_STEPS_AFTER_LOOK;
    double stepping = steps * (double)options->seeds * ds_plan_step_work(core, options->rank, width);

    return placing + stepping + ds_plan_pass_work(core, entry_work, (double)width);
}

/* A seed stops after 200 sweeps or else takes over 1,000, and on a narrow kernel it may do either. */
double ds_plan_sweeps(double alpha, ds_luck luck)
{
    static const struct {
        double below, sweeps[2];
    } ranges[] = {{0.175, {150, 500}}, {0.325, {200, 1400}}, {0.375, {300, 1700}}, {0.45, {900, 1800}}};

    for (size_t i = 0; i < DS_COUNT(ranges); i++)
        if (alpha < ranges[i].below)
            return ranges[i].sweeps[luck];
    return DS_USUAL_SWEEPS;
}

/* On the networks tried, the default grid skips α up to 0.2 at once and 0.3 after its sketch, and it stops
 * early from 0.6. */
double ds_plan_alpha_work(size_t rows, double entry_work, const ds_fit_options *options, double alpha,
                          ds_luck luck)
{
    bool narrowest = alpha < 0.25;
    bool narrow = alpha < 0.35;
    bool wide = alpha > 0.55;

    if (options->solver == DS_SOLVER_BSUM)
        return (double)options->seeds * ds_plan_sweeps(alpha, luck) *
               ds_plan_sweep_work(rows, entry_work, options->rank);

    double moments = ds_plan_pass_work(rows, entry_work, 0);
    if (options->may_skip && narrowest)
        return moments;

    double passes = alpha > DS_SHARED_ALPHA ? 1 : 1 + DS_POWER_STEPS;
    double width = (double)ds_plan_sketch_width(rows, options->rank);
    double sketched = moments + passes * ds_plan_pass_work(rows, entry_work, width);
    if (options->may_skip && narrow)
        return sketched;
    if (!options->may_skip && ds_plan_is_flat(alpha, options->rank, luck))
        return sketched + ds_plan_flat_work(rows, entry_work, options);

    double rounds = options->may_skip && wide ? 0.5 : TYPICAL_ROUNDS;
    return sketched + sketched_work(rows, entry_work, options, rounds);
}
