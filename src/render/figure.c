/* The layout of a figure: title, note, legend, axes and colour scale around the marks. */
#include "render/figure_marks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "render/palette.h"

static const double POINTS_PER_INCH = 72, POINTS_PER_MM = 72 / 25.4;
/* In millimetres. */
static const double COLUMN_WIDTH = 89, COLUMN_HEIGHT = 65, LARGEST_UNASKED = 420;
/* In ems. MIDLINE is how far the middle of a digit is above its baseline. */
static const double PAD = 0.6, LEADING = 1.3, MIDLINE = 0.36, TICK = 0.4, GAP = 0.3, LONGEST_NAME = 18;
static const double SMALLEST_NAMES = 0.7, LEAST_PLOT = 4, SCALE_WIDTH = 0.9;
enum { HEADING_LINES = 3, LEGEND_ROWS = 5, SCALE_STEPS = 64 };

/* What is written along one axis: ticks, or every `stride`th category. */
typedef struct {
    const ds_axis *axis;
    ds_ticks ticks;
    size_t first, end, stride;
    double size, widest;
} labels;

static const char *label_text(const labels *along, size_t i)
{
    return along->axis->categories ? along->axis->categories[i] : along->ticks.labels[i].text;
}

static double label_fraction(const labels *along, size_t i)
{
    return ds_axis_fraction(along->axis, along->axis->categories ? (double)i : along->ticks.at[i]);
}

static void use_minus_signs(ds_ticks *ticks)
{
    for (size_t i = 0; i < ticks->count; i++) {
        ds_short_text typed = ticks->labels[i];
        if (typed.text[0] == '-')
            snprintf(ticks->labels[i].text, sizeof typed.text, "−%s", typed.text + 1);
    }
}

/* For an axis of that length, with `spacing` ems between ticks. */
static labels choose_labels(ds_font *font, double em, const ds_axis *axis, double length, double spacing)
{
    labels along = {.axis = axis, .stride = 1, .size = em};
    if (axis->categories) {
        along.first = ds_axis_categories_shown(axis, &along.end);
        double slot = fmax(length, em) / fmax(axis->to - axis->from, 1);
        along.size = fmin(em, fmax(slot / 1.1, SMALLEST_NAMES * em));
        along.stride = (size_t)fmin(fmax(ceil(along.size / slot), 1), (double)axis->category_count + 1);
    } else {
        ds_axis_ticks(axis, (size_t)fmax(0, fmin(length / (spacing * em), 9)), &along.ticks);
        use_minus_signs(&along.ticks);
        along.end = along.ticks.count;
    }
    for (size_t i = along.first; i < along.end; i += along.stride)
        along.widest = fmax(along.widest, ds_font_width(font, label_text(&along, i), along.size));
    along.widest = fmin(along.widest, LONGEST_NAME * em);
    return along;
}

/* These two draw from `top` down, and return where they ended. */

static double draw_wrapped(const ds_figure_frame *frame, double top, const char *text, double size,
                           uint32_t rgb)
{
    ds_canvas *canvas = frame->canvas;
    ds_text_style style = {.size = size, .rgb = rgb, .room = canvas->width - 2 * PAD * frame->em};
    ds_buffer line = {0};
    for (int count = 1; *text; count++) {
        size_t length = ds_font_fit(canvas->font, text, size, style.room);
        while (length && text[length] && text[length] != ' ')
            length--;
        if (!length || count == HEADING_LINES)
            length = strlen(text);
        ds_buffer_clear(&line);
        ds_buffer_add(&line, text, length);
        ds_canvas_text(canvas, (ds_xy){PAD * frame->em, top + 0.85 * size}, ds_buffer_string(&line), style);
        top += LEADING * size;
        text += length + strspn(text + length, " ");
    }
    ds_buffer_free(&line);
    return top;
}

static double draw_legend(const ds_figure_frame *frame, double top)
{
    const ds_plot *plot = frame->plot;
    double em = frame->em, left = PAD * em, right = frame->canvas->width - PAD * em, x = left;
    ds_text_style style = {.size = em, .room = right - left - 1.5 * em};
    for (size_t i = 0, row = 1; i < plot->series_count; i++) {
        double width = 1.5 * em + fmin(ds_font_width(frame->canvas->font, plot->series[i], em), style.room);
        if (x > left && x + width > right) {
            x = left;
            top += LEADING * em;
            row++;
        }
        if (row > LEGEND_ROWS) {
            ds_short_text more;
            snprintf(more.text, sizeof more.text, "and %zu more", plot->series_count - i);
            ds_canvas_text(frame->canvas, (ds_xy){x, top + 0.85 * em}, more.text, style);
            break;
        }
        ds_figure_swatch(frame, i, (ds_xy){x + 0.6 * em, top + (0.85 - MIDLINE) * em});
        ds_canvas_text(frame->canvas, (ds_xy){x + 1.5 * em, top + 0.85 * em}, plot->series[i], style);
        x += width + em;
    }
    return top + LEADING * em;
}

