/* Means over repeats, in two passes of one image at a time: the first finds the sites that have NaN and the
 * reliability of the others, and the second writes the means. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/small.h"
#include "base/text.h"
#include "import/neural/neural.h"

/* What NetCDF has where nothing was written, as float32 or float64. */
#define NETCDF_FILL_VALUE 0x1.ep122

/* A running mean and sum of squares about it (Welford 1962). */
typedef struct {
    double mean, squares;
} moments;

/* One recording's sums; the arrays are per site. */
typedef struct {
    ds_recording_record *recording;

    /* Of the image at hand. */
    moments *image;
    size_t repeats;
    uint32_t run;

    /* Over the images. */
    moments *means;
    double *noise;          /* squares within images */
    size_t trials;          /* that were used */
    double inverse_repeats; /* the sum of 1 / repeats */

    size_t *kept, kept_count; /* the sites without NaN */
    ds_blob_writer *writer;
} tally;

typedef struct {
    ds_neural *neural;
    tally *tallies;
    void *elements;
    double *values; /* a row of the array, or of a recording */
} averaging;

/* `count` includes the new value. */
static void add_value(moments *sums, double value, size_t count)
{
    double step = value - sums->mean;
    sums->mean += step / (double)count;
    sums->squares += step * (value - sums->mean);
}

/* A trial that is NaN at all of a recording's sites was not recorded there, and drops none of them. */
static bool was_recorded(const ds_recording_record *recording, const double *responses)
{
    for (size_t site = 0; site < recording->site_count; site++)
        if (!isnan(responses[recording->sites[site]]))
            return true;
    return false;
}

static void add_trial(tally *sums, uint32_t run, const double *responses)
{
    const ds_recording_record *recording = sums->recording;
    if (!was_recorded(recording, responses))
        return;

    if (!sums->repeats) {
        memset(sums->image, 0, recording->site_count * sizeof *sums->image);
        sums->run = run;
    }
    sums->repeats++;
    for (size_t site = 0; site < recording->site_count; site++)
        add_value(&sums->image[site], responses[recording->sites[site]], sums->repeats);
}

static bool add_row(averaging *work, const ds_neural_trial *trial, ds_error *err)
{
    ds_array *array = work->neural->array;
    if (!ds_array_read(array, trial->row, 1, work->elements, err))
        return false;
    ds_dtype_to_double(array->type, work->elements, array->columns, work->values);
    for (size_t i = 0; i < array->columns; i++)
        if (work->values[i] == NETCDF_FILL_VALUE)
            work->values[i] = NAN;

    size_t sites = array->columns / array->repeats;
    for (size_t repeat = 0; repeat < array->repeats; repeat++)
        for (size_t i = 0; i < work->neural->count; i++)
            add_trial(&work->tallies[i], trial->run, work->values + repeat * sites);
    return true;
}

typedef bool image_step(averaging *work, tally *sums, size_t image, ds_error *err);

static bool for_each_image(averaging *work, image_step *step, ds_progress progress, ds_error *err)
{
    const ds_neural *neural = work->neural;
    for (size_t i = 0; i < neural->trial_count; i++) {
        const ds_neural_trial *trial = &neural->trials[i];
        if (!ds_progress_report(&progress, (double)i / (double)neural->trial_count, err, "reading"))
            return false;
        if (!add_row(work, trial, err))
            return false;

        bool image_goes_on = i + 1 < neural->trial_count && trial[1].image == trial->image;
        if (image_goes_on)
            continue;
        for (tally *sums = work->tallies; sums < work->tallies + neural->count; sums++) {
            if (sums->repeats && !step(work, sums, trial->image, err))
                return false;
            sums->repeats = 0;
        }
    }
    return ds_array_verify(neural->array, err);
}

