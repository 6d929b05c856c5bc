/* Means over repeats, in two passes of one image at a time: the first finds the sites that have NaN and the
 * reliability of the others, and the second writes the means. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "import/neural/neural.h"

/* A running mean and sum of squares about it (Welford 1962). */
typedef struct {
    double mean, squares;
} moments;

/* One recording's sums; the arrays are per site. */
typedef struct {
    ds_recording_record *recording;
    moments *image; /* over the repeats of the image at hand */
    size_t repeats;
    uint32_t run;

    moments *means;  /* over the images' means */
    double *noise;   /* squares within images */
    size_t trials;   /* that were used */
    double inverses; /* the sum over images of 1 / repeats */

    size_t *kept, kept_count; /* the sites without NaN */
    ds_blob_writer *writer;
} tally;

typedef struct {
    ds_neural *neural;
    tally *tallies;
    void *elements;
    double *values; /* a row of the array, or of a recording */
} averaging;

static void add_value(moments *m, double value, size_t count)
{
    double step = value - m->mean;
    m->mean += step / (double)count;
    m->squares += step * (value - m->mean);
}

/* A trial that is NaN at all of a recording's sites was not recorded there, and drops none of them. */
static void add_trial(tally *t, const ds_neural_trial *trial, const double *row)
{
    const ds_recording_record *recording = t->recording;
    size_t site = 0;
    while (site < recording->site_count && isnan(row[recording->sites[site]]))
        site++;
    if (site == recording->site_count)
        return;
    if (!t->repeats++) {
        memset(t->image, 0, recording->site_count * sizeof *t->image);
        t->run = trial->run;
    }
    for (site = 0; site < recording->site_count; site++)
        add_value(&t->image[site], row[recording->sites[site]], t->repeats);
}

typedef bool image_step(averaging *a, tally *t, size_t image, ds_error *err);

static bool for_each_image(averaging *a, image_step *step, ds_progress progress, ds_error *err)
{
    const ds_neural *neural = a->neural;
    ds_array *array = neural->array;
    for (size_t i = 0; i < neural->trial_count; i++) {
        const ds_neural_trial *trial = &neural->trials[i];
        bool last = i + 1 == neural->trial_count || trial[1].image != trial->image;
        if (!ds_array_read(array, trial->row, 1, a->elements, err) ||
            !ds_progress_report(&progress, (double)i / (double)neural->trial_count, err, "reading"))
            return false;
        ds_dtype_to_double(array->type, a->elements, array->columns, a->values);
        for (size_t r = 0; r < neural->count; r++)
            add_trial(&a->tallies[r], trial, a->values);
        for (tally *t = a->tallies; last && t < a->tallies + neural->count; t++) {
            if (t->repeats && !step(a, t, trial->image, err))
                return false;
            t->repeats = 0;
        }
    }
    return ds_array_verify(array, err);
}

static bool survey(averaging *a, tally *t, size_t image, ds_error *err)
{
    ds_recording_record *recording = t->recording;
    size_t row = recording->rows++;
    if (!(recording->images =
              ds_arena_grow(&a->neural->arena, recording->images, row, sizeof(uint32_t), err)) ||
        !(recording->runs = ds_arena_grow(&a->neural->arena, recording->runs, row, sizeof(uint32_t), err)))
        return false;
    recording->images[row] = (uint32_t)image;
    recording->runs[row] = t->run;
    t->trials += t->repeats;
    t->inverses += 1 / (double)t->repeats;
    for (size_t site = 0; site < recording->site_count; site++) {
        add_value(&t->means[site], t->image[site].mean, recording->rows);
        t->noise[site] += t->image[site].squares;
    }
    return true;
}

/* The share of the variance of the images' means that is not trial noise. With equal repeats this is
 * ICC(1,k) (Shrout and Fleiss 1979), which split-half with the Spearman-Brown correction estimates. */
static double reliability_of(const tally *t, size_t site)
{
    double images = (double)t->recording->rows;
    double noise = t->noise[site] / ((double)t->trials - images) * t->inverses / images;
    double total = t->means[site].squares / (images - 1);
    return total > noise ? 1 - noise / total : 0;
}

static void judge_sites(const ds_neural *neural, tally *t)
{
    ds_recording_record *recording = t->recording;
    for (size_t site = 0; recording->rows && site < recording->site_count; site++) {
        if (!isfinite(t->means[site].squares + t->noise[site]))
            continue;
        t->kept[t->kept_count++] = site;
        if (!neural->reliability_given && t->trials > recording->rows)
            recording->reliability[site] = reliability_of(t, site);
    }
}

static bool write_means(averaging *a, tally *t, size_t image, ds_error *err)
{
    (void)image;
    size_t size = t->kept_count * sizeof *a->values;
    for (size_t i = 0; i < t->kept_count; i++)
        a->values[i] = t->image[t->kept[i]].mean;
    t->recording->made.inputs = ds_hash_bytes(t->recording->made.inputs, a->values, size);
    return !t->writer || ds_blob_append(t->writer, a->values, size, err);
}

