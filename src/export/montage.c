/* The layout and drawing of a montage. Lengths are in pixels. */
#include "export/montage.h"

#include <math.h>

#include "base/file.h"
#include "export/word_cloud.h"
#include "render/canvas.h"
#include "render/palette.h"

enum { GRID_TILE = 128, PANEL_TILE = 64, FEW_PANELS = 24, LEAST_CAPTIONED = 48, PRINT_DPI = 300 };
enum { CAPTION_LINES = 2 };
static const double LEAST_TEXT = 10, LEADING = 1.3;

typedef struct {
    ds_montage_format format;      /* with nothing left automatic */
    size_t columns, rows;          /* of tiles in a panel */
    double gap, caption;           /* between tiles, and under each */
    double width, height, heading; /* of a panel's tiles together, and of the lines above them */
    double gutter, margin, top;    /* between panels, around them all, and above the first */
    double em, title_em;
    bool has_line[DS_PANEL_LINES];
    ds_xy size;
} layout;

size_t ds_montage_usual_top(const ds_montage *montage)
{
    enum { LARGE_PANELS = 2, MIDDLE_TOP = 16, SMALL_TOP = 9 };
    if (montage->is_grid || montage->panel_count <= LARGE_PANELS)
        return DS_STORED_TOP;
    return montage->panel_count <= FEW_PANELS ? MIDDLE_TOP : SMALL_TOP;
}

static size_t usual_across(const ds_montage *montage)
{
    enum { MOST_IN_ONE_ROW = 4 };
    const double wider_than_high = 1.2;
    if (montage->across)
        return montage->across;
    if (montage->panel_count <= MOST_IN_ONE_ROW)
        return montage->panel_count;
    return (size_t)ceil(sqrt((double)montage->panel_count * wider_than_high));
}

static ds_montage_format settle(const ds_montage *montage, ds_montage_format format)
{
    if (!format.tile)
        format.tile = montage->is_grid ? GRID_TILE : PANEL_TILE;
    if (!format.top)
        format.top = ds_montage_usual_top(montage);
    if (!format.across)
        format.across = usual_across(montage);

    format.across = DS_MIN(format.across, montage->panel_count);
    return format;
}

/* A grid's captions must fit under one tile. A panel's heading may run across the panel, so its letters grow
 * with the geometric mean of the two widths. */
static double text_size(const ds_montage *montage, double tile, double panel_width)
{
    const double ems_in_tile = 8.5;
    const double ems_in_mean_width = 8;
    if (montage->is_grid)
        return fmax(LEAST_TEXT, tile / ems_in_tile);
    return fmax(LEAST_TEXT, sqrt(panel_width * tile) / ems_in_mean_width);
}

static void lay_out_tiles(const ds_montage *montage, layout *at)
{
    enum { GRID_GAPS_IN_TILE = 24, PANEL_GAPS_IN_TILE = 64 };
    double tile = (double)at->format.tile;
    at->columns = (size_t)ceil(sqrt((double)at->format.top));
    at->rows = (at->format.top + at->columns - 1) / at->columns;

    if (!at->format.plain)
        at->gap = ceil(tile / (montage->is_grid ? GRID_GAPS_IN_TILE : PANEL_GAPS_IN_TILE));
    at->width = (double)at->columns * (tile + at->gap) - at->gap;
    at->em = text_size(montage, tile, at->width);

    if (montage->is_grid && !at->format.plain && tile >= LEAST_CAPTIONED)
        at->caption = CAPTION_LINES * round(LEADING * at->em);
    at->height = (double)at->rows * (tile + at->caption + at->gap) - at->gap;
}

/* A line has room above every panel if any has it. */
static void lay_out_headings(const ds_montage *montage, layout *at)
{
    for (size_t line = 0; line < DS_PANEL_LINES; line++) {
        for (size_t i = 0; i < montage->panel_count; i++)
            at->has_line[line] |= montage->panels[i].lines[line] != NULL;
        if (at->has_line[line])
            at->heading += round(LEADING * at->em);
    }

    if (at->heading > 0)
        at->heading += round(at->em / 4);
}

