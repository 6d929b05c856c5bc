/* Scatters and lines in cells: dots where points are few, and shades where they crowd. */
#include "render/cell_marks.h"
#include "render/line.h"

#include <math.h>

#include "render/palette.h"

/* Up to this many points each get a whole character. */
enum { FEW_POINTS = 200 };

/* A cell's dots are the bits DOT_COLUMNS × row + column. */
enum { DOT_ROWS = 4, DOT_COLUMNS = 2, UPPER_DOTS = 0x0F, LOWER_DOTS = 0xF0 };

typedef struct {
    size_t count;
    size_t series, lead; /* the majority's, if there is one, and by how many */
    size_t shade_count;
    double shade_sum;
    unsigned dots, line_dots;
    size_t line_series;
    bool chosen;
} tally;

typedef struct {
    ds_cells *cells;
    const ds_chart_frame *frame;
    tally *tallies;
} field;

uint32_t ds_density_code(const ds_cells *cells, size_t level)
{
    return (cells->style.charset == DS_CHARSET_ASCII ? U":+*#" : U"░▒▓█")[level];
}

static uint32_t ascii_dots(unsigned dots)
{
    if (!(dots & UPPER_DOTS))
        return '.';
    return dots & LOWER_DOTS ? ':' : '\'';
}

/* A quadrant stands for two dots, one above the other. */
static uint32_t quadrant_dots(unsigned dots)
{
    const unsigned row = (1U << DOT_COLUMNS) - 1;
    unsigned merged = dots | dots >> DOT_COLUMNS;
    unsigned upper = merged & row;
    unsigned lower = merged >> 2 * DOT_COLUMNS & row;
    return U" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"[upper | lower << DOT_COLUMNS];
}

static uint32_t braille_dots(unsigned dots)
{
    static const unsigned unicode_bits[] = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    uint32_t code = 0x2800; /* the blank pattern */
    for (size_t i = 0; i < DS_COUNT(unicode_bits); i++) {
        if (dots >> i & 1)
            code |= unicode_bits[i];
    }
    return code;
}

static uint32_t dots_code(ds_charset charset, unsigned dots)
{
    if (charset == DS_CHARSET_ASCII)
        return ascii_dots(dots);
    if (charset == DS_CHARSET_BLOCKS)
        return quadrant_dots(dots);
    return braille_dots(dots);
}

static tally *find_dot(const field *on, double x, double y, unsigned *dot)
{
    ds_cell_area area = on->frame->area;
    int column = ds_cell_at(x, area.width);
    int row = ds_cell_at(y, area.height);

    int dot_column = ds_cell_at(DOT_COLUMNS * (x - column), DOT_COLUMNS);
    int dot_row = ds_cell_at(DOT_ROWS * (y - row), DOT_ROWS);
    *dot = 1U << (DOT_COLUMNS * dot_row + dot_column);
    return &on->tallies[row * area.width + column];
}

static void add_line(const field *on, ds_extent line, size_t series)
{
    if (!ds_line_clip(&line))
        return;

    ds_cell_area area = on->frame->area;
    double x = line.x0 * area.width, across = (line.x1 - line.x0) * area.width;
    double y = (1 - line.y0) * area.height, down = (line.y0 - line.y1) * area.height;
    double dots_passed = fmax(DOT_COLUMNS * fabs(across), DOT_ROWS * fabs(down));
    int steps = 1 + ds_cell_at(dots_passed, DOT_ROWS * (area.width + area.height));

    for (int step = 0; step <= steps; step++) {
        unsigned dot;
        tally *cell = find_dot(on, x + across * step / steps, y + down * step / steps, &dot);
        cell->line_dots |= dot;
        cell->line_series = series;
    }
}

