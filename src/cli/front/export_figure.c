/* `export figure`: a built-in chart, one of an analysis, or any column against any other. */
#include "cli/front/export.h"

#include <math.h>
#include <string.h>

#include "cli/request.h"
#include "export/figures.h"

/* In millimetres. */
static const double LEAST_SIDE = 10, LARGEST_SIDE = 2000, INCH = 25.4;

typedef struct {
    ds_call *call;
    const char *path;
    ds_figure_format format;
    ds_font *font;
    ds_stamp stamp;
    ds_export_source source;
    ds_chart chart;
    const ds_result_montage *montage; /* if that is what was asked for */
} figure_job;

/* Two numbers around a separator. One that is left out is NaN. */
static bool parse_pair(const char *text, size_t length, char separator, double *first, double *second)
{
    char copy[128];
    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    char *rest = strchr(copy, separator);
    if (!rest || length >= sizeof copy)
        return false;
    *rest++ = '\0';
    *first = *second = NAN;
    return (!*copy || ds_parse_number(copy, first)) && (!*rest || ds_parse_number(rest, second));
}

static bool read_size(const char *text, ds_figure_format *format, ds_error *err)
{
    bool inches = ds_text_ends(text, "in");
    size_t length = strlen(text) - (inches || ds_text_ends(text, "mm") ? 2 : 0);
    bool ok = parse_pair(text, length, 'x', &format->width, &format->height);
    format->width *= inches ? INCH : 1;
    format->height *= inches ? INCH : 1;
    return (ok && format->width >= LEAST_SIDE && format->height >= LEAST_SIDE &&
            fmax(format->width, format->height) <= LARGEST_SIDE) ||
           ds_fail_usage(err, "--size takes sides from %g to %g mm, as in 89x65 or 3.5x2.5in, not '%s'",
                         LEAST_SIDE, LARGEST_SIDE, text);
}

static bool read_format(figure_job *job, ds_error *err)
{
    const char *size = ds_call_text(job->call, "size");
    job->path = ds_call_text(job->call, "output");
    job->format = (ds_figure_format){.font_size = DS_DEFAULT_FONT_SIZE, .dpi = DS_DEFAULT_DPI};
    if (!job->path || !ds_is_figure_path(job->path))
        return ds_fail_usage(err, "export figure needs -o FILE.png or -o FILE.svg");
    return (!size || read_size(size, &job->format, err)) &&
           ds_call_number(job->call, "font-size", 2, 200, &job->format.font_size, err) &&
           ds_call_number(job->call, "dpi", 30, 2400, &job->format.dpi, err);
}

static bool choose_builtin(figure_job *job, ds_error *err)
{
    ds_call *call = job->call;
    const char *name = call->operands[0];
    ds_address of = {NULL, DS_NONE};
    ds_figure figure;
    if (!ds_call_check_last(call, 1, err) || !ds_call_check_no_analysis(call, name, err) ||
        (call->operand_count == 2 && !ds_address_parse(call->study, call->operands[1], &of, err)) ||
        !ds_figure_make(call->study, name, of, &figure, &call->arena, err))
        return false;
    ds_stamp_word(&job->stamp, name);
    if (of.model) {
        ds_stamp_address(&job->stamp, of);
        ds_stamp_fit(&job->stamp, of.model);
    }
    job->chart = figure.chart;
    job->source.table = figure.table;
    return true;
}

static bool choose_plot(figure_job *job, ds_error *err)
{
    ds_call *call = job->call;
    const char *x = ds_call_text(call, "x");
    if (!x || ds_call_has(call, "chart"))
        return ds_fail_usage(err, "a plot takes --x COLUMN, and no --chart");
    ds_stamp_word(&job->stamp, "plot");
    if (!ds_call_source(call, 1, &job->source, &job->stamp, err))
        return false;
    job->chart = ds_chart_for_columns(job->source.table, x, ds_call_text(call, "y"));
    job->chart.kind = (ds_chart_kind)ds_call_choice(call, "kind", job->chart.kind);
    return true;
}

