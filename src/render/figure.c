/* The layout of a figure: title, note, legend, axes and colour scale around the marks. */
#include "render/figure_marks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "render/palette.h"

static const double POINTS_PER_INCH = 72, POINTS_PER_MM = 72 / 25.4;
/* In millimetres. */
static const double COLUMN_WIDTH = 89, COLUMN_HEIGHT = 65, LARGEST_UNASKED = 420;

/* In ems, as are the lengths that functions name. Of a line of text, from its baseline: */
static const double ASCENT = 0.85, DIGIT_TOP = 0.78, MIDLINE = 0.36, DESCENT = 0.2;
/* From one line to the next: as usual, and where names must stand close. */
static const double LEADING = 1.3, TIGHT_LEADING = 1.1;
static const double PAD = 0.6, TICK = 0.4, GAP = 0.3, SCALE_WIDTH = 0.9, LEAST_PLOT = 4;
static const double LONGEST_NAME = 18, SMALLEST_NAMES = 0.7, TITLE_SIZE = 1.15;

enum { HEADING_LINES = 3, LEGEND_ROWS = 5, SCALE_STEPS = 64, MOST_TICKS = 9 };
enum { LEFTWARDS = -1, RIGHTWARDS = 1 };

/* What is written along one axis: ticks, or every `stride`th category. */
typedef struct {
    const ds_axis *axis;
    ds_ticks ticks;
    size_t first, end, stride;
    double size, widest;
    bool turned; /* they read upwards */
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
        /* Crowded names shrink, and only then are some left out. */
        double slot = fmax(length, em) / fmax(axis->to - axis->from, 1);
        along.first = ds_axis_categories_shown(axis, &along.end);
        along.size = fmin(em, fmax(slot / TIGHT_LEADING, SMALLEST_NAMES * em));
        along.stride = (size_t)fmin(fmax(ceil(along.size / slot), 1), (double)axis->category_count + 1);
    } else {
        ds_axis_ticks(axis, (size_t)fmax(0, fmin(length / (spacing * em), MOST_TICKS)), &along.ticks);
        use_minus_signs(&along.ticks);
        along.end = along.ticks.count;
    }

    for (size_t i = along.first; i < along.end; i += along.stride)
        along.widest = fmax(along.widest, ds_font_width(font, label_text(&along, i), along.size));
    along.widest = fmin(along.widest, LONGEST_NAME * em);
    return along;
}

/* The bytes of as many whole words as fit or, if none does, of all the text. */
static size_t line_length(ds_font *font, const char *text, ds_text_style style)
{
    size_t length = ds_font_fit(font, text, style.size, style.room);
    while (length && text[length] && text[length] != ' ')
        length--;
    return length ? length : strlen(text);
}

/* This and the legend draw from `top` down, and return where they ended. */
static double draw_wrapped(const ds_figure_frame *frame, double top, const char *text, double size,
                           uint32_t rgb)
{
    ds_canvas *canvas = frame->canvas;
    ds_text_style style = {.size = size, .rgb = rgb, .room = canvas->width - 2 * PAD * frame->em};
    ds_buffer line = {0};

    for (int count = 1; *text; count++) {
        size_t length = count < HEADING_LINES ? line_length(canvas->font, text, style) : strlen(text);
        ds_buffer_clear(&line);
        ds_buffer_add(&line, text, length);
        ds_canvas_text(canvas, (ds_xy){PAD * frame->em, top + ASCENT * size}, ds_buffer_string(&line), style);

        top += LEADING * size;
        text += length + strspn(text + length, " ");
    }

    ds_buffer_free(&line);
    return top;
}

