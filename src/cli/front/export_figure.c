/* `export figure`: a built-in chart, one of an analysis, or any column against any other. */
#include "cli/front/export.h"

#include <math.h>
#include <string.h>

#include "base/small.h"
#include "cli/request.h"
#include "export/figure.h"
#include "export/figures.h"

/* In millimetres. */
static const double LEAST_SIDE = 10, LARGEST_SIDE = 2000, INCH = 25.4;
enum { LEAST_FONT = 2, LARGEST_FONT = 200, LEAST_DPI = 30, MOST_DPI = 2400, MOST_BINS = 1000 };

/* Two numbers around a separator. One that is left out is NaN. Cuts the text. */
static bool parse_pair(char *text, char separator, double *first, double *second)
{
    char *rest = strchr(text, separator);
    if (!rest)
        return false;
    *rest++ = '\0';

    *first = NAN;
    *second = NAN;
    if (*text && !ds_parse_number(text, first))
        return false;
    return !*rest || ds_parse_number(rest, second);
}

static bool is_side(double length)
{
    return length >= LEAST_SIDE && length <= LARGEST_SIDE;
}

static bool read_size(ds_call *call, const char *text, ds_figure_format *format, ds_error *err)
{
    char *sides = ds_copy_text(&call->arena, text);
    double unit = ds_text_ends(text, "in") ? INCH : 1;
    if (ds_text_ends(text, "in") || ds_text_ends(text, "mm"))
        sides[strlen(sides) - strlen("mm")] = '\0';

    bool is_pair = parse_pair(sides, 'x', &format->width, &format->height);
    format->width *= unit;
    format->height *= unit;
    if (!is_pair || !is_side(format->width) || !is_side(format->height))
        return ds_fail_usage(err, "--size takes sides from %g to %g mm, as in 89x65 or 3.5x2.5in, not '%s'",
                             LEAST_SIDE, LARGEST_SIDE, text);
    return true;
}

static bool read_format(ds_call *call, ds_figure_format *format, ds_error *err)
{
    *format = (ds_figure_format){.font_size = DS_DEFAULT_FONT_SIZE, .dpi = DS_DEFAULT_DPI};
    const char *size = ds_call_text(call, "size");
    if (size && !read_size(call, size, format, err))
        return false;
    if (!ds_call_number(call, "font-size", LEAST_FONT, LARGEST_FONT, &format->font_size, err))
        return false;
    return ds_call_number(call, "dpi", LEAST_DPI, MOST_DPI, &format->dpi, err);
}

static bool choose_builtin(ds_call *call, ds_chosen_figure *figure, ds_error *err)
{
    const char *name = call->operands[0];
    if (!ds_call_check_last(call, 1, err) || !ds_call_check_no_analysis(call, name, err))
        return false;

    const char *operand = call->operand_count > 1 ? call->operands[1] : NULL;
    return ds_choose_builtin_figure(ds_call_export(call), name, operand, figure, err);
}

static bool choose_plot(ds_call *call, ds_chosen_figure *figure, ds_error *err)
{
    const char *x = ds_call_text(call, "x");
    if (!x || ds_call_has(call, "chart"))
        return ds_fail_usage(err, "a plot takes --x COLUMN, and no --chart");

    ds_stamp_word(&figure->source.stamp, "plot");
    if (!ds_call_source(call, 1, &figure->source, err))
        return false;

    figure->chart = ds_chart_for_columns(figure->source.table, x, ds_call_text(call, "y"));
    figure->chart.kind = (ds_chart_kind)ds_call_choice(call, "kind", figure->chart.kind);
    return true;
}

static bool choose_of_analysis(ds_call *call, ds_chosen_figure *figure, ds_error *err)
{
    const char *name = call->operands[0];
    if (!ds_analysis_find(name, err))
        return ds_fail_usage(err, "no figure or analysis is named '%s'; --help lists them", name);
    if (ds_call_has(call, "table"))
        return ds_fail_usage(err, "choose with --chart, or draw a table with `export figure plot %s`", name);

    if (!ds_call_analysis(call, 0, &figure->source, err))
        return false;
    return ds_choose_result_figure(ds_call_export(call), ds_call_text(call, "chart"), figure, err);
}

static bool choose(ds_call *call, ds_chosen_figure *figure, ds_error *err)
{
    const char *name = call->operands[0];
    if (strcmp(name, "plot") == 0)
        return choose_plot(call, figure, err);

    if (ds_call_has(call, "x") || ds_call_has(call, "y") || ds_call_has(call, "kind"))
        return ds_fail_usage(err, "--x, --y and --kind are for `export figure plot TABLE`");
    if (ds_builtin_figure_find(name))
        return choose_builtin(call, figure, err);
    return choose_of_analysis(call, figure, err);
}