static bool write_all(averaging *a, ds_error *err)
{
    const ds_neural *neural = a->neural;
    bool ok = true;
    for (tally *t = a->tallies; ok && t < a->tallies + neural->count; t++)
        ok = neural->import->array.dry_run || !t->kept_count ||
             (t->writer = ds_blob_begin(neural->store, err));
    ok = ok && for_each_image(a, write_means, ds_progress_part(neural->progress, 0.5, 1), err);
    for (tally *t = a->tallies; t < a->tallies + neural->count; t++)
        if (t->writer)
            ok = ds_blob_end(t->writer, ok, &t->recording->values, err) && ok;
    return ok;
}

/* Runs that only repeat images have no rows, so the others are numbered anew. One run alone makes no folds.
 */
static bool number_runs(ds_neural *neural, ds_recording_record *recording, ds_error *err)
{
    uint32_t *numbers = ds_new(&neural->arena, uint32_t, neural->run_count + 1, err), used = 0;
    for (size_t row = 0; numbers && row < recording->rows; row++) {
        uint32_t *number = &numbers[recording->runs[row]];
        *number = *number ? *number : ++used;
        recording->runs[row] = *number - 1;
    }
    recording->run_count = used > 1 ? used : 0;
    if (used == 1 && neural->run_count > 1)
        ds_note(neural->progress,
                "every image is first shown in the same run, so there can be no folds by run");
    return numbers;
}

static void report_losses(const ds_neural *neural, const tally *t)
{
    const ds_recording_record *recording = t->recording;
    ds_buffer name = {0};
    ds_buffer_format(&name, "%s%s%s%s%s", neural->array->name, *recording->subject ? ", " : "",
                     recording->subject, *recording->region ? ", " : "", recording->region);
    size_t first = 0;
    while (first < t->kept_count && t->kept[first] == first)
        first++;
    if (t->kept_count < recording->site_count)
        ds_warn(neural->progress,
                "%s: dropped %s of %s sites for NaN or infinite values (column %u is the first)",
                ds_buffer_string(&name), ds_count_text(recording->site_count - t->kept_count).text,
                ds_count_text(recording->site_count).text, recording->sites[first]);
    if (t->kept_count && t->trials < neural->trial_count)
        ds_warn(neural->progress, "%s: left out %s of %s rows that are NaN at every site",
                ds_buffer_string(&name), ds_count_text(neural->trial_count - t->trials).text,
                ds_count_text(neural->trial_count).text);
    ds_buffer_free(&name);
}

static bool finish(averaging *a, ds_error *err)
{
    ds_neural *neural = a->neural;
    size_t count = 0;
    for (const tally *t = a->tallies; t < a->tallies + neural->count; t++) {
        ds_recording_record *recording = t->recording;
        report_losses(neural, t);
        for (size_t i = 0; i < t->kept_count; i++) {
            recording->sites[i] = recording->sites[t->kept[i]];
            recording->reliability[i] = recording->reliability[t->kept[i]];
        }
        recording->site_count = t->kept_count;
        if (!t->kept_count)
            continue;
        if (!number_runs(neural, recording, err))
            return false;
        neural->recordings[count++] = *recording;
    }
    neural->count = count;
    return true;
}

static bool start(averaging *a, ds_error *err)
{
    ds_neural *neural = a->neural;
    ds_arena *arena = &neural->arena;
    a->tallies = ds_new(arena, tally, neural->count, err);
    a->elements = ds_arena_alloc(arena, neural->array->columns, ds_dtype_size(neural->array->type), err);
    a->values = ds_new(arena, double, neural->array->columns, err);
    bool ok = a->tallies && a->elements && a->values;
    for (size_t i = 0; ok && i < neural->count; i++) {
        size_t sites = neural->recordings[i].site_count;
        tally *t = &a->tallies[i];
        *t = (tally){.recording = &neural->recordings[i],
                     .image = ds_new(arena, moments, sites, err),
                     .means = ds_new(arena, moments, sites, err),
                     .noise = ds_new(arena, double, sites, err),
                     .kept = ds_new(arena, size_t, sites, err)};
        ok = t->image && t->means && t->noise && t->kept;
    }
    return ok;
}

bool ds_neural_average(ds_neural *neural, ds_error *err)
{
    averaging a = {.neural = neural};
    if (!start(&a, err) || !for_each_image(&a, survey, ds_progress_part(neural->progress, 0, 0.5), err))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < neural->count; i++) {
        judge_sites(neural, &a.tallies[i]);
        kept += a.tallies[i].kept_count;
    }
    if (!kept)
        return ds_fail(err,
                       "every site of %s has NaN or infinite values; fill them in, or leave out their rows",
                       neural->array->name);
    return write_all(&a, err) && finish(&a, err);
}