static double draw_legend(const ds_figure_frame *frame, double top)
{
    const double swatch_centre = 0.6, name_start = 1.5;
    const ds_plot *plot = frame->plot;
    ds_canvas *canvas = frame->canvas;
    double em = frame->em;
    double left = PAD * em, right = canvas->width - PAD * em;
    ds_text_style style = {.size = em, .room = right - left - name_start * em};

    double x = left;
    int row = 1;
    for (size_t i = 0; i < plot->series_count; i++) {
        double width = name_start * em + fmin(ds_font_width(canvas->font, plot->series[i], em), style.room);
        if (x > left && x + width > right) {
            x = left;
            top += LEADING * em;
            row++;
        }

        double baseline = top + ASCENT * em;
        if (row > LEGEND_ROWS) {
            ds_short_text more;
            snprintf(more.text, sizeof more.text, "and %zu more", plot->series_count - i);
            ds_canvas_text(canvas, (ds_xy){x, baseline}, more.text, style);
            break;
        }

        ds_figure_swatch(frame, i, (ds_xy){x + swatch_centre * em, top + (ASCENT - MIDLINE) * em});
        ds_canvas_text(canvas, (ds_xy){x + name_start * em, baseline}, plot->series[i], style);
        x += width + em;
    }
    return top + LEADING * em;
}

static void draw_rule(const ds_figure_frame *frame, ds_xy from, double across, double down)
{
    ds_canvas_line(frame->canvas, (ds_xy[]){from, {from.x + across, from.y + down}}, 2, frame->rule,
                   (ds_paint){DS_BLACK, 1});
}

static void draw_upright_name(const ds_figure_frame *frame, const labels *along, double x, int side)
{
    const double half_line = 0.6, centre_to_baseline = 0.27, overhang = 0.4;
    ds_canvas *canvas = frame->canvas;
    const char *name = along->axis->label;
    double em = frame->em;
    double centre = x + side * ((TICK + 2 * GAP + half_line) * em + along->widest);

    /* A long name slides down, to stay clear of the legend. */
    double top = frame->area.top - overhang * em;
    double room = canvas->height - PAD * em - top;
    double length = fmin(ds_font_width(canvas->font, name, em), room);
    double middle = fmax(frame->area.top + frame->area.height / 2, top + length / 2);

    ds_text_style style = {.size = em, .anchor = DS_ANCHOR_MIDDLE, .room = room, .turned = true};
    ds_canvas_text_within(canvas, (ds_xy){centre + centre_to_baseline * em, middle}, name, style);
}

/* On one side of the upright edge at x. */
static void draw_upright_labels(const ds_figure_frame *frame, const labels *along, double x, int side)
{
    double em = frame->em;
    ds_text_style style = {.size = along->size,
                           .anchor = side == LEFTWARDS ? DS_ANCHOR_END : DS_ANCHOR_START,
                           .room = along->widest};

    for (size_t i = along->first; i < along->end; i += along->stride) {
        double y = ds_figure_place(frame, 0, label_fraction(along, i)).y;
        draw_rule(frame, (ds_xy){x, y}, side * TICK * em, 0);

        ds_xy at = {x + side * (TICK + GAP) * em, y + MIDLINE * along->size};
        ds_canvas_text(frame->canvas, at, label_text(along, i), style);
    }
    draw_upright_name(frame, along, x, side);
}

static void draw_level_name(const ds_figure_frame *frame, const char *name)
{
    ds_canvas *canvas = frame->canvas;
    ds_xy at = {frame->area.left + frame->area.width / 2, canvas->height - (PAD + DESCENT) * frame->em};
    ds_text_style style = {
        .size = frame->em, .anchor = DS_ANCHOR_MIDDLE, .room = 2 * fmin(at.x, canvas->width - at.x)};
    ds_canvas_text_within(canvas, at, name, style);
}

static void draw_level_labels(const ds_figure_frame *frame, const labels *along)
{
    double em = frame->em;
    double bottom = frame->area.top + frame->area.height;
    ds_text_style style = {.size = along->size, .anchor = DS_ANCHOR_MIDDLE, .room = along->widest};

    /* From a tick's foot on the axis to its label. */
    ds_xy offset = {0, (TICK + GAP) * em + DIGIT_TOP * along->size};
    if (along->turned) {
        style.turned = true;
        style.anchor = DS_ANCHOR_END;
        offset = (ds_xy){MIDLINE * along->size, (TICK + GAP) * em};
    }

    for (size_t i = along->first; i < along->end; i += along->stride) {
        double x = ds_figure_place(frame, label_fraction(along, i), 0).x;
        draw_rule(frame, (ds_xy){x, bottom}, 0, TICK * em);
        ds_canvas_text(frame->canvas, (ds_xy){x + offset.x, bottom + offset.y}, label_text(along, i), style);
    }
    draw_level_name(frame, along->axis->label);
}