static bool choose_of_analysis(figure_job *job, ds_error *err)
{
    ds_call *call = job->call;
    const char *name = call->operands[0], *wanted = ds_call_text(call, "chart");
    if (!ds_analysis_find(name, err))
        return ds_fail_usage(err, "no figure or analysis is named '%s'; --help lists them", name);
    if (ds_call_has(call, "table"))
        return ds_fail_usage(err, "choose with --chart, or draw a table with `export figure plot %s`", name);
    if (!ds_call_analysis(call, 0, &job->source, &job->stamp, err))
        return false;
    const ds_result *result = &job->source.result;
    const ds_result_montage *montage = job->source.analysis->montage;
    ds_buffer names = {0};
    for (size_t i = 0; i < result->chart_count + (montage != NULL); i++) {
        const char *each = i < result->chart_count ? result->charts[i].name : montage->name;
        ds_buffer_format(&names, "%s%s", i ? ", " : "", each);
        if (wanted ? strcmp(each, wanted) != 0 : i > 0)
            continue;
        job->montage = i < result->chart_count ? NULL : montage;
        job->chart = job->montage ? job->chart : result->charts[i].chart;
        job->source.table = job->montage ? NULL : result->charts[i].table;
    }
    bool found = job->montage || job->source.table;
    if (!names.size)
        ds_error_set(err, DS_FAILURE, "%s gives no chart for this study; see `dimscope analyze %s`", name,
                     name);
    else if (!found)
        ds_error_set(err, DS_USAGE, "%s has no chart '%s'; it has: %s", name, wanted, names.data);
    else if (!wanted && result->chart_count + (montage != NULL) > 1)
        ds_note(call->progress, "This is the first of these, for --chart: %s.", names.data);
    ds_buffer_free(&names);
    return found;
}

static bool choose(figure_job *job, ds_error *err)
{
    const ds_call *call = job->call;
    if (!strcmp(call->operands[0], "plot"))
        return choose_plot(job, err);
    if (ds_call_has(call, "x") || ds_call_has(call, "y") || ds_call_has(call, "kind"))
        return ds_fail_usage(err, "--x, --y and --kind are for `export figure plot TABLE`");
    return ds_builtin_figure_find(call->operands[0]) ? choose_builtin(job, err)
                                                     : choose_of_analysis(job, err);
}

/* The options from `first` to `last`, as they are declared, must not have been given. */
static bool refuse(const ds_call *call, const char *first, const char *last, const char *what, ds_error *err)
{
    const ds_option *option = call->command->options;
    while (strcmp(option->name, first) != 0)
        option++;
    while (!ds_call_has(call, option->name) && strcmp(option->name, last) != 0)
        option++;
    return !ds_call_has(call, option->name) ||
           ds_fail_usage(err, "--%s does not apply to %s", option->name, what);
}

static bool restyle_axis(const ds_call *call, char letter, ds_chart_axis *axis, ds_error *err)
{
    char range_option[] = "?-range", label_option[] = "?-label";
    range_option[0] = label_option[0] = letter;
    const char *range = ds_call_text(call, range_option), *log = ds_call_text(call, "log");
    if (ds_call_has(call, label_option))
        axis->label = ds_call_text(call, label_option);
    if (log)
        axis->log = strchr(log, letter) != NULL;
    if (axis->log && !range && axis->from <= 0 && axis->from != axis->to)
        axis->from = NAN; /* the chart's own start at 0 */
    return !range ||
           (parse_pair(range, strlen(range), ':', &axis->from, &axis->to) && !(axis->from >= axis->to)) ||
           ds_fail_usage(err, "--%s takes a rising FROM:TO, of which one may be left out, not '%s'",
                         range_option, range);
}

static const ds_plot *make_plot(figure_job *job, ds_error *err)
{
    ds_call *call = job->call;
    ds_chart *chart = &job->chart;
    const struct {
        const char *option, **field;
    } texts[] = {
        {"title", &chart->title}, {"note", &chart->note}, {"color", &chart->color}, {"names", &chart->names}};
    for (size_t i = 0; i < DS_COUNT(texts); i++) {
        if (ds_call_has(call, texts[i].option))
            *texts[i].field = ds_call_text(call, texts[i].option);
    }
    chart->trend &= !ds_call_has(call, "no-trend");
    bool owns_bins = !job->source.analysis || !ds_option_find(job->source.analysis->options, "bins");
    if ((owns_bins && !ds_call_count(call, "bins", 1, 1000, &chart->bins, err)) ||
        !ds_call_narrow(call, &job->source, &job->stamp, err))
        return NULL;
    /* The options name the axes as they are drawn, and long names turn a chart on its side. */
    const ds_plot *plain = ds_plot_new(chart, job->source.table, &call->arena, err);
    if (!plain || !restyle_axis(call, 'x', plain->sideways ? &chart->y : &chart->x, err) ||
        !restyle_axis(call, 'y', plain->sideways ? &chart->x : &chart->y, err))
        return NULL;
    return ds_plot_new(chart, job->source.table, &call->arena, err);
}

static bool write_chart(figure_job *job, ds_error *err)
{
    char points[PATH_MAX];
    const ds_plot *plot = refuse(job->call, "limit", "root", "a chart", err) ? make_plot(job, err) : NULL;
    if (plot && !plot->mark_count)
        return ds_fail(err,
                       "there is nothing to draw: no row within the filters and ranges has values of %s "
                       "and %s, which may need `dimscope compute`",
                       plot->x.label, plot->y.label);
    if (!plot || !ds_points_path(points, job->path, err) ||
        !ds_plot_write(job->path, plot, job->format, job->font, &job->stamp, err))
        return false;
    ds_call_wrote(job->call, job->path);
    ds_call_wrote(job->call, points);
    return true;
}

