#include "render/canvas.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "render/base64.h"
#include "render/palette.h"

enum { ARC_STEPS = 16 /* in half a circle */, JPEG_QUALITY = 90 };

static ds_pixel pixel_of(ds_paint paint)
{
    return (ds_pixel){paint.rgb >> 16 & 0xFF, paint.rgb >> 8 & 0xFF, paint.rgb & 0xFF,
                      (uint8_t)lround(UINT8_MAX * paint.opacity)};
}

static bool is_svg(const ds_canvas *canvas)
{
    return canvas->scale == 0;
}

static ds_xy in_pixels(const ds_canvas *canvas, ds_xy at)
{
    return (ds_xy){at.x * canvas->scale, at.y * canvas->scale};
}

void ds_markup_text(ds_buffer *out, const char *text)
{
    ds_buffer printable = {0};
    ds_text_printable(&printable, text);

    for (const char *next = ds_buffer_string(&printable); *next;) {
        const char *start = next;
        uint32_t code = ds_text_next(&next);
        if (code == '<' || code == '>' || code == '&' || code == '"' || code == '\'')
            ds_buffer_format(out, "&#%u;", code);
        else if (code == 0xFFFE || code == 0xFFFF) /* XML has no way to write these */
            ds_buffer_text(out, "?");
        else
            ds_buffer_add(out, start, (size_t)(next - start));
    }

    out->failed |= printable.failed;
    ds_buffer_free(&printable);
}

bool ds_canvas_check_size(double across, double down, ds_error *err)
{
    if (fmax(across, down) <= DS_MAX_DRAWN_SIDE && across * down <= DS_PICTURE_PIXEL_LIMIT)
        return true;
    return ds_fail(err, "%.0f × %.0f pixels is too large: the limits are %s a side and %s in all", across,
                   down, ds_count_text(DS_MAX_DRAWN_SIDE).text, ds_count_text(DS_PICTURE_PIXEL_LIMIT).text);
}

bool ds_canvas_start(ds_canvas *canvas, ds_font *font, double width, double height, double scale,
                     ds_arena *arena, ds_error *err)
{
    *canvas = (ds_canvas){.font = font, .width = width, .height = height, .scale = scale};
    if (is_svg(canvas))
        return true;

    double across = round(width * scale), down = round(height * scale);
    if (!ds_canvas_check_size(across, down, err))
        return false;
    if (!ds_picture_new((size_t)across, (size_t)down, arena, &canvas->picture, err))
        return false;

    ds_picture_fill(&canvas->picture, pixel_of((ds_paint){DS_WHITE, 1}));
    return true;
}

static void write_svg(const ds_canvas *canvas, const ds_picture_note *notes, size_t note_count,
                      ds_buffer *out)
{
    /* Text was measured in a wider font than these, so it fits in any of them. */
    ds_buffer_format(out,
                     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" "
                     "width=\"%.2fpt\" height=\"%.2fpt\" "
                     "viewBox=\"0 0 %.2f %.2f\" font-family=\"Arial, Helvetica, DejaVu Sans, sans-serif\" "
                     "stroke-linejoin=\"round\">\n",
                     canvas->width, canvas->height, canvas->width, canvas->height);

    ds_buffer_text(out, "<desc>");
    for (size_t i = 0; i < note_count; i++) {
        ds_buffer_format(out, "\n%s: ", notes[i].key);
        ds_markup_text(out, notes[i].text);
    }
    ds_buffer_text(out, "\n</desc>\n");

    ds_buffer_format(out, "<rect width=\"%.2f\" height=\"%.2f\" fill=\"#ffffff\"/>\n", canvas->width,
                     canvas->height);
    ds_buffer_format(out, "%s</svg>\n", ds_buffer_string(&canvas->svg));
}

static bool write_file(const ds_canvas *canvas, const ds_picture_note *notes, size_t note_count,
                       ds_buffer *out, ds_error *err)
{
    /* A canvas of pixels keeps its failures there too. */
    if (!ds_buffer_check(&canvas->svg, err))
        return false;
    if (!is_svg(canvas))
        return ds_picture_encode_png(&canvas->picture, notes, note_count, out, err);

    write_svg(canvas, notes, note_count, out);
    return ds_buffer_check(out, err);
}

bool ds_canvas_finish(ds_canvas *canvas, const ds_picture_note *notes, size_t note_count, ds_buffer *out,
                      ds_error *err)
{
    bool ok = write_file(canvas, notes, note_count, out, err);
    ds_buffer_free(&canvas->svg);
    return ok;
}