static layout lay_out(const ds_montage *montage, ds_montage_format format)
{
    /* The title's letters follow the figure's width, within these multiples of the other text's. */
    const double title_ems_across = 42, least_title = 1.2, largest_title = 2;
    const double title_height = montage->note ? 2.6 : 1.6; /* in its own ems */

    layout at = {.format = settle(montage, format)};
    lay_out_tiles(montage, &at);
    at.gutter = round(at.em);
    if (!format.plain) {
        at.margin = at.gutter;
        lay_out_headings(montage, &at);
    }

    double across = (double)at.format.across;
    at.size.x = 2 * at.margin + across * (at.width + at.gutter) - at.gutter;
    at.title_em = fmin(fmax(least_title * at.em, at.size.x / title_ems_across), largest_title * at.em);
    if (!format.plain)
        at.top = at.margin + round(title_height * at.title_em);

    double down = ceil((double)montage->panel_count / across);
    at.size.y = at.top + down * (at.heading + at.height + at.gutter) - at.gutter + at.margin;
    return at;
}

static ds_xy tile_corner(const layout *at, size_t position)
{
    size_t row = position / at->columns, column = position % at->columns;
    double step = (double)at->format.tile + at->gap;
    return (ds_xy){(double)column * step, (double)row * (step + at->caption)};
}

static bool paste_tile(ds_picture *panel, const layout *at, size_t position, size_t row, ds_tiles *tiles,
                       ds_error *err)
{
    ds_arena scratch = {0};
    ds_picture tile;
    size_t side = at->format.tile;
    ds_xy corner = tile_corner(at, position);
    bool ok = ds_tile(tiles, row, side, at->format.whole, &tile, &scratch, err);
    if (ok)
        ds_picture_paste(panel, &tile, lround(corner.x) + (long)(side - tile.width) / 2,
                         lround(corner.y) + (long)(side - tile.height) / 2);
    ds_arena_free(&scratch);
    return ok;
}

static void draw_caption(ds_canvas *canvas, const layout *at, ds_xy tile_at, const ds_images_record *images,
                         size_t row, float loading)
{
    const double first_baseline = 1.05; /* in ems below the tile */
    double tile = (double)at->format.tile;
    ds_xy place = {tile_at.x + tile / 2, tile_at.y + tile + first_baseline * at->em};
    ds_text_style style = {at->em, DS_ANCHOR_MIDDLE, DS_BLACK, tile, false};

    const char *category = ds_labelling_class(&images->categories, row);
    ds_canvas_text_within(canvas, place, category ? category : ds_path_name(images->filenames[row]), style);

    place.y += round(LEADING * at->em);
    style.rgb = DS_DARK_GREY;
    ds_canvas_text_within(canvas, place, ds_loading_text(loading).text, style);
}

/* Along the foot of a tile that has no room for a caption: its loading as a part of the first tile's. */
static void draw_loading_bar(ds_canvas *canvas, const layout *at, ds_xy tile_at, double part)
{
    enum { BARS_IN_TILE = 20 };
    double tile = (double)at->format.tile, height = ceil(tile / BARS_IN_TILE);
    ds_region bar = {tile_at.x, tile_at.y + tile - height, tile, height};

    ds_canvas_box(canvas, bar, (ds_paint){DS_WHITE, 1});
    bar.width *= part;
    ds_canvas_box(canvas, bar, (ds_paint){DS_DARK_GREY, 1});
}

static void draw_loadings(ds_canvas *canvas, const layout *at, ds_xy corner, const ds_top_list *top,
                          const ds_images_record *images)
{
    for (size_t i = 0; i < DS_MIN(top->count, at->format.top); i++) {
        ds_xy offset = tile_corner(at, i), tile_at = {corner.x + offset.x, corner.y + offset.y};

        if (at->caption > 0)
            draw_caption(canvas, at, tile_at, images, top->rows[i], top->loadings[i]);
        else if (top->loadings[0] > 0)
            draw_loading_bar(canvas, at, tile_at, top->loadings[i] / top->loadings[0]);
    }
}

static bool draw_tiles(ds_canvas *canvas, const layout *at, ds_xy corner, const ds_top_list *top,
                       ds_tiles *tiles, ds_error *err)
{
    ds_arena scratch = {0};
    ds_picture panel;
    bool ok = ds_picture_new((size_t)at->width, (size_t)at->height, &scratch, &panel, err);
    if (ok)
        ds_picture_fill(&panel, DS_PICTURE_MATTE);

    for (size_t i = 0; ok && i < DS_MIN(top->count, at->format.top); i++)
        ok = paste_tile(&panel, at, i, top->rows[i], tiles, err);
    if (ok)
        ok = ds_canvas_picture(canvas, corner, &panel, err);
    ds_arena_free(&scratch);

    if (ok && !at->format.plain)
        draw_loadings(canvas, at, corner, top, tiles->study->images);
    return ok;
}