/* The options from `first` to `last`, as they are declared, must not have been given. */
static bool refuse(const ds_call *call, const char *first, const char *last, const char *what, ds_error *err)
{
    const ds_option *from = ds_option_find(call->command->options, first);
    const ds_option *to = ds_option_find(call->command->options, last);
    for (const ds_option *option = from; option <= to; option++) {
        if (ds_call_has(call, option->name))
            return ds_fail_usage(err, "--%s does not apply to %s", option->name, what);
    }
    return true;
}

static bool read_axis(ds_call *call, char letter, ds_axis_style *axis, ds_error *err)
{
    const char *log = ds_call_text(call, "log");
    axis->label = ds_call_text(call, ds_format(&call->arena, "%c-label", letter));
    axis->sets_log = log != NULL;
    axis->log = log && strchr(log, letter);

    const char *option = ds_format(&call->arena, "%c-range", letter);
    const char *range = ds_call_text(call, option);
    if (!range)
        return true;

    axis->sets_range = parse_pair(ds_copy_text(&call->arena, range), ':', &axis->from, &axis->to);
    if (!axis->sets_range || axis->from >= axis->to)
        return ds_fail_usage(err, "--%s takes a rising FROM:TO, of which one may be left out, not '%s'",
                             option, range);
    return true;
}

static bool write_chart(ds_call *call, ds_chosen_figure *figure, ds_figure_format format, ds_error *err)
{
    if (!refuse(call, "limit", "root", "a chart", err))
        return false;

    ds_chart_style style = {
        .title = ds_call_text(call, "title"),
        .note = ds_call_text(call, "note"),
        .color = ds_call_text(call, "color"),
        .names = ds_call_text(call, "names"),
        .hides_trend = ds_call_has(call, "no-trend"),
        .format = format,
    };
    if (!read_axis(call, 'x', &style.level, err) || !read_axis(call, 'y', &style.upright, err))
        return false;

    const ds_analysis *analysis = figure->source.analysis;
    bool analysis_takes_bins = analysis && ds_option_find(analysis->options, "bins");
    if (!analysis_takes_bins && !ds_call_count(call, "bins", 1, MOST_BINS, &style.bins, err))
        return false;

    if (!ds_call_narrow(call, &figure->source, err))
        return false;
    return ds_export_chart(ds_call_export(call), figure, &style, ds_call_text(call, "output"), err);
}

static bool write_montage(ds_call *call, ds_chosen_figure *figure, ds_error *err)
{
    if (!refuse(call, "sort", "dpi", "a montage", err))
        return false;

    ds_montage_style style = {
        .filter = ds_call_text(call, "filter"), .limit = DS_USUAL_PANELS, .root = ds_call_text(call, "root")};
    if (!ds_call_montage_format(call, &style.format, err))
        return false;
    if (!ds_call_count(call, "limit", 1, SIZE_MAX, &style.limit, err))
        return false;

    return ds_export_result_montage(ds_call_export(call), figure, &style, ds_call_text(call, "output"), err);
}

static bool write_figure(ds_call *call, ds_chosen_figure *figure, ds_figure_format format, ds_error *err)
{
    if (!choose(call, figure, err))
        return false;

    ds_stamp_call(&figure->source.stamp, call);
    if (figure->montage)
        return write_montage(call, figure, err);
    return write_chart(call, figure, format, err);
}

static bool run(ds_call *call, ds_error *err)
{
    const char *path = ds_call_text(call, "output");
    if (!path || !ds_is_figure_path(path))
        return ds_fail_usage(err, "export figure needs -o FILE.png or -o FILE.svg");

    ds_figure_format format;
    if (!read_format(call, &format, err))
        return false;
    if (!ds_call_study(call, DS_READ, err))
        return false;

    ds_chosen_figure figure = {.source.stamp = ds_stamp_start(call->study, "figure")};
    bool ok = write_figure(call, &figure, format, err);
    ds_stamp_free(&figure.source.stamp);
    return ok;
}

static void print_help(const ds_call *call, FILE *out)
{
    (void)call;
    fputs("\nFigures:\n", out);
    for (const ds_builtin_figure *figure = ds_builtin_figures; figure->name; figure++)
        ds_print_choice(out, figure->name, ds_figure_operand(figure->subject), figure->summary);

    ds_print_choice(out, "ANALYSIS", "", "its charts, computed if need be; takes its options");
    ds_print_choice(out, "plot", "TABLE", "any column against any other, with --x and --y");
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
