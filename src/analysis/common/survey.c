#include "analysis/common/survey.h"

#include <math.h>

#include "analysis/common/across.h"
#include "analysis/common/kinship.h"
#include "analysis/common/pairs.h"
#include "base/pages.h"
#include "base/random.h"
#include "math/linkage.h"
#include "method/pair.h"

/* At least so many shuffled pairs, in all, stand behind a chance level. */
enum { SHUFFLED_PAIRS = 200 };
static const double GOLDEN_RATIO = 1.618033988749895;
/* How far the work is when the cosines are known, and when the scores are. */
static const double COMPARED = 0.6, SCORED = 0.95;

typedef struct {
    ds_run *run;
    ds_survey *survey;
    const float *triangle;
    double *scores;           /* per dimension */
    ds_survey_counts *counts; /* per model */
    ds_moments by_chance;
} surveyor;

static double cosine(const surveyor *s, size_t i, size_t j)
{
    if (i == j)
        return 1;
    return s->triangle[ds_triangle_at(DS_MAX(i, j), DS_MIN(i, j))];
}

static void copy_cosines(const surveyor *s, size_t m, size_t other, double *out)
{
    const size_t *first = s->run->first_dim;
    for (size_t i = first[m]; i < first[m + 1]; i++)
        for (size_t j = first[other]; j < first[other + 1]; j++)
            *out++ = cosine(s, i, j);
}

static bool start_meetings(const ds_run *run, size_t m, ds_meeting *meeting, ds_arena *arena, ds_error *err)
{
    size_t widest = run->widest;
    *meeting = (ds_meeting){.width = run->models[m]->fit->width, .room = ds_few(arena, double, widest)};
    meeting->cosines = ds_new(arena, double, (widest * widest), err);
    meeting->gram = ds_new(arena, double, (widest * widest), err);
    meeting->nnls = ds_nnls_new(widest, arena, err);
    return meeting->cosines && meeting->gram && meeting->nnls;
}

/* `meeting` has its cosines already. Once centred, a constant dimension has nothing to explain. */
static void meet(const surveyor *s, size_t m, size_t source, ds_meeting *meeting, double *scores,
                 ds_survey_counts *counts)
{
    meeting->source_width = s->run->models[source]->fit->width;
    copy_cosines(s, source, source, meeting->gram);
    s->survey->score(meeting, scores, counts);

    for (size_t k = 0; s->survey->centred && k < meeting->width; k++)
        if (ds_is_constant(&s->run->models[m]->fit->dims[k]))
            scores[k] = NAN;
}

static bool score_model(void *context, size_t m, ds_arena *arena, ds_error *err)
{
    const surveyor *s = context;
    ds_meeting meeting;
    if (!start_meetings(s->run, m, &meeting, arena, err))
        return false;

    const ds_run *run = s->run;
    double *weights = ds_few(arena, double, run->model_count);
    double *means = s->scores + run->first_dim[m];
    bool has_peers = ds_run_peer_weights(run, m, NULL, weights);
    for (size_t k = 0; k < meeting.width; k++)
        means[k] = has_peers ? 0 : NAN;

    double *scores = ds_few(arena, double, meeting.width);
    for (size_t o = 0; o < run->model_count; o++) {
        if (weights[o] == 0)
            continue;

        copy_cosines(s, m, o, meeting.cosines);
        meet(s, m, o, &meeting, scores, &s->counts[m]);
        for (size_t k = 0; k < meeting.width; k++)
            means[k] += weights[o] * scores[k];
    }
    return true;
}

/* W with columns of length 1, or of 0 where they have none. */
static bool read_unit_columns(const surveyor *s, size_t m, float *w, ds_unit_columns *columns)
{
    const ds_fit_record *fit = s->run->models[m]->fit;
    *columns = (ds_unit_columns){fit->rows, fit->width, w};
    return ds_read_unit_rows(s->run, m, s->survey->centred, 0, fit->rows, w);
}

static void draw_order(uint32_t *order, size_t rows, ds_random *random)
{
    for (uint32_t row = 0; row < rows; row++)
        order[row] = row;
    ds_random_shuffle(random, order, rows);
}

/* The model at which the weights add up to `share`. */
static size_t source_at(const double *weights, size_t count, double share)
{
    size_t last = 0;
    for (size_t o = 0; o < count && share >= 0; o++) {
        if (weights[o] > 0)
            last = o;
        share -= weights[o];
    }
    return last;
}

/* The room that all shuffles share. */
typedef struct {
    float *own, *other;
    uint32_t *order;
    ds_matcher matcher;
} shuffler;