static void draw_rule(const ds_figure_frame *frame, ds_xy from, double across, double down)
{
    ds_canvas_line(frame->canvas, (ds_xy[]){from, {from.x + across, from.y + down}}, 2, frame->rule,
                   (ds_paint){DS_BLACK, 1});
}

/* Beside the upright edge at x: to its left for a `side` of -1, and to its right for 1. */
static void draw_upright_labels(const ds_figure_frame *frame, const labels *along, double x, int side)
{
    double em = frame->em, middle = frame->area.top + frame->area.height / 2;
    ds_text_style style = {along->size, side < 0 ? DS_ANCHOR_END : DS_ANCHOR_START, DS_BLACK, along->widest,
                           false};
    for (size_t i = along->first; i < along->end; i += along->stride) {
        double y = ds_figure_place(frame, 0, label_fraction(along, i)).y;
        draw_rule(frame, (ds_xy){x, y}, side * TICK * em, 0);
        ds_canvas_text(frame->canvas, (ds_xy){x + side * (TICK + GAP) * em, y + MIDLINE * along->size},
                       label_text(along, i), style);
    }
    double centre = x + side * ((TICK + 2 * GAP + 0.6) * em + along->widest);
    /* A long name slides down, to stay clear of the legend. */
    double top = frame->area.top - 0.4 * em, room = frame->canvas->height - PAD * em - top;
    middle = fmax(middle, top + fmin(ds_font_width(frame->canvas->font, along->axis->label, em), room) / 2);
    ds_canvas_text_within(frame->canvas, (ds_xy){centre + 0.27 * em, middle}, along->axis->label,
                          (ds_text_style){em, DS_ANCHOR_MIDDLE, DS_BLACK, room, true});
}

static void draw_level_labels(const ds_figure_frame *frame, const labels *along, bool turned)
{
    double em = frame->em, bottom = frame->area.top + frame->area.height;
    double middle = frame->area.left + frame->area.width / 2;
    ds_text_style style = {along->size, turned ? DS_ANCHOR_END : DS_ANCHOR_MIDDLE, DS_BLACK, along->widest,
                           turned};
    for (size_t i = along->first; i < along->end; i += along->stride) {
        ds_xy at = {ds_figure_place(frame, label_fraction(along, i), 0).x, bottom};
        draw_rule(frame, at, 0, TICK * em);
        at.x += turned ? MIDLINE * along->size : 0;
        at.y += (TICK + GAP) * em + (turned ? 0 : 0.78 * along->size);
        ds_canvas_text(frame->canvas, at, label_text(along, i), style);
    }
    ds_canvas_text_within(frame->canvas, (ds_xy){middle, frame->canvas->height - (PAD + 0.2) * em},
                          along->axis->label,
                          (ds_text_style){em, DS_ANCHOR_MIDDLE, DS_BLACK,
                                          2 * fmin(middle, frame->canvas->width - middle), false});
}

static void draw_scale(const ds_figure_frame *frame, const labels *along)
{
    ds_region area = frame->area;
    double left = area.left + area.width + frame->em, width = SCALE_WIDTH * frame->em;
    for (int i = 0; i < SCALE_STEPS; i++)
        ds_canvas_box(
            frame->canvas,
            (ds_region){left, area.top + i * area.height / SCALE_STEPS, width, area.height / SCALE_STEPS},
            (ds_paint){ds_scale_color(1 - (i + 0.5) / SCALE_STEPS), 1});
    draw_upright_labels(frame, along, left + width, 1);
}

/* What the labels of an axis take, with its ticks and its name, when they are `depth` deep. */
static double margin_for(double em, double depth)
{
    return (PAD + 1.1 + 2 * GAP + TICK) * em + depth;
}