/* Ends an element that is filled or, with a thickness, stroked. */
static void end_shape(ds_canvas *canvas, ds_paint paint, double thickness)
{
    if (thickness > 0)
        ds_buffer_format(&canvas->svg, " fill=\"none\" stroke=\"#%06x\" stroke-width=\"%.2f\"", paint.rgb,
                         thickness);
    else
        ds_buffer_format(&canvas->svg, " fill=\"#%06x\"", paint.rgb);

    if (paint.opacity < 1)
        ds_buffer_format(&canvas->svg, " %s-opacity=\"%.2f\"", thickness > 0 ? "stroke" : "fill",
                         paint.opacity);
    ds_buffer_text(&canvas->svg, "/>\n");
}

static void start_points(ds_canvas *canvas, const char *element, const ds_xy *points, size_t count)
{
    ds_buffer_format(&canvas->svg, "<%s points=\"", element);
    for (size_t i = 0; i < count; i++)
        ds_buffer_format(&canvas->svg, "%s%.2f,%.2f", i ? " " : "", points[i].x, points[i].y);
    ds_buffer_text(&canvas->svg, "\"");
}

static void fill_pixels(ds_canvas *canvas, double left, double top, double right, double bottom,
                        ds_paint paint)
{
    ds_xy corners[] = {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
    ds_fill_polygon(canvas->font, &canvas->picture, corners, DS_COUNT(corners), pixel_of(paint));
}

void ds_canvas_box(ds_canvas *canvas, ds_region box, ds_paint paint)
{
    if (is_svg(canvas)) {
        ds_buffer_format(
            &canvas->svg,
            "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" shape-rendering=\"crispEdges\"",
            box.left, box.top, box.width, box.height);
        end_shape(canvas, paint, 0);
        return;
    }

    /* However thin, it takes a pixel. */
    double left = round(box.left * canvas->scale);
    double top = round(box.top * canvas->scale);
    double right = fmax(round((box.left + box.width) * canvas->scale), left + 1);
    double bottom = fmax(round((box.top + box.height) * canvas->scale), top + 1);
    fill_pixels(canvas, left, top, right, bottom, paint);
}

void ds_canvas_polygon(ds_canvas *canvas, const ds_xy *corners, size_t count, ds_paint paint)
{
    if (is_svg(canvas)) {
        start_points(canvas, "polygon", corners, count);
        end_shape(canvas, paint, 0);
        return;
    }

    ds_xy scaled[DS_MAX_CORNERS];
    count = DS_MIN(count, DS_MAX_CORNERS);
    for (size_t i = 0; i < count; i++)
        scaled[i] = in_pixels(canvas, corners[i]);
    ds_fill_polygon(canvas->font, &canvas->picture, scaled, count, pixel_of(paint));
}

/* Appends steps + 1 corners, from the angle `from` in steps of 1/ARC_STEPS of `half_turn`. */
static size_t add_arc(ds_xy *corners, size_t count, ds_xy centre, double radius, double from,
                      double half_turn, int steps)
{
    for (int i = 0; i <= steps; i++) {
        double angle = from + half_turn * i / ARC_STEPS;
        corners[count++] = (ds_xy){centre.x + radius * cos(angle), centre.y + radius * sin(angle)};
    }
    return count;
}

void ds_canvas_circle(ds_canvas *canvas, ds_xy centre, double radius, double thickness, ds_paint paint)
{
    if (is_svg(canvas)) {
        ds_buffer_format(&canvas->svg, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%.2f\"", centre.x, centre.y,
                         radius);
        end_shape(canvas, paint, thickness);
        return;
    }

    /* A ring's inner edge runs the other way round, which leaves it hollow. */
    ds_xy corners[DS_MAX_CORNERS];
    size_t count = add_arc(corners, 0, centre, radius + thickness / 2, 0, M_PI, 2 * ARC_STEPS);
    if (thickness > 0)
        count = add_arc(corners, count, centre, radius - thickness / 2, 0, -M_PI, 2 * ARC_STEPS);
    ds_canvas_polygon(canvas, corners, count, paint);
}

/* On whole pixels, so that axes and ticks are sharp and equally thick. */
static void fill_level_or_upright(ds_canvas *canvas, ds_xy from, ds_xy to, double thickness, ds_paint paint)
{
    double width = fmax(round(thickness * canvas->scale), 1);
    ds_xy first = in_pixels(canvas, (ds_xy){fmin(from.x, to.x), fmin(from.y, to.y)});
    ds_xy last = in_pixels(canvas, (ds_xy){fmax(from.x, to.x), fmax(from.y, to.y)});
    fill_pixels(canvas, round(first.x - width / 2), round(first.y - width / 2),
                round(last.x - width / 2) + width, round(last.y - width / 2) + width, paint);
}

/* With round ends, and in pieces: FreeType drops an outline whose edge runs along one row for many hundred
 * pixels. */
static void fill_slanted(ds_canvas *canvas, ds_xy from, ds_xy to, double thickness, ds_paint paint)
{
    enum { WIDEST_PIECE = 200 };
    double heading = atan2(to.y - from.y, to.x - from.x);
    size_t pieces = 1 + (size_t)(fmin(fabs(to.x - from.x), canvas->width) * canvas->scale / WIDEST_PIECE);
    ds_xy step = {(to.x - from.x) / (double)pieces, (to.y - from.y) / (double)pieces};

    ds_xy start = from;
    for (size_t i = 0; i < pieces; i++) {
        ds_xy end = {start.x + step.x, start.y + step.y};
        ds_xy corners[DS_MAX_CORNERS];
        size_t count = add_arc(corners, 0, end, thickness / 2, heading - M_PI / 2, M_PI, ARC_STEPS);
        count = add_arc(corners, count, start, thickness / 2, heading + M_PI / 2, M_PI, ARC_STEPS);
        ds_canvas_polygon(canvas, corners, count, paint);
        start = end;
    }
}

void ds_canvas_line(ds_canvas *canvas, const ds_xy *points, size_t count, double thickness, ds_paint paint)
{
    if (count < 2)
        return;
    if (is_svg(canvas)) {
        start_points(canvas, "polyline", points, count);
        end_shape(canvas, paint, thickness);
        return;
    }

    for (size_t i = 1; i < count; i++) {
        ds_xy from = points[i - 1], to = points[i];
        if (from.x == to.x || from.y == to.y)
            fill_level_or_upright(canvas, from, to, thickness, paint);
        else
            fill_slanted(canvas, from, to, thickness, paint);
    }
}

bool ds_canvas_picture(ds_canvas *canvas, ds_xy corner, const ds_picture *picture, ds_error *err)
{
    if (!is_svg(canvas)) {
        ds_picture_paste(&canvas->picture, picture, lround(corner.x), lround(corner.y));
        return true;
    }

    ds_buffer jpeg = {0};
    bool ok = ds_picture_encode_jpeg(picture, JPEG_QUALITY, &jpeg, err);

    ds_buffer_format(&canvas->svg,
                     "<image x=\"%.0f\" y=\"%.0f\" width=\"%zu\" height=\"%zu\" "
                     "xlink:href=\"data:image/jpeg;base64,",
                     corner.x, corner.y, picture->width, picture->height);
    ds_add_base64(&canvas->svg, jpeg.data, jpeg.size);
    ds_buffer_text(&canvas->svg, "\"/>\n");

    ds_buffer_free(&jpeg);
    return ok;
}

static void write_svg_text(ds_buffer *svg, ds_xy at, const char *text, ds_text_style style)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    ds_buffer_format(svg, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%.3g\" text-anchor=\"%s\"", at.x, at.y,
                     style.size, anchors[style.anchor]);
    if (style.turned)
        ds_buffer_format(svg, " transform=\"rotate(-90 %.2f %.2f)\"", at.x, at.y);
    ds_buffer_format(svg, " fill=\"#%06x\">", style.rgb);

    ds_markup_text(svg, text);
    ds_buffer_text(svg, "</text>\n");
}

