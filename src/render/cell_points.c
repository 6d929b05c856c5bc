/* Scatters and lines in cells: dots where points are few, and shades where they crowd. */
#include "render/cell_marks.h"
#include "render/line.h"

#include <math.h>

#include "render/palette.h"

/* Up to this many points each get a whole character. */
enum { FEW_POINTS = 200 };

typedef struct {
    size_t count, series; /* series: the majority's, if there is one (Boyer and Moore's vote) */
    size_t lead, shade_count;
    double shade_sum;
    unsigned dots, line_dots; /* bit 2 × row + column, of 4 rows and 2 columns */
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

static uint32_t dots_code(ds_charset charset, unsigned dots)
{
    if (charset == DS_CHARSET_ASCII)
        return !(dots & 0x0F) ? '.' : dots & 0xF0 ? ':' : '\'';
    if (charset == DS_CHARSET_BLOCKS)
        return U" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"[((dots | dots >> 2) & 3) | ((dots >> 2 | dots >> 4) & 12)];
    static const unsigned braille[] = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    uint32_t code = 0x2800;
    for (size_t i = 0; i < DS_COUNT(braille); i++)
        code |= dots >> i & 1 ? braille[i] : 0;
    return code;
}

static tally *find_dot(const field *on, double x, double y, unsigned *dot)
{
    ds_cell_area area = on->frame->area;
    int column = ds_cell_at(x, area.width), row = ds_cell_at(y, area.height);
    *dot = 1U << (2 * ds_cell_at(4 * (y - row), 4) + ds_cell_at(2 * (x - column), 2));
    return &on->tallies[row * area.width + column];
}

static void add_line(const field *on, ds_extent line, size_t series)
{
    if (!ds_line_clip(&line))
        return;
    ds_cell_area area = on->frame->area;
    double across = (line.x1 - line.x0) * area.width, down = (line.y0 - line.y1) * area.height;
    int steps = 1 + ds_cell_at(fmax(2 * fabs(across), 4 * fabs(down)), 4 * (area.width + area.height));
    for (int step = 0; step <= steps; step++) {
        unsigned dot;
        tally *cell = find_dot(on, line.x0 * area.width + across * step / steps,
                               (1 - line.y0) * area.height + down * step / steps, &dot);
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
        cell->series = cell->lead ? cell->series : mark->series;
        cell->lead = cell->series == mark->series ? cell->lead + 1 : cell->lead - 1;
        if (!isnan(mark->value)) {
            cell->shade_sum += mark->value;
            cell->shade_count++;
        }
        fullest = DS_MAX(fullest, cell->count);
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
        ds_glyph shade = ds_scale_glyph(
            on->cells, ds_axis_fraction(&plot->scale, cell->shade_sum / (double)cell->shade_count));
        if (style.colors < DS_COLORS_256)
            return shade;
        glyph.fore = shade.fore;
    } else if (plot->scaled) {
        glyph.fore = ds_ink_nearest(DS_GREY, style.colors);
    }
    if (!as_symbol)
        glyph.code =
            dots_code(style.charset, cell->dots | (plot->kind == DS_CHART_LINES ? cell->line_dots : 0));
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

/* To the right of its point or else to the left, where that covers no other point or name. */
static void write_name(const field *on, size_t mark)
{
    const char *name = on->frame->plot->marks[mark].name;
    ds_cell_area area = on->frame->area, at = ds_frame_mark_area(on->frame, mark);
    tally *row = &on->tallies[(at.y - area.y) * area.width];
    int width = ds_cells_text_width(on->cells, name);
    int starts[] = {at.x - area.x + 1, at.x - area.x - width - 2};
    for (size_t side = 0; width && side < DS_COUNT(starts); side++) {
        int first = starts[side], end = first + width + 2;
        bool is_free = first >= 0 && end <= area.width;
        for (int x = first; is_free && x < end; x++)
            is_free = !row[x].count;
        if (!is_free)
            continue;
        for (int x = first; x < end; x++)
            row[x].count = 1;
        ds_cells_text(on->cells, area.x + first + 1, at.y, width, name,
                      (ds_glyph){0, DS_NO_INK, DS_NO_INK, DS_GLYPH_DIM});
        return;
    }
}

bool ds_cells_points(ds_cells *cells, const ds_chart_frame *frame, ds_density_key *key, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    ds_cell_area area = frame->area;
    ds_arena arena = {0};
    field on = {cells, frame, ds_new(&arena, tally, area.width * area.height, err)};
    if (!on.tallies)
        return false;
    add_lines(&on);
    size_t fullest = add_points(&on);
    /* Without colours, only a symbol can tell a point's series or value. */
    bool few = plot->mark_count <= FEW_POINTS;
    bool needs_symbols = plot->scaled ? cells->style.colors < DS_COLORS_256
                                      : ds_plot_has_legend(plot) && cells->style.colors == DS_COLORS_NONE;
    size_t crowd = cells->style.charset == DS_CHARSET_BRAILLE || few ? 4 : 2;
    if (plot->kind == DS_CHART_SCATTER && !needs_symbols && fullest >= crowd + 2) {
        double ratio = fmax(pow((double)fullest / (double)crowd, 1.0 / DS_DENSITY_LEVELS), 1.6);
        for (int level = 0; level < DS_DENSITY_LEVELS; level++)
            key->least[level] = (size_t)ceil((double)crowd * pow(ratio, level));
    }
    for (size_t i = 0; few && i < plot->mark_count; i++) {
        if (ds_plot_shows(plot, &plot->marks[i]))
            ds_cells_interval(cells, frame, &plot->marks[i],
                              ds_series_glyph(cells, plot, plot->marks[i].series).fore);
    }
    /* Beside a shade, the symbol of one point would look heavier than a crowd. */
    bool as_symbols = needs_symbols || (few && !key->least[0]);
    for (int i = 0; i < area.width * area.height; i++) {
        const tally *cell = &on.tallies[i];
        if (cell->count || cell->line_dots)
            ds_cells_put(cells, area.x + i % area.width, area.y + i / area.width,
                         cell->count ? point_glyph(&on, cell, key, as_symbols) : line_glyph(&on, cell));
    }
    for (size_t i = 0; few && i < plot->mark_count; i++) {
        if (ds_plot_shows(plot, &plot->marks[i]))
            write_name(&on, i);
    }
    ds_arena_free(&arena);
    return true;
}