static void add_lines(const field *on)
{
    const ds_plot *plot = on->frame->plot;
    if (plot->diagonal)
        add_line(on, ds_line_diagonal(plot), DS_NONE);
    if (plot->has_trend)
        add_line(on, ds_line_trend(plot), DS_NONE);

    for (size_t i = 1; plot->kind == DS_CHART_LINES && i < plot->mark_count; i++) {
        const ds_mark *from = &plot->marks[i - 1], *to = from + 1;
        if (from->series == to->series)
            add_line(on, ds_line_between(plot, from, to), to->series);
    }
}

/* Boyer and Moore's vote, which finds a majority without a count for each series. */
static void vote(tally *cell, size_t series)
{
    if (!cell->lead)
        cell->series = series;

    if (cell->series == series)
        cell->lead++;
    else
        cell->lead--;
}

/* Returns the count of the fullest cell. */
static size_t add_points(const field *on)
{
    const ds_plot *plot = on->frame->plot;
    size_t fullest = 0;
    for (const ds_mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        if (!ds_plot_shows(plot, mark))
            continue;

        unsigned dot;
        tally *cell = find_dot(on, ds_frame_x(on->frame, mark->x), ds_frame_y(on->frame, mark->y), &dot);
        cell->dots |= dot;
        cell->chosen |= mark->chosen;
        cell->count++;
        vote(cell, mark->series);
        fullest = DS_MAX(fullest, cell->count);

        if (!isnan(mark->value)) {
            cell->shade_sum += mark->value;
            cell->shade_count++;
        }
    }
    return fullest;
}

static ds_glyph line_glyph(const field *on, const tally *cell)
{
    ds_glyph glyph = {0, DS_NO_INK, DS_NO_INK, DS_GLYPH_DIM};
    if (cell->line_series != DS_NONE)
        glyph = ds_series_glyph(on->cells, on->frame->plot, cell->line_series);
    glyph.code = dots_code(on->cells->style.charset, cell->line_dots);
    return glyph;
}

static ds_glyph point_glyph(const field *on, const tally *cell, const ds_density_key *key, bool as_symbol)
{
    const ds_plot *plot = on->frame->plot;
    ds_cell_style style = on->cells->style;
    ds_glyph glyph = ds_series_glyph(on->cells, plot, cell->series);

    if (plot->scaled && cell->shade_count) {
        double mean = cell->shade_sum / (double)cell->shade_count;
        ds_glyph shade = ds_scale_glyph(on->cells, ds_axis_fraction(&plot->scale, mean));
        if (style.colors < DS_COLORS_256)
            return shade;
        glyph.fore = shade.fore;
    } else if (plot->scaled) {
        glyph.fore = ds_ink_nearest(DS_GREY, style.colors);
    }

    unsigned own_line = plot->kind == DS_CHART_LINES ? cell->line_dots : 0;
    if (!as_symbol)
        glyph.code = dots_code(style.charset, cell->dots | own_line);
    for (size_t level = 0; key->least[0] && level < DS_DENSITY_LEVELS; level++) {
        if (cell->count >= key->least[level])
            glyph.code = ds_density_code(on->cells, level);
    }

    if (cell->chosen) {
        glyph.code = style.charset == DS_CHARSET_ASCII ? '@' : U'◉';
        glyph.attributes |= DS_GLYPH_BOLD;
    }
    return glyph;
}

/* Takes those cells of a row, if all are within the area and empty. */
static bool occupy(const field *on, int row, int first, int count)
{
    int width = on->frame->area.width;
    if (first < 0 || first + count > width)
        return false;

    tally *cells = &on->tallies[row * width + first];
    for (int i = 0; i < count; i++) {
        if (cells[i].count)
            return false;
    }
    for (int i = 0; i < count; i++)
        cells[i].count = 1;
    return true;
}