static bool draw_plot(ds_figure_frame *frame, double top, ds_arena *arena, ds_error *err)
{
    const ds_plot *plot = frame->plot;
    ds_canvas *canvas = frame->canvas;
    double em = frame->em, bottom = margin_for(em, em);
    labels x, y, scale;
    bool turned = false;
    /* Each axis's labels take room from the other, so the second round starts from the first one's margin. */
    for (int round = 0; round < 2; round++) {
        double height = canvas->height - top - bottom;
        y = choose_labels(canvas->font, em, &plot->y, height, 2.4);
        y.widest = fmin(y.widest, 0.42 * canvas->width);
        scale = choose_labels(canvas->font, em, &plot->scale, height, 3);
        double left = margin_for(em, y.widest);
        double right = plot->scaled ? (1 + SCALE_WIDTH) * em + margin_for(em, scale.widest) : PAD * em;
        x = choose_labels(canvas->font, em, &plot->x, canvas->width - left - right, 3.2);
        if (!plot->x.categories) {
            x = choose_labels(canvas->font, em, &plot->x, canvas->width - left - right, x.widest / em + 1.4);
            right = fmax(right, x.widest / 2 + GAP * em);
        }
        double width = canvas->width - left - right;
        turned = plot->x.categories && (x.widest + GAP * em) * (plot->x.to - plot->x.from) > width;
        x.widest = turned ? fmin(x.widest, 0.35 * canvas->height) : x.widest;
        bottom = margin_for(em, turned ? x.widest : em);
        frame->area = (ds_region){left, top, width, canvas->height - top - bottom};
    }
    if (fmin(frame->area.width, frame->area.height) < LEAST_PLOT * em)
        return ds_fail_usage(err, "the text leaves no room for the plot; give a larger --size or a smaller "
                                  "--font-size");
    if (!ds_figure_marks(frame, arena, err))
        return false;
    ds_xy axes[] = {ds_figure_place(frame, 0, 1), ds_figure_place(frame, 0, 0), ds_figure_place(frame, 1, 0)};
    ds_canvas_line(canvas, axes, DS_COUNT(axes), frame->rule, (ds_paint){DS_BLACK, 1});
    draw_upright_labels(frame, &y, frame->area.left, -1);
    draw_level_labels(frame, &x, turned);
    if (plot->scaled)
        draw_scale(frame, &scale);
    return true;
}

/* A column, or what it takes to write every category. In points. */
static ds_xy natural_size(const ds_plot *plot, ds_font *font, double em)
{
    double largest = LARGEST_UNASKED * POINTS_PER_MM;
    labels x = choose_labels(font, em, &plot->x, INFINITY, 1),
           y = choose_labels(font, em, &plot->y, INFINITY, 1);
    double columns = plot->x.categories ? (double)(x.end - x.first) : 0;
    double rows = plot->y.categories ? (double)(y.end - y.first) : 0;
    double width =
        (plot->scaled ? 12 : 5) * em + y.widest + fmax(columns * (columns > 40 ? 0.8 : 1.3), 18) * em;
    width = fmin(fmax(width, COLUMN_WIDTH * POINTS_PER_MM), largest);
    bool turned = columns * (x.widest + GAP * em) > width - 5 * em - y.widest;
    double lane = plot->sideways ? fmin(fmax(1.5, 0.6 * (double)plot->mark_count / fmax(rows, 1)), 4)
                  : rows > 40    ? 0.8
                                 : 1.3;
    double height = fmax(COLUMN_HEIGHT * POINTS_PER_MM, (9 + rows * lane) * em) + (turned ? x.widest : 0);
    return (ds_xy){width, fmin(height, largest)};
}

bool ds_figure_draw(const ds_plot *plot, ds_figure_format format, ds_font *font, const ds_picture_note *notes,
                    size_t note_count, ds_buffer *out, ds_error *err)
{
    double em = format.font_size;
    ds_xy size = format.width > 0 ? (ds_xy){format.width * POINTS_PER_MM, format.height * POINTS_PER_MM}
                                  : natural_size(plot, font, em);
    ds_arena arena = {0};
    ds_canvas canvas;
    if (!ds_canvas_start(&canvas, font, size.x, size.y, format.dpi / POINTS_PER_INCH, &arena, err))
        return false;
    canvas.picture.dpi = format.dpi;
    ds_figure_frame frame = {.canvas = &canvas, .plot = plot, .em = em, .rule = em / 13};
    double top = draw_wrapped(&frame, PAD * em, plot->title, 1.15 * em, DS_BLACK);
    top = draw_wrapped(&frame, top, plot->note, em, DS_DARK_GREY);
    if (ds_plot_has_legend(plot))
        top = draw_legend(&frame, top);
    bool ok = draw_plot(&frame, top + 0.5 * em, &arena, err) &&
              ds_canvas_finish(&canvas, notes, note_count, out, err);
    ds_buffer_free(&canvas.svg);
    ds_arena_free(&arena);
    return ok;
}