static void draw_scale(const ds_figure_frame *frame, const labels *along)
{
    ds_region area = frame->area;
    double left = area.left + area.width + frame->em;
    double width = SCALE_WIDTH * frame->em;

    for (int i = 0; i < SCALE_STEPS; i++) {
        ds_region band = {left, area.top + i * area.height / SCALE_STEPS, width, area.height / SCALE_STEPS};
        ds_canvas_box(frame->canvas, band, (ds_paint){ds_scale_color(1 - (i + 0.5) / SCALE_STEPS), 1});
    }
    draw_upright_labels(frame, along, left + width, RIGHTWARDS);
}

/* What the labels of an axis take, with its ticks and its name, when they are `depth` deep. */
static double margin_for(double em, double depth)
{
    return (PAD + TIGHT_LEADING + 2 * GAP + TICK) * em + depth;
}

typedef struct {
    labels x, y, scale;
} axis_labels;

/* Numbers are chosen twice: the first choice tells how wide they are. */
static labels choose_x_labels(const ds_figure_frame *frame, double length)
{
    const double usual_spacing = 3.2, between = 1.4;
    const ds_axis *axis = &frame->plot->x;
    labels along = choose_labels(frame->canvas->font, frame->em, axis, length, usual_spacing);
    if (axis->categories)
        return along;
    return choose_labels(frame->canvas->font, frame->em, axis, length, along.widest / frame->em + between);
}

/* Chooses labels for the height that the frame's area has, and then fits the area between them. */
static axis_labels fit_area(ds_figure_frame *frame)
{
    const double y_spacing = 2.4, scale_spacing = 3;
    const double most_of_width = 0.42, most_of_height = 0.35; /* that names may take */
    const ds_plot *plot = frame->plot;
    ds_canvas *canvas = frame->canvas;
    ds_region *area = &frame->area;
    double em = frame->em;

    labels y = choose_labels(canvas->font, em, &plot->y, area->height, y_spacing);
    y.widest = fmin(y.widest, most_of_width * canvas->width);
    area->left = margin_for(em, y.widest);

    labels scale = choose_labels(canvas->font, em, &plot->scale, area->height, scale_spacing);
    double right = PAD * em;
    if (plot->scaled)
        right = (1 + SCALE_WIDTH) * em + margin_for(em, scale.widest);

    /* Half of the last number may stand beyond the axis. */
    labels x = choose_x_labels(frame, canvas->width - area->left - right);
    if (!plot->x.categories)
        right = fmax(right, x.widest / 2 + GAP * em);
    area->width = canvas->width - area->left - right;

    double depth = em;
    x.turned = plot->x.categories && (x.widest + GAP * em) * (plot->x.to - plot->x.from) > area->width;
    if (x.turned) {
        x.widest = fmin(x.widest, most_of_height * canvas->height);
        depth = x.widest;
    }
    area->height = canvas->height - area->top - margin_for(em, depth);
    return (axis_labels){x, y, scale};
}

static bool draw_plot(ds_figure_frame *frame, double top, ds_arena *arena, ds_error *err)
{
    double em = frame->em;
    frame->area = (ds_region){.top = top, .height = frame->canvas->height - top - margin_for(em, em)};

    /* Each axis's labels take room from the other, so the second round starts from the first one's area. */
    fit_area(frame);
    axis_labels chosen = fit_area(frame);
    if (fmin(frame->area.width, frame->area.height) < LEAST_PLOT * em)
        return ds_fail_usage(err, "the text leaves no room for the plot; give a larger --size or a smaller "
                                  "--font-size");

    if (!ds_figure_marks(frame, arena, err))
        return false;

    ds_xy axes[] = {ds_figure_place(frame, 0, 1), ds_figure_place(frame, 0, 0), ds_figure_place(frame, 1, 0)};
    ds_canvas_line(frame->canvas, axes, DS_COUNT(axes), frame->rule, (ds_paint){DS_BLACK, 1});
    draw_upright_labels(frame, &chosen.y, frame->area.left, LEFTWARDS);
    draw_level_labels(frame, &chosen.x);
    if (frame->plot->scaled)
        draw_scale(frame, &chosen.scale);
    return true;
}

