#include "meaning/verdict.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "meaning/chance.h"
#include "meaning/terms.h"
#include "study/names.h"

/* Centres each column and gives it unit length, and returns the extremes of each. A constant one becomes 0.
 */
static ds_extremes *standardise(const ds_fit_record *fit, float *w, ds_arena *arena)
{
    size_t width = fit->width;
    float *means = ds_few(arena, float, width), *scales = ds_few(arena, float, width);
    for (size_t dim = 0; dim < width; dim++) {
        double length = fit->dims[dim].deviation * sqrt((double)fit->rows);
        float scale = (float)(1 / length);

        means[dim] = (float)fit->dims[dim].mean;
        scales[dim] = isfinite(scale) ? scale : 0;
    }

    ds_extremes *extremes = ds_few(arena, ds_extremes, width);
    for (float *row = w; row < w + fit->rows * width; row += width) {
        for (size_t dim = 0; dim < width; dim++) {
            float value = (row[dim] - means[dim]) * scales[dim];

            row[dim] = value;
            extremes[dim].least = DS_MIN(extremes[dim].least, value);
            extremes[dim].most = DS_MAX(extremes[dim].most, value);
        }
    }
    return extremes;
}

static void admit(ds_term best[DS_TERMS_KEPT], ds_term term)
{
    size_t place = DS_TERMS_KEPT - 1;

    for (; place > 0 && best[place - 1].strength < term.strength; place--)
        best[place] = best[place - 1];
    best[place] = term;
}

static void gather_evidence(const ds_candidates *candidates, const float *r, ds_evidence *evidence)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const ds_candidate *candidate = &candidates->list[i];
        ds_term *best = evidence->of[candidate->term.source];
        float weakest = best[DS_TERMS_KEPT - 1].strength;
        if (fabsf(r[i]) <= weakest)
            continue;

        ds_term term = ds_candidate_term(candidate, r[i]);
        if (term.strength > weakest)
            admit(best, term);
    }
}

/* Of two that differ by rounding alone, such as a category and a label that repeats it, the earlier source.
 */
static ds_term strongest(const ds_evidence *evidence)
{
    const float rounding = 1e-5F;
    ds_term best = evidence->of[0][0];

    for (size_t source = 1; source < DS_EVIDENCE_SOURCES; source++) {
        if (evidence->of[source][0].strength > best.strength + rounding)
            best = evidence->of[source][0];
    }
    return best;
}

static bool award_name(const ds_judge *judge, const ds_loadings *loadings, ds_term best, ds_dim_meaning *dim,
                       ds_arena *arena, ds_error *err)
{
    dim->name = "";
    dim->source = DS_FROM_NOTHING;
    dim->strength = NAN;
    if (best.strength < DS_LEAST_STRENGTH)
        return true;

    bool is_earned = false;
    if (!ds_beats_chance(&judge->candidates, loadings, best.strength, &is_earned, err))
        return false;

    if (is_earned) {
        dim->name = ds_term_text(best, judge->sources.images, judge->sources.words, arena);
        dim->source = best.source;
        dim->strength = best.strength;
    }
    return true;
}

static bool keep_directions(const ds_candidates *candidates, const ds_correlations *correlations,
                            ds_verdicts *verdicts, ds_arena *arena, ds_error *err)
{
    size_t features = candidates->feature_count;
    verdicts->directions = ds_new(arena, float, (correlations->width * features), err);
    if (!verdicts->directions)
        return false;

    for (size_t dim = 0; dim < correlations->width; dim++) {
        const float *with_x = correlations->with_x + dim * candidates->columns;
        memcpy(verdicts->directions + dim * features, with_x + candidates->measure_count,
               features * sizeof *with_x);
    }
    return true;
}

bool ds_judge_fit(const ds_judge *judge, const ds_fit_record *fit, float *w, ds_arena *arena,
                  ds_verdicts *verdicts, ds_error *err)
{
    const ds_candidates *candidates = &judge->candidates;
    const ds_extremes *extremes = standardise(fit, w, arena);
    ds_correlations correlations;
    if (!ds_candidates_correlate(candidates, w, fit->width, arena, &correlations, err))
        return false;

    verdicts->dims = ds_few(arena, ds_dim_meaning, fit->width);
    verdicts->evidence = ds_few(arena, ds_evidence, fit->width);
    if (!ds_shares_measure(&judge->shares, candidates, w, &correlations, verdicts->dims, arena, err))
        return false;

    for (size_t dim = 0; dim < fit->width; dim++) {
        ds_loadings loadings = {w + dim, fit->width, extremes[dim], fit->dims[dim].hash};
        ds_dim_meaning *meaning = &verdicts->dims[dim];

        gather_evidence(candidates, correlations.r + dim * candidates->count, &verdicts->evidence[dim]);
        if (!award_name(judge, &loadings, strongest(&verdicts->evidence[dim]), meaning, arena, err))
            return false;

        bool is_constant = extremes[dim].most == extremes[dim].least;
        if (is_constant) {
            meaning->look_share = NAN;
            meaning->meaning_share = NAN;
        }
    }

    return keep_directions(candidates, &correlations, verdicts, arena, err);
}