static bool draw_panel(ds_canvas *canvas, const layout *at, size_t position, const ds_montage_panel *panel,
                       ds_tiles *tiles, ds_error *err)
{
    size_t row = position / at->format.across, column = position % at->format.across;
    ds_xy corner = {at->margin + (double)column * (at->width + at->gutter),
                    at->top + (double)row * (at->heading + at->height + at->gutter)};

    if (panel->framed && !at->format.plain) {
        double reach = at->gutter / 2.5, left = corner.x - reach, right = corner.x + at->width + reach;
        double top = corner.y - reach / 2, bottom = corner.y + at->heading + at->height + reach;
        ds_xy frame[] = {{left, top}, {right, top}, {right, bottom}, {left, bottom}, {left, top}};
        ds_canvas_line(canvas, frame, DS_COUNT(frame), at->em / 9, (ds_paint){DS_BLACK, 1});
    }

    double baseline = corner.y + at->em;
    for (size_t line = 0; line < DS_PANEL_LINES; line++) {
        if (!at->has_line[line])
            continue;
        uint32_t rgb = line + 1 < DS_PANEL_LINES ? DS_BLACK : DS_DARK_GREY;
        ds_canvas_text_within(canvas, (ds_xy){corner.x, baseline}, panel->lines[line],
                              (ds_text_style){.size = at->em, .rgb = rgb, .room = at->width});
        baseline += round(LEADING * at->em);
    }

    if (!panel->top.count)
        return true;
    corner.y += at->heading;

    const ds_images_record *images = tiles->study->images;
    if (images->are_texts) {
        ds_region region = {corner.x, corner.y, at->width, at->height};
        ds_word_cloud_draw(canvas, region, &panel->top, at->format.top, images->filenames);
        return true;
    }

    tiles->heat = panel->heat;
    return draw_tiles(canvas, at, corner, &panel->top, tiles, err);
}

static bool draw(ds_canvas *canvas, const layout *at, const ds_montage *montage, ds_tiles *tiles,
                 ds_error *err)
{
    if (!at->format.plain) {
        ds_text_style style = {.size = at->title_em, .room = at->size.x - 2 * at->margin};
        ds_canvas_text_within(canvas, (ds_xy){at->margin, at->margin + 0.8 * style.size}, montage->title,
                              style);
        style.size *= 0.72;
        style.rgb = DS_DARK_GREY;
        ds_canvas_text_within(canvas, (ds_xy){at->margin, at->margin + 1.9 * at->title_em}, montage->note,
                              style);
    }
    for (size_t i = 0; i < montage->panel_count; i++) {
        if (!ds_progress_report(tiles->progress, (double)i / (double)montage->panel_count, err, "drawing") ||
            !draw_panel(canvas, at, i, &montage->panels[i], tiles, err))
            return false;
    }
    return true;
}

static bool render(const char *path, const ds_montage *montage, const layout *at, ds_tiles *tiles,
                   ds_font *font, const ds_picture_note *notes, ds_arena *arena, ds_error *err)
{
    ds_canvas canvas = {0};
    bool is_raster = !ds_text_ends(path, ".svg");
    bool ok = ds_canvas_start(&canvas, font, at->size.x, at->size.y, is_raster, arena, err);
    canvas.picture.dpi = PRINT_DPI;

    ds_buffer file = {0};
    if (ok)
        ok = draw(&canvas, at, montage, tiles, err);
    if (ok)
        ok = ds_canvas_finish(&canvas, notes, DS_STAMP_NOTES, &file, err);
    if (ok)
        ok = ds_file_write(path, file.data, file.size, err);

    ds_buffer_free(&canvas.svg);
    ds_buffer_free(&file);
    return ok;
}

bool ds_montage_write(const char *path, const ds_montage *montage, ds_montage_format format, ds_tiles *tiles,
                      ds_font *font, ds_stamp *stamp, ds_error *err)
{
    layout at = lay_out(montage, format);
    if (!ds_canvas_check_size(at.size.x, at.size.y, err))
        return ds_fail_in(err, "%s needs a smaller --tile, --top or --limit", path);

    for (size_t i = 0; i < montage->panel_count; i++) {
        if (montage->panels[i].model)
            ds_stamp_fit(stamp, montage->panels[i].model);
    }

    ds_arena arena = {0};
    ds_picture_note notes[DS_STAMP_NOTES];
    bool ok = ds_stamp_notes(stamp, path, notes, &arena, err);
    if (ok)
        ok = render(path, montage, &at, tiles, font, notes, &arena, err);

    ds_arena_free(&arena);
    return ok;
}