static double category_count(const labels *along)
{
    return along->axis->categories ? (double)(along->end - along->first) : 0;
}

/* The ems for each of so many categories. Many are written smaller. */
static double pitch_of(double count)
{
    const double many = 40, close_pitch = 0.8;
    return count > many ? close_pitch : LEADING;
}

/* Bars or boxes that lie side by side in a row need more than its name does. */
static double row_pitch(const ds_plot *plot, double rows)
{
    const double each_mark = 0.6, least = 1.5, most = 4;
    if (!plot->sideways)
        return pitch_of(rows);
    return fmin(fmax(least, each_mark * (double)plot->mark_count / fmax(rows, 1)), most);
}

/* A column, or what it takes to write every category. In points. */
static ds_xy natural_size(const ds_plot *plot, ds_font *font, double em)
{
    const double side_margins = 5, with_scale = 12, heading_and_footing = 9, narrowest_plot = 18;
    double largest = LARGEST_UNASKED * POINTS_PER_MM;
    labels x = choose_labels(font, em, &plot->x, INFINITY, 1);
    labels y = choose_labels(font, em, &plot->y, INFINITY, 1);

    double columns = category_count(&x);
    double margins = (plot->scaled ? with_scale : side_margins) * em + y.widest;
    double width = margins + fmax(columns * pitch_of(columns), narrowest_plot) * em;
    width = fmin(fmax(width, COLUMN_WIDTH * POINTS_PER_MM), largest);

    double rows = category_count(&y);
    double height = (heading_and_footing + rows * row_pitch(plot, rows)) * em;
    height = fmax(height, COLUMN_HEIGHT * POINTS_PER_MM);

    bool names_turn = columns * (x.widest + GAP * em) > width - side_margins * em - y.widest;
    if (names_turn)
        height += x.widest;
    return (ds_xy){width, fmin(height, largest)};
}

static bool draw_figure(ds_canvas *canvas, const ds_plot *plot, double em, ds_arena *arena, ds_error *err)
{
    const double rules_in_em = 13;
    ds_figure_frame frame = {.canvas = canvas, .plot = plot, .em = em, .rule = em / rules_in_em};

    double top = draw_wrapped(&frame, PAD * em, plot->title, TITLE_SIZE * em, DS_BLACK);
    top = draw_wrapped(&frame, top, plot->note, em, DS_DARK_GREY);
    if (ds_plot_has_legend(plot))
        top = draw_legend(&frame, top);

    /* Half of the topmost label stands above the plot. */
    return draw_plot(&frame, top + em / 2, arena, err);
}

bool ds_figure_draw(const ds_plot *plot, ds_figure_format format, ds_font *font, const ds_picture_note *notes,
                    size_t note_count, ds_buffer *out, ds_error *err)
{
    ds_xy size = {format.width * POINTS_PER_MM, format.height * POINTS_PER_MM};
    if (format.width <= 0)
        size = natural_size(plot, font, format.font_size);

    ds_arena arena = {0};
    ds_canvas canvas;
    if (!ds_canvas_start(&canvas, font, size.x, size.y, format.dpi / POINTS_PER_INCH, &arena, err))
        return false;
    canvas.picture.dpi = format.dpi;

    bool ok = draw_figure(&canvas, plot, format.font_size, &arena, err);
    if (ok)
        ok = ds_canvas_finish(&canvas, notes, note_count, out, err);

    ds_buffer_free(&canvas.svg);
    ds_arena_free(&arena);
    return ok;
}