static void write_text(ds_canvas *canvas, ds_xy at, const char *text, ds_text_style style)
{
    if (is_svg(canvas)) {
        write_svg_text(&canvas->svg, at, text, style);
        return;
    }

    /* An anchor is none, one or two halves of the width from the start. */
    double back = ds_font_width(canvas->font, text, style.size) * style.anchor / 2;
    ds_xy start = style.turned ? (ds_xy){at.x, at.y + back} : (ds_xy){at.x - back, at.y};
    ds_font_draw(canvas->font, &canvas->picture, in_pixels(canvas, start), text, style.size * canvas->scale,
                 style.turned, pixel_of((ds_paint){style.rgb, 1}));
}

static void cut_to_room(ds_font *font, ds_buffer *text, ds_text_style style)
{
    if (ds_font_fit(font, ds_buffer_string(text), style.size, style.room) == text->size)
        return;

    double room = style.room - ds_font_width(font, "…", style.size);
    text->size = ds_font_fit(font, ds_buffer_string(text), style.size, room);
    ds_buffer_text(text, "…");
}

void ds_canvas_text(ds_canvas *canvas, ds_xy at, const char *text, ds_text_style style)
{
    ds_buffer shown = {0};
    ds_text_printable(&shown, text);
    if (style.room > 0)
        cut_to_room(canvas->font, &shown, style);

    if (shown.size && !shown.failed)
        write_text(canvas, at, shown.data, style);
    canvas->svg.failed |= shown.failed;
    ds_buffer_free(&shown);
}

void ds_canvas_text_within(ds_canvas *canvas, ds_xy at, const char *text, ds_text_style style)
{
    if (!text || !*text)
        return;

    double smallest = 0.75;
    style.size *= fmax(smallest, fmin(1, style.room / ds_font_width(canvas->font, text, style.size)));
    ds_canvas_text(canvas, at, text, style);
}
