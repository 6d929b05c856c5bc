/* The columns of a recording: which are wanted, whose they are, and how reliable they are said to be. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/small.h"
#include "base/text.h"
#include "base/unicode.h"
#include "import/neural/neural.h"

/* Of two spellings of a tag, the one without a stray dot or a wide character, even if it comes later. */
static const char *plainer(const char *known, const char *other)
{
    return strlen(other) < strlen(known) ? other : known;
}

bool ds_neural_assign_site(ds_neural *neural, ds_neural_sites *sites, size_t site, const char *subject,
                           const char *region, ds_error *err)
{
    size_t owner = 0;
    for (; owner < neural->count; owner++) {
        const ds_recording_record *recording = &neural->recordings[owner];
        if (ds_same_tag(recording->subject, subject) && ds_same_tag(recording->region, region))
            break;
    }
    if (owner == DS_RECORDING_LIMIT)
        return ds_fail(err, "past the limit of %s subjects' regions", ds_count_text(DS_RECORDING_LIMIT).text);
    if (owner == neural->count)
        ds_append(&neural->arena, neural->recordings, neural->count,
                  (ds_recording_record){.subject = subject, .region = region});

    ds_recording_record *recording = &neural->recordings[owner];
    recording->subject = plainer(recording->subject, subject);
    recording->region = plainer(recording->region, region);
    recording->site_count++;
    sites->owner[site] = owner;
    sites->chosen++;
    return true;
}

static bool assign_range(ds_neural *neural, ds_neural_sites *sites, const char *range, ds_error *err)
{
    char *before = ds_copy_text(&neural->arena, range);
    const char *after = ds_text_cut(before, ":");
    uint64_t first = 0;
    uint64_t end = sites->count;
    if ((*before && !ds_parse_count(before, &first)) || (*after && !ds_parse_count(after, &end)))
        return ds_fail_usage(err, "--sites %s is neither a file nor a range such as 512:832", range);
    if (first >= end || end > sites->count)
        return ds_fail(
            err,
            "--sites %s is empty, or not within the %s columns of %s; A:B counts from 0 and leaves out B",
            range, ds_count_text(sites->count).text, neural->array->name);

    const char *subject = neural->import->subject ? neural->import->subject : "";
    const char *region = neural->import->region ? neural->import->region : "";
    for (size_t site = first; site < end; site++)
        if (!ds_neural_assign_site(neural, sites, site, subject, region, err))
            return false;
    return true;
}

static bool assign_by_file(ds_neural *neural, ds_neural_sites *sites, const char *path, ds_error *err)
{
    static const ds_column_role roles[] = {DS_ROLE_SUBJECT, DS_ROLE_REGION, DS_ROLE_SITE, DS_ROLE_RELIABILITY,
                                           DS_ROLE_COUNT};
    const char *headings = ds_format(&neural->arena, "%s|%s|%s", ds_role_headings(DS_ROLE_REGION),
                                     ds_role_headings(DS_ROLE_SUBJECT), ds_role_headings(DS_ROLE_SITE));
    const ds_sheet *sheet = ds_sheet_read(path, headings, &neural->arena, err);
    if (!sheet)
        return false;
    if (!sheet->row_count)
        return ds_fail(err, "%s lists no sites", path);

    ds_role_table table = ds_role_table_of(sheet, roles, &neural->choices, &neural->arena);
    return ds_neural_assign_by_table(neural, sites, &table, err);
}

/* Brain-Score's assemblies, for one, have each site's region and animal beside the responses. */
static bool assign_by_own_lists(ds_neural *neural, ds_neural_sites *sites, ds_error *err)
{
    static const ds_column_role roles[] = {DS_ROLE_SUBJECT, DS_ROLE_REGION, DS_ROLE_COUNT};
    ds_array_lists lists;
    if (!ds_array_find_column_lists(neural->array, &lists, err))
        return false;
    const ds_sheet *sheet = ds_sheet_of_lists(neural->array->name, &lists, sites->count, &neural->arena, err);
    if (!sheet)
        return false;

    ds_role_table table = ds_role_table_of(sheet, roles, &neural->choices, &neural->arena);
    table.is_in_file = true;
    return ds_neural_assign_by_table(neural, sites, &table, err);
}

