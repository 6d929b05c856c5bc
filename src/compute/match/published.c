/* Tells the user how new scores compare with those that a release came with. */
#include "store/published.h"

#include <math.h>

#include "base/small.h"
#include "compute/match/workers.h"
#include "table/stats.h"

typedef struct {
    double *ours, *theirs;
    size_t count;
    double total_gap, largest_gap;
} comparison;

static void add_model(comparison *all, const ds_scores_record *scores, const ds_published_record *published)
{
    for (size_t k = 0; k < scores->width; k++) {
        double gap = fabs(scores->universality[k] - published->universality[k]);
        if (isnan(gap))
            continue;

        all->ours[all->count] = scores->universality[k];
        all->theirs[all->count] = published->universality[k];
        all->count++;
        all->total_gap += gap;
        all->largest_gap = fmax(all->largest_gap, gap);
    }
}

/* Over the models whose embedding is still the published one. */
static bool gather(const ds_match_plan *plan, const ds_scores_record *records, comparison *all,
                   ds_arena *arena, ds_error *err)
{
    for (const ds_scores_record *scores = records; scores < records + plan->count; scores++) {
        if (!scores->width)
            continue;

        ds_published_record *published = NULL;
        if (!ds_record_get(plan->study.store, &ds_published_type, scores->key, arena, &published, err))
            return false;

        if (published && published->fit == scores->fit && published->width == scores->width)
            add_model(all, scores, published);
    }
    return true;
}

bool ds_match_compare_with_published(const ds_match_plan *plan, const ds_scores_record *records,
                                     const ds_progress *progress, ds_error *err)
{
    ds_arena arena = {0};
    size_t dims = plan->count * plan->widest;
    comparison all = {.ours = ds_few(&arena, double, dims), .theirs = ds_few(&arena, double, dims)};

    bool ok = gather(plan, records, &all, &arena, err);
    if (ok && all.count > 0)
        ds_note(
            progress,
            "published universality of %s dimensions: mean absolute difference %.4f, largest %.4f, r = %.4f",
            ds_count_text(all.count).text, all.total_gap / (double)all.count, all.largest_gap,
            ds_pearson(all.ours, all.theirs, all.count).r);

    ds_arena_free(&arena);
    return ok;
}