static bool write_montage(figure_job *job, ds_error *err)
{
    ds_call *call = job->call;
    size_t limit = DS_USUAL_PANELS;
    ds_montage_format format;
    ds_montage montage;
    ds_tiles tiles = {0};
    if (job->source.status.state != DS_READY)
        return ds_fail(err, "the store changed meanwhile, and those dimensions may be gone; run this again");
    bool ok = refuse(call, "sort", "dpi", "a montage", err) && ds_call_montage_format(call, &format, err) &&
              ds_call_count(call, "limit", 1, SIZE_MAX, &limit, err) &&
              ds_montage_of_result(call->study, job->montage, &job->source.result,
                                   ds_call_text(call, "filter"), limit, &montage, &call->arena, err) &&
              ds_tiles_open(&tiles, call->study, ds_call_text(call, "root"), call->progress, err) &&
              ds_montage_write(job->path, &montage, format, &tiles, job->font, &job->stamp, err);
    if (ok)
        ds_call_wrote(call, job->path);
    ds_tiles_close(&tiles);
    return ok;
}

static bool run(ds_call *call, ds_error *err)
{
    figure_job job = {.call = call};
    if (!read_format(&job, err) || !ds_call_study(call, DS_READ, err) || !(job.font = ds_font_open(err)))
        return false;
    job.stamp = ds_stamp_start(call->study, "figure");
    bool ok = choose(&job, err);
    ds_stamp_call(&job.stamp, call, NULL);
    ok = ok && (job.montage ? write_montage(&job, err) : write_chart(&job, err));
    if (ok && job.stamp.stale)
        ds_warn_of_stale(call);
    ds_stamp_free(&job.stamp);
    ds_font_close(job.font);
    return ok;
}

static void print_help(const ds_call *call, FILE *out)
{
    (void)call;
    fputs("\nFigures:\n", out);
    for (const ds_builtin_figure *figure = ds_builtin_figures; figure->name; figure++)
        fprintf(out, "  %s %-*s%s\n", figure->name, 23 - (int)strlen(figure->name),
                ds_figure_operand(figure->subject), figure->summary);
    fprintf(out, "  %-24s%s\n", "ANALYSIS", "its charts, computed if need be; takes its options");
    fprintf(out, "  %-24s%s\n", "plot TABLE", "any column against any other, with --x and --y");
    ds_print_sources(out);
}

const ds_command ds_command_export_figure = {
    .operands = "NAME...",
    .least = 1,
    .most = 4,
    .details = "Draws a chart for print, and writes its points beside it as FILE.points.csv. Text in an SVG "
               "stays editable. --limit and the options after it are for the montages of labels, clusters "
               "and atlas.\n\n"
               "  dimscope export figure eta2 --color model_class -o eta2.svg\n"
               "  dimscope export figure compare --size 183x70 -o compare.png\n"
               "  dimscope export figure plot dims --x sparsity --y universality -o plot.png",
    .options =
        (const ds_option[]){
            {"output", "FILE", "a .png or .svg file", 'o'},
            {"chart", "NAME", "draw this chart of an analysis, not its first", 0},
            {"bins", "N", "about this many bins in a histogram", 0},
            DS_OPTIONS_SOURCE,
            {"x", "COLUMN", "what a plot has across", 0},
            {"y", "COLUMN", "what it has upwards; without this, a histogram", 0},
            {"kind", "histogram|scatter|lines|bars|boxes|heatmap", "default: what suits the columns", 0},
            {"color", "COLUMN", "colour by this column", 0},
            {"names", "COLUMN", "write this column beside the points, or colour the dots of boxes by it", 0},
            {"no-trend", NULL, "leave out a scatter's line, rho and n", 0},
            {"x-range", "FROM:TO", "the ends of the level axis; one may be left out", 0},
            {"y-range", "FROM:TO", "the same for the upright axis", 0},
            {"log", "x|y|xy|none", "which axes are logarithmic", 0},
            {"title", "TEXT", "above the chart; '' for none", 0},
            {"note", "TEXT", "under the title; '' for none", 0},
            {"x-label", "TEXT", "the name of the level axis", 0},
            {"y-label", "TEXT", "the name of the upright axis", 0},
            {"size", "WxH", "in mm, or as 3.5x2.5in (default: 89x65, or what the names need)", 0},
            {"font-size", "POINTS", "default: 7", 0},
            {"dpi", "N", "of a PNG (default: 600)", 0},
            {"limit", "N", "grids in a montage (default: 24)", 0},
            DS_OPTIONS_MONTAGE,
            DS_OPTION_RANK,
            {0}},
    .more_options = ds_unlisted_analysis_options,
    .more_help = print_help,
    .run = run,
};