/* The mean of the finite ones among `count` values that are `stride` apart. */
static bool average_splits(const double *values, size_t count, size_t stride, double *mean, ds_error *err)
{
    double sum = 0;
    size_t finite = 0;
    for (size_t split = 0; split < count; split++) {
        double value = values[split * stride];
        if (value > DS_MOST_RELIABLE)
            return ds_fail(err, "it has the reliability %g; give fractions up to 1, and no other columns",
                           value);
        if (isfinite(value)) {
            sum += value;
            finite++;
        }
    }

    *mean = finite ? sum / (double)finite : NAN;
    return true;
}

/* Either axis may be that of the sites: all of the file's, or only the chosen ones. */
static bool take_reliabilities(const ds_neural *neural, ds_neural_sites *sites, ds_array *given,
                               ds_arena *scratch, ds_error *err)
{
    bool covers_all = given->rows == sites->count || given->columns == sites->count;
    size_t covered = covers_all ? sites->count : sites->chosen;
    bool has_row_per_site = given->rows == covered;
    if (covered > 1 && has_row_per_site == (given->columns == covered))
        return ds_fail(err,
                       "%s is %zu×%zu, but reliabilities need just one axis as long as the %zu columns of %s",
                       given->name, given->rows, given->columns, sites->count, neural->array->name);

    const double *values = ds_array_load(given, scratch, err);
    if (!values)
        return false;

    size_t splits = has_row_per_site ? given->columns : given->rows;
    size_t site_stride = has_row_per_site ? splits : 1;
    size_t split_stride = has_row_per_site ? 1 : covered;
    for (size_t site = 0; site < sites->count; site++) {
        if (!covers_all && sites->owner[site] == DS_NONE)
            continue;
        if (!average_splits(values, splits, split_stride, &sites->reliability[site], err))
            return ds_fail_in(err, "%s, site %zu", given->name, site);
        values += site_stride;
    }
    return true;
}

static bool read_reliabilities(ds_neural *neural, ds_neural_sites *sites, ds_error *err)
{
    ds_array *given = ds_array_open(neural->import->reliability, &(ds_array_options){.values = "all"}, err);
    if (!given)
        return false;

    ds_arena scratch = {0};
    bool ok = take_reliabilities(neural, sites, given, &scratch, err);
    ds_arena_free(&scratch);
    ds_array_close(given);
    neural->reliability_given = true;
    return ok;
}

static bool hand_out(ds_neural *neural, const ds_neural_sites *sites, ds_error *err)
{
    for (size_t i = 0; i < neural->count; i++) {
        ds_recording_record *recording = &neural->recordings[i];
        recording->sites = ds_new(&neural->arena, uint32_t, recording->site_count, err);
        recording->reliability = ds_new(&neural->arena, double, recording->site_count, err);
        if (!recording->sites || !recording->reliability)
            return false;
        recording->site_count = 0;
    }

    size_t unknown = 0;
    for (size_t site = 0; site < sites->count; site++) {
        if (sites->owner[site] == DS_NONE)
            continue;
        double given = sites->reliability[site];
        unknown += isnan(given) != 0;

        ds_recording_record *recording = &neural->recordings[sites->owner[site]];
        recording->reliability[recording->site_count] =
            neural->reliability_given ? fmin(fmax(given, 0), 1) : NAN;
        recording->sites[recording->site_count] = (uint32_t)site;
        recording->site_count++;
    }

    if (neural->reliability_given && unknown)
        ds_warn(neural->progress, "the reliability is missing for %s of the sites, and taken to be 0",
                ds_count_text(unknown).text);
    return true;
}

static bool assign(ds_neural *neural, ds_neural_sites *sites, ds_error *err)
{
    const char *given = neural->import->sites;
    if (!given)
        return assign_by_own_lists(neural, sites, err);

    bool is_range = strchr(given, ':') && access(given, F_OK);
    return is_range ? assign_range(neural, sites, given, err) : assign_by_file(neural, sites, given, err);
}

bool ds_neural_choose_sites(ds_neural *neural, ds_error *err)
{
    ds_neural_sites sites = {.count = neural->array->columns / neural->array->repeats};
    sites.owner = ds_new(&neural->arena, size_t, sites.count, err);
    sites.reliability = ds_new(&neural->arena, double, sites.count, err);
    if (!sites.owner || !sites.reliability)
        return false;
    for (size_t site = 0; site < sites.count; site++) {
        sites.owner[site] = DS_NONE;
        sites.reliability[site] = NAN;
    }

    if (!assign(neural, &sites, err))
        return false;
    if (neural->import->reliability && !read_reliabilities(neural, &sites, err))
        return false;
    return hand_out(neural, &sites, err);
}