static bool survey_image(averaging *work, tally *sums, size_t image, ds_error *err)
{
    ds_recording_record *recording = sums->recording;
    ds_arena *arena = &work->neural->arena;
    size_t row = recording->rows;
    recording->images = ds_arena_grow(arena, recording->images, row, sizeof *recording->images, err);
    recording->runs = ds_arena_grow(arena, recording->runs, row, sizeof *recording->runs, err);
    if (!recording->images || !recording->runs)
        return false;
    recording->images[row] = (uint32_t)image;
    recording->runs[row] = sums->run;
    recording->rows++;

    sums->trials += sums->repeats;
    sums->inverse_repeats += 1 / (double)sums->repeats;
    for (size_t site = 0; site < recording->site_count; site++) {
        add_value(&sums->means[site], sums->image[site].mean, recording->rows);
        sums->noise[site] += sums->image[site].squares;
    }
    return true;
}

/* The share of the variance of the images' means that is not trial noise. With equal repeats this is
 * ICC(1,k) (Shrout and Fleiss 1979), which split-half with the Spearman-Brown correction estimates. */
static double reliability_of(const tally *sums, size_t site)
{
    double images = (double)sums->recording->rows;
    double trial_variance = sums->noise[site] / ((double)sums->trials - images);
    double noise = trial_variance * sums->inverse_repeats / images;
    double total = sums->means[site].squares / (images - 1);
    return total > noise ? 1 - noise / total : 0;
}

static void judge_sites(const ds_neural *neural, tally *sums)
{
    ds_recording_record *recording = sums->recording;
    if (!recording->rows)
        return;

    bool has_repeats = sums->trials > recording->rows;
    for (size_t site = 0; site < recording->site_count; site++) {
        if (!isfinite(sums->means[site].squares + sums->noise[site]))
            continue;
        sums->kept[sums->kept_count++] = site;
        if (has_repeats && !neural->reliability_given)
            recording->reliability[site] = reliability_of(sums, site);
    }
}

static bool write_image(averaging *work, tally *sums, size_t image, ds_error *err)
{
    for (size_t i = 0; i < sums->kept_count; i++)
        work->values[i] = sums->image[sums->kept[i]].mean;
    if (work->neural->order_check && sums == work->tallies)
        ds_order_check_offer(work->neural->order_check, image, work->values, sums->kept_count);

    size_t size = sums->kept_count * sizeof *work->values;
    sums->recording->made.inputs = ds_hash_bytes(sums->recording->made.inputs, work->values, size);
    return !sums->writer || ds_blob_append(sums->writer, work->values, size, err);
}

static bool begin_blobs(averaging *work, ds_error *err)
{
    const ds_neural *neural = work->neural;
    for (tally *sums = work->tallies; sums < work->tallies + neural->count; sums++) {
        if (neural->import->array.dry_run || !sums->kept_count)
            continue;
        sums->writer = ds_blob_begin(neural->store, err);
        if (!sums->writer)
            return false;
    }
    return true;
}

static bool write_means(averaging *work, ds_error *err)
{
    const ds_neural *neural = work->neural;
    bool ok = begin_blobs(work, err);
    if (ok)
        ok = for_each_image(work, write_image, ds_progress_part(neural->progress, 0.5, 1), err);

    for (tally *sums = work->tallies; sums < work->tallies + neural->count; sums++)
        if (sums->writer)
            ok = ds_blob_end(sums->writer, ok, &sums->recording->values, err);
    return ok;
}

/* Runs that only repeat images have no rows, so the others are numbered anew. One run alone makes no folds.
 */
static bool number_runs(ds_neural *neural, ds_recording_record *recording, ds_error *err)
{
    /* From 1, so that 0 is a run that has not been met. */
    uint32_t *numbers = ds_new(&neural->arena, uint32_t, neural->run_count + 1, err);
    if (!numbers)
        return false;

    uint32_t used = 0;
    for (size_t row = 0; row < recording->rows; row++) {
        uint32_t run = recording->runs[row];
        if (!numbers[run])
            numbers[run] = ++used;
        recording->runs[row] = numbers[run] - 1;
    }

    recording->run_count = used > 1 ? used : 0;
    if (used == 1 && neural->run_count > 1)
        ds_note(neural->progress,
                "every image is first shown in the same run, so there can be no folds by run");
    return true;
}