static bool start_shuffler(const ds_run *run, shuffler *room, ds_arena *arena)
{
    size_t rows = run->study->images->count;
    room->own = ds_new(arena, float, (rows * run->widest), run->err);
    room->other = ds_new(arena, float, (rows * run->widest), run->err);
    room->order = ds_new(arena, uint32_t, rows, run->err);
    if (!room->own || !room->other || !room->order)
        return false;

    ds_ask_for_large_pages(room->other, rows * run->widest * sizeof *room->other);
    return ds_matcher_start(&room->matcher, run->widest, arena, run->err);
}

static bool shuffle_against(surveyor *s, size_t m, size_t draws, shuffler *room, ds_arena *arena)
{
    ds_run *run = s->run;
    double *weights = ds_few(arena, double, run->model_count);
    if (!ds_run_pools_model(run, m) || !ds_run_peer_weights(run, m, NULL, weights))
        return true;

    ds_meeting meeting;
    ds_unit_columns own, other;
    if (!start_meetings(run, m, &meeting, arena, run->err) || !read_unit_columns(s, m, room->own, &own))
        return false;

    /* Sources are taken at even steps, from a start that differs from one model to the next. */
    double start = fmod((double)m * GOLDEN_RATIO, 1);
    ds_random random = ds_random_start(0, m);
    double *scores = ds_few(arena, double, meeting.width);
    size_t in_hand = DS_NONE;
    for (size_t draw = 0; draw < draws; draw++) {
        size_t source = source_at(weights, run->model_count, (start + (double)draw) / (double)draws);
        if (draw == 0 || source != in_hand) {
            if (!read_unit_columns(s, source, room->other, &other))
                return false;
            in_hand = source;
        }

        draw_order(room->order, own.rows, &random);
        ds_matcher_compare(&room->matcher, &own, &other, room->order);
        for (size_t i = 0; i < own.width * other.width; i++)
            meeting.cosines[i] = room->matcher.cosines[i];

        meet(s, m, source, &meeting, scores, &s->survey->chance_counts);
        for (size_t k = 0; k < meeting.width; k++)
            ds_moments_add(&s->by_chance, scores[k]);
    }
    return true;
}

static bool find_chance(surveyor *s, const ds_progress *progress, ds_arena *scratch)
{
    const ds_run *run = s->run;
    size_t pooled = 0;
    for (size_t m = 0; m < run->model_count; m++)
        pooled += ds_run_pools_model(run, m);
    size_t draws = 1 + SHUFFLED_PAIRS / DS_MAX(pooled, (size_t)1);

    shuffler room;
    if (!start_shuffler(run, &room, scratch))
        return false;

    for (size_t m = 0; m < run->model_count; m++) {
        if (!ds_progress_report(progress, (double)m / (double)run->model_count, run->err, "shuffling images"))
            return false;

        ds_arena arena = {0};
        bool ok = shuffle_against(s, m, draws, &room, &arena);
        ds_arena_free(&arena);
        if (!ok)
            return false;
    }
    return true;
}

static bool survey_all(surveyor *s, ds_arena *scratch)
{
    ds_run *run = s->run;
    size_t floats = ds_triangle_at(run->dim_count, 0) + run->study->images->count * (2 * run->widest + 1);
    if (!ds_run_check_memory(run, (double)floats * sizeof(float), "choose fewer models with --where"))
        return false;

    ds_progress comparing = ds_progress_part(run->resources.progress, 0, COMPARED);
    s->triangle = ds_run_cosines(run, s->survey->centred, 1, &comparing, scratch);
    if (!s->triangle)
        return false;

    ds_progress scoring = ds_progress_part(run->resources.progress, COMPARED, SCORED);
    if (!ds_run_tasks(run, run->model_count, score_model, s, &scoring, "scoring dimensions"))
        return false;

    ds_progress shuffling = ds_progress_part(run->resources.progress, SCORED, 1);
    return find_chance(s, &shuffling, scratch);
}

bool ds_run_survey(ds_run *run, ds_survey *survey, ds_rival *rival)
{
    if (!ds_run_need_peers(run))
        return false;

    surveyor s = {.run = run,
                  .survey = survey,
                  .scores = ds_few(run->arena, double, run->dim_count),
                  .counts = ds_few(run->arena, ds_survey_counts, run->model_count)};
    ds_arena scratch = {0};
    bool ok = survey_all(&s, &scratch);
    ds_arena_free(&scratch);
    if (!ok)
        return false;

    for (size_t m = 0; m < run->model_count; m++)
        for (size_t i = 0; ds_run_pools_model(run, m) && i < DS_SURVEY_COUNTS; i++)
            survey->counts.of[i] += s.counts[m].of[i];
    rival->scores = s.scores;
    rival->chance = ds_moments_mean(s.by_chance);
    return true;
}