/* To the right of its point or else to the left, where that covers no other point or name. */
static void write_name(const field *on, size_t mark)
{
    const char *name = on->frame->plot->marks[mark].name;
    int width = ds_cells_text_width(on->cells, name);
    if (!width)
        return;

    ds_cell_area area = on->frame->area;
    ds_cell_area point = ds_frame_mark_area(on->frame, mark);
    int padded = width + 2;
    const int starts[] = {point.x + 1, point.x - padded};
    for (size_t side = 0; side < DS_COUNT(starts); side++) {
        if (occupy(on, point.y - area.y, starts[side] - area.x, padded)) {
            ds_glyph faint = {0, DS_NO_INK, DS_NO_INK, DS_GLYPH_DIM};
            ds_cells_text(on->cells, starts[side] + 1, point.y, width, name, faint);
            return;
        }
    }
}

static bool has_few_points(const ds_plot *plot)
{
    return plot->mark_count <= FEW_POINTS;
}

/* Without colours, only a symbol can tell a point's series or value. */
static bool needs_symbols(const field *on)
{
    const ds_plot *plot = on->frame->plot;
    if (plot->scaled)
        return on->cells->style.colors < DS_COLORS_256;
    return ds_plot_has_legend(plot) && on->cells->style.colors == DS_COLORS_NONE;
}

/* The shades rise by one factor, from the smallest crowd towards the fullest cell. */
static void choose_shades(const field *on, size_t fullest, ds_density_key *key)
{
    const double least_factor = 1.6;
    const ds_plot *plot = on->frame->plot;
    if (plot->kind != DS_CHART_SCATTER || needs_symbols(on))
        return;

    /* Braille can show more points of a cell apart. A crowd that is barely one is not worth a key. */
    size_t crowd = on->cells->style.charset == DS_CHARSET_BRAILLE || has_few_points(plot) ? 4 : 2;
    if (fullest < crowd + 2)
        return;

    double factor = fmax(pow((double)fullest / (double)crowd, 1.0 / DS_DENSITY_LEVELS), least_factor);
    for (int level = 0; level < DS_DENSITY_LEVELS; level++)
        key->least[level] = (size_t)ceil((double)crowd * pow(factor, level));
}

static void draw_intervals(const field *on)
{
    const ds_plot *plot = on->frame->plot;
    for (const ds_mark *mark = plot->marks; mark < plot->marks + plot->mark_count; mark++) {
        if (ds_plot_shows(plot, mark))
            ds_cells_interval(on->cells, on->frame, mark,
                              ds_series_glyph(on->cells, plot, mark->series).fore);
    }
}

static void draw_tallies(const field *on, const ds_density_key *key)
{
    /* Beside a shade, the symbol of one point would look heavier than a crowd. */
    bool as_symbols = needs_symbols(on) || (has_few_points(on->frame->plot) && !key->least[0]);

    ds_cell_area area = on->frame->area;
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            const tally *cell = &on->tallies[y * area.width + x];
            if (cell->count)
                ds_cells_put(on->cells, area.x + x, area.y + y, point_glyph(on, cell, key, as_symbols));
            else if (cell->line_dots)
                ds_cells_put(on->cells, area.x + x, area.y + y, line_glyph(on, cell));
        }
    }
}

static void write_names(const field *on)
{
    const ds_plot *plot = on->frame->plot;
    for (size_t i = 0; i < plot->mark_count; i++) {
        if (ds_plot_shows(plot, &plot->marks[i]))
            write_name(on, i);
    }
}

bool ds_cells_points(ds_cells *cells, const ds_chart_frame *frame, ds_density_key *key, ds_error *err)
{
    ds_arena arena = {0};
    field on = {cells, frame, ds_new(&arena, tally, frame->area.width * frame->area.height, err)};
    if (!on.tallies)
        return false;

    add_lines(&on);
    size_t fullest = add_points(&on);
    choose_shades(&on, fullest, key);

    if (has_few_points(frame->plot))
        draw_intervals(&on);
    draw_tallies(&on, key);
    if (has_few_points(frame->plot))
        write_names(&on);

    ds_arena_free(&arena);
    return true;
}