static void report_losses(ds_neural *neural, const tally *sums)
{
    const ds_recording_record *recording = sums->recording;
    const char *name = neural->array->name;
    if (*recording->subject)
        name = ds_format(&neural->arena, "%s, %s", name, recording->subject);
    if (*recording->region)
        name = ds_format(&neural->arena, "%s, %s", name, recording->region);

    size_t first_dropped = 0;
    while (first_dropped < sums->kept_count && sums->kept[first_dropped] == first_dropped)
        first_dropped++;
    if (sums->kept_count < recording->site_count)
        ds_warn(neural->progress,
                "%s: dropped %s of %s sites for NaN or infinite values (column %u is the first)", name,
                ds_count_text(recording->site_count - sums->kept_count).text,
                ds_count_text(recording->site_count).text, recording->sites[first_dropped]);

    size_t offered = neural->trial_count * neural->array->repeats;
    if (sums->kept_count && sums->trials < offered)
        ds_warn(neural->progress, "%s: left out %s of %s %s that are NaN at every site", name,
                ds_count_text(offered - sums->trials).text, ds_count_text(offered).text,
                neural->array->repeats > 1 ? "repeats" : "rows");
}

/* Takes out the sites, and the recordings, that were dropped. */
static bool keep_the_rest(averaging *work, ds_error *err)
{
    ds_neural *neural = work->neural;
    size_t count = 0;
    for (const tally *sums = work->tallies; sums < work->tallies + neural->count; sums++) {
        report_losses(neural, sums);
        if (!sums->kept_count)
            continue;

        ds_recording_record *recording = sums->recording;
        for (size_t i = 0; i < sums->kept_count; i++) {
            recording->sites[i] = recording->sites[sums->kept[i]];
            recording->reliability[i] = recording->reliability[sums->kept[i]];
        }
        recording->site_count = sums->kept_count;

        if (!number_runs(neural, recording, err))
            return false;
        neural->recordings[count++] = *recording;
    }

    neural->count = count;
    return true;
}

static bool allocate(averaging *work, ds_error *err)
{
    ds_neural *neural = work->neural;
    ds_arena *arena = &neural->arena;
    work->elements = ds_arena_alloc(arena, neural->array->columns, ds_dtype_size(neural->array->type), err);
    work->values = ds_new(arena, double, neural->array->columns, err);
    if (!work->elements || !work->values)
        return false;

    work->tallies = ds_few(arena, tally, neural->count);
    for (size_t i = 0; i < neural->count; i++) {
        tally *sums = &work->tallies[i];
        size_t sites = neural->recordings[i].site_count;
        sums->recording = &neural->recordings[i];
        sums->image = ds_new(arena, moments, sites, err);
        sums->means = ds_new(arena, moments, sites, err);
        sums->noise = ds_new(arena, double, sites, err);
        sums->kept = ds_new(arena, size_t, sites, err);
        if (!sums->image || !sums->means || !sums->noise || !sums->kept)
            return false;
    }
    return true;
}

bool ds_neural_average(ds_neural *neural, ds_error *err)
{
    averaging work = {.neural = neural};
    if (!allocate(&work, err))
        return false;
    if (!for_each_image(&work, survey_image, ds_progress_part(neural->progress, 0, 0.5), err))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < neural->count; i++) {
        judge_sites(neural, &work.tallies[i]);
        kept += work.tallies[i].kept_count;
    }
    if (!kept)
        return ds_fail(err,
                       "every site of %s has NaN or infinite values; fill them in, or leave out their rows",
                       neural->array->name);

    return write_means(&work, err) && keep_the_rest(&work, err);
}
